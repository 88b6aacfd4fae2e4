"""The learners inside a model that calibrates, chooses or blends."""

from dataclasses import is_dataclass
from typing import Any

from sklearn.base import BaseEstimator

from adacost_bench.learners.auto import AutoClassifier
from adacost_bench.learners.minimum_risk import MinimumRiskClassifier
from adacost_bench.model_file.codec import state_of


def learners_in(part: Any) -> list[BaseEstimator]:
    """The fitted estimators that the answers come from: a plain model is its own one."""
    if isinstance(part, AutoClassifier | MinimumRiskClassifier):
        part = [value for name, value in vars(part).items() if name.endswith("_")]
    elif is_dataclass(part):
        part = state_of(part)
    if isinstance(part, dict):
        part = list(part.values())
    if isinstance(part, list | tuple):
        return [learner for inner in part for learner in learners_in(inner)]
    return [part] if hasattr(part, "predict") else []
