"""What it takes to hold a user's table whole, and which tables are read in pieces instead."""

from adacost_bench.base import memory
from adacost_bench.base.errors import InputError
from adacost_bench.datasets.user_file.keys import FileKeys
from adacost_bench.tables.cells import TableFile
from adacost_bench.tables.formats import format_of

# A log past either is large. They are the same on every machine, and so then are the results.
MAX_WHOLE_ROWS = 15_000_000
MAX_WHOLE_BYTES = 16 * 10**9

BYTES_A_CELL = 20  # A number takes 8, and a fit works on copies.

_FEATURES_OF_AN_ENTITY = 7  # For each window, roughly.


def is_large(keys: FileKeys, *, shuffled: bool = False) -> bool:
    """Whether the file is read in pieces. A table that must be `shuffled` cannot be."""
    if keys.max_training_rows == "all":
        return False
    obstacle = "a split in time, such as split: {kind: rolling}" if shuffled else _obstacle(keys)
    if keys.max_training_rows is None:
        if obstacle:
            return False
        table = keys.open_tables()[0]
        return (table.row_count or 0) > MAX_WHOLE_ROWS or _bytes(keys, table) > MAX_WHOLE_BYTES
    if obstacle:
        raise InputError(f"`max_training_rows` needs {obstacle}.", "Change that, or remove it.")
    return True


def require_room(keys: FileKeys, table: TableFile) -> None:
    """Refuse a table that cannot be held whole, if its size is known before it is read."""
    if (needed := _bytes(keys, table)) <= memory.total():
        return
    fix = "Give fewer rows or columns, or have it read in pieces: set `max_training_rows: 150000`"
    if obstacle := _obstacle(keys):
        fix += f", which needs {obstacle}"
    work = f"Holding this table of about {table.row_count or 0:,} rows"
    memory.require(needed, work, f"{fix}.", table.at(0))


def _obstacle(keys: FileKeys) -> str | None:
    if not keys.file.exists() or format_of(keys.file) != "parquet":
        return "a Parquet file, or a folder of Parquet parts"
    if not keys.date:
        return "each row's `date`"
    given = (key for key in ("group", "group_repeats", "test_file") if getattr(keys, key))
    return next((f"a data set without `{key}`" for key in given), None)


def _bytes(keys: FileKeys, table: TableFile) -> int:
    columns = len(table.names) - len(keys.drop)
    if history := keys.history:
        columns += _FEATURES_OF_AN_ENTITY * len(history.windows) * len(history.entities)
    return (table.row_count or 0) * columns * BYTES_A_CELL
