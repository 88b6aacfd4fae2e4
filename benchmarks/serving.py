"""A saved model in service, each task beside its peer. It takes about three minutes.

    python benchmarks/serving.py [table] [row] [start] [--rows N] [--keep DIR]

The data is synthetic: card transactions, of which 1% are frauds. Every time is CPU time on one
thread, and the best of several tries. `row` needs LightGBM.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import pandas as pd
from threadpoolctl import threadpool_limits

from adacost_bench import load_model
from adacost_bench.datasets.synthetic_fraud import SyntheticFraud

BENCH = (sys.executable, "-m", "adacost_bench")
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"), "1")
TRAINING_ROWS = 40_000
ALGORITHMS = ("adacost", "auto")
CONFIG = f"""
datasets: [{{file: training.csv, target: fraud, amount: amount, date: time}}]
cost: {{model: fraud, overhead: 10}}
algorithms: [{", ".join(ALGORITHMS)}]
"""
PANDAS_COPY = "import pandas, sys; pandas.read_csv(sys.argv[1]).to_csv(sys.argv[2], index=False)"

Line = tuple[str, float, str, float]  # The work, its time, the peer and its time.


def prepare(folder: Path, rows: int) -> None:
    """The tables and the models, unless the folder has them."""
    for name, count, seed in ("training.csv", TRAINING_ROWS, 0), (f"{rows}.csv", rows, 1):
        if not (folder / name).exists():
            data = SyntheticFraud(rows=count // 4, months=4, fraud_rate=0.01, seed=seed).load()
            frame = data.X.round(2).assign(time=data.dates, fraud=data.y.astype(int))
            frame.to_csv(folder / name, index=False, float_format="%.10g")
    pd.read_csv(folder / "training.csv", nrows=1).to_csv(folder / "1.csv", index=False)
    (folder / "cards.yaml").write_text(CONFIG)
    for name in ALGORITHMS:
        if not (model := folder / f"{name}.json").exists():
            command_time(
                *BENCH, "train", folder / "cards.yaml", "--algorithm", name, "--out", model
            )


def command_time(*command: str | Path, tries: int = 1) -> float:
    def once() -> float:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        done = subprocess.run(command, env=os.environ | ONE_THREAD, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"Failed: {' '.join(map(str, command))}\n{done.stderr}")
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    return min(once() for _ in range(tries))


def predict_time(folder: Path, name: str, rows: int, *options: str, tries: int) -> float:
    files = folder / f"{name}.json", folder / f"{rows}.csv", "--out", folder / "out.csv"
    return command_time(*BENCH, "predict", *files, *options, tries=tries)


def call_time(call: Callable[[], object], calls: int = 100, tries: int = 5) -> float:
    def once() -> float:
        start = time.process_time()
        for _ in range(calls):
            call()
        return (time.process_time() - start) / calls

    return min(once() for _ in range(tries))


def table(folder: Path, rows: int) -> Iterator[Line]:
    files = folder / f"{rows}.csv", folder / "out.csv"
    copy = command_time(sys.executable, "-c", PANDAS_COPY, *files, tries=2)
    plain = {name: predict_time(folder, name, rows, tries=2) for name in ALGORITHMS}
    for name in ALGORITHMS:
        work = f"`predict` with `{name}` on {rows:,} rows of CSV"
        yield work, plain[name], "pandas reading and writing the file", copy
    with_reasons = predict_time(folder, "auto", rows, "--reasons", tries=2)
    flags = pd.read_csv(folder / "out.csv", usecols=["flag"])["flag"].mean()
    work = f"`--reasons` with `auto`, at {flags:.1%} flags"
    yield work, with_reasons, "plain `predict`", plain["auto"]


def row(folder: Path, _: int) -> Iterator[Line]:
    from lightgbm import LGBMClassifier

    X = pd.read_csv(folder / "training.csv").drop(columns="time")
    y = X.pop("fraud")
    X = X.astype(dict.fromkeys(X.select_dtypes(exclude="number"), "category"))
    peer, one = LGBMClassifier(n_jobs=1, verbose=-1).fit(X, y), X[:1]
    model = load_model(folder / "auto.json")
    with threadpool_limits(1):
        ours, theirs = call_time(lambda: model.predict(one)), call_time(lambda: peer.predict(one))
    yield "One row from Python with `auto`", ours, "LightGBM's `predict`", theirs


def start(folder: Path, _: int) -> Iterator[Line]:
    bare = command_time(sys.executable, "-c", "import pandas", tries=5)
    for name in ALGORITHMS:
        ours = predict_time(folder, name, 1, tries=5)
        yield f"The `predict` command on one row, with `{name}`", ours, "`import pandas`", bare


def shown(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds > 0.1 else f"{seconds * 1000:.2f} ms"


def main() -> None:
    parts = {part.__name__: part for part in (table, row, start)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="|".join(parts), type=parts.__getitem__)
    parser.add_argument("--rows", type=int, default=600_000)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the tables and models")
    options = parser.parse_args()
    lines = ["| Work | Takes | Peer | Takes | Ratio |", "|---|--:|---|--:|--:|"]
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        prepare(folder, options.rows)
        for part in options.parts or parts.values():
            lines += (
                f"| {work} | {shown(ours)} | {peer} | {shown(theirs)} | {ours / theirs:.2f} |"
                for work, ours, peer, theirs in part(folder, options.rows)
            )
    sys.stdout.write("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
