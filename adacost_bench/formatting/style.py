"""The look and the fonts that all figures share, and how a figure is saved."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from adacost_bench.base.files import atomic

INK = "#222222"
GREY = "#777777"
PAGE_WIDTH = 7.0  # Inches: the text of a two-column paper.
TITLE = "title"  # The `gid` of a figure's title, which has the top `TITLE_HEIGHT` inches to itself.
TITLE_HEIGHT = 0.28

# Both come with matplotlib, so every machine draws the same letters. The first suits a paper's
# text and is several times quicker to embed in a PDF; the second has more alphabets.
BUNDLED = ["STIXGeneral", "DejaVu Sans"]

_PLACEHOLDERS = ("Last Resort", "LastResort", ".LastResort")  # They draw a box for everything.
_REGULAR = 400
_DENSE = 300  # A PDF with more points than this in one scatter is slow to open.
_NO_TIMESTAMP: dict[str, dict[str, None]] = {
    "png": {"Software": None},
    "pdf": {"CreationDate": None, "Creator": None, "Producer": None},
}

# Okabe and Ito's colours without the yellow, which fades on paper. The three lengths share no
# factor, so 7 × 5 × 9 series go by before a look comes round again.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_DASHES = ("-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)))
_MARKERS = ("o", "s", "^", "D", "v", "P", "X", "<", "*")

_SETTINGS: dict[Any, Any] = {
    "font.family": BUNDLED,
    "font.size": 9,
    "mathtext.fontset": "stix",
    "axes.titlesize": 9.5,
    "axes.titley": 1.0,  # Left to itself, matplotlib measures every tick label to place a title.
    "axes.edgecolor": GREY,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "axes.prop_cycle": cycler(color=_COLOURS),
    "figure.titlesize": 11,
    "figure.labelsize": 9,
    "figure.dpi": 150,
    "grid.color": "#e4e4e4",
    "grid.linewidth": 0.5,
    "legend.frameon": False,
    "lines.linewidth": 1.2,
    "lines.markersize": 4,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "text.color": INK,
    "text.hinting": "no_hinting",  # Hinting squeezes the spaces out of small text.
    "pdf.fonttype": 42,  # Publishers refuse the default, Type 3.
}


@contextmanager
def styled() -> Iterator[None]:
    """Draw and save inside this block. The user's own matplotlibrc has no say in it."""
    with mpl.rc_context():
        mpl.rcdefaults()
        mpl.rcParams.update(_SETTINGS)
        yield


def plain(text: str, max_length: int | None = None) -> str:
    """Text that matplotlib draws as it is, on one line of at most `max_length` characters.

    A character that no installed font has is shown by its code, so that names stay different.
    """
    line = "".join(c if family_with(c) else ascii(c)[1:-1] for c in " ".join(text.split()))
    if max_length is not None and len(line) > max_length:
        # Labels of variants tend to differ at the end, so the middle gives way.
        head, tail = max_length // 2, (max_length - 1) // 2
        line = f"{line[:head]}…{line[len(line) - tail :]}"
    if line.startswith("_"):  # A legend would leave it out.
        line = "\N{ZERO WIDTH SPACE}" + line
    return line.replace("$", r"\$")


def look(index: int) -> dict[str, Any]:
    """The `color`, `linestyle` and `marker` of a series: keyword arguments for `Axes.plot`."""
    return {
        "color": _COLOURS[index % len(_COLOURS)],
        "linestyle": _DASHES[index % len(_DASHES)],
        "marker": _MARKERS[index % len(_MARKERS)],
    }


def save(figure: Figure, stem: Path) -> list[Path]:
    """Write `stem`.png and `stem`.pdf. Equal figures give equal bytes.

    The PDF has no title, since a paper gives it a caption.
    """
    for axes in figure.axes:
        for points in axes.collections:
            if len(points.get_offsets()) > _DENSE:  # type: ignore[arg-type]
                points.set_rasterized(True)
    for text in figure.findobj(Text):
        if not text.get_text().isascii():
            text.set_fontfamily(families_for(text.get_text()))
    png, pdf = (stem.with_name(f"{stem.name}.{kind}") for kind in ("png", "pdf"))
    titles = [text for text in figure.texts if text.get_gid() == TITLE]
    width, height = figure.get_size_inches()
    below_title = Bbox.from_bounds(0, 0, width, height - TITLE_HEIGHT) if titles else None
    with styled():
        with atomic(png) as partial:
            figure.savefig(partial, format="png", metadata=_NO_TIMESTAMP["png"])
        for title in titles:
            title.set_visible(False)
        with atomic(pdf) as partial:
            figure.savefig(
                partial, format="pdf", metadata=_NO_TIMESTAMP["pdf"], bbox_inches=below_title
            )
        for title in titles:
            title.set_visible(True)
    return [png, pdf]


def families_for(text: str) -> list[str]:
    """The bundled fonts, and then the installed ones that the text needs."""
    return list(dict.fromkeys([*BUNDLED, *filter(None, map(family_with, text))]))


@cache
def family_with(character: str) -> str | None:
    """The first font that has it. Installed fonts are only opened if the bundled ones lack it."""
    return next((name for name in _families() if ord(character) in _characters(name)), None)


@cache
def _families() -> list[str]:
    installed = {
        font.name
        for font in font_manager.fontManager.ttflist
        if (font.style, font.weight) == ("normal", _REGULAR)
        and not font.name.startswith(_PLACEHOLDERS)
    }
    return [*BUNDLED, *sorted(installed)]


@cache
def _characters(family: str) -> frozenset[int]:
    try:
        path = font_manager.findfont(font_manager.FontProperties(family=[family]))
        return frozenset(font_manager.get_font(path).get_charmap())
    except (OSError, RuntimeError):  # Such as a font of coloured bitmaps.
        return frozenset()
