"""What the readers of all formats have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Generator, Iterator
from contextlib import contextmanager
from pathlib import Path

from adacost_bench.base.errors import InputError
from adacost_bench.tables.chunk import Chunk, Declared
from adacost_bench.tables.options import ReadOptions

Row = tuple[int, list[str]]  # The line that it starts on, and its cells.
Items = Generator[Row | Chunk, None, None]
# Takes a piece of text and its first line, and gives a chunk if it can do without the csv module.
Shortcut = Callable[[str, int], Chunk | None]


class FormatReader(ABC):
    """An opened file. The names that the caller expects help to find the table in it."""

    unit = "row"  # What a message calls a row's place.
    separator = ","
    declared = Declared()
    row_count: int | None = None  # If it can be told without reading the rows. It may be rough.

    def __init__(self, path: Path, options: ReadOptions, expected: Collection[str]) -> None:
        self.path, self.options, self.expected = path, options, expected
        self._inspect()

    @abstractmethod
    def _inspect(self) -> None:
        """Learn what is needed before the first row is read."""

    @abstractmethod
    def rows(self, shortcut: Shortcut | None = None) -> Items:
        """Every row, from the top. Regular rows may come as whole chunks."""


@contextmanager
def reading_as(kind: str, path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # A damaged file can fail in any layer of a library.
        problem = f"The file cannot be read as {kind} ({error}). It may be damaged or cut off."
        raise InputError(problem, "Export or copy it again.", path.name) from error
