"""An algorithm around another, as `before`, `calibrate` and `decide` make of any entry."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator

from adacost_bench.algorithms.base import Algorithm, Options
from adacost_bench.algorithms.training import Training
from adacost_bench.base.arrays import Floats, Indices
from adacost_bench.costs import CostModel
from adacost_bench.learners.inner_folds import held_out_rows
from adacost_bench.policies import Policy
from adacost_bench.policies.rules import Rule
from adacost_bench.scorers.base import Scorer
from adacost_bench.tables.features import Features


class Wrapped(BaseEstimator):
    """The inner estimator and what is put around it. As parameters, all count in a job's key."""

    def __init__(self, inner: BaseEstimator, around: Any, random_state: int) -> None:
        self.inner = inner
        self.around = around
        self.random_state = random_state


@dataclass(frozen=True)
class Wrapper(Algorithm):
    """`options` are the wrapper's own. It is like the inner algorithm unless it says otherwise."""

    inner: Algorithm

    @classmethod
    def of(cls, inner: Algorithm, options: Options) -> Self:
        return cls(inner.about, options, inner)

    @property
    def shares_fit(self) -> bool:
        return self.inner.shares_fit

    @property
    def policy(self) -> Policy:
        return self.inner.policy

    @property
    def rules(self) -> tuple[Rule, ...]:
        return self.inner.rules

    def check_classes(self, costs: CostModel) -> None:
        self.inner.check_classes(costs)

    @property
    def need_a_trial(self) -> bool:
        return self.options.need_a_trial or self.inner.need_a_trial

    @property
    def caution(self) -> str:
        return self.inner.caution

    @property
    def fit_code(self) -> list[Any]:
        return [type(self).fit, repr(self.policy), *self.inner.fit_code]

    def config_keys(self) -> dict[str, Any]:
        return self.inner.config_keys() | super().config_keys()

    def estimator(self, rounds: int, seed: int, regression: bool = False) -> BaseEstimator:
        return Wrapped(self.inner.estimator(rounds, seed), self._around(seed), seed)

    def _around(self, seed: int) -> Any:
        return self.options.model_dump()

    def _held_out_scores(
        self,
        estimator: Wrapped,
        training: Training,
        score: Callable[[Scorer, Features], Floats],
    ) -> tuple[Indices, Iterator[Floats]]:
        """Some training rows, and for each cost setting their scores from fits without them."""
        classes = len(training.rows.classes)
        no_rows = np.empty((len(training.costs), 0, *([classes] if classes else [])))
        seed, parts = estimator.random_state, [no_rows]
        for fitted, held_out in training.inner_splits(seed):
            features, fits = Features.of(held_out.rows.X), self.inner.fit(estimator.inner, fitted)
            parts.append(np.array([score(fit.scorer, features) for fit in fits]))
        return held_out_rows(training.inner_folds(seed)), iter(np.hstack(parts))
