"""The parts of the additive model. A term is one learner, or one learner for each level."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from adacost_bench.base.arrays import Floats
from adacost_bench.learners.componentwise import kernels

MISSING = -2  # The category code of a missing value. It lies below features.UNSEEN.


@dataclass(frozen=True, eq=False)
class Term:
    """The base of all terms, and on its own the intercept as a learner."""

    name: str
    column: int  # In the encoded matrix; -1 for the intercept, which reads none.

    shape: ClassVar[int] = kernels.LEVEL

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

    def evaluate(self, positions: Floats, theta: Floats) -> Floats:
        out = np.empty(len(positions))
        kernels.evaluate(self.shape, positions, theta, out)
        return out

    def in_own_units(self, theta: Floats) -> Floats:
        """The coefficients as users read them."""
        return theta

    def constant(self, theta: Floats) -> float:
        """What the term adds to the model's one intercept."""
        return float(theta[0]) if self.column < 0 else 0.0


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

    def filled(self, values: Floats) -> Floats:
        return np.where(np.isnan(values), self.mean, values)


@dataclass(frozen=True, eq=False)
class Line(Numeric):
    """A straight line. It is fitted on a centred, scaled copy, so that no digits are lost."""

    has_intercept: bool

    shape: ClassVar[int] = kernels.LINE

    @property
    def size(self) -> int:
        return 2

    @property
    def span(self) -> float:
        return float(self.breaks[-1] - self.breaks[0])

    def positions(self, values: Floats) -> Floats:
        return (self.filled(values) - self.mean) / self.span

    def in_own_units(self, theta: Floats) -> Floats:
        slope = theta[1] / self.span
        return np.array([self.constant(theta), slope] if self.has_intercept else [slope])

    def constant(self, theta: Floats) -> float:
        return float(theta[0] - theta[1] / self.span * self.mean)


@dataclass(frozen=True, eq=False)
class Curve(Numeric):
    """A cubic P-spline, on a scale that puts the breaks at equal distances."""

    shape: ClassVar[int] = kernels.CURVE

    @property
    def size(self) -> int:
        return len(self.breaks) + 2

    def positions(self, values: Floats) -> Floats:
        values = self.filled(values)
        interval = np.searchsorted(self.breaks[1:-1], values)
        return interval + (values - self.breaks[interval]) / np.diff(self.breaks)[interval]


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
        table = np.full(max(shifted.max(), self.codes.max() - MISSING) + 1, -1.0)
        table[self.codes - MISSING] = np.arange(self.size)
        return table[shifted]


def category_codes(values: Floats) -> np.ndarray:
    return np.where(np.isnan(values), MISSING, values).astype(np.intp)
