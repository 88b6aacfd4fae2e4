"""Columns of categories and labels, read as training's."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from adacost_bench.base.arrays import Floats
from adacost_bench.tables.chunk import Chunk
from adacost_bench.tables.options import ReadOptions
from adacost_bench.tables.schema import LabelColumn, TextColumn
from adacost_bench.tables.text import fold, missing_words, tidy


class CategoryReader:
    """Reads one batch's cells as codes. A new category gets a code after training's."""

    def __init__(self, column: TextColumn, options: ReadOptions) -> None:
        self._column, self._options = column, options
        self._new: dict[str, int] = {}

    @property
    def categories(self) -> tuple[str, ...]:
        known = self._column.categories
        return (*known, *self._new) if self._new else known

    def read(self, chunk: Chunk, place: int) -> Floats:
        return _mapped(chunk, place, self._code)

    def _code(self, cell: str) -> float:
        is_gap = fold(cell) in missing_words(self._options.missing, among_numbers=False)
        # "NA" may be one of the categories, and "na" is still a gap beside it.
        if is_gap and tidy(cell) not in self._column.spellings:
            return np.nan
        if (code := self._column.spellings.code(cell)) is not None:
            return code
        return self._new.setdefault(tidy(cell), len(self._column.categories) + len(self._new))


class LabelReader:
    """Reads labels as 1 or 0, and as NaN where one has not come in or is not training's."""

    def __init__(self, column: LabelColumn, options: ReadOptions) -> None:
        self._positives = len(column.positive)
        self._labels = TextColumn(column.name, column.positive + column.negative, column.keep_case)
        self._options = options
        self.unknown: Counter[str] = Counter()

    def read(self, chunk: Chunk, place: int) -> Floats:
        reader = CategoryReader(self._labels, self._options)
        codes = reader.read(chunk, place)
        known = len(self._labels.categories)
        if known == self._positives:  # File format 1 has no negative labels: any other is one.
            return np.where(np.isnan(codes), np.nan, codes < known)
        self.unknown.update(reader.categories[int(code)] for code in codes[codes >= known])
        return np.where(codes < known, codes < self._positives, np.nan)


def _mapped(chunk: Chunk, place: int, meaning: Callable[[str], float]) -> Floats:
    if (coded := chunk.coded(place)) is not None:
        return np.array([meaning(cell) for cell in coded[0]], np.float64)[coded[1]]
    cells = chunk.column(place)
    meanings = {cell: meaning(cell) for cell in dict.fromkeys(cells)}
    return np.fromiter(map(meanings.__getitem__, cells), np.float64, len(cells))
