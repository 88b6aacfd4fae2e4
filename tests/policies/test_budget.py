from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError

from adacost_bench.base.errors import InputError
from adacost_bench.costs import Costs
from adacost_bench.datasets.rows import Rows
from adacost_bench.policies import BudgetOptions, ExpectedCost, ScoredRows, Vote

CALENDAR = {
    "day": lambda moment: moment.date(),
    "week": lambda moment: moment.isocalendar()[:2],
    "month": lambda moment: (moment.year, moment.month),
    "table": lambda moment: 0,
}


def scored(chances, amounts, dates=None, weights=None):
    costs = Costs(fn=amounts, fp=10, tp=10)
    return ScoredRows(np.asarray(chances, float), True, costs, dates=dates, weights=weights)


def random_rows(seed, count=12):
    rng = np.random.default_rng(seed)
    dates = np.datetime64("2018-12-29T00") + rng.choice(120, count, replace=False)
    return scored(rng.choice([0.1, 0.5, 1], count), rng.choice([5, 40, 80, 200], count), dates)


def take(rows, places):
    return ScoredRows(rows.scores[places], True, rows.costs[places], dates=rows.dates[places])


def flags(rows, **options):
    return BudgetOptions(**options).around(ExpectedCost()).flags(rows)


@pytest.mark.parametrize("per", CALENDAR)
@pytest.mark.parametrize("seed", range(10))
def test_no_other_choice_within_the_budget_saves_more(per, seed):
    rows, most = random_rows(seed), 1 + seed % 3
    flagged, savings = flags(rows, flags=most, per=per), rows.scores * rows.costs.fn - 10
    periods = [CALENDAR[per](moment) for moment in rows.dates.tolist()]
    assert (savings[flagged] > 0).all()
    for period in set(periods):
        own = [row for row, it in enumerate(periods) if it == period]
        choices = (choice for size in range(most + 1) for choice in combinations(own, size))
        best = max(savings[list(choice)].sum() for choice in choices)
        assert flagged[own].sum() <= most
        assert savings[own][flagged[own]].sum() == pytest.approx(best)


@pytest.mark.parametrize("seed", range(10))
def test_the_order_of_rows_does_not_matter_even_among_ties(seed):
    rows, order = random_rows(seed, 60), np.random.default_rng(seed).permutation(60)
    expected = flags(rows, flags=3, per="day")[order]
    assert (flags(take(rows, order), flags=3, per="day") == expected).all()


@pytest.mark.parametrize("options", [{"flags": 7, "per": "day"}, {"share": 0.2, "per": "week"}])
@pytest.mark.parametrize("seed", range(10))
def test_a_weighted_row_is_flagged_if_all_its_copies_would_be(options, seed):
    rows, weights = random_rows(seed, 40), np.random.default_rng(seed).integers(1, 5, 40)
    copies = np.repeat(np.arange(40), weights)
    flagged_copies = np.bincount(copies, flags(take(rows, copies), **options))
    weighted = flags(replace(rows, weights=weights.astype(float)), **options)
    assert (weighted == (flagged_copies == weights)).all()


def test_a_share_is_of_all_rows_and_needs_no_dates():
    flagged = flags(scored(np.ones(100), np.arange(100)), share=0.29)
    assert np.flatnonzero(flagged).tolist() == list(range(71, 100))


def test_votes_rank_as_log_odds_among_the_rows_that_they_flag():
    rows = ScoredRows(np.array([3, 0.1, -0.1]), False, Costs(fn=[50, 200, 9000], fp=10, tp=10))
    budget = BudgetOptions(flags=1, per="table").around(Vote())
    assert budget.flags(rows).tolist() == [False, True, False]
    assert budget.without_budget == Vote()
    assert "at most 1 flag a table" in budget.describe()


def test_no_rows_get_no_flags():
    assert flags(take(random_rows(0), slice(0)), share=0.5, per="day").size == 0


def test_folds_share_the_budget_of_a_day_that_they_share():
    dates = np.repeat(np.array(["2018-08-01", "2018-08-02"], "datetime64[s]"), 30)
    rows = scored(np.ones(60), 100 + np.arange(60), dates)
    nothing = pd.DataFrame(index=range(60))
    table = Rows(X=nothing, y=np.ones(60, bool), cost_columns=nothing, dates=dates)
    options, folds = BudgetOptions(flags=5, per="day"), [np.arange(at, 60, 3) for at in range(3)]
    spent = [
        options.around(ExpectedCost(), allowances).flags(take(rows, fold)).sum()
        for fold, allowances in zip(folds, options.allowances(table, folds), strict=True)
    ]
    assert spent == [2, 4, 4]
    assert options.allowances(table, [np.arange(30), np.arange(30, 60)]) == [(), ()]


@pytest.mark.parametrize(
    ("dates", "message"), [(None, "date: COLUMN"), (np.array(["NaT"], "M8[s]"), "in 1 row")]
)
def test_a_daily_budget_needs_dates(dates, message):
    with pytest.raises(InputError, match=message):
        flags(scored([1], [50], dates), flags=1, per="day")


@pytest.mark.parametrize(
    "options",
    [{}, {"flags": 5}, {"flags": 5, "share": 0.1}, {"share": 5}, {"flags": 0, "per": "day"}],
)
def test_bad_options_are_refused(options):
    with pytest.raises(ValidationError):
        BudgetOptions(**options)
