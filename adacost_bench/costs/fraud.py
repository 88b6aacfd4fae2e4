"""The cost model `fraud`: formula (12) of the AdaCost paper."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from adacost_bench.base.arrays import BoolArray, Floats
from adacost_bench.base.errors import InputError
from adacost_bench.base.stored import stored
from adacost_bench.costs.base import (
    LARGEST_COST,
    CostModel,
    CostSettings,
    LabelledRows,
    OneOrMoreSettings,
    Wording,
)
from adacost_bench.costs.table import CostTable
from adacost_bench.formulas.expression import Column, CostColumns, Expression, apply


@stored("cost.fraud")
@dataclass(frozen=True)
class FraudCost(CostModel):
    """A missed fraud costs its amount, and any flag costs the overhead."""

    name = "fraud"
    overhead: float
    amount: str = "amount"

    @property
    def setting(self) -> float:
        return self.overhead

    def expressions(self) -> dict[str, Expression]:
        at_stake = apply("max", Column(self.amount), 0.0)  # A refund costs nothing.
        # An amount up to the overhead is always authorised, so no decision changes its cost.
        return {
            "fn": at_stake,
            "fp": apply("*", self.overhead, apply(">", at_stake, self.overhead)),
            "tp": apply("min", at_stake, self.overhead),
        }

    def describe(self) -> str:
        return (
            f"A missed positive costs its '{self.amount}', and a flag costs {self.overhead:g}, so "
            f"no row of {self.overhead:g} or less is flagged."
        )

    def reference_excess(
        self, costs: CostTable, y: np.ndarray, weights: Floats | None = None
    ) -> float:
        """Maximal loss less least loss, so that flagging nothing scores 100."""
        of_frauds = None if weights is None else weights[y]
        return super().reference_excess(costs[y], y[y], of_frauds)

    def refunds(self, table: CostColumns) -> int:
        return int((np.asarray(table[self.amount]) < 0).sum())

    def settled_rows_warning(self, never: BoolArray, always: BoolArray) -> str:
        if never.all():
            return "flagging nothing is always best: no amount is above the overhead."
        # Some small amounts are expected, and the model lets them through by definition.
        return super().settled_rows_warning(never, always) if always.all() else ""


class FraudSettings(CostSettings):
    reads_amount = True
    wording = Wording(
        loss_title="Money lost, in the currency of the amounts",
        loss_phrase="a loss of {} (in the currency of the amounts)",
        pct_loss="%loss is the money lost beyond what perfect decisions lose, scaled so that"
        " flagging none scores 100. A missed fraud costs its amount and a flag costs the overhead.",
        setting_key="overhead",
        setting_name="overhead",
        setting_phrase="overhead {}",
        mean_phrase="mean over overheads",
        flags_note="An amount up to the overhead is never flagged, not even by flag-all.",
    )

    model: Literal["fraud"] = "fraud"
    overhead: OneOrMoreSettings[Annotated[float, Field(ge=0, le=LARGEST_COST)]]

    def models(self, rows: LabelledRows) -> tuple[CostModel, ...]:
        if rows.amount is None:
            raise InputError(
                "The fraud cost model needs amounts, and this data set has none.",
                "Add amount: COLUMN to the file's entry under datasets, or use the model ratio.",
            )
        return tuple(FraudCost(overhead, rows.amount) for overhead in self.overhead)
