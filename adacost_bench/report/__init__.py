"""Tables, figures, statistics and the page, from a `Run`. Only `write` loads matplotlib."""

from pathlib import Path

from adacost_bench.base.files import write_text
from adacost_bench.formatting.spreadsheet import write_csv
from adacost_bench.report import answer, score_tables
from adacost_bench.report.findings import Findings
from adacost_bench.report.page import render_page
from adacost_bench.report.statistics_tables import statistics_tables
from adacost_bench.report.summary import summarise
from adacost_bench.report.table import Table, to_latex, to_markdown, to_terminal, wrapped
from adacost_bench.store.results import Run

__all__ = ["FILES", "clear", "terminal", "write"]

_MOST_VERDICTS_PRINTED = 4  # More would push the table off the screen. The page has them all.

_CSV = ("summary", "rounds", "splits", "statistics", "wins", "ranks")
_TABLES = ("table", "loss", "savings", "flagged")
_FIGURES = (
    "final-loss",
    "loss-ratio",
    "loss-by-round",
    "loss-ratio-by-month",
    "training-bound",
    "critical-difference",
)

# Every file that a report can have. No other is ever written or removed.
FILES = (
    *(f"{name}.csv" for name in _CSV),
    *(f"{name}.{kind}" for name in _TABLES for kind in ("md", "tex")),
    *(f"{name}.{kind}" for name in _FIGURES for kind in ("png", "pdf")),
    "statistics.md",
    "report.html",
)


def write(run: Run, folder: Path) -> list[Path]:
    """Write the report, and remove the files of an earlier one that this run has no use for."""
    folder.mkdir(parents=True, exist_ok=True)
    findings = Findings(run)
    written = _write_csv_files(findings, folder)
    scores, statistics = _score_tables(findings), statistics_tables(findings)
    texts = {f"{name}.md": to_markdown(table) for name, table in scores.items()}
    texts |= {f"{name}.tex": to_latex(table) for name, table in scores.items()}
    if statistics:
        texts["statistics.md"] = "\n".join(map(to_markdown, statistics))
    captions = _write_figures(findings, folder)
    pictures = [(path, caption) for path, caption in captions.items() if path.suffix == ".png"]
    texts["report.html"] = render_page(findings, scores, statistics, pictures)
    for name, text in texts.items():
        write_text(folder / name, text)
    written += [*captions, *(folder / name for name in texts)]
    for stale in {folder / name for name in FILES}.difference(written):
        stale.unlink(missing_ok=True)
    return written


def clear(folder: Path) -> None:
    for name in FILES:
        (folder / name).unlink(missing_ok=True)


def terminal(run: Run, bold: bool) -> str:
    """The main table and the answer, with no newline at the end. `bold` allows ANSI codes."""
    findings = Findings(run)
    paragraphs = [answer.headline(findings)] if findings.cells else []
    verdicts = answer.verdicts(findings)
    for verdict in verdicts:
        told = [verdict.winner, *verdict.details] if len(verdicts) <= _MOST_VERDICTS_PRINTED else []
        if told or verdict.warnings:
            paragraphs.append(f"{verdict.where}: {' '.join([*told, *verdict.warnings])}")
    table = to_terminal(score_tables.pct_loss_table(findings), bold).rstrip()
    return "\n\n".join([table, *(wrapped(text) for text in paragraphs if text)])


def _write_csv_files(findings: Findings, folder: Path) -> list[Path]:
    frames = [summarise(findings.run), findings.rounds, findings.splits]
    if findings.pairs:
        frames += [findings.differences(), findings.wins(), findings.ranks()]
    paths = []
    for name, frame in zip(_CSV, frames, strict=False):
        if frame is not None:
            paths.append(folder / f"{name}.csv")
            write_csv(paths[-1], frame)
    return paths


def _score_tables(findings: Findings) -> dict[str, Table]:
    tables = {"table": score_tables.pct_loss_table(findings)}
    if findings.cells:
        tables["loss"] = score_tables.loss_table(findings)
    if findings.cells and score_tables.decides(findings.run):
        tables["savings"] = score_tables.savings_table(findings)
        tables["flagged"] = score_tables.flagged_table(findings)
    return tables


def _write_figures(findings: Findings, folder: Path) -> dict[Path, str]:
    """The caption of each file written."""
    from adacost_bench.formatting import style
    from adacost_bench.report import figures, scatter

    painters = (
        figures.final_loss,
        scatter.loss_ratio,
        figures.loss_by_round,
        scatter.loss_ratio_by_month,
        figures.training_bound,
        figures.critical_difference,
    )
    captions: dict[Path, str] = {}
    with style.styled():
        for name, paint in zip(_FIGURES, painters, strict=True):
            if drawing := paint(findings):
                paths = style.save(drawing.figure, folder / name)
                captions |= dict.fromkeys(paths, drawing.caption)
    return captions
