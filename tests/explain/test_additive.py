import re
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit

from adacost_bench.explain.additive import describe, figures, points
from adacost_bench.learners.additive import AdditiveClassifier
from adacost_bench.scorers.additive import AdditiveScorer, Effect
from adacost_bench.scorers.bins import CategoryBins, NumberBins
from adacost_bench.tables.features import Columns

SHOP = "_$\\shop{ é\n$"


@pytest.fixture(scope="module")
def fitted():
    random = np.random.default_rng(0)
    amount, shop = random.lognormal(0, 2, 2000), random.choice([*"abcdefghijklmn", None], 2000)
    X = pd.DataFrame({"amount": np.where(random.random(2000) < 0.1, np.nan, amount), SHOP: shop})
    X.loc[0, "amount"] = 1e300
    y = random.logistic(np.log(amount) * np.where(X[SHOP].isin(list("abcde")), 1, -1)) > 0
    return AdditiveClassifier(cv=2).fit(X, y), X


@pytest.fixture
def small():
    age, shop = NumberBins(0, np.array([30.0, 40, 50]), 20, 60), CategoryBins(1, np.arange(2))
    effects = (
        Effect((age,), np.array([0.9, 0.3, 0.3, -0.4, -0.8]), np.array([0.1, 0.2, 0.3, 0.2, 0.2])),
        Effect((shop,), np.array([0, 0, -0.11, 0.11]), np.array([0, 0, 0.5, 0.5])),
    )
    return AdditiveScorer(Columns(("age", "shop", "idle"), (None, ("u", "v"), None)), -2, effects)


def meets(value, condition, listed):
    """Reads a condition from its words alone, as a person would."""
    if pd.isna(value) or condition == "(missing)":
        return pd.isna(value) and condition == "(missing)"
    if isinstance(value, str):
        return condition == (value if value in listed else "(any other)")
    above, up_to = re.fullmatch(r"(?:above ([^,]+))?(?:, )?(?:up to (.+))?", condition).groups()
    return float(above or "-inf") < value <= float(up_to or "inf")


def test_the_points_add_up_by_hand_to_the_models_probability(fitted):
    model, X = fitted
    table = points(model.scorer())
    edge = table.up_to.dropna().iloc[3]
    rows = pd.concat(
        [X[:25], pd.DataFrame({"amount": [-5, edge, np.nan], SHOP: ["new", "a", None]})]
    )
    assert table.term.nunique() == 4
    assert table.points.dtype.kind == "i"
    for (_, row), probability in zip(rows.iterrows(), model.predict_proba(rows)[:, 1], strict=True):
        total = table.points[0]
        for _, term in table[1:].groupby("term"):
            first, second = set(term.value), set(term.value_2)
            (found,) = (
                line.points
                for line in term.itertuples()
                if meets(row[line.feature], line.value, first)
                and (pd.isna(line.feature_2) or meets(row[line.feature_2], line.value_2, second))
            )
            total += found
        assert expit(total / 100) == pytest.approx(probability, rel=1e-12)
    assert_allclose(table.groupby("term").share.sum(), 1)


def test_text_gives_the_model(small):
    assert [re.sub(" +", " ", part) for part in describe(small).split("\n\n")[1:]] == [
        "Baseline: -200 points",
        "age (importance 81.4%)\n +30 50.0% up to 40\n -40 20.0% above 40, up to 50"
        "\n -80 20.0% above 50\n +90 10.0% (missing)",
        "shop (importance 18.6%)\n +11 50.0% v\n -11 50.0% u",
        "No effect: idle",
    ]


def test_figures_draw_the_model(small):
    age, shop = figures(small)["curves"].axes
    curve = age.patches[0].get_data()
    assert_allclose(curve.values, [30, 30, -40, -80])
    assert_allclose(curve.edges, [20, 30, 40, 50, 60])
    assert age.get_xlabel() == "Missing (10.0%): +90"
    assert_allclose(shop.lines[0].get_xdata(), [-11, 11])


def test_awkward_tables_are_described_and_drawn(fitted, real_figures):
    scorer = fitted[0].scorer()
    assert "5 more categories" in describe(scorer)
    drawn = figures(scorer)
    heat = drawn["pairs"].axes[0].collections[0].get_array()
    (pair,) = scorer.pairs
    assert_allclose(np.sort(heat.compressed()), np.sort(100 * pair.values[pair.shares > 0]))
    assert max(axes.get_xlim()[1] for axes in drawn["curves"].axes) < 1000
    for figure in drawn.values():
        figure.savefig(BytesIO(), dpi=30)


def test_a_model_of_no_effects(small):
    scorer = AdditiveScorer(small.columns, 0.5, ())
    assert points(scorer).points.tolist() == [50]
    assert describe(scorer).endswith("No effect: age, shop, idle")
    assert figures(scorer) == {}
