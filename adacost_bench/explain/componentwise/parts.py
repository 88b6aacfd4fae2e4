"""The terms that a model selected, and their effects."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from adacost_bench.base.arrays import Floats
from adacost_bench.scorers.componentwise import ComponentwiseScorer
from adacost_bench.scorers.terms import Line, Numeric, Term


@dataclass(frozen=True, eq=False)
class Part:
    """A term that was selected, with its final coefficients."""

    index: int
    term: Term
    theta: Floats
    importance: float  # A column with missing values has two parts, which share its importance.

    def largest_levels(self, max_levels: int) -> np.ndarray:
        """The levels whose effects are furthest from zero, from the highest effect down."""
        largest = np.argsort(-np.abs(self.theta), kind="stable")[:max_levels]
        largest = largest[self.theta[largest] != 0]
        return largest[np.argsort(-self.theta[largest], kind="stable")]


def selected_parts(scorer: ComponentwiseScorer) -> list[Part]:
    terms, thetas = scorer.path.terms, scorer.path.thetas(scorer.iterations)
    falls = scorer.path.falls(scorer.risks)
    shares = (falls / (falls.sum() or 1.0)).tolist()
    parts = map(Part, range(len(terms)), terms, thetas, shares)
    used = [part for part in parts if part.term.column >= 0 and part.theta.any()]
    together: dict[tuple[int, ...], float] = defaultdict(float)
    for part in used:
        together[part.term.columns] += part.importance
    return sorted(used, key=lambda part: -together[part.term.columns])


def along(term: Numeric, count: int) -> Floats:
    """Values across the training range, as dense as the knots are."""
    positions = np.arange(len(term.breaks))
    return np.interp(np.linspace(0, positions[-1], count), positions, term.breaks)


def numeric_effect(term: Numeric, theta: Floats, values: Floats) -> Floats:
    """A line is drawn through zero at the mean, since its constant is the intercept's."""
    return term.evaluate(term.positions(values), theta) - theta[0] * isinstance(term, Line)
