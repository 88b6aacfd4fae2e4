"""A column of text that keeps each different cell once, and a code for each row."""

from array import array
from collections.abc import Sequence
from itertools import count

import numpy as np
from numpy.typing import NDArray

from adacost_bench.tables.chunk import Chunk


class Distinct:
    def __init__(self) -> None:
        self._code_of: dict[str, int] = {}
        self._codes = array("i")

    def add(self, cells: Sequence[str]) -> None:
        self._codes.fromlist(self._codes_of(cells))

    def add_coded(self, texts: Sequence[str], codes: np.ndarray) -> None:
        """Rows given as indices into their different texts."""
        self._codes.frombytes(np.array(self._codes_of(texts), np.intc)[codes].tobytes())

    def add_column(self, chunk: Chunk, place: int) -> None:
        if coded := chunk.coded(place):
            self.add_coded(*coded)
        else:
            self.add(chunk.column(place))

    def __len__(self) -> int:
        return len(self._code_of)

    @property
    def texts(self) -> list[str]:
        """In the order of their first rows."""
        return list(self._code_of)

    @property
    def codes(self) -> NDArray[np.intc]:
        return np.frombuffer(self._codes, np.intc)

    @property
    def counts(self) -> NDArray[np.intp]:
        return np.bincount(self.codes, minlength=len(self))

    def first_row(self, code: int) -> int:
        return int(np.argmax(self.codes == code))

    def _codes_of(self, cells: Sequence[str]) -> list[int]:
        known = self._code_of
        try:
            return list(map(known.__getitem__, cells))
        except KeyError:
            new = [cell for cell in dict.fromkeys(cells) if cell not in known]
            known.update(zip(new, count(len(known))))
            return list(map(known.__getitem__, cells))
