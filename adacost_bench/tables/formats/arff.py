"""Weka's ARFF, dense or sparse, and KEEL's variant of it.

The ARFF libraries refuse KEEL's headers and ARFF's own dates, and they give no line numbers.
"""

import re
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass
from itertools import chain

from adacost_bench.base.errors import InputError
from adacost_bench.tables import limits
from adacost_bench.tables.formats.base import Declared, Items, Reader, Shortcut
from adacost_bench.tables.formats.compression import lines_of, text_pieces
from adacost_bench.tables.text import fold, tidy

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_VALUE = re.compile(rf"(?:^|,)\s*+((?:\d+\s+)?(?:{_QUOTED})(?=\s*(?:,|$))|[^,]*)")
_ATTRIBUTE = re.compile(rf"({_QUOTED}|[^\s{{]+)\s*(.*)")
_NOMINAL = re.compile(r"\{(.*)\}")
_BEFORE_COMMENT = re.compile(rf"((?:{_QUOTED}|[^%])*?)\s%")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_MISSING = {"?", "<null>"}


@dataclass(frozen=True)
class _Attribute:
    name: str
    is_number: bool
    categories: tuple[str, ...]

    @property
    def sparse_default(self) -> str:
        """What a sparse row means by leaving this attribute out."""
        return self.categories[0] if self.categories else "0" if self.is_number else ""


class ArffReader(Reader):
    unit = "line"

    def _inspect(self) -> None:
        self._attributes: list[_Attribute] = []
        lists: dict[str, list[str]] = {}
        with closing(self._lines()) as lines:
            for line, text in lines:
                keyword, *rest = text.split(maxsplit=1)
                keyword = keyword.lower()
                if keyword == "@data":
                    self._data_line = line
                    break
                if keyword == "@attribute":
                    self._attributes.append(self._attribute("".join(rest), line))
                    count, fix = len(self._attributes), "Export fewer."
                    limits.check(count, limits.COLUMNS, "columns", fix, self.path.name)
                elif keyword in ("@inputs", "@input", "@outputs", "@output"):
                    names = _values("".join(rest))
                    lists[keyword.rstrip("s")] = [tidy(_unquoted(name)) for name in names]
            else:
                self._data_line = 0
        if not (self._data_line and self._attributes):
            problem = "This ARFF or KEEL file lacks its @attribute lines or its @data line."
            raise InputError(problem, "Export or copy it again.", self.path.name)
        self.declared = self._declared(lists.get("@input"), lists.get("@output"))

    def rows(self, shortcut: Shortcut | None = None) -> Items:
        defaults = [attribute.sparse_default for attribute in self._attributes]
        with closing(self._lines()) as lines:
            for line, text in lines:
                if line > self._data_line:
                    yield line, self._cells(text, line, defaults)

    def _lines(self) -> Generator[tuple[int, str], None, None]:
        """Without comments and blank lines."""
        with closing(text_pieces(self.path, self.options.encoding)) as texts:
            for line, text in enumerate(chain.from_iterable(map(lines_of, texts)), 1):
                if "%" in text and (before := _BEFORE_COMMENT.match(text)):
                    text = before[1]
                if (text := text.strip()) and not text.startswith("%"):
                    yield line, text

    def _attribute(self, text: str, line: int) -> _Attribute:
        found = _ATTRIBUTE.fullmatch(text)
        if not found or not found[2] or found[2].lower().startswith("relational"):
            fix = "Give it a name and a type: numeric, string, date or a list of categories."
            raise self._error("This attribute cannot be read as one column.", fix, line)
        nominal = _NOMINAL.match(found[2])
        categories = tuple(map(_unquoted, _values(nominal[1]))) if nominal else ()
        is_number = found[2].lower().startswith(("numeric", "real", "integer"))
        return _Attribute(tidy(_unquoted(found[1])), is_number, categories)

    def _declared(self, inputs: list[str] | None, outputs: list[str] | None) -> Declared:
        attributes = self._attributes
        names = tuple(attribute.name for attribute in attributes)
        # Weka takes the last attribute, but some files put one called "class" first.
        outputs = outputs or [name for name in names if fold(name) == "class"] or [names[-1]]
        is_listed = inputs is not None and set(inputs) <= set(names)
        return Declared(
            names,
            target=outputs[0] if len(outputs) == 1 else None,
            categorical=tuple(a.name for a in attributes if a.categories),
            numeric=tuple(a.name for a in attributes if a.is_number),
            keep_case=tuple(
                a.name for a in attributes if len(set(map(fold, a.categories))) < len(a.categories)
            ),
            unused=tuple(name for name in names if is_listed and name not in (inputs or ())),
        )

    def _cells(self, text: str, line: int, defaults: list[str]) -> list[str]:
        if re.search(r",\s*\{[\d.\s]+\}$", text):
            fix = "Put the weights in an attribute, and name it under `weight`."
            raise self._error("The row ends in a weight in braces, which is not read.", fix, line)
        if text.startswith("{"):
            return self._sparse_cells(text, line, defaults.copy())
        values = _values(text)
        if len(values) == 1 < len(defaults):  # Weka also takes tabs and spaces.
            values = re.findall(rf"{_QUOTED}|\S+", text)
        if len(values) < len(defaults) or any(values[len(defaults) :]):
            problem = f"The row has {len(values)} values for {len(defaults)} attributes."
            raise self._error(problem, "Correct or remove the row.", line)
        return list(map(_unquoted, values[: len(defaults)]))

    def _sparse_cells(self, text: str, line: int, cells: list[str]) -> list[str]:
        for pair in filter(None, _values(text[1:-1])) if text.endswith("}") else [""]:
            found = re.fullmatch(r"(\d{1,9})\s+(.+)", pair)
            if not found or int(found[1]) >= len(cells):
                fix = f"Write it as {{index value, ...}}, with indices from 0 to {len(cells) - 1}."
                raise self._error("This sparse row cannot be read.", fix, line)
            cells[int(found[1])] = _unquoted(found[2])
        return cells

    def _error(self, problem: str, fix: str, line: int) -> InputError:
        return InputError(problem, fix, f"{self.path.name}, line {line}")


def _values(text: str) -> list[str]:
    values = _VALUE.findall(text) if "'" in text or '"' in text else text.split(",")
    return [value.strip() for value in values]


def _unquoted(value: str) -> str:
    if len(value) > 1 and value[0] == value[-1] and value[0] in "'\"":
        return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), value[1:-1])
    return "" if value in _MISSING else value
