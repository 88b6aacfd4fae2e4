"""A fitted model: every step that boosting took, so that any iteration can be recalled."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from adacost_bench.base.arrays import Floats
from adacost_bench.learners.componentwise.terms import Term


@dataclass(frozen=True, eq=False)
class Step:
    """What one iteration adds to a term's coefficients, from the one at `start` on."""

    term: int
    start: int
    change: Floats

    def add_to(self, theta: Floats) -> Floats:
        theta[self.start : self.start + len(self.change)] += self.change
        return theta


@dataclass(frozen=True, eq=False)
class BoostingPath:
    offset: float
    terms: tuple[Term, ...]
    steps: tuple[Step, ...]

    def selected(self) -> tuple[str, ...]:
        """The name of each iteration's learner."""
        names = [term.learners for term in self.terms]
        return tuple(names[step.term][step.start] for step in self.steps)

    def thetas(self, iteration: int) -> list[Floats]:
        """Each term's coefficients after that many iterations."""
        thetas = [np.zeros(term.size) for term in self.terms]
        for step in self.steps[:iteration]:
            step.add_to(thetas[step.term])
        return thetas

    def falls(self, risks: Floats) -> Floats:
        """How far each term lowered the risk. The intercept's own learner gets no credit."""
        falls = np.zeros(len(self.terms))
        for step, fall in zip(self.steps, -np.diff(risks), strict=True):
            if self.terms[step.term].column >= 0:
                falls[step.term] += max(fall, 0.0)
        return falls

    def scores(self, matrix: Floats, iteration: int) -> Floats:
        scores = np.full(len(matrix), self.offset)
        for term, theta in zip(self.terms, self.thetas(iteration), strict=True):
            if theta.any():
                scores += term.evaluate(term.positions(matrix[:, term.column]), theta)
        return scores

    def staged_scores(self, matrix: Floats) -> Iterator[Floats]:
        """The scores after each iteration from the first, each in an array of its own."""
        scores = np.full(len(matrix), self.offset)
        positions: dict[int, Floats] = {}
        for step in self.steps:
            term = self.terms[step.term]
            if step.term not in positions:
                positions[step.term] = term.positions(matrix[:, term.column])
            scores += term.evaluate(positions[step.term], step.add_to(np.zeros(term.size)))
            yield scores.copy()
