"""Identical rows, which a model can recognise in a test fold without having learnt anything."""

import logging

import numpy as np
import pandas as pd
from pandas.util import hash_pandas_object

from adacost_bench.base.arrays import Indices
from adacost_bench.datasets.rows import Rows

logger = logging.getLogger(__name__)

# A class has too many repeats when they pass all three of these.
_MIN_REPEATS = 5
_MIN_SHARE = 0.05
_TIMES_CHANCE = 4


def groups_with_repeats(rows: Rows) -> Indices:
    """One code for rows that are identical or share a group, also by way of other rows."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    copies = _copy_codes(_identifying(rows))
    if rows.groups is None:
        return copies
    size = len(rows)
    links = coo_array((np.ones(size, bool), (copies, size + rows.groups)), (2 * size, 2 * size))
    return pd.factorize(connected_components(links, directed=False)[1][copies])[0]


def excess_repeats(rows: Rows) -> str | None:
    """Says how many rows repeat another, if that is far more than chance explains.

    Chance is the number of repeats once each column has been shuffled on its own.
    """
    table = _identifying(rows)
    copies, shuffled = _copy_codes(table), None
    groups = np.arange(len(rows)) if rows.groups is None else rows.groups
    classes = {"rows": np.ones(len(rows), bool)}
    if rows.y.dtype == bool:
        classes = {"positive rows": rows.y, "negative rows": ~rows.y}
    for what, chosen in classes.items():
        repeats = _repeats(copies[chosen], groups[chosen])
        if repeats < max(_MIN_REPEATS, _MIN_SHARE * chosen.sum()):
            continue
        shuffled = _copy_codes(_shuffled(table)) if shuffled is None else shuffled
        chance = _repeats(shuffled[chosen], groups[chosen])
        if repeats > _TIMES_CHANCE * chance:
            return (
                f"{repeats:,} of the {chosen.sum():,} {what} are identical to an earlier one, where"
                f" chance would explain about {chance:,}"
            )
    return None


def warn_of_repeats(rows: Rows, name: str) -> None:
    if excess := excess_repeats(rows):
        logger.warning(
            "%s: %s. Identical rows can fall in both training and test, which makes the results"
            " too optimistic. Set `group_repeats: true` to keep them in one fold, or `false` if"
            " they are separate cases.",
            *(name, excess),
        )


def _identifying(rows: Rows) -> pd.DataFrame:
    """Rows with equal features on different dates are different events."""
    if rows.dates is None:
        return rows.X
    return pd.concat([rows.X, pd.Series(rows.dates)], axis=1, ignore_index=True)


def _copy_codes(table: pd.DataFrame) -> Indices:
    return pd.factorize(hash_pandas_object(table, index=False))[0]


def _repeats(copies: Indices, groups: Indices) -> int:
    """Copies within one group are never split, so they do not count."""
    pairs = copies * (groups.max(initial=0) + 1) + groups
    return len(pd.unique(pairs)) - len(pd.unique(copies))


def _shuffled(table: pd.DataFrame) -> pd.DataFrame:
    random = np.random.default_rng(0)
    return pd.DataFrame({name: table[name].array[random.permutation(len(table))] for name in table})
