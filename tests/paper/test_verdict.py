"""The verdict and what it rests on, from runs whose losses are made up."""

from types import SimpleNamespace

import numpy as np
import pytest
from report.made_up_runs import result, run_of

from adacost_bench.config import load
from adacost_bench.paper import audit, findings_page, methods, multiclass
from adacost_bench.paper.contests import READINGS, Contest
from adacost_bench.report.findings import Findings

NOISE = np.array([-1, 1, -1, 1])


def findings_of(by_dataset, cost_model="ratio"):
    """Each algorithm's excess loss on each of four splits, or on all alike."""
    cells = [
        (name, label, [result(loss) for loss in np.broadcast_to(losses, 4)])
        for name, by_label in by_dataset.items()
        for label, losses in by_label.items()
    ]
    return Findings(run_of(cells, cost_model))


@pytest.mark.parametrize("name", ["table2", "fraud", "real-costs", "audit", "audit-seeds"])
def test_each_reading_gives_both_boosters_the_same_rules(name, tmp_path):
    entries = {entry["label"]: entry for entry in load(name).resolved(tmp_path)["algorithms"]}
    for reading in READINGS:
        for booster, label in ("adacost", reading.adacost), ("adaboost", reading.adaboost):
            rules = [entries[label][key] for key in ("name", "alpha", "negative_alpha")]
            assert rules == [booster, reading.alpha, reading.negative_alpha]


def test_holms_correction_covers_the_cases_of_one_count_and_nothing_else():
    # The gaps have a mean of 2.6 and a variance of 4/3. So t = 2.6 / sqrt(4/3 (1/4 + 1/9)) = 3.75
    # on 3 degrees of freedom, and p = 0.033: significant alone, but not as one of two.
    pair = {"ours": 20, "theirs": 22.6 + NOISE}
    bystanders = {"third": 30 + NOISE, "fourth": 40 - NOISE}
    alone = Contest.between(findings_of({"a": pair | bystanders}), "ours", "theirs")
    twice = Contest.between(findings_of({"a": pair, "b": pair}), "ours", "theirs")
    assert (alone.wins.brief, twice.wins.brief) == ("1 (1) / 0 / 0 (0)", "2 (0) / 0 / 0 (0)")


def test_six_wins_on_six_data_sets_give_wilcoxons_least_p():
    run = findings_of({f"set {n}": {"ours": 20, "theirs": 21 + n} for n in range(6)})
    assert Contest.between(run, "ours", "theirs").wilcoxon_p == pytest.approx(2 / 2**6)


@pytest.mark.parametrize(("published", "verb"), [(30, "does not beat"), (10, "beats")])
def test_the_verdict_follows_the_counts(published, verb):
    losses = {"adacost-published": published, "adaboost-published": 20}
    losses |= {"adacost": 15, "adaboost-estimate": 20, "gradient-boosting": 12}
    run = findings_of({"a": losses, "b": losses})
    sentence = findings_page.verdict(run, run)
    assert f"As published, AdaCost {verb} AdaBoost" in sentence
    assert "with our repair it beats AdaBoost** (in 2 of 2," in sentence
    assert "beats the repaired AdaCost** (on 2 of 2" in sentence


def test_one_table_ranks_the_methods_over_the_sets_of_both_runs():
    rivals = findings_of({"crx": {"adacost": 20, "metacost": 10, "costing": 30}})
    costs = {"adacost": 20, "metacost": 24, "costing": 30, "unranked": 2}
    real = findings_of({"bank": costs, "gmsc": costs}, "matrix")
    ranked, (printed,) = methods.table(rivals, real).groups
    assert [row[:2] for row in ranked] == [
        ["adacost", "1.3"],
        ["metacost", "1.7"],
        ["costing", "3.0"],
    ]
    assert printed[-3:] == ["5.4", "", ""]  # The paper's figure for crx at R = 2.


def test_the_verdict_on_many_classes_counts_both_boosters_under_each_design():
    def design(with_costs):
        losses = {"adacost-mh": with_costs, "adacost-mr": 12, "adaboost-mh-calibrated": 5}
        losses |= {"adaboost-mh": 20, "adaboost-mr": 12}
        return findings_of({"a": losses, "b": losses})

    assert multiclass.verdict(design(4), design(30)) == (
        "Under Domingos's matrices, the costs help MH and MR, and they do not beat calibrated"
        " probabilities. Where right answers are free, the costs do not help MH and MR, and they do"
        " not beat calibrated probabilities."
    )


def test_thresholds_in_hindsight():
    def fold(scores, target):
        return SimpleNamespace(scores=np.array(scores), target=np.array(target, bool))

    # Each fold can be split without error, but any one threshold errs at least once in four rows.
    folds = [fold([0.1, 0.2], [0, 1]), fold([0.3, 0.4], [0, 1])]
    assert audit.least_pct_loss([[one] for one in folds], ratio=3) == 0
    assert audit.least_pct_loss([folds], ratio=3) == pytest.approx(100 * 1 / (2 * 3 + 2))
