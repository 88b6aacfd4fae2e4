"""From boosted tables to effects that people can read."""

from dataclasses import replace

import numpy as np

from adacost_bench.base.arrays import Floats
from adacost_bench.base.portable import dot
from adacost_bench.learners.additive.booster import AdditiveBooster, Component
from adacost_bench.learners.calibration import Sigmoid
from adacost_bench.learners.steps.pairs import PairSearch
from adacost_bench.scorers.additive import POINTS_A_LOG_ODDS, AdditiveScorer, Effect
from adacost_bench.scorers.bins import CategoryBins
from adacost_bench.tables.features import Columns

_CENTRING_ROUNDS = 30


def centred_scorer(
    booster: AdditiveBooster, weights: Floats, columns: Columns, search: PairSearch
) -> AdditiveScorer:
    """The same log-odds, with every effect averaging zero and no curve hidden in a pair."""
    effects = {key: _effect(component, weights) for key, component in booster.components.items()}
    for key, effect in effects.items():
        if len(key) == 2:
            for column, means in zip(key, _take_out_means(effect), strict=True):
                effects[column,].values[:] += means[search.coarse_bin_of[column]]
    intercept = booster.offset
    for effect in effects.values():
        mean = float((effect.shares * effect.values).sum())
        effect.values[:] -= mean
        intercept += mean
        _clear_unseen(effect)
    used = tuple(effect for effect in effects.values() if effect.values.any())
    return AdditiveScorer(columns, intercept, used, calibrated=False)


def calibrated(scorer: AdditiveScorer, sigmoid: Sigmoid) -> AdditiveScorer:
    """In whole points, so that the printed table is the model. The largest effect comes first."""
    effects = [
        replace(effect, values=_rounded(sigmoid.slope * effect.values)) for effect in scorer.effects
    ]
    used = [effect for effect in effects if effect.values.any()]
    used.sort(key=lambda effect: -effect.importance)
    intercept = float(_rounded(np.array(sigmoid.slope * scorer.intercept + sigmoid.intercept)))
    return AdditiveScorer(scorer.columns, intercept, tuple(used))


def spread(component: Component, weights: Floats) -> float:
    """The variance of a component's table over the rows."""
    effect = _effect(component, weights)
    return dot(effect.shares, (effect.values - dot(effect.shares, effect.values)) ** 2)


def _effect(component: Component, weights: Floats) -> Effect:
    learner = component.learner
    shares = np.bincount(component.cells, weights, learner.size) / weights.sum()
    values = component.table.reshape(learner.shape).copy()
    return Effect(learner.axes, values, shares.reshape(learner.shape))


def _take_out_means(pair: Effect) -> list[Floats]:
    """Centre the table's rows and columns in turn. Return all that was taken from each."""
    taken = [np.zeros(bins.size) for bins in pair.axes]
    sides = (pair.values, pair.shares), (pair.values.T, pair.shares.T)
    for _ in range(_CENTRING_ROUNDS):
        for total, (values, shares) in zip(taken, sides, strict=True):
            means = (shares * values).sum(axis=1) / shares.sum(axis=1).clip(1e-300)
            values -= means[:, None]
            total += means
    return taken


def _clear_unseen(effect: Effect) -> None:
    """A category or a missing value that training never met gets the average effect, zero."""
    for axis, bins in enumerate(effect.axes):
        unseen = np.moveaxis(effect.shares, axis, 0).reshape(bins.size, -1).sum(axis=1) == 0
        unseen[1:] &= isinstance(bins, CategoryBins)
        np.moveaxis(effect.values, axis, 0)[unseen] = 0.0


def _rounded(log_odds: Floats) -> Floats:
    return np.round(log_odds * POINTS_A_LOG_ODDS) / POINTS_A_LOG_ODDS + 0.0  # No negative zero.
