"""Whole commands, each beside its peer: start-up, Table 2, and ten times the rows.

    python benchmarks/runner.py [start] [table2] [scale]

Times are wall-clock, so run it on a quiet machine. Memory is the peak of the proportional set
size summed over all processes, which counts shared pages once; it needs Linux.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil
import pyarrow as pa
import pyarrow.csv

from adacost_bench.datasets.builtin import BUILTIN
from adacost_bench.report.table import Row, Table, to_markdown

BENCH = (sys.executable, "-m", "adacost_bench")
USUAL_ROWS = 40_000
SCALE_CONFIG = """
datasets: {file: cards.csv, target: fraud, amount: amount, date: time}
cost: {model: fraud, overhead: 60}
split: {kind: month-pairs, gap: 2}
algorithms: [cripper, adacost]
"""


class Measure(NamedTuple):
    seconds: float
    gigabytes: float


def measure(*command: str | Path) -> Measure:
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL)
    while True:
        with suppress(subprocess.TimeoutExpired):
            process.communicate(timeout=1)
            break
        with suppress(psutil.NoSuchProcess):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_full_info().pss for member in family))
    if process.returncode:
        sys.exit(f"Failed: {' '.join(map(str, command))}")
    return Measure(time.perf_counter() - start, peak / 1e9)


def compared(work: str, ours: float, peer: str, theirs: float, unit: str = "s") -> Row:
    return [work, f"{ours:.2f} {unit}", peer, f"{theirs:.2f} {unit}", f"{ours / theirs:.3g}"]


def start(_: Path) -> Iterator[Row]:
    def best(*command: str) -> float:
        return min(measure(*command).seconds for _ in range(5))

    bare = best(sys.executable, "-c", "import click")
    yield compared("--help", best(*BENCH, "--help"), "Python importing click", bare)


def table2(folder: Path) -> Iterator[Row]:
    first, again = (measure(*BENCH, "run", "table2", "--out", folder).seconds for _ in range(2))
    yield compared("Table 2 with nothing left to do", again, "Table 2 from nothing", first)


def scale(folder: Path) -> Iterator[Row]:
    (folder / "cards.yaml").write_text(SCALE_CONFIG)
    measure(*BENCH, "run", "check-fraud", "--out", folder / "warm")  # Compiles the kernels.
    runs = []
    for rows in USUAL_ROWS, 10 * USUAL_ROWS:
        write_transactions(folder / "cards.csv", rows)
        runs.append(measure(*BENCH, "run", folder / "cards.yaml", "--out", folder / str(rows)))
    usual, large = runs
    work, peer = "synthetic-fraud from CSV, 4.8 million rows", "480,000 rows"
    yield compared(work, large.seconds, peer, usual.seconds)
    yield compared(work, large.gigabytes, peer, usual.gigabytes, "GB")


def write_transactions(path: Path, rows_a_month: int) -> None:
    data = BUILTIN["synthetic-fraud"](name="synthetic-fraud", rows=rows_a_month).load()
    frame = data.X.assign(time=data.dates.astype("datetime64[s]"), fraud=data.y.astype(int))
    options = pyarrow.csv.WriteOptions(quoting_style="none")
    pyarrow.csv.write_csv(pa.Table.from_pandas(frame), path, options)


def main() -> None:
    parts = {part.__name__: part for part in (start, table2, scale)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="|".join(parts), type=parts.__getitem__)
    rows: list[Row] = []
    for part in parser.parse_args().parts or parts.values():
        with tempfile.TemporaryDirectory() as folder:
            rows += part(Path(folder))
    header = ["Work", "Takes", "Peer", "Takes", "Ratio"]
    print(to_markdown(Table("Whole commands", header, [rows], left=(0, 2))))


if __name__ == "__main__":
    main()
