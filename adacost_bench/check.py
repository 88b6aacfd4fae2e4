"""A run's %loss against the figures in a summary file."""

import math
import re
from dataclasses import dataclass
from pathlib import Path

from adacost_bench.base.errors import Hint, InputError
from adacost_bench.formatting.spreadsheet import original_text
from adacost_bench.report.summary import CELL, rounded, summarise
from adacost_bench.store.results import Run
from adacost_bench.tables.cells import TableFile
from adacost_bench.tables.number_text import parse
from adacost_bench.tables.options import ReadOptions
from adacost_bench.tables.text import fold, missing_words, tidy

TOLERANCE = 0.05  # Points of %loss.

_SLACK = 1e-9  # 2.55 - 2.5 is not quite 0.05 in binary.
_GAPS = missing_words(None, among_numbers=True)


@dataclass(frozen=True)
class Figure:
    """A row of a summary. None stands for an empty cell."""

    dataset: str
    setting: float | None
    algorithm: str
    pct_loss: float | None

    def __str__(self) -> str:
        at = "" if self.setting is None else f" at {self.setting:g}"
        return f"{self.algorithm} on {self.dataset}{at}"


@dataclass(frozen=True)
class Comparison:
    rows: int
    tolerance: float
    largest_gap: float  # In points, among the rows that both sides have a figure for.
    faults: list[str]  # In words, one for each row that fails.

    @property
    def passed(self) -> bool:
        return not self.faults

    def __str__(self) -> str:
        verdict = (
            f"{'Passed' if self.passed else 'Failed'}: {self.rows - len(self.faults)} of "
            f"{self.rows} rows agree within {self.tolerance:g} points. "
            f"The largest difference is {self.largest_gap:.4f}."
        )
        return "\n".join([*self.faults, verdict])


def compare(run: Run, summary_file: Path, tolerance: float = TOLERANCE) -> Comparison:
    """Each row of the file must be in the run, with its %loss. The run may have more."""
    if not 0 <= tolerance < math.inf:
        raise InputError(f"The tolerance cannot be {tolerance}.", "Give 0 or more points of %loss.")
    rows = summarise(run)[[*CELL, "pct_loss"]].astype(object)
    ours = [Figure(*row) for row in rows.where(rows.notna(), None).itertuples(index=False)]
    exactly, loosely = (
        {_key(cell): cell for cell in ours},
        {_loose_key(cell): cell for cell in ours},
    )
    wanted = read_summary(summary_file, any(cell.setting is not None for cell in ours))
    faults, gaps = [], [0.0]
    for expected in wanted:
        found = exactly.get(_key(expected)) or loosely.get(_loose_key(expected))
        if found is None:
            faults.append(f"{expected}: the run has no such result.")
            continue
        agree = found.pct_loss == expected.pct_loss
        if found.pct_loss is not None and expected.pct_loss is not None:
            gaps.append(abs(found.pct_loss - expected.pct_loss))
            agree = gaps[-1] <= tolerance + _SLACK
        if not agree:
            faults.append(f"{found}: %loss is {_shown(found)}, and should be {_shown(expected)}.")
    return Comparison(len(wanted), tolerance, max(gaps), faults)


def read_summary(path: Path, has_settings: bool = True) -> list[Figure]:
    """The rows of a summary.csv, also after a spreadsheet has saved it."""
    names = ["dataset", "algorithm", "pct_loss"]
    try:
        table = TableFile(path, ReadOptions(totals_row=False, header=True), [*names, "setting"])
        names += ["setting"] * bool(has_settings or table.matches("setting"))
        places = dict(zip(names, table.find_all(names, "`check`"), strict=True))
        rows = {
            line: {name: row[place] for name, place in places.items()}
            for chunk in table.chunks()
            for line, row in zip(chunk.lines, chunk.rows(), strict=True)
        }
    except InputError as error:
        if not isinstance(error.fix, Hint):
            raise
        # The reader's advice names config keys, which `check` does not have.
        fix = "Give a CSV file in UTF-8 with the columns dataset, setting, algorithm and pct_loss."
        raise InputError(error.problem, fix, error.where) from error
    if not rows:
        raise InputError("The file has no rows, so nothing would be checked.", where=str(path))
    # A %loss has no thousands, so a comma in one is the decimal mark.
    commas = any(re.search(r"\d,\d+\D*$", row["pct_loss"]) for row in rows.values())
    marks = ",." if commas else ".,"
    return [_figure(row, marks, table.at(line)) for line, row in rows.items()]


def _figure(row: dict[str, str], marks: str, where: str) -> Figure:
    def number(column: str) -> float | None:
        cell = row.get(column, "")
        if fold(cell) in _GAPS:
            return None
        for mark in marks:
            if (value := parse(cell, mark)) is not None:
                return rounded(value)
        raise InputError(
            f"{column} is '{tidy(cell)[:60]}', which is not a number.",
            "Give a number, or leave the cell empty.",
            where,
        )

    dataset, algorithm = (original_text(tidy(row[name])) for name in ("dataset", "algorithm"))
    return Figure(dataset, number("setting"), algorithm, number("pct_loss"))


def _key(figure: Figure) -> tuple[str, float | None, str]:
    return figure.dataset, figure.setting and rounded(figure.setting), figure.algorithm


def _loose_key(figure: Figure) -> tuple[str, float | None, str]:
    dataset, setting, algorithm = _key(figure)
    return fold(dataset), setting, fold(algorithm)


def _shown(figure: Figure) -> str:
    return "empty" if figure.pct_loss is None else f"{figure.pct_loss:.10g}"
