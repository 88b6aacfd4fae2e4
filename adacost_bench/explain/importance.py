"""Which features a model needs: what it loses on held-out rows when one is shuffled."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from adacost_bench.base.arrays import Floats, Indices
from adacost_bench.datasets.rows import Rows
from adacost_bench.model.model import Model
from adacost_bench.model.records import Evidence
from adacost_bench.tables.features import Features

MAX_COLUMNS = 200
_ROWS_A_COLUMN = 10_000  # A few rows are shuffled several times over to reach this.
_ROWS_IN_ALL = 300_000
_MAX_SHUFFLES = 20


def importances(
    trials: Sequence[tuple[Model, Rows]],
    training_rows: float,
    groups: Mapping[str, Sequence[str]] | None = None,
) -> Evidence:
    """From models with rows that they were not fitted on, scaled to this many training rows."""
    random, singles = np.random.default_rng(0), {name: [name] for name in _promising(*trials[0])}
    size = min(_ROWS_A_COLUMN, _ROWS_IN_ALL // len(singles)) // len(trials)
    scale = training_rows / sum(_weights(rows).sum() for _, rows in trials)

    def measured(columns: Mapping[str, Sequence[str]]) -> tuple[Any, Any, int]:
        rises = pd.concat([_rises(model, rows, columns, size, random) for model, rows in trials])
        errors = scale * rises.std(ddof=0) * np.sqrt(len(rises))
        return (scale * rises.sum()).to_dict(), errors.to_dict(), len(rises)

    rises, errors, sampled_rows = measured(singles)
    group_rises, group_errors, _ = measured(groups) if groups else ({}, {}, 0)
    return Evidence(
        importances=rises,
        importance_errors=errors,
        group_importances=group_rises,
        group_errors=group_errors,
        sampled_rows=sampled_rows,
    )


def _rises(
    model: Model,
    rows: Rows,
    groups: Mapping[str, Sequence[str]],
    size: int,
    random: np.random.Generator,
) -> pd.DataFrame:
    """For each sampled row and each group of features, the extra loss on the rows it stands for."""
    assert model.policy is not None
    policy = model.policy.without_budget  # A sample does not fill a period's budget.
    sampled, stands_for = _sample(rows.y, size, random)
    shuffles = int(np.clip(size // len(sampled), 1, _MAX_SHUFFLES))
    repeated = rows.take(np.tile(sampled, shuffles))

    def losses(X: pd.DataFrame) -> Floats:
        scored = model.score(replace(repeated, X=X))
        return scored.costs.losses(repeated.y, policy.actions(scored)).reshape(shuffles, -1).mean(0)

    before, rises = losses(repeated.X), {}
    for name, columns in groups.items():
        # The values come from all held-out rows, since the sample has too many positives.
        shuffled, drawn = repeated.X.copy(deep=False), _draw(rows, len(repeated), random)
        for column in columns:
            shuffled[column] = rows.X[column].array.take(drawn)
        rises[name] = stands_for * _weights(rows)[sampled] * (losses(shuffled) - before)
    return pd.DataFrame(rises)


def _draw(rows: Rows, count: int, random: np.random.Generator) -> Indices:
    weights = _weights(rows)
    return random.choice(len(rows), count, p=weights / weights.sum())


def _weights(rows: Rows) -> Floats:
    return np.ones(len(rows)) if rows.weights is None else rows.weights


def _sample(y: np.ndarray, size: int, random: np.random.Generator) -> tuple[Indices, Floats]:
    """Rows, as evenly from the classes as their sizes allow, and how many each stands for."""
    classes = sorted((np.flatnonzero(y == label) for label in np.unique(y)[::-1]), key=len)
    rows, weights = [], []
    for done, members in enumerate(classes):
        count = min(len(members), max(size // (len(classes) - done), 1))
        rows.append(random.permutation(members)[:count])
        weights.append(np.full(count, len(members) / count))
        size -= count
    return np.concatenate(rows), np.concatenate(weights)


def _promising(model: Model, rows: Rows) -> list[str]:
    """Every column, or of a very wide table those that go most with the model's score."""
    if rows.X.shape[1] <= MAX_COLUMNS:
        return list(rows.X.columns)
    features = Features.of(rows.X.iloc[:_ROWS_A_COLUMN])
    matrix = pd.DataFrame(features.matrix, columns=rows.X.columns)
    centred = (matrix - matrix.mean()).fillna(0)
    scores = model.scorer.scores(features).reshape(len(features), -1)
    strength = (centred.T @ scores).abs().max(axis=1) / centred.std().replace(0, 1)
    return list(strength.nlargest(MAX_COLUMNS).index)
