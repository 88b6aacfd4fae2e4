"""`tune`: of several variants of an algorithm, the one that loses least on inner splits."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from adacost_bench.algorithms.base import Algorithm
from adacost_bench.algorithms.boosters import Booster
from adacost_bench.algorithms.training import Fit, Training
from adacost_bench.base.arrays import Floats
from adacost_bench.costs import CostModel, CostTable
from adacost_bench.datasets.rows import Rows
from adacost_bench.metrics.metric import Metric, Predictions
from adacost_bench.metrics.optional import Function, metric_of
from adacost_bench.policies import Policy
from adacost_bench.policies.rules import Rule
from adacost_bench.tables.features import Features


class Candidates(BaseEstimator):
    """An unfitted estimator for each variant. As parameters, they all count in a job's key."""

    def __init__(self, estimators: dict[str, Any], fit_code: Any, random_state: int) -> None:
        self.estimators = estimators
        self.fit_code = fit_code
        self.random_state = random_state


@dataclass(frozen=True)
class Tuned(Algorithm):
    """`options` are those of the first variant."""

    variants: dict[str, Algorithm]  # By the values that set each apart, such as "rounds=10".
    values: dict[str, list[Any]]  # The config's `tune`.
    others: dict[str, Any]  # The entry's other keys, as they were given.
    metric: Metric | None = None  # The config's `tune_by`. None for the loss.

    @property
    def shares_fit(self) -> bool:
        return all(variant.shares_fit for variant in self.variants.values())

    @property
    def policy(self) -> Policy:
        return self._first.policy

    @property
    def rules(self) -> tuple[Rule, ...]:
        return tuple(rule for variant in self.variants.values() for rule in variant.rules)

    @property
    def cost_blind(self) -> bool:
        return self._first.cost_blind

    @property
    def _first(self) -> Algorithm:
        return next(iter(self.variants.values()))

    @property
    def need_a_trial(self) -> bool:
        return any(variant.need_a_trial for variant in self.variants.values())

    @property
    def caution(self) -> str:
        return max(variant.caution for variant in self.variants.values())

    def check_costs(self, costs: CostModel) -> None:
        for variant in self.variants.values():
            variant.check_costs(costs)

    def config_keys(self) -> dict[str, Any]:
        by = {"tune_by": self.metric.keys or self.metric.name} if self.metric else {}
        return self.others | {"tune": self.values} | by

    def estimator(self, rounds: int, seed: int, regression: bool = False) -> BaseEstimator:
        variants = self.variants.items()
        estimators = {
            name: variant.estimator(rounds, seed, regression) for name, variant in variants
        }
        code = [variant.fit_code for variant in self.variants.values()]
        if self.metric:
            code.append([self.metric.name, self.metric.keys, _code_of(self.metric)])
        return Candidates(estimators, code, seed)

    def fit(self, estimator: BaseEstimator, training: Training) -> Iterator[Fit]:
        names, settings = list(self.variants), len(training.costs) or 1
        splits = training.inner_splits(estimator.random_state)
        each = np.reshape(
            [self._losses(estimator, *split) for split in splits], (-1, len(names), settings)
        )
        # A split on which no variant has the metric counts for none. Otherwise lacking it is worst.
        lacking = np.isnan(each)
        losses = np.where(
            lacking, np.where(lacking.all(axis=1, keepdims=True), 0, np.inf), each
        ).sum(axis=0)
        if not losses.any():
            by = f" by {self.metric.name}" if self.metric else ""
            said = f"No inner split tells the variants apart{by}, so tuning keeps the first."
            warnings.warn(said, stacklevel=1)
        winners = [names[best] for best in losses.argmin(axis=0)]
        refits = {}
        for name in dict.fromkeys(winners):
            served = [
                costs for costs, won in zip(training.costs, winners, strict=False) if won == name
            ]
            if training.progress:
                training.progress(f"Tuning chose {name}.")
            variant = self.variants[name]
            refits[name] = variant.fit(estimator.estimators[name], replace(training, costs=served))
        for name, lost in zip(winners, losses.T.tolist(), strict=True):
            fit = next(refits[name])
            trials = {} if self.metric else dict(zip(names, lost, strict=True))
            yield replace(fit, facts=replace(fit.facts, choice=name, trials=trials, shares={}))

    def _losses(self, candidates: Candidates, fitted: Training, held_out: Training) -> Floats:
        """A row for each variant, and a column for each cost setting."""

        def losses(name: str, staged: bool) -> list[list[float]]:
            fits = self.variants[name].fit(candidates.estimators[name], fitted)
            pairs = zip_longest(fits, held_out.costs)  # Regression has no costs.
            return [
                list(_lost(fit, held_out.rows, costs, staged, self.metric)) for fit, costs in pairs
            ]

        if list(self.values) == ["rounds"] and isinstance(self._first, Booster):
            # A booster's first rounds are the booster with fewer, so one fit serves them all.
            rounds = np.array(self.values["rounds"])
            by_round = np.array(losses(list(self.variants)[rounds.argmax()], staged=True))
            return by_round.take(rounds - 1, axis=1, mode="clip").T
        return np.array([losses(name, staged=False) for name in self.variants])[:, :, 0]


def _lost(
    fit: Fit, rows: Rows, costs: CostTable | None, staged: bool, metric: Metric | None
) -> Iterator[float]:
    """The money lost, the squared error or the metric, after each round or only the last.

    A metric of which more is better is negated.
    """
    weights = np.ones(len(rows)) if rows.weights is None else rows.weights
    features, scorer = Features.of(rows.X), fit.scorer
    for scores in scorer.staged_scores(features) if staged else [scorer.scores(features)]:
        if costs is None or fit.policy is None:
            flags, losses = None, np.square(rows.y - scores)
        else:
            scored = fit.with_scores(scores, features, rows, costs)
            actions = fit.policy.actions(scored)
            flags, losses = costs.classes_named_by(actions), costs.losses(rows.y, actions)
        if metric is None:
            yield float((weights * losses).sum())
        else:
            value = metric.value(
                Predictions(rows.y, scores, scorer.gives_probabilities, flags, weights)
            )
            yield -value if metric.higher_is_better else value


def _code_of(metric: Metric) -> Any:
    """The function that measures it, whose module then counts in a job's key."""
    return Function(metric.keys["function"], "", {}).imported() if metric.keys else metric_of
