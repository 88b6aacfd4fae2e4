"""A table that is too large to look at whole, cut down to all the rows of some of its ids."""

import logging
from collections import Counter
from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import chain, compress
from pathlib import Path

import numpy as np
from pandas.util import hash_array

from adacost_bench.base.arrays import BoolArray
from adacost_bench.config.init import ids
from adacost_bench.tables.cells import TableFile
from adacost_bench.tables.chunk import Chunk
from adacost_bench.tables.formats.arrow_chunk import ArrowChunk
from adacost_bench.tables.options import ReadOptions

logger = logging.getLogger(__name__)

MAX_CELLS = 12_000_000
_HEAD_ROWS = 100_000  # These show which column to sample by.


def opened(path: Path, options: ReadOptions, expected: Collection[str] = ()) -> TableFile:
    table = TableFile(path, options, expected)
    cells = (table.row_count or 0) * len(table.names)
    return table if cells <= MAX_CELLS else Sample(path, options, expected, MAX_CELLS / cells)


class Sample(TableFile):
    """It reads the file once. An id keeps all its rows or none, so its history is whole."""

    def __init__(
        self, path: Path, options: ReadOptions, expected: Collection[str], share: float
    ) -> None:
        super().__init__(path, options, expected)
        self.share, chunks, head = share, super().chunks(), []
        for chunk in chunks:
            head.append(chunk)
            if sum(len(part.lines) for part in head) >= _HEAD_ROWS:
                break
        self._id_index = self._likeliest_id(head)
        logger.info("%s is large, so init looks at %s.", path.name, self.words)
        self._unread = chain(head, chunks)

    @property
    def words(self) -> str:
        whose = "rows" if self._id_index is None else f"values of '{self.names[self._id_index]}'"
        return f"{100 * self.share:.2g}% of the {whose}"

    def chunks(self) -> Iterator[Chunk]:
        return iter(self._kept)

    @cached_property
    def _kept(self) -> list[Chunk]:
        """Read at first need, so that a wrong column name is refused before minutes of reading."""
        kept = (_where(chunk, self._is_drawn(chunk)) for chunk in self._unread)
        return [chunk for chunk in kept if len(chunk.lines)]

    def _likeliest_id(self, head: list[Chunk]) -> int | None:
        """Of the ids that repeat, a customer or the like, and else the one with the most values."""
        fits = {}
        for index, name in enumerate(self.names):
            if ids.is_named_as_id(name):
                counts = Counter(cell for chunk in head for cell in chunk.column(index) if cell)
                # With few ids, the size of the sample would be a matter of luck.
                if ids.MIN_IDS / self.share < len(counts) < 0.99 * counts.total():
                    fits[index] = ids.is_party(name), len(counts)
        return max(fits, key=fits.__getitem__, default=None)

    def _is_drawn(self, chunk: Chunk) -> BoolArray:
        hashes = hash_array(np.asarray(chunk.lines, np.int64))
        if (index := self._id_index) is not None:
            cells, codes = chunk.coded(index) or (chunk.column(index), np.arange(len(hashes)))
            texts = np.array(cells, object)
            hashes = np.where((texts == "")[codes], hashes, hash_array(texts)[codes])
        return np.asarray(hashes < self.share * 2.0**64)


def _where(chunk: Chunk, wanted: BoolArray) -> Chunk:
    if isinstance(chunk, ArrowChunk):
        return chunk.where(wanted)
    cells = list(chain.from_iterable(compress(chunk.rows(), wanted)))
    return Chunk(cells, list(compress(chunk.lines, wanted)), chunk.width)
