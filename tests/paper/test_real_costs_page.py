"""The page on real costs, from runs whose savings are made up."""

import pytest
from report.made_up_runs import result, run_of

from adacost_bench.config import load
from adacost_bench.paper import real_costs
from adacost_bench.paper.alpha_rules import ESTIMATE
from adacost_bench.paper.wins import Wins

LABELS = [spec.label for spec in load("real-costs").algorithms]


def run_saving(**by_set):
    """Each algorithm saves 50% in each of four splits, unless its savings are given."""
    return run_of(
        [
            (name, label, [saving(it) for it in given.get(label, [50] * 4)])
            for name, given in by_set.items()
            for label in LABELS
        ],
        "matrix",
    )


def saving(percent):
    sums = {"loss": 100 - percent, "flag_none": 100, "flag_every_row": 200}
    totals = {f"savings_bahnsen.{name}": total for name, total in sums.items()}
    return result(90 - percent, None, loss_flag_none=100.0, totals=totals)


def test_wins_come_with_their_significance():
    run = run_saving(
        bank={"adacost": [60, 61, 60, 61]},
        gmsc={"adacost": [70, 40, 60, 42]},
        pakdd={"adacost": [30, 31, 30, 31]},
        german={},
    )
    found = real_costs.leads(run, "adacost", "bagging")
    assert found["lead"].tolist() == pytest.approx([10.5, 3, -19.5, 0])
    assert real_costs.wins(found) == Wins(2, 1, 1, significant_wins=1, significant_losses=1)
    for claim in real_costs.claims(run, ESTIMATE):
        assert claim.ours.startswith("It wins 2 of 4 (1 significant) and loses 1 (1 significant)")
        assert claim.verdict.word == "partly"


@pytest.mark.parametrize(
    ("ours", "note"),
    [(46.4, "None of ours is over 2"), (46.2, "below his figure: min-risk-forest on bank.")],
)
def test_savings_far_below_bahnsens_are_named(ours, note):
    # His forest saves 48.1 ± 0.9 on bank.
    assert note in real_costs.write_up(run_saving(bank={"min-risk-forest": [ours] * 4}, german={}))
