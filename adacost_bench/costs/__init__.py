"""What each decision costs, and the models that say so for a table's rows."""

from adacost_bench.costs.base import CostModel, CostSettings
from adacost_bench.costs.credit import CreditSettings
from adacost_bench.costs.fraud import FraudCost, FraudSettings
from adacost_bench.costs.matrix import MatrixCost, MatrixSettings
from adacost_bench.costs.outcomes import OUTCOMES, Costs
from adacost_bench.costs.ratio import RatioCost, RatioSettings
from adacost_bench.costs.squared_error import SquaredError, SquaredErrorSettings

__all__ = [
    "COST_MODELS",
    "OUTCOMES",
    "CostModel",
    "CostSettings",
    "Costs",
    "FraudCost",
    "MatrixCost",
    "RatioCost",
    "SquaredError",
]

COST_MODELS: dict[str, type[CostSettings]] = {
    "ratio": RatioSettings,
    "fraud": FraudSettings,
    "matrix": MatrixSettings,
    "credit": CreditSettings,
    "squared-error": SquaredErrorSettings,
}
