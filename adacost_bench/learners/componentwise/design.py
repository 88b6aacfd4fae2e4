"""Which learners a table gets, and all of them side by side."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np
from scipy import sparse

from adacost_bench.base.arrays import Floats
from adacost_bench.learners.componentwise import kernels, smoothers
from adacost_bench.learners.componentwise.smoothers import Smoother
from adacost_bench.scorers.terms import (
    LINE,
    MISSING,
    Curve,
    Gap,
    Levels,
    Line,
    Term,
    category_codes,
)
from adacost_bench.tables.features import Columns

DEFAULT_DF = 4.0
_BREAKS = 22  # The two ends and 20 inner knots.
_MANY_LEVELS, _FEW_ROWS_A_LEVEL = 50, 10
_ROWS_A_CHUNK = 1024

Candidate = tuple[Term, Smoother]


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
    classifies: bool

    def candidates(self, columns: Columns, matrix: Floats, weights: Floats) -> list[Candidate]:
        found: list[Candidate] = []
        for column, (name, known) in enumerate(zip(columns.names, columns.categories, strict=True)):
            if known is None:
                found += self._numeric(name, column, matrix[:, column], weights)
            else:
                found += self._categorical(name, column, matrix[:, column], weights, known)
        if self.intercept == "separate" or not found:
            found.insert(0, (Term("(intercept)", -1), _mean_of(weights)))
        return found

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
        if self.df or self.numeric == "spline" or identifier:
            return smoothers.joint_ridge(counts, self.df or DEFAULT_DF)
        return 0.0


def _mean_of(weights: Floats) -> Smoother:
    return smoothers.orthogonal(weights.sum(keepdims=True))


class Design:
    """The terms on the training rows. A `projection` is X'Wu for all of them, end to end."""

    def __init__(self, candidates: list[Candidate], matrix: Floats, weights: Floats) -> None:
        self.terms = tuple(term for term, _ in candidates)
        self.weights = weights
        self.positions = np.empty((len(self.terms), len(matrix)))
        for positions, term in zip(self.positions, self.terms, strict=True):
            positions[:] = term.read(matrix)
        self.bounds = np.cumsum([0, *(term.size for term in self.terms)])
        self._shapes = np.array([term.shape for term in self.terms])
        self.lines = np.flatnonzero(self._shapes == LINE)
        self._smoothers = [smoother for _, smoother in candidates]
        self._gain = _block_diagonal([smoother.gain for smoother in self._smoothers], self.bounds)
        counts = [len(term.learners) for term in self.terms]
        self._first_learners = np.cumsum([0, *counts[:-1]])
        self._owners = np.repeat(np.arange(len(counts)), counts)
        self._learner_bounds = np.cumsum([0, *np.repeat(np.diff(self.bounds) // counts, counts)])

    def span(self, term: int) -> slice:
        return slice(self.bounds[term], self.bounds[term + 1])

    def evaluate(self, term: int, theta: Floats) -> Floats:
        """The term's values on the training rows."""
        out = np.empty(len(self.weights))
        kernels.evaluate(self.terms[term].shape, self.positions[term], theta, out)
        return out

    def project(self, residual: Floats, wanted: np.ndarray, projection: Floats) -> None:
        """Bring the wanted terms' part of `projection` up to date."""
        values = self.weights * residual
        kernels.project(
            wanted, self._shapes, self.bounds, self.positions, values, values.sum(), projection
        )

    def gains(self, projection: Floats) -> Floats:
        """How far each learner's fit would lower the weighted sum of squared residuals."""
        return np.add.reduceat((self._gain @ projection) ** 2, self._learner_bounds[:-1])

    def best_of_each_term(self, gains: Floats) -> Floats:
        return np.maximum.reduceat(gains, self._first_learners)

    def fit(self, learner: int, projection: Floats) -> tuple[int, slice, Floats]:
        """The learner's term, its part of the term's coefficients, and its values for them."""
        term = int(self._owners[learner])
        part = slice(*(self._learner_bounds[learner : learner + 2] - self.bounds[term]).tolist())
        return term, part, self._smoothers[term].fit(projection[self.span(term)])[part]

    def gram(self) -> Floats:
        """X'WX across all terms."""
        gram = np.zeros((self.bounds[-1], self.bounds[-1]))
        shapes, positions = self._shapes, self.positions
        lines, rest = self.lines, np.flatnonzero(shapes != LINE)
        constants, slopes = self.bounds[lines], self.bounds[lines] + 1
        if len(lines):
            self.project(np.ones(len(self.weights)), rest, gram[constants[0]])
            gram[constants] = gram[constants[0]]
        for line, slope in zip(lines, slopes, strict=True):
            self.project(positions[line], rest, gram[slope])
        gram += gram.T
        places = np.concatenate([constants, slopes])
        sources = np.concatenate([np.zeros_like(lines), np.arange(len(lines)) + 1])
        gram[np.ix_(places, places)] = self._gram_of_lines(lines)[np.ix_(sources, sources)]
        for a, b in combinations_with_replacement(rest.tolist(), 2):
            block = np.zeros((self.terms[a].size, self.terms[b].size))
            kernels.cross(shapes[a], positions[a], shapes[b], positions[b], self.weights, block)
            gram[self.span(a), self.span(b)], gram[self.span(b), self.span(a)] = block, block.T
        return gram

    def _gram_of_lines(self, lines: np.ndarray) -> Floats:
        """X'WX of a constant and the lines' positions, by BLAS and with no copy of the table."""
        gram = np.zeros((len(lines) + 1, len(lines) + 1))
        for start in range(0, len(self.weights), _ROWS_A_CHUNK):
            rows = slice(start, start + _ROWS_A_CHUNK)
            roots = np.sqrt(self.weights[rows])
            chunk = np.vstack([roots, self.positions[lines, rows] * roots])
            gram += chunk @ chunk.T
        return gram


def _block_diagonal(blocks: list[Floats], bounds: np.ndarray) -> sparse.csr_array:
    """As scipy's block_diag, but quick for diagonals, and short blocks are padded with zeros."""
    rows, columns = [], []
    for block, start in zip(blocks, bounds, strict=False):
        places = np.indices(block.shape).reshape(block.ndim, -1) + start
        rows.append(places[0])
        columns.append(places[-1])
    values = np.concatenate([block.ravel() for block in blocks])
    shape = (bounds[-1], bounds[-1])
    return sparse.csr_array((values, (np.concatenate(rows), np.concatenate(columns))), shape=shape)
