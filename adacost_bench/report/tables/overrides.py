"""The rows that each override decides, and the money that it saves or costs."""

import pandas as pd

from adacost_bench.formatting.text import amount
from adacost_bench.losses.overrides import FIGURES, total_name
from adacost_bench.policies.rules import Rule, RuleOptions
from adacost_bench.report import wording
from adacost_bench.report.analysis.cases import Case
from adacost_bench.report.findings import Findings
from adacost_bench.report.table import Table


def overrides_frame(findings: Findings) -> pd.DataFrame | None:
    """overrides.csv: a row for each algorithm and override."""
    rows = [
        (
            *(case.dataset.name, case.setting, label, rule.label, rule.action),
            *(*_figures(findings, case, label, index), case.dataset.synthetic),
        )
        for case in findings.cells
        for label in case.scores.index
        for index, rule in enumerate(_rules(findings))
    ]
    columns = ["dataset", "setting", "algorithm", "override", "action", *FIGURES, "synthetic"]
    return pd.DataFrame(rows, columns=columns) if rows else None


def overrides_table(findings: Findings) -> Table | None:
    """Beside the best algorithm, and beside the baseline."""
    groups = [
        [
            [
                "" if index else wording.case_name(case),
                "" if index else label,
                *(rule.label, rule.action),
                *map(amount, _figures(findings, case, label, index)),
            ]
            for index, rule in enumerate(_rules(findings))
        ]
        for case in findings.leading
        for label in dict.fromkeys(filter(None, [*case.best[:1], case.baseline]))
    ]
    if not any(groups):
        return None
    notes = [
        "Rows are the test rows that an override is the first to match. They were decided again"
        " without it: Changed counts those that then get another action, and Saved is how much"
        " more is then lost in all. A negative figure is what the override costs.",
        *wording.loss_units(findings.run),
        *wording.data_notes(findings.run),
    ]
    return Table(
        "What each override saves or costs",
        ["Data set", "Algorithm", "Override", "Action", "Rows", "Changed", "Saved"],
        groups,
        notes,
        left=(0, 1, 2, 3),
        label=f"{findings.run.name}-overrides",
    )


def _rules(findings: Findings) -> list[Rule]:
    return [RuleOptions(**keys).rule for keys in findings.run.config.get("overrides", ())]


def _figures(findings: Findings, case: Case, label: str, index: int) -> list[float]:
    """For one pass over the test rows, and as the mean of the settings if there are several."""
    table, settings = findings.run.table, [part.fits["setting"].iloc[0] for part in case.parts]
    own = table["final"] & (table["dataset"] == case.dataset.name) & (table["algorithm"] == label)
    own &= table["setting"].astype(float).isin(settings)
    sums = table.loc[own, [total_name(index, figure) for figure in FIGURES]].sum()
    return list(sums / (len(settings) * case.dataset.repeats))
