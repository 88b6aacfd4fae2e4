"""What each outcome of a decision costs."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from adacost_bench.base.arrays import BoolArray, Floats
from adacost_bench.base.errors import InputError

OUTCOMES = ("fn", "fp", "tp", "tn")


@dataclass(frozen=True, init=False, eq=False)
class Costs:
    """The cost of each of the four outcomes: one number, or one for each row.

    They do not depend on the labels, so they are known when a decision is made.
    """

    fn: Floats
    fp: Floats
    tp: Floats
    tn: Floats

    def __init__(self, fn: ArrayLike, fp: ArrayLike, tp: ArrayLike = 0, tn: ArrayLike = 0) -> None:
        for outcome, given in zip(OUTCOMES, (fn, fp, tp, tn), strict=True):
            cost = np.asarray(given, dtype=np.float64)
            if cost.ndim > 1 or not np.isfinite(cost).all():
                raise InputError(
                    f"The cost {outcome} is not usable.",
                    "Give one finite number, or one for each row.",
                )
            object.__setattr__(self, outcome, cost)
        if len({len(cost) for cost in self._each() if cost.ndim}) > 1:
            raise InputError("The costs differ in length.", "Give one number, or one for each row.")

    @property
    def shape(self) -> tuple[int, ...]:
        """Tells scikit-learn to split these costs along with the rows."""
        if shape := np.broadcast_shapes(*(cost.shape for cost in self._each())):
            return shape
        raise AttributeError("Costs that are the same for every row have no shape.")

    def __getitem__(self, rows: ArrayLike | slice) -> "Costs":
        return Costs(*(cost[rows] if cost.ndim else cost for cost in self._each()))  # type: ignore[index]

    def factors(self, positive: BoolArray) -> Floats:
        """How much more each row costs when it is classified wrongly than rightly."""
        self._check_rows(len(positive))
        return np.where(positive, self.fn - self.tp, self.fp - self.tn)

    def training_factors(self, positive: BoolArray) -> Floats:
        """The factors as weights: a row that gains from a mistake counts for nothing."""
        return np.maximum(self.factors(positive), 0)

    def losses(self, positive: BoolArray, flagged: BoolArray) -> Floats:
        """What each row costs, given its label and the decision."""
        self._check_rows(len(positive))
        if_flagged = np.where(positive, self.tp, self.fp)
        return np.where(flagged, if_flagged, np.where(positive, self.fn, self.tn))

    def allow(self, flagged: BoolArray) -> BoolArray:
        """Drop the flags of rows where a flag cannot pay, whatever the label."""
        self._check_rows(len(flagged))
        return flagged & ((self.fn > self.tp) | (self.fp < self.tn))

    def cheaper_to_flag(self, probability: Floats) -> BoolArray:
        """The decision of least expected cost, given each row's chance of being positive."""
        self._check_rows(len(probability))
        return probability * (self.fn - self.tp) > (1 - probability) * (self.fp - self.tn)

    def _each(self) -> tuple[Floats, ...]:
        return self.fn, self.fp, self.tp, self.tn

    def _check_rows(self, rows: int) -> None:
        for outcome, cost in zip(OUTCOMES, self._each(), strict=True):
            if cost.ndim and len(cost) != rows:
                raise InputError(
                    f"The cost {outcome} has {len(cost)} values for {rows} rows.",
                    "Give one number, or one for each row.",
                )
