"""The cost model `squared-error`, for regression."""

from dataclasses import dataclass
from typing import Literal

from adacost_bench.base.stored import stored
from adacost_bench.base.task import Task
from adacost_bench.costs.base import CostModel, CostSettings, LabelledRows, Wording
from adacost_bench.formulas.expression import Expression


@stored("cost.squared-error")
@dataclass(frozen=True)
class SquaredError(CostModel):
    """There is no decision to make, and so no outcome has a cost."""

    name = "squared-error"

    @property
    def task(self) -> Task:
        return Task.REGRESSION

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

    def models(self, rows: LabelledRows) -> tuple[CostModel, ...]:
        return (SquaredError(),)
