"""Models that a config trains, with formulas everywhere, against `predict` in each engine."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

from adacost_bench import InputError, config
from adacost_bench.model.fitting import ModelSpec, fit_models
from adacost_bench.model.sql import to_sql
from adacost_bench.runner.data import prepare

pytestmark = pytest.mark.filterwarnings("ignore::adacost_bench.base.errors.DataWarning")

DATASET = """
datasets:
  - file: payments.csv
    target: fraud
    drop: grade
    date: day
    time_of_day: at
    time_zone: Europe/Paris
    derive:
      night: hour(day) >= 22 or hour(day) < 4
      age: days(day - opened)
      each: amount / items
      size: if(each > 20, 'large', shop)
rounds: 30
"""
SHOPS = pd.DataFrame({"shop": ["web", "store"], "kind": ["online", "street"]})
MATRIX = """cost: {model: matrix, fn: amount * (1 + night), fp: "if(shop == 'web', 3, 9)"}"""


def payments(rows=300):
    random = np.random.default_rng(0)
    times = pd.Timestamp("2025-03-28") + pd.to_timedelta(random.integers(0, 5760, rows), "min")
    ages = random.integers(0, 60, rows)
    table = pd.DataFrame(
        {
            "day": times.strftime("%d/%m/%Y"),
            "at": times.strftime("%H:%M"),
            "opened": (times - pd.to_timedelta(ages, "D")).strftime("%Y-%m-%d"),
            "amount": random.lognormal(3, 1, rows).round(2),
            "items": random.integers(0, 4, rows),
            "shop": random.choice(["web", "store", "École", None], rows),
        }
    )
    risk = (times.hour < 4) + 1.0 * (ages < 15) + (table.amount > 20 * table["items"])
    table.loc[::17, "opened"] = None
    risk += random.normal(0, 0.3, rows)
    grade = pd.cut(risk, [-9, 0.6, 1.5, 9], labels=["good", 'so "so"', "bad"]).astype(str)
    return table.assign(fraud=(risk > 1.2).astype(int), grade=grade)


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("configs")
    payments().to_csv(folder / "payments.csv", index=False)
    SHOPS.to_csv(folder / "shops.csv", index=False)

    @cache
    def model_of(*lines, dataset=DATASET):
        (folder / "c.yaml").write_text("\n".join([dataset, *lines]))
        experiment = config.load(folder / "c.yaml")
        prepared, (entry,) = prepare(experiment, experiment.datasets[0]), experiment.algorithms
        estimator = experiment.estimator(entry, 0)
        spec = ModelSpec(
            entry.algorithm,
            estimator,
            prepared.cost_models,
            experiment.budget,
            overrides=experiment.overrides,
        )
        rows = np.arange(len(prepared.dataset))
        return next(fit_models(spec, prepared.dataset, rows, prepared.recipe))[0]

    return model_of


def test_derived_columns_and_costs_with_conditions(engine, trained):
    model = trained(MATRIX, "algorithms: [cwb]", "budget: {flags: 9, per: day}")
    assert {"night", "age", "size"} <= model.scorer.used_features()
    engine.assert_agrees(model, payments())


def test_the_calendar_is_worked_out_and_a_related_table_is_given(engine, trained):
    keys = "    calendar: true\n    related: {shops: {file: shops.csv, key: shop}}\n    derive:"
    dataset = DATASET.replace("    derive:", keys)
    override = """overrides: {when: "`shops: kind` == 'Online' and `day of week` > 5"}"""
    model = trained(
        MATRIX, override, "algorithms: [{name: cwb, n_estimators: 500}]", dataset=dataset
    )
    assert {"hour of day", "day of week"} & model.scorer.used_features()
    rows, related = payments(), {"shops": SHOPS}
    given = model.features(rows, related=related).filter(like="shops: ")
    engine.assert_agrees(model, rows.join(given), expected=model.predict(rows, related=related))


ACTIONS = """
cost:
  model: actions
  actions:
    pass: {positive: amount, negative: 0}
    step's up: {positive: 0.5 + 0.3 * amount, negative: 0.5 + 0.1 * amount}
    review: 6
    block: {positive: 0, negative: 10 + 0.3 * amount}
"""
OVERRIDES = """
overrides:
  - {when: "shop == 'école' and age > 50", action: block}
  - {when: missing(opened), action: review}
  - {when: amount < 5, action: pass}
"""
RULES = """
algorithms:
  - name: fixed-rules
    rules:
      - {when: "size == 'large' and night", action: block}
      - {when: age < 5, action: review}
      - {when: each > 30, action: review}
"""
REVIEWS = "budget: {action: review, flags: 5, per: day}"
CALIBRATED = "algorithms: [{name: cwb, calibrate: sigmoid}]"


@pytest.mark.parametrize(
    "lines",
    [
        (ACTIONS, CALIBRATED),
        (ACTIONS, CALIBRATED, OVERRIDES, REVIEWS),
        (ACTIONS, RULES, OVERRIDES),
        (ACTIONS, RULES, "budget: {action: review, share: 0.1, per: day}"),
        (ACTIONS, "algorithms: [flag-all]", "budget: {action: block, flags: 30, per: table}"),
        (ACTIONS.replace("pass", "allow"), "algorithms: [{name: cwb, calibrate: isotonic}]"),
        (MATRIX, "algorithms: [{name: cwb, decide: tuned-threshold}]", "overrides: {when: night}"),
    ],
    ids=["actions", "budget", "rules", "rules-budget", "vote", "no-default", "threshold"],
)
def test_any_way_to_decide(engine, trained, lines):
    model = trained(*lines)
    expected = model.predict(payments())
    assert expected.iloc[:, -1].nunique() > 1
    engine.assert_agrees(model, payments(), expected=expected)


GRADES = """
cost:
  model: actions
  actions:
    good: {good: 0, bad: amount, other: 5}
    so "so": {so "so": 0, other: 0.2 * amount}
    bad: {bad: 0, other: 9}
"""
FEW_BAD = "budget: {action: bad, flags: 9, per: day}"


@pytest.mark.parametrize(
    "lines",
    [
        ("algorithms: [{name: adacost-mh, rounds: 3}]",),
        ("algorithms: [{name: adacost-mr, rounds: 3}]", FEW_BAD),
        ("algorithms: [{name: additive, pairs: 0, cv: 2, max_bins: 8}]", FEW_BAD),
        ("algorithms: [{name: fixed-rules, rules: [{when: night, action: bad}, {action: good}]}]",),
    ],
    ids=["votes", "votes-budget", "additive", "rules"],
)
def test_many_classes(engine, trained, lines):
    graded = DATASET.replace("target: fraud", "target: grade").replace("drop: grade", "drop: fraud")
    model = trained(GRADES, *lines, dataset=graded)
    expected = model.predict(payments())
    assert expected.shape[1] == 4
    assert expected.action.nunique() > 1
    engine.assert_agrees(model, payments(), expected=expected)


@pytest.mark.parametrize(
    ("budget", "message"),
    [
        ("[{action: review, share: 0.1}, {action: block, share: 0.1}]", "'review' and 'block'"),
        ("{action: review, flags: 5, per: day, live: true}", "for 'review' is live"),
    ],
)
def test_budgets_that_sql_cannot_spend_are_named(trained, budget, message):
    with pytest.raises(InputError, match=message):
        to_sql(trained(ACTIONS, RULES, f"budget: {budget}"))
