"""A limit on how often an action is taken in each period, spent where it saves the most."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from adacost_bench.base.arrays import Floats, Indices
from adacost_bench.base.stored import require, stored
from adacost_bench.formatting.text import counted, listed
from adacost_bench.policies.allocation import NO_PLACE, ROUNDING, allocate
from adacost_bench.policies.base import Policy, ScoredRows
from adacost_bench.policies.forecast import Forecast
from adacost_bench.policies.periods import Period, period_numbers

# The flags for the periods that a split tests only in part, as (period number, flags).
Allowance = tuple[tuple[int, int], ...]


@stored("policy.budget")
@dataclass(frozen=True)
class Budget(Policy):
    """Limits one action of `policy`. A row that gets no place takes its next-best action.

    A budget for each of several actions is one around another, and they are spent together.
    """

    policy: Policy
    per: Period
    most_flags: int | None = None
    share: float | None = None  # Of the period's rows, in place of `most_flags`.
    allowances: Allowance = ()  # A saved model has none.
    action: str | None = None  # None for the one that is not the default, where there are two.
    live: bool = False  # Whether it decides each row as it comes, by the forecast.
    forecast: Forecast | None = None  # Until it has one, a live budget sees the whole period.

    def __post_init__(self) -> None:
        require((self.most_flags is None) != (self.share is None), "a budget needs one limit")
        require(not self.live or (self.most_flags and self.needs_dates), "it cannot be live")

    def actions(self, rows: ScoredRows) -> Indices:
        return self.spend(rows)

    def spend(self, rows: ScoredRows, one_more: "Budget | None" = None) -> Indices:
        """The actions, if that budget had one more place in each period."""
        bids = Bids.of(self, rows, one_more)
        if self.forecast:
            return Spending(self).decide(bids)
        return _with_hindsight(bids)

    def trained_on(self, held_out: ScoredRows, rows_a_day: float) -> "Budget":
        """With a forecast for each budget, so that it can decide live."""
        bids = Bids.of(self, held_out)
        assert held_out.dates is not None
        policy = self.without_budget
        for budget, gains in reversed(list(zip(self.budgets, bids.gains.T, strict=True))):
            # A row that can have no other action is as good as the best of those that can.
            gains = np.minimum(gains, gains[np.isfinite(gains)].max(initial=1))
            forecast = Forecast.of(gains, bids.weights, held_out.dates, rows_a_day)
            policy = replace(budget, policy=policy, forecast=forecast)
        assert isinstance(policy, Budget)
        return policy

    def describe(self) -> str:
        limits = listed(budget.limit_in_words for budget in self.budgets)
        choice = (
            "deciding each row as it comes, by whether better ones are still expected"
            if self.live
            else self.without_budget.priority
        )
        return f"{self.without_budget.describe()} It keeps at most {limits}, {choice}."

    @property
    def limit_in_words(self) -> str:
        """Such as "20 flags a day", or "20 rows a day for 'review'"."""
        action = f" for '{self.action}'" if self.action else ""
        if self.share is not None:
            return f"{100 * self.share:.4g}% of each {self.per}'s rows{action}"
        assert self.most_flags is not None
        return f"{counted(self.most_flags, 'row' if action else 'flag')} a {self.per}{action}"

    @property
    def needs_dates(self) -> bool:
        return self.per != "table"

    @property
    def columns(self) -> tuple[str, ...]:
        return self.policy.columns

    @property
    def budgets(self) -> tuple["Budget", ...]:
        return self, *self.policy.budgets

    @property
    def without_budget(self) -> Policy:
        return self.policy.without_budget

    def index_in(self, actions: tuple[str, ...]) -> int:
        return 1 if self.action is None else actions.index(self.action)

    def limits(self, periods: Indices, period_of_row: Indices, weights: Floats) -> Floats:
        """The places in each of these periods."""
        if self.share is not None:
            return np.floor(self.share * np.bincount(period_of_row, weights) * ROUNDING)
        partial = dict(self.allowances)
        return np.array(
            [partial.get(period, self.most_flags) for period in periods.tolist()], float
        )


@dataclass(frozen=True, eq=False)
class Bids:
    """What some rows would gain from the budgets' places, in the terms of `allocation`."""

    rows: ScoredRows
    weights: Floats
    budgeted: Indices  # Each budget's action.
    fallback: Indices  # Each row's best action among those that have no budget.
    gains: Floats  # Over the fallback. Infinite where a row can have no other action.
    pools: Indices
    limits: Floats
    periods: Indices  # Each pool's period number.

    @classmethod
    def of(cls, policy: Policy, rows: ScoredRows, one_more: Budget | None = None) -> "Bids":
        weights = np.ones(len(rows)) if rows.weights is None else rows.weights
        budgeted = np.array([budget.index_in(rows.costs.actions) for budget in policy.budgets])
        options = policy.without_budget.options(rows)
        free = np.delete(np.arange(options.shape[1]), budgeted)
        with np.errstate(invalid="ignore"):
            gains = options[:, budgeted] - options[:, free].max(axis=1, keepdims=True)
        gains[np.isneginf(options[:, budgeted])] = -np.inf
        pools, limits, periods, first_pool = [], [], [], 0
        for budget in policy.budgets:
            period_of_row, numbers = pd.factorize(period_numbers(budget.per, rows.dates, len(rows)))
            pools.append(first_pool + period_of_row)
            limits.append(budget.limits(numbers, period_of_row, weights) + (budget is one_more))
            periods.append(numbers)
            first_pool += len(numbers)
        return cls(
            rows,
            weights,
            budgeted,
            free[options[:, free].argmax(axis=1)],
            gains,
            np.column_stack(pools),
            np.concatenate(limits),
            np.concatenate(periods),
        )


def _with_hindsight(bids: Bids) -> Indices:
    """With each whole period in view. Rows that can have no other action use up places first."""
    actions, pools, weights = bids.fallback.copy(), bids.pools, bids.weights
    bound, budget = np.nonzero(np.isposinf(bids.gains))
    actions[bound] = bids.budgeted[budget]
    taken = np.bincount(pools[bound, budget], weights[bound], len(bids.limits))
    best = bids.gains.max(axis=1)
    queue = _in_order_for_ties(bids.rows, np.flatnonzero((best > 0) & (best < np.inf)))
    chosen = allocate(
        bids.gains[queue], pools[queue], weights[queue], (bids.limits - taken).clip(0)
    )
    actions[queue[chosen != NO_PLACE]] = bids.budgeted[chosen[chosen != NO_PLACE]]
    return actions


def _in_order_for_ties(rows: ScoredRows, candidates: Indices) -> Indices:
    """By score, by the cost of a miss and by date, so that a file's order seldom matters."""
    keys = [] if rows.dates is None else [rows.dates]
    if rows.scores.ndim == 1:
        keys += [-np.broadcast_to(rows.costs.values[:, 1, 0], len(rows)), -rows.scores]
    return candidates[np.lexsort([key[candidates] for key in keys])] if keys else candidates


class Spending:
    """What a model's live budgets have spent so far.

    A row gets a place if fewer better rows are expected in the rest of the period than there are
    places left. So the price of a place rises as they go, and falls as the period runs out.
    """

    def __init__(self, policy: Policy) -> None:
        self.policy = policy
        self.spent: dict[tuple[int, int], float] = {}  # By the budget's index and the period.

    def actions(self, rows: ScoredRows) -> Indices:
        """For further rows, in the order of their dates."""
        return self.decide(Bids.of(self.policy, rows))

    def decide(self, bids: Bids) -> Indices:
        dates, actions = bids.rows.dates, bids.fallback.copy()
        assert dates is not None
        # With half a place to spare, it is more likely than not that the better rows all fit.
        needed = np.where(bids.gains > 0, self._rivals(bids) + 0.5, np.inf)
        is_bound = np.isposinf(bids.gains)
        candidates = np.flatnonzero((is_bound | (needed < bids.limits[bids.pools])).any(axis=1))
        for row in candidates[np.argsort(dates[candidates], kind="stable")].tolist():
            for budget in np.argsort(-bids.gains[row], kind="stable").tolist():
                pool = bids.pools[row, budget]
                account = budget, int(bids.periods[pool])
                left = bids.limits[pool] * ROUNDING - self.spent.get(account, 0.0)
                if is_bound[row, budget] or needed[row, budget] < left:
                    # A row that is too heavy closes the period, as it does with hindsight.
                    self.spent[account] = self.spent.get(account, 0.0) + bids.weights[row]
                    if is_bound[row, budget] or bids.weights[row] <= left:
                        actions[row] = bids.budgeted[budget]
                        break
        return actions

    def _rivals(self, bids: Bids) -> Floats:
        """For each row and budget, the better rows that are still expected in its period."""
        columns = []
        for index, budget in enumerate(self.policy.budgets):
            assert budget.forecast
            assert budget.most_flags
            assert bids.rows.dates is not None
            gains = bids.gains[:, index]
            rivals = budget.forecast.better_rows_to_come(gains, bids.rows.dates, budget.per)
            # A split that tests a part of a period has that part of its places, and of its rows.
            part = np.minimum(bids.limits[bids.pools[:, index]] / budget.most_flags, 1)
            columns.append(rivals * part)
        return np.column_stack(columns)
