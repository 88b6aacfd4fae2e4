"""Our MetaCost against Weka's: how often they decide alike, and what each costs.

    python benchmarks/metacost.py

Both wrap unpenalised logistic regression, which the two libraries fit alike, in 50 bags. Their
bags differ, so ours is also compared with itself under another seed, which shows what chance
gives. The rows are synthetic, and the cost matrices are drawn as Domingos (1999) drew his. It needs
Java and Weka 3.6's weka.jar, which the variable WEKA_JAR may name.
"""

import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression

from adacost_bench import MetaCostClassifier

WEKA_JAR = os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar")
BAGS, TRAINING_ROWS, TEST_ROWS = 50, 1000, 4000


def random_costs(classes, random):
    """[true class, predicted class]: up to 10,000 for a mistake, and up to 1,000 otherwise."""
    largest = np.where(np.eye(classes), 1000, 10_000)
    return (random.random((classes, classes)) * largest).round()


def write_arff(path, X, y):
    lines = ["@relation rows", *(f"@attribute x{index} numeric" for index in range(X.shape[1]))]
    lines += ["@attribute y {" + ",".join(map(str, np.unique(y))) + "}", "@data"]
    lines += [",".join(map(str, [*row, label])) for row, label in zip(X, y, strict=True)]
    path.write_text("\n".join(lines))


def weka(train, test, costs):
    matrix = "[" + "; ".join(" ".join(map(str, row)) for row in costs) + "]"
    with tempfile.TemporaryDirectory() as folder:
        write_arff(Path(folder, "train.arff"), *train)
        write_arff(Path(folder, "test.arff"), *test)
        command = ["java", "-cp", WEKA_JAR, "weka.classifiers.meta.MetaCost", "-I", str(BAGS)]
        command += ["-t", "train.arff", "-T", "test.arff", "-p", "0", "-cost-matrix", matrix]
        command += ["-W", "weka.classifiers.functions.Logistic"]
        printed = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
    rows = (line.split() for line in printed.stdout.splitlines() if line.count(":") == 2)
    return np.array([int(row[2].partition(":")[2]) for row in rows])


def compare(classes):
    X, y = make_classification(
        TRAINING_ROWS + TEST_ROWS,
        6,
        n_informative=5,
        n_redundant=0,
        n_classes=classes,
        random_state=0,
    )
    train, test = (X[:TRAINING_ROWS], y[:TRAINING_ROWS]), (X[TRAINING_ROWS:], y[TRAINING_ROWS:])
    costs = random_costs(classes, np.random.default_rng(classes))
    learner = LogisticRegression(C=1e8, max_iter=10_000, tol=1e-8)
    ours, again = (
        MetaCostClassifier(learner, BAGS, random_state=seed).fit(*train, costs).predict(test[0])
        for seed in (0, 1)
    )
    theirs, plain = weka(train, test, costs), learner.fit(*train).predict(test[0])
    alike = [f"{(ours == other).mean():.1%}" for other in (theirs, again, plain)]
    spent = [f"{costs[test[1], answers].mean():,.0f}" for answers in (ours, theirs, plain)]
    print("|", " | ".join([str(classes), *alike, *spent]), "|")


if __name__ == "__main__":
    print(
        "| Classes | Alike: Weka's | Alike: ours, another seed | Alike: no costs "
        "| Mean cost: ours | Weka's | No costs |\n" + "|---" * 7 + "|"
    )
    for classes in 2, 3, 5:
        compare(classes)
