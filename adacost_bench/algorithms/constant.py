"""`flag-none` and `flag-all`."""

from dataclasses import dataclass, field

from sklearn.base import BaseEstimator

from adacost_bench.algorithms.base import Algorithm, Options
from adacost_bench.learners.constant import ConstantFlag


@dataclass(frozen=True)
class FlagNoneOrAll(Algorithm):
    options: Options = field(default_factory=Options)
    flag: bool = False

    shares_fit = True

    def estimator(self, rounds: int, seed: int, regression: bool = False) -> BaseEstimator:
        return ConstantFlag(self.flag)
