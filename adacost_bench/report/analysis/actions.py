"""What became of the test rows by class and action, and what the budgets held back."""

from dataclasses import astuple, dataclass
from typing import Any

import numpy as np

from adacost_bench.base.arrays import Floats
from adacost_bench.base.task import BINARY_CLASSES
from adacost_bench.costs import COST_MODELS
from adacost_bench.store.results import Cell, DatasetInfo, Run


def classes_of(info: DatasetInfo) -> tuple[str, ...]:
    return info.classes or BINARY_CLASSES


def is_yes_or_no(info: DatasetInfo) -> bool:
    return has_positives(info) and len(info.actions) <= 2


def has_positives(info: DatasetInfo) -> bool:
    return not (info.classes or COST_MODELS[info.cost_model].regression)


def has_flags(info: DatasetInfo) -> bool:
    """A flag is any action but the first, which among many classes has to be a default."""
    return has_positives(info) or info.default is not None


def budgets_of(run: Run) -> list[dict[str, Any]]:
    """The keys of each of the config's budgets."""
    given = run.config.get("budget") or []
    return given if isinstance(given, list) else [given]


def first_free_action(run: Run, info: DatasetInfo) -> str | None:
    """The one whose loss is `loss_flag_none`. None where the config names no actions."""
    limited = {budget.get("action") for budget in budgets_of(run)}
    return next((action for action in info.actions if action not in limited), None)


@dataclass(frozen=True, eq=False)
class Tally:
    """One algorithm's totals over the test rows, averaged over any repeats."""

    rows: Floats  # (classes, actions), as is `loss`.
    loss: Floats
    constant_losses: Floats  # For each action, the loss if every row got it.

    @classmethod
    def added(cls, parts: list["Tally"], over: float) -> "Tally":
        by_field = zip(*map(astuple, parts), strict=True)
        return cls(*(np.sum(arrays, axis=0) / over for arrays in by_field))


def tally_of(run: Run, cell: Cell) -> Tally | None:
    """None where the config names no actions."""
    info, splits = run.datasets[cell[0]], []
    for _, answers in run.answers(cell) if info.actions else ():
        assert answers.rows_by_outcome is not None
        assert answers.loss_by_outcome is not None
        assert answers.constant_losses is not None
        splits.append(
            Tally(answers.rows_by_outcome, answers.loss_by_outcome, answers.constant_losses)
        )
    return Tally.added(splits, info.repeats) if splits else None


@dataclass(frozen=True)
class PlaceWorth:
    """What one more place under a budget saves in a period, with the other budgets as they are."""

    budget: dict[str, Any]
    saved: float  # On the test rows' labels.
    expected: float  # By the model's own probabilities, which is less noisy.


def place_worths(run: Run, cell: Cell) -> list[PlaceWorth]:
    """Empty for a folder of an earlier format."""
    (dataset, setting, label), table = cell, run.table
    own = table["final"] & (table["dataset"] == dataset) & (table["algorithm"] == label)
    if setting is not None:
        own &= table["setting"] == setting
    worths = []
    for index, budget in enumerate(budgets_of(run)):
        columns = [f"budget.{index}.{total}" for total in ("periods", "saved", "expected")]
        periods, saved, expected = table[own].reindex(columns=columns).sum()
        if periods:
            worths.append(PlaceWorth(budget, saved / periods, expected / periods))
    return worths
