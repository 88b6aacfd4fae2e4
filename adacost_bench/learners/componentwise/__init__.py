"""Component-wise boosting: an additive model that grows by one feature at a time."""

from adacost_bench.learners.componentwise.estimators import (
    ComponentwiseClassifier,
    ComponentwiseRegressor,
)

__all__ = ["ComponentwiseClassifier", "ComponentwiseRegressor"]
