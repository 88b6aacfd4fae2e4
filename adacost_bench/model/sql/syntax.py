"""Names, texts and numbers as SQL that SQLite, DuckDB and PostgreSQL read alike."""

import math
import sqlite3
from collections.abc import Iterable, Sequence
from functools import cache

from adacost_bench.base.errors import InputError

MAX_TERMS = 50  # In one bracket. The engines limit the depth of an expression.


def name(words: str) -> str:
    return _quoted(words, '"')


def text(words: str) -> str:
    return _quoted(words, "'")


def texts(many: Iterable[str]) -> str:
    return f"({', '.join(map(text, many))})"


def comment(words: str) -> str:
    return "-- " + " ".join("".join(c if c.isprintable() else " " for c in words).split())


def number(value: float) -> str:
    """A literal of exactly this double. Without an exponent, DuckDB would read a decimal."""
    literal = repr(value := float(value))
    literal = literal if "e" in literal else f"{literal}e0"
    # SQLite misreads the last bit of some numbers, which would put a limit on the wrong side.
    if _sqlite().execute(f"SELECT {literal}").fetchone()[0] != value:
        fraction, exponent = math.frexp(value)
        return f"({int(fraction * 2**53)} / POWER(2, 52) * POWER(2, {exponent - 1}))"
    return f"({literal})" if literal.startswith("-") else literal


def double(sql: str) -> str:
    return f"CAST({sql} AS DOUBLE PRECISION)"


def replaced(sql: str, changes: Iterable[tuple[str, str]]) -> str:
    for old, new in changes:
        sql = f"REPLACE({sql}, {text(old)}, {text(new)})"
    return sql


def select(columns: Sequence[str], source: str) -> str:
    return f"SELECT\n{indented(columns, ',')}\nFROM {source}"


def case(branches: Sequence[tuple[str, str]], otherwise: str | None = None, of: str = "") -> str:
    """The result of the first condition that holds, or with `of` of the first value that it has."""
    if not branches:
        return otherwise or "NULL"
    lines = [f"WHEN {condition} THEN {result}" for condition, result in branches]
    if otherwise is not None:
        lines.append(f"ELSE {otherwise}")
    opening = f"CASE {of}".rstrip()
    if len(branches) == 1 and "\n" not in "".join(lines):
        return f"{opening} {' '.join(lines)} END"
    return f"{opening}\n{indented(lines)}\nEND"


def at_greatest(values: Sequence[str], results: Sequence[str | int]) -> str:
    """The result that goes with the greatest value. The first wins a tie."""
    branches = [
        (" AND ".join(f"{value} >= {later}" for later in values[index + 1 :]), str(results[index]))
        for index, value in enumerate(values[:-1])
    ]
    return case(branches, str(results[-1]))


def total(terms: Sequence[str]) -> str:
    """The sum, in brackets. It is a sum of doubles, where PostgreSQL would add decimals."""
    if len(terms) > MAX_TERMS:
        starts = range(0, len(terms), MAX_TERMS)
        return total([total(terms[start : start + MAX_TERMS]) for start in starts])
    first, *others = terms or ["0e0"]
    return f"(\n{indented([double(first), *(f'+ {term}' for term in others)])}\n)"


def indented(lines: Iterable[str], separator: str = "") -> str:
    """Line breaks inside a quoted name or text are still hidden, so they gain no spaces."""
    return f"{separator}\n".join(_indent(line) for line in lines)


def finished(sql: str) -> str:
    """With the line breaks of users' names and texts put back."""
    return sql.replace("\0", "\n")


def _indent(lines: str) -> str:
    return "  " + lines.replace("\n", "\n  ")


def _quoted(words: str, quote: str) -> str:
    if "\0" in words:
        raise InputError(
            f"{words!r} holds a NUL character, which SQL cannot express.",
            "Remove it from the training file, and train again.",
        )
    return quote + words.replace(quote, 2 * quote).replace("\n", "\0") + quote


@cache
def _sqlite() -> sqlite3.Connection:
    return sqlite3.connect(":memory:", check_same_thread=False)
