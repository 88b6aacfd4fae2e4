"""An @attribute line of an ARFF or KEEL file, and the quoting that its values share with rows."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Self

from adacost_bench.tables.formats.base import cell_text
from adacost_bench.tables.text import tidy

QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""

_VALUE = re.compile(rf"(?:^|,)\s*+((?:\d+\s+)?(?:{QUOTED})(?=\s*(?:,|$))|[^,]*)")
_NUMBER_TYPES = ("numeric", "real", "integer")
# KEEL does not quote a name that has spaces, so the name ends where a type starts.
_TYPE = rf"\{{|\s(?i:{'|'.join(_NUMBER_TYPES)}|string|date|relational)\b"
_NAME_AND_TYPE = re.compile(rf"({QUOTED}|.+?(?={_TYPE})|\S++)\s*+(.+)")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_MISSING = {"?", "<null>"}
_JAVA_CODES = {"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m"}
_JAVA_CODES |= {"dd": "%d", "d": "%d", "HH": "%H", "H": "%H", "hh": "%I", "h": "%I", "a": "%p"}
_JAVA_CODES |= {"mm": "%M", "ss": "%S", "SSS": "%f", "EEEE": "%A", "EEE": "%a"}


@dataclass(frozen=True)
class ArffAttribute:
    name: str
    is_number: bool = False
    categories: tuple[str, ...] = ()
    date_format: str = ""

    @classmethod
    def of(cls, text: str) -> Self | None:
        """From what follows the keyword. None if that does not declare one column."""
        found = _NAME_AND_TYPE.fullmatch(text)
        if not found or (kind := found[2].lower()).startswith("relational"):
            return None
        name = tidy(unquoted(found[1]))
        if nominal := re.match(r"\{(.*)\}", found[2]):
            return cls(name, categories=tuple(map(unquoted, split_values(nominal[1]))))
        if kind.startswith("date"):
            return cls(name, date_format=_from_java(unquoted(found[2][len("date") :].strip())))
        return cls(name, is_number=kind.startswith(_NUMBER_TYPES))

    @property
    def sparse_default(self) -> str:
        """What a sparse row means by leaving this attribute out."""
        return self.categories[0] if self.categories else "0" if self.is_number else ""

    def iso_date(self, cell: str) -> str:
        """A cell that does not fit the declared format is left for the reader of dates to judge."""
        try:
            return cell_text(datetime.strptime(cell, self.date_format))
        except (ValueError, re.error):
            return cell


def split_values(text: str) -> list[str]:
    values = _VALUE.findall(text) if "'" in text or '"' in text else text.split(",")
    return [value.strip() for value in values]


def unquoted(value: str) -> str:
    if len(value) > 1 and value[0] == value[-1] and value[0] in "'\"":
        return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), value[1:-1])
    return "" if value in _MISSING else value


def _from_java(pattern: str) -> str:
    """A pattern such as dd/MM/yyyy'T'HH:mm in strptime's codes."""
    parts = re.finditer(r"'([^']*)'|(.)\2*", pattern)
    return "".join(part[1] or _JAVA_CODES.get(part[0], part[0]) for part in parts)
