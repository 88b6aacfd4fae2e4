"""The cost model `matrix`: each of the four costs is a number, a column or a formula."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import field_validator

from adacost_bench.base.arrays import Floats
from adacost_bench.base.stored import stored
from adacost_bench.costs.base import LARGEST_COST, CostModel, CostSettings, Wording
from adacost_bench.costs.outcomes import OUTCOMES
from adacost_bench.formatting.text import listed
from adacost_bench.formulas.expression import Column, Expression
from adacost_bench.formulas.formula import Formula

Entry = float | str | Formula  # A text is the name of a column.

_MEANINGS = ("a missed positive", "a false alarm", "a flagged positive", "a passed negative")


@stored("cost.matrix")
@dataclass(frozen=True)
class MatrixCost(CostModel):
    name = "matrix"
    fn: Entry
    fp: Entry
    tp: Entry = 0
    tn: Entry = 0

    def expressions(self) -> dict[str, Expression]:
        return dict(zip(OUTCOMES, map(_expression, self._entries()), strict=True))

    def describe(self) -> str:
        shown = map(_shown, self._entries())
        return f"Costs: {listed(map(' '.join, zip(_MEANINGS, shown, strict=True)))}."

    def _entries(self) -> tuple[Entry, ...]:
        return self.fn, self.fp, self.tp, self.tn


def _expression(entry: Entry) -> Expression:
    if isinstance(entry, Formula):
        return entry.expression
    return Column(entry) if isinstance(entry, str) else entry


def _shown(entry: Entry) -> str:
    if isinstance(entry, Formula):
        return entry.text
    return f"'{entry}'" if isinstance(entry, str) else f"{entry:g}"


class MatrixSettings(CostSettings):
    wording = Wording(
        loss_title="Loss in the unit of the cost matrix",
        loss_phrase="a cost of {} (in the unit of the cost matrix)",
        pct_loss="%loss is the extra cost of the mistakes as a percentage of the extra cost if"
        " every row were wrong.",
    )

    model: Literal["matrix"] = "matrix"
    fn: float | str
    fp: float | str
    tp: float | str = 0.0
    tn: float | str = 0.0

    @field_validator(*OUTCOMES, mode="before")
    @classmethod
    def _number_or_text(cls, cost: Any) -> Any:
        if isinstance(cost, int | float) and not abs(cost) <= LARGEST_COST:
            raise ValueError(f"Give a number between -{LARGEST_COST:g} and {LARGEST_COST:g}")
        if not isinstance(cost, int | float | str) or cost == "":
            raise ValueError("Give one number, the name of one column, or a formula")
        return cost

    @property
    def texts(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(cost for cost in self._entries() if isinstance(cost, str)))

    def models(
        self,
        cost_columns: pd.DataFrame,
        amount: str | None,
        y: np.ndarray,
        weights: Floats | None = None,
    ) -> tuple[CostModel, ...]:
        entries = (
            Formula(cost) if isinstance(cost, str) and cost not in cost_columns else cost
            for cost in self._entries()
        )
        return (MatrixCost(*entries),)

    def _entries(self) -> tuple[float | str, ...]:
        return self.fn, self.fp, self.tp, self.tn
