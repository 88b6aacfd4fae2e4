"""A cost for each class and each action. Yes or no is the 2 × 2 case."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from adacost_bench.base.arrays import BoolArray, Floats, Indices
from adacost_bench.base.errors import InputError
from adacost_bench.base.task import BINARY_CLASSES

OUTCOMES = ("fn", "fp", "tp", "tn")
BINARY_ACTIONS = ("pass", "flag")


class CostTable:
    """What each action costs on each row, for each class that the row may turn out to have.

    `values` has the shape (rows, classes, actions), with one row if all rows cost the same. It
    does not depend on the labels, so it is known when a decision is made. The first action wins
    ties, and savings are measured from it. It is the default action, if there is one.

    Labels `y` are the classes' indices, and so are booleans: a negative is 0 and a positive 1.
    """

    def __init__(self, classes: tuple[str, ...], actions: tuple[str, ...], values: Floats) -> None:
        self.classes, self.actions, self.values = classes, actions, values

    def __getitem__(self, rows: Any) -> "CostTable":
        values = self.values if len(self.values) == 1 else self.values[rows]
        return CostTable(self.classes, self.actions, values)

    def expected(self, probabilities: Floats) -> Floats:
        """(rows, actions), from (rows, classes) or from each row's chance of being positive."""
        return _expectation(probabilities, self._for_rows(len(probabilities)))

    def savings(self, probabilities: Floats) -> Floats:
        """What each action is expected to save against the first: (rows, actions)."""
        values = self._for_rows(len(probabilities))
        return _expectation(probabilities, values[:, :, :1] - values)

    def least_expected(self, probabilities: Floats) -> Indices:
        return self.savings(probabilities).argmax(axis=1)

    def realised(self, y: np.ndarray) -> Floats:
        """What each action would have cost: (rows, actions)."""
        return self.values[self._row_indices(len(y)), np.asarray(y, np.intp)]

    def losses(self, y: np.ndarray, actions: np.ndarray) -> Floats:
        """What each row costs, given its label and the action taken."""
        y, actions = np.asarray(y, np.intp), np.asarray(actions, np.intp)
        return self.values[self._row_indices(len(y)), y, actions]

    def right_actions(self, y: np.ndarray) -> Indices:
        """What one would do who knew the labels."""
        return self.realised(y).argmin(axis=1)

    def factors(self, y: np.ndarray) -> Floats:
        """How much more the worst action costs on each row than the right one."""
        return np.ptp(self.realised(y), axis=1)

    def training_factors(self, y: np.ndarray) -> Floats:
        """The factors as weights: a row that gains from a mistake counts for nothing."""
        return np.maximum(self.factors(y), 0)

    def actions_for(self, predicted: np.ndarray) -> Indices:
        """For a learner that only names a class: the action of that name.

        Where the actions have other names, a positive gets its cheapest and a negative the first.
        """
        if set(self.classes) == set(self.actions):
            by_class = np.array([self.actions.index(name) for name in self.classes])
            return by_class[np.asarray(predicted, np.intp)]
        return np.where(predicted, self.right_actions(predicted), 0)

    def classes_named_by(self, actions: Indices) -> np.ndarray | None:
        """What metrics take for the predicted classes. With two, any action but the first flags."""
        if self.classes == BINARY_CLASSES:
            return actions != 0
        if set(self.classes) != set(self.actions):
            return None
        return np.array([self.classes.index(name) for name in self.actions])[actions]

    def as_yes_or_no(self) -> "Costs":
        """For learners that know two actions: each class's dearest and cheapest of the actions."""
        values = self.values[0] if len(self.values) == 1 else self.values
        worst, best = values.max(axis=-1).T, values.min(axis=-1).T
        return Costs(fn=worst[1], fp=worst[0], tp=best[1], tn=best[0])

    def _for_rows(self, rows: int) -> Floats:
        """The values, if they are for this many rows."""
        if len(self.values) not in (1, rows):
            raise InputError(
                f"The costs have {len(self.values)} values for {rows} rows.",
                "Give one number, or one for each row.",
            )
        return self.values

    def _row_indices(self, rows: int) -> Indices | int:
        return np.arange(rows) if len(self._for_rows(rows)) == rows else 0


@dataclass(init=False, eq=False)
class Costs(CostTable):
    """The cost of each outcome of a yes or no decision: one number, or one for each row.

    >>> costs = Costs(fn=[200, 15], fp=10, tp=10)
    >>> costs.cheaper_to_flag(np.array([0.1, 0.1]))
    array([ True, False])
    """

    fn: Floats
    fp: Floats
    tp: Floats
    tn: Floats

    classes = BINARY_CLASSES

    def __init__(
        self,
        fn: ArrayLike,
        fp: ArrayLike,
        tp: ArrayLike = 0,
        tn: ArrayLike = 0,
        *,
        actions: tuple[str, ...] = BINARY_ACTIONS,
    ) -> None:
        self.fn, self.fp, self.tp, self.tn = map(_as_cost, OUTCOMES, (fn, fp, tp, tn))
        if len({len(cost) for cost in self._each() if cost.ndim}) > 1:
            raise InputError("The costs differ in length.", "Give one number, or one for each row.")
        self.actions = actions
        self.index = _shared_index(fn, fp, tp, tn)  # Of the costs that came as pandas Series.

    @cached_property
    def values(self) -> Floats:  # type: ignore[override]
        return stacked([[self.tn, self.fp], [self.fn, self.tp]])

    @property
    def shape(self) -> tuple[int, ...]:
        """Tells scikit-learn to split these costs along with the rows."""
        if shape := np.broadcast_shapes(*(cost.shape for cost in self._each())):
            return shape
        raise AttributeError("Costs that are the same for every row have no shape.")

    def __getitem__(self, rows: Any) -> "Costs":
        parts = (cost[rows] if cost.ndim else cost for cost in self._each())
        taken = Costs(*parts, actions=self.actions)
        if self.index is not None:
            taken.index = self.index[np.atleast_1d(np.arange(len(self.index))[rows])]
        return taken

    def right_actions(self, y: np.ndarray) -> Indices:
        """To flag the positives, even one on which that costs more."""
        return np.asarray(y, np.intp)

    # The arguments of these three methods have public names of their own.
    def losses(self, positive: np.ndarray, flagged: np.ndarray) -> Floats:
        return super().losses(positive, flagged)

    def factors(self, positive: np.ndarray) -> Floats:
        """How much more each row costs when it is classified wrongly than rightly."""
        return self.losses(positive, np.logical_not(positive)) - self.losses(positive, positive)

    def training_factors(self, positive: np.ndarray) -> Floats:
        return super().training_factors(positive)

    def actions_for(self, predicted: np.ndarray) -> Indices:
        return self.allow(predicted).astype(np.intp)

    def as_yes_or_no(self) -> "Costs":
        return self

    def allow(self, flagged: BoolArray) -> BoolArray:
        """Drop the flags of rows where a flag cannot pay, whatever the label."""
        self._for_rows(len(flagged))
        return flagged & ((self.fn > self.tp) | (self.fp < self.tn))

    def cheaper_to_flag(self, probability: Floats) -> BoolArray:
        """The decision of least expected cost, given each row's chance of being positive."""
        return self.savings(probability)[:, 1] > 0

    def _each(self) -> tuple[Floats, ...]:
        return self.fn, self.fp, self.tp, self.tn

    def _for_rows(self, rows: int) -> Floats:
        for outcome, cost in zip(OUTCOMES, self._each(), strict=True):
            if cost.ndim and len(cost) != rows:
                raise InputError(
                    f"The cost {outcome} has {len(cost)} values for {rows} rows.",
                    "Give one number, or one for each row.",
                )
        return self.values


def stacked(cells: Sequence[Sequence[Floats]]) -> Floats:
    """`CostTable.values`, from a number or a column for each class and action."""
    rows = next((len(cell) for by_action in cells for cell in by_action if cell.ndim), 1)
    values = np.empty((rows, len(cells), len(cells[0])), order="F")  # Each cell is contiguous.
    for label, by_action in enumerate(cells):
        for action, cell in enumerate(by_action):
            values[:, label, action] = cell
    return values


def joined_costs(tables: Sequence[CostTable], lengths: Sequence[int]) -> CostTable:
    """The tables of several batches, which have these numbers of rows, as one."""
    first, cells = tables[0], tables[0].values.shape[1:]
    each = zip(tables, lengths, strict=True)
    values = np.concatenate([np.broadcast_to(table.values, (rows, *cells)) for table, rows in each])
    if isinstance(first, Costs):
        (tn, fp), (fn, tp) = values.transpose(1, 2, 0)
        return Costs(fn, fp, tp, tn, actions=first.actions)
    return CostTable(first.classes, first.actions, values)


def _expectation(probabilities: Floats, values: Floats) -> Floats:
    """Added up class by class, since a matrix product's last bit depends on the processor."""
    probabilities = np.asarray(probabilities, np.float64)
    by_class = (1 - probabilities, probabilities) if probabilities.ndim == 1 else probabilities.T
    expected = np.zeros((len(probabilities), values.shape[2]), order="F")
    for label, probability in enumerate(by_class):
        expected += probability[:, None] * values[:, label]
    return expected


def _as_cost(outcome: str, given: ArrayLike) -> Floats:
    cost = np.asarray(given, dtype=np.float64)
    if cost.ndim > 1 or not np.isfinite(cost).all():
        raise InputError(
            f"The cost {outcome} is not usable.", "Give one finite number, or one for each row."
        )
    return cost


def _shared_index(*costs: ArrayLike) -> pd.Index | None:
    indexes = [cost.index for cost in costs if isinstance(cost, pd.Series)]
    if not all(index.equals(indexes[0]) for index in indexes):
        raise InputError(
            "The costs are Series with different indexes.",
            "Take them from one frame, or put them in one order with reindex.",
        )
    return indexes[0] if indexes else None
