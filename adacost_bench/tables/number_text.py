"""Numbers as people write them: 1234.5, $1,234.50, 1 234,50 €, (12.50), 12 %."""

import math
import re
from collections.abc import Sequence

from adacost_bench.tables.chunk import StoredNumber
from adacost_bench.tables.text import tidy

MARKS = {".": "point", ",": "comma"}

_CURRENCY = (
    r"(?:US|AU|CA|NZ|HK|[ACRS])?\$|[£¥\u20a0-\u20bf]|kr\.?|zł|Kč|Fr\.|Rs\.?"
    r"|USD|EUR|GBP|JPY|CHF|CAD|AUD|NZD|CNY|INR|BRL|MXN|SEK|NOK|DKK|PLN|CZK|HUF|ZAR|SGD|HKD"
)
_DRESSED = re.compile(
    rf"(?P<before>[-+(]? ?(?P<prefix>{_CURRENCY})? ?[-+(]?) ?"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?[.,]?)(?P<power>[eE][-+]?[0-9]{1,3})?"
    rf"(?P<after>\)? ?(?P<suffix>%|{_CURRENCY})? ?[-)]?)"
)
_SIGNS = {"": "", "+": "", "-": "-", "()": "-"}
_LOOKALIKES = str.maketrans("\u2212\u2013\u2019", "--'")
# Thousands come in threes, or in India in twos before the last three.
_DIGITS = {
    mark: re.compile(
        rf"(?:[0-9]*|[1-9][0-9]{{0,2}}([{other}' ])"
        r"(?:(?:[0-9]{3}\1)*|(?:[0-9]{2}\1)+)[0-9]{3})"
        rf"(?:[{mark}][0-9]*)?"
    )
    for mark, other in (".,", ",.")
}
# A leading zero means something, and a float cannot hold a card number's last digits.
_CODE = re.compile(r"\n(?:0[0-9]++|[0-9]{16,}+)(?=\n)")


def parse(cell: str, mark: str) -> float | None:
    """The number that a cell holds under a decimal mark, if it holds one."""
    parts = _parts(cell)
    if not parts or not _DIGITS[mark].fullmatch(parts["digits"]):
        return None
    sign = _SIGNS.get(re.sub(r"[^-+()]", "", parts["before"] + parts["after"]))
    if sign is None:
        return None
    digits = re.sub(f"[^0-9{mark}]", "", parts["digits"]).replace(mark, ".")
    number = float(f"{sign}{digits}{parts['power'] or ''}")
    return number if math.isfinite(number) else None


def unit_of(cell: str) -> str:
    """A number's currency or per cent sign, if it has one."""
    parts = _parts(cell)
    return (parts["prefix"] or parts["suffix"] or "") if parts else ""


def is_number(cell: str) -> bool:
    return any(parse(cell, mark) is not None for mark in MARKS)


def has_code(cells: Sequence[str]) -> bool:
    """Whether some cell is a run of digits that a number would not do justice to."""
    return bool(_CODE.search("\n" + "\n".join(cells).replace(" ", "") + "\n"))


def _parts(cell: str) -> re.Match[str] | None:
    return _DRESSED.fullmatch(tidy(cell).translate(_LOOKALIKES)) if len(cell) < 400 else None


def mark_shown(cells: Sequence[str]) -> str | None:
    """The decimal mark of the first cell that can be read in only one way."""
    for cell in cells:
        if ("." in cell or "," in cell) and not isinstance(cell, StoredNumber):
            fitting = [mark for mark in MARKS if parse(cell, mark) is not None]
            if len(fitting) == 1:
                return fitting[0]
            if fitting and cell.lstrip(" -(").startswith(("$", "£")):
                return "."
    return None
