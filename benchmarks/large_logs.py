"""Memory and time on a large synthetic log: a year of card payments in daily Parquet parts.

    python benchmarks/large_logs.py [PART ...] [--rows 5e6 20e6] [--folder DIR]

The parts are run, train, init, evaluate, resume and dask, which take the log at each size, and
predict, which has logs of its own. With --folder, the logs are kept there for the next time.
Time is CPU time. Memory is the peak of the resident set, summed over all of a command's processes,
so shared libraries count once for each.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import count, takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from runner import BENCH

from adacost_bench.report.table import Row, Table, to_markdown

FIRST_DAY, DAYS = np.datetime64("2024-01-01"), 366
CONFIG = """
datasets:
  - {{file: log, target: is_fraud, amount: amount, date: time, label_delay: 7d,
     history: [card, terminal], max_training_rows: 150000}}
cost: {{model: fraud, overhead: 10}}
split: {{kind: rolling, train: {train}, test: 7d, folds: {folds}}}
algorithms: [{algorithm}]
"""
QUICK = "{name: auto, effort: quick}"  # Where the learner is beside the point.
WORKER_BYTES = 1.5e9


class Measure(NamedTuple):
    seconds: float
    gigabytes: float

    def row(self, work: str, rows: int) -> Row:
        cells = f"{self.seconds:.0f} s", f"{1e6 * self.seconds / rows:.1f} µs"
        return [work, f"{rows:,}", *cells, f"{self.gigabytes:.2f} GB"]


def write_log(folder: Path, rows_a_day: int, days: range = range(DAYS)) -> None:
    """A card pays about twice a week. Each month a few cards are stolen, and terminals cheat."""
    folder.mkdir(parents=True, exist_ok=True)
    cards, terminals = 4 * rows_a_day, rows_a_day // 3
    usual_amounts = np.random.default_rng(0).lognormal(3.5, 0.6, cards)
    for day in days:
        random = np.random.default_rng([1, day])
        card, terminal = (random.integers(ids, size=rows_a_day) for ids in (cards, terminals))
        month = np.random.default_rng([2, day // 30])
        is_stolen = (month.random(cards) < 0.003)[card] & (random.random(rows_a_day) < 0.5)
        is_padded = (month.random(terminals) < 0.005)[terminal] & (random.random(rows_a_day) < 0.6)
        amounts = usual_amounts[card] * random.lognormal(0, 0.5, rows_a_day)
        seconds = np.sort(random.integers(86_400, size=rows_a_day)).astype("timedelta64[s]")
        table = {
            "time": FIRST_DAY + day + seconds,
            "card": pc.binary_join_element_wise("C", pa.array(card).cast("string"), ""),
            "terminal": pc.binary_join_element_wise("T", pa.array(terminal).cast("string"), ""),
            "channel": pa.array(["shop", "web", "phone"]).take(terminal % 3),
            "amount": (amounts * (1 + 3 * is_stolen + is_padded)).round(2),
            "is_fraud": (is_stolen | is_padded).astype(np.int8),
        }
        pq.write_table(pa.table(table), folder / f"{FIRST_DAY + day}.parquet")


def measure(*arguments: str | Path, until: Callable[[], bool] = lambda: False) -> Measure:
    """The command is killed once `until` holds."""
    process = psutil.Popen([*BENCH, *arguments], stdout=subprocess.DEVNULL)
    peak, seconds = 0, {}
    for tick in takewhile(lambda _: process.poll() is None, count()):
        with suppress(psutil.NoSuchProcess):
            if tick % 10 == 0:  # Finding them takes far longer than measuring them.
                family = [process, *process.children(recursive=True)]
            seconds |= {member.pid: sum(member.cpu_times()[:2]) for member in family}
            peak = max(peak, sum(member.memory_info().rss for member in family))
        if until():
            process.kill()
        time.sleep(0.3)
    if process.returncode and not until():
        sys.exit(f"Failed: {' '.join(map(str, arguments))}")
    return Measure(sum(seconds.values()), peak / 1e9)


def config(folder: Path, algorithm: str = "auto", train: str = "all", folds: int = 2) -> Path:
    (folder / "log.yaml").write_text(CONFIG.format(algorithm=algorithm, train=train, folds=folds))
    shutil.rmtree(folder / "out", ignore_errors=True)
    return folder / "log.yaml"


def run(folder: Path, rows: int) -> Iterator[Row]:
    took = measure("run", config(folder, train="28d"), "--out", folder / "out", "--jobs", "2")
    yield took.row("run: auto, two test weeks, each trained on 28 days", rows)


def train(folder: Path, rows: int) -> Iterator[Row]:
    took = measure("train", config(folder), "--out", folder / "model.json")
    yield took.row("train: auto, on all of it", rows)


def init(folder: Path, rows: int) -> Iterator[Row]:
    (folder / "init.yaml").unlink(missing_ok=True)
    took = measure("init", folder / "log", "--target", "is_fraud", "--out", folder / "init.yaml")
    yield took.row("init, with its trials", rows)


def evaluate(folder: Path, rows: int) -> Iterator[Row]:
    model = folder / "quick.json"
    measure("train", config(folder, QUICK, "7d"), "--out", model)
    took = measure("evaluate", model, folder / "log", "--out", folder / "out")
    yield took.row("evaluate: all of it", rows)


def resume(folder: Path, rows: int) -> Iterator[Row]:
    command = "run", config(folder, QUICK), "--out", folder / "out", "--jobs", "1"
    killed = measure(*command, until=lambda: len(list(folder.glob("out/**/*.arrow"))) >= 12)
    yield killed.row("run with effort: quick, killed among its features", rows)
    yield measure(*command).row("The same command again, to the end", rows)


def dask(folder: Path, rows: int) -> Iterator[Row]:
    from distributed import LocalCluster

    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=2, memory_limit=WORKER_BYTES, **local) as cluster:
        workers = [psutil.Process(nanny.pid) for nanny in cluster.workers.values()]
        peaks = []

        def watch() -> bool:
            peaks.append(max(worker.memory_info().rss for worker in workers))
            return False

        arguments = "--out", folder / "out", "--scheduler", cluster.scheduler_address
        measure("run", config(folder, QUICK, "28d"), *arguments, until=watch)
        seconds = sum(sum(worker.cpu_times()[:2]) for worker in workers)
    work = f"Two Dask workers, each limited to {WORKER_BYTES / 1e9:g} GB: the larger"
    yield Measure(seconds, max(peaks) / 1e9).row(work, rows)


def predict(folder: Path) -> Iterator[Row]:
    """One day of 20,000 rows, after the 40 days that it looks back on, and after 400."""
    for name, days in ("log", range(360, 400)), ("old", range(400)), ("today", range(400, 401)):
        write_log(folder / name, 20_000, days)
    measure("train", config(folder, QUICK, "7d"), "--out", model := folder / "quick.json")
    for name, days in ("log", 40), ("old", 400):
        arguments = model, folder / "today", "--history", folder / name, "--out", folder / "out.csv"
        took = measure("predict", *arguments)
        work = f"A day's predict, with {days} days of history"
        yield [work, f"{20_000 * days:,}", f"{took.seconds:.1f} s", "", f"{took.gigabytes:.2f} GB"]


def main() -> None:
    by_size = {part.__name__: part for part in (run, train, init, evaluate, resume, dask)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=[*by_size, "predict"])
    parser.add_argument("--rows", nargs="+", type=float, default=[5e6, 20e6])
    parser.add_argument("--folder", type=Path)
    options = parser.parse_args()
    found: list[Row] = []
    with tempfile.TemporaryDirectory() as scratch:
        root = (options.folder or Path(scratch)).absolute()
        if "predict" in options.parts:
            found += predict(root / "predict")
        for rows in map(int, options.rows):
            for name in filter(by_size.__contains__, options.parts):
                if not (root / str(rows) / "log").exists():
                    write_log(root / str(rows) / "log", -(-rows // DAYS))
                found += by_size[name](root / str(rows), rows)
    header = ["Work", "Rows", "CPU time", "For a row", "Memory"]
    print(to_markdown(Table("Large logs", header, [found], left=(0,))))


if __name__ == "__main__":
    main()
