"""What a policy is given, and what it answers."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from adacost_bench.base.arrays import BoolArray, Floats, Indices
from adacost_bench.costs.table import CostTable, joined_costs
from adacost_bench.formulas.expression import CostColumns, holds
from adacost_bench.formulas.formula import Condition
from adacost_bench.scorers.by_class import softmax
from adacost_bench.scorers.calibrated import probabilities
from adacost_bench.tables.features import Features

if TYPE_CHECKING:
    from adacost_bench.policies.budget import Budget


@dataclass(frozen=True, eq=False)
class ScoredRows:
    """All that is known about some rows when they are decided."""

    scores: Floats  # One for each row or, with many classes, (rows, classes).
    are_probabilities: bool
    costs: CostTable  # Of one real row, whatever its weight.
    own_flags: np.ndarray | None = None  # The classes that a user's own `predict` named.
    dates: np.ndarray | None = None
    weights: Floats | None = None
    columns: CostColumns = field(default_factory=dict)  # Those that formulas read.

    def __len__(self) -> int:
        return len(self.scores)

    @property
    def probabilities(self) -> Floats:
        """Votes are taken for log-odds."""
        if self.are_probabilities:
            return self.scores
        return probabilities(self.scores) if self.scores.ndim == 1 else softmax(self.scores)

    @property
    def top_scores(self) -> Floats:
        """One number for each row: with many classes, the score of the likeliest."""
        return self.scores if self.scores.ndim == 1 else self.scores.max(axis=1)

    @cached_property
    def savings(self) -> Floats:
        """What each action is expected to save against the first: (rows, actions)."""
        return self.costs.savings(self.probabilities)

    @property
    def expected_savings(self) -> Floats:
        """What the best of the other actions is expected to save against the first."""
        return self.savings[:, 1:].max(axis=1)

    def meet(self, condition: Condition) -> BoolArray:
        """Where it holds. It is kept, since the actions, the budget and the reasons all ask."""
        if condition not in self._met:
            holding = holds(condition.expression, self.columns)
            self._met[condition] = np.broadcast_to(holding, len(self))
        return self._met[condition]

    @cached_property
    def _met(self) -> dict[Condition, BoolArray]:
        return {}

    def take(self, indices: Indices, columns: Sequence[str] = ()) -> "ScoredRows":
        """Some of the rows, with only these of their columns."""
        arrays = self.own_flags, self.dates, self.weights
        own_flags, dates, weights = (None if each is None else each[indices] for each in arrays)
        return ScoredRows(
            *(self.scores[indices], self.are_probabilities, self.costs[indices]),
            *(own_flags, dates, weights),
            {name: pd.Series(self.columns[name]).take(indices) for name in columns},
        )

    @classmethod
    def joined(cls, parts: Sequence["ScoredRows"], columns: Sequence[str] = ()) -> "ScoredRows":
        """Several batches as one, with only these of their columns."""

        def end_to_end(name: str) -> Any:
            arrays = [getattr(part, name) for part in parts]
            return None if arrays[0] is None else np.concatenate(arrays)

        return cls(
            end_to_end("scores"),
            parts[0].are_probabilities,
            joined_costs([part.costs for part in parts], [len(part) for part in parts]),
            end_to_end("own_flags"),
            end_to_end("dates"),
            end_to_end("weights"),
            {name: pd.concat(pd.Series(part.columns[name]) for part in parts) for name in columns},
        )


class Policy:
    """A frozen, `stored` dataclass that gives each row an action: its index in the cost table."""

    def actions(self, rows: ScoredRows) -> Indices:
        raise NotImplementedError

    def describe(self) -> str:
        """How it decides, as a sentence for a report."""
        raise NotImplementedError

    def flags(self, rows: ScoredRows) -> BoolArray:
        """Where it does anything but the default."""
        return self.actions(rows) != 0

    def options(self, rows: ScoredRows) -> Floats:
        """For a budget: what each action is worth on each row, and -inf where it is ruled out.

        Unless a policy knows better, a row gets the action that it chose or else the default.
        """
        actions = np.arange(len(rows.costs.actions))
        allowed = (actions == self.actions(rows)[:, None]) | (actions == 0)
        return np.where(allowed, rows.savings, -np.inf)

    def reasons(self, rows: ScoredRows, actions: Indices) -> np.ndarray:
        """For each row, the rule that gave it that action, or "" where its score did."""
        return np.full(len(rows), "", object)

    @property
    def priority(self) -> str:
        """Which rows a budget goes to, in words."""
        return "the ones of greatest expected saving"

    @property
    def names_a_class(self) -> bool:
        """Whether it goes by a predicted class, and so cannot weigh one action against another."""
        return False

    @property
    def columns(self) -> tuple[str, ...]:
        """Those that it reads from `ScoredRows.columns`."""
        return ()

    def columns_from(self, given: CostColumns, features: Features) -> CostColumns:
        """Its columns. Those that the table does not give are features that were worked out."""
        index = features.columns.names.index
        return {
            name: given[name] if name in given else features.column(index(name))
            for name in self.columns
        }

    @property
    def budgets(self) -> tuple["Budget", ...]:
        return ()

    @property
    def without_budget(self) -> "Policy":
        """The part that decides each row on its own."""
        return self
