"""Columns that a model should probably not learn from."""

import numpy as np
import pandas as pd

from adacost_bench.tables.names import words_of

_SAMPLE = 100_000
_ID_WORDS = {"id", "uuid", "guid", "key", "ref", "reference", "index", "iban", "pan", "unnamed"}
_NUMBER_WORDS = {"no", "nr", "num", "number"}
_FEW_ROWS = 20  # Below this, anything can happen by chance.


def looks_like_id(name: str, column: pd.Series) -> str | None:
    """Why a column looks like an id, if it does."""
    values = _sample(column).dropna()
    distinct, last = values.nunique(), ["", *words_of(name)][-1]
    is_text = isinstance(values.dtype, pd.CategoricalDtype)
    if not is_text and (values % 1 != 0).any():
        return None
    if name.casefold() == "id" or (last in _ID_WORDS - {"index"} and distinct > _FEW_ROWS):
        return "its name says so"
    if len(values) < _FEW_ROWS or distinct < 0.95 * len(values):
        return None
    if is_text or _ID_WORDS.union(_NUMBER_WORDS).intersection(words_of(name)):
        return "nearly every row has a value of its own"
    if values.is_monotonic_increasing or column.max() - column.min() < 1.1 * len(column):
        return "it differs in each row, like a counter"
    return None


def in_step(column: pd.Series, other: np.ndarray) -> bool:
    """Whether a column of numbers puts the rows in the same order as another, or in its reverse."""
    if column.dtype != np.float64:
        return False
    pair = pd.DataFrame({"a": _sample(column), "b": _sample(pd.Series(other, copy=False))}).dropna()
    if len(pair) < _FEW_ROWS or pair.nunique().min() < 2:
        return False
    return bool(abs(pair.corr("spearman").iloc[0, 1]) > 0.999)


def gives_away(column: pd.Series, y: np.ndarray) -> str | None:
    """How a column alone tells the target almost without fail, if it does."""
    if y.dtype != bool:
        return "it rises and falls with the target" if in_step(column, y) else None
    values, y = _sample(column), _sample(pd.Series(y, copy=False)).to_numpy()
    is_text = isinstance(values.dtype, pd.CategoricalDtype)
    if len(y) < _FEW_ROWS:
        return None
    rarer = min(y.sum(), (~y).sum())
    if rarer < 5:
        return None
    codes, distinct = pd.factorize(values, sort=True)
    positives, negatives = (
        np.bincount(codes[rows] + 1, minlength=len(distinct) + 1) for rows in (y, ~y)
    )
    wrong = np.minimum(positives, negatives)  # For each value; the first stands for a gap.
    mistakes = wrong.sum() if len(distinct) <= len(y) / 10 and len(distinct) <= rarer else rarer
    if not is_text:
        lead = np.cumsum(np.r_[0, positives[1:] - negatives[1:]])
        by_threshold = min(negatives[1:].sum() + lead.min(), positives[1:].sum() - lead.max())
        mistakes = min(mistakes, wrong[0] + by_threshold)
    if mistakes > 0.02 * rarer:
        return blank_for_a_class(values, y)
    return f"this column alone predicts {'nearly ' if mistakes else ''}every row"


def blank_for_a_class(column: pd.Series, y: np.ndarray) -> str | None:
    """Which class lacks it, if it is filled in only once the outcome is known."""
    if y.dtype != bool or y.all() or not y.any():
        return None
    filled = column.notna().to_numpy()
    if column.dtype == np.float64 and not column[~y].any() and column.nunique() > 10:
        filled = filled & (column != 0).to_numpy()  # A sum of money is often 0 in place of blank.
    # A rare class may well lack what only some of the other rows have.
    for word, blank_class, min_share in ("negatives", ~y, 0.0), ("positives", y, 0.5):
        share = filled[~blank_class].mean()
        by_chance = filled.mean() * blank_class.sum()
        if share > min_share and by_chance >= 10 and filled[blank_class].sum() <= 0.01 * by_chance:
            return f"it is blank for {'nearly ' * bool(filled[blank_class].any())}all the {word}"
    return None


def _sample(column: pd.Series) -> pd.Series:
    return column.iloc[:: len(column) // _SAMPLE + 1]
