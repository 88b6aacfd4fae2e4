"""Rows and money by class and action, and the probabilities at which each action is cheapest."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from adacost_bench.base.arrays import Floats
from adacost_bench.costs.cheapest import probability_range
from adacost_bench.formatting.text import amount, fixed, listed
from adacost_bench.report import wording
from adacost_bench.report.analysis.actions import Tally, classes_of
from adacost_bench.report.analysis.cases import Case
from adacost_bench.report.findings import Findings
from adacost_bench.report.table import Bold, Row, Table
from adacost_bench.store.results import DatasetInfo

_MAX_CELLS_READ_WHOLE = 100  # A larger confusion table comes after a list of its costliest cells.
_COSTLIEST_CELLS = 15
_MAX_CONSTANTS_SHOWN = 5
_QUANTILES_SHOWN = (0.1, 0.5, 0.9, 0.99)


def actions_frame(findings: Findings) -> pd.DataFrame | None:
    """actions.csv: a row for each algorithm, class and action that have any test row."""
    rows = [
        (
            *(info.name, case.setting, label, classes_of(info)[truth], info.actions[action]),
            *(tally.rows[truth, action], tally.loss[truth, action], info.synthetic),
        )
        for case in findings.cells
        for info in [case.dataset]
        for label in case.scores.index
        if (tally := findings.tally(case, label))
        for truth, action in np.argwhere(tally.rows)
    ]
    columns = ["dataset", "setting", "algorithm", "class", "action", "rows", "loss", "synthetic"]
    return pd.DataFrame(rows, columns=columns) if rows else None


def actions_tables(findings: Findings) -> list[Table]:
    """For each case with two classes: what every model did, and where each action is cheapest."""
    tables: list[Table] = []
    for case in findings.leading:
        if case.dataset.actions and not case.dataset.classes:
            tables += filter(None, [_by_action(findings, case), _ranges(findings, case.dataset)])
    return tables


def confusion_tables(findings: Findings) -> list[Table]:
    """For each case with many classes: those of the winner, and of the baseline."""
    tables = []
    for case in findings.leading:
        labels = dict.fromkeys(filter(None, [*case.best[:1], case.baseline]))
        for label in labels if case.dataset.classes else ():
            if tally := findings.tally(case, label):
                if tally.loss.size > _MAX_CELLS_READ_WHOLE:
                    tables.append(_costliest(findings, case, label, tally))
                tables += _confusion(findings, case, label, tally)
    return tables


def _by_action(findings: Findings, case: Case) -> Table | None:
    labels = [label for label in case.standings.index if label in findings.models]
    tallies = {label: tally for label in labels if (tally := findings.tally(case, label))}
    if not tallies:
        return None
    actions, groups = case.dataset.actions, []
    for label, tally in tallies.items():
        rows, loss = _with_totals(tally.rows), _with_totals(tally.loss)
        groups.append(
            [
                [
                    "" if action else label,
                    name,
                    *(_count(rows[truth, action]) for truth in (1, 0, -1)),
                    *(amount(loss[truth, action]) for truth in (1, 0, -1)),
                ]
                for action, name in enumerate([*actions, "all actions"])
            ]
        )
    header = ["Algorithm", "Action", "Positives", "Negatives", "Rows"]
    header += ["Loss on positives", "Loss on negatives", "Loss"]
    return Table(
        f"Rows and money by action: {wording.case_name(case)}",
        header,
        groups,
        [_constant_losses(case.dataset, next(iter(tallies.values()))), *_notes(findings)],
        left=(0, 1),
        label=f"{findings.run.name}-{case.dataset.name}-actions",
    )


def _ranges(findings: Findings, info: DatasetInfo) -> Table | None:
    if (grid := info.cost_grid) is None:
        return None
    shown = np.unique(np.round(np.multiply(_QUANTILES_SHOWN, len(grid.values) - 1)).astype(int))
    tables = np.array(grid.tables)[shown]
    ranges = {name: probability_range(tables, index) for index, name in enumerate(info.actions)}
    actions = sorted(ranges, key=lambda name: np.mean(ranges[name]))  # From mild to drastic.
    rows = [
        [
            *([amount(grid.values[at])] if grid.column else []),
            *(_span(ranges[name][0][row], ranges[name][1][row]) for name in actions),
        ]
        for row, at in enumerate(shown)
    ]
    return Table(
        f"The cheapest action, by the chance of a positive (%): {wording.dataset_name(info)}",
        [*filter(None, [grid.column]), *actions],
        [rows],
        [wording.cost_grid_note(grid), *wording.data_notes(findings.run)],
        left=(),
        label=f"{findings.run.name}-{info.name}-cheapest",
    )


def _confusion(findings: Findings, case: Case, label: str, tally: Tally) -> list[Table]:
    """One table in money, and the same in rows. A cell that has no rows is blank."""
    info = case.dataset
    order = list(range(len(info.actions)))
    if set(info.actions) == set(info.classes):  # The right answers then lie on the diagonal.
        order = [info.actions.index(name) for name in info.classes]
    counts = _with_totals(tally.rows[:, order])
    money = _with_totals(tally.loss[:, order])
    is_costliest = np.pad(money[:-1, :-1] == tally.loss.max(), (0, 1)) & (money > 0)

    def table(name: str, values: Floats, shown: Callable[[float], str]) -> Table:
        def cell(truth: int, action: int) -> str:
            text = shown(values[truth, action]) if counts[truth, action] else ""
            return Bold(text) if is_costliest[truth, action] else text

        *rows, totals = (
            [class_name, *(cell(truth, action) for action in range(len(order) + 1))]
            for truth, class_name in enumerate([*info.classes, "All classes"])
        )
        return Table(
            f"{name} by true class and action: {label} on {wording.case_name(case)}",
            ["True class", *(info.actions[action] for action in order), "All actions"],
            [rows, [totals]],
            [_constant_losses(info, tally), *_notes(findings)],
            bold_means="the cell that cost most",
            label=f"{findings.run.name}-{info.name}-{label}-confusion-{name.lower()}",
        )

    return [table("Loss", money, amount), table("Rows", counts, _count)]


def _costliest(findings: Findings, case: Case, label: str, tally: Tally) -> Table:
    info, whole = case.dataset, tally.loss.clip(0).sum()
    cells = sorted(map(tuple, np.argwhere(tally.loss > 0)), key=lambda cell: -tally.loss[cell])
    rows: list[Row] = [
        [
            info.classes[truth],
            info.actions[action],
            _count(tally.rows[truth, action]),
            amount(tally.loss[truth, action]),
            fixed(100 * tally.loss[truth, action] / whole),
        ]
        for truth, action in cells[:_COSTLIEST_CELLS]
    ]
    return Table(
        f"What cost most: {label} on {wording.case_name(case)}",
        ["True class", "Action", "Rows", "Loss", "Share of the loss (%)"],
        [rows],
        _notes(findings),
        left=(0, 1),
        label=f"{findings.run.name}-{info.name}-{label}-costliest",
    )


def _constant_losses(info: DatasetInfo, tally: Tally) -> str:
    cheapest = np.argsort(tally.constant_losses, kind="stable")[:_MAX_CONSTANTS_SHOWN]
    losses = listed(
        f"'{info.actions[action]}' would lose {amount(tally.constant_losses[action])}"
        for action in cheapest
    )
    return f"Given to every row, {losses}."


def _notes(findings: Findings) -> list[str]:
    run = findings.run
    return [wording.TOTALS_MEANING, *wording.loss_units(run), *wording.data_notes(run)]


def _with_totals(cells: Floats) -> Floats:
    """With a last row and a last column of sums."""
    rows = np.vstack([cells, cells.sum(axis=0)])
    return np.column_stack([rows, rows.sum(axis=1)])


def _count(rows: float) -> str:
    """Weights, repeats and means over settings make fractions of a row."""
    return f"{rows:.2g}" if rows < 10 else fixed(rows, 0)


def _span(low: float, high: float) -> str:
    return f"{100 * low:z.3g} to {100 * high:.3g}" if low < high else "never"
