"""Savings and CPU time of `auto` and `additive` beside four peers, on seven real tables.

    pip install lightgbm catboost interpret-core empulse xgboost
    python benchmarks/peers.py --cache peers-cache --out benchmarks/results/peers.md

ADACOST_BENCH_DATA must hold the tables (see real_tables.py). One repeat takes about ten minutes,
nearly all of it in EBM and CatBoost. Each finished fit is kept in the cache, so a stopped run
goes on where it was. Our own fits are done again whenever the package's code has changed.
"""

import argparse
import hashlib
import json
import time
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from peer_methods import OURS, PEERS
from real_tables import NAMES, load, savings
from sklearn.model_selection import train_test_split
from threadpoolctl import threadpool_limits

import adacost_bench
from adacost_bench.report.statistics import corrected_t_test

METHODS = OURS | PEERS
TEST_SHARE = 0.25
FIRST_SEED = 1000  # The learners were developed on splits with seeds below 100.
WARM_UP_ROWS = 200

table = cache(load)


def measure(method, name, repeat):
    X, y, costs = table(name)
    train, test = train_test_split(
        np.arange(len(y)), test_size=TEST_SHARE, stratify=y, random_state=FIRST_SEED + repeat
    )
    warm_up(method)
    with threadpool_limits(1):
        start = time.process_time()
        flag = METHODS[method](X.iloc[train], y[train], costs[train])
        flags = flag(X.iloc[test], costs[test])
        seconds = time.process_time() - start
    return {"savings": savings(costs[test], y[test], flags), "seconds": seconds}


@cache
def warm_up(method):
    """Imports and compiles, so that neither is timed."""
    X, y, costs = table(NAMES[0])
    rows = np.arange(WARM_UP_ROWS)
    METHODS[method](X.iloc[rows], y[rows], costs[rows])(X.iloc[rows], costs[rows])


@cache
def our_code():
    files = sorted(Path(adacost_bench.__file__).parent.rglob("*.py"))
    return b"".join(path.read_bytes() for path in files)


def cached(folder, method, name, repeat):
    depends_on = table(name)[1].tobytes() + (our_code() if method in OURS else b"")
    path = folder / method / f"{name}-{repeat}-{hashlib.sha256(depends_on).hexdigest()[:8]}.json"
    if not path.exists():
        result = measure(method, name, repeat)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(result))
        print(method, name, repeat, result, flush=True)
    return {"method": method, "table": name, "repeat": repeat} | json.loads(path.read_text())


def markdown(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(line) + " |" for line in lines)


def savings_table(means, seconds):
    def cell(method, name):
        text = f"{means.loc[method, name]:.3f}"
        return f"**{text}**" if means[name].idxmax() == method else text

    rows = [
        [method, *(cell(method, name) for name in means), f"{mean:.4f}", f"{seconds[method]:.1f}"]
        for method, mean in means.mean(axis=1).items()
    ]
    return markdown(["Method", *means, "Mean", "CPU s"], rows)


def against_the_best(results, means, method, peers):
    """For each table, its best peer and the test of our savings less that peer's."""
    by_split = results.set_index(["table", "method", "repeat"])["savings"].sort_index()
    for name, best in means.loc[peers].idxmax().items():
        gains = by_split[name, method] - by_split[name, best]
        yield name, best, corrected_t_test(gains, TEST_SHARE / (1 - TEST_SHARE))


def tests_table(method, tests):
    rows = [
        [name, best, f"{t.mean:+.4f}", f"{t.low:+.4f} to {t.high:+.4f}", f"{t.p:.2f}"]
        for name, best, t in tests
    ]
    return markdown(["Table", "Best peer", f"{method} less that peer", "95% interval", "p"], rows)


def source_of_the_lead(means, peers):
    """A mean over seven tables can hang on one of them."""
    best = means.loc[peers].mean(axis=1).idxmax()
    leads = means.loc["auto"] - means.loc[best]
    widest = leads.idxmax()
    return (
        "`auto` was developed on these tables, though on other splits of them, so its figures are "
        f"optimistic. Its mean lead over the best peer, `{best}`, is {leads.mean():+.4f}. On "
        f"{widest} the lead is {leads[widest]:+.4f}, and without {widest} the mean lead is "
        f"{leads.drop(widest).mean():+.4f}."
    )


def report(results, methods, repeats):
    means = results.pivot_table("savings", "method", "table").loc[methods, NAMES]
    seconds = results.groupby("method")["seconds"].sum() / repeats
    peers = [method for method in methods if method in PEERS]
    parts = [
        "# Savings on seven real tables",
        f"Written by `python benchmarks/peers.py --repeats {repeats} "
        f"--methods {' '.join(methods)}`. Savings are measured "
        "against the cheaper of flagging no row and every row, on stratified hold-outs of "
        f"{TEST_SHARE:.0%}, and the best on each table is bold. CPU seconds are for fitting and "
        "scoring all seven tables once, on one thread. Only `tv-churn` comes with its costs: the "
        "others apply a published formula to a real amount.",
        savings_table(means, seconds),
    ]
    if "auto" in methods and peers:
        parts.append(source_of_the_lead(means, peers))
    if peers and (tested := [method for method in ("auto", "additive") if method in methods]):
        parts += [
            "## Against the best peer on each table",
            "The test is Nadeau and Bengio's corrected paired t-test, with no correction for the "
            "number of tests. With few repeats it can only detect large differences.",
            *(tests_table(ours, against_the_best(results, means, ours, peers)) for ours in tested),
        ]
    return "\n\n".join(parts) + "\n"


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--cache", type=Path, required=True, help="a folder for finished fits")
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--out", type=Path, help="a Markdown file; a CSV of the fits goes beside")
    options = parser.parse_args()
    results = pd.DataFrame(
        cached(options.cache, method, name, repeat)
        for method in options.methods
        for repeat in range(options.repeats)
        for name in NAMES
    )
    text = report(results, options.methods, options.repeats)
    print(text)
    if options.out:
        options.out.parent.mkdir(parents=True, exist_ok=True)
        options.out.write_text(text)
        results.to_csv(options.out.with_suffix(".csv"), index=False, float_format="%.6g")


if __name__ == "__main__":
    main()
