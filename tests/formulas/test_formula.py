from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from adacost_bench.base.errors import InputError
from adacost_bench.costs import MatrixCost
from adacost_bench.costs.base import RowCostError
from adacost_bench.formulas.expression import evaluate, holds
from adacost_bench.formulas.formula import Condition, Formula, column_kinds, columns_of, quote
from adacost_bench.formulas.kinds import ANY, DATE, NUMBER, TEXT
from adacost_bench.formulas.parser import parse

TABLE = pd.DataFrame({"a": [2.0, -3], "credit line": [100.0, 1000], "class": 7.0, "größe": 0.5})


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0.75 * `credit line`", [75, 750]),
        ("max(10, 0.02 * `credit line`)", [10, 20]),
        ("MIN(a, 1, class)", [1, -3]),
        ("-a ** 2 + abs(a)", [-2, -6]),
        ("2 ** 3 ** 2 / 4 / 2 - a - 1", [61, 66]),
        (" (größe + .5)\n * 1e1 * +010 * a", [200, -300]),
    ],
)
def test_values(text, expected):
    assert evaluate(parse(text), TABLE).tolist() == expected


formulas = st.recursive(
    st.sampled_from(["a", "b", "2", "0.5"]),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(["{} + {}", "{} - {}", "{} * -{}", "({}) * abs({})", "min({}, {})"]),
        inner,
        inner,
    ),
    max_leaves=12,
)


@given(formulas)
def test_a_formula_means_what_it_does_in_python(text):
    table = pd.DataFrame({"a": [3.0], "b": [-1.5]})
    assert evaluate(parse(text), table) == eval(text, {"a": 3, "b": -1.5})


@given(st.text("ab1.e`*/-+(), \n[]'é", max_size=12))
def test_any_text_is_a_formula_or_gets_a_message(text):
    try:
        names = columns_of(text, lambda name: False)
        Formula(text)
    except InputError as error:
        message = str(error)
    else:
        message = None
        assert evaluate(parse(text), pd.DataFrame(1.0, [0], list(names))).size == 1
    assert message is None or "In the formula" in message


@given(st.text("a1 `'\"[](),.*\\\né名", min_size=1, max_size=20))
def test_any_name_can_be_quoted(name):
    assert columns_of(f"2 * {quote(name)}", lambda text: False) == (name,)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a ^ 2", "'^' is not allowed at character 3. Write a power as **"),
        ("75% * a", "'%' is not allowed at character 3"),
        ("0,75 * a", "a comma is outside a function or a list at character 2"),
        ("2 * exp(a)", "there is no function 'exp' at character 5"),
        ("max(a)", "max takes two or more values at character 1"),
        ("abs(a, 1)", "abs takes one value"),
        ("2 * (a + 1", "a bracket has no partner at character 5"),
        ("a *", "an operator or a value is missing at its end"),
        ("2 * credit line", "an operator or a value is missing at character 12"),
        ("2 * `credit line", "'`' is not allowed at character 5"),
        ("1 + 2a", "'2a' is neither a number nor a name at character 5"),
        ("a // 2", "'//' is not allowed at character 3"),
        ("max(*a, 1)", "a value is missing at character 5"),
        ("1e999", "the number is too large"),
        ("a.real", "'.' is not allowed at character 2"),
        ("print('x')", "there is no function 'print'"),
        ("a = 1", "'=' is not allowed at character 3. Write == to compare"),
        ("a == 'web", "Put text between two straight quotes"),
        ("a == ''", "Test for a gap with missing"),
        ("a is null", "Write missing(email)"),
        ("a in b", "in needs a list at character 6"),
        ("a in [FR]", "a list takes numbers or quoted texts at character 7"),
        ("if(a, 1)", "if takes three values"),
        ("days(a)", "days takes one date less another"),
        ("'web'", "'web' is text, where a number is needed"),
        ("a > 'web'", "'web' is text, where a date or a number is needed"),
        ("a < '2025-02-30'", "'2025-02-30' is text, where a date or a number is needed"),
        ("a in [1, 'x']", "'x' is text, where a number is needed"),
        ("hour(a) + a", "the column 'a' is a date, where a number is needed"),
        ("hour(a + 1)", "the result of + is a number, where a date is needed"),
        ("(a == b) + (b == 'x') + a", "the column 'b' is text, where a number is needed"),
        ("exit()", "there is no function 'exit'"),
        ("-" * 500 + "1", "more than 100 operators"),
        ("a" * 2000, "the limit is 1,000"),
    ],
    ids=lambda text: text[:20],
)
def test_a_wrong_formula_is_named_with_its_place(text, message):
    with pytest.raises(InputError) as caught:
        Formula(text)
    assert message in str(caught.value)


def test_a_text_that_is_a_columns_name_means_that_column():
    assert columns_of("a-b", {"a", "b", "a-b"}.__contains__) == ("a-b",)
    assert columns_of("a-b * a", {"a", "b", "a-b"}.__contains__) == ("a", "b")
    with pytest.raises(InputError, match="Did you mean 'credit line'"):
        columns_of("credit lien", TABLE.__contains__, TABLE)
    with pytest.raises(InputError, match="Write that column as `credit line`"):
        columns_of("2 * Credit Line", TABLE.__contains__, TABLE)


def test_a_huge_power_is_refused_and_not_computed():
    with pytest.raises(InputError, match="fn is not a finite number"):
        MatrixCost(Formula("9 ** 9 ** 9 ** 9"), 1).costs(TABLE)


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (0, "row 2: The cost fp is not a finite number where 'a' is 0"),
        (np.nan, "'a', which is mis"),
    ],
)
def test_a_cost_that_is_not_finite_is_named_with_its_row(second, message):
    with pytest.raises(RowCostError, match=message) as caught:
        MatrixCost(1, Formula("max(1, 5 / a)")).costs(pd.DataFrame({"a": [1, second, 0]}))
    assert caught.value.row == 1


NAN = np.nan
LOG = pd.DataFrame(
    {
        "x": [1, 4, NAN],
        "shop": pd.Categorical(["Web", "007", None]),
        "vip": pd.Categorical(["yes", "no", None]),
        # A Sunday on which the clocks went forward, and the Monday after it.
        "time": pd.to_datetime(["2025-03-30 23:30", "2025-03-31 00:00", None]),
        "opened": pd.to_datetime(["2025-03-29 23:30", "2025-03-31 06:00", "2025-01-01 00:00"]),
    }
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x > 1", [0, 1, NAN]),
        ("not x > 1", [1, 0, NAN]),
        ("0 < x <= 1", [1, 0, NAN]),
        ("x > 1 and 0", [0, 0, 0]),
        ("x > 1 OR 2", [1, 1, 1]),
        ("x == 1 or x == 4 and 0", [1, 0, NAN]),
        ("if(x > 1, 10, 20)", [20, 10, 20]),
        ("if(missing(x), 0, sqrt(x) + log(1))", [1, 2, 0]),
        ("x in [-1, 4,]", [0, 1, NAN]),
        ("shop == 'WEB '", [1, 0, NAN]),
        ('shop != "7"', [1, 0, NAN]),
        ("shop not in ('web', 'O''Brien')", [0, 1, NAN]),
        ("if(x > 1, '7', 'shop') == shop", [0, 1, NAN]),
        ("missing(shop) + missing(time)", [0, 0, 2]),
        ("vip and 1", [1, 0, NAN]),
        ("vip == false", [0, 1, NAN]),
        ("days(time - opened)", [1, -0.25, NAN]),
        ("hours(time - '2025-03-30')", [23.5, 24, NAN]),
        ("100 * weekday(time) + hour(time)", [723, 100, NAN]),
        ("opened < time", [1, 0, NAN]),
        ("time >= '2025-03-31'", [0, 1, NAN]),
    ],
)
def test_conditions_text_and_dates(text, expected):
    expression = Formula(text).expression
    np.testing.assert_array_equal(evaluate(expression, LOG), expected)
    for row, value in enumerate(expected):
        one = {name: column.array[row : row + 1] for name, column in LOG.items()}
        np.testing.assert_array_equal(evaluate(expression, one), [value])


def test_a_missing_condition_does_not_hold_either_way():
    assert holds(Condition("vip").expression, LOG).tolist() == [True, False, False]
    assert holds(Condition("not vip").expression, LOG).tolist() == [False, True, False]


def test_time_between_dates_is_between_instants_and_hours_follow_the_clock():
    zoned = {name: LOG[name].dt.tz_localize("Europe/Paris") for name in ("time", "opened")}
    assert evaluate(parse("hours(time - opened)"), zoned)[0] == 23
    assert evaluate(parse("hour(time)"), zoned)[0] == 23


@pytest.mark.parametrize("name", ["in", "if", "and", "or", "not", "missing", "true", "log", "is"])
def test_no_word_is_reserved(name):
    table = {name: np.array([3.0])}
    assert evaluate(parse(f"{name} - 1 + 2 * {name} + max({name}, {name},)"), table) == 11


def test_use_settles_what_a_column_must_be():
    formulas = map(Formula, ["a == b", "c < d and missing(e)", "b == 'x' or hour(d) > f"])
    expected = {"a": TEXT, "b": TEXT, "c": DATE, "d": DATE, "e": ANY, "f": NUMBER}
    assert column_kinds(formulas) == expected


def test_a_long_list_is_not_held_to_the_limits_of_arithmetic():
    assert evaluate(parse(f"x in {list(range(4, 5000))}"), LOG)[:2].tolist() == [0, 1]


def test_the_deepest_formula_is_parsed():
    assert evaluate(parse("(" * 100 + "x" + ")" * 100), LOG)[0] == 1


def test_threads_parse_side_by_side():
    with ThreadPoolExecutor(4) as pool:
        formulas = list(pool.map(Formula, (f"max(x, {n}) * (1 + 0)" for n in range(1, 300))))
    assert [evaluate(f.expression, LOG)[0] for f in formulas] == list(range(1, 300))
