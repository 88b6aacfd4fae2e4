"""Which of a table's columns its costs, rules and derived columns read, and as what."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from adacost_bench.base.errors import InputError, suggest
from adacost_bench.formatting.text import one_line
from adacost_bench.formulas import kinds
from adacost_bench.formulas.formula import Derivation, Formula, column_kinds, columns_of
from adacost_bench.tables.chunk import ChunkSource
from adacost_bench.tables.inference import Kind
from adacost_bench.tables.schema import Column, DateColumn, NumberColumn, TextColumn

_TO_READ_AS = {kinds.NUMBER: Kind.NUMBER, kinds.TEXT: Kind.TEXT, kinds.DATE: Kind.DATE}
_READ_AS = {NumberColumn: kinds.NUMBER, TextColumn: kinds.TEXT, DateColumn: kinds.DATE}


@dataclass(frozen=True)
class FormulaColumns:
    deciding: Sequence[Formula]  # Costs, and the conditions of rules and overrides.
    derive: Mapping[str, Derivation]
    later: Collection[str] = ()  # Not in the table, and perhaps features that will be worked out.

    @property
    def for_decisions(self) -> dict[str, Kind]:
        return self._requests(self.deciding)

    @property
    def for_derive(self) -> dict[str, Kind]:
        return self._requests(self.derive.values())

    def check_names(self, table: ChunkSource, target: str | None = None) -> None:
        """`target` is in the table's own spelling."""
        for name in self.derive:
            if table.matches(name):
                problem = f"`derive` makes a column '{name}', and the table has one already."
                raise InputError(problem, "Give the derived column another name.")
        self._check_reads(
            lambda name: [table.names[at] for at in table.matches(name)], table.names, target
        )

    def check_against(self, table: Mapping[str, pd.Series], target: str | None = None) -> None:
        """The names and the kinds, for columns that have been read."""
        names = {*table, target}
        self._check_reads(lambda name: [name] if name in names else [], table, target)
        by_dtype = {"f": kinds.NUMBER, "M": kinds.DATE}
        known = {
            name: by_dtype.get(values.dtype.kind, kinds.TEXT) for name, values in table.items()
        }
        column_kinds(self.deciding, known)

    def _check_reads(
        self, matches: Callable[[str], Collection[str]], known: Iterable[str], target: str | None
    ) -> None:
        for formula in (*self.derive.values(), *self.deciding):
            for name in formula.columns:
                reads = f"The formula '{one_line(formula.text)}' reads"
                if target in matches(name):
                    raise InputError(
                        f"{reads} the target, '{target}', which a new row does not have.",
                        "Use only what is known when the row is decided.",
                    )
                if not matches(name) and name not in (*self.derive, *self.later):
                    raise InputError(
                        f"{reads} '{name}', and there is no such column.",
                        f"{suggest(name, [*known, *self.derive])} Text goes in quotes, and a"
                        " column's name in backticks if it has spaces or signs.",
                    )

    def check_kinds(self, columns: Iterable[Column]) -> None:
        """Once the table has settled what the formulas left open, as in `billed == shipped`."""
        known = {column.name: _READ_AS[type(column)] for column in columns}
        column_kinds(self.deciding, known, self.derive)

    def _requests(self, formulas: Iterable[Formula]) -> dict[str, Kind]:
        allowed = column_kinds(self.deciding, derive=self.derive)
        names = (name for formula in formulas for name in formula.columns)
        return {
            name: _TO_READ_AS.get(allowed[name], Kind.GUESS)
            for name in names
            if name not in self.derive and name not in self.later
        }


def cost_formulas(
    texts: Iterable[str], has_column: Callable[[str], bool], known: Sequence[str]
) -> list[Formula]:
    """Those of a config's cost texts that are not just a column's name."""
    texts = [text for text in texts if not has_column(text)]
    for text in texts:
        columns_of(text, has_column, known)  # Its errors allow that a name was meant.
    return list(map(Formula, texts))
