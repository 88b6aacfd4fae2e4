"""Which learners a table gets."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from adacost_bench.base.arrays import Floats
from adacost_bench.learners.componentwise import smoothers
from adacost_bench.learners.componentwise.design import Candidate
from adacost_bench.learners.componentwise.smoothers import Smoother, StepSmoother
from adacost_bench.learners.steps.binning import MAX_BINS, binned_columns, number_bins, weight_sums
from adacost_bench.learners.steps.learners import CurveLearner
from adacost_bench.learners.steps.monotone import Monotone, directions
from adacost_bench.learners.steps.pairs import PairSearch
from adacost_bench.scorers.terms import (
    MISSING,
    Curve,
    Gap,
    Levels,
    Line,
    Pair,
    Steps,
    Term,
    category_codes,
)
from adacost_bench.tables.features import Columns, Features

DEFAULT_DF = 4.0
_BREAKS = 22  # The two ends and 20 inner knots.
_MANY_LEVELS, _FEW_ROWS_A_LEVEL = 50, 10


@dataclass(frozen=True)
class Recipe:
    """The estimators' arguments that shape the learners."""

    numeric: str
    categorical: str
    intercept: str
    ridge: float | None
    df: float | None
    knots: str
    max_levels: int | None
    extrapolation: str
    monotone: Monotone
    pairs: int
    classifies: bool

    def candidates(self, columns: Columns, matrix: Floats, weights: Floats) -> list[Candidate]:
        found: list[Candidate] = []
        for column, direction in enumerate(directions(self.monotone, columns)):
            name, known, values = (
                columns.names[column],
                columns.categories[column],
                matrix[:, column],
            )
            if known is not None:
                found += self._categorical(name, column, values, weights, known)
            elif direction or self.numeric == "steps":
                found += _steps(name, column, values, weights, direction)
            else:
                found += self._numeric(name, column, values, weights)
        if self.intercept == "separate" or not found:
            found.insert(0, (Term("(intercept)", -1), _mean_of(weights)))
        return found

    def best_pairs(
        self, features: Features, weights: Floats, residual: Floats, importances: Floats
    ) -> Iterator[Candidate]:
        """The pairs that explain most of what a model without pairs has left."""
        binned = binned_columns(features, weights, MAX_BINS)
        search = PairSearch(binned, weights, directions(self.monotone, features.columns))
        noise = np.sqrt(np.average(residual**2, weights=weights)) or 1.0
        strongest = np.argsort(-importances, kind="stable").tolist()
        for pair in search.ranked(strongest, weights * residual / noise, weights)[: self.pairs]:
            learner = search.learner(pair)
            name = " × ".join(features.columns.names[column] for column in pair)
            counts = weight_sums(search.cells(pair), weights, learner.size)
            yield Pair(name, pair[0], learner.axes), StepSmoother(learner, counts)

    def _numeric(
        self, name: str, column: int, values: Floats, weights: Floats
    ) -> Iterator[Candidate]:
        missing = np.isnan(values)
        if missing.all():
            return
        present = values[~missing] if missing.any() else values
        ends = np.array([present.min(), present.max()])
        if ends[0] < ends[1]:
            mean = float(np.average(present, weights=weights[~missing]))
            if self.numeric == "spline" and len(distinct := np.unique(present)) > 2:
                # Where classes separate, a curve overshoots and its tangent points back again.
                flat = self.classifies if self.extrapolation == "auto" else self._flat
                curve = Curve(name, column, mean, self._breaks(distinct), flat=flat)
                df = self.df or DEFAULT_DF
                yield curve, smoothers.spline(curve.positions(values), curve.size, weights, df)
            else:
                line = Line(name, column, mean, ends, self.intercept == "each", flat=self._flat)
                squares = weights.sum() * line.has_intercept, weights @ line.positions(values) ** 2
                yield line, smoothers.orthogonal(np.array(squares))
        if missing.any():
            yield Gap(f"{name}=(missing)", column), _mean_of(weights[missing])

    @property
    def _flat(self) -> bool:
        return self.extrapolation == "flat"

    def _breaks(self, distinct: Floats) -> Floats:
        least, low, high, most = np.quantile(distinct, [0, 0.05, 0.95, 1])
        # A long tail would leave nine values in ten to three of the 21 intervals.
        crowded = high - low < (most - least) / 7
        if self.knots == "quantile" or (self.knots == "auto" and crowded):
            return np.unique(np.quantile(distinct, np.linspace(0, 1, _BREAKS)))
        return np.unique(np.linspace(least, most, _BREAKS))

    def _categorical(
        self, name: str, column: int, values: Floats, weights: Floats, known: tuple[str, ...]
    ) -> Iterator[Candidate]:
        sums = np.bincount(category_codes(values) - MISSING, weights).astype(np.float64)
        present = np.flatnonzero(sums)
        if len(present) < 2:
            return
        joint = self.categorical == "joint"
        heaviest = np.argsort(-sums[present], kind="stable")[: self.max_levels if joint else None]
        kept = present[np.sort(heaviest)]
        codes, counts = kept + MISSING, sums[kept]
        labels = tuple("(missing)" if code == MISSING else known[code] for code in codes.tolist())
        penalty = self._ridge(counts, levels=len(present), rows=len(values))
        yield Levels(name, column, codes, labels, joint), smoothers.orthogonal(counts, penalty)

    def _ridge(self, counts: Floats, levels: int, rows: int) -> Floats | float:
        if self.ridge is not None:
            return self.ridge
        if self.categorical == "binary":
            return smoothers.binary_ridge(counts, self.df or 1.0)
        # Free group means would win every iteration against penalised splines, and those of a
        # column of identifiers would win against anything, by learning the rows by heart.
        identifier = levels > max(_MANY_LEVELS, rows / _FEW_ROWS_A_LEVEL)
        if self.df or self.numeric != "linear" or identifier:
            return smoothers.joint_ridge(counts, self.df or DEFAULT_DF)
        return 0.0


def _steps(
    name: str, column: int, values: Floats, weights: Floats, direction: int
) -> Iterator[Candidate]:
    bins = number_bins(column, values, weights, MAX_BINS)
    counts, present = weight_sums(bins.of(values), weights, bins.size), ~np.isnan(values)
    if len(bins.edges):
        mean = float(weights[present] / weights[present].sum() @ values[present])
        term = Steps(name, column, mean, np.r_[bins.low, bins.edges, bins.high])
        yield term, StepSmoother(CurveLearner((bins,), direction), counts)
    elif counts.all():
        yield Gap(f"{name}=(missing)", column), _mean_of(weights[~present])


def _mean_of(weights: Floats) -> Smoother:
    return smoothers.orthogonal(weights.sum(keepdims=True))
