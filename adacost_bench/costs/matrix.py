"""The cost model `matrix`: each of the four costs is a number, a column or a formula."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

import pandas as pd
from pydantic import BeforeValidator

from adacost_bench.base.stored import stored
from adacost_bench.costs.base import LARGEST_COST, CostModel, CostSettings, LabelledRows, Wording
from adacost_bench.costs.table import OUTCOMES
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
        return dict(zip(OUTCOMES, map(expression_of, self._entries()), strict=True))

    def describe(self) -> str:
        costs = map(shown, self._entries())
        return f"Costs: {listed(map(' '.join, zip(_MEANINGS, costs, strict=True)))}."

    def _entries(self) -> tuple[Entry, ...]:
        return self.fn, self.fp, self.tp, self.tn


def expression_of(entry: Entry) -> Expression:
    if isinstance(entry, Formula):
        return entry.expression
    return Column(entry) if isinstance(entry, str) else entry


def shown(entry: Entry) -> str:
    if isinstance(entry, Formula):
        return entry.text
    return f"'{entry}'" if isinstance(entry, str) else f"{entry:g}"


def entry_of(cost: float | str, columns: pd.DataFrame) -> Entry:
    return Formula(cost) if isinstance(cost, str) and cost not in columns else cost


def number_or_text(cost: Any) -> Any:
    if isinstance(cost, int | float) and not abs(cost) <= LARGEST_COST:
        raise ValueError(f"Give a number between -{LARGEST_COST:g} and {LARGEST_COST:g}")
    if not isinstance(cost, int | float | str) or cost == "":
        raise ValueError("Give one number, the name of one column, or a formula")
    return cost


Cost = Annotated[float | str, BeforeValidator(number_or_text)]  # An entry as a config gives it.


class MatrixSettings(CostSettings):
    wording = Wording(
        loss_title="Loss in the unit of the cost matrix",
        loss_phrase="a cost of {} (in the unit of the cost matrix)",
        pct_loss="%loss is the extra cost of the mistakes as a percentage of the extra cost if"
        " every row were wrong.",
    )

    model: Literal["matrix"] = "matrix"
    fn: Cost
    fp: Cost
    tp: Cost = 0.0
    tn: Cost = 0.0

    @property
    def texts(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(cost for cost in self._entries() if isinstance(cost, str)))

    def models(self, rows: LabelledRows) -> tuple[CostModel, ...]:
        return (MatrixCost(*(entry_of(cost, rows.cost_columns) for cost in self._entries())),)

    def _entries(self) -> tuple[float | str, ...]:
        return self.fn, self.fp, self.tp, self.tn
