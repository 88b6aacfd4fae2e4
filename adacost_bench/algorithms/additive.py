"""`additive`: a curve for each feature and a few pairs, deciding by expected cost."""

from dataclasses import dataclass, field
from typing import Literal, Self

from pydantic import model_validator
from sklearn.base import BaseEstimator

from adacost_bench.algorithms.base import Algorithm, Options
from adacost_bench.learners.additive import AdditiveClassifier
from adacost_bench.policies import ExpectedCost

Monotone = dict[str, Literal["increasing", "decreasing", 1, -1, 0]]
_DEFAULTS = AdditiveClassifier()


class AdditiveOptions(Options):
    pairs: int = _DEFAULTS.pairs
    monotone: Monotone | None = None
    max_bins: int = _DEFAULTS.max_bins
    cv: int = _DEFAULTS.cv

    @model_validator(mode="after")
    def _usable(self) -> Self:
        AdditiveClassifier(**self.model_dump()).check_arguments()
        return self

    @property
    def need_a_trial(self) -> bool:
        return bool(self.monotone)  # It names columns.


@dataclass(frozen=True)
class Additive(Algorithm):
    options: AdditiveOptions = field(default_factory=AdditiveOptions)

    shares_fit = True
    policy = ExpectedCost()

    def estimator(self, rounds: int, seed: int, regression: bool = False) -> BaseEstimator:
        return AdditiveClassifier(**self.options.model_dump(), random_state=seed)
