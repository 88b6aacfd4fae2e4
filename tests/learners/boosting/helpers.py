"""A weak learner that follows a script, and small tables to fit on."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

from adacost_bench.algorithms import ALGORITHMS
from adacost_bench.algorithms.boosters import Booster
from adacost_bench.learners.rules import RuleClassifier

BOOSTERS = [name for name, entry in ALGORITHMS.items() if isinstance(entry, Booster)]
STUMP = DecisionTreeClassifier(max_depth=1)


def booster(name, rounds, seed=0, **options):
    """The estimator that a config with this name and these options gets."""
    return ALGORITHMS[name].with_options(options).estimator(rounds, seed)


@dataclass
class Line:
    """One round of a script, with the distribution that it was trained on."""

    by_row: np.ndarray
    D: np.ndarray

    def votes(self, rows):
        return self.by_row[rows[:, 0].astype(int)]


class Scripted(RuleClassifier):
    """Votes `script[round][row]`, whatever the weights. X is `row_numbers`."""

    def __init__(self, script):
        self.script = script

    def trainer(self, matrix, columns, second):
        return ScriptedTrainer(iter(np.array(self.script, float)), matrix)


@dataclass
class ScriptedTrainer:
    lines: object
    matrix: np.ndarray

    def train(self, weights, seed):
        line = Line(next(self.lines), weights.copy())
        return line, line.votes(self.matrix)


def row_numbers(rows):
    return np.arange(rows)[:, None]


def fit_script(model, margins, y, cost=None):
    """Fit with one hypothesis a round, each given by its margins y h(x)."""
    script = np.array(margins) * np.where(y, 1, -1)
    model.set_params(estimator=Scripted(script), n_estimators=len(script))
    return model.fit(row_numbers(len(y)), y, cost=cost)


def distributions(model):
    return np.array([line.D for line in model.ensemble_.hypotheses])


def noisy(rows=150, seed=0):
    """Three columns of numbers, and overlapping classes with about a third of positives."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, 3))
    return X, X[:, 0] + X[:, 1] ** 2 / 2 + random.normal(0, 0.4, rows) > 1


def mixed(rows=150, seed=0):
    """The same with a text column that matters, and missing values."""
    X, y = noisy(rows, seed)
    shop = np.where(X[:, 0] > 0.5, "online", np.where(X[:, 0] > -0.5, "fuel", "food"))
    frame = pd.DataFrame({"shop": shop, "amount": X[:, 1], "hour": X[:, 2].round()})
    return frame.mask(np.random.default_rng(seed).random(frame.shape) < 0.05), y
