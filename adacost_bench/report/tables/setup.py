"""What was run: its tables, and its config as YAML."""

from collections import Counter
from typing import Any

import yaml

from adacost_bench.formatting.text import ABSENT, fixed
from adacost_bench.report import wording
from adacost_bench.report.analysis.cases import setting_text
from adacost_bench.report.findings import Findings
from adacost_bench.report.summary import CELL
from adacost_bench.report.table import Row, Table
from adacost_bench.report.wording import dataset_name
from adacost_bench.store.results import DatasetInfo, Run


def choices_table(findings: Findings) -> Table | None:
    """What the algorithms that choose for themselves chose, if there are any."""
    run, splits = findings.run, findings.splits
    chosen = splits[splits["choice"].fillna("") != ""]
    groups: dict[str, list[Row]] = {}
    for (name, setting, label), rows in chosen.groupby(CELL, sort=False, dropna=False):
        info = run.datasets[name]
        where = [dataset_name(info), wording.setting_name(info, setting_text(setting))]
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
            _labels(info),
            f"{info.features:,}",
            info.split,
        ]
        for info in run.datasets.values()
    ]
    many = any(info.classes for info in run.datasets.values())
    header = ["Data set", "Rows", "Labels" if many else "Positives", "Features", "Split"]
    return Table("Data sets", header, [rows], wording.data_notes(run), left=(0, 4))


def _labels(info: DatasetInfo) -> str:
    if info.classes:
        return f"{len(info.classes)} classes"
    return ABSENT if info.positives is None else f"{info.positives:,}"


def algorithms_table(findings: Findings) -> Table:
    run, rows = findings.run, []
    for label, name in findings.algorithms.items():
        fits = findings.splits[findings.splits["algorithm"] == label]
        rounds, skipped = fits["rounds"], fits["skipped_rounds"]
        row = [label, name, f"{rounds.max():,}", fixed(100 * skipped.sum() / rounds.sum())]
        decides = [run.policies.get(label, "")] if run.policies else []
        rows.append([*row, fixed(fits["cpu_seconds"].sum()), *decides])
    header = ["Label", "Algorithm", "Rounds", "Rounds skipped (%)", "CPU seconds"]
    header += ["How it decides"] if run.policies else []
    notes = ["CPU seconds are those of fitting, summed over all data sets, settings and splits."]
    notes += [*wording.cost_blind_note(run), *wording.synthetic_note(run.datasets.values())]
    return Table("Algorithms", header, [rows], notes, left=(0, 1, 5))


def config_text(config: dict[str, Any]) -> str:
    text = yaml.dump(config, Dumper=_Dumper, sort_keys=False, allow_unicode=True)
    return f"# The config with every default. It runs as it is.\n{text}"


class _Dumper(yaml.SafeDumper):
    def text(self, value: str) -> Any:
        # PyYAML would leave `1e3` bare, which YAML 1.2 reads as a number.
        style = None if value[:1].isalpha() and value.isprintable() else '"'
        return self.represent_scalar("tag:yaml.org,2002:str", value, style)


_Dumper.add_representer(str, _Dumper.text)
