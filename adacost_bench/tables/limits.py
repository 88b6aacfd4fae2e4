"""The largest table that is read. Each limit lies well above real use."""

from adacost_bench.base.errors import InputError

BYTES = 50 * 10**9
ROWS = 1_000_000_000  # What is read whole must also fit in memory: see `base.memory`.
COLUMNS = 10_000
LINE_LENGTH = 2_000_000
HEAD_LINES = 200  # The header is looked for in these.
CATEGORIES = 1_000_000  # Different texts in one column.
SHEET_BYTES = 4 * 10**9  # A workbook, unpacked.


def check(count: int, limit: int, what: str, fix: str, where: str) -> None:
    if count > limit:
        raise InputError(f"The table is past the limit of {limit:,} {what}.", fix, where)
