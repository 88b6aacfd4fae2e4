"""Component-wise boosting against mboost's glmboost, side by side on synthetic data.

    python benchmarks/componentwise.py [--rows 100000] [--iterations 1000]

Needs R with mboost: Rscript on PATH, or named by the variable RSCRIPT. Each fit runs in a new
process with one thread. Times cover the fit from a data frame, and ours include loading the
compiled kernels. Memory is the peak of the whole process.
"""

import argparse
import math
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np

NUMBERS = 50
LEVELS = (3, 5, 10, 20, 50)
# glmboost steps by 0.1. Its Binomial() works on half the log-odds and with logs to base 2.
RATES = {"squared": 0.1, "binomial": 0.1 * 4 / math.log(2)}
# glmboost has a learner for each dummy and one for the intercept, so "binary" is the nearer.
VARIANTS = {"joint": "each", "binary": "separate"}
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Measure(NamedTuple):
    cpu: float
    wall: float
    risk_left: float
    megabytes: float


def write_table(path: Path, rows: int) -> None:
    """Both targets and then the features, column after column. Every feature has an effect."""
    random = np.random.default_rng(0)
    numbers = random.normal(size=(NUMBERS, rows))
    codes = [random.integers(levels, size=rows) for levels in LEVELS]
    signal = random.normal(0, 0.25, NUMBERS) @ numbers
    for levels, column in zip(LEVELS, codes, strict=True):
        signal += random.normal(0, 0.25, levels)[column]
    targets = [signal + random.normal(size=rows), signal + random.logistic(size=rows) > 0]
    np.vstack([*targets, numbers, *codes]).tofile(path)


def fit_ours(path: str, loss: str, rows: str, iterations: str, categorical: str) -> None:
    # Imported here because a child's peak memory starts from its parent's.
    import pandas as pd

    from adacost_bench.learners.componentwise import ComponentwiseClassifier, ComponentwiseRegressor

    table = np.fromfile(path).reshape(-1, int(rows))
    X = pd.DataFrame(table[2:].T, copy=False).add_prefix("x")
    X = X.astype(dict.fromkeys(X.columns[NUMBERS:], "category"))
    kind = ComponentwiseRegressor if loss == "squared" else ComponentwiseClassifier
    model = kind(int(iterations), RATES[loss], "linear", categorical, VARIANTS[categorical])
    cpu, wall = time.process_time(), time.perf_counter()
    model.fit(X, table[int(loss == "binomial")])
    print(time.process_time() - cpu, time.perf_counter() - wall, model.risk_[-1] / model.risk_[0])


def measure(*command: object) -> Measure:
    arguments, environment = list(map(str, command)), os.environ | ONE_THREAD
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, env=environment) as child:
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"This failed: {' '.join(arguments)}")
    unit = 1 if sys.platform == "darwin" else 1024
    return Measure(*map(float, output.split()), usage.ru_maxrss * unit / 1e6)


def find_peer() -> str | None:
    rscript = shutil.which(os.environ.get("RSCRIPT", "Rscript"))
    if rscript is None:
        return None
    probe = subprocess.run([rscript, "-e", "library(mboost)"], capture_output=True, check=False)
    return None if probe.returncode else rscript


def print_row(loss: str, name: str, own: Measure, peer: Measure) -> None:
    print(
        f"| {loss} | {name} | {own.cpu:.2f} | {own.wall:.2f} | {own.megabytes:.0f} "
        f"| {own.risk_left:.4f} | {peer.cpu / own.cpu:.1f}× | {peer.wall / own.wall:.1f}× "
        f"| {peer.megabytes / own.megabytes:.1f}× |",
        flush=True,
    )


def compare(rscript: str, table: Path, rows: int, iterations: int) -> None:
    ours = sys.executable, __file__, "--fit", table
    for loss in RATES:  # Compile the kernels, if need be.
        measure(*ours, loss, rows, NUMBERS * 2, "joint")
    print(f"{iterations:,} iterations on {rows:,} synthetic rows. Ratios are glmboost over ours.\n")
    print("| Loss | Fit | CPU s | Wall s | Peak MB | Risk left | CPU | Wall | Memory |")
    print("|---|---|--:|--:|--:|--:|--:|--:|--:|")
    for loss in RATES:
        job = loss, rows, iterations
        peer = measure(rscript, Path(__file__).with_suffix(".R"), table, *job, NUMBERS)
        print_row(loss, "glmboost", peer, peer)
        for variant in VARIANTS:
            print_row(loss, f"ours, {variant}", measure(*ours, *job, variant), peer)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--iterations", type=int, default=1000)
    parser.add_argument("--fit", nargs=5, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.fit:
        fit_ours(*options.fit)
    elif rscript := find_peer():
        with tempfile.TemporaryDirectory() as folder:
            write_table(table := Path(folder, "table.bin"), options.rows)
            compare(rscript, table, options.rows, options.iterations)
    else:
        print("Skipped: R with mboost was not found. Put Rscript on PATH, or set RSCRIPT.")


if __name__ == "__main__":
    main()
