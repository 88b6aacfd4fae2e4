"""A config's `budget`, and its share for each split."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, Field, model_validator

from adacost_bench.base.arrays import Indices
from adacost_bench.base.errors import InputError, suggest
from adacost_bench.costs import CostModel
from adacost_bench.datasets.rows import Rows
from adacost_bench.policies.base import Policy
from adacost_bench.policies.budget import Allowance, Budget
from adacost_bench.policies.periods import Period, period_numbers

Allowances = tuple[Allowance, ...]  # For each budget. Empty where no period is shared.


class BudgetOptions(BaseModel):
    """{flags, per}, or {share} with `per` if it is not the whole table."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    action: str | None = None
    flags: int | None = Field(default=None, ge=1, le=10**9)
    share: float | None = Field(default=None, gt=0, le=1)
    per: Period = "table"
    live: bool = False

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
        if self.live and (self.flags is None or self.per == "table"):
            raise InputError(
                "A live budget does not know how many rows will come.",
                "Give it a number and a period, as in {flags: 20, per: day, live: true}.",
            )
        return self

    def around(self, policy: Policy, allowance: Allowance = ()) -> Budget:
        return Budget(policy, self.per, self.flags, self.share, allowance, self.action, self.live)

    def check(self, rows: Rows, costs: CostModel) -> None:
        """Refuse an action that the costs lack, and rows without the dates that are needed."""
        if self.action is None and not costs.is_yes_or_no:
            problem = "The budget does not say which action it limits."
            raise InputError(problem, f"Add `action`, as in {{action: {costs.actions[-1]}, ...}}.")
        if self.action is not None and self.action not in costs.actions:
            problem = f"The budget is for '{self.action}', and there is no such action."
            raise InputError(problem, suggest(self.action, costs.actions))
        if self.action is not None and self.action == costs.default:
            raise InputError(
                f"'{self.action}' is the default, which any row can have, so it has no budget.",
                "Limit another action, or set the cost's `default` to another.",
            )
        period_numbers(self.per, rows.dates, len(rows))
        if self.live and self.per == "day":
            assert rows.dates is not None
            if (rows.dates == rows.dates.astype("datetime64[D]")).all():
                raise InputError(
                    "A live budget for each day needs the time of day, and the dates have none.",
                    "Name its column with `time_of_day`, or remove `live`.",
                )

    def allowances(self, rows: Rows, tests: Sequence[Indices]) -> list[Allowance]:
        """For each split's test rows, their part of the flags of a period that they share.

        Without this, ten folds would each spend a whole day's budget on a tenth of the day.
        """
        if self.flags is None or self.per == "table":
            return [() for _ in tests]
        period_of_row, numbers = pd.factorize(period_numbers(self.per, rows.dates, len(rows)))
        labelled = slice(None) if rows.labelled is None else rows.labelled
        row_sizes = rows.sizes

        def rows_by_period(chosen: Any) -> Indices:
            return np.bincount(period_of_row[chosen], row_sizes[chosen], len(numbers)).astype(int)

        sizes = np.maximum(rows_by_period(labelled), 1)
        tested_so_far = np.zeros_like(sizes)
        allowances = []
        for test in tests:
            tested = rows_by_period(test)
            # Rounding the running total makes the parts add up to the whole budget.
            before = self.flags * tested_so_far // sizes
            tested_so_far += tested
            flags = self.flags * tested_so_far // sizes - before
            shared = (tested > 0) & (tested < sizes)
            pairs = zip(numbers[shared].tolist(), flags[shared].tolist(), strict=True)
            allowances.append(tuple(sorted(pairs)))
        return allowances


@dataclass(frozen=True)
class Budgets:
    """All of a config's budgets: one, or one for each of several actions."""

    each: tuple[BudgetOptions, ...]

    def __post_init__(self) -> None:
        actions = [budget.action for budget in self.each]
        if len(actions) > 1 and (None in actions or len(set(actions)) < len(actions)):
            problem = "Each of several budgets needs an action of its own."
            raise InputError(problem, "Write each as {action: review, flags: 20, per: day}.")
        if len({budget.live for budget in self.each}) > 1:
            problem = "A row is decided once, so the budgets are either all live or none is."
            raise InputError(problem, "Set `live` alike in all of them.")

    @property
    def live(self) -> bool:
        return self.each[0].live

    def config_keys(self) -> Any:
        keys = [
            budget.model_dump(exclude_defaults=True) | {"per": budget.per} for budget in self.each
        ]
        return keys if len(keys) > 1 else keys[0]

    def around(self, policy: Policy, allowances: Allowances = ()) -> Policy:
        for index, budget in reversed(list(enumerate(self.each))):
            policy = budget.around(policy, allowances[index] if allowances else ())
        return policy

    def check(self, rows: Rows, costs: CostModel) -> None:
        for budget in self.each:
            budget.check(rows, costs)
        if len(self.each) == len(costs.actions):
            problem = "Every action has a budget, so some rows might get none."
            raise InputError(problem, "Leave one action without a budget.")

    def allowances(self, rows: Rows, tests: Sequence[Indices]) -> list[Allowances]:
        return list(zip(*(budget.allowances(rows, tests) for budget in self.each), strict=True))
