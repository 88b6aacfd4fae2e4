"""A model's scores for made-up rows, which show that it works and whether it has changed."""

import warnings

import numpy as np

from adacost_bench.base.arrays import Floats
from adacost_bench.model.model import Model
from adacost_bench.tables.features import Columns, Features

_NUMBERS = (0, 0.1, 0.5, 1, 2, 5, 10, 50, 100, 1000)  # For a model without a profile.
_ROWS = 26


def trial_scores(model: Model, rows: int = _ROWS) -> Floats:
    """Files hold these scores, so the rows must never change."""
    own, more = model.schema.columns, model.recipe.columns
    columns = Columns(own.names + more.names, own.categories + more.categories)
    matrix = np.empty((rows, len(columns.names)), order="F")
    deciles = {it.name: it.edges for it in model.profile.features} if model.profile else {}
    random = np.random.RandomState(0)  # numpy promises never to change this generator's stream.
    for at, (name, known) in enumerate(zip(columns.names, columns.categories, strict=True)):
        choices = (deciles.get(name) or _NUMBERS) if known is None else range(len(known))
        matrix[:, at] = random.choice(choices or [np.nan], rows)
    with warnings.catch_warnings(action="ignore"):  # The rows may be far from any real ones.
        return model.scorer.scores(Features(columns, matrix))
