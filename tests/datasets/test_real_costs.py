"""The five sets with their own costs, against totals that were worked out separately."""

import numpy as np
import pytest

from adacost_bench.datasets.builtin import BUILTIN


def at_hand(name):
    source = BUILTIN[name]()
    if not source.at_hand():
        pytest.skip(f"the file of {name} is not in ADACOST_BENCH_DATA")
    return source


@pytest.mark.parametrize(
    ("name", "rows", "percent_positive", "features", "flag_none", "flag_every_row"),
    [
        ("gmsc", 112_915, 6.74, 10, 83_744_823, 91_252_943),
        ("pakdd", 38_938, 19.89, 20, 3_117_441, 5_656_160),
        ("bank", 37_931, 12.62, 10, 59_507, 37_931),
        ("tv-churn", 9_379, 4.79, 46, 564_086, 784_530),
        ("german", 1_000, 30.00, 20, 886_078, 524_549),
    ],
)
def test_sizes_and_totals(name, rows, percent_positive, features, flag_none, flag_every_row):
    data, costs = at_hand(name).load_with_costs()
    assert data.X.shape == (rows, features)
    assert round(100 * data.y.mean(), 2) == percent_positive
    totals = [costs.losses(data.y, np.full(rows, flag)).sum() for flag in (False, True)]
    assert totals == pytest.approx([flag_none, flag_every_row], abs=0.5)
    # Only tv-churn comes with its costs. The others need just their features at prediction.
    assert (set(data.cost_columns) <= set(data.X)) == bool(data.caveat) == (name != "tv-churn")


def test_the_cost_columns_of_tv_churn_are_not_features_under_any_cost():
    assert list(at_hand("tv-churn").load().X) == [f"x{n}" for n in range(1, 47)]
