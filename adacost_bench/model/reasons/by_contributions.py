"""Why any other model flagged a row: the terms that raised its score the most."""

from math import isnan

import numpy as np

from adacost_bench.model.reasons.conditions import Describe
from adacost_bench.scorers.base import Contributions
from adacost_bench.tables.features import Features

NO_CAUSE = "no feature raises its score; flagged for its costs"
_MAX_CAUSES = 3
_MIN_SHARE = 0.1  # Of the leading cause. A smaller one would only distract.


def leading_causes(
    contributions: Contributions, features: Features, describe: Describe
) -> list[str]:
    """Such as "shop = web (+1.20); km = 90 (+0.45)"."""
    if not contributions.terms:
        return [NO_CAUSE] * len(features)
    terms, sizes = list(contributions.terms), np.column_stack(list(contributions.terms.values()))
    leading = np.argsort(-sizes, axis=1, kind="stable")[:, :_MAX_CAUSES]
    sizes = np.take_along_axis(sizes, leading, axis=1)
    shown = (sizes > 0) & (sizes >= _MIN_SHARE * sizes[:, :1])
    column_of = {name: index for index, name in enumerate(features.columns.names)}

    def cause(row: int, term: int, size: float) -> str:
        values = (
            describe(row, name) or _value(features, row, column_of[name]) for name in terms[term]
        )
        return f"{' and '.join(values)} ({size:+.3g})"

    prefix = "approximately: " * contributions.approximate
    texts = (
        "; ".join(cause(row, term, size) for term, size, show in zip(*causes, strict=True) if show)
        for row, causes in enumerate(
            zip(leading.tolist(), sizes.tolist(), shown.tolist(), strict=True)
        )
    )
    return [prefix + text if text else NO_CAUSE for text in texts]


def _value(features: Features, row: int, column: int) -> str:
    name, categories = features.columns.names[column], features.columns.categories[column]
    value = float(features.matrix[row, column])
    if isnan(value):
        return f"{name} is missing"
    if categories is not None:
        return f"{name} = {categories[int(value)]}" if value >= 0 else f"{name} is a new category"
    typed = f"{value:z.12g}"  # A derived column has more digits than anyone wants to read.
    return f"{name} = {typed if float(typed) == value else f'{value:z.6g}'}"
