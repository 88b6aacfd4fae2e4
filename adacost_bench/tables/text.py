"""Names and categories: when two spellings are one, and which cells are missing."""

import unicodedata
from array import array
from collections.abc import Collection, Sequence
from itertools import count

import numpy as np
from numpy.typing import NDArray

# Among categories, "None" or "-" is often an answer. Among numbers it can only be a gap.
_MISSING_TEXT = frozenset({"", "?", "na", "n/a", "#n/a", "nan", "null", "<na>", r"\n"})
_MISSING_NUMBER = _MISSING_TEXT | {"none", "nat", "n.a.", ".", "-", "--", "\u2013", "\u2014"}
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f"))
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_PLAIN = _INVISIBLE | _FULL_WIDTH


def tidy(text: str) -> str:
    """Without stray spaces, and with one spelling for each accent and each width of letter."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.translate(_PLAIN))
    return " ".join(text.split())


def fold(text: str) -> str:
    """What is left of a name or label when spaces and letter case do not count."""
    return tidy(text).casefold()


def name_key(name: str) -> str:
    """The same for the column names "is_fraud" and "Is Fraud"."""
    return fold(name.replace("_", " ")) or fold(name)


def missing_words(given: Sequence[str] | None, *, among_numbers: bool) -> Collection[str]:
    """The folded cells that stand for a missing value."""
    if given is not None:
        return {"", *map(fold, given)}
    return _MISSING_NUMBER if among_numbers else _MISSING_TEXT


def quoted(texts: Sequence[str], most: int = 8) -> str:
    """A short list for a message."""
    shown = ", ".join(f"'{text[:60]}'" for text in texts[:most])
    return shown if len(texts) <= most else f"{shown} and {len(texts) - most:,} more"


class Distinct:
    """A column of text that keeps each different cell once, and a code for each row."""

    def __init__(self) -> None:
        self._code_of: dict[str, int] = {}
        self._codes = array("i")

    def add(self, cells: Sequence[str]) -> None:
        known = self._code_of
        try:
            codes = list(map(known.__getitem__, cells))
        except KeyError:
            new = [cell for cell in dict.fromkeys(cells) if cell not in known]
            known.update(zip(new, count(len(known))))
            codes = list(map(known.__getitem__, cells))
        self._codes.fromlist(codes)

    def __len__(self) -> int:
        return len(self._code_of)

    @property
    def texts(self) -> list[str]:
        """In the order of their first rows."""
        return list(self._code_of)

    @property
    def codes(self) -> NDArray[np.intc]:
        return np.frombuffer(self._codes, np.intc)

    @property
    def counts(self) -> NDArray[np.intp]:
        return np.bincount(self.codes, minlength=len(self))

    def first_row(self, code: int) -> int:
        return int(np.argmax(self.codes == code))
