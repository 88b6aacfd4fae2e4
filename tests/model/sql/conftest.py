"""The three engines that the exported SQL is promised for."""

import os
import sqlite3
from contextlib import closing

import duckdb
import pandas as pd
import psycopg
import pytest
from numpy.testing import assert_allclose

from adacost_bench.model.sql import to_sql

_TYPES = {"b": "BOOLEAN", "i": "BIGINT", "f": "DOUBLE PRECISION", "M": "TIMESTAMP", "O": "TEXT"}


def _quoted(name):
    return '"' + name.replace('"', '""') + '"'


def _cell(value):
    """As text, which each engine converts to the column's type as it would on an import."""
    return None if pd.isna(value) else str(value)


class Engine:
    def __init__(self, name, postgres=None):
        self.name, self._postgres = name, postgres

    def answers(self, query, rows, table="input_rows", types=None):
        """`types` has the SQL type of any column that should not follow its dtype."""
        types = {name: _TYPES[dtype.kind] for name, dtype in rows.dtypes.items()} | (types or {})
        columns = ", ".join(f"{_quoted(name)} {kind}" for name, kind in types.items())
        create = f"CREATE TEMPORARY TABLE {_quoted(table)} ({columns})"
        cursor_rows, description = getattr(self, f"_{self.name}")(
            create, _quoted(table), rows, query
        )
        return pd.DataFrame(cursor_rows, columns=[column[0] for column in description])

    def assert_agrees(self, model, rows, types=None, expected=None):
        expected = model.predict(rows) if expected is None else expected
        found = self.answers(to_sql(model), rows, types=types)
        for name, values in expected.items():
            if values.dtype.kind in "biuf":
                assert_allclose(found[name].astype(float), values, rtol=1e-9, atol=1e-12)
            else:
                assert found[name].tolist() == values.tolist()

    def _sqlite(self, create, table, rows, query):
        cells = [
            [value if type(value) in (bool, int, float) else _cell(value) for value in row]
            for row in rows.astype(object).to_numpy().tolist()
        ]
        with closing(sqlite3.connect(":memory:")) as database:
            database.execute(create)
            database.executemany(
                f"INSERT INTO {table} VALUES ({', '.join('?' * rows.shape[1])})", cells
            )
            cursor = database.execute(query)
            return cursor.fetchall(), cursor.description

    def _duckdb(self, create, table, rows, query):
        with duckdb.connect(config={"threads": 1}) as database:
            database.execute(create)
            database.register("cells", rows.astype(object).map(_cell).astype("string"))
            database.execute(f"INSERT INTO {table} SELECT * FROM cells")
            cursor = database.execute(query)
            return cursor.fetchall(), cursor.description

    def _postgresql(self, create, table, rows, query):
        with self._postgres.transaction(force_rollback=True), self._postgres.cursor() as cursor:
            cursor.execute(create)
            with cursor.copy(f"COPY {table} FROM STDIN") as copy:
                for row in rows.astype(object).to_numpy().tolist():
                    copy.write_row(list(map(_cell, row)))
            cursor.execute(query)
            return cursor.fetchall(), cursor.description


@pytest.fixture(scope="session", params=["sqlite", "duckdb", "postgresql"])
def engine(request):
    if request.param != "postgresql":
        yield Engine(request.param)
    elif address := os.environ.get("TEST_POSTGRES"):
        with psycopg.connect(address, autocommit=True) as connection:
            yield Engine(request.param, connection)
    else:
        pytest.skip("No PostgreSQL server. `make test` starts one, if PostgreSQL is installed.")
