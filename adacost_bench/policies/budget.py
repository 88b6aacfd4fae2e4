"""A limit on the flags in each period, spent where it saves the most."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, Field, model_validator

from adacost_bench.base.arrays import BoolArray, Floats, Indices
from adacost_bench.base.errors import InputError
from adacost_bench.base.stored import stored
from adacost_bench.datasets.rows import Rows
from adacost_bench.formatting.text import counted
from adacost_bench.policies.base import Policy, ScoredRows
from adacost_bench.policies.periods import Period, period_numbers

# The flags for the periods that a split tests only in part, as (period number, flags).
Allowances = tuple[tuple[int, int], ...]

ROUNDING = 1 + 1e-12  # 0.29 × 100 is just under 29, and sums of weights are as inexact.


@stored("policy.budget")
@dataclass(frozen=True)
class Budget(Policy):
    """Of the rows that `policy` flags, keeps those of greatest expected saving in each period."""

    policy: Policy
    per: Period
    most_flags: int | None = None
    share: float | None = None  # Of the period's rows, in place of `most_flags`.
    allowances: Allowances = ()  # A saved model has none.

    def flags(self, rows: ScoredRows) -> BoolArray:
        savings = rows.expected_savings
        periods = period_numbers(self.per, rows.dates, len(savings))
        weights = np.ones(len(savings)) if rows.weights is None else rows.weights
        queue = _ranked(rows, savings, self.policy.flags(rows) & (savings > 0))
        # A period's queue stops at the first row that does not fit. Passing over it would favour
        # light rows, and in a thinned file those are the positives.
        spent = pd.Series(weights[queue]).groupby(periods[queue]).cumsum().to_numpy()
        flags = np.zeros(len(savings), bool)
        flags[queue] = spent <= self._limits(periods, weights)[queue] * ROUNDING
        return flags

    def describe(self) -> str:
        return (
            f"{self.policy.describe()} Of those rows it keeps at most {self.limit_in_words}, "
            "the ones of greatest expected saving."
        )

    @property
    def limit_in_words(self) -> str:
        """Such as "20 flags a day"."""
        if self.share is not None:
            return f"{100 * self.share:.4g}% of each {self.per}'s rows"
        assert self.most_flags is not None
        return f"{counted(self.most_flags, 'flag')} a {self.per}"

    @property
    def needs_dates(self) -> bool:
        return self.per != "table"

    @property
    def without_budget(self) -> Policy:
        return self.policy

    def _limits(self, periods: Indices, weights: Floats) -> Floats:
        """The flags that each row's period may have."""
        period_of_row, numbers = pd.factorize(periods)
        if self.share is not None:
            limits = np.floor(self.share * np.bincount(period_of_row, weights) * ROUNDING)
        else:
            partial = dict(self.allowances)
            limits = np.array([partial.get(it, self.most_flags) for it in numbers.tolist()], float)
        return limits[period_of_row]


def _ranked(rows: ScoredRows, savings: Floats, eligible: BoolArray) -> Indices:
    """Greatest saving first. Ties go by score, cost and date, and only then by place."""
    keys = [-savings, -rows.scores, -np.broadcast_to(rows.costs.fn, savings.shape)]
    if rows.dates is not None:
        keys.append(rows.dates)
    candidates = np.flatnonzero(eligible)
    return candidates[np.lexsort([key[candidates] for key in reversed(keys)])]


class BudgetOptions(BaseModel):
    """A config's `budget`: {flags, per}, or {share} with `per` if it is not the whole table."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    flags: int | None = Field(default=None, ge=1, le=10**9)
    share: float | None = Field(default=None, gt=0, le=1)
    per: Period = "table"

    @model_validator(mode="after")
    def _check_keys(self) -> Self:
        if (self.flags is None) == (self.share is None):
            raise InputError(
                "A budget needs either flags or share.",
                "Write budget: {flags: 20, per: day} or budget: {share: 0.01}.",
            )
        if self.flags is not None and "per" not in self.model_fields_set:
            raise InputError(
                "A budget of flags needs a period.", "Add per: day, week, month or table."
            )
        return self

    def around(self, policy: Policy, allowances: Allowances = ()) -> Budget:
        return Budget(policy, self.per, self.flags, self.share, allowances)

    def check(self, rows: Rows) -> None:
        """Refuse rows that lack the dates that this budget needs."""
        period_numbers(self.per, rows.dates, len(rows))

    def allowances(self, rows: Rows, tests: Sequence[Indices]) -> list[Allowances]:
        """For each split's test rows, their part of the flags of a period that they share.

        Without this, ten folds would each spend a whole day's budget on a tenth of the day.
        """
        if self.flags is None or self.per == "table":
            return [() for _ in tests]
        period_of_row, numbers = pd.factorize(period_numbers(self.per, rows.dates, len(rows)))
        labelled = slice(None) if rows.labelled is None else rows.labelled
        sizes = np.maximum(np.bincount(period_of_row[labelled], minlength=len(numbers)), 1)
        tested_so_far = np.zeros_like(sizes)
        allowances = []
        for test in tests:
            tested = np.bincount(period_of_row[test], minlength=len(numbers))
            # Rounding the running total makes the parts add up to the whole budget.
            before = self.flags * tested_so_far // sizes
            tested_so_far += tested
            flags = self.flags * tested_so_far // sizes - before
            shared = (tested > 0) & (tested < sizes)
            pairs = zip(numbers[shared].tolist(), flags[shared].tolist(), strict=True)
            allowances.append(tuple(sorted(pairs)))
        return allowances
