"""What speaks for each of many classes."""

import numpy as np

from adacost_bench.datasets.rows import Rows
from adacost_bench.scorers.base import Scorer
from adacost_bench.tables.features import Features

_ROWS_A_CLASS = 300
_MAX_CAUSES = 4


def class_causes(scorer: Scorer, rows: Rows) -> dict[str, dict[str, float]]:
    """For each class, the terms that add most to its score on its own rows, and their means."""
    causes = {}
    for index, label in enumerate(rows.classes):
        own = np.flatnonzero(rows.y == index)
        if len(own):
            features = Features.of(rows.X.take(own[:: len(own) // _ROWS_A_CLASS + 1]))
            terms = scorer.of_class(index).contributions(features).terms
            means = {" × ".join(names): float(values.mean()) for names, values in terms.items()}
            leading = sorted(means, key=lambda name: -means[name])[:_MAX_CAUSES]
            causes[label] = {name: means[name] for name in leading if means[name] > 0}
    return causes
