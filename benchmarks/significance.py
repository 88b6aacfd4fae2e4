"""How often each test of the report finds a gap: with none (its size) and with one (its power).

The differences are synthetic and seeded. It takes about 80 seconds, and prints Markdown tables.

    python benchmarks/significance.py [--simulations 4000]
"""

import argparse
from collections.abc import Callable, Iterable
from functools import partial

import numpy as np
from scipy import signal

from adacost_bench.report.statistics import (
    LEVEL,
    PairedTest,
    corrected_t_test,
    diebold_mariano,
    paired_bootstrap,
)
from adacost_bench.report.table import Table, to_markdown

Test = Callable[[np.ndarray], PairedTest]

PLAIN = partial(corrected_t_test, test_to_train=0)


def found(test: Test, samples: Iterable[np.ndarray]) -> str:
    return f"{100 * np.mean([test(sample).p < LEVEL for sample in samples]):.1f}"


def in_time(simulations: int) -> Table:
    tests = [diebold_mariano, partial(corrected_t_test, test_to_train=1), PLAIN]
    rng, groups = np.random.default_rng(0), []
    for periods in (4, 10, 30):
        rows = []
        for correlation in (0, 0.3, 0.6):
            shocks = rng.normal(scale=np.sqrt(1 - correlation**2), size=(simulations, periods + 50))
            noise = signal.lfilter([1], [1, -correlation], shocks)[:, 50:]
            rates = [found(test, noise + gap) for test in tests for gap in (0, 1)]
            rows.append([str(periods), f"{correlation:g}", *rates])
        groups.append(rows)
    header = [
        "Periods",
        "Correlation",
        *_size_and_power("Diebold-Mariano", "Corrected t", "Plain t"),
    ]
    note = (
        "Differences are normal, each correlated with the one before. Power is for a gap of one"
        " standard deviation of a period's difference."
    )
    return Table("Splits in time (%)", header, groups, [note], left=())


def on_one_test_set(simulations: int) -> Table:
    rng, rows = np.random.default_rng(0), []

    def sample(disagreements: int, spread: float, share_won: float) -> np.ndarray:
        differ = rng.random(2000) < disagreements / 2000
        return (
            differ * np.where(rng.random(2000) < share_won, -1, 1) * rng.lognormal(0, spread, 2000)
        )

    for costs, spread in (("equal", 0), ("log-normal", 1)):
        for disagreements in (10, 50, 250):
            rates = [
                found(
                    paired_bootstrap,
                    (sample(disagreements, spread, won) for _ in range(simulations)),
                )
                for won in (0.5, 0.7)
            ]
            rows.append([costs, str(disagreements), *rates])
    header = ["Costs", "Rows decided differently", *_size_and_power("Bootstrap")]
    note = (
        "There are 2,000 test rows. Power is for one algorithm being right on 70% of the rows that"
        " the two decide differently."
    )
    return Table("One test set (%)", header, [rows], [note])


def in_cross_validation(simulations: int) -> Table:
    """Real fits, since it is the shared training rows that make folds depend on each other."""
    rng, rows = np.random.default_rng(0), []
    for repeats in (1, 5):
        samples = [
            [_fold_differences(rng, repeats, lead) for _ in range(simulations)] for lead in (0, 0.6)
        ]
        tests = [partial(corrected_t_test, test_to_train=1 / 9), PLAIN]
        rows.append([str(repeats), *(found(test, sample) for test in tests for sample in samples)])
    note = (
        "Two nearest-mean classifiers each see their own five normal features of 200 rows. The"
        " classes are 0.4 apart in each. For power, they are 1 apart in one feature of the first."
    )
    header = ["Repeats", *_size_and_power("Corrected t", "Plain t")]
    return Table("10-fold cross-validation (%)", header, [rows], [note], left=())


def _fold_differences(rng: np.random.Generator, repeats: int, lead: float) -> np.ndarray:
    y = np.arange(200) % 2
    X = rng.normal(size=(200, 10)) + np.outer(y, [0.4 + lead, *[0.4] * 9])
    # A row of `tested` for each fold. Each class is dealt out apart, so folds are stratified.
    deals = rng.permuted(np.tile(np.arange(100) % 10, (repeats, 2, 1)), axis=2)
    fold_of = deals.transpose(0, 2, 1).reshape(repeats, 1, 200)
    tested = (fold_of == np.arange(10)[:, None]).reshape(-1, 200)
    errors = []
    for features in X[:, :5], X[:, 5:]:
        low, high = ((~tested & (y == label)) @ features / 90 for label in (0, 1))
        middle = ((high - low) * (high + low) / 2).sum(axis=1, keepdims=True)
        errors.append((tested & (((high - low) @ features.T > middle) != y)).sum(axis=1))
    return errors[0] - errors[1]


def _size_and_power(*tests: str) -> list[str]:
    return [f"{test}: {figure}" for test in tests for figure in ("size", "power")]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument(
        "--simulations", type=int, default=4000, help="The bootstrap gets a quarter."
    )
    count = parser.parse_args().simulations
    for table in in_cross_validation(count), in_time(count), on_one_test_set(count // 4):
        print(to_markdown(table, level=3))
