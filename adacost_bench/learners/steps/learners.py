"""Fitting a table to its histogram: a curve, a column's categories, or a pair of columns."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from adacost_bench.base.arrays import Floats
from adacost_bench.learners.steps import kernels
from adacost_bench.scorers.bins import Bins, NumberBins

# The precisions of normal priors on an effect. The data choose among those of a list.
_JUMP_RIDGES = np.array([0.5, 16.0])
_LEVEL_RIDGES = np.array([0.25, 1.0, 4.0, 16.0, 64.0, 256.0, 1024.0])
_CELL_RIDGES = np.array([1.0, 8.0, 64.0])
_CORNER_RIDGE = 0.5
_EVIDENCE_FOR_CODES = 3.0  # Odds of 20 to 1. A jagged curve is hard to read, and seldom true.


class StepFit(NamedTuple):
    change: Floats  # For each cell of the flattened table.
    evidence: float  # The log of the Bayes factor against no change.


class StepLearner:
    """`g` and `h` sum each cell's gradients and curvatures; `table` is the effect so far."""

    axes: tuple[Bins, ...]

    @cached_property
    def shape(self) -> tuple[int, ...]:
        return tuple(bins.size for bins in self.axes)

    @cached_property
    def size(self) -> int:
        return int(np.prod(self.shape))

    def fit(self, g: Floats, h: Floats, table: Floats) -> StepFit:
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class LevelLearner(StepLearner):
    """A value for each bin, in no order. Bins with few rows stay near zero."""

    axes: tuple[Bins, ...]

    def fit(self, g: Floats, h: Floats, table: Floats) -> StepFit:
        return _levels(g, h, _LEVEL_RIDGES)


@dataclass(frozen=True, eq=False)
class CurveLearner(StepLearner):
    """A step function of a number. The missing ones get a value that no constraint binds."""

    axes: tuple[Bins, ...]
    direction: int = 0  # 1 if the curve may never fall, and -1 if it may never rise.

    def fit(self, g: Floats, h: Floats, table: Floats) -> StepFit:
        sign, change = self.direction or 1, np.empty(self.size)
        # A constrained curve may take back a jump that it has made, and no more.
        min_jumps = -sign * np.diff(table[1:]) if self.direction else self._no_limits
        evidence = kernels.levels(sign * g[:1], h[:1], _LEVEL_RIDGES, change[:1])
        evidence += kernels.stumps(sign * g[1:], h[1:], _JUMP_RIDGES, min_jumps, change[1:])
        stumps = StepFit(sign * change, evidence)
        if self.direction:
            return stumps
        # Numbers may be codes, such as those of shops, whose neighbours have nothing in common.
        codes = _levels(g, h, _CELL_RIDGES)
        return codes if codes.evidence > stumps.evidence + _EVIDENCE_FOR_CODES else stumps

    @cached_property
    def _no_limits(self) -> Floats:
        return np.full(self.size - 2, -np.inf)


@dataclass(frozen=True, eq=False)
class PairLearner(StepLearner):
    """A cut in each column, or a value for each cell, whichever has more evidence."""

    axes: tuple[Bins, ...]

    def fit(self, g: Floats, h: Floats, table: Floats) -> StepFit:
        fits = self.fit_corners(g, h), _levels(g, h, _CELL_RIDGES)
        return max(fits, key=lambda fit: fit.evidence)

    def fit_corners(self, g: Floats, h: Floats) -> StepFit:
        shape, change = self.shape, np.empty(self.shape)
        evidence = kernels.corners(
            g.reshape(shape), h.reshape(shape), self.ordered, _CORNER_RIDGE, change
        )
        return StepFit(change.ravel(), evidence)

    @cached_property
    def ordered(self) -> tuple[bool, bool]:
        first, second = self.axes
        return isinstance(first, NumberBins), isinstance(second, NumberBins)


def column_learner(bins: Bins, direction: int = 0) -> StepLearner:
    if isinstance(bins, NumberBins) and len(bins.edges):
        return CurveLearner((bins,), direction)
    return LevelLearner((bins,))


def for_ranking(merit: float) -> float:
    """With few digits, so that the columns' order settles a tie, and rounding errors do not."""
    return float(np.float32(merit))


def _levels(g: Floats, h: Floats, ridges: Floats) -> StepFit:
    change = np.empty(len(g))
    return StepFit(change, kernels.levels(g, h, ridges, change))
