"""The cost model `ratio`: every row of a class costs the same."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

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
from adacost_bench.formulas.expression import Expression


@stored("cost.ratio")
@dataclass(frozen=True)
class RatioCost(CostModel):
    """A missed positive costs `ratio` times as much as a false alarm."""

    name = "ratio"
    ratio: float

    @property
    def setting(self) -> float:
        return self.ratio

    def expressions(self) -> dict[str, Expression]:
        return {"fn": self.ratio, "fp": 1.0}

    def describe(self) -> str:
        return f"A missed positive costs {self.ratio:g}, and a false alarm 1."


class RatioSettings(CostSettings):
    wording = Wording(
        loss_title="Loss in false alarms, each of which costs 1",
        loss_phrase="a cost of {} (a false alarm costs 1)",
        pct_loss="%loss is the cost of the mistakes as a percentage of the cost if every row were"
        " wrong. A missed positive costs R and a false alarm 1.",
        setting_key="ratio",
        setting_name="R",
        setting_phrase="R = {}",
        mean_phrase="mean over R",
        averages_settings=True,
    )

    model: Literal["ratio"] = "ratio"
    ratio: OneOrMoreSettings[Annotated[float, Field(gt=0, le=LARGEST_COST)] | Literal["balanced"]]

    def models(self, rows: LabelledRows) -> tuple[CostModel, ...]:
        ratios = (_balanced(rows) if ratio == "balanced" else ratio for ratio in self.ratio)
        return tuple(map(RatioCost, dict.fromkeys(ratios)))


def _balanced(rows: LabelledRows) -> float:
    """Negatives for each positive, so that the two classes cost the same in total."""
    negatives, positives = np.bincount(rows.y, rows.weights, minlength=2)
    if not (negatives and positives):
        raise InputError(
            "ratio: balanced needs both positive and negative rows.",
            "Check `target` and `positive`, or give the ratio as a number.",
        )
    return float(f"{negatives / positives:.12g}")  # The order of a sum must not change a setting.
