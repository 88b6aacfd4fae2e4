"""The exported query against `predict`, in each engine."""

import sqlite3
from dataclasses import replace
from functools import cache
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import psycopg
import pytest
from numpy.testing import assert_array_equal

from adacost_bench import InputError, load_model
from adacost_bench.costs import FraudCost, RatioCost, SquaredError
from adacost_bench.learners.additive import AdditiveClassifier
from adacost_bench.learners.boosting import AdaCostClassifier, MinimumRiskBoostingClassifier
from adacost_bench.learners.componentwise import ComponentwiseClassifier, ComponentwiseRegressor
from adacost_bench.learners.minimum_risk import MinimumRiskClassifier
from adacost_bench.learners.ripper import RipperClassifier
from adacost_bench.learners.wittgenstein import WittgensteinClassifier
from adacost_bench.model.model import Model
from adacost_bench.model.sql import syntax, to_sql
from adacost_bench.policies import ExpectedCost, Vote
from adacost_bench.policies.budget import Budget
from adacost_bench.scorers.encoding import Encoded, Recoding
from adacost_bench.scorers.rules import EQUAL, RuleList
from adacost_bench.tables.features import OTHER
from adacost_bench.tables.schema import DateColumn, NumberColumn, Schema, TextColumn

pytestmark = pytest.mark.filterwarnings("ignore::adacost_bench.base.errors.DataWarning")

KM, SHOP = 'km "from" home', "shop's kind; --"
SHOPS = ["web", "O'Brien's", "École", "x'); DROP TABLE input_rows; --", "100%_\\"]


def training_rows(rows=500):
    random = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "amount": random.lognormal(3, 1, rows).round(2),
            KM: random.normal(0, 1, rows),
            SHOP: random.choice(SHOPS, rows),
            "order": random.choice(["FALSE", "TRUE"], rows),
            "fn": random.choice(["7", "12", "300"], rows),
        }
    )
    X = X.mask(random.random(X.shape) < [0, 0.1, 0.1, 0.05, 0])
    risk = X[KM].abs().fillna(2) + X[SHOP].isin(SHOPS[1:4]) * (1 + (X.order == "TRUE"))
    risk += (X.fn == "12") + np.log(X.amount) / 2 + random.normal(0, 0.3, rows)
    return X, risk.to_numpy()


LEARNERS = {
    "ripper": RipperClassifier(random_state=0),
    "wittgenstein": WittgensteinClassifier(bins=3, random_state=0),
    "adacost": AdaCostClassifier(n_estimators=55, random_state=0),
    "shares": MinimumRiskBoostingClassifier(n_estimators=4, random_state=0),
    "min-risk": MinimumRiskClassifier(RipperClassifier(), cv=2),
    "min-risk-shares": MinimumRiskClassifier(MinimumRiskBoostingClassifier(n_estimators=2), cv=2),
    "min-risk-twice": MinimumRiskClassifier(MinimumRiskClassifier(RipperClassifier(), cv=2), cv=2),
    "lines": ComponentwiseClassifier(60, 0.5, categorical="binary", intercept="separate"),
    "splines": ComponentwiseClassifier(30, numeric="spline", extrapolation="linear", step="newton"),
    "flat": ComponentwiseClassifier(30, numeric="spline", extrapolation="flat", step="newton"),
    "steps": ComponentwiseClassifier(40, numeric="steps", pairs=2, step="newton"),
    "regression": ComponentwiseRegressor(40),
    "additive": AdditiveClassifier(pairs=2, max_bins=16, cv=2),
}


@cache
def model_of(name):
    X, risk = training_rows()
    schema = Schema.of(X, X[["amount"]]).trained_on(X)
    if name == "regression":
        return Model(schema, LEARNERS[name].fit(X, risk).scorer(), None, SquaredError())
    scorer = LEARNERS[name].fit(X, risk > 4.3).scorer()
    policy = ExpectedCost() if scorer.gives_probabilities else Vote()
    return Model(schema, scorer, policy, FraudCost(10.0))


SPELLINGS = [*SHOPS, " WEB ", "o'brien's", "ÉCOLE", "école", "kiosk", "", "N/A", None]
OTHER_VALUES = {
    "amount": [-5, 0, 1e-3, 9.99, 10, 10.01, 1e4],
    KM: [-50, 0, 50, np.nan],
    SHOP: SPELLINGS,
    "order": ["TRUE", "false", "1", "0.0", "yes", "maybe", None],
    "fn": ["7", "12", "12.0", "8"],
}


@pytest.mark.parametrize("name", LEARNERS)
def test_any_rows_get_predicts_answers(engine, name):
    X, random = training_rows()[0], np.random.default_rng(0)  # These lie exactly on every limit.
    drawn = pd.DataFrame({key: random.choice(values, 200) for key, values in OTHER_VALUES.items()})
    others = drawn.astype(X.dtypes).mask(random.random(drawn.shape) < 0.5, X[:200])
    engine.assert_agrees(model_of(name), pd.concat([X, others], ignore_index=True))


def test_booleans_and_codes_in_their_own_types(engine):
    X = training_rows()[0].dropna()
    engine.assert_agrees(
        model_of("additive"), X.assign(order=X.order == "TRUE", fn=X.fn.astype(float))
    )


def test_numbers_that_were_imported_as_text(engine):
    X, _ = training_rows()
    as_text = X.assign(amount=X.amount.astype(str), **{KM: X[KM].round(2).astype(str).fillna("")})
    engine.assert_agrees(model_of("splines"), as_text)


@pytest.mark.parametrize(
    ("name", "budget"),
    [
        ("ripper", {"per": "day", "most_flags": 1}),
        ("additive", {"per": "week", "most_flags": 3}),
        ("ripper", {"per": "month", "share": 0.1}),
        ("additive", {"per": "table", "share": 0.058}),
    ],
    ids=["day", "week", "month", "table"],
)
def test_a_budget(engine, name, budget):
    model, (X, _) = model_of(name), training_rows()
    hours = np.random.default_rng(0).integers(0, 24 * 90, len(X))  # Over a new year and a leap day.
    X = X.assign(time=pd.Timestamp("2023-12-15") + pd.to_timedelta(hours, "h"))
    X["amount"] = X.amount.round(-1) + 5  # Many ties.
    schema = replace(model.schema, date=DateColumn("time"))
    limited = replace(model, schema=schema, policy=Budget(model.policy, **budget))
    assert 0 < limited.predict(X).flag.sum() < model.predict(X).flag.sum()
    engine.assert_agrees(limited, X)


@pytest.mark.parametrize("budget", [{"most_flags": 40}, {"share": 0.05}], ids=str)
def test_a_budget_counts_weights_where_the_table_has_them(engine, budget):
    model, (X, _) = model_of("ripper"), training_rows()
    schema = replace(model.schema, weight=NumberColumn("stands for"))
    limited = replace(model, schema=schema, policy=Budget(model.policy, "table", **budget))
    weighted = X.assign(**{"stands for": np.resize([1, 0.5, 7, 0, 2.1], len(X))})
    assert not limited.predict(weighted).flag.equals(limited.predict(X).flag)
    for rows in X, weighted:
        engine.assert_agrees(limited, rows)
    if engine.name != "postgresql":  # It refuses a weight column of text.
        engine.assert_agrees(limited, weighted.astype({"stands for": str}))
    weighted.loc[:1, "stands for"] = np.nan, -1
    found = engine.answers(to_sql(limited), weighted)
    assert found.flag.isna().tolist() == [True, True] + [False] * (len(X) - 2)


def rule_on(column, code):
    """A model that flags one category."""
    schema = Schema((column,))
    tests = np.array([0]), np.array([EQUAL]), np.array([float(code)]), np.array([0, 1])
    rules = RuleList(*tests, np.array([0.9, -0.8]), np.ones(2))
    return Model(schema, Encoded(Recoding(schema.columns), rules), Vote(), RatioCost(1.0))


@pytest.mark.parametrize("code", range(3))
@pytest.mark.parametrize(
    "column",
    [
        TextColumn("id", (OTHER, "ab", "cd")),
        TextColumn("id", ("AB", "NA", "ab"), keep_case=True),
        TextColumn("id", ("AB", "ab", "cd")),
    ],
    ids=["other", "keep-case", "twins"],
)
def test_rare_texts_and_categories_that_differ_in_case(engine, column, code):
    texts = ["ab", "AB", "Ab", "cd", "CD", "NA", "na", "new", None]
    engine.assert_agrees(rule_on(column, code), pd.DataFrame({"id": texts}))


def test_line_breaks_stay_inside_names_and_texts(engine):
    name = "two\nlines"
    query = to_sql(rule_on(TextColumn(name, ("a\nb", "c")), 0), "my table")
    found = engine.answers(query, pd.DataFrame({name: ["a\nb", "c"]}), "my table")
    assert found.flag.tolist() == [1, 0]


def test_a_feature_named_score_keeps_its_name(engine):
    query = to_sql(rule_on(TextColumn("Score", ("high", "low")), 0))
    found = engine.answers(query, pd.DataFrame({"id": [5, 6], "Score": ["low", "high"]}))
    assert found.to_numpy().tolist() == [[0, 5, "low", -0.8, 0], [1, 6, "high", 0.9, 1]]
    assert list(found) == ["model_row", "id", "Score", "model_score", "flag"]


def test_a_missing_cost_gives_no_flag_and_an_absent_column_an_error(engine):
    X, query = training_rows()[0][:3].assign(amount=[50, None, 5]), to_sql(model_of("ripper"))
    found = engine.answers(query, X)
    assert found.flag.isna().tolist() == [False, True, False]
    with pytest.raises((sqlite3.Error, duckdb.Error, psycopg.Error), match="amount"):
        engine.answers(query, X.drop(columns="amount"))


def test_every_number_is_read_back_exactly(engine):
    random = np.random.default_rng(0)
    values = [*(random.normal(size=900) * 10.0 ** random.integers(-300, 300, 900)), 5e-324, 1.7e308]
    query = f"SELECT {', '.join(map(syntax.number, values))}"
    found = engine.answers(query, pd.DataFrame({"a": [1]}))
    assert_array_equal(found.iloc[0].astype(float), values)


def test_a_nul_character_is_refused():
    with pytest.raises(InputError, match="NUL"):
        to_sql(rule_on(TextColumn("id", ("a\0",)), 0))


def test_the_command(engine, train, command, cards):
    train("adacost", "{model: matrix, fn: 0.75 * amount, fp: 'max(10, km / 4)'}")
    command("export model.json --sql --out model.sql --table cards")
    expected = load_model("model.json").predict(cards).flag
    found = engine.answers(Path("model.sql").read_text(), cards, "cards")
    assert found.id.tolist() == cards.id.tolist()
    assert found.flag.tolist() == expected.tolist()
    assert "add --sql" in command("export model.json --out model.sql", 2).stderr
    assert "write over it" in command("export model.json --sql --out model.json", 2).stderr


def test_another_kind_of_model_is_told_which_can_be_exported(train, command):
    train("{name: min-risk, cv: 2, learner: logistic}")
    assert "additive, cwb and" in command("export model.json --sql --out model.sql", 2).stderr
    assert not Path("model.sql").exists()


def test_history_features_are_read_as_columns(engine, train, command, cards):
    days = pd.date_range("2025-01-01", periods=len(cards), freq="3h")
    cards.assign(time=days, card=np.arange(len(cards)) % 9).to_csv("cards.csv", index=False)
    train("{name: cwb, n_estimators: 300}", keys="date: time, history: [card]")
    warning = command("export model.json --sql --out model.sql").stderr
    assert "does not compute history features" in warning
    used = load_model("model.json").scorer.used_features() - set(cards)
    query = Path("model.sql").read_text()
    assert used == {line[3:] for line in query.splitlines()} & used != set()
    found = engine.answers(query, cards.assign(**dict.fromkeys(used, 1.0)))
    assert found.score.notna().all()


def test_numbers_that_were_formatted_in_training_are_pointed_out(train, command, cards):
    train()
    assert "Warning" not in command("export model.json --sql --out model.sql").stderr
    formatted = cards.assign(amount=cards.amount.map("{},50 €".format), noise="0,5")
    formatted.to_csv("cards.csv", index=False, sep=";")
    train()
    assert (
        "decimal commas in 'amount'." in command("export model.json --sql --out model.sql").stderr
    )
    assert "decimal point:\n-- amount\n" in Path("model.sql").read_text("utf-8")
