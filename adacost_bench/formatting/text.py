"""Numbers and names in a sentence."""

import math
import re
import unicodedata
from collections.abc import Iterable

ABSENT = "n/a"
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def listed(names: Iterable[str], last_word: str = "and") -> str:
    *others, last = names
    return f"{', '.join(others)} {last_word} {last}" if others else last


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def fixed(value: float, decimals: int = 1) -> str:
    return ABSENT if math.isnan(value) else f"{value:z,.{decimals}f}"


def amount(value: float) -> str:
    """Whole units from 100 up, and three significant digits below."""
    return fixed(value, 0) if math.isnan(value) or abs(value) >= 100 else f"{value:z.3g}"


def one_line(text: str) -> str:
    """Without line breaks, or control codes that a terminal would obey."""
    return " ".join(_CONTROL.sub(" ", text).split())


def text_width(text: str) -> int:
    """In a terminal's cells: a Chinese character takes two and an accent none."""
    spacing = (c for c in text if not unicodedata.combining(c))
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in spacing)
