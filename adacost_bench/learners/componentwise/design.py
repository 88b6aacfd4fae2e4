"""All of a table's learners side by side."""

from itertools import combinations_with_replacement

import numpy as np
from scipy import sparse

from adacost_bench.base.arrays import Floats
from adacost_bench.learners.componentwise import kernels
from adacost_bench.learners.componentwise.smoothers import Smoother, StepSmoother
from adacost_bench.scorers.terms import LINE, Term

_ROWS_A_CHUNK = 1024

Candidate = tuple[Term, Smoother | StepSmoother]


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
        self.stepwise = {
            term: each
            for term, each in enumerate(self._smoothers)
            if isinstance(each, StepSmoother)
        }
        gains = [
            each.gain if isinstance(each, Smoother) else np.zeros(1) for each in self._smoothers
        ]
        self._gain = _block_diagonal(gains, self.bounds)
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

    def gains(self, projection: Floats, noise: float) -> Floats:
        """How far each learner's fit would lower the weighted sum of squared residuals."""
        gains = np.add.reduceat((self._gain @ projection) ** 2, self._learner_bounds[:-1])
        for term, smoother in self.stepwise.items():
            gains[self._first_learners[term]] = smoother.gain(projection[self.span(term)], noise)
        return gains

    def best_of_each_term(self, gains: Floats) -> Floats:
        return np.maximum.reduceat(gains, self._first_learners)

    def fit(self, learner: int, projection: Floats, noise: float) -> tuple[int, slice, Floats]:
        """The learner's term, its part of the term's coefficients, and its values for them."""
        term = int(self._owners[learner])
        part = slice(*(self._learner_bounds[learner : learner + 2] - self.bounds[term]).tolist())
        return term, part, self._smoothers[term].fit(projection[self.span(term)], noise)[part]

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
        targets = np.concatenate([constants, slopes])
        sources = np.concatenate([np.zeros_like(lines), np.arange(len(lines)) + 1])
        gram[np.ix_(targets, targets)] = self._gram_of_lines(lines)[np.ix_(sources, sources)]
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
        positions = np.indices(block.shape).reshape(block.ndim, -1) + start
        rows.append(positions[0])
        columns.append(positions[-1])
    values = np.concatenate([block.ravel() for block in blocks])
    shape = (bounds[-1], bounds[-1])
    return sparse.csr_array((values, (np.concatenate(rows), np.concatenate(columns))), shape=shape)
