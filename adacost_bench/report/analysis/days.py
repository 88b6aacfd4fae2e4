"""Dated test rows by day: losses and flags over time, and what a limit on flags would save."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from adacost_bench.base.arrays import Floats
from adacost_bench.losses.daily import CAPACITIES
from adacost_bench.report.analysis.actions import budgets_of, has_flags
from adacost_bench.report.analysis.cases import Case
from adacost_bench.splits import scheme_of
from adacost_bench.store.results import Run

_DAYS_IN = {"day": 1, "week": 7, "month": 365.25 / 12}


@dataclass(frozen=True, eq=False)
class Days:
    """One algorithm in one case. A day counts if it has any test row."""

    by_day: pd.DataFrame  # `loss`, `loss_flag_none` and `flags`, by date.
    # What is saved in a mean day under each of the first `CAPACITIES`. Only two actions have it.
    curve: Floats

    @property
    def saved(self) -> float:
        """In a mean day of the run itself, against flagging none."""
        return float((self.by_day["loss_flag_none"] - self.by_day["loss"]).mean())

    @property
    def flags(self) -> float:
        return float(self.by_day["flags"].mean())

    @property
    def capacities(self) -> Floats:
        """The last is enough for every flag that is expected to pay, on the busiest day."""
        return CAPACITIES[: len(self.curve)].astype(float)

    def saved_with(self, flags_a_day: ArrayLike) -> Floats:
        return np.interp(flags_a_day, self.capacities, self.curve)  # type: ignore[arg-type]


def days_of(run: Run, case: Case) -> dict[str, Days]:
    """Empty without dates, and for shuffled splits, which test only a part of each day."""
    if scheme_of(case.dataset.split_kind).shuffles or not has_flags(case.dataset):
        return {}
    found = {}
    for label in case.standings.index:
        frames, curves = [], []
        for _, answers in run.answers(case.cell(label)):
            if answers.days is None or not len(answers.days):
                return {}
            columns = {
                "loss": answers.daily_loss,
                "loss_flag_none": answers.daily_loss_flag_none,
                "flags": answers.daily_flags,
            }
            frames.append(pd.DataFrame(columns, pd.DatetimeIndex(answers.days)))
            curve = answers.saved_by_capacity
            curves.append(np.zeros(0) if curve is None else curve)
        if frames:
            by_day, longest = pd.concat(frames).groupby(level=0).sum(), max(map(len, curves))
            total = np.sum(
                [np.pad(curve, (0, longest - len(curve)), "edge") for curve in curves], axis=0
            )
            found[label] = Days(by_day, total / len(by_day))
    return found


def budget_a_day(run: Run, case: Case, days: Days) -> float | None:
    """The config's budget as flags in a mean day, if it has one and that limits all flags."""
    if not budgets_of(run) or len(case.dataset.actions) > 2:
        return None
    (budget,) = budgets_of(run)
    if budget.get("share"):
        rows = case.fits_of(case.best[0])["test_weight"].sum()
        return float(budget["share"] * rows / len(days.by_day))
    return budget["flags"] / _DAYS_IN.get(budget["per"], len(days.by_day) / case.splits)
