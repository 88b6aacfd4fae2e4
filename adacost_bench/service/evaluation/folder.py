"""An evaluation as files: its CSVs, and the page with its figures."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.lines import Line2D

from adacost_bench.base.destination import check_destination, writing
from adacost_bench.base.errors import InputError
from adacost_bench.base.files import write_text
from adacost_bench.base.task import Task
from adacost_bench.formatting import style
from adacost_bench.formatting.spreadsheet import write_csv
from adacost_bench.formatting.style import GREY, look
from adacost_bench.model.records import Outcomes
from adacost_bench.report import page
from adacost_bench.report.figures import curves
from adacost_bench.report.figures.panels import Drawing
from adacost_bench.report.figures.sheet import Sheet
from adacost_bench.report.findings import Findings
from adacost_bench.report.summary import CELL, summarise
from adacost_bench.service.evaluation import tables
from adacost_bench.service.evaluation.advice import advice
from adacost_bench.service.evaluation.measure import Evaluation

DRIFT, PAGE = "drift.csv", "report.html"  # Every evaluation has these two.


def _summary(found: Evaluation) -> pd.DataFrame | None:
    if found.run is None:
        return None
    summary = summarise(found.run)
    if found.blind_spot:  # Only the columns that say which model and table it is are filled in.
        return summary[CELL].reindex(columns=summary.columns)
    if found.comparison and found.comparison.other_loss > 0:
        summary["savings_baseline"] = 1 - summary["loss"] / found.comparison.other_loss
    return summary


_FRAMES: dict[str, Callable[[Evaluation], pd.DataFrame | None]] = {
    DRIFT: lambda found: found.drift,
    "summary.csv": _summary,
    "segments.csv": lambda found: found.segments,
    "comparison.csv": lambda found: found.comparison.frame() if found.comparison else None,
    "differences.csv": lambda found: found.comparison.differences if found.comparison else None,
}


def check_folder(folder: Path, inputs: Iterable[Path]) -> None:
    """An earlier evaluation may be replaced, and nothing else."""
    paths, inputs = [folder / name for name in (*_FRAMES, PAGE)], list(inputs)
    if any(map(Path.exists, paths)) and not ((folder / DRIFT).exists() and paths[-1].exists()):
        problem = "It has files of these names that `evaluate` did not write, such as a run's."
        raise InputError(problem, "Give --out another folder.", str(folder))
    for path in paths:
        check_destination(path, inputs)


def write(found: Evaluation, folder: Path) -> Path:
    """Returns the page's path."""
    html = _page(found)
    with writing(folder):
        write_text(folder / PAGE, html)
        for name, frame_of in _FRAMES.items():
            if (frame := frame_of(found)) is None:
                (folder / name).unlink(missing_ok=True)
            else:
                write_csv(folder / name, frame)
    return folder / PAGE


def _page(found: Evaluation) -> str:
    with style.styled(), TemporaryDirectory() as scratch:
        pictures = [
            page.picture(style.save(drawing.figure, Path(scratch, str(number)))[0], drawing.caption)
            for number, drawing in enumerate(_drawings(found))
        ]
    answer = [
        page.paragraph(advice(found), "headline"),
        page.warning_box("Warnings about this table", found.warnings),
        page.paragraph(" ".join(tables.facts(found))),
        page.table(tables.outcomes_table(found)),
        page.table(tables.actions_table(found)),
        page.table(tables.classes_table(found)),
    ]
    against = []
    if comparison := found.comparison:
        against = [
            page.paragraph(comparison.in_words(), "headline"),
            *(page.paragraph(note, "warning") for note in comparison.notes),
            page.table(tables.changes_table(found)),
        ]
    sections = [
        page.Section("against", "Is this model better?", against),
        page.Section("answer", "This model" if against else "The answer", answer),
        page.Section("segments", "Segments", [page.table(tables.segments_table(found))]),
        page.Section("figures", "Figures", pictures),
        page.Section("time", "Over time", [page.table(tables.over_time_table(found))]),
        page.Section("drift", "Drift", [page.table(tables.drift_table(found))]),
    ]
    return page.render(f"Evaluation on {found.table}", sections)


_EXPECTED: dict[str, Any] = {"color": GREY, "linestyle": "--", "linewidth": 1}
_SHARES: dict[str, Callable[[Outcomes], tuple[float | None, float | None]]] = {
    "Savings (%)": lambda outcomes: (outcomes.savings, 1),
    "Rows flagged (%)": lambda outcomes: (outcomes.flags, outcomes.rows),
    "Rows that are positive (%)": lambda outcomes: (outcomes.positives, outcomes.rows),
    "Precision (%)": lambda outcomes: (outcomes.true_flags, outcomes.flags),
    "Recall (%)": lambda outcomes: (outcomes.true_flags, outcomes.positives),
    "Positives over predicted (%)": lambda outcomes: (
        outcomes.positives,
        outcomes.predicted_positives,
    ),
}
_OF_FLAGS = ("Rows flagged (%)", "Precision (%)", "Recall (%)")


def _drawings(found: Evaluation) -> Iterator[Drawing]:
    if found.over_time and len(found.over_time) > 1:
        yield _over_time(found)
    if found.run and found.outcomes and found.model.task is Task.TWO_CLASSES:
        yield from filter(None, [curves.calibration(Findings(found.run))])


def _over_time(found: Evaluation) -> Drawing:
    assert found.over_time
    starts, periods = list(found.over_time), found.over_time.values()
    shares = {
        name: [_percent(share, outcomes) for outcomes in periods] for name, share in _SHARES.items()
    }
    shares = {name: values for name, values in shares.items() if not np.isnan(values).all()}
    if found.model.cost_model.default is None:  # Then nothing is a flag.
        shares = {name: values for name, values in shares.items() if name not in _OF_FLAGS}
    if found.model.task is Task.MANY_CLASSES:
        shares.pop("Rows that are positive (%)")
    expected = found.model.evidence.expectation
    legend = [Line2D([], [], label="This table", **look(0))]
    if expected:
        legend.append(Line2D([], [], label="Expected from training", **_EXPECTED))
    sheet = Sheet(f"The model by {found.period}", len(shares), 1.3, legend, left=0.45)
    for panel, (name, values) in zip(sheet.panels, shares.items(), strict=True):
        panel.plot(starts, values, **look(0), markersize=2.5)
        if expected:
            panel.axhline(_percent(_SHARES[name], expected), **_EXPECTED)
        panel.update_datalim([(panel.dataLim.x0, 0)])  # From 0, so that noise looks small.
        panel.autoscale_view()
        panel.set_title(name)
        locator = AutoDateLocator(minticks=2, maxticks=5)
        panel.xaxis.set_major_locator(locator)
        panel.xaxis.set_major_formatter(ConciseDateFormatter(locator, show_offset=False))
    return Drawing(
        sheet.figure, f"Each {found.period}'s labelled rows. The table below has the figures."
    )


def _percent(share: Callable[[Outcomes], tuple[float | None, float | None]], of: Outcomes) -> float:
    part, whole = share(of)
    return 100 * part / whole if part is not None and whole else np.nan
