from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from adacost_bench.explain.componentwise import describe, figures
from adacost_bench.learners.componentwise import ComponentwiseClassifier, ComponentwiseRegressor


@pytest.fixture
def exact():
    """y = 10 + 2 size ± 1, found in two steps."""
    X = pd.DataFrame({"size": [0, 0, 2, 2], "shop": list("uvuv"), "idle": 1})
    return ComponentwiseRegressor(2, 1).fit(X, [11, 9, 15, 13])


def test_text_gives_the_model(exact):
    assert describe(exact).split("\n\n")[1:] == [
        "Intercept: 10",
        "size (importance 80.0%)\n  +2 times its value (trained on 0 to 2, mean 1)",
        "shop (importance 20.0%)\n  +1          if u\n  -1          if v",
        "Never selected: idle",
    ]


def test_figures_draw_the_model(exact):
    drawn = figures(exact)
    assert [list(row.get_positions()) for row in drawn["selection"].axes[0].collections] == [
        [1],
        [2],
    ]
    assert_allclose(drawn["risk"].axes[0].lines[0].get_ydata(), [20, 4, 0], atol=1e-12)
    size, shop = drawn["paths"].axes
    assert_allclose(size.lines[1].get_ydata(), [0, 2, 2])
    assert_allclose([line.get_ydata() for line in shop.lines[1:]], [[0, 0, 1], [0, 0, -1]])
    size, shop = drawn["effects"].axes
    assert_allclose(size.lines[1].get_xydata()[[0, -1]], [[0, -2], [2, 2]])
    assert_allclose([line.get_xdata() for line in shop.lines[:2]], [[0, 0], [1, -1]])


def test_awkward_tables_are_drawn(real_figures):
    random = np.random.default_rng(0)
    amount, gap = random.lognormal(0, 3, 600), random.random(600) < 0.3
    shop = [f"_$\\shop{{ é\n{code}$" for code in random.integers(30, size=600)]
    X = pd.DataFrame({"$x^$": np.where(gap, np.nan, amount), "shop": shop})
    y = np.log(amount) + 3 * gap + 4 * X.shop.str.endswith("1$") > 1
    model = ComponentwiseClassifier(60, 1, "spline", step="newton", stopping="cv", random_state=0)
    text = describe(model.fit(X, y))
    assert all(part in text for part in ("chosen by cv", "if missing", "10 more categories"))
    drawn = figures(model)
    assert [len(figure.axes) for figure in drawn.values()] == [1, 2, 3, 3]
    for figure in drawn.values():
        figure.savefig(BytesIO(), dpi=30)


def test_many_features_take_several_pages():
    X = np.random.default_rng(0).normal(size=(200, 14))
    drawn = figures(ComponentwiseRegressor(50, 1).fit(X, X.sum(axis=1)))
    assert list(drawn) == ["selection", "risk", "paths", "paths-2", "effects", "effects-2"]
    assert [len(figure.axes) for figure in drawn.values()] == [1, 1, 12, 2, 12, 2]


def test_a_model_of_no_iterations(table):
    model = ComponentwiseRegressor(0).fit(*table)
    assert describe(model).endswith("Never selected: age, noise, shop")
    assert list(figures(model)) == ["risk"]
