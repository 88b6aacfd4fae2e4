"""Everything under results/, from the shipped configs."""

import logging
import shutil
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from adacost_bench import report, runner
from adacost_bench.base.files import atomic, write_text
from adacost_bench.config import Experiment, load, shipped_configs
from adacost_bench.datasets.download import DataUnavailable
from adacost_bench.formatting.spreadsheet import write_csv
from adacost_bench.paper import (
    audit,
    claims_page,
    headlines,
    lecture,
    multiclass,
    real_costs,
    tables,
)
from adacost_bench.report.findings import Findings
from adacost_bench.report.publish import CONFIG, VERSIONS, republish
from adacost_bench.report.summary import summarise
from adacost_bench.report.table import Table, to_latex, to_markdown
from adacost_bench.runner.run import Progress
from adacost_bench.store.results import Run

logger = logging.getLogger(__name__)

SEEDS = [f"audit-seeds/{seed}" for seed in range(5)]
CHECKS = [f"checks/check-{name}" for name in ("uci", "dis", "boolean", "fraud", "real-costs")]
# The folders under results/, in the order of running. The paper's own experiments come first.
PARTS = [
    *("table2", "fraud", "audit", "audit-tuned", *SEEDS, *CHECKS),
    *("life-expectancy", "audit-fraud", "rivals", "real-costs"),
]
FIGURES = {
    "figure2": "table2/loss-ratio",
    "figure3": "fraud/loss-by-round",
    "figure4": "fraud/loss-ratio-by-month",
}


def reproduce(out: Path, jobs: int | None, progress: Progress) -> list[str]:
    """Run what `out` lacks and write every page. Returns the parts that could not be completed.

    Whatever depends on such a part is left as it was.
    """
    results = _Results(out)
    for part in PARTS:
        # Experiments overlap, and a job that an earlier one has finished is not run again.
        earlier = [out / done for done in results.complete]
        outcome = runner.run(
            _experiment(part), out / part, jobs=jobs, report=False, progress=progress, reuse=earlier
        )
        results.add(part, outcome.run)
    results.write_pages()
    multiclass.write(out / "multiclass")
    try:
        lecture.write(out / "lecture")
    except DataUnavailable:
        results.incomplete.append("lecture")
    return results.incomplete


def _shipped(name: str) -> Experiment:
    return load(str(shipped_configs()[name]))  # Not a file of that name in the working folder.


def _experiment(part: str) -> Experiment:
    if part in SEEDS:
        return replace(_shipped("audit-seeds"), seed=SEEDS.index(part))
    return _shipped(part.removeprefix("checks/"))


@dataclass
class _Results:
    out: Path
    complete: dict[str, Run] = field(default_factory=dict)
    incomplete: list[str] = field(default_factory=list)

    def add(self, part: str, run: Run) -> None:
        if run.missing:
            self.incomplete.append(part)
            return
        self.complete[part], folder = run, self.out / part
        if part in (*SEEDS, *CHECKS):
            write_csv(folder / "summary.csv", summarise(run))
            return
        # A fresh clone's files are not on the store's record, so it would set them aside.
        report.clear(folder)
        for name in CONFIG, VERSIONS:
            (folder / name).unlink(missing_ok=True)
        republish(folder)

    def write_pages(self) -> None:
        pages: list[tuple[Callable[..., None], list[str]]] = [
            (self._table_2, ["table2"]),
            (self._table_1, ["table2", "fraud"]),
            (self._rivals, ["rivals"]),
            (self._real_costs, ["real-costs"]),
            (self._audit, ["audit", "audit-tuned", "audit-fraud", *SEEDS]),
            (self._claims, ["table2", "fraud", "audit-fraud", "real-costs", *SEEDS]),
            (
                self._findings,
                ["table2", "fraud", "real-costs", "audit", "audit-tuned", "audit-fraud", "rivals"],
            ),
        ]
        for write, parts in pages:
            if all(part in self.complete for part in parts):
                write(*(self.complete[part] for part in parts))
        for name, source in FIGURES.items():
            if source.partition("/")[0] in self.complete:
                for kind in "png", "pdf":
                    with atomic(self.out / f"{name}.{kind}") as partial:
                        shutil.copyfile(self.out / f"{source}.{kind}", partial)

    def _table_1(self, *runs: Run) -> None:
        sources = [source for run in runs for source in _shipped(run.name).datasets]
        self._write("table1", tables.table_1(source.load() for source in sources))

    def _table_2(self, table2: Run) -> None:
        self._write("table2", tables.table_2(table2))

    def _rivals(self, rivals: Run) -> None:
        self._write("rivals", tables.rivals(Findings(rivals)))

    def _real_costs(self, real: Run) -> None:
        write_text(self.out / "real-costs.md", real_costs.write_up(real, _shipped(real.name)))

    def _audit(self, main: Run, tuned: Run, fraud: Run, *seeds: Run) -> None:
        write_text(self.out / "audit.md", audit.write_up(main, tuned, fraud, seeds))

    def _claims(self, table2: Run, fraud: Run, fraud_audit: Run, real: Run, *seeds: Run) -> None:
        page = claims_page.write_up(
            _shipped(table2.name), Findings(table2), Findings(fraud), fraud_audit, real, seeds
        )
        write_text(self.out / "claims.md", page)

    def _findings(self, *runs: Run) -> None:
        write_text(self.out / "findings.md", headlines.write_up(*map(Findings, runs)))

    def _write(self, name: str, table: Table) -> None:
        write_text(self.out / f"{name}.md", to_markdown(table, level=1))
        write_text(self.out / f"{name}.tex", to_latex(table))
