"""A first reading of every column of a table."""

from dataclasses import dataclass

import pandas as pd

from adacost_bench.base.errors import InputError
from adacost_bench.config.init.entities import names_an_entity
from adacost_bench.config.init.guesses import Guesses
from adacost_bench.datasets.user_file.roles import ColumnRoles
from adacost_bench.tables import totals
from adacost_bench.tables.cells import TableFile
from adacost_bench.tables.columns import Kind, TooManyTexts, TypedColumns


@dataclass
class Survey:
    table: TableFile
    columns: TypedColumns
    target: str
    features: dict[str, pd.Series]


def survey(guesses: Guesses, long_ids: tuple[str, ...] = ()) -> Survey:
    """Whatever would stop the reading is settled by a guess."""
    source = guesses.source
    table = TableFile(source.file, source, [source.target] if source.target else [])
    roles = ColumnRoles(source, table)
    kinds = roles.kinds(regression=False) | dict.fromkeys(long_ids, Kind.ID)
    try:
        columns = TypedColumns([table], kinds)
    except totals.TotalsRow as error:
        guesses.set("totals_row", True, error.problem)
        return survey(guesses, long_ids)
    except TooManyTexts as error:
        if error.column == roles.target:
            raise
        if names_an_entity(error.column):
            return survey(guesses, (*long_ids, error.column))
        guesses.drop(error.column, "an id, since it has a huge number of different texts.")
        return survey(guesses, long_ids)
    features = {}
    for name in roles.features:
        try:
            if name not in columns.date_like:
                values = columns.ids(name) if name in long_ids else columns.values(name)
                features[name] = pd.Series(values, copy=False)
        except InputError as error:
            guesses.set_aside(name, error)
    return Survey(table, columns, roles.target, features)
