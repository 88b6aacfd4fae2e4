"""A model's explanation as files: the text, and each figure as PNG and PDF."""

import re
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from adacost_bench.base.destination import check_destination, writing
from adacost_bench.base.files import write_text
from adacost_bench.explain.effects import effects_of
from adacost_bench.explain.text import MAX_FEATURES, describe, ranked_features
from adacost_bench.formatting.spreadsheet import write_csv
from adacost_bench.formatting.style import GREY, PAGE_WIDTH, plain, save, styled
from adacost_bench.formatting.text import amount
from adacost_bench.model.model import Model

TEXT, POINTS = "explanation.txt", "points.csv"
_LISTED = "\nFigures, as PNG and PDF: "


def write(model: Model, folder: Path) -> list[Path]:
    """The figures of an explanation that was there before are removed, and no other file."""
    text, drawn = folder / TEXT, figures(model)
    check_destination(text)
    with writing(folder):
        stale = _figures_listed(text) - drawn.keys()
        paths = [path for name, figure in drawn.items() for path in save(figure, folder / name)]
        write_text(text, describe(model) + (f"{_LISTED}{' '.join(drawn)}\n" if drawn else ""))
        for path in (folder / f"{name}.{kind}" for name in stale for kind in ("png", "pdf")):
            path.unlink(missing_ok=True)
        if (effects := effects_of(model)) and effects.points:
            paths.append(folder / POINTS)
            write_csv(paths[-1], effects.points())
    return [text, *paths]


def figures(model: Model) -> dict[str, Figure]:
    drawn = {}
    with styled():
        if ranked := ranked_features(model):
            errors, leading = model.evidence.importance_errors, dict(ranked[:MAX_FEATURES])
            rows = "held-out rows, ± 2 standard errors" if errors else "the training rows"
            meaning = f"Extra loss when the feature is shuffled\n(on {rows})"
            spreads = [2 * errors[name] for name in leading] if errors else None
            drawn["features"] = _bars("Which features matter", meaning, leading, spreads)
    if effects := effects_of(model):
        drawn |= effects.figures()
    return drawn


def _bars(
    title: str, meaning: str, values: dict[str, float], spreads: list[float] | None
) -> Figure:
    figure = Figure((PAGE_WIDTH, 1.1 + 0.22 * len(values)), layout="constrained")
    axes, positions = figure.subplots(), range(len(values))
    bars = axes.barh(
        positions, list(values.values()), height=0.7, xerr=spreads, error_kw={"linewidth": 0.8}
    )
    axes.bar_label(bars, list(map(amount, values.values())), padding=3, color=GREY, size=8)
    axes.set_yticks(positions, [plain(name, 56) for name in values])
    axes.set(xlabel=meaning, ylim=(len(values) - 0.4, -0.6))
    axes.margins(x=0.1)
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(lambda value, _: amount(value))
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")
    figure.suptitle(title)
    return figure


def _figures_listed(text: Path) -> set[str]:
    before = text.read_text("utf-8", errors="replace") if text.exists() else ""
    names = before.rpartition(_LISTED)[2].split() if _LISTED in before else []
    return {name for name in names if re.fullmatch(r"[a-z]+(-[a-z]+|-\d+)*", name)}
