"""The `cost` key: a cost model, and the settings of it that an experiment tries."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, field_validator

from adacost_bench.base.errors import InputError
from adacost_bench.costs import CostModel, FraudCost, MatrixCost, RatioCost, SquaredError
from adacost_bench.datasets.builtin_set import OneOrMore
from adacost_bench.datasets.dataset import Dataset

LARGEST_COST = 1e15  # Far above any sum of money, and far below where a total would overflow.


def _distinct(settings: tuple[float, ...]) -> tuple[float, ...]:
    if not settings:
        raise ValueError("Give at least one value")
    for setting in settings:
        if settings.count(setting) > 1:
            raise ValueError(f"{setting:g} is listed twice. Keep one")
    return settings


Ratio = Annotated[float, Field(gt=0, le=LARGEST_COST)]
Overhead = Annotated[float, Field(ge=0, le=LARGEST_COST)]


class CostSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    model: str

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns that the config names as costs."""
        return ()

    def models(self, dataset: Dataset) -> tuple[CostModel, ...]:
        """A cost model for each setting, ready for this data set."""
        raise NotImplementedError


class Ratios(CostSettings):
    model: Literal["ratio"] = "ratio"
    ratio: Annotated[OneOrMore[Ratio], AfterValidator(_distinct)]

    def models(self, dataset: Dataset) -> tuple[CostModel, ...]:
        return tuple(RatioCost(ratio) for ratio in self.ratio)


class Overheads(CostSettings):
    model: Literal["fraud"] = "fraud"
    overhead: Annotated[OneOrMore[Overhead], AfterValidator(_distinct)]

    def models(self, dataset: Dataset) -> tuple[CostModel, ...]:
        if dataset.amount is None:
            raise InputError(
                f"The fraud cost model needs amounts, and {dataset.name} has none.",
                "Name a file's column with amount: COLUMN, or use the cost model ratio.",
            )
        return tuple(FraudCost(overhead, dataset.amount) for overhead in self.overhead)


class Matrix(CostSettings):
    model: Literal["matrix"] = "matrix"
    fn: float | str
    fp: float | str
    tp: float | str = 0.0
    tn: float | str = 0.0

    @field_validator("fn", "fp", "tp", "tn", mode="before")
    @classmethod
    def _number_or_column(cls, cost: Any) -> Any:
        if isinstance(cost, int | float) and not abs(cost) <= LARGEST_COST:
            raise ValueError(f"Give a number between -{LARGEST_COST:g} and {LARGEST_COST:g}")
        if not isinstance(cost, int | float | str) or cost == "":
            raise ValueError("Give one number, or the name of one column")
        return cost

    @property
    def columns(self) -> tuple[str, ...]:
        return self._matrix().columns

    def models(self, dataset: Dataset) -> tuple[CostModel, ...]:
        return (self._matrix(),)

    def _matrix(self) -> MatrixCost:
        return MatrixCost(self.fn, self.fp, self.tp, self.tn)


class Regression(CostSettings):
    model: Literal["squared-error"] = "squared-error"

    def models(self, dataset: Dataset) -> tuple[CostModel, ...]:
        return (SquaredError(),)


COST_SETTINGS: dict[str, type[CostSettings]] = {
    "ratio": Ratios,
    "fraud": Overheads,
    "matrix": Matrix,
    "squared-error": Regression,
}
