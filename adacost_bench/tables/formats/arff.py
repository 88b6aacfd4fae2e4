"""Weka's ARFF, dense or sparse, and KEEL's variant of it.

No library reads these files as their makers save them. scipy.io.arff refuses strings, sparse rows
and accents, liac-arff refuses dates, and both refuse KEEL's headers.

A line is split as Weka splits it: at commas and white space alike, up to any % outside quotation
marks. KEEL leaves values with spaces unquoted, so a row that then has the wrong number of values
is split at its commas alone.
"""

import re
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import chain
from typing import Self

from adacost_bench.base.errors import InputError
from adacost_bench.formatting.text import counted
from adacost_bench.tables import limits
from adacost_bench.tables.chunk import Declared, cell_text
from adacost_bench.tables.formats.base import FormatReader, Items, Shortcut
from adacost_bench.tables.formats.compression import lines_of, text_pieces
from adacost_bench.tables.text import fold, quoted, tidy

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_KEYWORD = re.compile(r"(?i)@(attribute|input|output|data)s?\s*(.*)")
_BEFORE_COMMENT = re.compile(rf"((?:{_QUOTED}|[^%])*?)\s%")
_WEKA_TOKEN = re.compile(rf"{_QUOTED}|%.*|[{{}}]|[^\s,%{{}}'\"]+|['\"]")
_VALUE = re.compile(rf"(?:^|,)\s*+((?:\d+\s+)?(?:{_QUOTED})(?=\s*(?:,|$))|[^,]*)")
_NUMBER_TYPES = ("numeric", "real", "integer")
# KEEL does not quote a name that has spaces, so the name ends where a type starts.
_TYPE = rf"\{{|\s(?i:{'|'.join(_NUMBER_TYPES)}|string|date|relational)\b"
_NAME_AND_TYPE = re.compile(rf"({_QUOTED}|.+?(?={_TYPE})|\S++)\s*+(.+)")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_MISSING = {"?", "<null>"}
_JAVA_CODES = {"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m"}
_JAVA_CODES |= {"dd": "%d", "d": "%d", "HH": "%H", "H": "%H", "hh": "%I", "h": "%I", "a": "%p"}
_JAVA_CODES |= {"mm": "%M", "ss": "%S", "SSS": "%f", "EEEE": "%A", "EEE": "%a"}
_JAVA_CODES |= {"m": "%M", "s": "%S", "S": "%f", "E": "%a", "aa": "%p", "DDD": "%j", "D": "%j"}
_JAVA_CODES |= {"Z": "%z", "X": "%z", "XX": "%z", "XXX": "%z", "z": "%Z", "zzz": "%Z"}


class ArffReader(FormatReader):
    unit = "line"

    def _inspect(self) -> None:
        self._attributes: list[_Attribute] = []
        lists: dict[str, list[str]] = {}
        self._data_line = 0
        with closing(self._lines()) as lines:
            for line, text in lines:
                if not (found := _KEYWORD.match(text)):
                    continue
                if (keyword := found[1].lower()) == "data":
                    self._data_line = line
                    break
                if keyword == "attribute":
                    self._add_attribute(found[2], line)
                else:
                    lists[keyword] = [tidy(_unquoted(name)) for name in _split_at_commas(found[2])]
        if not (self._data_line and self._attributes):
            problem = "This ARFF or KEEL file lacks its @attribute lines or its @data line."
            raise InputError(problem, "Export or copy it again.", self.path.name)
        self.declared = self._declared(lists.get("input"), lists.get("output"))

    def rows(self, shortcut: Shortcut | None = None) -> Items:
        defaults = [attribute.sparse_default for attribute in self._attributes]
        with closing(self._lines()) as lines:
            for line, text in lines:
                if line > self._data_line:
                    cells = self._cells(text, line, defaults)
                    for index, attribute in enumerate(self._attributes):
                        if attribute.date_format:
                            cells[index] = attribute.iso_date(cells[index])
                        elif not attribute.allows(cells[index]):
                            raise self._undeclared(cells[index], attribute, line)
                    yield line, cells

    def _lines(self) -> Generator[tuple[int, str], None, None]:
        """Without comments and blank lines."""
        with closing(text_pieces(self.path, self.options.encoding)) as texts:
            for line, text in enumerate(chain.from_iterable(map(lines_of, texts)), 1):
                if "%" in text and (before := _BEFORE_COMMENT.match(text)):
                    text = before[1]
                if (text := text.strip()) and not text.startswith("%"):
                    yield line, text

    def _add_attribute(self, text: str, line: int) -> None:
        if not (attribute := _Attribute.of(text)):
            fix = "Give it a name and a type: numeric, string, date or a list of categories."
            raise self._error("This attribute cannot be read as one column.", fix, line)
        self._attributes.append(attribute)
        count = len(self._attributes)
        limits.check(count, limits.COLUMNS, "columns", "Export fewer.", self.path.name)

    def _declared(self, inputs: list[str] | None, outputs: list[str] | None) -> Declared:
        attributes = self._attributes
        names = tuple(attribute.name for attribute in attributes)
        # Weka takes the last attribute, but some files put one called "class" first.
        outputs = outputs or [name for name in names if fold(name) == "class"] or [names[-1]]
        is_listed = inputs is not None and set(inputs) <= set(names)
        return Declared(
            names,
            target=outputs[0] if len(outputs) == 1 else None,
            categories={a.name: a.categories for a in attributes if a.categories},
            numeric=tuple(a.name for a in attributes if a.is_number),
            text=tuple(a.name for a in attributes if a.is_string),
            unused=tuple(name for name in names if is_listed and name not in (inputs or ())),
        )

    def _cells(self, text: str, line: int, defaults: list[str]) -> list[str]:
        values = _split_as_weka(text)
        if len(values) > 3 and values[-3] == "{" and values[-1] == "}":
            fix = "Put the weights in an attribute, and name it under `weight`."
            raise self._error("The row ends in a weight in braces, which is not read.", fix, line)
        if text.startswith("{"):
            return self._sparse_cells(values, line, defaults.copy())
        if len(values) != len(defaults):
            values = _split_at_commas(text)
        if len(values) < len(defaults) or any(values[len(defaults) :]):
            problem = f"The row has {counted(len(values), 'value')} for {len(defaults)} attributes."
            raise self._error(problem, "Correct or remove the row.", line)
        return list(map(_unquoted, values[: len(defaults)]))

    def _sparse_cells(self, values: list[str], line: int, cells: list[str]) -> list[str]:
        indices, given = values[1:-1:2], values[2:-1:2]
        fits = all(re.fullmatch(r"\d{1,9}", index) and int(index) < len(cells) for index in indices)
        if not fits or len(indices) != len(given) or values[-1] != "}":
            fix = f"Write it as {{index value, ...}}, with indices from 0 to {len(cells) - 1}."
            raise self._error("This sparse row cannot be read.", fix, line)
        for index, value in zip(indices, given, strict=True):
            cells[int(index)] = _unquoted(value)
        return cells

    def _undeclared(self, cell: str, attribute: "_Attribute", line: int) -> InputError:
        problem = f"{quoted([cell])} is not a declared value of the attribute '{attribute.name}'."
        fix = f"Correct it, or add it to the attribute's list: {quoted(attribute.categories)}."
        return self._error(problem, fix, line)

    def _error(self, problem: str, fix: str, line: int) -> InputError:
        return InputError(problem, fix, f"{self.path.name}, line {line}")


@dataclass(frozen=True)
class _Attribute:
    name: str
    is_number: bool = False
    is_string: bool = False
    categories: tuple[str, ...] = ()
    date_format: str = ""

    @classmethod
    def of(cls, text: str) -> Self | None:
        """From what follows the keyword. None if that does not declare one column."""
        found = _NAME_AND_TYPE.fullmatch(text)
        if not found or (kind := found[2].lower()).startswith("relational"):
            return None
        name = tidy(_unquoted(found[1]))
        if nominal := re.match(rf"\{{((?:{_QUOTED}|[^}}])*+)\}}", found[2]):
            values = [*_split_as_weka(nominal[1]), *_split_at_commas(nominal[1])]
            return cls(name, categories=tuple(dict.fromkeys(map(_unquoted, values))))
        if kind.startswith("date"):
            return cls(name, date_format=_from_java(_date_pattern(found[2])))
        return cls(name, kind.startswith(_NUMBER_TYPES), kind.startswith("string"))

    def allows(self, cell: str) -> bool:
        return not (cell and self.categories) or cell in self._category_set

    @cached_property
    def _category_set(self) -> frozenset[str]:
        return frozenset(self.categories)

    @property
    def sparse_default(self) -> str:
        """What a sparse row means by leaving this attribute out."""
        return self.categories[0] if self.categories else "0" if self.is_number else ""

    def iso_date(self, cell: str) -> str:
        """A cell that does not fit the declared format is left for the reader of dates to judge."""
        try:
            moment = datetime.strptime(cell, self.date_format)
        except (ValueError, re.error):
            return cell
        # Java puts a year of two digits at most 20 years ahead.
        if "%y" in self.date_format and moment.year > datetime.now().year + 20:
            moment = moment.replace(year=moment.year - 100)
        return moment.isoformat() if moment.tzinfo else cell_text(moment)


def _split_as_weka(text: str) -> list[str]:
    return [token for token in _WEKA_TOKEN.findall(text) if not token.startswith("%")]


def _split_at_commas(text: str) -> list[str]:
    values = _VALUE.findall(text) if "'" in text or '"' in text else text.split(",")
    return [value.strip() for value in values]


def _unquoted(value: str) -> str:
    if len(value) > 1 and value[0] == value[-1] and value[0] in "'\"":
        return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), value[1:-1])
    return "" if value in _MISSING else value


def _date_pattern(declaration: str) -> str:
    pattern = declaration[len("date") :].strip()
    return _unquoted(pattern if pattern[:1] in "'\"" else pattern.partition("%")[0].strip())


def _from_java(pattern: str) -> str:
    """A pattern such as dd/MM/yyyy'T'HH:mm in strptime's codes."""
    parts = re.finditer(r"'([^']*)'|(.)\2*", pattern)
    return "".join(part[1] or _JAVA_CODES.get(part[0], part[0]) for part in parts)
