"""The two answers that need no model."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from adacost_bench.base.arrays import BoolArray, Floats
from adacost_bench.learners.estimator import TableEstimator
from adacost_bench.scorers.constant import Constant


class ConstantFlag(TableEstimator):
    """Flags every row, or none, whatever the training labels were."""

    def __init__(self, flag: bool = False) -> None:
        self.flag = flag

    def fit(self, X: Any, y: ArrayLike | None = None) -> Self:
        self._frame(X, fitting=True)
        self.classes_ = np.array([False, True])
        return self

    def scorer(self) -> Constant:
        return Constant(1.0 if self.flag else -1.0)

    def decision_function(self, X: Any) -> Floats:
        return np.full(len(X), self.scorer().score)

    def predict(self, X: Any) -> BoolArray:
        return self.decision_function(X) > 0
