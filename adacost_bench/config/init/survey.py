"""A first reading of every column of a table."""

from dataclasses import dataclass

import pandas as pd

from adacost_bench.base.errors import InputError
from adacost_bench.config.init.entities import names_an_entity
from adacost_bench.config.init.guesses import Guesses
from adacost_bench.datasets.user_file.roles import ColumnRoles
from adacost_bench.tables.cells import TableFile
from adacost_bench.tables.inference import Inference, Kind, TooManyTexts
from adacost_bench.tables.layout import TotalsRow
from adacost_bench.tables.schema import Column, Schema, TextColumn
from adacost_bench.tables.stream import WholeTable


@dataclass
class Survey:
    table: TableFile
    columns: Inference
    target: str
    features: dict[str, pd.Series]

    def read(self, column: Column) -> pd.Series:
        return WholeTable([self.table], Schema((), inputs=(column,))).inputs[column.name]


def survey(guesses: Guesses, long_ids: tuple[str, ...] = ()) -> Survey:
    """Whatever would stop the reading is settled by a guess."""
    source = guesses.source
    table = TableFile(source.file, source, [source.target] if source.target else [])
    roles = ColumnRoles(source, table)
    kinds = roles.kinds(regression=False) | dict.fromkeys(long_ids, Kind.ID)
    try:
        columns = Inference([table], kinds.items())
    except TotalsRow as error:
        guesses.set("totals_row", True, error.problem)
        return survey(guesses, long_ids)
    except TooManyTexts as error:
        if error.column == roles.target:
            raise
        if names_an_entity(error.column):
            return survey(guesses, (*long_ids, error.column))
        guesses.drop(error.column, "an id, since it has a huge number of different texts.")
        return survey(guesses, long_ids)
    readable = []
    for name in roles.features:
        try:
            if name not in (*columns.date_like, *long_ids):
                readable.append(columns.column(name, kinds[name]))
        except InputError as error:
            guesses.set_aside(name, error)
    ids = tuple(TextColumn(name) for name in long_ids)
    rows = WholeTable([table], Schema((), inputs=tuple(readable), entities=ids))
    found = dict(rows.inputs.items()) | dict(rows.entities.items())
    features = {name: found[name] for name in roles.features if name in found}
    return Survey(table, columns, roles.target, features)
