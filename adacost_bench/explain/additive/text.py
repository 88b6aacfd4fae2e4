"""A summary of each effect, short enough for a terminal."""

import textwrap
from collections.abc import Iterator
from itertools import product

import numpy as np

from adacost_bench.explain.additive.table import Band, bands, number_bands, term_name
from adacost_bench.formatting.text import counted, one_line
from adacost_bench.scorers.additive import POINTS_A_LOG_ODDS, AdditiveScorer, Effect
from adacost_bench.scorers.bins import NumberBins
from adacost_bench.tables.features import Columns

_RANGES, _CATEGORIES, _PAIRS, _UNUSED = 8, 10, 10, 20  # The most that are listed.
_WIDTH = 100


def describe(scorer: AdditiveScorer, unit: str = "log-odds of a positive") -> str:
    """The baseline, each feature's points and each pair's, the most important first."""
    singles, pairs = scorer.singles, scorer.pairs
    lines = [
        f"An additive model of {counted(len(singles), 'feature')}"
        f" and {counted(len(pairs), 'pair')}.",
        f"A row's points, divided by {POINTS_A_LOG_ODDS}, are the {unit}.",
        f"{POINTS_A_LOG_ODDS * np.log(2):.0f} more points double the odds.",
        "Each line gives the points, the share of the training rows, and the condition.",
        "",
        f"Baseline: {_points(scorer.intercept)} points",
    ]
    total = sum(effect.importance for effect in scorer.effects) or 1.0
    for effect in singles + pairs[:_PAIRS]:
        name = one_line(term_name(scorer, effect))
        lines += ["", f"{name} (importance {effect.importance / total:.1%})"]
        lines += [f"  {line}" for line in summary(effect, scorer.columns)]
    if rest := pairs[_PAIRS:]:
        share = sum(effect.importance for effect in rest) / total
        lines += ["", f"Not listed: {counted(len(rest), 'smaller pair')} (importance {share:.1%})"]
    used = scorer.used_features()
    if unused := [one_line(name) for name in scorer.columns.names if name not in used]:
        more = f", and {len(unused) - _UNUSED} more" if len(unused) > _UNUSED else ""
        lines += ["", textwrap.fill(f"No effect: {', '.join(unused[:_UNUSED])}{more}", _WIDTH)]
    return "\n".join(lines)


def summary(effect: Effect, columns: Columns) -> Iterator[str]:
    if len(effect.axes) == 2:
        return _extremes(effect, columns)
    (bins,) = effect.axes
    if isinstance(bins, NumberBins):
        return _ranges(effect, bins, columns)
    return _categories(effect, columns)


def _ranges(effect: Effect, bins: NumberBins, columns: Columns) -> Iterator[str]:
    """A few ranges, found by joining the most alike neighbours in turn, as in Ward's method."""
    starts, weights = np.arange(bins.size - 1), effect.shares[1:].clip(1e-12)
    while len(starts) > 1:
        sizes = np.add.reduceat(weights, starts)
        means = np.add.reduceat(weights * effect.values[1:], starts) / sizes
        errors = np.diff(means).round(9) ** 2 / (1 / sizes[1:] + 1 / sizes[:-1])
        if len(starts) <= _RANGES and errors.all():
            break
        starts = np.delete(starts, errors.argmin() + 1)
    for band in *number_bands(bins, starts[1:] + 1), bands(bins, columns)[-1]:
        if effect.shares[band.bins].any():
            yield _line(effect, (band,), band.label)


def _categories(effect: Effect, columns: Columns) -> Iterator[str]:
    seen = [band for band in bands(effect.axes[0], columns) if effect.shares[band.bins].any()]
    seen.sort(key=lambda band: -abs(_total(effect, (band,))))
    for band in sorted(seen[:_CATEGORIES], key=lambda band: -effect.values[band.bins][0]):
        yield _line(effect, (band,), band.label)
    if rest := seen[_CATEGORIES:]:
        yield f"and {len(rest):,} more categories"


def _extremes(effect: Effect, columns: Columns) -> Iterator[str]:
    """The cells that add the most and take away the most, over all their rows."""
    cells = product(*(bands(bins, columns) for bins in effect.axes))
    least, *_, most = sorted(cells, key=lambda cell: _total(effect, cell))
    for cell in most, least:
        named = zip(effect.axes, cell, strict=True)
        words = (f"{columns.names[bins.column]} {band.label}" for bins, band in named)
        yield _line(effect, cell, "; ".join(words))
    values = effect.values[effect.shares > 0]
    yield f"and {_points(values.min())} to {_points(values.max())} over all its cells"


def _total(effect: Effect, cell: tuple[Band, ...]) -> float:
    part = tuple(band.bins for band in cell)
    return float(np.vdot(effect.shares[part], effect.values[part]))


def _line(effect: Effect, cell: tuple[Band, ...], condition: str) -> str:
    part = tuple(band.bins for band in cell)
    low, high = _points(effect.values[part].min()), _points(effect.values[part].max())
    span = low if low == high else f"{low} to {high}"
    return f"{span:>14}  {effect.shares[part].sum():>6.1%}  {one_line(condition)}"


def _points(log_odds: float) -> str:
    return f"{log_odds * POINTS_A_LOG_ODDS:+z.0f}"
