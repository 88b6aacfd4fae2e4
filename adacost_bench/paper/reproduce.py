"""Everything under results/, from the shipped configs."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from adacost_bench import report, runner
from adacost_bench.base.files import write_text
from adacost_bench.config import Experiment, load, shipped_configs
from adacost_bench.datasets.download import DataUnavailable
from adacost_bench.formatting.spreadsheet import write_csv
from adacost_bench.paper import (
    audit,
    claims_page,
    figures,
    findings_page,
    lecture,
    methods,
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
CHECKS = [
    f"checks/check-{name}" for name in ("uci", "dis", "boolean", "fraud", "auto", "real-costs")
]
MANY_CLASSES = ["multiclass", "multiclass-free"]
SUMMARY_ONLY = [*SEEDS, *CHECKS, *MANY_CLASSES, "audit-reach"]  # The others get their full report.
# The folders under results/, in the order of running. The paper's own experiments come first.
PARTS = [
    *("table2", "fraud", "audit", "audit-tuned", "audit-reach", *SEEDS, *CHECKS),
    *("life-expectancy", "audit-fraud", "rivals", "real-costs", *MANY_CLASSES),
]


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
    complete: dict[str, Findings] = field(default_factory=dict)
    incomplete: list[str] = field(default_factory=list)

    def add(self, part: str, run: Run) -> None:
        if run.missing:
            self.incomplete.append(part)
            return
        self.complete[part], folder = Findings(run), self.out / part
        if part in SUMMARY_ONLY:
            write_csv(folder / "summary.csv", summarise(run))
            return
        # A fresh clone's files are not on the store's record, so it would set them aside.
        report.clear(folder)
        for name in CONFIG, VERSIONS:
            (folder / name).unlink(missing_ok=True)
        republish(folder)

    def write_pages(self) -> None:
        """Each page whose parts are all complete."""
        audits = ["audit", "audit-tuned", "audit-fraud", "audit-reach"]
        pages: list[tuple[Callable[..., None], list[str]]] = [
            (self._table_2, ["table2"]),
            (self._fraud_figures, ["fraud"]),
            (self._table_1, ["table2", "fraud"]),
            (self._methods, ["rivals", "real-costs"]),
            (self._real_costs, ["real-costs"]),
            (self._multiclass, MANY_CLASSES),
            (self._audit, [*audits, *SEEDS]),
            (self._claims, ["table2", "fraud", "audit-fraud", "real-costs", *SEEDS]),
            (self._findings, ["table2", "fraud", "real-costs", "rivals", *audits]),
        ]
        for write, parts in pages:
            if all(part in self.complete for part in parts):
                write(*(self.complete[part] for part in parts))

    def _table_1(self, *parts: Findings) -> None:
        sources = [source for part in parts for source in _shipped(part.run.name).datasets]
        self._write("table1", tables.table_1(source.load() for source in sources))

    def _table_2(self, table2: Findings) -> None:
        self._write("table2", tables.table_2(table2.run))
        figures.write_for_table_2(table2.run, self.out)

    def _fraud_figures(self, fraud: Findings) -> None:
        figures.write_for_fraud(fraud.run, self.out)

    def _methods(self, rivals: Findings, real: Findings) -> None:
        self._write("methods", methods.table(rivals, real))

    def _real_costs(self, real: Findings) -> None:
        write_text(self.out / "real-costs.md", real_costs.write_up(real, _shipped(real.run.name)))

    def _multiclass(self, domingos: Findings, free: Findings) -> None:
        write_text(self.out / "multiclass.md", multiclass.write_up(domingos, free))

    def _audit(
        self, main: Findings, tuned: Findings, fraud: Findings, reach: Findings, *seeds: Findings
    ) -> None:
        write_text(self.out / "audit.md", audit.write_up(main, tuned, fraud, reach.run, seeds))

    def _claims(
        self, table2: Findings, fraud: Findings, uniform: Findings, real: Findings, *seeds: Findings
    ) -> None:
        experiment, reseeded = _shipped(table2.run.name), [seed.run for seed in seeds]
        page = claims_page.write_up(experiment, table2, fraud, uniform.run, real, reseeded)
        write_text(self.out / "claims.md", page)

    def _findings(self, *parts: Findings) -> None:
        write_text(self.out / "findings.md", findings_page.write_up(*parts))

    def _write(self, name: str, table: Table) -> None:
        write_text(self.out / f"{name}.md", to_markdown(table, level=1))
        write_text(self.out / f"{name}.tex", to_latex(table))
