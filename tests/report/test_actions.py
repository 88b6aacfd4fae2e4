"""The report on several actions and on many classes."""

import html
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from metrics.given_scores import payments, scored
from report.made_up_runs import info, run_of

from adacost_bench import report
from adacost_bench.costs import ActionCosts
from adacost_bench.datasets.rows import Rows
from adacost_bench.formatting.style import styled
from adacost_bench.policies import Budget, ExpectedCost
from adacost_bench.report.answer import conclusions
from adacost_bench.report.figures import PAINTERS
from adacost_bench.report.findings import Findings
from adacost_bench.report.tables import FRAMES, TABLES
from adacost_bench.store.results import CostGrid

ACTIONS = ("pass", "block", "review")
COSTS = ActionCosts(ACTIONS, ((0.0, 100.0), (20.0, 0.0), (5.0, 5.0)), has_default=True)
GRID = CostGrid("amount", [4, 100], [[[0, 20, 5], [a, 0, 5]] for a in (4, 100)], {"tier": "gold"})
CARDS = info("cards", actions=ACTIONS, default="pass", cost_grid=GRID)
# It passes up to 5%, reviews up to 75% and blocks the rest.
CHANCES, FRAUD = [0.01, 0.02, 0.2, 0.3, 0.8, 0.9], [False, True, False, True, False, True]

GRADES = ("b", "c", "a")
GRADING = ActionCosts(
    ("a", "b", "c"), ((4.0, 9.0, 0.0), (0.0, 3.0, 1.0), (2.0, 0.0, 2.0)), labels=GRADES
)
FRUIT = info("fruit", positives=None, classes=GRADES, actions=GRADING.actions)


def labelled(y):
    table = pd.DataFrame({"x": np.zeros(len(y))})
    return Rows(X=table, y=np.array(y), cost_columns=table)


def cards_run(about=CARDS, policy=None, **changes):
    parts = {"cost_model": COSTS, "policy": policy or ExpectedCost()}
    fits = {"model": CHANCES, "today": [0.0] * 5 + [1.0]}
    cells = [("cards", k, [scored(labelled(FRAUD), v, **parts)] * 2) for k, v in fits.items()]
    return run_of(cells, "actions", [replace(about, repeats=2)], **changes)


def fruit_run():
    """It is sure each time, and takes one c for an a and one a for a b."""
    truth, guess = [0, 0, 1, 1, 2, 2], [0, 0, 1, 2, 2, 0]
    fit = scored(labelled(truth), np.eye(3)[guess], cost_model=GRADING)
    return run_of([("fruit", "model", [fit])], "actions", [FRUIT])


def told(run):
    (one,) = conclusions(Findings(run))
    return " ".join([one.winner, *one.details, *one.choices, *one.warnings])


def test_rows_and_money_by_action_and_class():
    findings = Findings(cards_run())
    by_action, _ = TABLES["actions"](findings)
    assert by_action.groups[0] == [
        ["model", "pass", "1", "1", "2", "100", "0", "100"],
        ["", "block", "1", "1", "2", "0", "20", "20"],
        ["", "review", "1", "1", "2", "5", "5", "10"],
        ["", "all actions", "3", "3", "6", "105", "25", "130"],
    ]
    assert "'review' would lose 30, 'block' would lose 60 and 'pass' would" in by_action.notes[0]
    losses = FRAMES["actions"](findings).groupby("algorithm")["loss"].sum()
    assert losses.to_dict() == {"model": 130, "today": 200}


def test_the_cheapest_action_at_each_probability_and_amount():
    findings = Findings(cards_run())
    _, ranges = TABLES["actions"](findings)
    assert ranges.header == ["amount", "pass", "review", "block"]
    assert ranges.rows == [
        ["4", "0 to 83.3", "never", "83.3 to 100"],
        ["100", "0 to 5", "5 to 75", "75 to 100"],
    ]
    assert "tier at gold" in ranges.notes[0]
    with styled():
        (panel,) = PAINTERS["action-map"](findings).figure.axes
    for point, action in {(0.02, 90): 0, (0.9, 90): 1, (0.3, 90): 2, (0.3, 5): 0}.items():
        inside = [area.get_paths()[0].contains_point(point) for area in panel.collections]
        assert inside == [index == action for index in range(3)]


def test_the_answer_has_one_baseline_and_says_what_the_winner_did():
    said = told(cards_run(config={"baseline": "today"}))
    assert "That saves 70, or 35.0%, against today, which loses 200." in said
    assert "Of 6 rows, model chose 'block' for 2 and 'review' for 2." in said
    assert "against always choosing 'review', which loses 30." in told(cards_run())


def test_what_one_more_place_is_worth():
    """The fraud at 30% would be reviewed for 5, in place of a block that is expected to cost 14."""
    budget = {"action": "review", "flags": 1, "per": "table"}
    policy = Budget(ExpectedCost(), "table", 1, action="review")
    run = cards_run(policy=policy, config={"budget": budget})
    assert TABLES["budgets"](Findings(run)).rows[0][1:] == ["model", "review: 1 a table", "-5", "9"]
    assert "One more 'review' would have lost 5 (expected saving: 9)." in told(run)
    assert "against always choosing 'pass', which loses 300." in told(run)


def test_fixed_rules_have_no_curves_and_expect_nothing():
    policy = Budget(ExpectedCost(), "table", 1, action="review")
    config = {"budget": {"action": "review", "flags": 1, "per": "table"}}
    findings = Findings(cards_run(policy=policy, config=config, names={"today": "fixed-rules"}))
    assert [list(by_label) for by_label in findings.curves.values()] == [["model"]]
    assert [row[-1] for row in TABLES["budgets"](findings).rows] == ["9", "n/a"]


def test_the_confusion_table_is_in_money_with_right_answers_on_its_diagonal():
    table, counts = TABLES["confusion"](Findings(fruit_run()))
    assert table.header == ["True class", "b", "c", "a", "All actions"]
    assert table.rows == [
        ["b", "0", "", "", "0"],
        ["c", "", "0", "9", "9"],
        ["a", "1", "", "0", "1"],
        ["All classes", "1", "0", "9", "10"],
    ]
    assert counts.rows[-1] == ["All classes", "3", "1", "2", "6"]


def test_a_large_confusion_table_comes_after_its_costliest_cells():
    names = tuple("abcdefghijk")
    costs = ActionCosts(names, tuple(map(tuple, 1 - np.eye(11))), labels=names)
    fit = scored(labelled([3, 3, 3, 5, 0]), np.eye(11)[[1, 1, 1, 2, 0]], cost_model=costs)
    about = replace(FRUIT, classes=names, actions=names)
    costliest, *_ = TABLES["confusion"](
        Findings(run_of([("fruit", "x", [fit])], "actions", [about]))
    )
    assert costliest.rows == [["d", "b", "3", "3", "75.0"], ["f", "c", "1", "1", "25.0"]]


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ("rank_by: roc_auc", "roc_auc is a metric of positives"),
        ("metrics: [sklearn.metrics.f1_score]", "Target is multiclass"),
    ],
)
def test_a_metric_for_two_classes_is_refused_before_any_job(keys, said, command, tmp_path):
    config = "datasets: [iris]\ncost: {model: random-matrix}\nalgorithms: [adacost-mh]\n"
    (tmp_path / "c.yaml").write_text(config + keys)
    assert said in command("run c.yaml", status=2).stderr


def test_savings_are_against_the_action_that_is_best_over_all_splits():
    """Alone, the first split would choose b and the second c. Together, b loses 12 and c 8."""
    truths = [0, 0, 0, 0], [1, 1, 1, 1]
    fits = [scored(labelled(y), np.eye(3)[[0, 0, 1, 1]], cost_model=GRADING) for y in truths]
    run = run_of([("fruit", "model", fits)], "actions", [FRUIT])
    assert FRAMES["summary"](Findings(run))["savings"].item() == pytest.approx(1 - 10 / 8)
    assert "model is worse than always choosing 'c'." in told(run)


def test_many_classes_have_a_brier_score_and_no_talk_of_flags():
    run = fruit_run()
    assert Findings(run).cells[0].scores.at["model", "brier"] == pytest.approx(2 * 2 / 6)
    assert "66.7%" in (printed := report.terminal(run, bold=False))
    assert not re.search("(?i)flag|precision", printed)


def dated_run():
    policy = Budget(Budget(ExpectedCost(), "day", 3, action="review"), "week", 9, action="block")
    fits = [scored(*payments(200, n, days=4), cost_model=COSTS, policy=policy) for n in range(2)]
    budgets = [
        {"action": "block", "flags": 9, "per": "week"},
        {"action": "review", "flags": 3, "per": "day"},
    ]
    about = replace(CARDS, split_kind="rolling")
    return run_of([("cards", "model", fits)], "actions", [about], config={"budget": budgets})


@pytest.mark.parametrize(
    ("make", "has", "lacks"),
    [
        (
            dated_run,
            {"actions.md", "budgets.md", "action-map.png", "over-time.png", "brier-curve.png"},
            {"savings-by-flags.png", "cost-curve.png", "confusion.md"},
        ),
        (
            fruit_run,
            {"confusion.tex", "actions.csv", "calibration.png", "savings.md"},
            {"flagged.md", "precision-recall.png", "action-map.png", "spread/recall.md"},
        ),
    ],
)
def test_a_report_has_what_applies(make, has, lacks, tmp_path):
    written = {path.relative_to(tmp_path).as_posix() for path in report.write(make(), tmp_path)}
    assert has <= written <= set(report.FILES) - lacks
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert not re.search(r"\b(nan|inf|None|[Ff]lagging)\b", page)


def test_a_run_names_the_action_that_its_costs_rule_out(command, cards, tmp_path):
    (tmp_path / "c.yaml").write_text(
        "datasets: [{file: cards.csv, target: fraud, amount: amount, drop: id}]\n"
        "cost: {model: actions, actions: {pass: {positive: amount, negative: 0}, review: 5,"
        " phone: 6}}\nsplit: {kind: holdout}\nalgorithms: [{name: min-risk, learner: logistic}]\n"
    )
    command("run c.yaml --jobs 1")
    page = html.unescape((tmp_path / "results/c/report.html").read_text(encoding="utf-8"))
    assert page.count("'phone' is never the cheapest") == 1
    assert page.index("'phone' is never the cheapest") < page.index("<details")
