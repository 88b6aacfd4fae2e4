"""A table's features as one matrix of numbers and category codes, also from a user's frame."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from adacost_bench.base.arrays import Floats
from adacost_bench.base.errors import DataWarning, InputError
from adacost_bench.base.stored import require, stored
from adacost_bench.tables.number_text import has_code, parse
from adacost_bench.tables.spellings import Spellings, truth
from adacost_bench.tables.text import fold, missing_words, quoted

UNSEEN = -1  # The code of a category that the training rows did not have.
OTHER = "(other)"  # In a column of ids or free text, the one category of all rare and new texts.
MANY_CATEGORIES = 500  # Past this, only the common ones are kept.

_COMMON_ROWS = 5
_MAX_KEPT = 5_000
_KINDS_OF_NUMBER = {"integer", "floating", "mixed-integer-float", "decimal"}
_NOT_FEATURES = "mMc"  # numpy's kinds for durations, dates and complex numbers.


@stored("columns")
@dataclass(frozen=True)
class Columns:
    """The training table's column names, and the sorted categories of each text column."""

    names: tuple[str, ...]
    categories: tuple[tuple[str, ...] | None, ...]  # None for a column of numbers

    def __post_init__(self) -> None:
        require(len(self.names) == len(self.categories), "its columns and their names do not match")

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
            if _holds_numbers(column) or (not every_text and _spells_fractions(column)):
                categories.append(None)
                matrix[:, index] = _numbers_of(column)
            else:
                codes, texts = _factorise(column)
                categories.append(known := _kept(codes, texts, every_text))
                _recode(codes, texts, known, out=matrix[:, index])
        return cls(tuple(map(str, frame.columns.tolist())), tuple(categories)), matrix

    def __add__(self, others: "Columns") -> "Columns":
        return Columns(self.names + others.names, self.categories + others.categories)

    def encode(self, frame: pd.DataFrame) -> Floats:
        """A column-major matrix of numbers and category codes, with NaN for a missing value."""
        matrix = np.empty(frame.shape, order="F")
        for index, (_, column) in enumerate(frame.items()):
            if (known := self.categories[index]) is None:
                matrix[:, index] = _numbers_of(column)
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

    @classmethod
    def of_columns(cls, columns: Mapping[str, np.ndarray | pd.Categorical], rows: int) -> Self:
        matrix, categories = np.empty((rows, len(columns)), order="F"), []
        for index, values in enumerate(columns.values()):
            texts = None
            if isinstance(values, pd.Categorical):
                texts = tuple(values.categories)
                values = np.where(values.codes < 0, np.nan, values.codes)
            matrix[:, index] = values
            categories.append(texts)
        return cls(Columns(tuple(columns), tuple(categories)), matrix)

    def __len__(self) -> int:
        return len(self.matrix)

    def followed_by(self, others: "Features") -> "Features":
        matrix = np.asfortranarray(np.hstack([self.matrix, others.matrix]))
        return Features(self.columns + others.columns, matrix)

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
        return pd.DataFrame({name: self.column(at) for at, name in enumerate(self.columns.names)})

    def column(self, index: int) -> Floats | pd.Categorical:
        if (texts := self.columns.categories[index]) is None:
            return self.matrix[:, index]
        return pd.Categorical.from_codes(self._codes(index), list(texts))

    def _codes(self, index: int) -> np.ndarray:
        return np.nan_to_num(self.matrix[:, index], nan=-1).astype(np.intp)


def _as_in_training(column: pd.Series, known: tuple[str, ...]) -> tuple[np.ndarray, list[str]]:
    """As `_factorise`, in training's spellings. It warns if most rows match no category."""
    codes, texts = _factorise(column)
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
    return _kept(*_factorise(column), every_text=False)


def _kept(codes: np.ndarray, texts: list[str], every_text: bool) -> tuple[str, ...]:
    counts = np.bincount(codes + 1, minlength=len(texts) + 1)[1:]
    # A categorical dtype may list categories that only test rows have.
    present = np.flatnonzero(counts)
    if every_text or len(present) <= MANY_CATEGORIES:
        return tuple(sorted({texts[code] for code in present.tolist()}))
    common = sorted((-counts[code], texts[code]) for code in np.flatnonzero(counts >= _COMMON_ROWS))
    kept = {text for _, text in common[:_MAX_KEPT]}
    return tuple(sorted(kept | {OTHER} if len(kept) < len(present) else kept))


def _recode(codes: np.ndarray, texts: list[str], known: tuple[str, ...], out: Floats) -> None:
    position = {text: code for code, text in enumerate(known)}
    other = position.get(OTHER, UNSEEN)
    recoded = np.array([*(position.get(text, other) for text in texts), np.nan])
    recoded.take(codes, out=out, mode="wrap")  # The default mode would write to a copy first.


def _holds_numbers(column: pd.Series) -> bool:
    kind = column.dtype.kind
    if kind in _NOT_FEATURES:
        raise _not_a_feature(column)
    if kind != "O" or isinstance(column.dtype, pd.CategoricalDtype):
        return kind in "iuf"
    return infer_dtype(column) in _KINDS_OF_NUMBER


def _spells_fractions(column: pd.Series) -> bool:
    """Whether text is all numbers such as "12.50". Whole numbers as text are taken for codes."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return False
    gaps = missing_words(None, among_numbers=True)
    texts = _factorise(column)[1]
    return (
        all(parse(text, ".") is not None or fold(text) in gaps for text in texts)
        and any("." in text and fold(text) not in gaps for text in texts)
        and not has_code(texts)
    )


def _factorise(column: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Each row's index into the column's values as text, or -1 where it is missing."""
    values = column.array
    if isinstance(values, pd.Categorical):
        codes, distinct = values.codes.astype(np.intp), values.categories
    else:
        codes, distinct = pd.factorize(column.map(_text, "ignore") if _mixed(column) else column)
    return codes, [_text(value) for value in distinct.tolist()]


def _numbers_of(column: pd.Series) -> Floats:
    if column.dtype.kind in _NOT_FEATURES:
        raise _not_a_feature(column)
    if column.dtype.kind == "b" or _holds_numbers(column):
        numbers: Floats = column.to_numpy(np.float64, na_value=np.nan)
    else:
        codes, texts = _factorise(column)
        numbers = np.full(len(texts) + 1, np.nan)
        for code in np.unique(codes[codes >= 0]):
            numbers[code] = _number(texts[code], column.name)
        numbers = numbers[codes]
    if np.isinf(numbers).any():
        raise InputError(
            f"Column '{column.name}' contains infinity.", "Give finite numbers, or NaN."
        )
    return numbers


def _not_a_feature(column: pd.Series) -> InputError:
    return InputError(
        f"Column '{column.name}' has the type {column.dtype}, which is not a feature.",
        "Turn it into plain numbers, or drop it.",
    )


def _mixed(column: pd.Series) -> bool:
    return bool(column.dtype == object and infer_dtype(column).startswith("mixed"))


def _text(value: object) -> str:
    # One missing value makes pandas turn a column's whole numbers into floats.
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _number(text: str, name: object) -> float:
    if fold(text) in missing_words(None, among_numbers=True):
        return np.nan
    if (number := parse(text, ".")) is not None:
        return number
    if (said := truth(text)) is not None:
        return float(said)
    raise InputError(
        f"Column '{name}' held numbers in training, and {quoted([text])} is not one.",
        "Give numbers, or NaN for a missing value.",
    )
