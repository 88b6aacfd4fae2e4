"""Which font draws which character of a figure."""

from functools import cache

from matplotlib import font_manager

# Both come with matplotlib, so every machine draws the same letters. The first suits a paper's
# text and is several times quicker to embed in a PDF; the second has more alphabets.
BUNDLED = ["STIXGeneral", "DejaVu Sans"]

_PLACEHOLDERS = ("Last Resort", "LastResort", ".LastResort")  # They draw a box for everything.
_REGULAR = 400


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
