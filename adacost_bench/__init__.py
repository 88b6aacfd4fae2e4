"""Cost-sensitive boosting, and an experiment runner around it."""

from importlib import import_module
from typing import Any

# Loaded on first use, so that importing the package does not wait for numba and scikit-learn.
_HOMES = {
    "AdaBoostClassifier": "learners.boosting",
    "AdaCostClassifier": "learners.boosting",
    "AdaCostMHClassifier": "learners.multiclass",
    "AdaCostMRClassifier": "learners.multiclass",
    "AdditiveClassifier": "learners.additive",
    "AutoClassifier": "learners.auto",
    "BoostingClassifier": "learners.boosting",
    "ComponentwiseClassifier": "learners.componentwise",
    "ComponentwiseRegressor": "learners.componentwise",
    "CostingClassifier": "learners.costing",
    "Costs": "costs",
    "DataWarning": "base.errors",
    "GradientBoostedClassifier": "learners.gradient_boosting",
    "InputError": "base.errors",
    "MetaCostClassifier": "learners.metacost",
    "MinimumRiskBoostingClassifier": "learners.boosting",
    "MinimumRiskClassifier": "learners.minimum_risk",
    "RipperClassifier": "learners.ripper",
    "SavingsScorer": "learners.scoring",
    "WittgensteinClassifier": "learners.wittgenstein",
    "load_model": "model_file",
    "savings_scorer": "learners.scoring",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
