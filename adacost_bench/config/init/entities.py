"""Which columns hold ids that repeat, such as cards, and the backtest that suits them."""

from itertools import product

import numpy as np
import pandas as pd

from adacost_bench.base.durations import Duration
from adacost_bench.base.errors import InputError
from adacost_bench.datasets.dataset import Dataset
from adacost_bench.splits.rolling import Rolling
from adacost_bench.tables.names import words_of

_PARTIES = {"card", "cc", "pan", "customer", "cust", "client", "account", "acct", "iban", "user"}
_PARTIES |= {"member", "patient", "borrower", "holder", "cardholder", "payer", "sender", "email"}
_PLACES = {"terminal", "merchant", "shop", "store", "seller", "vendor", "provider", "atm", "pos"}
_PLACES |= {"device", "ip", "payee", "recipient", "receiver", "beneficiary", "agent"}
_ID_WORDS = {"id", "uuid", "key", "hash", "token"}
_SUFFIXES = _ID_WORDS | {"no", "nr", "num", "number", "name", "code", "ref", "address"}
_LEAST_IDS = 20  # Fewer are categories,
_LEAST_UNNAMED_IDS = 200  # and so are these many, unless the name says otherwise.
_MOST_PROPOSED = 3
# Training windows and test periods, in order of preference.
_PERIODS = (("all", "7d"), ("all", "28d"), ("all", "91d"), ("all", "1d"))
_RECENT = ("28d", "7d")  # With history features, the rows before the window still count.
_LEAST_TO_TRAIN, _LEAST_TO_TEST = 20, 3  # Rows of each class.


def names_an_entity(name: str) -> bool:
    return _is_named(name, _PARTIES | _PLACES)


def repeating_ids(features: dict[str, pd.Series], dates: np.ndarray) -> list[str]:
    """Those whose ids come back on later days, with cards and customers first."""
    found = []
    for name, column in features.items():
        if _holds_ids(name, column):
            seen = pd.Series(dates).groupby(column, observed=True).agg(["min", "max", "size"])
            comes_back = seen["max"] - seen["min"] > np.timedelta64(1, "D")
            if seen["size"][comes_back].sum() >= len(column) / 3:
                found.append(name)
    found.sort(key=lambda name: (not _is_named(name, _PARTIES), not names_an_entity(name)))
    return found[:_MOST_PROPOSED]


def repeating_party(features: dict[str, pd.Series]) -> str | None:
    """A customer or the like with several rows, for a table with no dates."""
    for name, column in features.items():
        is_party = _is_named(name, _PARTIES) and _holds_ids(name, column)
        if is_party and column.nunique() < 0.9 * column.count():
            return name
    return None


def fitting_backtest(rows: Dataset, has_history: bool) -> Rolling | None:
    """The first whose every period has enough rows of both classes."""

    def has(indices: np.ndarray, least: int) -> bool:
        return bool(np.bincount(rows.y[indices], minlength=2).min() >= least)

    periods = (_RECENT, *_PERIODS) if has_history else _PERIODS
    for folds, (train, test) in product((4, 2), periods):
        scheme = Rolling(
            train="all" if train == "all" else Duration(train), test=Duration(test), folds=folds
        )
        try:
            splits = scheme.split(rows, np.random.default_rng(0)).splits
        except InputError:
            continue
        if len(splits) == folds and all(
            has(split.train, _LEAST_TO_TRAIN) and has(split.test, _LEAST_TO_TEST)
            for split in splits
        ):
            return scheme
    return None


def _is_named(name: str, nouns: set[str]) -> bool:
    """True for "card", "CUSTOMER_ID" and "id_shop", but not for "card_type" or "customer_age"."""
    words = [word for word in words_of(name) if word not in _SUFFIXES]
    return bool(words) and words[-1].removesuffix("id") in nouns


def _holds_ids(name: str, column: pd.Series) -> bool:
    values = column.dropna()
    is_text = isinstance(values.dtype, pd.CategoricalDtype)
    if not is_text and (values % 1 != 0).any():
        return False
    if names_an_entity(name) or _ID_WORDS.intersection(words_of(name)[-1:]):
        return values.nunique() > _LEAST_IDS
    if not is_text or len(texts := values.cat.categories) <= _LEAST_UNNAMED_IDS:
        return False
    is_code = {"zip", "postcode", "postal", "code", "sku"}.intersection(words_of(name))
    return not is_code and bool(texts.str.fullmatch(r"\S*\d{3}\S*").all())
