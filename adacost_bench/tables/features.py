"""A table's features as one matrix of numbers and category codes."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from adacost_bench.base.arrays import Floats
from adacost_bench.base.errors import InputError
from adacost_bench.base.stored import stored

UNSEEN = -1  # The code of a category that the training rows did not have.
OTHER = "(other)"  # In a column of ids or free text, the one category of all rare and new texts.
MANY_CATEGORIES = 500  # Past this, only the common ones are kept.

_COMMON_ROWS = 5
_MOST_KEPT = 5_000
_KINDS_OF_NUMBER = {"integer", "floating", "mixed-integer-float", "decimal"}
_NOT_FEATURES = "mMc"  # numpy's kinds for durations, dates and complex numbers.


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
            if _holds_numbers(column):
                categories.append(None)
                matrix[:, index] = _numbers(column)
            else:
                codes, texts = _factorise(column)
                categories.append(known := _kept(codes, texts, every_text))
                _recode(codes, texts, known, out=matrix[:, index])
        return cls(tuple(map(str, frame.columns.tolist())), tuple(categories)), matrix

    def encode(self, frame: pd.DataFrame) -> Floats:
        """A column-major matrix of numbers and category codes, with NaN for a missing value."""
        matrix = np.empty(frame.shape, order="F")
        for index, (_, column) in enumerate(frame.items()):
            if (known := self.categories[index]) is None:
                matrix[:, index] = _numbers(column)
            else:
                _recode(*_factorise(column), known, out=matrix[:, index])
        return matrix


@dataclass(frozen=True, eq=False)
class Features:
    """Some rows' features, encoded once for every scorer that reads them."""

    columns: Columns
    matrix: Floats

    @classmethod
    def of(cls, frame: pd.DataFrame) -> Self:
        """For scoring. It keeps every text, so a learner should not store its `columns`."""
        return cls(*Columns.learn_and_encode(frame, every_text=True))

    def __len__(self) -> int:
        return len(self.matrix)

    def encoded(self, columns: Columns) -> Floats:
        """The matrix with the category codes of a learner's own columns. Do not write to it."""
        if columns is self.columns or columns.categories == self.columns.categories:
            return self.matrix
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


def _holds_numbers(column: pd.Series) -> bool:
    kind = column.dtype.kind
    if kind in _NOT_FEATURES:
        raise _not_a_feature(column)
    return kind in "iuf" or (column.dtype == object and infer_dtype(column) in _KINDS_OF_NUMBER)


def _not_a_feature(column: pd.Series) -> InputError:
    return InputError(
        f"Column '{column.name}' has the type {column.dtype}, which is not a feature.",
        "Turn it into plain numbers, or drop it.",
    )


def learn_categories(column: pd.Series) -> tuple[str, ...]:
    return _kept(*_factorise(column), every_text=False)


def _kept(codes: np.ndarray, texts: list[str], every_text: bool) -> tuple[str, ...]:
    counts = np.bincount(codes + 1, minlength=len(texts) + 1)[1:]
    # A categorical dtype may list categories that only test rows have.
    present = np.flatnonzero(counts)
    if every_text or len(present) <= MANY_CATEGORIES:
        return tuple(sorted({texts[code] for code in present.tolist()}))
    common = sorted((-counts[code], texts[code]) for code in np.flatnonzero(counts >= _COMMON_ROWS))
    kept = {text for _, text in common[:_MOST_KEPT]}
    return tuple(sorted(kept | {OTHER} if len(kept) < len(present) else kept))


def _factorise(column: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Each row's index into the column's values as text, or -1 where it is missing."""
    values = column.array
    if isinstance(values, pd.Categorical):
        codes, distinct = values.codes.astype(np.intp), values.categories
    else:
        codes, distinct = pd.factorize(column.map(_text, "ignore") if _mixed(column) else column)
    return codes, [_text(value) for value in distinct.tolist()]


def _mixed(column: pd.Series) -> bool:
    return bool(column.dtype == object and infer_dtype(column).startswith("mixed"))


def _text(value: object) -> str:
    # One missing value makes pandas turn a column's whole numbers into floats.
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _recode(codes: np.ndarray, texts: list[str], known: tuple[str, ...], out: Floats) -> None:
    position = {text: code for code, text in enumerate(known)}
    other = position.get(OTHER, UNSEEN)
    recoded = np.array([*(position.get(text, other) for text in texts), np.nan])
    recoded.take(codes, out=out, mode="wrap")  # The default mode would write to a copy first.


def _numbers(column: pd.Series) -> Floats:
    if column.dtype.kind in _NOT_FEATURES:
        raise _not_a_feature(column)
    try:
        numbers: Floats = column.to_numpy(np.float64, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"Column '{column.name}' held numbers in training and does not now ({error}).",
            "Give numbers, or NaN for a missing value.",
        ) from error
    if np.isinf(numbers).any():
        raise InputError(
            f"Column '{column.name}' contains infinity.", "Give finite numbers, or NaN."
        )
    return numbers
