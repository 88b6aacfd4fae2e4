"""Results of models whose scores are given, so that nothing is fitted."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from adacost_bench.costs import FraudCost
from adacost_bench.datasets.rows import Rows
from adacost_bench.losses.result import result_of
from adacost_bench.model.model import Model
from adacost_bench.policies import ExpectedCost, Vote
from adacost_bench.scorers.base import Scorer
from adacost_bench.tables.schema import Schema


@dataclass(frozen=True, eq=False)
class Given(Scorer):
    values: np.ndarray
    probabilities: bool = True

    @property
    def gives_probabilities(self):
        return self.probabilities

    def scores(self, features):
        return self.values


def payments(count=300, seed=0, days=0, **changes):
    """Synthetic rows, and their true chances of fraud."""
    rng = np.random.default_rng(seed)
    chance = rng.beta(0.5, 3, count)
    table = pd.DataFrame({"amount": rng.lognormal(3.5, 1, count).round(2)})
    fields = {"X": table, "y": rng.random(count) < chance, "cost_columns": table}
    if days:
        hours = rng.integers(24 * days, size=count) + 24 * days * seed
        fields["dates"] = np.datetime64("2024-01-01T00") + hours.astype("timedelta64[h]")
    return Rows(**fields | changes), chance


def scored(rows, scores, probabilities=True, cost_model=None, places=None, **changes):
    parts = {
        "schema": Schema.of(rows.X, rows.cost_columns),
        "scorer": Given(np.asarray(scores, float), probabilities),
        "policy": ExpectedCost() if probabilities else Vote(),
        "cost_model": cost_model or FraudCost(10.0),
    }
    places = np.arange(len(rows)) if places is None else places
    return result_of(Model(**parts | changes), rows, places, 1.0, train_rows=900, cpu_seconds=0.5)
