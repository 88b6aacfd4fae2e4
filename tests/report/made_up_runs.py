"""Runs built by hand, with no fitting."""

from dataclasses import replace

import numpy as np
from metrics.given_scores import payments, scored

from adacost_bench.store import Entry, Folder, Manifest
from adacost_bench.store.results import DatasetInfo, Result, Run
from adacost_bench.store.table import long_table

PAPER = {"cripper": 1, "adaboost": 5, "adacost": 5}


def result(excess, setting=2.0, **changes):
    """100 test rows. The excess is by round, and the loss is 10 more."""
    excess = np.atleast_1d(excess).astype(float).tolist()
    fields = {
        "setting": setting,
        "train_rows": 900,
        "test_rows": 100,
        "reference_excess": 200.0,
        "loss_flag_none": 110.0,
        "loss_flag_all": 160.0,
        "loss": [value + 10 for value in excess],
        "excess": excess,
        "flagged": [20] * len(excess),
        "errors": [5] * len(excess),
        "cpu_seconds": 0.5,
    }
    return Result(**fields | changes)


def info(name, **changes):
    fields = {"rows": 1000, "positives": 200, "features": 7, "split": "10-fold cross-validation"}
    return DatasetInfo(name, **fields | {"split_kind": "cv"} | changes)


def _manifest(cells, cost_model, infos, names):
    """The manifest, and each job's entry and result."""
    places = [
        (dataset, label, f"fold {split}", one)
        for dataset, label, results in cells
        for split, one in enumerate(results, 1)
    ]
    jobs = [(Entry(f"{n:032x}", *at, [one.setting]), one) for n, (*at, one) in enumerate(places)]
    positives = None if cost_model == "squared-error" else 200
    datasets = {name: info(name, positives=positives) for name, _, _ in cells}
    datasets |= {one.name: one for one in infos}
    datasets = {k: replace(v, cost_model=v.cost_model or cost_model) for k, v in datasets.items()}
    algorithms = {label: label for _, label, _ in cells} | (names or {})
    return Manifest("trial", cost_model, datasets, algorithms, {}, {}, [e for e, _ in jobs]), jobs


def run_of(cells, cost_model="ratio", infos=(), names=None, **changes):
    """From (data set, label, a Result for each split)."""
    manifest, jobs = _manifest(cells, cost_model, infos, names)
    readers = {}
    for entry, one in jobs:
        if one.answers:
            cell = readers.setdefault((entry.dataset, one.setting, entry.algorithm), {})
            cell[entry.split] = lambda answers=one.answers: answers
    parts = manifest.datasets, manifest.algorithms, long_table(jobs)
    return Run("trial", cost_model, *parts, readers=readers, **changes)


def stored_run(path, cells, cost_model="fraud"):
    manifest, jobs = _manifest(cells, cost_model, (), None)
    folder = Folder(path)
    with folder.writing():
        folder.save_manifest(manifest)
        for entry, one in jobs:
            folder.save_results(entry.key, [one])


def random_run(algorithms=PAPER, datasets=("a", "b"), settings=(2, 3), splits=3, **changes):
    """`algorithms` gives each label's number of rounds."""
    rng = np.random.default_rng(0)
    regression = changes.get("cost_model") == "squared-error"
    undecided = dict.fromkeys(["flagged", "errors", "loss_flag_none", "loss_flag_all"])

    def one(level, rounds, setting):
        decay = 0.6 + 0.4 / np.arange(1, rounds + 1)
        extra = dict(undecided) if regression else {}
        if rounds > 1 and not regression:
            extra = {"training_cost": list(level * decay**4), "bound": list(3 * level * decay**2)}
        return result(level * decay * rng.uniform(0.7, 1.3, rounds), setting, **extra)

    cells = [
        (name, label, [one(12 * (d + 1) / (1 + a / 9), rounds, setting) for _ in range(splits)])
        for d, name in enumerate(datasets)
        for setting in settings
        for a, (label, rounds) in enumerate(algorithms.items())
    ]
    return run_of(cells, **changes)


def scored_run(datasets=("cards",), splits=3, split_kind="rolling", policies_by=None, **changes):
    """With answers for dated rows. `sharp` knows each row's chance, and `blunt` a noisy vote."""
    rng, cells = np.random.default_rng(0), []
    for name in datasets:
        parts = [payments(400, seed, days=4) for seed in range(splits)]
        blunt = [(rows, 4 * chance - 1 + rng.normal(size=400), False) for rows, chance in parts]
        for label, answers in ("blunt", blunt), ("sharp", parts):
            policy = {"policy": policies_by[label]} if policies_by else {}
            cells.append((name, label, [scored(*split, **policy) for split in answers]))
    infos = [info(name, split_kind=split_kind) for name in datasets]
    return run_of(cells, "fraud", infos, **changes)
