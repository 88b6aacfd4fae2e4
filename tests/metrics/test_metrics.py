from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from metrics.given_scores import payments, scored
from report.made_up_runs import run_of
from sklearn import metrics as theirs

from adacost_bench.costs import MatrixCost, SquaredError
from adacost_bench.datasets.rows import Rows
from adacost_bench.losses.daily import CAPACITIES
from adacost_bench.metrics import METRICS
from adacost_bench.metrics.curves import calibration, thresholds
from adacost_bench.report.summary import summarise, summarise_splits


def summary_of(*results):
    return summarise(run_of([("a", "x", results)], "fraud")).iloc[0]


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("digits", [1, 9], ids=["tied scores", "distinct scores"])
def test_the_metrics_are_scikit_learns(weighted, digits):
    weights = np.random.default_rng(1).choice([0, 0.5, 1, 20], 300) if weighted else None
    rows, chance = payments(weights=weights)
    result = scored(rows, chance := chance.round(digits))
    ours, flags = summary_of(result), result.answers.flags
    for name, score, answer in [
        ("roc_auc", theirs.roc_auc_score, chance),
        ("average_precision", theirs.average_precision_score, chance),
        ("brier", theirs.brier_score_loss, chance),
        ("precision", theirs.precision_score, flags),
        ("recall", theirs.recall_score, flags),
        ("error_rate", theirs.zero_one_loss, flags),
    ]:
        assert ours[name] == pytest.approx(score(rows.y, answer, sample_weight=weights)), name


def test_bahnsens_savings_count_flags_that_cannot_pay():
    table = pd.DataFrame({"amount": [100.0, 50, 40, 5]})
    rows = Rows(X=table, y=np.array([True, True, False, False]), cost_columns=table)
    totals = scored(rows, [1, 0, 0, 0]).totals
    assert (totals["least_loss"], totals["most_loss"]) == (20, 160)
    summary = summary_of(scored(rows, [1, 1, 0, 0], cost_model=MatrixCost("amount", 10, 10)))
    assert summary["savings"] == pytest.approx(1 - 20 / 30)
    assert summary["savings_bahnsen"] == pytest.approx(1 - 20 / 40)


def test_ranking_metrics_are_means_over_the_splits_that_have_both_classes():
    parts = [payments(200), payments(30, seed=1), payments(9, y=np.zeros(9, bool))]
    run = run_of([("a", "x", [scored(*part) for part in parts])], "fraud")
    aucs = [theirs.roc_auc_score(rows.y, chance) for rows, chance in parts[:2]]
    np.testing.assert_allclose(summarise_splits(run)["roc_auc"], [*aucs, np.nan])
    assert summarise(run)["roc_auc"].item() == pytest.approx(np.mean(aucs))


def test_votes_have_no_brier_score_and_no_flags_no_precision():
    rows, chance = payments()
    summary = summary_of(scored(rows, -1 - chance, probabilities=False))
    assert summary[["brier", "precision"]].isna().all()
    assert summary["recall"] == 0


@given(st.integers(0, 99))
def test_a_weight_is_as_many_repeated_rows(seed):
    times = np.random.default_rng(seed).integers(1, 4, 40)
    rows, chance = payments(40, seed, days=3)
    weighted = scored(replace(rows, weights=times.astype(float)), chance)
    repeated = scored(rows.take(np.repeat(range(40), times)), np.repeat(chance, times))
    for name in ("loss", "excess", "flagged", "errors", "reference_excess", "loss_flag_all"):
        assert getattr(weighted, name) == pytest.approx(getattr(repeated, name))
    for name in (column for metric in METRICS.values() for column in metric.columns):
        assert weighted.totals[name] == pytest.approx(repeated.totals[name])
    np.testing.assert_allclose(weighted.answers.daily_loss, repeated.answers.daily_loss)
    np.testing.assert_allclose(weighted.answers.daily_flags, repeated.answers.daily_flags)


def test_regression_weighs_its_squared_errors():
    rows, _ = payments(2, y=np.array([3.0, 0]), weights=np.array([1.0, 5]))
    result = scored(rows, [2, 2], False, SquaredError(), policy=None)
    assert (result.loss, result.reference_excess) == ([1 + 5 * 4], 4 + 5 * 1)
    assert summary_of(result)[list(METRICS)].isna().all()


@given(st.integers(0, 99))
def test_savings_by_flags_a_day_against_brute_force(seed):
    rows, chance = payments(60, seed, days=3)
    answers = scored(rows, chance).answers
    amount = rows.X["amount"]
    table = pd.DataFrame(
        {
            "day": rows.dates.astype("datetime64[D]"),
            "expected": chance * amount - 10,
            "saved": rows.y * amount - 10,
        }
    )
    queue = table.query("expected > 0").sort_values("expected", ascending=False).groupby("day")
    expected = [queue.head(k)["saved"].sum() for k in CAPACITIES[: len(answers.saved_by_capacity)]]
    np.testing.assert_allclose(answers.saved_by_capacity, expected, atol=1e-9)
    saved = answers.daily_loss_flag_none.sum() - answers.daily_loss.sum()
    assert answers.saved_by_capacity[-1] == pytest.approx(saved)


def test_curves_by_hand():
    positive, scores = np.array([True, False, True, False]), np.array([0.9, 0.8, 0.3, 0.1])
    curve = thresholds(positive, scores, np.ones(4))
    np.testing.assert_allclose(curve.precision_at(np.array([0, 0.5, 0.6, 1])), [1, 1, 2 / 3, 2 / 3])
    # The best thresholds miss half of the positives, or flag half of the negatives.
    np.testing.assert_allclose(curve.least_cost_at(np.array([0, 0.2, 0.9])), [0, 0.1, 0.05])
    predicted, observed = calibration(positive, scores, np.ones(4), bins=2)
    np.testing.assert_allclose([predicted, observed], [[0.4, 0.9], [1 / 3, 1]])
