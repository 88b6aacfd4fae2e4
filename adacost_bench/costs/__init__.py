"""What each decision costs, and the models that say so for a table's rows."""

from adacost_bench.costs.actions import ActionCosts, ActionsSettings
from adacost_bench.costs.base import CostModel, CostSettings, LabelledRows
from adacost_bench.costs.credit import CreditSettings
from adacost_bench.costs.fraud import FraudCost, FraudSettings
from adacost_bench.costs.matrix import MatrixCost, MatrixSettings
from adacost_bench.costs.random_matrix import RandomMatrixSettings
from adacost_bench.costs.ratio import RatioCost, RatioSettings
from adacost_bench.costs.squared_error import SquaredError, SquaredErrorSettings
from adacost_bench.costs.table import OUTCOMES, Costs, CostTable

__all__ = [
    "COST_MODELS",
    "OUTCOMES",
    "ActionCosts",
    "ActionsSettings",
    "CostModel",
    "CostSettings",
    "CostTable",
    "Costs",
    "FraudCost",
    "LabelledRows",
    "MatrixCost",
    "RatioCost",
    "SquaredError",
]

COST_MODELS: dict[str, type[CostSettings]] = {
    "ratio": RatioSettings,
    "fraud": FraudSettings,
    "matrix": MatrixSettings,
    "actions": ActionsSettings,
    "random-matrix": RandomMatrixSettings,
    "credit": CreditSettings,
    "squared-error": SquaredErrorSettings,
}
