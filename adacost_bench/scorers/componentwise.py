"""A component-wise model: every step that boosting took, so any iteration can be recalled."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from adacost_bench.base.arrays import Floats
from adacost_bench.base.stored import stored
from adacost_bench.scorers.base import Contributions, Scorer
from adacost_bench.scorers.terms import Term
from adacost_bench.tables.features import Columns, Features


@stored("cwb.step")
@dataclass(frozen=True, eq=False)
class Step:
    """What one iteration adds to a term's coefficients, from the one at `start` on."""

    term: int
    start: int
    change: Floats

    def add_to(self, theta: Floats) -> Floats:
        theta[self.start : self.start + len(self.change)] += self.change
        return theta


@stored("cwb.path")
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

    def intercept(self, iteration: int) -> float:
        """The offset plus every learner's constant."""
        pairs = zip(self.terms, self.thetas(iteration), strict=True)
        return self.offset + sum(term.constant(theta) for term, theta in pairs)

    def effects(self, matrix: Floats, iteration: int) -> dict[tuple[int, ...], Floats]:
        """What the selected terms add to the intercept, by the columns that they read."""
        effects: dict[tuple[int, ...], Floats] = {}
        for term, theta in zip(self.terms, self.thetas(iteration), strict=True):
            if term.columns and theta.any():
                values = term.evaluate(term.read(matrix), theta) - term.constant(theta)
                effects[term.columns] = effects.get(term.columns, 0.0) + values
        return effects

    def falls(self, risks: Floats) -> Floats:
        """How far each term lowered the risk. The intercept's own learner gets no credit."""
        falls = np.zeros(len(self.terms))
        for step, fall in zip(self.steps, -np.diff(risks), strict=True):
            if self.terms[step.term].column >= 0:
                falls[step.term] += max(fall, 0.0)
        return falls

    def importances(self, risks: Floats, columns: int) -> Floats:
        """Each column's share of the fall in risk. A pair's is split equally."""
        sums = np.zeros(columns)
        for term, fall in zip(self.terms, self.falls(risks), strict=True):
            for column in term.columns:
                sums[column] += fall / len(term.columns)
        return sums / (sums.sum() or 1.0)

    def scores(self, matrix: Floats, iteration: int) -> Floats:
        scores = np.full(len(matrix), self.offset)
        for term, theta in zip(self.terms, self.thetas(iteration), strict=True):
            if theta.any():
                scores += term.evaluate(term.read(matrix), theta)
        return scores

    def staged_scores(self, matrix: Floats) -> Iterator[Floats]:
        """The scores after each iteration from the first, each in an array of its own."""
        scores = np.full(len(matrix), self.offset)
        positions: dict[int, Floats] = {}
        for step in self.steps:
            term = self.terms[step.term]
            if step.term not in positions:
                positions[step.term] = term.read(matrix)
            scores += term.evaluate(positions[step.term], step.add_to(np.zeros(term.size)))
            yield scores.copy()


@stored("cwb")
@dataclass(frozen=True, eq=False)
class ComponentwiseScorer(Scorer):
    """The scores are log-odds if the model classifies, and otherwise the predicted numbers."""

    columns: Columns
    path: BoostingPath
    classifies: bool
    learning_rate: float
    risks: Floats  # On the training rows, from iteration 0.
    validation_risks: Floats  # Empty unless held-out rows chose the number of iterations.
    stopping: str | None

    @property
    def iterations(self) -> int:
        return len(self.path.steps)

    def scores(self, features: Features) -> Floats:
        return self.path.scores(features.encoded(self.columns), self.iterations)

    def staged_scores(self, features: Features) -> Iterator[Floats]:
        if self.iterations:
            return self.path.staged_scores(features.encoded(self.columns))
        return super().staged_scores(features)

    def contributions(self, features: Features) -> Contributions:
        effects = self.path.effects(features.encoded(self.columns), self.iterations)
        names = self.columns.names
        return Contributions(
            self.path.intercept(self.iterations),
            {tuple(names[column] for column in read): own for read, own in effects.items()},
        )

    def used_features(self) -> set[str]:
        terms = {self.path.terms[step.term] for step in self.path.steps}
        return {self.columns.names[column] for term in terms for column in term.columns}

    def importances(self) -> Floats:
        return self.path.importances(self.risks, len(self.columns.names))
