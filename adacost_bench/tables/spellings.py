"""Which of training's categories a text means, however a program has rewritten it since."""

import re
from collections.abc import Callable, Iterable
from decimal import Decimal
from functools import cached_property

from adacost_bench.tables.text import fold, tidy

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d{1,3})?", re.ASCII)
TRUTH_PAIRS = (("true", "false"), ("yes", "no"), ("y", "n"), ("t", "f"), ("1", "0"))
_TRUTHS = {word: word == pair[0] for pair in TRUTH_PAIRS for word in pair}


def code_key(text: str) -> str:
    """The same for "007", "7" and "7.0", since programs turn codes into numbers and back."""
    folded = fold(text)
    if not _NUMBER.fullmatch(folded):
        return folded
    digits = f"{Decimal(folded):f}"
    return digits.rstrip("0").rstrip(".") if "." in digits else digits


def truth(text: str) -> bool | None:
    """What a text such as "TRUE", "no" or "1.0" says."""
    return _TRUTHS.get(code_key(text))


class Spellings:
    """A looser match counts only if no stricter one exists and it fits just one category."""

    def __init__(self, categories: Iterable[str], *, keep_case: bool = False) -> None:
        self._codes = {text: code for code, text in enumerate(categories)}
        self._keep_case = keep_case

    def __contains__(self, text: str) -> bool:
        return text in self._codes

    def code(self, text: str) -> int | None:
        if (exact := self._codes.get(text)) is not None:
            return exact
        found = (codes.get(key(text)) for key, codes in self._looser)
        return next((code for code in found if code is not None), None)

    @cached_property
    def _looser(self) -> list[tuple[Callable[[str], object], dict[object, int | None]]]:
        keys: list[Callable[[str], object]] = [tidy]
        keys += [_number_key] if self._keep_case else [fold, code_key]
        if any(set(map(code_key, self._codes)) <= set(pair) for pair in TRUTH_PAIRS):
            keys.append(truth)
        return [(key, self._codes_by(key)) for key in keys]

    def _codes_by(self, key: Callable[[str], object]) -> dict[object, int | None]:
        codes: dict[object, int | None] = {}
        for text, code in self._codes.items():
            codes[key(text)] = None if key(text) in codes else code
        return codes


def _number_key(text: str) -> str:
    return code_key(text) if _NUMBER.fullmatch(tidy(text)) else tidy(text)
