"""Weka's ARFF, dense or sparse, and KEEL's variant of it.

No library reads these files as their makers save them. scipy.io.arff refuses strings, sparse rows
and accents, liac-arff refuses dates, and both refuse KEEL's headers.
"""

import re
from collections.abc import Generator
from contextlib import closing
from itertools import chain

from adacost_bench.base.errors import InputError
from adacost_bench.formatting.text import counted
from adacost_bench.tables import limits
from adacost_bench.tables.formats.arff_attribute import (
    QUOTED,
    ArffAttribute,
    split_values,
    unquoted,
)
from adacost_bench.tables.formats.base import Declared, FormatReader, Items, Shortcut
from adacost_bench.tables.formats.compression import lines_of, text_pieces
from adacost_bench.tables.text import fold, tidy

_KEYWORD = re.compile(r"(?i)@(attribute|input|output|data)s?\s*(.*)")
_BEFORE_COMMENT = re.compile(rf"((?:{QUOTED}|[^%])*?)\s%")


class ArffReader(FormatReader):
    unit = "line"

    def _inspect(self) -> None:
        self._attributes: list[ArffAttribute] = []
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
                    lists[keyword] = [tidy(unquoted(name)) for name in split_values(found[2])]
        if not (self._data_line and self._attributes):
            problem = "This ARFF or KEEL file lacks its @attribute lines or its @data line."
            raise InputError(problem, "Export or copy it again.", self.path.name)
        self.declared = self._declared(lists.get("input"), lists.get("output"))

    def rows(self, shortcut: Shortcut | None = None) -> Items:
        defaults = [attribute.sparse_default for attribute in self._attributes]
        dated = [(place, it) for place, it in enumerate(self._attributes) if it.date_format]
        with closing(self._lines()) as lines:
            for line, text in lines:
                if line > self._data_line:
                    cells = self._cells(text, line, defaults)
                    for place, attribute in dated:
                        cells[place] = attribute.iso_date(cells[place])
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
        if not (attribute := ArffAttribute.of(text)):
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
            unused=tuple(name for name in names if is_listed and name not in (inputs or ())),
        )

    def _cells(self, text: str, line: int, defaults: list[str]) -> list[str]:
        if re.search(r",\s*\{[\d.\s]+\}$", text):
            fix = "Put the weights in an attribute, and name it under `weight`."
            raise self._error("The row ends in a weight in braces, which is not read.", fix, line)
        if text.startswith("{"):
            return self._sparse_cells(text, line, defaults.copy())
        values = split_values(text)
        if len(values) == 1 < len(defaults):  # Weka also takes tabs and spaces.
            values = re.findall(rf"{QUOTED}|\S+", text)
        if len(values) < len(defaults) or any(values[len(defaults) :]):
            problem = f"The row has {counted(len(values), 'value')} for {len(defaults)} attributes."
            raise self._error(problem, "Correct or remove the row.", line)
        return list(map(unquoted, values[: len(defaults)]))

    def _sparse_cells(self, text: str, line: int, cells: list[str]) -> list[str]:
        for pair in filter(None, split_values(text[1:-1])) if text.endswith("}") else [""]:
            found = re.fullmatch(r"(\d{1,9})\s+(.+)", pair)
            if not found or int(found[1]) >= len(cells):
                fix = f"Write it as {{index value, ...}}, with indices from 0 to {len(cells) - 1}."
                raise self._error("This sparse row cannot be read.", fix, line)
            cells[int(found[1])] = unquoted(found[2])
        return cells

    def _error(self, problem: str, fix: str, line: int) -> InputError:
        return InputError(problem, fix, f"{self.path.name}, line {line}")
