"""The tables of scores, laid out as the paper's Table 2, and the tables of what was run."""

import math
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from adacost_bench.formatting.text import ABSENT, amount, fixed, listed
from adacost_bench.report import wording
from adacost_bench.report.cases import MEAN, Case, setting_text
from adacost_bench.report.findings import Findings
from adacost_bench.report.summary import CELL
from adacost_bench.report.table import Bold, Row, Table
from adacost_bench.report.wording import dataset_name
from adacost_bench.store.results import Run

_PAPER_LETTERS = {"adacost": "C", "adaboost": "B", "cripper": "P"}
_LEAST = "the least loss of the row, before rounding"
_UNITS = {
    "ratio": "Loss in false alarms, each of which costs 1",
    "fraud": "Money lost, in the currency of the amounts",
    "matrix": "Loss in the unit of the cost matrix",
    "squared-error": "Sum of squared errors",
}


def pct_loss_table(findings: Findings) -> Table:
    """The main table: %loss, and the subject's differences from its baselines."""
    run, subject, baselines = findings.run, findings.subject, findings.baselines
    decimals = decimals_for(findings)
    letters = _letters(findings)

    def cells(case: Case) -> Row:
        loss = case.scores["pct_loss"]
        ours, is_mean = loss.get(subject, math.nan), case.setting == MEAN
        return [
            *_scores(findings, case, "pct_loss", lambda value: fixed(value, decimals)),
            *(difference(ours, loss.get(b, math.nan), decimals, int(is_mean)) for b in baselines),
        ]

    names = [f"({letters[subject]}-{letters[baseline]})(%)" for baseline in baselines]
    notes = [wording.pct_loss_meaning(run)]
    if baselines:
        legend = listed(f"{letter} is {label}" for label, letter in letters.items())
        notes.append(
            f"{legend}. {names[0]} is the difference in points and, in brackets, as a percentage"
            f" of {letters[baselines[0]]}."
        )
    notes += _undefined(findings, "pct_loss", "No %loss", "its denominator is 0 or less")
    title = f"Percentage cumulative loss (%loss): {run.name}"
    return _by_case(findings, title, [*run.algorithms, *names], cells, notes)


def loss_table(findings: Findings) -> Table:
    """The loss in the cost model's own unit, beside that of needing no model."""
    run = findings.run
    trivial = {"flag-none": "loss_flag_none", "flag-all": "loss_flag_all"} if decides(run) else {}
    trivial = {name: it for name, it in trivial.items() if name not in run.algorithms.values()}

    def cells(case: Case) -> Row:
        without_model = (amount(case.scores[column].max()) for column in trivial.values())
        return [*_scores(findings, case, "loss", amount), *without_model]

    notes = ["Summed over the test rows of all splits, and averaged over any repeats."]
    header = [*run.algorithms, *trivial]
    return _by_case(findings, _UNITS[run.cost_model], header, cells, notes, means=False)


def savings_table(findings: Findings) -> Table:
    def cells(case: Case) -> Row:
        return _scores(findings, case, "savings", lambda value: fixed(100 * value))

    notes = [
        "The share saved of the loss of flagging none or flagging all, whichever loses less."
        " Below 0, the model is worse than that.",
        *_undefined(findings, "savings", "No savings", "flagging none or all loses 0 or less"),
    ]
    header = list(findings.run.algorithms)
    return _by_case(findings, "Savings (%)", header, cells, notes, bold_means="the most saved")


def flagged_table(findings: Findings) -> Table:
    def cells(case: Case) -> Row:
        shares = case.scores["flagged"]
        return [fixed(100 * shares.get(label, math.nan)) for label in findings.run.algorithms]

    run = findings.run
    never = "An amount up to the overhead is never flagged, not even by flag-all."
    notes = [never] if run.cost_model == "fraud" else []
    return _by_case(findings, "Test rows flagged (%)", list(run.algorithms), cells, notes)


def choices_table(findings: Findings) -> Table | None:
    """What the algorithms that choose for themselves chose, if there are any."""
    run, splits = findings.run, findings.splits
    chosen = splits[splits["choice"].fillna("") != ""]
    groups: dict[str, list[Row]] = {}
    for (name, setting, label), rows in chosen.groupby(CELL, sort=False, dropna=False):
        where = [dataset_name(run.datasets[name]), wording.setting_name(run, setting_text(setting))]
        for n, (choice, count) in enumerate(Counter(rows["choice"]).most_common()):
            start = ["", "", ""] if n else [*where, label]
            groups.setdefault(name, []).append([*start, f"{count} of {len(rows)}", choice])
    if not groups:
        return None
    header = ["Data set", "Setting", "Algorithm", "Splits", "Choice"]
    notes = ["Each choice was made on the training rows alone.", *wording.data_notes(run)]
    return Table("Choices by split", header, list(groups.values()), notes, left=(0, 1, 2, 4))


def datasets_table(run: Run) -> Table:
    rows = [
        [
            dataset_name(info),
            f"{info.rows:,}",
            ABSENT if info.positives is None else f"{info.positives:,}",
            f"{info.features:,}",
            info.split,
        ]
        for info in run.datasets.values()
    ]
    header = ["Data set", "Rows", "Positives", "Features", "Split"]
    return Table("Data sets", header, [rows], wording.data_notes(run), left=(0, 4))


def algorithms_table(findings: Findings) -> Table:
    rows = []
    for label, name in findings.algorithms.items():
        fits = findings.splits[findings.splits["algorithm"] == label]
        rounds, skipped = fits["rounds"], fits["skipped_rounds"]
        row = [label, name, f"{rounds.max():,}", fixed(100 * skipped.sum() / rounds.sum())]
        rows.append([*row, fixed(fits["cpu_seconds"].sum())])
    header = ["Label", "Algorithm", "Rounds", "Rounds skipped (%)", "CPU seconds"]
    notes = ["CPU seconds are those of fitting, summed over all data sets, settings and splits."]
    notes += wording.synthetic_note(findings.run.datasets.values())
    return Table("Algorithms", header, [rows], notes, left=(0, 1))


def difference(ours: float, theirs: float, decimals: int = 1, percent_decimals: int = 0) -> str:
    """Such as "-0.4 (-25)": in points, and as a percentage of `theirs`."""
    if math.isnan(gap := ours - theirs):
        return ABSENT
    percent = 100 * gap / theirs if theirs > 0 else math.nan if gap else 0
    return f"{fixed(gap, decimals)} ({fixed(percent, percent_decimals)})"


def decides(run: Run) -> bool:
    return run.cost_model != "squared-error"


def decimals_for(findings: Findings) -> int:
    """One, as in the paper, unless the losses are so small that it would hide their differences."""
    least = np.array([case.scores["pct_loss"].min() for case in findings.cells])
    least = least[least > 0]
    return min(max(1, 1 - math.floor(math.log10(np.median(least)))), 4) if least.size else 1


def _by_case(
    findings: Findings,
    title: str,
    header: Row,
    cells: Callable[[Case], Row],
    notes: Sequence[str],
    means: bool = True,
    bold_means: str = _LEAST,
) -> Table:
    """A group of rows for each data set: one for each setting, then their mean."""
    run = findings.run
    setting_name = wording.SETTING_NAMES.get(run.cost_model)
    groups = []
    for dataset in findings.datasets:
        rows = []
        for n, case in enumerate(dataset.all if means else dataset.settings):
            setting = ["μ" if case.setting == MEAN else case.setting] if setting_name else []
            rows.append(["" if n else dataset_name(dataset.info), *setting, *cells(case)])
        groups.append(rows)
    if means and any(dataset.overall.setting == MEAN for dataset in findings.datasets):
        notes = [*notes, f"μ is the {wording.setting_name(run, MEAN)}."]
    if not groups:
        notes = ["There are no results."]
    header = ["Data set", *filter(None, [setting_name]), *header]
    return Table(title, header, groups, [*notes, *wording.data_notes(run)], bold_means=bold_means)


def _scores(findings: Findings, case: Case, column: str, show: Callable[[float], str]) -> Row:
    values = case.scores[column].dropna()
    best = values.max() if column == "savings" else values.min()
    return [
        (Bold if len(values) > 1 and values[label] == best else str)(show(values[label]))
        if label in values
        else ABSENT
        for label in findings.run.algorithms
    ]


def _undefined(findings: Findings, column: str, what: str, why: str) -> list[str]:
    cases = [case for case in findings.cells if case.scores[column].isna().any()]
    names = "; ".join(wording.case_name(findings.run, case) for case in cases)
    return [f"{what} for {names}: {why}."] if cases else []


def _letters(findings: Findings) -> dict[str, str]:
    """The paper's letters for the paper's algorithms, and X, Y and Z for any others."""
    letters: dict[str, str] = {}
    spare = iter("XYZ")
    for label in filter(None, [findings.subject, *findings.baselines]):
        letter = _PAPER_LETTERS.get(findings.algorithms[label])
        letters[label] = letter if letter and letter not in letters.values() else next(spare)
    return letters
