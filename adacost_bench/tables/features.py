"""A table's features as one matrix of numbers and category codes."""

import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from adacost_bench.base.arrays import Floats
from adacost_bench.base.errors import DataWarning
from adacost_bench.base.stored import stored
from adacost_bench.tables.series import factorise, holds_numbers, numbers_of, spells_fractions
from adacost_bench.tables.spellings import Spellings
from adacost_bench.tables.text import quoted

UNSEEN = -1  # The code of a category that the training rows did not have.
OTHER = "(other)"  # In a column of ids or free text, the one category of all rare and new texts.
MANY_CATEGORIES = 500  # Past this, only the common ones are kept.

_COMMON_ROWS = 5
_MOST_KEPT = 5_000


@stored("columns")
@dataclass(frozen=True)
class Columns:
    """The training table's column names, and the sorted categories of each text column."""

    names: tuple[str, ...]
    categories: tuple[tuple[str, ...] | None, ...]  # None for a column of numbers

    @classmethod
    def learn(cls, frame: pd.DataFrame) -> Self:
        return cls.learn_and_encode(frame)[0]

    @classmethod
    def learn_and_encode(
        cls, frame: pd.DataFrame, *, every_text: bool = False
    ) -> tuple[Self, Floats]:
        """The columns of the training rows, and those rows as `encode` gives them."""
        matrix = np.empty(frame.shape, order="F")
        categories: list[tuple[str, ...] | None] = []
        for index, (_, column) in enumerate(frame.items()):
            if holds_numbers(column) or (not every_text and spells_fractions(column)):
                categories.append(None)
                matrix[:, index] = numbers_of(column)
            else:
                codes, texts = factorise(column)
                categories.append(known := _kept(codes, texts, every_text))
                _recode(codes, texts, known, out=matrix[:, index])
        return cls(tuple(map(str, frame.columns.tolist())), tuple(categories)), matrix

    def encode(self, frame: pd.DataFrame) -> Floats:
        """A column-major matrix of numbers and category codes, with NaN for a missing value."""
        matrix = np.empty(frame.shape, order="F")
        for index, (_, column) in enumerate(frame.items()):
            if (known := self.categories[index]) is None:
                matrix[:, index] = numbers_of(column)
            else:
                _recode(*_as_in_training(column, known), known, out=matrix[:, index])
        return matrix


@dataclass(frozen=True, eq=False)
class Features:
    """Some rows' features, encoded once for every scorer that reads them."""

    columns: Columns
    matrix: Floats
    source: pd.DataFrame | None = None  # If its types and spellings may not be training's.

    @classmethod
    def of(cls, frame: pd.DataFrame) -> Self:
        """For scoring. It keeps every text, so a learner should not store its `columns`."""
        return cls(*Columns.learn_and_encode(frame, every_text=True), frame)

    def __len__(self) -> int:
        return len(self.matrix)

    def encoded(self, columns: Columns) -> Floats:
        """The matrix with the category codes of a learner's own columns. Do not write to it."""
        if columns is self.columns or columns.categories == self.columns.categories:
            return self.matrix
        if self.source is not None:
            return columns.encode(self.source)
        matrix = self.matrix.copy(order="F")
        pairs = zip(self.columns.categories, columns.categories, strict=True)
        for index, (texts, known) in enumerate(pairs):
            if texts is not None and known is not None and texts != known:
                _recode(self._codes(index), list(texts), known, out=matrix[:, index])
        return matrix

    def frame(self) -> pd.DataFrame:
        """As `Rows.X` has it, for a user's own class."""
        columns = enumerate(zip(self.columns.names, self.columns.categories, strict=True))
        return pd.DataFrame(
            {
                name: self.matrix[:, index]
                if texts is None
                else pd.Categorical.from_codes(self._codes(index), list(texts))
                for index, (name, texts) in columns
            }
        )

    def _codes(self, index: int) -> np.ndarray:
        return np.nan_to_num(self.matrix[:, index], nan=-1).astype(np.intp)


def _as_in_training(column: pd.Series, known: tuple[str, ...]) -> tuple[np.ndarray, list[str]]:
    """As `factorise`, in training's spellings. It warns if most rows match no category."""
    codes, texts = factorise(column)
    if isinstance(column.dtype, pd.CategoricalDtype) and set(known) <= {*texts, OTHER}:
        return codes, texts  # The type lists training's categories, so the others are new ones.
    found = list(map(Spellings(known).code, texts))
    is_new = np.array([code is None for code in found], bool)[codes[codes >= 0]]
    if known and OTHER not in known and is_new.sum() > len(is_new) / 2:
        example = texts[codes[codes >= 0][is_new.argmax()]]
        warnings.warn(
            f"Column '{column.name}' has categories that training did not have, such as"
            f" {quoted([example])}, in {is_new.sum():,} of {len(codes):,} rows.",
            DataWarning,
            stacklevel=2,
        )
    return codes, [t if code is None else known[code] for t, code in zip(texts, found, strict=True)]


def learn_categories(column: pd.Series) -> tuple[str, ...]:
    return _kept(*factorise(column), every_text=False)


def _kept(codes: np.ndarray, texts: list[str], every_text: bool) -> tuple[str, ...]:
    counts = np.bincount(codes + 1, minlength=len(texts) + 1)[1:]
    # A categorical dtype may list categories that only test rows have.
    present = np.flatnonzero(counts)
    if every_text or len(present) <= MANY_CATEGORIES:
        return tuple(sorted({texts[code] for code in present.tolist()}))
    common = sorted((-counts[code], texts[code]) for code in np.flatnonzero(counts >= _COMMON_ROWS))
    kept = {text for _, text in common[:_MOST_KEPT]}
    return tuple(sorted(kept | {OTHER} if len(kept) < len(present) else kept))


def _recode(codes: np.ndarray, texts: list[str], known: tuple[str, ...], out: Floats) -> None:
    position = {text: code for code, text in enumerate(known)}
    other = position.get(OTHER, UNSEEN)
    recoded = np.array([*(position.get(text, other) for text in texts), np.nan])
    recoded.take(codes, out=out, mode="wrap")  # The default mode would write to a copy first.
