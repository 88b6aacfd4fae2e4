"""What one more reviewer is worth: savings under larger limits on flags, or on each action."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from adacost_bench.formatting.text import ABSENT, amount, counted
from adacost_bench.report import wording
from adacost_bench.report.analysis.actions import budgets_of, place_worths
from adacost_bench.report.analysis.cases import Case
from adacost_bench.report.analysis.days import Days, budget_a_day
from adacost_bench.report.findings import Findings
from adacost_bench.report.table import Table

_STEPS = np.outer(10 ** np.arange(9), [1, 2, 5]).ravel()
_MAX_STEPS = 7


@dataclass(frozen=True)
class Capacity:
    case: Case
    label: str
    days: Days
    budget: float | None  # In flags a day.

    def gain(self, more_flags: float) -> float:
        """A day, over the budget or, without one, over flagging none."""
        before, after = self.days.saved_with(np.add(self.budget or 0, [0, more_flags]))
        return float(after - before)

    @property
    def room(self) -> float:
        """How many more flags the busiest day had a use for."""
        return self.days.capacities[-1] - (self.budget or 0)

    def sentences(self) -> list[str]:
        days = self.days
        now = (
            f"{self.label} saves {amount(days.saved)} a day against"
            f" {wording.doing_nothing(self.case)}, with {amount(days.flags)} flags in a mean day."
        )
        if self.budget is None:
            return [now, *self._without_budget()]
        if self.room <= 0:
            return [now, "No day used up the budget, so one more reviewer would save nothing."]
        # A reviewer's pace is not known. This is a round number near half of the budget.
        step = int(_STEPS[np.abs(np.log(_STEPS / (self.budget / 2))).argmin()])
        return [
            now,
            f"One more reviewer who checks {counted(step, 'flag')} a day would"
            f" {_outcome(self.gain(step))}. Lifting the limit altogether would"
            f" {_outcome(self.gain(self.room))}.",
        ]

    def table(self, findings: Findings) -> Table:
        base = self.budget or 0
        steps = [*[0] * (self.budget is not None), *self._steps(), math.inf]
        rows = [
            [
                "no limit" if math.isinf(step) else amount(base + step),
                amount(float(self.days.saved_with(base + step))),
                *self._against_budget(step),
            ]
            for step in steps
        ]
        header = ["Limit on flags a day", "Saved a day"]
        if self.budget is not None:
            header += ["More flags a day", "More saved a day", "More saved in all test days"]
        notes = [
            f"What {self.label} would have saved against {wording.doing_nothing(self.case)} in"
            f" {counted(len(self.days.by_day), 'test day')}, if each day's flags had gone to the"
            " rows of greatest expected saving. The cost of each flag is already taken off.",
            *self._budget_note(findings),
            f"{wording.costs(self.case.dataset).loss_title}.",
            *wording.data_notes(findings.run),
        ]
        title = f"Savings by the limit on flags: {wording.case_name(self.case)}"
        return Table(title, header, [rows], notes, left=())

    def _budget_note(self, findings: Findings) -> list[str]:
        budgets = budgets_of(findings.run)
        if all(budget["per"] == "day" and not budget.get("share") for budget in budgets):
            return []
        return ["The budget is spread evenly over the days here, so the run's own savings differ."]

    def _steps(self) -> list[int]:
        """Round numbers of further flags, in proportion to the budget or to the busiest day."""
        smallest = self.budget / 20 if self.budget else self.room / 200
        return [step for step in _STEPS.tolist() if smallest <= step < self.room][:_MAX_STEPS]

    def _against_budget(self, step: float) -> list[str]:
        if self.budget is None:
            return []
        if not step:
            return ["the budget", "", ""]
        gain = self.gain(step)
        more = "" if math.isinf(step) else f"+{step:,}"
        return [more, amount(gain), amount(gain * len(self.days.by_day))]

    def _without_budget(self) -> list[str]:
        curve, saved = self.days.curve, self.days.saved
        if saved <= 0 or curve.max() < 0.9 * saved:
            return []
        half, most = (
            int(self.days.capacities[np.argmax(curve >= part * saved)]) for part in (0.5, 0.9)
        )
        return [
            f"A limit of {counted(half, 'flag')} a day would keep half of that, and a limit of"
            f" {most:,} would keep 90%."
        ]


def capacities(findings: Findings) -> list[Capacity]:
    """Of the best algorithm that is a model, in each case that has dates and two actions."""
    found = []
    for case, by_label in findings.days.items():
        label = min(by_label, key=lambda label: label not in findings.models)
        days = by_label[label]
        if days.curve.size:
            found.append(Capacity(case, label, days, budget_a_day(findings.run, case, days)))
    return found


def budgets_table(findings: Findings) -> Table | None:
    """What one more place under each budget is worth to each model."""
    run, groups = findings.run, []
    for case in (case.middle for case in findings.leading):
        rows = [
            [
                label,
                _limit(worth.budget),
                amount(worth.saved),
                amount(worth.expected) if _gives_probabilities(findings, case, label) else ABSENT,
            ]
            for label in case.standings.index
            if label in findings.models
            for worth in place_worths(run, case.cell(label))
        ]
        groups.append([["" if n else wording.case_name(case), *row] for n, row in enumerate(rows)])
    if not any(groups):
        return None
    notes = [
        "The test rows were decided again with one more place in each period of one budget. Saved"
        " is what that place saved in a mean period, after the action's own cost. Expected is"
        " the same by the model's probabilities, and depends less on luck.",
        *wording.loss_units(run),
        *wording.data_notes(run),
    ]
    return Table(
        "What one more place under each budget is worth",
        ["Data set", "Algorithm", "Budget", "Saved", "Expected"],
        [group for group in groups if group],
        notes,
        left=(0, 1, 2),
        label=f"{run.name}-budgets",
    )


def place_sentences(findings: Findings, case: Case, label: str) -> list[str]:
    sentences = []
    for worth in place_worths(findings.run, case.middle.cell(label)):
        per = worth.budget["per"]
        each = "" if per == "table" else f" a {per}"
        action = f"'{worth.budget['action']}'" if "action" in worth.budget else "flag"
        outcome = f"{'lost' if worth.saved < 0 else 'saved'} {amount(abs(worth.saved))}{each}"
        if not (worth.saved or worth.expected):
            outcome = "saved nothing"
        elif _gives_probabilities(findings, case, label):
            outcome += f" (expected saving: {amount(worth.expected)})"
        sentences.append(f"One more {action}{each} would have {outcome}.")
    return sentences


def _gives_probabilities(findings: Findings, case: Case, label: str) -> bool:
    return findings.scores_rows(label) and not math.isnan(case.scores.at[label, "brier"])


def _limit(budget: dict[str, Any]) -> str:
    """Such as "review: 20 a day"."""
    size = f"{budget['flags']:,}" if budget.get("flags") else f"{100 * budget['share']:.4g}%"
    return f"{budget.get('action', 'flags')}: {size} a {budget['per']}"


def _outcome(gain: float) -> str:
    if gain == 0:
        return "save nothing more"
    return f"{'save' if gain > 0 else 'lose'} {amount(abs(gain))} more a day"
