"""Additive models: tables over bins, and the terms of component-wise boosting."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from adacost_bench.base.arrays import Floats
from adacost_bench.model.sql import syntax
from adacost_bench.model.sql.inputs import ScorerColumns
from adacost_bench.model.sql.syntax import number
from adacost_bench.scorers.additive import AdditiveScorer
from adacost_bench.scorers.bins import MISSING_BIN, OTHER_BIN, Bins, NumberBins
from adacost_bench.scorers.componentwise import ComponentwiseScorer
from adacost_bench.scorers.terms import (
    MISSING,
    Curve,
    Gap,
    Levels,
    Line,
    Numeric,
    Pair,
    Steps,
    Term,
)

# From a cubic's values at t = 0, 1/3, 2/3 and 1 to its coefficients of 1, t, t² and t³.
_THIRDS = np.linspace(0, 1, 4)
_TO_POWERS = np.linalg.inv(np.vander(_THIRDS, increasing=True))


def log_odds(scorer: AdditiveScorer, columns: ScorerColumns) -> str:
    effects = [_table(effect.axes, effect.values, columns) for effect in scorer.effects]
    return syntax.total([number(scorer.intercept), *effects])


def componentwise(scorer: ComponentwiseScorer, columns: ScorerColumns) -> str:
    pairs = zip(scorer.path.terms, scorer.path.thetas(scorer.iterations), strict=True)
    terms = [_term(term, theta, columns) for term, theta in pairs if theta.any()]
    return syntax.total([number(scorer.path.offset), *terms])


def _table(axes: Sequence[Bins], values: Floats, columns: ScorerColumns) -> str:
    if not axes:
        return number(values.item())
    bins, results = axes[0], [_table(axes[1:], part, columns) for part in values]
    if len(set(results)) == 1:
        return results[0]
    value = columns.value(bins.column)
    branches = [(f"{value} IS NULL", results[MISSING_BIN])]
    if isinstance(bins, NumberBins):
        steps = zip(bins.edges, results[1:-1], results[2:], strict=True)
        branches += [
            (f"{value} <= {number(edge)}", own) for edge, own, then in steps if own != then
        ]
        return syntax.case(branches, results[-1])
    listed = zip(bins.codes.tolist(), results[OTHER_BIN + 1 :], strict=True)
    return syntax.case(branches + _by_category(bins.column, listed, columns), results[OTHER_BIN])


def _by_category(
    column: int, results: Iterable[tuple[int, str]], columns: ScorerColumns
) -> list[tuple[str, str]]:
    codes = defaultdict(list)
    for code, result in results:
        codes[result].append(code)
    return [(columns.is_among(column, own), result) for result, own in codes.items()]


def _term(term: Term, theta: Floats, columns: ScorerColumns) -> str:
    match term:
        case Steps():
            return _table([term.bins], theta, columns)
        case Pair():
            return _table(term.axes, theta.reshape([bins.size for bins in term.axes]), columns)
        case Line():
            position = f"({_filled(term, columns)} - {number(term.mean)}) / {number(term.span)}"
            return f"({number(theta[0])} + {number(theta[1])} * ({position}))"
        case Curve():
            return _curve(term, theta, _filled(term, columns))
        case Gap():
            return syntax.case([(f"{columns.value(term.column)} IS NULL", number(theta[0]))], "0")
        case Levels():
            effects = {
                int(code): number(effect)
                for code, effect in zip(term.codes, theta, strict=True)
                if effect
            }
            gap = [(f"{columns.value(term.column)} IS NULL", effects.pop(MISSING, "0"))]
            return syntax.case(gap + _by_category(term.column, effects.items(), columns), "0")
    assert type(term) is Term
    return number(theta[0])


def _filled(term: Numeric, columns: ScorerColumns) -> str:
    value = f"COALESCE({columns.value(term.column)}, {number(term.mean)})"
    if not term.flat:
        return value
    low, high = map(number, term.breaks[[0, -1]])
    return (
        f"CASE WHEN {value} < {low} THEN {low} WHEN {value} > {high} THEN {high} ELSE {value} END"
    )


def _curve(term: Curve, theta: Floats, value: str) -> str:
    """A cubic between each two breaks, and a straight line beyond either end."""
    breaks, widths = term.breaks, np.diff(term.breaks)

    def polynomial(powers: Floats, start: float, width: float) -> str:
        t = f"({value} - {number(start)}) / {number(width)}"
        horner = number(powers[-1])
        for power in powers[-2::-1]:
            horner = f"{number(power)} + {t} * ({horner})"
        return horner

    ends = np.array([-1.0, 0, len(widths), len(widths) + 1])
    before, first, last, after = term.evaluate(ends, theta)
    below = polynomial(np.array([first, first - before]), breaks[0], widths[0])
    branches = [(f"{value} < {number(breaks[0])}", below)]
    for index, width in enumerate(widths):
        cubic = polynomial(_TO_POWERS @ term.evaluate(index + _THIRDS, theta), breaks[index], width)
        branches.append((f"{value} <= {number(breaks[index + 1])}", cubic))
    return syntax.case(branches, polynomial(np.array([last, after - last]), breaks[-1], widths[-1]))
