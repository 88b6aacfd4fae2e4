"""What the runner asks of any algorithm."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import repeat
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict
from sklearn.base import BaseEstimator, clone
from sklearn.utils.validation import has_fit_parameter

from adacost_bench.costs import Costs
from adacost_bench.learners.constant import ConstantFlag


class Options(BaseModel):
    """The keys that a config may set beside an algorithm's name and label."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


@dataclass(frozen=True, eq=False)
class Training:
    """The training rows of one split, with their costs under each setting that a fit serves."""

    X: pd.DataFrame
    y: np.ndarray
    costs: Sequence[Costs]  # Empty for regression.
    dates: np.ndarray | None = None


@dataclass(frozen=True)
class Algorithm:
    about: str
    options: Options

    regresses: ClassVar[bool] = False

    @property
    def shares_fit(self) -> bool:
        """Whether one job serves every cost setting, because fitting mostly ignores the costs."""
        return False

    def with_options(self, given: Mapping[str, Any]) -> Self:
        """This algorithm as a config sets it. Wrong options raise pydantic's ValidationError."""
        options = type(self.options).model_validate({**dict(self.options), **given})
        return replace(self, options=options)

    def estimator(self, rounds: int, seed: int, regression: bool = False) -> BaseEstimator:
        """The unfitted estimator. Its class and parameters say all that a fit depends on."""
        raise NotImplementedError

    def fit(self, estimator: BaseEstimator, training: Training) -> Iterator[BaseEstimator]:
        """A fitted model for each of the training's costs in turn, or one for regression."""
        X, y = training.X, training.y
        if hasattr(estimator, "fit_each"):
            yield from estimator.fit_each(X, y, training.costs, training.dates)
        elif self.shares_fit or not training.costs:
            yield from repeat(estimator.fit(X, y), len(training.costs) or 1)
        else:
            argument = "cost" if has_fit_parameter(estimator, "cost") else "sample_weight"
            for costs in training.costs:
                factors = costs.training_factors(y)
                if factors.any():
                    yield clone(estimator).fit(X, y, **{argument: factors})
                else:  # No mistake costs anything, so there is nothing to learn.
                    yield ConstantFlag().fit(X)
