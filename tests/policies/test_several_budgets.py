import numpy as np
import pytest
from scipy.optimize import linprog

from adacost_bench.costs import Costs, CostTable
from adacost_bench.policies import BudgetOptions, Budgets, ExpectedCost, ScoredRows, Vote
from adacost_bench.policies.budget import Spending

ACTIONS = ("pass", "block", "review", "step_up")
MONDAY = np.datetime64("2025-01-06T00:00:00")


def payments(seed, rows=150, days=10, ties=False):
    random = np.random.default_rng(seed)
    chances, amounts = random.beta(0.5, 2, rows), random.lognormal(4, 1, rows)
    if ties:
        chances, amounts = random.choice([0.1, 0.6], rows), random.choice([20.0, 300.0], rows)
    negative = [0 * amounts, 10 + 0.3 * amounts, 5 + 0 * amounts, 0.5 + 0.02 * amounts]
    positive = [amounts, 0 * amounts, 5 + 0 * amounts, 0.5 + 0.3 * amounts]
    values = np.array([negative, positive]).transpose(2, 0, 1)
    dates = MONDAY + np.sort(random.integers(0, days * 86_400, rows))
    return ScoredRows(
        chances, True, CostTable(("negative", "positive"), ACTIONS, values), None, dates
    )


def budgets(*each, live=False):
    options = (BudgetOptions(action=name, flags=n, per=per, live=live) for name, n, per in each)
    return Budgets(tuple(options)).around(ExpectedCost())


def expected_costs(rows):
    chances = rows.scores[:, None]
    return (1 - chances) * rows.costs.values[:, 0] + chances * rows.costs.values[:, 1]


def periods(rows, per):
    days = (rows.dates - MONDAY) // np.timedelta64(1, "D")
    return {"day": days, "week": days // 7, "table": 0 * days}[per]


def least_possible(rows, each):
    """A variable for each row and action, with nothing ruled out beforehand."""
    count, limits, uses = len(rows), [], []
    for action, places, per in each:
        for period in np.unique(periods(rows, per)):
            uses.append(np.outer(periods(rows, per) == period, np.array(ACTIONS) == action).ravel())
            limits.append(places)
    one_action_each = np.kron(np.eye(count), np.ones(len(ACTIONS)))
    return linprog(expected_costs(rows).ravel(), uses, limits, one_action_each, np.ones(count)).fun


@pytest.mark.parametrize("ties", [False, True])
@pytest.mark.parametrize(
    "each",
    [
        [("review", 2, "day")],
        [("review", 2, "day"), ("step_up", 3, "day")],
        [("review", 2, "day"), ("step_up", 10, "week")],
        [("block", 4, "table"), ("review", 1, "day"), ("step_up", 12, "week")],
    ],
)
def test_budgets_reach_the_least_expected_cost_of_a_linear_programme(each, ties):
    for seed in range(4):
        rows = payments(seed, ties=ties)
        actions = budgets(*each).actions(rows)
        for action, places, per in each:
            assert np.bincount(periods(rows, per), actions == ACTIONS.index(action)).max() <= places
        cost = expected_costs(rows)[np.arange(len(rows)), actions].sum()
        assert cost == pytest.approx(least_possible(rows, each), rel=1e-9)


def test_a_row_that_does_not_fit_takes_its_next_best_action():
    # Expected costs of pass, block, review and step_up: 50, 20, 5 and 16.5; and 100, 35, 5, 32.5.
    values = np.array([[[0, 40, 5, 2.5], [100, 0, 5, 30.5]], [[0, 70, 5, 4.5], [200, 0, 5, 60.5]]])
    rows = ScoredRows(np.array([0.5, 0.5]), True, CostTable(("n", "p"), ACTIONS, values))
    actions = budgets(("review", 1, "table")).actions(rows)
    assert [ACTIONS[action] for action in actions] == ["step_up", "review"]


def test_a_budget_with_room_is_not_spent_on_a_vote_that_is_expected_to_lose():
    # Both votes are for a flag. At a chance of 0.52, the second saves 0.52 * 15 - 10 < 0.
    rows = ScoredRows(np.array([0.1, 0.1]), False, Costs(fn=[500, 15], fp=10, tp=10))
    assert Vote().flags(rows).tolist() == [True, True]
    assert BudgetOptions(flags=5, per="table").around(Vote()).flags(rows).tolist() == [True, False]


def live(*each):
    return budgets(*each, live=True).trained_on(payments(99, 2000), rows_a_day=200)


def part(rows, chosen):
    return ScoredRows(rows.scores[chosen], True, rows.costs[chosen], None, rows.dates[chosen])


@pytest.mark.parametrize("seed", range(3))
def test_a_live_budget_keeps_its_limits_and_never_looks_ahead(seed):
    each = ("review", 5, "day"), ("step_up", 60, "week")
    policy, rows = live(*each), payments(seed, 900, days=3)  # Busier than in training.
    actions = policy.actions(rows)
    for action, places, per in each:
        used = np.bincount(periods(rows, per), actions == ACTIONS.index(action))
        assert 0 < used.max() <= places
    spending = Spending(policy)
    one_by_one = [spending.actions(part(rows, [row]))[0] for row in range(len(rows))]
    assert one_by_one == actions.tolist()


def test_a_live_budget_saves_nearly_what_hindsight_does():
    each = [(action, 8, "day") for action in ACTIONS[1:]]
    rows = payments(0, 4000, days=20)
    savings = expected_costs(rows)[:, :1] - expected_costs(rows)
    as_they_come, hindsight = (
        savings[np.arange(len(rows)), policy.actions(rows)].sum()
        for policy in (live(*each), budgets(*each))
    )
    assert 0.85 * hindsight < as_they_come < hindsight
