import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from metrics.given_scores import payments, scored
from report.made_up_runs import info, random_run, result, run_of, scored_run
from scipy import stats

from adacost_bench.base.errors import InputError
from adacost_bench.report.analysis.comparisons import savings_interval
from adacost_bench.report.findings import Findings
from adacost_bench.report.statistics import (
    Ranking,
    corrected_t_test,
    diebold_mariano,
    holm,
    paired_bootstrap,
    rank,
    wilcoxon,
)
from adacost_bench.report.summary import summarise


def p_with_two_degrees(t):
    """Student's distribution has this closed form for two degrees of freedom."""
    return 1 - abs(t) / math.sqrt(2 + t * t)


def test_corrected_t_test_by_hand():
    # The mean is 3 and s² is 7, so the squared error is 7 (1/3 + 1/2) = 35/6.
    test, error = corrected_t_test([1, 2, 6], test_to_train=0.5), math.sqrt(35 / 6)
    assert test.t == pytest.approx(3 / error)
    assert test.p == pytest.approx(p_with_two_degrees(3 / error))
    assert (test.low, test.high) == pytest.approx((3 - 4.302653 * error, 3 + 4.302653 * error))


def test_without_the_correction_it_is_the_paired_t_test():
    a, b = np.random.default_rng(0).normal(size=(2, 10))
    ours, theirs = corrected_t_test(a - b, 0), stats.ttest_rel(a, b)
    assert (ours.t, ours.p) == pytest.approx((theirs.statistic, theirs.pvalue))
    assert (ours.low, ours.high) == pytest.approx(tuple(theirs.confidence_interval()))


def test_differences_without_spread():
    assert corrected_t_test([0, 0, 0], 0.5).p == 1
    assert corrected_t_test([-2, -2, -2], 0.5).p == 0
    single = corrected_t_test([4], 0.5)
    assert single.mean == 4
    assert np.isnan([single.low, single.high, single.p]).all()


def test_diebold_mariano_by_hand():
    # Around the mean of 3, the variance is 10/5 and the covariance of neighbours 4/5.
    t = 3 / math.sqrt((2 + 2 * 0.8) / 5) * math.sqrt((5 + 1 - 2 * 2 + 2 * 1 / 5) / 5)
    test = diebold_mariano([1, 2, 3, 4, 5])
    assert (test.t, test.p) == pytest.approx((t, 2 * stats.t.sf(t, 4)))


@given(st.lists(st.integers(-9, 9), min_size=2, max_size=12))
def test_diebold_mariano_is_never_surer_than_the_plain_test_and_equals_it_without_lags(values):
    plain = corrected_t_test(values, 0).p
    assert diebold_mariano(values).p >= plain - 1e-12
    assert diebold_mariano(values, lags=0).p == pytest.approx(plain)


def test_the_bootstrap_agrees_with_scipys():
    rng = np.random.default_rng(0)
    values = rng.choice([-1, 0, 1], 400, p=[0.15, 0.65, 0.2]) * rng.lognormal(0, 1, 400)
    ours = paired_bootstrap(values)
    theirs = stats.bootstrap([values], np.mean, method="percentile", rng=rng).confidence_interval
    assert (ours.low, ours.high) == pytest.approx(theirs, abs=0.04 * (theirs.high - theirs.low))
    assert paired_bootstrap([0, 0, 0]).p == 1
    assert paired_bootstrap([0, 1] * 500).p < 1e-20


def found(test, samples):
    return np.mean([test(sample).p < 0.05 for sample in samples])


def test_size_and_power_on_ten_periods():
    noise = np.random.default_rng(0).normal(size=(1000, 10))
    assert 0.02 < found(diebold_mariano, noise) < 0.06
    assert found(diebold_mariano, noise + 1) > 0.6
    assert found(lambda gaps: corrected_t_test(gaps, 1), noise + 1) < 0.05


def test_size_and_power_on_one_test_set():
    rng = np.random.default_rng(0)
    assert found(paired_bootstrap, rng.choice([-1, 0, 1], (200, 500), p=[0.05, 0.9, 0.05])) < 0.09
    assert found(paired_bootstrap, rng.choice([-1, 0, 1], (50, 500), p=[0.08, 0.9, 0.02])) > 0.9


def test_a_few_blocks_of_one_size_get_the_t_test_of_their_means():
    test = paired_bootstrap([0, 2, 1, 3, 6, 6], ["a", "a", "b", "b", "c", "c"])
    theirs = stats.ttest_1samp([1, 2, 6], 0)
    assert (test.low, test.high, test.p) == pytest.approx(
        (*theirs.confidence_interval(), theirs.pvalue)
    )
    assert paired_bootstrap([0, 2, 1], ["a"] * 3) == paired_bootstrap([0, 2, 1])


@pytest.mark.parametrize("count", [8, 60])
def test_rows_that_move_together_do_not_pass_for_evidence(count):
    rng = np.random.default_rng(0)
    blocks = np.repeat(np.arange(count), rng.integers(10, 30, count))
    samples = rng.normal(size=(100, count))[:, blocks] + rng.normal(size=(100, len(blocks)))
    assert found(paired_bootstrap, samples[:30]) > 0.3
    assert found(lambda sample: paired_bootstrap(sample, blocks), samples) < 0.12


def test_splits_in_time_keep_their_order_beyond_the_ninth():
    gaps = np.arange(12.0) ** 2
    cells = [("a", "x", list(map(result, 2 * gaps))), ("a", "y", [result(0)] * 12)]
    table = Findings(run_of(cells, infos=[info("a", split_kind="rolling")])).differences()
    assert table["p"].item() == pytest.approx(diebold_mariano(gaps).p)
    assert table["test"].item() == "Diebold-Mariano test"


def test_one_test_set_is_compared_day_by_day():
    run = scored_run(splits=1, split_kind="holdout")
    (row,) = Findings(run).differences().itertuples()
    blunt, sharp = (answers.excess for cell in run.readers for _, answers in run.answers(cell))
    percent = 100 / run.table["reference_excess"].iloc[0]
    assert row.difference == pytest.approx((blunt - sharp).sum() * percent)
    by_day = pd.Series(blunt - sharp).groupby(payments(400, 0, days=4)[0].dates.astype("M8[D]"))
    residuals = by_day.sum() - by_day.size() * (blunt - sharp).mean()
    margin = stats.t.ppf(0.975, 3) * residuals.std() * math.sqrt(4) * percent
    assert row.high - row.low == pytest.approx(2 * margin)


def test_the_interval_of_savings_on_one_test_set_agrees_with_a_bootstrap():
    rows, chance = payments(2000)
    fit, amount = scored(rows, chance), rows.X["amount"].to_numpy()
    (case,) = Findings(run_of([("a", "x", [fit])], "fraud")).cells
    none = amount * rows.y
    losses = np.where(fit.answers.flags, 10, none)
    drawn = np.random.default_rng(0).integers(2000, size=(1000, 2000))
    baseline = min(none, np.where(amount > 10, 10, none), key=np.sum)
    expected = np.quantile(1 - losses[drawn].sum(1) / baseline[drawn].sum(1), [0.025, 0.975])
    ours = savings_interval(case, "x")
    assert ours.high - ours.low == pytest.approx(np.ptp(expected), rel=0.05)


@settings(max_examples=15)
@given(st.lists(st.tuples(st.integers(0, 250), st.integers(0, 250)), min_size=2, max_size=4))
def test_no_interval_reaches_an_impossible_value(excesses):
    # A split loses from 10 to 260, and 110 by flagging none. Its reference excess is 200.
    cells = [("a", "xy"[n], [result(pair[n]) for pair in excesses]) for n in (0, 1)]
    findings = Findings(run_of(cells))
    (case,) = findings.cells
    gap, savings = findings.comparison(case, "x", "y").test, savings_interval(case, "x")
    assert -125.001 < gap.low <= gap.mean <= gap.high < 125.001
    assert savings.mean == pytest.approx(case.scores.at["x", "savings"])
    assert 1 - 260 / 110 - 1e-9 < savings.low <= savings.high < 1 - 10 / 110 + 1e-9


def test_holm_by_hand():
    adjusted = holm([0.01, np.nan, 0.04, 0.03, 0.005])
    np.testing.assert_allclose(adjusted, [0.03, np.nan, 0.06, 0.06, 0.02])


@given(st.lists(st.floats(0, 1), max_size=8))
def test_holm_rejects_what_the_step_down_procedure_rejects(p):
    rejected = 0
    while rejected < len(p) and sorted(p)[rejected] * (len(p) - rejected) < 0.05:
        rejected += 1
    assert sorted(np.array(p)[holm(p) < 0.05]) == sorted(p)[:rejected]


def test_ranks_by_hand():
    ranking = rank(pd.DataFrame([[1, 2, 3], [1, 2, 3], [1, 3, 2], [2, 1, 3]], columns=list("abc")))
    assert ranking.mean_ranks.to_dict() == {"a": 1.25, "b": 2, "c": 2.75}
    assert ranking.chi_square == pytest.approx(4.5)  # (25 + 64 + 121) / 4 − 48
    assert ranking.p == pytest.approx(math.exp(-4.5 / 2))
    # The 5% point of the range of three normal variables is 3.314.
    assert ranking.critical_difference == pytest.approx(3.314 / 2, abs=1e-3)


def test_friedman_with_ties_agrees_with_scipy():
    losses = np.random.default_rng(1).integers(3, size=(8, 4))
    ours, theirs = rank(pd.DataFrame(losses)), stats.friedmanchisquare(*losses.T)
    assert (ours.chi_square, ours.p) == pytest.approx((theirs.statistic, theirs.pvalue))


def test_friedman_with_two_algorithms_or_only_ties():
    assert rank(pd.DataFrame([[1, 2]] * 5 + [[2, 1]])).chi_square == pytest.approx((5 - 1) ** 2 / 6)
    assert rank(pd.DataFrame([[1, 1]] * 3)).p == 1


@pytest.mark.parametrize(("p", "cliques"), [(0.01, ["abc", "cd"]), (0.2, ["abcde"])])
def test_cliques(p, cliques):
    ranks = pd.Series([1, 1.5, 2, 2.8, 5], index=list("abcde"))
    assert Ranking(ranks, [], 0, p, 1.1).cliques() == [list(clique) for clique in cliques]


def test_a_runs_tests_are_corrected_within_each_data_set():
    def cells(name, setting):
        ours = [result(20 - 2 * gap, setting) for gap in (1, 2, 6)]  # Points of 200.
        return [(name, "adaboost", [result(20, setting)] * 3), (name, "adacost", ours)]

    run = run_of([*cells("a", 2), *cells("a", 3), *cells("b", 2)])
    table = Findings(run).differences()
    p = p_with_two_degrees(3 / math.sqrt(7 * (1 / 3 + 1 / 9)))
    assert table["setting"].tolist() == ["2", "3", "mean", "2"]
    assert set(table["algorithm"]) == {"adacost"}
    np.testing.assert_allclose(table["difference"], -3)
    np.testing.assert_allclose(table["p_holm"], [2 * p, 2 * p, p, p])


def test_differences_are_those_of_the_summary_even_when_splits_differ_in_size():
    sizes = (0, 50, 400)
    cells = [
        ("a", label, [result(size * share, reference_excess=size) for size in sizes])
        for label, share in (("x", 0.1), ("y", 0.3))
    ]
    assert summarise(run_of(cells))["pct_loss"].tolist() == [10, 30]
    assert Findings(run_of(cells)).differences()["difference"].item() == pytest.approx(-20)


def test_ratios_are_averaged_before_ranking_and_counted_apart_for_wins():
    losses = {"x": [1, 1, 5, 50], "y": [2, 2, 5, 2]}
    cells = [
        (name, label, [result(losses[label][n], setting=n)] * 2)
        for name in "ab"
        for n in range(4)
        for label in losses
    ]
    findings = Findings(run_of(cells))
    assert findings.ranking.mean_ranks.to_dict() == {"y": 1, "x": 2}
    assert findings.ranking.datasets == ["a", "b"]
    (wins,) = findings.wins().itertuples()
    assert (wins.algorithm, wins.wins, wins.ties, wins.losses) == ("x", 4, 2, 2)
    assert (wins.significant_wins, wins.significant_losses) == (4, 2)


def test_one_data_set_is_not_ranked_however_many_ratios_it_has():
    assert Findings(random_run(datasets=["a"], settings=range(2, 10))).ranking is None


@pytest.mark.parametrize(
    ("differences", "p"),
    [
        ([-1, -2, -3, -4, -5, -6], 2 / 64),
        (
            [1, -2, -3, -4, -5, -6],
            4 / 64,
        ),  # Two of the 64 choices of signs have a sum of 1 or less.
        ([0, np.nan, 1, 2, 3], 2 / 8),
        ([2, 2, 2, 2], 2 / 16),
        ([0, 0], 1),
        ([3], 1),
    ],
)
def test_wilcoxon_by_counting_the_choices_of_signs(differences, p):
    assert wilcoxon(differences) == pytest.approx(p)


def test_ranks_leave_out_a_data_set_with_a_gap():
    losses = pd.DataFrame({"a": [1, 1, 1, np.nan], "b": 2, "c": 3})
    ranking = rank(losses)
    assert ranking.mean_ranks.to_dict() == {"a": 1, "b": 2, "c": 3}
    assert (ranking.datasets, ranking.chi_square) == ([0, 1, 2], 6)
    assert ranking.p == pytest.approx(math.exp(-3))
    for too_little in losses.tail(1), losses[["b"]]:
        with pytest.raises(InputError, match="Ranks need two algorithms"):
            rank(too_little)
