"""Names and categories: when two spellings are one, and which cells are missing."""

import unicodedata
from collections.abc import Collection, Sequence

# Among categories, "None" or "-" is often an answer. Among numbers it can only be a gap.
_MISSING_TEXT = frozenset({"", "?", "na", "n/a", "#n/a", "nan", "null", "<na>", r"\n"})
_MISSING_TEXT |= {"#nv", "#n/d", "#n/b"}  # Excel's #N/A in other languages.
_MISSING_NUMBER = _MISSING_TEXT | {"none", "nat", "n.a.", ".", "-", "--", "\u2013", "\u2014"}
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f"))
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_PLAIN = _INVISIBLE | _FULL_WIDTH
_ESCAPED = {0x1B: r"\x1b"}  # A terminal would obey what follows it.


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


def quoted(texts: Sequence[str], limit: int = 8) -> str:
    """A short list for a message."""
    shown = ", ".join(f"'{text[:60].translate(_ESCAPED)}'" for text in texts[:limit])
    return shown if len(texts) <= limit else f"{shown} and {len(texts) - limit:,} more"
