"""Generated formulas and dates, in the evaluator and in each engine."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from adacost_bench.formulas.expression import evaluate
from adacost_bench.formulas.parser import parse
from adacost_bench.model.sql import syntax, with_clause
from adacost_bench.model.sql.dates import month_number
from adacost_bench.model.sql.formulas import Formulas
from adacost_bench.model.sql.inputs import Inputs
from adacost_bench.model.sql.steps import Steps
from adacost_bench.tables.schema import DateColumn, NumberColumn, Schema, TextColumn

SCHEMA = Schema(
    (),
    (
        *map(NumberColumn, "ab"),
        TextColumn("shop", ("007", "Web", "ÉCOLE été")),
        TextColumn("vip"),
        *map(DateColumn, ["time", "opened"]),
    ),
)
ROWS = pd.DataFrame(
    {
        "a": [1, -3, 7, 0, np.nan, 0.5],
        "b": [2, 5, -4, 0, 1, np.nan],
        "shop": ["Web", "7.0", "ÉCOLE été", "kiosk", None, "NO"],
        "vip": ["yes", "0", "TRUE", None, "maybe", "no"],
        "time": pd.to_datetime([0, 1709251199.5, 1e9, -1e8, None, 2e9], unit="s"),
        "opened": pd.to_datetime([0, 1e9, 1709251200, None, 5, 1e9], unit="s"),
    }
)


def in_sql(engine, schema, rows, values_of, types=None):
    steps = Steps()
    values = values_of(Inputs(schema, steps))
    answers = {f"v{index}": value for index, value in enumerate(values)}
    query = f"{with_clause(steps, answers, 'input_rows')} SELECT * FROM model_answers ORDER BY 1"
    return engine.answers(syntax.finished(query), rows, types=types)[list(answers)].astype(float)


def assert_agree(engine, texts):
    trees = list(map(parse, texts))
    found = in_sql(
        engine, SCHEMA, ROWS, lambda inputs: [Formulas(inputs).value(tree, "v") for tree in trees]
    )
    for text, tree, name in zip(texts, trees, found, strict=True):
        expected = evaluate(tree, ROWS)
        expected = np.where(np.isfinite(expected), expected, np.nan)
        assert_allclose(found[name], expected, rtol=1e-12, err_msg=text)


LEAVES = [
    *("a", "b", "2", "-0.75", "0.1", "0", "a / b", "1 / a", "log(a)"),
    *("shop == 'WEB'", "'7' != shop", "shop in ['École Été', 'Kiosk']", "shop == vip"),
    *("not vip", "vip == true", "missing(shop)", "missing(time)", "if(a, 'web', vip) == shop"),
    *("hour(time)", "weekday(time)", "days(time - opened)", "hours(opened - '2001-09-09 01:30')"),
    *("time > opened", "time <= '1970-01-01'", "opened in ['1970-01-01']", "a not in [1, 7]"),
]
FORMS = [
    *(f"({{}}) {sign} ({{}})" for sign in ["+", "-", "*", "<", ">=", "==", "!=", "and", "or"]),
    *("({}) / b", "({}) ** 2", "a ** ({})", "abs({}) ** 0.5", "-({})", "not ({})", "missing({})"),
    *("min({}, {})", "max({}, {}, {})", "if({}, {}, {})", "sqrt({})", "log({})"),
]
FORMULAS = st.recursive(
    st.sampled_from(LEAVES),
    lambda inner: st.builds(str.format, st.sampled_from(FORMS), inner, inner, inner),
    max_leaves=12,
)


def test_each_part_of_the_language(engine):
    assert_agree(engine, [*LEAVES, *(form.format("a", "b", "1 / a") for form in FORMS)])
    assert_agree(engine, ["min(10, 5 / a)", "1 / a - 1 / a > 0", "a ** 999 > 1", "0.1 + 0.2 > 0.3"])


@settings(max_examples=5)
@given(st.lists(FORMULAS, min_size=8, max_size=8))
def test_any_formula(engine, texts):
    assert_agree(engine, texts)


def test_deeply_nested_calls_stay_short(engine):
    assert_agree(engine, ["min(b + 1, max(-a, " * 12 + "a" + "))" * 12])


DATES = pd.Series(
    pd.to_datetime("1999-12-31") + pd.to_timedelta(np.arange(60) * 14_000_017, "s")
).dt.as_unit("us")


@pytest.mark.parametrize(
    ("trained", "written"),
    [
        (None, "%Y-%m-%dT%H:%M:%S"),
        ("%d/%m/%Y", "%Y-%m-%d %H:%M:%S"),
        ("%d/%m/%Y", "%d/%m/%Y %H:%M"),
        ("%m/%d/%y", "%m/%d/%y %I:%M:%S %p"),
        ("%d %b %Y", "%d %b %Y"),
        ("%B %d %Y", "%B %d, %Y %H:%M"),
        ("%Y%m%d%H%M%S", "%Y%m%d%H%M%S"),
        ("%y%m%d", "%y%m%d"),
        ("%Y-%m", "%Y-%m"),
    ],
)
def test_dates_as_training_saw_them(engine, trained, written):
    texts = DATES.dt.strftime(written)
    expected = pd.to_datetime(texts, format=written).dt.as_unit("us")
    texts = texts.str.lstrip("0").str.replace("/0", "/")

    def values(inputs):
        date = inputs.date(DateColumn("t", trained)).shown
        return date, month_number(date, inputs.steps)

    found = in_sql(engine, Schema(()), pd.DataFrame({"t": texts}), values)
    assert found.v0.tolist() == expected.astype(int).tolist()
    assert found.v1.tolist() == (expected.dt.year * 12 + expected.dt.month - 3).tolist()


@pytest.mark.parametrize("clock", ["America/St_Johns", "+05:30"])
@pytest.mark.parametrize("kind", ["TEXT", "TIMESTAMPTZ", "naive", "unix"])
def test_times_are_shown_on_trainings_clock(engine, clock, kind):
    around_a_change = pd.Series(pd.date_range("2025-03-09", periods=48, freq="15min", unit="us"))
    instants = pd.concat([DATES, around_a_change], ignore_index=True).dt.tz_localize("UTC")
    shown = instants.dt.tz_convert(clock).dt.tz_localize(None)
    given = {"naive": shown, "unix": instants.astype(int) // 10**6}.get(kind)
    rows = pd.DataFrame(
        {"t": instants.dt.tz_convert("Europe/Paris").astype(str) if given is None else given}
    )

    def values(inputs):
        moment = inputs.date(DateColumn("t", "unix" if kind == "unix" else None, clock))
        return moment.shown, moment.instant

    found = in_sql(engine, Schema(()), rows, values, {"t": kind} if given is None else None)
    assert found.v0.tolist() == shown.astype(int).tolist()
    assert found.v1.tolist() == instants.astype(int).tolist()
