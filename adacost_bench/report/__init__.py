"""Tables, figures, statistics and the page, from a `Run`. Only `write` loads matplotlib."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from adacost_bench.base.files import write_text
from adacost_bench.formatting.spreadsheet import write_csv
from adacost_bench.metrics import METRICS
from adacost_bench.report import answer
from adacost_bench.report.findings import Findings
from adacost_bench.report.measuring import compared
from adacost_bench.report.page.run_page import render_page
from adacost_bench.report.table import Table, to_latex, to_markdown, to_terminal, wrapped
from adacost_bench.report.tables import FRAMES, TABLES, scores
from adacost_bench.report.tables.leaderboard import leaderboards
from adacost_bench.report.tables.metrics import spread_tables
from adacost_bench.store.results import Run

__all__ = ["FILES", "clear", "compared", "terminal", "write"]

_MAX_CASES_PRINTED = 4  # More would push the first table off the screen. The page has them all.

_SPREAD = "spread"
_SPREADS = [f"{_SPREAD}/{score}" for score in ("pct_loss", "savings", *METRICS)]
_FIGURES = (
    *("final-loss", "critical-difference", "precision-recall", "calibration", "cost-curve"),
    *("loss-ratio", "loss-by-round", "loss-ratio-by-month", "training-bound"),
    *("savings-by-flags", "over-time", "loss-by-cost", "brier-curve", "action-map"),
)

# Every file that a report can have, but for the spreads of a config's own metrics and baseline.
# No other is ever removed.
FILES = (
    *(f"{name}.csv" for name in FRAMES),
    *(f"{name}.{kind}" for name in [*TABLES, *_SPREADS] for kind in ("md", "tex")),
    *(f"{name}.{kind}" for name in _FIGURES for kind in ("png", "pdf")),
    "report.html",
)


def write(run: Run, folder: Path) -> list[Path]:
    """Write the report, and remove the files of an earlier one that this run has no use for."""
    from adacost_bench.report.figures import write_figures

    (folder / _SPREAD).mkdir(parents=True, exist_ok=True)
    findings = Findings(run)
    written = _write_csv_files(findings, folder)
    tables = _tables(findings)
    texts = {
        f"{name}.{kind}": "\n".join(map(render, found))
        for kind, render in (("md", to_markdown), ("tex", to_latex))
        for name, found in tables.items()
    }
    captions = write_figures(findings, folder)
    pictures = {path: caption for path, caption in captions.items() if path.suffix == ".png"}
    files = [*(path.name for path in [*written, *captions]), *texts]
    texts["report.html"] = render_page(findings, tables, pictures, files)
    for name, text in texts.items():
        write_text(folder / name, text)
    written += [*captions, *(folder / name for name in texts)]
    _remove(folder, {folder / name for name in FILES}.difference(written))
    return written


def clear(folder: Path) -> None:
    _remove(folder, {folder / name for name in FILES})


def terminal(run: Run, bold: bool) -> str:
    """The main table and the answer, with no newline at the end. `bold` allows ANSI codes."""
    findings = Findings(run)
    few = len(findings.leading) <= _MAX_CASES_PRINTED
    tables = [scores.pct_loss_table(findings)]
    if findings.cells and not findings.reproduces_paper:
        boards = leaderboards(findings, each_case=few or findings.ranking is None)
        tables = [replace(board, notes=(), bold_means="") for board in boards]
    paragraphs = [answer.headline(findings)] if findings.cells else []
    for conclusion in answer.conclusions(findings):
        told = [conclusion.winner, *conclusion.details] if few else []
        if told or conclusion.warnings:
            paragraphs.append(f"{conclusion.where}: {' '.join([*told, *conclusion.warnings])}")
        paragraphs.append(" ".join(conclusion.choices if few else []))
    blocks = [to_terminal(table, bold).rstrip() for table in tables]
    return "\n\n".join([*blocks, *(wrapped(text) for text in paragraphs if text)])


def _remove(folder: Path, files: set[Path]) -> None:
    for file in files:
        file.unlink(missing_ok=True)
    with suppress(OSError):  # It is not empty.
        (folder / _SPREAD).rmdir()


def _write_csv_files(findings: Findings, folder: Path) -> list[Path]:
    written = []
    for name, frame_of in FRAMES.items():
        if (frame := frame_of(findings)) is not None:
            written.append(folder / f"{name}.csv")
            write_csv(written[-1], frame)
    return written


def _tables(findings: Findings) -> dict[str, list[Table]]:
    """By the names of their files."""
    if not findings.cells:
        return {"table": [scores.pct_loss_table(findings)]}
    made = {name: tables_of(findings) for name, tables_of in TABLES.items()}
    made |= {f"{_SPREAD}/{name}": table for name, table in spread_tables(findings).items()}
    return {
        name: found if isinstance(found, list) else [found] for name, found in made.items() if found
    }
