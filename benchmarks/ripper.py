"""One RIPPER fit against Weka's JRip and wittgenstein, side by side and in CPU time.

    python benchmarks/ripper.py [hypothyroid] [boolean]

Each learner gets the training rows of the first of ten folds, with positives weighing five times
as much. wittgenstein ignores weights, so it gets a weighted resample of the same size. "ours" is
the whole public `fit` on a DataFrame. "ours, encoded" starts as JRip does, from a matrix of numbers
and category codes. JRip needs a JDK and weka.jar, which the variable WEKA_JAR may name. It takes
minutes on boolean.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np
import pandas as pd

from adacost_bench import RipperClassifier
from adacost_bench.datasets.builtin import BUILTIN
from adacost_bench.learners.rules import resample
from adacost_bench.splits import CrossValidation, make_splits
from adacost_bench.tables.features import Columns

RATIO = 5
WEKA_JAR = Path(os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar"))


class Fits(NamedTuple):
    """How many fits are timed, after `warm_up` untimed ones of JRip's."""

    ours: int
    jrip: int
    warm_up: int
    wittgenstein: int


# On boolean, JRip warms up within its one fit, and wittgenstein takes too long to wait for.
FITS = {"hypothyroid": Fits(200, 30, 30, 5), "boolean": Fits(20, 1, 0, 0)}


class Rows(NamedTuple):
    X: pd.DataFrame
    y: np.ndarray
    weights: np.ndarray


Fit = tuple[float, float]  # CPU seconds, and the number of rules.


def training_rows(name: str) -> Rows:
    data = BUILTIN[name]().load()
    train = make_splits(CrossValidation(), data).splits[0].train
    weights = np.where(data.y[train], RATIO, 1)
    return Rows(data.X.iloc[train], data.y[train], weights / weights.mean())


def timed(fit: Callable[[int], int], seed: int) -> Fit:
    start = time.process_time()
    rules = fit(seed)
    return time.process_time() - start, rules


def time_ours(rows: Rows, fits: Fits) -> list[Fit]:
    def fit(seed: int) -> int:
        return len(RipperClassifier(random_state=seed).fit(*rows).rules_)

    fit(0)  # Compiles the kernels, or loads them.
    return [timed(fit, seed) for seed in range(fits.ours)]


def time_encoded(rows: Rows, fits: Fits) -> list[Fit]:
    columns, matrix = Columns.learn_and_encode(rows.X)

    def fit(seed: int) -> int:
        rules, _ = RipperClassifier().trainer(matrix, columns, rows.y).train(rows.weights, seed)
        return len(rules)

    return [timed(fit, seed) for seed in range(fits.ours)]


def time_jrip(rows: Rows, fits: Fits) -> list[Fit]:
    if not (shutil.which("java") and WEKA_JAR.is_file()):
        print(f"JRip is left out: it needs java on PATH and {WEKA_JAR}.", file=sys.stderr)
        return []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "rows.arff"
        path.write_text(arff(rows))
        timer = Path(__file__).with_name("JRipTimer.java")
        command = ["java", "-cp", WEKA_JAR, timer, path, str(fits.warm_up + fits.jrip)]
        done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        print(f"JRip is left out: java failed.\n{done.stderr}", file=sys.stderr)
        return []
    lines = map(str.split, done.stdout.splitlines()[fits.warm_up :])
    return [(float(seconds), int(rules)) for seconds, rules in lines]


def arff(rows: Rows) -> str:
    """Columns and categories go by number, so nothing needs quoting."""
    columns, matrix = Columns.learn_and_encode(rows.X)
    lines = ["@relation rows"]
    for index, known in enumerate([*columns.categories, ("no", "yes")]):
        kind = "numeric" if known is None else "{" + ",".join(map(str, range(len(known)))) + "}"
        lines.append(f"@attribute a{index} {kind}")
    lines.append("@data")
    for values, weight in zip(np.column_stack([matrix, rows.y]), rows.weights, strict=True):
        cells = ["?" if np.isnan(value) else f"{value:.17g}" for value in values]
        lines.append(",".join([*cells, f"{{{weight:.17g}}}"]))
    return "\n".join(lines) + "\n"


def time_wittgenstein(rows: Rows, fits: Fits) -> list[Fit]:
    if not find_spec("wittgenstein"):
        print("wittgenstein is left out: it is not installed.", file=sys.stderr)
        return []
    import wittgenstein

    drawn = resample(rows.weights, seed=0)
    X = rows.X.iloc[drawn].reset_index(drop=True)
    X, y = X.astype(dict.fromkeys(X.select_dtypes("category"), object)), rows.y[drawn].astype(int)

    def fit(seed: int) -> int:
        model = wittgenstein.RIPPER(random_state=seed)
        model.fit(X, y, pos_class=1)
        return len(model.ruleset_.rules)

    with warnings.catch_warnings(action="ignore"):
        return [timed(fit, seed) for seed in range(fits.wittgenstein)]


OURS = {"ours": time_ours, "ours, encoded": time_encoded}
PEERS = {"JRip": time_jrip, "wittgenstein": time_wittgenstein}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("sets", nargs="*", help=f"any of {', '.join(FITS)}; all by default")
    names = parser.parse_args().sets or list(FITS)
    if unknown := set(names) - set(FITS):
        parser.error(f"no such data set: {', '.join(sorted(unknown))}")
    print("| Data | Rows | Learner | Fits | Rules | CPU ms | Over ours | Over encoded |")
    print("|---|--:|---|--:|--:|--:|--:|--:|")
    for name in names:
        rows, seconds = training_rows(name), {}
        for learner, measure in (OURS | PEERS).items():
            if fits := measure(rows, FITS[name]):
                seconds[learner], rules = map(median, zip(*fits, strict=True))
                ratios = (
                    f"{seconds[learner] / seconds[ours]:,.1f}×" if learner in PEERS else ""
                    for ours in OURS
                )
                print(
                    f"| {name} | {len(rows.y):,} | {learner} | {len(fits)} | {rules:g} "
                    f"| {1000 * seconds[learner]:,.1f} | {' | '.join(ratios)} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
