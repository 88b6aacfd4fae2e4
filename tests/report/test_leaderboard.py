import pytest
from report.made_up_runs import info, random_run, result, run_of, scored_run

from adacost_bench import config, report
from adacost_bench.policies import ExpectedCost, Vote
from adacost_bench.policies.budget import Budget
from adacost_bench.report.analysis.roles import reproduces_paper
from adacost_bench.report.findings import Findings
from adacost_bench.report.tables.capacity import capacities
from adacost_bench.report.tables.leaderboard import leaderboards


def test_the_best_comes_first_and_differences_are_from_it():
    losses = {"adacost": [40, 51, 60], "auto": [20, 20, 20], "cripper": [30, 30, 30]}
    cells = [("cards", label, [result(loss, 60) for loss in losses[label]]) for label in losses]
    run = run_of(cells, "fraud")
    (board,) = leaderboards(Findings(run))
    assert [row[:3] for row in board.rows] == [
        ["auto", "90", ""],
        ["cripper", "120", "+30"],
        ["adacost", "181", "+91"],
    ]
    assert board.rows[0][4:] == ["72.7%", "72.7 to 72.7", "60", "n/a", "n/a", "1.5"]
    assert report.terminal(run, bold=False).startswith("Leaderboard: cards, overhead 60")


def test_several_data_sets_are_ranked_first():
    losses = {"a": (1, 2), "b": (1, 2), "c": (2, 1)}
    cells = [(name, "yx"[n], [result(pair[n])]) for name, pair in losses.items() for n in (1, 0)]
    overall, *each = leaderboards(Findings(run_of(cells)))
    assert [row[:3] for row in overall.rows] == [["y", "1.33", "2"], ["x", "1.67", "1"]]
    assert [board.rows[0][0] for board in each] == ["y", "y", "x"]


@pytest.mark.parametrize("name", ["table2", "fraud", "demo", "audit", "audit-fraud", "check-uci"])
def test_the_papers_configs_keep_its_layout(name, tmp_path):
    experiment = config.load(name)
    names = {spec.label: spec.name for spec in experiment.algorithms}
    changes = {"cost_model": experiment.cost.model, "config": experiment.resolved(tmp_path)}
    run = random_run(dict.fromkeys(names, 1), ["a"], [2], names=names, **changes)
    assert reproduces_paper(run)


@pytest.mark.parametrize(
    "changes",
    [
        {"algorithms": {"adacost": 5, "auto": 1}},
        {"config": {"datasets": [{"file": "cards.csv"}]}},
        {"config": {"algorithms": [{"class": "mine.Mine"}]}},
        {"config": {"budget": {"share": 0.1}}},
        {"infos": [info("a", cost_model="credit")]},
    ],
)
def test_anything_of_a_users_own_gets_a_leaderboard(changes):
    assert reproduces_paper(random_run())
    assert not reproduces_paper(random_run(**changes))


def with_budget(flags):
    policies = {
        "sharp": Budget(ExpectedCost(), "day", flags),
        "blunt": Budget(Vote(), "day", flags),
    }
    return Findings(
        scored_run(policies_by=policies, config={"budget": {"flags": flags, "per": "day"}})
    )


def test_one_more_reviewer_is_worth_what_a_run_with_that_budget_saves_more():
    now, later = with_budget(4), with_budget(6)
    (capacity,) = capacities(now)
    before, after = (found.cells[0].scores.loc[capacity.label] for found in (now, later))
    saved, gain = (before["loss_flag_none"] - before["loss"]) / 12, (before - after)["loss"] / 12
    assert (capacity.days.saved_with(4), capacity.gain(2)) == pytest.approx((saved, gain))
    assert f"who checks 2 flags a day would save {gain:.3g} more a day" in capacity.sentences()[1]
    assert capacity.table(now).rows[2][::2] == ["6", "+2", f"{12 * gain:,.0f}"]


def test_a_budget_that_no_day_uses_up_leaves_nothing_to_gain():
    (capacity,) = capacities(with_budget(1000))
    assert "would save nothing" in capacity.sentences()[1]


def test_shuffled_folds_have_no_whole_days():
    assert not capacities(Findings(scored_run(split_kind="cv")))
    assert capacities(Findings(scored_run(split_kind="month-pairs")))
