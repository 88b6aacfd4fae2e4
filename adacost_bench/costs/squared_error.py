"""The cost model `squared-error`, for regression."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from adacost_bench.base.arrays import Floats
from adacost_bench.base.stored import stored
from adacost_bench.costs.base import CostModel, CostSettings, Wording
from adacost_bench.formulas.expression import Expression


@stored("cost.squared-error")
@dataclass(frozen=True)
class SquaredError(CostModel):
    """There is no decision to make, and so no outcome has a cost."""

    name = "squared-error"

    def expressions(self) -> dict[str, Expression]:
        return {}

    def describe(self) -> str:
        return "A prediction costs its squared error."


class SquaredErrorSettings(CostSettings):
    wording = Wording(
        loss_title="Sum of squared errors",
        loss_phrase="a sum of squared errors of {}",
        pct_loss="%loss is the squared error as a percentage of the squared error of predicting"
        " the training mean.",
    )
    regression = True

    model: Literal["squared-error"] = "squared-error"

    def models(
        self,
        cost_columns: pd.DataFrame,
        amount: str | None,
        y: np.ndarray,
        weights: Floats | None = None,
    ) -> tuple[CostModel, ...]:
        return (SquaredError(),)
