"""The cost model `random-matrix`, after Domingos (1999). The actions are the classes."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import Field

from adacost_bench.base.stored import stored
from adacost_bench.base.task import Task
from adacost_bench.costs.actions import ActionCosts
from adacost_bench.costs.base import CostModel, CostSettings, LabelledRows, Wording

MAX_RIGHT_COST = 1000
MAX_WRONG_COST = 2000  # Between two classes that are equally common.


@stored("cost.random-matrix")
@dataclass(frozen=True)
class RandomMatrix(ActionCosts):
    name = "random-matrix"
    draw: int = 1

    @property
    def setting(self) -> float:
        return float(self.draw)

    def describe(self) -> str:
        return f"The costs are random matrix {self.draw}, in which missing a rare class costs most."


class RandomMatrixSettings(CostSettings):
    wording = Wording(
        loss_title="Loss in the unit of the random matrices",
        loss_phrase="a cost of {} (in the unit of the random matrices)",
        pct_loss="%loss is the extra cost over the cheapest answers, as a percentage of the extra"
        " cost if every row got its dearest answer.",
        setting_key="draw",
        setting_name="draw",
        setting_phrase="draw {}",
        mean_phrase="mean over the draws",
        averages_settings=True,
    )

    model: Literal["random-matrix"] = "random-matrix"
    draws: int = Field(default=20, ge=1, le=1000)
    right_answers: Literal["random", "free"] = "random"

    @property
    def task(self) -> Task:
        return Task.MANY_CLASSES

    def models(self, rows: LabelledRows) -> tuple[CostModel, ...]:
        counts = np.bincount(rows.y, rows.weights, len(rows.classes))
        limits = MAX_WRONG_COST * counts[:, None] / counts  # By answer, and then by truth.
        np.fill_diagonal(limits, MAX_RIGHT_COST if self.right_answers == "random" else 0)
        matrices = []
        for draw in range(1, self.draws + 1):
            # numpy promises never to change this generator's stream.
            costs = np.random.RandomState(draw).uniform(0, limits)
            entries = tuple(map(tuple, costs.tolist()))
            matrices.append(RandomMatrix(rows.classes, entries, labels=rows.labels, draw=draw))
        return tuple(matrices)
