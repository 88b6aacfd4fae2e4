"""What the readers of all formats have in common."""

import importlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Generator, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, time
from pathlib import Path
from typing import Any, Self

from adacost_bench.base.errors import InputError
from adacost_bench.tables.chunk import Chunk
from adacost_bench.tables.options import ReadOptions
from adacost_bench.tables.text import fold

Row = tuple[int, list[str]]  # The line that it starts on, and its cells.
Items = Generator[Row | Chunk, None, None]
# Takes a piece of text and its first line, and gives a chunk if it can do without the csv module.
Shortcut = Callable[[str, int], Chunk | None]


class StoredNumber(str):
    """A cell that the file holds as a number, so that no decimal mark applies to it."""

    __slots__ = ()


class StoredPercent(StoredNumber):
    """A number that a workbook shows as a percentage. The text is the fraction that it stores."""

    __slots__ = ()


class LostValue(str):
    """A cell whose value is not in the file. It is blank, and an error in a column that is read."""

    problem: str
    fix: str

    @classmethod
    def because(cls, problem: str, fix: str) -> Self:
        cell = cls()
        cell.problem, cell.fix = problem, fix
        return cell


@dataclass(frozen=True)
class Declared:
    """What a format says about its own columns."""

    names: tuple[str, ...] | None = None  # None where the header is one of the rows.
    target: str | None = None
    categories: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # By column.
    numeric: tuple[str, ...] = ()
    text: tuple[str, ...] = ()  # Text, even where it spells numbers.
    unused: tuple[str, ...] = ()  # Neither inputs nor the target.

    @property
    def keep_case(self) -> list[str]:
        """The columns with categories that differ only in letter case."""
        return [
            name
            for name, texts in self.categories.items()
            if len(set(map(fold, texts))) < len(texts)
        ]


class FormatReader(ABC):
    """An opened file. The names that the caller expects help to find the table in it."""

    unit = "row"  # What a message calls a row's place.
    separator = ","
    declared = Declared()

    def __init__(self, path: Path, options: ReadOptions, expected: Collection[str]) -> None:
        self.path, self.options, self.expected = path, options, expected
        self._inspect()

    @abstractmethod
    def _inspect(self) -> None:
        """Learn what is needed before the first row is read."""

    @abstractmethod
    def rows(self, shortcut: Shortcut | None = None) -> Items:
        """Every row, from the top. Regular rows may come as whole chunks."""


def cell_text(value: object) -> str:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return StoredNumber(str(value).removesuffix(".0"))
    if isinstance(value, datetime) and value.time() == time() and value.tzinfo is None:
        return value.date().isoformat()
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return "" if value is None else str(value)


def import_extra(module: str, extra: str, path: Path) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(
            f"Reading this file needs the extra [{extra}].",
            f"Run: pip install 'adacost-bench[{extra}]'",
            path.name,
        ) from error


@contextmanager
def reading_as(kind: str, path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # A damaged file can fail in any layer of a library.
        problem = f"The file cannot be read as {kind} ({error}). It may be damaged or cut off."
        raise InputError(problem, "Export or copy it again.", path.name) from error
