"""The whole model as a table that can be added up by hand."""

from collections.abc import Iterator
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
import pandas as pd

from adacost_bench.base.arrays import Floats
from adacost_bench.model.reasons.conditions import with_every_digit
from adacost_bench.scorers.additive import POINTS_A_LOG_ODDS, AdditiveScorer, Effect
from adacost_bench.scorers.bins import Bins, CategoryBins, NumberBins
from adacost_bench.tables.features import Columns

BASELINE, MISSING, ANY_OTHER = "(baseline)", "(missing)", "(any other)"
_CONDITION = ("feature", "value", "above", "up_to")


class Band(NamedTuple):
    """Neighbouring bins of one axis."""

    bins: slice
    label: str
    above: float = np.nan  # For numbers: the band holds those above this, up to and with the next.
    up_to: float = np.nan


def points(scorer: AdditiveScorer) -> pd.DataFrame:
    """A row of data meets one line of each term. Their points add up to 100 times its log-odds.

    `above` and `up_to` repeat a range of numbers for formulas; an open end is empty. A pair's
    second condition is in the columns that end in `_2`. `share` is the part of the training rows
    that meets the line.
    """
    lines = [{"term": BASELINE, "points": scorer.intercept, "share": 1.0}]
    lines += [line for effect in scorer.effects for line in _lines(scorer, effect)]
    second = [f"{name}_2" for name in _CONDITION]
    order = ["term", *_CONDITION[:2], *second[:2], "points", "share", *_CONDITION[2:], *second[2:]]
    table = pd.DataFrame(lines, columns=order)
    scaled = (table["points"] * POINTS_A_LOG_ODDS).round(9)
    return table.assign(points=scaled.astype(int) if (scaled % 1 == 0).all() else scaled)


def term_name(scorer: AdditiveScorer, effect: Effect) -> str:
    return " × ".join(scorer.names(effect))


def bands(bins: Bins, columns: Columns, values: Floats | None = None) -> list[Band]:
    """The missing values come last. Numbers' bins are joined where `values` has equal rows."""
    missing = Band(slice(0, 1), MISSING)
    if isinstance(bins, CategoryBins):
        texts = columns.categories[bins.column] or ()
        named = [Band(slice(k, k + 1), texts[code]) for k, code in enumerate(bins.codes, start=2)]
        return [*named, Band(slice(1, 2), ANY_OTHER), missing]
    starts = np.arange(2, bins.size)
    if values is not None:
        starts = starts[np.diff(values.reshape(bins.size, -1)[1:], axis=0).any(axis=1)]
    return [*number_bands(bins, starts), missing]


def number_bands(bins: NumberBins, starts: np.ndarray) -> Iterator[Band]:
    """All numbers, with a new band from each of these bins."""
    limits = [np.nan, *bins.edges.tolist(), np.nan]
    for start, stop in pairwise([1, *starts.tolist(), bins.size]):
        ends = {"above": limits[start - 1], "up to": limits[stop - 1]}
        words = [
            f"{word} {with_every_digit(value)}"
            for word, value in ends.items()
            if np.isfinite(value)
        ]
        yield Band(slice(start, stop), ", ".join(words) or "any number", *ends.values())


def _lines(scorer: AdditiveScorer, effect: Effect) -> Iterator[dict]:
    axes = [
        bands(bins, scorer.columns, np.moveaxis(effect.values, axis, 0))
        for axis, bins in enumerate(effect.axes)
    ]
    for cell in product(*axes):
        part = tuple(band.bins for band in cell)
        line = {
            "term": term_name(scorer, effect),
            "points": effect.values[part].flat[0],
            "share": effect.shares[part].sum(),
        }
        for suffix, name, band in zip(("", "_2"), scorer.names(effect), cell, strict=False):
            condition = name, band.label, band.above, band.up_to
            line |= {key + suffix: value for key, value in zip(_CONDITION, condition, strict=True)}
        yield line
