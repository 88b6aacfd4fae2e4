"""What the training rows say of a model: its rules' records, and which columns it needs."""

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from adacost_bench.algorithms import decisions
from adacost_bench.base.arrays import Floats
from adacost_bench.costs import CostModel, SquaredError
from adacost_bench.datasets.dataset import Dataset
from adacost_bench.explain.parts import learners_in
from adacost_bench.explain.rules import Rulebook
from adacost_bench.learners.componentwise.base import ComponentwiseBoosting
from adacost_bench.learners.constant import ConstantFlag
from adacost_bench.model_file import Evidence
from adacost_bench.tables.features import Columns

MOST_COLUMNS = 200
_ROWS_A_COLUMN = 10_000  # A small table is shuffled several times over to reach this.
_ROWS_IN_ALL = 300_000


def gather(estimator: BaseEstimator, dataset: Dataset, cost_model: CostModel) -> Evidence:
    found: dict[str, object] = {}
    if rulebook := Rulebook.of(estimator):
        found["rules"] = rulebook.evidence(dataset.X, dataset.y)
    match learners_in(estimator):
        case [] | [ConstantFlag() | ComponentwiseBoosting()]:  # These need no experiment.
            return Evidence()
    return Evidence.model_validate(found | _importances(estimator, dataset, cost_model))


def _importances(estimator: BaseEstimator, dataset: Dataset, cost_model: CostModel) -> dict:
    """How much more would be lost on all rows if a column's values came from other rows."""
    assert not isinstance(cost_model, SquaredError), "Only component-wise models regress."
    random = np.random.default_rng(0)
    size = min(_ROWS_A_COLUMN, _ROWS_IN_ALL // min(dataset.X.shape[1], MOST_COLUMNS))
    rows, weights = _sample(dataset.y, size, random)
    X = dataset.X.take(rows).reset_index(drop=True)
    costs, positive = cost_model.costs(dataset.cost_columns.take(rows)), dataset.y[rows]

    def losses(table: pd.DataFrame) -> Floats:
        return costs.losses(positive, decisions.flags(estimator, table, costs))

    before, rises = losses(X), {}
    for name in _promising(estimator, X):
        # The values come from all rows, since the sample has too many positives.
        shuffled = X.copy(deep=False)
        shuffled[name] = dataset.X[name].array.take(random.integers(len(dataset.y), size=len(X)))
        rises[name] = float(weights @ (losses(shuffled) - before))
    return {"importances": rises, "sampled_rows": len(np.unique(rows))}


def _sample(y: np.ndarray, size: int, random: np.random.Generator) -> tuple[np.ndarray, Floats]:
    """Rows, at least a quarter of them of the rarer class, and how many each stands for."""
    rare, common = sorted((np.flatnonzero(y), np.flatnonzero(~y)), key=len)
    of_rare = max(size // 4, size * len(rare) // len(y)) if len(rare) else 0
    parts = [(rare, of_rare), (common, size - of_rare)]
    rows = [np.resize(random.permutation(group), count) for group, count in parts]
    weights = [np.full(count, len(group) / max(count, 1)) for group, count in parts]
    return np.concatenate(rows), np.concatenate(weights)


def _promising(estimator: BaseEstimator, X: pd.DataFrame) -> list[str]:
    """Every column, or of a very wide table those that go most with the model's score."""
    if X.shape[1] <= MOST_COLUMNS:
        return list(X.columns)
    matrix, scores = Columns.learn_and_encode(X)[1], decisions.scores(estimator, X)
    centred = pd.DataFrame(matrix, columns=X.columns).pipe(lambda it: it - it.mean()).fillna(0)
    strength = (centred.T @ scores).abs() / centred.std().replace(0, 1)
    return list(strength.nlargest(MOST_COLUMNS).index)
