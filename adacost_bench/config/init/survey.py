"""A first reading of every column of a table."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import pandas as pd

from adacost_bench.base.errors import InputError
from adacost_bench.config.init.guesses import Guesses
from adacost_bench.config.init.sample import opened
from adacost_bench.tables.cells import TableFile
from adacost_bench.tables.inference import Inference, Kind, TooManyTexts
from adacost_bench.tables.layout import TotalsRow
from adacost_bench.tables.names import says_date, words_of
from adacost_bench.tables.schema import Column, DateColumn, Schema, TextColumn
from adacost_bench.tables.stream import WholeTable

_TIME_WORDS = {"time", "ts", "month", "created"}
_WRITTEN_AS_A_DATE = re.compile(r"\d{1,4}([-/.])\d\d?\1\d{1,4}([T ].*)?")


@dataclass
class Survey:
    table: TableFile
    inference: Inference
    values: dict[str, pd.Series]  # Numbers and categories.
    dates: dict[str, pd.Series]  # With gaps. A column of numbers such as 20250131 is in both.
    unreadable: dict[str, InputError]  # Columns that need a further key. `values` has their text.

    def read(self, column: Column) -> pd.Series:
        return WholeTable([self.table], Schema((), inputs=(column,))).inputs[column.name]

    def ids(self, names: Sequence[str]) -> pd.DataFrame:
        """These columns as `history` and `related` read them."""
        entities = tuple(TextColumn(name, keep_case=True) for name in names)
        return WholeTable([self.table], Schema((), entities=entities)).entities


def survey(guesses: Guesses, kinds_of: Callable[[TableFile], dict[str, Kind]]) -> Survey:
    """Whatever would stop the reading is settled by a guess."""
    long_ids: dict[str, Kind] = {}
    while True:
        source = guesses.source
        table = opened(source.file, source, [source.target] if source.target else [])
        kinds = kinds_of(table) | long_ids
        try:
            return _read(table, Inference([table], kinds.items()), kinds, source.positive)
        except TotalsRow as error:
            guesses.set("totals_row", True, error.problem)
        except TooManyTexts as error:
            if kinds[error.column] is not Kind.GUESS:
                raise
            long_ids[error.column] = Kind.ID


def _read(
    table: TableFile, inference: Inference, kinds: dict[str, Kind], labels: Sequence[str]
) -> Survey:
    columns: dict[str, Column] = {}
    unreadable = {}
    for name, kind in kinds.items():
        try:
            if kind is Kind.TEXT:
                columns[name] = inference.text(name, labels=labels)
            elif kind is Kind.ROW_DATE:
                columns[name] = inference.date(name, optional=True)
            elif kind not in (Kind.ID, Kind.TIME) and name not in inference.time_like:
                columns[name] = inference.column(name, kind)
        except InputError as error:
            if kind is not Kind.GUESS:
                raise
            unreadable[name] = error
    as_written = [name for name, kind in kinds.items() if kind is Kind.ID or name in unreadable]
    entities = tuple(TextColumn(name, keep_case=True) for name in as_written)
    inputs = _on_one_clock(list(columns.values()))
    rows = WholeTable([table], Schema((), inputs=inputs, entities=entities))
    found = dict(rows.inputs.items()) | dict(rows.entities.items())
    dates = {name: found.pop(name) for name in columns if isinstance(columns[name], DateColumn)}
    values = {name: found[name] for name in kinds if name in found}
    result = Survey(table, inference, values, dates, unreadable)
    for name, column in values.items():
        if kinds[name] is Kind.GUESS and name not in unreadable:
            _try_as_dates(result, name, column)
    result.dates = {name: column.dt.tz_localize(None) for name, column in dates.items()}
    return result


def _on_one_clock(columns: list[Column]) -> tuple[Column, ...]:
    """So that the dates can be compared."""
    dates = [column for column in columns if isinstance(column, DateColumn)]
    clock = next((date.clock for date in dates if date.clock), None)
    return tuple(replace(each, clock=clock) if each in dates else each for each in columns)


def _try_as_dates(found: Survey, name: str, column: pd.Series) -> None:
    """Dates pass for numbers if they have no separators, and for text if some are wrong."""
    is_named = says_date(name) or not _TIME_WORDS.isdisjoint(words_of(name))
    texts = column.cat.categories[:1000] if column.dtype == "category" else []
    written = [text for text in texts if _WRITTEN_AS_A_DATE.fullmatch(text)]
    has_years = any(re.search(r"(19|20)\d\d", text) for text in written)
    if len(written) > 0.9 * len(texts) and (is_named or has_years):
        try:
            found.dates[name] = found.read(found.inference.date(name, optional=True))
        except InputError as error:
            found.unreadable[name] = error
    elif is_named:
        with suppress(InputError):
            found.dates[name] = found.read(found.inference.date(name))


def are_dates(found: Survey, name: str) -> bool:
    """For an unreadable column: whether it is dates that cannot be read, and not numbers."""
    first = found.values[name].dropna().iloc[0]
    return name in found.inference.date_like or bool(_WRITTEN_AS_A_DATE.fullmatch(first))
