"""An evaluation as files: summary.csv, drift.csv and report.html."""

from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from adacost_bench.base.destination import check_destination, writing
from adacost_bench.base.errors import InputError
from adacost_bench.base.files import write_text
from adacost_bench.formatting import style
from adacost_bench.formatting.spreadsheet import write_csv
from adacost_bench.report import page
from adacost_bench.report.summary import summarise
from adacost_bench.service.evaluation import tables
from adacost_bench.service.evaluation.advice import advice
from adacost_bench.service.evaluation.figures import drawings
from adacost_bench.service.evaluation.measure import Evaluation

SUMMARY, DRIFT, PAGE = "summary.csv", "drift.csv", "report.html"


def check_folder(folder: Path, inputs: Iterable[Path]) -> None:
    """An earlier evaluation may be replaced, and nothing else."""
    paths, inputs = [folder / name for name in (SUMMARY, DRIFT, PAGE)], list(inputs)
    if any(map(Path.exists, paths)) and not all(map(Path.exists, paths[1:])):
        problem = "It has files of these names that `evaluate` did not write, such as a run's."
        raise InputError(problem, "Give --out another folder.", str(folder))
    for path in paths:
        check_destination(path, inputs)


def write(found: Evaluation, folder: Path) -> Path:
    """Returns the page's path."""
    html = _page(found)
    with writing(folder):
        write_csv(folder / DRIFT, found.drift)
        write_text(folder / PAGE, html)
        if found.run is None:
            (folder / SUMMARY).unlink(missing_ok=True)
        else:
            write_csv(folder / SUMMARY, summarise(found.run))
    return folder / PAGE


def _page(found: Evaluation) -> str:
    with style.styled(), TemporaryDirectory() as scratch:
        pictures = [
            page.picture(style.save(it.figure, Path(scratch, str(number)))[0], it.caption)
            for number, it in enumerate(drawings(found))
        ]
    answer = [
        page.paragraph(advice(found), "headline"),
        page.warning_box("Warnings about this table", found.warnings),
        page.paragraph(" ".join(tables.facts(found))),
        page.table(tables.outcomes_table(found)),
    ]
    sections = [
        page.Section("answer", "The answer", answer),
        page.Section("figures", "Figures", pictures),
        page.Section("time", "Over time", [page.table(tables.over_time_table(found))]),
        page.Section("drift", "Drift", [page.table(tables.drift_table(found))]),
    ]
    return page.render(f"Evaluation on {found.table}", sections)
