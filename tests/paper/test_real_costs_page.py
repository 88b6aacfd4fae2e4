"""The page on real costs, from runs whose savings are made up."""

import numpy as np
import pytest
from report.made_up_runs import result, run_of

from adacost_bench import runner
from adacost_bench.config import load
from adacost_bench.datasets.builtin import BUILTIN
from adacost_bench.paper import real_costs
from adacost_bench.paper.claims import Verdict
from adacost_bench.paper.contests import REPAIRED, Contest
from adacost_bench.report.analysis.comparisons import Wins
from adacost_bench.report.findings import Findings

LABELS = [spec.label for spec in load("real-costs").algorithms]


def run_saving(**by_set):
    """Each algorithm saves 50% in each of four splits, unless its savings are given."""
    cells = [
        (name, label, [saving(percent) for percent in given.get(label, [50] * 4)])
        for name, given in by_set.items()
        for label in LABELS
    ]
    return Findings(run_of(cells, "matrix"))


def saving(percent, stake=100):
    loss = stake - stake * percent / 100
    sums = {"loss": loss, "flag_none": stake, "flag_every_row": 2 * stake}
    totals = {f"savings_bahnsen.{name}": total for name, total in sums.items()}
    return result(loss - 10, None, loss_flag_none=float(stake), totals=totals)


def test_wins_come_with_their_significance():
    run = run_saving(
        bank={"adacost": [60, 61, 60, 61]},
        gmsc={"adacost": [70, 40, 60, 42]},
        pakdd={"adacost": [30, 31, 30, 31]},
        german={},
    )
    assert real_costs.savings(run)["adacost"].tolist() == pytest.approx([60.5, 53, 30.5, 50])
    assert Contest.between(run, "adacost", "bagging").wins == Wins(
        2, 1, 1, significant_wins=1, significant_losses=1
    )
    for claim in real_costs.claims(run, REPAIRED):
        assert claim.ours.startswith("It wins 2 of 4 (1 significant) and loses 1 (1 significant)")
        assert claim.verdict == Verdict("partly", "true in 1 of 4 data sets")


def test_the_ranks_are_those_of_the_full_report():
    # auto saves 60% of 100 and 45% of 1,000: 52.5% on average, but less money than 50% of each.
    def splits(percents):
        return list(map(saving, percents, (100, 1000)))

    cells = [
        (name, label, splits([60, 45] if label == "auto" else [50, 50]))
        for name in ("german", "other")
        for label in LABELS
    ]
    page = real_costs.write_up(Findings(run_of(cells, "matrix")), None)
    assert f"| 46.4 | {len(LABELS)}.0 |" in " ".join(page.split())


def test_savings_near_bahnsens_need_no_explanation():
    # His forest saves 48.1 ± 0.9 on bank.
    page = real_costs.write_up(run_saving(bank={"min-risk-forest": [46.4] * 4}, german={}), None)
    assert "None of ours is over 2" in page
    assert "| -1.9 |" in " ".join(page.split())


def test_savings_far_below_bahnsens_are_named_with_what_test_labels_would_add(tmp_path):
    (tmp_path / "low.yaml").write_text(
        "datasets: {name: wpbc, label: bank}\ncost: {model: ratio, ratio: 3}\nsplit: {folds: 2}\n"
        "algorithms: {name: min-risk, label: min-risk-logistic, learner: logistic, cv: 2}"
    )
    experiment = load(tmp_path / "low.yaml")
    run = runner.run(experiment, tmp_path / "run", jobs=1, report=False).run
    notes = real_costs.beside_bahnsen(Findings(run), experiment).notes
    (note,) = (note for note in notes if "ROC AUC" in note)
    assert note.startswith("min-risk-logistic on bank is over 2")

    # Under one ratio, calibrating on the test labels finds the best threshold in hindsight.
    y, best = BUILTIN["wpbc"]().load().y, []
    for _, answers in run.answers(("bank", 3.0, "min-risk-logistic")):
        labels, scores = y[answers.places], answers.scores
        thresholds = [-np.inf, np.inf, *scores]
        losses = [np.where(scores >= cut, ~labels, 3 * labels).sum() for cut in thresholds]
        best.append(100 * (1 - min(losses) / min(losses[:2])))
    assert f"would save {np.mean(best):.1f}%" in note
