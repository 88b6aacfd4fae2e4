"""What each decision costs, and the models that say so for a table's rows."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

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


class CostModel:
    """One cost setting of an experiment: it turns a table's cost columns into `Costs`."""

    name: ClassVar[str]

    @property
    def setting(self) -> float | None:
        """The value that an experiment varies, if the model has one."""
        return None

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns that `costs` reads."""
        return ()

    def costs(self, table: pd.DataFrame) -> Costs:
        raise NotImplementedError

    def reference_excess(self, costs: Costs, positive: BoolArray) -> float:
        """The excess that counts as a loss of 100%: every row wrong."""
        return float(costs.factors(positive).sum())


@dataclass(frozen=True)
class RatioCost(CostModel):
    """A missed positive costs `ratio` times as much as a false alarm."""

    name = "ratio"
    ratio: float

    @property
    def setting(self) -> float:
        return self.ratio

    def costs(self, table: pd.DataFrame) -> Costs:
        return Costs(fn=self.ratio, fp=1)


@dataclass(frozen=True)
class FraudCost(CostModel):
    """A missed fraud costs its amount, and any flag costs the overhead: formula (12)."""

    name = "fraud"
    overhead: float
    amount: str = "amount"

    @property
    def setting(self) -> float:
        return self.overhead

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.amount,)

    def costs(self, table: pd.DataFrame) -> Costs:
        amount = table[self.amount].to_numpy(np.float64)
        # An amount up to the overhead is always authorised, so no decision changes its cost.
        challenge = np.where(amount > self.overhead, self.overhead, 0)
        return Costs(fn=amount, fp=challenge, tp=np.minimum(amount, self.overhead))

    def reference_excess(self, costs: Costs, positive: BoolArray) -> float:
        """Maximal loss less least loss, so that flagging nothing scores 100."""
        return float(costs.factors(positive)[positive].sum())


@dataclass(frozen=True)
class MatrixCost(CostModel):
    """Each of the four costs is a number or the name of a column."""

    name = "matrix"
    fn: float | str
    fp: float | str
    tp: float | str = 0
    tn: float | str = 0

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(cost for cost in self._each() if isinstance(cost, str)))

    def costs(self, table: pd.DataFrame) -> Costs:
        return Costs(*(table[cost] if isinstance(cost, str) else cost for cost in self._each()))

    def _each(self) -> tuple[float | str, ...]:
        return self.fn, self.fp, self.tp, self.tn


@dataclass(frozen=True)
class SquaredError(CostModel):
    """Regression: there is no decision to make, and so there are no `Costs`."""

    name = "squared-error"
