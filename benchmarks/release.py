"""CPU time beside an earlier release: the tutorial's first run, and a slice of Table 2.

    mkdir earlier && git archive b3751ba | tar -x -C earlier
    pip install pooch  # That release needs it.
    python benchmarks/release.py earlier

Both versions run at the same time, on the same config, each with an empty cache of kernels.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd

TUTORIAL = """
datasets:
  - {file: example-log.csv, target: is_fraud, amount: amount, date: time, label_delay: 7d,
     history: [card, terminal]}
cost: {model: fraud, overhead: 20}
split: {kind: rolling, train: 28d, test: 7d, folds: 4}
algorithms: [auto, additive, adacost, flag-none, flag-all]
"""
# Half of Table 2's ten folds, in effect: each split trains on as many rows as a fold does.
TABLE_2 = """
datasets: [hypothyroid, boolean, crx, breast-cancer, wpbc]
cost: {model: ratio, ratio: [2, 5, 9]}
split: {kind: holdout, test: 0.1, repeats: 5}
rounds: 50
algorithms: [cripper, adaboost, adacost]
"""


def start(code, folder, *arguments):
    settings = {"PYTHONPATH": str(code), "NUMBA_CACHE_DIR": str(folder / f"kernels-{code.name}")}
    command = [sys.executable, "-m", "adacost_bench", *arguments]
    return subprocess.Popen(
        command, cwd=folder, env=os.environ | settings, stdout=subprocess.DEVNULL
    )


def cpu_seconds(process):
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: {' '.join(process.args)}")
    return usage.ru_utime + usage.ru_stime


def run_both(versions, folder, name, config):
    """For each version, the CPU seconds of the whole command, and its table of splits."""
    (folder / f"{name}.yaml").write_text(config)
    outs = [folder / f"{name}-{number}" for number in range(len(versions))]
    processes = [
        start(code, folder, "run", f"{name}.yaml", "--jobs", "1", "--out", str(out))
        for code, out in zip(versions, outs, strict=True)
    ]
    return list(map(cpu_seconds, processes)), [pd.read_csv(out / "splits.csv") for out in outs]


def show(work, now, before):
    print(f"| {work} | {now:.1f} | {before:.1f} | {now / before:.2f} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("earlier", type=Path, help="a folder with the earlier release's code")
    versions = [Path(__file__).resolve().parents[1], parser.parse_args().earlier.resolve()]
    print("| Work | CPU s | The earlier release | Ratio |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        cpu_seconds(start(versions[1], folder, "example"))
        seconds, _ = run_both(versions, folder, "tutorial", TUTORIAL)
        show("The tutorial's first run", *seconds)
        _, (now, before) = run_both(versions, folder, "table2", TABLE_2)
        show("The fits of a slice of Table 2", now.cpu_seconds.sum(), before.cpu_seconds.sum())
        print(f"\nOf {len(now)} losses in the slice, {(now.loss != before.loss).sum()} differ.")


if __name__ == "__main__":
    main()
