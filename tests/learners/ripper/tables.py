"""Seeded random tables, each set before both the kernels and their twin."""

import numpy as np
import pandas as pd
from learners.ripper.twin import Twin

from adacost_bench.learners.ripper import RipperClassifier
from adacost_bench.learners.ripper.rowsets import WORD, random_third
from adacost_bench.tables.features import Columns


def random_table(seed, rows=None):
    """Numbers with and without ties, categories, gaps, a noisy concept and uneven weights."""
    rng = np.random.default_rng(seed)
    rows = rows or int(rng.choice([7, 64, 129, 250, 400]))
    X = pd.DataFrame(
        {
            "fine": rng.normal(size=rows).round(1 if rows < 1000 else 3),
            "coarse": rng.integers(-2, rng.integers(1, 8), rows).astype(float),
            "flag": rng.choice(["no", "yes"], rows),
            "letter": rng.choice(list("abcdefg"), rows, p=rng.dirichlet(np.full(7, 3))),
            "constant": 1.0,
            "absent": np.nan,
        }
    )
    X["copy"] = X["coarse"]
    y = (X.fine > 0.5) & (X.flag == "yes") | (X.coarse < 0) & (X.letter < "c") | (X.fine < -1.3)
    y = y.to_numpy() ^ (rng.random(rows) < rng.choice([0, 0.05, 0.2]))
    X = X.mask(rng.random(X.shape) < rng.choice([0, 0.1]))
    weights = [np.ones(rows), np.where(y, 5.0, 1.0), rng.lognormal(0, 1.5, rows)][seed % 3]
    return X[rng.permutation(X.columns)], y, weights


def rules_of(rule_list):
    """A `RuleList` in the twin's form."""
    tests = list(zip(rule_list.column, rule_list.operator, rule_list.value, strict=True))
    starts = rule_list.first_test
    return [tests[starts[rule] : starts[rule + 1]] for rule in range(len(rule_list))]


class Pair:
    """The kernels' view of a table and the twin's, with generators in the same state."""

    def __init__(self, X, y, weights, seed=0, **limits):
        columns, self.matrix = Columns.learn_and_encode(X)
        self.trainer = RipperClassifier().trainer(self.matrix, columns, y)
        self.table = self.trainer.table
        self.sample, _ = self.trainer.sample(weights, seed)
        numeric = [known is None for known in columns.categories]
        self.twin = Twin(self.matrix, numeric, y, weights, self.third, **limits)

    def third(self, mask):
        return self.mask(random_third(self.sample, self.bits(mask)))

    def bits(self, mask):
        flags = np.zeros(len(self.table.rows) * WORD, bool)
        flags[self.trainer.bits] = mask
        return np.packbits(flags, bitorder="little").view("<u8")

    def mask(self, bits):
        flags = np.unpackbits(bits.view(np.uint8), bitorder="little").astype(bool)
        assert flags.sum() == flags[self.trainer.bits].sum(), "a padding bit is set"
        return flags[self.trainer.bits]

    def decode(self, rule):
        return list(zip(*self.trainer._decode([rule])[:3], strict=True))
