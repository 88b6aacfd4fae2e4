"""Savings and CPU time of `auto` beside a LightGBM script, on tables with many classes.

    pip install lightgbm
    python benchmarks/many_classes.py FOLDER --out benchmarks/results/many-classes.md

Each CSV file in the folder is a table whose last column is the class.
"""

import argparse
import time
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
from sklearn.metrics import log_loss
from sklearn.model_selection import train_test_split
from threadpoolctl import threadpool_limits

from adacost_bench import AutoClassifier
from adacost_bench.report.statistics import corrected_t_test

TEST_SHARE = 1 / 3
FIRST_SEED = 1000  # `auto` was developed on splits with seeds below 100.
MATRICES = 100


def auto(X, y, classes):
    return AutoClassifier().fit(X, y, classes=range(classes)).predict_proba


def lightgbm_script(X, y, classes):
    """As in peers.py: four folds, stopped early, and the mean of their models."""
    settings = {"objective": "multiclass", "num_class": classes, "num_threads": 1, "verbose": -1}
    settings |= {"learning_rate": 0.05, "num_leaves": 12, "lambda_l2": 10, "feature_fraction": 0.6}
    folds = lightgbm.cv(
        settings,
        lightgbm.Dataset(X, y),
        num_boost_round=1000,
        nfold=4,
        callbacks=[lightgbm.early_stopping(30, verbose=False)],
        return_cvbooster=True,
    )["cvbooster"]
    return lambda X: np.mean(folds.predict(X, num_threads=1), axis=0)


METHODS = {"auto": auto, "LightGBM": lightgbm_script}


def load(path, max_rows):
    table = pd.read_csv(path)
    table = table.sample(min(max_rows, len(table)), random_state=FIRST_SEED)
    X = table.iloc[:, :-1].set_axis([f"x{n}" for n in range(table.shape[1] - 1)], axis=1)
    X = X.astype(dict.fromkeys(X.select_dtypes(exclude="number"), "category"))
    return X, pd.factorize(table.iloc[:, -1], sort=True)[0]


def savings(probabilities, y, shares, seed):
    """Against the best constant answer, on average over Domingos's random matrices."""
    random, classes, found = np.random.default_rng(seed), len(shares), []
    for _ in range(MATRICES):
        costs = random.uniform(0, 2000 * shares / shares[:, None]) * (1 - np.eye(classes))
        loss = costs[y, (probabilities @ costs).argmin(axis=1)].sum()
        found.append(1 - loss / costs[y].sum(axis=0).min())
    return np.mean(found)


def measure(method, X, y, seed):
    counts = np.bincount(y)
    train, test = train_test_split(
        np.arange(len(y)),
        test_size=TEST_SHARE,
        stratify=y if counts.min() > 1 else None,
        random_state=seed,
    )
    start = time.process_time()
    probabilities = METHODS[method](X.iloc[train], y[train], len(counts))(X.iloc[test])
    return {
        "CPU s": time.process_time() - start,
        "savings": savings(probabilities, y[test], counts / len(y), seed),
        "log loss": log_loss(y[test], probabilities, labels=range(len(counts))),
    }


def report(results, options):
    means = results.groupby(["table", "method"]).mean().unstack()[["savings", "log loss", "CPU s"]]
    means.loc["Mean"] = means.mean()
    gains = results["savings"].unstack("method").eval("auto - LightGBM")
    lines = [["Table", *(f"{method}: {what}" for what, method in means), "p of the savings' gap"]]
    lines.append(["---", *["--:"] * (len(lines[0]) - 1)])
    for name, row in means.iterrows():
        test = name != "Mean" and corrected_t_test(gains[name], TEST_SHARE / (1 - TEST_SHARE))
        lines.append([name, *(f"{value:.3f}" for value in row), f"{test.p:.2f}" if test else ""])
    ratios = means["CPU s"].eval("auto / LightGBM")
    parts = [
        "# `auto` on many classes",
        f"Written by `python benchmarks/many_classes.py FOLDER --repeats {options.repeats} "
        f"--max-rows {options.max_rows}`, on one thread. A third of the rows are held out. Savings "
        f"are against the best constant answer, over {MATRICES} random matrices in which answering "
        "i for a row of class j costs up to 2000 P(i) / P(j), and a right answer nothing. Both "
        "methods take the decision of least expected cost. The test is Nadeau and Bengio's "
        "corrected t-test, which with few repeats detects only large gaps.",
        "\n".join("| " + " | ".join(line) + " |" for line in lines),
        f"`auto` takes {ratios['Mean']:.1f} times the script's CPU time in all, and "
        f"{ratios.max():.1f} times on {ratios.idxmax()}, which is the most on any table.",
    ]
    return "\n\n".join(parts) + "\n"


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--max-rows", type=int, default=6500, help="a larger table is sampled")
    parser.add_argument("--out", type=Path, help="a Markdown file for the table")
    options = parser.parse_args()
    results = {}
    with threadpool_limits(1):
        rows = np.arange(7500)  # Enough to reach every kernel, so that compiling is not timed.
        auto(pd.DataFrame(rows[:90]), rows[:90] // 30, 3)(pd.DataFrame(rows))
        for path in sorted(options.folder.glob("*.csv*")):
            name, (X, y) = path.name.partition(".")[0], load(path, options.max_rows)
            for seed in range(FIRST_SEED, FIRST_SEED + options.repeats):
                for method in METHODS:
                    results[name, method, seed] = measure(method, X, y, seed)
                    print(name, method, seed, results[name, method, seed], flush=True)
    table = pd.DataFrame(results).T.rename_axis(["table", "method", "seed"])
    print(text := report(table, options))
    if options.out:
        options.out.write_text(text)


if __name__ == "__main__":
    main()
