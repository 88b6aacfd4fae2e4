"""The tables of scores, laid out as the paper's Table 2."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from adacost_bench.formatting.text import ABSENT, amount, fixed, listed
from adacost_bench.report import wording
from adacost_bench.report.analysis.actions import has_flags
from adacost_bench.report.analysis.cases import MEAN, Case
from adacost_bench.report.findings import Findings
from adacost_bench.report.table import Bold, Row, Table

_PAPER_LETTERS = {"adacost": "C", "adaboost": "B", "cripper": "P"}
_BOLD_MEANS = "the least loss of the row, before rounding"


def pct_loss_table(findings: Findings) -> Table:
    """%loss and, as in the paper if the run reproduces it, AdaCost's lead over its rivals."""
    run, subject = findings.run, findings.subject
    rivals = findings.rivals if findings.reproduces_paper else []
    decimals = decimals_for(findings)
    letters = _letters(findings)

    def cells(case: Case) -> Row:
        loss = case.scores["pct_loss"]
        ours, is_mean = loss.get(subject, math.nan), case.setting == MEAN
        return [
            *_scores(findings, case, "pct_loss", lambda value: fixed(value, decimals)),
            *(difference(ours, loss.get(b, math.nan), decimals, int(is_mean)) for b in rivals),
        ]

    names = [f"({letters[subject]}-{letters[rival]})(%)" for rival in rivals]
    notes = [wording.pct_loss_meaning(run)]
    if rivals:
        legend = listed(f"{letter} is {label}" for label, letter in letters.items())
        notes.append(
            f"{legend}. {names[0]} is the difference in points and, in brackets, as a percentage"
            f" of {letters[rivals[0]]}."
        )
        notes += wording.unmatched_alpha_note(run, subject, rivals[0])
    notes += _undefined(findings, "pct_loss", "No %loss", "its denominator is 0 or less")
    title = f"Percentage cumulative loss (%loss): {run.name}"
    return _by_case(findings, "pct_loss", title, [*run.algorithms, *names], cells, notes)


def loss_table(findings: Findings) -> Table:
    """The loss in the cost model's own unit, beside that of needing no model."""
    run = findings.run
    named = any(info.actions for info in run.datasets.values())
    only_flags = wording.decides(run) and not named
    trivial = {"flag-none": "loss_flag_none", "flag-all": "loss_flag_all"} if only_flags else {}
    trivial = {
        name: column for name, column in trivial.items() if name not in run.algorithms.values()
    }

    def cells(case: Case) -> Row:
        columns = [case.reference] if named else trivial.values()
        without_model = (amount(case.scores[column].max()) for column in columns)
        return [*_scores(findings, case, "loss", amount), *without_model]

    units = wording.loss_units(run)
    title = units.pop().removesuffix(".") if len(units) == 1 else "Loss in each data set's unit"
    notes = [
        wording.TOTALS_MEANING,
        *units,
        *[wording.FLAG_ALL_MEANING] * only_flags,
    ]
    if named:
        notes.append("No model is the best single action, or under a budget the default.")
    header = [*run.algorithms, *(["No model"] if named else trivial)]
    return _by_case(findings, "loss", title, header, cells, notes, means=False)


def savings_table(findings: Findings) -> Table | None:
    if not wording.decides(findings.run):
        return None

    def cells(case: Case) -> Row:
        return _scores(findings, case, findings.savings_column, lambda value: fixed(100 * value))

    notes = [
        *wording.savings_notes(findings.run),
        *_undefined(findings, findings.savings_column, "No savings", "there is no loss to save"),
    ]
    header, best = list(findings.run.algorithms), "the most saved"
    return _by_case(findings, "savings", "Savings (%)", header, cells, notes, bold_means=best)


def flagged_table(findings: Findings) -> Table | None:
    if not all(map(has_flags, findings.run.datasets.values())):
        return None

    def cells(case: Case) -> Row:
        shares = case.scores["flagged"]
        return [fixed(100 * shares.get(label, math.nan)) for label in findings.run.algorithms]

    run = findings.run
    notes = wording.by_dataset(
        {k: wording.costs(info).flags_note for k, info in run.datasets.items()}
    )
    notes += wording.flags_meaning(run)
    title = "Test rows flagged (%)"
    return _by_case(findings, "flagged", title, list(run.algorithms), cells, notes)


def difference(ours: float, theirs: float, decimals: int = 1, percent_decimals: int = 0) -> str:
    """Such as "-0.4 (-25)": in points, and as a percentage of `theirs`."""
    if math.isnan(gap := ours - theirs):
        return ABSENT
    percent = 100 * gap / theirs if theirs > 0 else math.nan if gap else 0
    return f"{fixed(gap, decimals)} ({fixed(percent, percent_decimals)})"


def decimals_for(findings: Findings) -> int:
    """One, as in the paper, unless the losses are so small that it would hide their differences."""
    least = np.array([case.scores["pct_loss"].min() for case in findings.cells])
    least = least[least > 0]
    return min(max(1, 1 - math.floor(math.log10(np.median(least)))), 4) if least.size else 1


def _by_case(
    findings: Findings,
    name: str,
    title: str,
    header: Row,
    cells: Callable[[Case], Row],
    notes: Sequence[str],
    means: bool = True,
    bold_means: str = _BOLD_MEANS,
) -> Table:
    """A group of rows for each data set: one for each setting, then their mean."""
    run = findings.run
    setting_names = {wording.costs(info).setting_name for info in run.datasets.values()} - {""}
    setting_name = "Setting" if len(setting_names) > 1 else "".join(setting_names)
    groups = []
    for dataset in findings.datasets:
        rows = []
        for n, case in enumerate(dataset.all if means else dataset.settings):
            value = "μ" if case.setting == MEAN else wording.short_setting(case.setting)
            setting = [value] if setting_name else []
            rows.append(["" if n else wording.dataset_name(dataset.info), *setting, *cells(case)])
        groups.append(rows)
    if means and any(dataset.overall.setting == MEAN for dataset in findings.datasets):
        notes = [*notes, f"μ is the {wording.mean_phrase(run.datasets.values())}."]
    if not groups:
        notes = ["There are no results."]
    header = ["Data set", *filter(None, [setting_name]), *header]
    notes = [*notes, *wording.data_notes(run)]
    return Table(title, header, groups, notes, bold_means=bold_means, label=f"{run.name}-{name}")


def _scores(findings: Findings, case: Case, column: str, show: Callable[[float], str]) -> Row:
    values = case.scores[column].dropna()
    best = values.max() if column.startswith("savings") else values.min()
    return [
        (Bold if len(values) > 1 and values[label] == best else str)(show(values[label]))
        if label in values
        else ABSENT
        for label in findings.run.algorithms
    ]


def _undefined(findings: Findings, column: str, what: str, why: str) -> list[str]:
    cases = [case for case in findings.cells if case.scores[column].isna().any()]
    names = "; ".join(wording.case_name(case) for case in cases)
    return [f"{what} for {names}: {why}."] if cases else []


def _letters(findings: Findings) -> dict[str, str]:
    """The paper's letters for the paper's algorithms, and X, Y and Z for any others."""
    letters: dict[str, str] = {}
    spare = iter("XYZ")
    for label in filter(None, [findings.subject, *findings.rivals]):
        letter = _PAPER_LETTERS.get(findings.algorithms[label])
        letters[label] = letter if letter and letter not in letters.values() else next(spare)
    return letters
