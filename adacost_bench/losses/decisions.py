"""A model's actions on some labelled rows, with what they and the other actions would lose."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from adacost_bench.base.arrays import BoolArray, Floats, Indices
from adacost_bench.costs import Costs
from adacost_bench.metrics.metric import Predictions
from adacost_bench.policies import Policy, ScoredRows


@dataclass(frozen=True, eq=False)
class Decisions:
    """Every loss is a row's cost times its weight."""

    policy: Policy
    scored: ScoredRows
    actions: Indices
    y: np.ndarray

    @cached_property
    def weights(self) -> Floats:
        return np.ones(len(self.y)) if self.scored.weights is None else self.scored.weights

    @cached_property
    def by_action(self) -> Floats:
        """What each action would lose: (rows, actions)."""
        return self.weights[:, None] * self.scored.costs.realised(self.y)

    @cached_property
    def right_actions(self) -> Indices:
        return self.scored.costs.right_actions(self.y)

    @cached_property
    def losses(self) -> Floats:
        return self.losses_of(self.actions)

    def losses_of(self, actions: Indices) -> Floats:
        return self.weights * self.scored.costs.losses(self.y, actions)

    @cached_property
    def mistaken(self) -> BoolArray:
        return self.actions != self.right_actions

    @cached_property
    def mistake_costs(self) -> Floats:
        """For each mistaken row, what it loses beyond its right action."""
        costs = self.scored.costs
        excess = costs.losses(self.y, self.actions) - costs.losses(self.y, self.right_actions)
        return (self.weights * excess)[self.mistaken]

    @cached_property
    def flag_none(self) -> Floats:
        """The losses without a model: the first action that every row can have."""
        limited = {budget.index_in(self.scored.costs.actions) for budget in self.policy.budgets}
        return self.by_action[:, min(set(range(self.by_action.shape[1])) - limited)]

    @cached_property
    def flag_all(self) -> Floats:
        """The losses under the best of the other actions, if every row got it."""
        if isinstance(costs := self.scored.costs, Costs):
            return self.losses_of(costs.actions_for(np.ones(len(self.y), bool)))
        return self.by_action[:, 1 + self.by_action[:, 1:].sum(axis=0).argmin()]

    @cached_property
    def predictions(self) -> Predictions:
        scored = self.scored
        predicted = scored.costs.classes_named_by(self.actions)
        return Predictions(self.y, scored.scores, scored.are_probabilities, predicted, self.weights)

    def by_class_and_action(self, values: Floats) -> Floats:
        """The sum of the rows' values in each cell of the cost table."""
        shape = self.scored.costs.values.shape[1:]
        cells = np.ravel_multi_index((self.y.astype(np.intp), self.actions), shape)
        return np.bincount(cells, values, shape[0] * shape[1]).astype(float).reshape(shape)


def ratio_variance(losses: Floats, baseline: Floats) -> float:
    """Of Σ losses / Σ baseline over samples of rows, by the delta method."""
    whole = baseline.sum()
    if whole <= 0:
        return 0.0
    return float(np.square((losses - baseline * losses.sum() / whole) / whole).sum())
