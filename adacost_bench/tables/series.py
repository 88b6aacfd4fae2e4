"""A column of a user's data frame, as numbers or as texts."""

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from adacost_bench.base.arrays import Floats
from adacost_bench.base.errors import InputError
from adacost_bench.tables.number_text import has_code, parse
from adacost_bench.tables.spellings import truth
from adacost_bench.tables.text import fold, missing_words, quoted

_KINDS_OF_NUMBER = {"integer", "floating", "mixed-integer-float", "decimal"}
_NOT_FEATURES = "mMc"  # numpy's kinds for durations, dates and complex numbers.


def holds_numbers(column: pd.Series) -> bool:
    kind = column.dtype.kind
    if kind in _NOT_FEATURES:
        raise _not_a_feature(column)
    if kind != "O" or isinstance(column.dtype, pd.CategoricalDtype):
        return kind in "iuf"
    return infer_dtype(column) in _KINDS_OF_NUMBER


def spells_fractions(column: pd.Series) -> bool:
    """Whether text is all numbers such as "12.50". Whole numbers as text are taken for codes."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return False
    gaps = missing_words(None, among_numbers=True)
    texts = factorise(column)[1]
    return (
        all(parse(text, ".") is not None or fold(text) in gaps for text in texts)
        and any("." in text and fold(text) not in gaps for text in texts)
        and not has_code(texts)
    )


def factorise(column: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Each row's index into the column's values as text, or -1 where it is missing."""
    values = column.array
    if isinstance(values, pd.Categorical):
        codes, distinct = values.codes.astype(np.intp), values.categories
    else:
        codes, distinct = pd.factorize(column.map(_text, "ignore") if _mixed(column) else column)
    return codes, [_text(value) for value in distinct.tolist()]


def numbers_of(column: pd.Series) -> Floats:
    if column.dtype.kind in _NOT_FEATURES:
        raise _not_a_feature(column)
    if column.dtype.kind == "b" or holds_numbers(column):
        numbers: Floats = column.to_numpy(np.float64, na_value=np.nan)
    else:
        codes, texts = factorise(column)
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
