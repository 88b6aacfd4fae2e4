"""The `monotone` argument, checked against a table's columns."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

from adacost_bench.base.errors import InputError, suggest
from adacost_bench.tables.features import Columns

Monotone = Mapping[str, int | str] | None

_DIRECTIONS: dict[Any, int] = {"increasing": 1, "decreasing": -1, 1: 1, -1: -1, 0: 0}


def check_monotone(monotone: Any) -> None:
    """What can be checked before the table is known."""
    if not isinstance(monotone, Mapping | None):
        raise InputError(
            f"monotone cannot be {monotone!r}.",
            "Give a direction for each column, such as {'income': 'decreasing'}.",
        )
    for name, word in (monotone or {}).items():
        if isinstance(word, bool) or not isinstance(word, str | Real) or word not in _DIRECTIONS:
            raise InputError(
                f"monotone gives '{name}' the direction {word!r}.",
                "Give 'increasing' (or 1), 'decreasing' (or -1), or 0 for no constraint.",
            )


def directions(monotone: Monotone, columns: Columns) -> list[int]:
    """For each column, 1 if its effect may never fall, -1 if it may never rise, and else 0."""
    given = {str(name): _DIRECTIONS[word] for name, word in (monotone or {}).items()}
    for name, direction in given.items():
        if name not in columns.names:
            raise InputError(
                f"monotone names '{name}', which is not a feature.", suggest(name, columns.names)
            )
        if direction and columns.categories[columns.names.index(name)] is not None:
            raise InputError(
                f"monotone names '{name}', whose categories have no order.",
                "Give the column as numbers, or leave it out of monotone.",
            )
    return [given.get(name, 0) for name in columns.names]
