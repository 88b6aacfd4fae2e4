"""What any fitted model says about rows. Its labels are booleans, true for a positive."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from adacost_bench.base.arrays import BoolArray, Floats
from adacost_bench.costs import Costs
from adacost_bench.learners.targets import DecidesByCosts


def flags(model: BaseEstimator, X: pd.DataFrame, costs: Costs) -> BoolArray:
    return costs.allow(model.predict(X, **_cost_argument(model, costs)))


def staged_flags(model: BaseEstimator, X: pd.DataFrame, costs: Costs) -> Iterator[BoolArray]:
    """The flags after each round; just the final ones from a model without rounds."""
    return map(costs.allow, staged_predictions(model, X, **_cost_argument(model, costs)))


def staged_predictions(model: BaseEstimator, X: pd.DataFrame, **options: Any) -> Iterator[Any]:
    stages = model.staged_predict(X, **options) if hasattr(model, "staged_predict") else iter(())
    first = next(stages, None)  # Early stopping may have left no round at all.
    return chain([model.predict(X, **options) if first is None else first], stages)


def scores(model: BaseEstimator, X: pd.DataFrame) -> Floats:
    """Higher for a likelier positive: a probability where costs decide, and otherwise a vote."""
    if isinstance(chosen := getattr(model, "chosen_", None), BaseEstimator):
        return scores(chosen, X)
    if isinstance(model, DecidesByCosts):
        return model.predict_proba(X) @ model.classes_
    votes = model.decision_function(X)
    return votes if len(model.classes_) == 2 or not model.classes_[0] else np.abs(votes)


def diagnostics(model: BaseEstimator) -> dict[str, Any]:
    """The fields of a `Result` that only some models have."""
    found: dict[str, Any] = {"choice": getattr(model, "choice_", "")}
    if hasattr(model, "ensemble_"):
        found["skipped_rounds"] = int((model.alphas_ == 0).sum())
        if not isinstance(model, DecidesByCosts):  # The bound is on the sign of the vote.
            found["training_cost"] = model.training_costs_.tolist()
            found["bound"] = model.bounds_.tolist()
    return found


def _cost_argument(model: BaseEstimator, costs: Costs) -> dict[str, Costs]:
    return {"costs": costs} if isinstance(model, DecidesByCosts) else {}
