"""The boosting loop, and two ways to keep track of the residuals."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from adacost_bench.base.arrays import BoolArray, Floats
from adacost_bench.learners.componentwise.design import Design
from adacost_bench.learners.componentwise.losses import Loss, Squared
from adacost_bench.learners.componentwise.sketch import Sketch
from adacost_bench.scorers.componentwise import BoostingPath, Step

_TIE = 1e-11  # Gains this close, relatively, differ by rounding alone.
_LARGEST_GRAM = 2500  # Coefficients; 50 MB.
_CACHED_VALUES = 500_000  # Fewer than this are read from the processor's cache anyway.


@dataclass(frozen=True)
class BoostingLoop:
    loss: Loss
    learning_rate: float
    newton: bool

    def run(self, design: Design, y: Floats, iterations: int) -> tuple[BoostingPath, Floats]:
        """The fitted path, and the risk at iterations 0 to `iterations`."""
        offset = self.loss.offset(y, design.weights)
        residuals = self._residuals(design, y, offset, iterations)
        steps, risks = [], [residuals.risk]
        for _ in range(iterations):
            gains = residuals.gains()
            first_best = int(np.argmax(gains >= gains.max() * (1 - _TIE)))
            term, part, theta = design.fit(first_best, residuals.projection, residuals.noise)
            steps.append(residuals.take(Step(term, part.start, self.learning_rate * theta)))
            risks.append(residuals.risk)
        return BoostingPath(offset, design.terms, tuple(steps)), np.array(risks)

    def _residuals(
        self, design: Design, y: Floats, offset: float, iterations: int
    ) -> "RowResiduals | GramResiduals":
        # X'WX costs about as much as one pass over the table for each term.
        pays = design.bounds[-1] <= _LARGEST_GRAM and len(design.terms) <= iterations
        if pays and isinstance(self.loss, Squared):
            return GramResiduals(design, y - offset)
        return RowResiduals(design, y, offset, self)


class RowResiduals:
    """For any loss. Each iteration reads only the columns that can still win it.

    The root of a learner's gain is a seminorm of the residuals, and at most their weighted
    length. So it cannot have changed by more than the distance that they have moved since.
    """

    def __init__(self, design: Design, y: Floats, offset: float, booster: BoostingLoop) -> None:
        self.design, self._y, self._booster = design, y, booster
        self._scores = np.full(len(y), offset)
        self._residual, self.risk = booster.loss.assess(y, self._scores, design.weights)
        self.projection = np.zeros(design.bounds[-1])
        self._roots = np.zeros(len(design.terms))
        self._moved = np.full(len(design.terms), np.inf)
        # The number of lines in the running above which it is quicker to sketch them all.
        self._sketch_from = max(8, len(design.lines) / 3, _CACHED_VALUES / len(y))

    def gains(self) -> Floats:
        """Each learner's gain. One that is out of date is certain to be below the best."""
        lines = self.design.lines
        if self._contenders()[lines].sum() > self._sketch_from:
            self._moved[lines] = self._sketch.estimate(self._residual, self.projection)
            self._read_gains()
        contenders = np.flatnonzero(self._contenders())
        self.design.project(self._residual, contenders, self.projection)
        self._moved[contenders] = 0.0
        self._moved[list(self.design.stepwise)] = np.inf  # Their gains obey no such bound.
        return self._read_gains()

    @property
    def noise(self) -> float:
        """The residuals' standard deviation, if a learner needs it."""
        if not self.design.stepwise:
            return 0.0
        return float(np.sqrt(np.average(self._residual**2, weights=self.design.weights)))

    def _contenders(self) -> BoolArray:
        assured = (self._roots - self._moved).max()
        return self._roots + self._moved >= assured * (1 - _TIE)

    def _read_gains(self) -> Floats:
        gains = self.design.gains(self.projection, self.noise)
        self._roots = np.sqrt(self.design.best_of_each_term(gains))
        return gains

    @cached_property
    def _sketch(self) -> Sketch:
        return Sketch(self.design)

    def take(self, step: Step) -> Step:
        term, weights = self.design.terms[step.term], self.design.weights
        change = self.design.evaluate(step.term, step.add_to(np.zeros(term.size)))
        if self._booster.newton:
            stretch = self._newton_stretch(change)
            step, change = Step(step.term, step.start, stretch * step.change), stretch * change
        self._scores += change
        moves = self._residual
        self._residual, self.risk = self._booster.loss.assess(self._y, self._scores, weights)
        moves -= self._residual
        self._moved += np.sqrt(weights @ np.square(moves, out=moves))
        return step

    def _newton_stretch(self, change: Floats) -> float:
        """One over the log loss's curvature along `change`, as far as that is safe."""
        size = np.abs(self._residual)
        mass = self.design.weights * change**2
        curvature = float(mass @ (size * (1 - size)))
        # The risk is sure to fall if no score moves by more than 1, or if the stretch is
        # no more than one over the greatest curvature that the loss has anywhere.
        newton = min(mass.sum() / curvature, 1 / np.abs(change).max()) if curvature else 0.0
        return max(newton, 1 / self._booster.loss.curvature)


class GramResiduals:
    """For squared loss, where X'Wu follows from X'WX and no iteration touches the rows."""

    def __init__(self, design: Design, residual: Floats) -> None:
        self.design, self._gram = design, design.gram()
        self.risk = float(design.weights @ residual**2)
        self.projection = np.zeros(design.bounds[-1])
        design.project(residual, np.arange(len(design.terms)), self.projection)

    @property
    def noise(self) -> float:
        return float(np.sqrt(self.risk / len(self.design.weights)))

    def gains(self) -> Floats:
        return self.design.gains(self.projection, self.noise)

    def take(self, step: Step) -> Step:
        first = self.design.bounds[step.term] + step.start
        part = slice(first, first + len(step.change))
        shift = step.change @ self._gram[part]
        fall = float(step.change @ (2 * self.projection[part] - shift[part]))
        self.risk = max(self.risk - fall, 0.0)
        self.projection -= shift
        return step
