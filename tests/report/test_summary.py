import numpy as np
import pytest
from report.made_up_runs import info, random_run, result, run_of

from adacost_bench.report.summary import summarise, summarise_rounds, summarise_splits

UNEVEN_SPLITS = [
    result([30, 10], reference_excess=100, loss_flag_none=50, loss_flag_all=300, flagged=[0, 10]),
    result([90, 60], reference_excess=300, loss_flag_none=250, loss_flag_all=100, test_rows=300),
]


def test_splits_are_summed_before_dividing():
    (row,) = summarise(run_of([("a", "x", UNEVEN_SPLITS)])).itertuples()
    assert row.pct_loss == 17.5  # 70 of 400, where the splits' own 10% and 20% average 15%.
    assert row.loss == 90
    assert row.savings == 0.7  # Against 300, not against the splits' own minima of 50 and 100.
    assert row.flagged == 0.075
    assert row.error_rate == 0.025


def test_repeats_divide_the_losses_but_not_the_shares():
    run = run_of([("a", "x", UNEVEN_SPLITS)], infos=[info("a", repeats=2)])
    (row,) = summarise(run).itertuples()
    assert (row.loss, row.loss_flag_none, row.pct_loss, row.savings) == (45, 150, 17.5, 0.7)
    assert summarise_rounds(run)["loss"].tolist() == [70, 45]
    assert summarise_splits(run)["loss"].tolist() == [20, 70]


@pytest.mark.parametrize("denominator", [0.0, -5.0])
def test_a_share_of_nothing_or_of_a_gain_is_empty(denominator):
    fit = result(3, reference_excess=denominator, loss_flag_all=denominator)
    (row,) = summarise(run_of([("a", "x", [fit])])).itertuples()
    assert np.isnan([row.pct_loss, row.savings]).all()
    assert row.loss == 13


def test_regression_has_no_setting_savings_or_flags():
    summary = summarise(random_run({"x": 3}, settings=[None], cost_model="squared-error"))
    assert summary[["setting", "savings", "flagged"]].isna().all(axis=None)
    assert summary[["pct_loss", "loss"]].notna().all(axis=None)


def test_rows_keep_the_order_of_the_config():
    summary = summarise(random_run({"z": 1, "m": 2}, datasets=["q", "b"], settings=[9, 2]))
    assert summary["dataset"].tolist() == list("qqqqbbbb")
    assert summary["setting"].tolist() == [9, 9, 2, 2] * 2
    assert summary["algorithm"].tolist() == list("zm") * 4


def test_rounds_sum_training_cost_and_bound():
    fits = [result([8, 4], training_cost=[3, 1], bound=[9, n]) for n in (5, 6)]
    rounds = summarise_rounds(run_of([("a", "x", fits), ("a", "y", [result(1)] * 2)]))
    assert rounds["pct_loss"].tolist() == [4, 2, 0.5]
    np.testing.assert_array_equal(rounds["training_cost"], [6, 2, np.nan])
    np.testing.assert_array_equal(rounds["bound"], [18, 11, np.nan])


def test_a_fit_that_stopped_early_keeps_its_last_model():
    run = run_of([("a", "x", [result([40]), result([20, 12, 4])])])
    rounds = summarise_rounds(run)
    assert rounds["round"].tolist() == [1, 2, 3]
    assert rounds["pct_loss"].tolist() == [15, 13, 11]
    assert summarise(run)["pct_loss"].tolist() == [11]


def test_splits_say_how_each_fit_went():
    fit = result([8, 4], skipped_rounds=1, choice="logistic")
    (row,) = summarise_splits(run_of([("a", "x", [fit])])).itertuples()
    assert (row.rounds, row.skipped_rounds, row.choice, row.cpu_seconds) == (2, 1, "logistic", 0.5)
    assert row.pct_loss == 2
