"""Boosting one model's tables under log loss."""

from dataclasses import dataclass, replace

import numpy as np

from adacost_bench.base.arrays import Floats
from adacost_bench.base.compiled import kernel
from adacost_bench.base.portable import dot, exp, log, scalar_exp
from adacost_bench.learners.steps.kernels import histogram
from adacost_bench.learners.steps.learners import StepLearner, for_ranking

_LEARNING_RATE = 0.3
_LONGEST_STEP = 1.0  # In log-odds. Further out, the curvature that a step relies on has changed.
_MAX_STEPS_IN_A_ROW = 10
_FULL_SWEEP_EVERY = 3  # The others pass over components that fell short when last tried.

_MIN_CLASS_SHARE = 1e-12  # Keeps the offset finite where the rows are of one class.
_MAX_ODDS = 1e100  # Keeps the odds finite, and able to come back.


@dataclass(frozen=True, eq=False)
class Component:
    """A learner on the training rows, and the table that its steps have built."""

    learner: StepLearner
    cells: np.ndarray  # Each row's index in the table.
    table: Floats
    gain: float = np.inf  # How far a full step would have lowered the risk, when last tried.


Components = dict[tuple[int, ...], Component]  # By the columns that they read.


class AdditiveBooster:
    """Rows of weight zero are scored and not learned from, which is how a fold holds them out."""

    def __init__(self, y: Floats, weights: Floats) -> None:
        totals = np.array([dot(weights, 1 - y), dot(weights, y)])
        of_class_0, of_class_1 = log(totals.clip(_MIN_CLASS_SHARE * totals.sum()))
        self.weights, self.offset = weights, float(of_class_1 - of_class_0)
        # In time order, a fold learns only from the first rows, so the others need no derivatives.
        learned = len(np.trim_zeros(weights, "b"))
        self.gradient, self.curvature = np.empty(learned), np.empty(learned)
        self._y = y
        self.restore({})

    def add(self, learner: StepLearner, cells: np.ndarray) -> None:
        columns = tuple(bins.column for bins in learner.axes)
        self.components[columns] = Component(learner, cells, np.zeros(learner.size))

    def restore(self, components: Components) -> None:
        """Go back to a copy of `components` that was taken earlier."""
        self.components, self._sweeps = dict(components), 0
        self._odds = np.full(len(self._y), exp(self.offset))
        for component in components.values():
            multiply(self._odds, component.cells, component.table.clip(-200, 200))
        self._differentiate()

    def log_odds(self, rows: np.ndarray) -> Floats:
        return log(self._odds[rows])

    def sweep(self, min_gain: float) -> float:
        """Step each component, the best first, while it gains that much. Return the most left.

        Lowering `min_gain` slowly takes much the same steps as always choosing the best component,
        without reading every column for each step.
        """
        best_first = sorted(self.components.items(), key=lambda item: -for_ranking(item[1].gain))
        for columns, component in best_first:
            if component.gain >= min_gain or self._sweeps % _FULL_SWEEP_EVERY == 0:
                self.components[columns] = self._improved(component, min_gain)
        self._sweeps += 1
        return max((component.gain for component in self.components.values()), default=0.0)

    def _improved(self, component: Component, min_gain: float) -> Component:
        learner, cells, table = component.learner, component.cells, component.table
        for _ in range(_MAX_STEPS_IN_A_ROW):
            g, h = histogram(cells, self.gradient, self.curvature, learner.size)
            change = learner.fit(g, h, table).change
            if (gain := dot(change, g - h * change / 2)) < min_gain:
                break
            change *= min(_LEARNING_RATE, _LONGEST_STEP / np.abs(change).max())
            table = table + change
            multiply(self._odds, cells, change)
            self._differentiate()
        return replace(component, table=table, gain=gain)

    def _differentiate(self) -> None:
        derivatives(self._odds, self._y, self.weights, self.gradient, self.curvature)


@kernel
def multiply(odds: Floats, cells: np.ndarray, change: Floats) -> None:
    """Add to each row's log-odds. They are kept as odds, so that no row needs an exponential."""
    factors = np.empty(len(change))
    for cell in range(len(change)):
        factors[cell] = scalar_exp(change[cell])
    for row in range(len(odds)):
        odds[row] = min(max(odds[row] * factors[cells[row]], 1 / _MAX_ODDS), _MAX_ODDS)


@kernel
def derivatives(
    odds: Floats, y: Floats, weights: Floats, gradient: Floats, curvature: Floats
) -> None:
    """Write the first derivative of the log likelihood, and minus its second."""
    for row in range(len(gradient)):
        rest = 1 / (1 + odds[row])
        probability = odds[row] * rest
        gradient[row] = weights[row] * (y[row] - probability)
        curvature[row] = weights[row] * probability * rest
