"""Which columns hold ids, which of those repeat, and which other columns only stand for one."""

import numpy as np
import pandas as pd

from adacost_bench.tables.names import words_of

# Small whole numbers may be ids or quantities, and only their name can say which.
_PARTIES = {"card", "cc", "pan", "customer", "cust", "client", "account", "acct", "iban", "user"}
_PARTIES |= {"member", "patient", "borrower", "holder", "cardholder", "payer", "sender", "email"}
_PLACES = {"terminal", "merchant", "shop", "store", "seller", "vendor", "provider", "device", "ip"}
_ID_WORDS = {"id", "uuid", "key", "hash", "token"}
_SUFFIXES = _ID_WORDS | {"no", "nr", "num", "number", "name", "code", "ref", "address"}

MIN_IDS = 20  # Fewer values are categories.
_MIN_REPEATS = 20  # Rows.
_MIN_CODES = 8
_LONG_NUMBER = 10**7
_NEARLY_ALL = 0.98
_MAX_SHARING = 5  # A column stands for an id if no more ids than this share a value, on average.


def is_named_as_id(name: str) -> bool:
    return _is_named(name, _PARTIES | _PLACES) or not _ID_WORDS.isdisjoint(words_of(name)[-1:])


def is_party(name: str) -> bool:
    return _is_named(name, _PARTIES)


def holds_ids(name: str, column: pd.Series) -> bool:
    """Whether its values are names for things, by the column's name or by their length."""
    distinct = column.dropna().unique()
    if len(distinct) <= MIN_IDS:
        return False
    if column.dtype == "category":
        return is_named_as_id(name)
    is_whole = (distinct % 1 == 0).mean() >= _NEARLY_ALL
    if is_named_as_id(name):
        return is_whole or words_of(name)[-1] in _SUFFIXES
    # Unlike large sums of money, ids are not round, and many rows share each.
    is_long = np.quantile(distinct, 0.05) >= _LONG_NUMBER and (distinct % 10 == 0).mean() < 0.3
    return bool(is_whole and is_long and len(distinct) < column.count() / 2)


def is_code(name: str, column: pd.Series) -> bool:
    """Whether whole numbers may be labels, such as branches. A trial can then settle it."""
    if column.dtype != np.float64 or (column.dropna() % 1).any():
        return False
    counts = column.value_counts().sort_index()
    if is_named_as_id(name) or not _MIN_CODES <= len(counts) <= len(column) / _MIN_REPEATS:
        return is_named_as_id(name)
    # Neighbouring values of a quantity, such as an age, are about equally common.
    sizes = np.log(counts.to_numpy())
    return bool(np.diff(sizes).var() > sizes.var())


def waits(column: pd.Series, dates: np.ndarray) -> np.ndarray:
    """For each row whose value came at an earlier time too, how long before that last was."""
    codes = pd.factorize(column)[0]
    order = np.lexsort((dates, codes))
    gaps = np.diff(dates[order])
    is_same_id = (np.diff(codes[order]) == 0) & (codes[order][1:] >= 0)
    return gaps[is_same_id & (gaps > np.timedelta64(0, "s"))]


def comes_back(column: pd.Series, dates: np.ndarray) -> bool:
    return len(waits(column, dates)) >= _MIN_REPEATS


def repeating_party(features: dict[str, pd.Series]) -> str | None:
    """A customer or the like with several rows, for a table with no dates."""
    for name, column in features.items():
        if is_party(name) and holds_ids(name, column) and column.nunique() < 0.9 * column.count():
            return name
    return None


def stands_for(column: pd.Series, ids: pd.Series, max_sharing: float = _MAX_SHARING) -> bool:
    """Whether each id has one value, and a value nearly says which id it is, as a street does."""
    pairs = pd.DataFrame({"id": pd.factorize(ids)[0], "value": pd.factorize(column)[0]})
    pairs = pairs[(pairs >= 0).all(axis=1)]
    id_count, value_count = pairs.nunique()
    repeats = len(pairs) - id_count
    if repeats < _MIN_REPEATS or value_count <= MIN_IDS or id_count > max_sharing * value_count:
        return False
    return bool(
        len(pairs.drop_duplicates()) - id_count <= (1 - _NEARLY_ALL) * min(repeats, id_count)
    )


def _is_named(name: str, nouns: set[str]) -> bool:
    """True for "card", "CUSTOMER_ID" and "id_shop", but not for "card_type" or "customer_age"."""
    words = [word for word in words_of(name) if word not in _SUFFIXES]
    return bool(words) and words[-1].removesuffix("id") in nouns
