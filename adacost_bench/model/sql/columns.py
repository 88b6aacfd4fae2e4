"""The columns of one scorer, which knows them by position and their categories by code."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from adacost_bench.model.sql import syntax
from adacost_bench.model.sql.inputs import Inputs
from adacost_bench.tables.features import OTHER, Columns


@dataclass
class ScorerColumns:
    inputs: Inputs
    columns: Columns

    def __post_init__(self) -> None:
        self._values: dict[int, str] = {}

    def value(self, column: int) -> str:
        if column not in self._values:
            self._values[column] = self.inputs.feature(self.columns.names[column])
        return self._values[column]

    def is_text(self, column: int) -> bool:
        return self.columns.categories[column] is not None

    def is_among(self, column: int, codes: Iterable[int]) -> str:
        """A condition that a missing value does not meet."""
        known: Sequence[str] = self.columns.categories[column] or ()
        chosen = dict.fromkeys(known[code] for code in codes)
        value = self.value(column)
        if OTHER in chosen:  # It stands for every text that is not one of the others.
            rest = [category for category in known if category not in chosen]
            return f"{value} NOT IN {syntax.texts(rest)}" if rest else f"{value} IS NOT NULL"
        if len(chosen) == 1:
            return f"{value} = {syntax.text(*chosen)}"
        return f"{value} IN {syntax.texts(chosen)}"
