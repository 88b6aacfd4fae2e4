"""Each feature's effect in words."""

from collections.abc import Iterator

import numpy as np

from adacost_bench.explain.componentwise.parts import Part, along, numeric_effect, selected_parts
from adacost_bench.scorers.componentwise import ComponentwiseScorer
from adacost_bench.scorers.terms import Curve, Levels, Line, Pair, Steps

_LEVELS_LISTED = 20


def describe_scorer(scorer: ComponentwiseScorer, unit: str) -> str:
    """The intercept, then each feature's importance and effect, the most important first."""
    chosen = f" (chosen by {scorer.stopping})" if len(scorer.validation_risks) else ""
    lines = [
        f"Component-wise boosting: {scorer.iterations} iterations{chosen}"
        f" at rate {scorer.learning_rate:g}.",
        f"The training risk fell from {scorer.risks[0]:.6g} to {scorer.risks[-1]:.6g}.",
        f"The {unit} is the intercept plus one effect for each feature.",
        "",
        f"Intercept: {scorer.path.intercept(scorer.iterations):.6g}",
    ]
    parts_of: dict[tuple[int, ...], list[Part]] = {}
    for part in selected_parts(scorer):
        parts_of.setdefault(part.term.columns, []).append(part)
    for columns, parts in parts_of.items():
        name = " × ".join(scorer.columns.names[column] for column in columns)
        importance = sum(part.importance for part in parts)
        lines += ["", f"{printable(name)} (importance {importance:.1%})"]
        lines += [f"  {line}" for part in parts for line in _effect_in_words(part)]
    used = {column for columns in parts_of for column in columns}
    if unused := [n for column, n in enumerate(scorer.columns.names) if column not in used]:
        lines += ["", f"Never selected: {', '.join(map(printable, unused))}"]
    return "\n".join(lines)


def printable(text: str) -> str:
    return text if text.isprintable() else repr(text)


def _effect_in_words(part: Part) -> Iterator[str]:
    term, theta = part.term, part.theta
    if isinstance(term, Line):
        yield (
            f"{term.in_own_units(theta)[-1]:+.6g} times its value"
            f" (trained on {term.breaks[0]:.6g} to {term.breaks[-1]:.6g}, mean {term.mean:.6g})"
        )
    elif isinstance(term, Curve | Steps):
        values = along(term, 8)
        for value, effect in zip(values, numeric_effect(term, theta, values), strict=True):
            yield f"{effect:<+11.4g} at {value:.6g}"
        if isinstance(term, Steps) and theta[0]:
            yield f"{theta[0]:<+11.4g} if missing"
    elif isinstance(term, Pair):
        yield f"{theta.min():+.4g} to {theta.max():+.4g}, from a table of both values"
    elif isinstance(term, Levels):
        listed = part.largest_levels(_LEVELS_LISTED)
        for level in listed:
            yield f"{theta[level]:<+11.4g} if {printable(term.labels[level])}"
        if len(rest := np.delete(theta, listed)) and rest.any():
            yield f"{rest.min():+.4g} to {rest.max():+.4g} for {len(rest)} more categories"
        elif len(rest):
            yield f"{0:<11} otherwise"
    else:
        yield f"{theta[0]:<+11.4g} if missing, on top of the effect at the mean"
