"""The parts of a component-wise model. A term is one learner, or one learner for each level."""

import math
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from adacost_bench.base.arrays import Floats
from adacost_bench.base.stored import stored
from adacost_bench.scorers.bins import Bins, NumberBins, cells

MISSING = -2  # The category code of a missing value. It lies below features.UNSEEN.

# One float64 a row, its position, stands for the row of a term's design matrix. The shapes:
LINE = 0  # The row is (1, position).
LEVEL = 1  # The row has a one in column `position`, and is all zeros if that is negative.
CURVE = 2  # The row holds cubic B-splines whose knots lie at the whole numbers.

# From four neighbouring B-spline coefficients to those of 1, t, t² and t³ between two knots.
_TO_POWERS = np.array([[1, 4, 1, 0], [-3, 0, 3, 0], [3, -6, 3, 0], [-1, 3, -3, 1]]) / 6


@stored("cwb.intercept")
@dataclass(frozen=True, eq=False)
class Term:
    """The base of all terms, and on its own the intercept as a learner."""

    name: str
    column: int  # In the encoded matrix; -1 for the intercept, which reads none.

    shape: ClassVar[int] = LEVEL

    @property
    def columns(self) -> tuple[int, ...]:
        return (self.column,) if self.column >= 0 else ()

    @property
    def size(self) -> int:
        """The number of coefficients."""
        return 1

    @property
    def learners(self) -> tuple[str, ...]:
        """The names of the learners, which share the coefficients equally and in order."""
        return (self.name,)

    def positions(self, values: Floats) -> Floats:
        """The column's values in the form that the kernels read."""
        return np.zeros(len(values))

    def read(self, matrix: Floats) -> Floats:
        """The positions of an encoded table's rows."""
        return self.positions(matrix[:, self.column])

    def evaluate(self, positions: Floats, theta: Floats) -> Floats:
        return np.append(theta, 0.0)[positions.astype(np.intp)]

    def in_own_units(self, theta: Floats) -> Floats:
        """The coefficients as users read them."""
        return theta

    def constant(self, theta: Floats) -> float:
        """What the term adds to the model's one intercept."""
        return float(theta[0]) if self.column < 0 else 0.0


@stored("cwb.gap")
@dataclass(frozen=True, eq=False)
class Gap(Term):
    """The effect of a number being missing."""

    def positions(self, values: Floats) -> Floats:
        return np.where(np.isnan(values), 0.0, -1.0)


@dataclass(frozen=True, eq=False)
class Numeric(Term):
    """A function of a number. The training mean stands in for a missing value."""

    mean: float
    breaks: Floats  # Ascending, from the least training value to the greatest.
    flat: bool = field(default=False, kw_only=True)  # Constant beyond the training range.

    def filled(self, values: Floats) -> Floats:
        filled = np.where(np.isnan(values), self.mean, values)
        return filled.clip(self.breaks[0], self.breaks[-1]) if self.flat else filled


@stored("cwb.line")
@dataclass(frozen=True, eq=False)
class Line(Numeric):
    """A straight line. It is fitted on a centred, scaled copy, so that no digits are lost."""

    has_intercept: bool

    shape: ClassVar[int] = LINE

    @property
    def size(self) -> int:
        return 2

    @property
    def span(self) -> float:
        return float(self.breaks[-1] - self.breaks[0])

    def positions(self, values: Floats) -> Floats:
        return (self.filled(values) - self.mean) / self.span

    def evaluate(self, positions: Floats, theta: Floats) -> Floats:
        return theta[0] + theta[1] * positions

    def in_own_units(self, theta: Floats) -> Floats:
        slope = theta[1] / self.span
        return np.array([self.constant(theta), slope] if self.has_intercept else [slope])

    def constant(self, theta: Floats) -> float:
        return float(theta[0] - theta[1] / self.span * self.mean)


@stored("cwb.curve")
@dataclass(frozen=True, eq=False)
class Curve(Numeric):
    """A cubic P-spline, on a scale that puts the breaks at equal distances."""

    shape: ClassVar[int] = CURVE

    @property
    def size(self) -> int:
        return len(self.breaks) + 2

    def positions(self, values: Floats) -> Floats:
        values = self.filled(values)
        interval = np.searchsorted(self.breaks[1:-1], values)
        return interval + (values - self.breaks[interval]) / np.diff(self.breaks)[interval]

    def evaluate(self, positions: Floats, theta: Floats) -> Floats:
        inside = positions.clip(0, self.size - 3)
        interval = np.minimum(inside.astype(np.intp), self.size - 4)
        t = inside - interval
        powers = _TO_POWERS @ np.lib.stride_tricks.sliding_window_view(theta, 4).T
        a, b, c, d = powers.take(interval, axis=1)
        # Past either end the curve follows its tangent.
        slope = np.where(positions < 0, theta[2] - theta[0], theta[-1] - theta[-3]) / 2
        return a + t * (b + t * (c + t * d)) + slope * (positions - inside)


@stored("cwb.steps")
@dataclass(frozen=True, eq=False)
class Steps(Numeric):
    """A value for the missing numbers, and then one for each interval between the breaks."""

    @property
    def size(self) -> int:
        return len(self.breaks)

    @property
    def bins(self) -> NumberBins:
        return NumberBins(self.column, self.breaks[1:-1], *self.breaks[[0, -1]].tolist())

    def positions(self, values: Floats) -> Floats:
        return self.bins.of(values).astype(np.float64)


@stored("cwb.pair")
@dataclass(frozen=True, eq=False)
class Pair(Term):
    """A table over the bins of two columns, row by row. `column` is the first of them."""

    axes: tuple[Bins, ...]

    @property
    def columns(self) -> tuple[int, ...]:
        return tuple(bins.column for bins in self.axes)

    @property
    def size(self) -> int:
        return math.prod(bins.size for bins in self.axes)

    def read(self, matrix: Floats) -> Floats:
        return cells(self.axes, matrix).astype(np.float64)


@stored("cwb.levels")
@dataclass(frozen=True, eq=False)
class Levels(Term):
    """One effect for each listed category. Any other category has none."""

    codes: np.ndarray
    labels: tuple[str, ...]
    joint: bool

    @property
    def size(self) -> int:
        return len(self.codes)

    @property
    def learners(self) -> tuple[str, ...]:
        if self.joint:
            return (self.name,)
        return tuple(f"{self.name}={label}" for label in self.labels)

    def positions(self, values: Floats) -> Floats:
        shifted = category_codes(values) - MISSING
        table = np.full(max(shifted.max(initial=0), self.codes.max() - MISSING) + 1, -1.0)
        table[self.codes - MISSING] = np.arange(self.size)
        return table[shifted]


def category_codes(values: Floats) -> np.ndarray:
    return np.where(np.isnan(values), MISSING, values).astype(np.intp)
