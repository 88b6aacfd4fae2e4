"""A folder's results as one long table. It needs no config, data or learner."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from adacost_bench.store.answers import Answers
from adacost_bench.store.folder import Folder
from adacost_bench.store.manifest import Entry, Manifest
from adacost_bench.store.results import Cell, Result, Run

_BY_ROUND = ("loss", "excess", "flagged", "errors", "training_cost", "bound")
_NOT_COLUMNS = ("totals", "segments", "answers")
_TYPES = {"train_rows": int, "test_rows": int, "skipped_rounds": int, "choice": "str"}


@dataclass
class _Cell:
    """One algorithm on one data set under one setting."""

    done: list[tuple[Entry, Result]] = field(default_factory=list)
    lacking: list[Entry] = field(default_factory=list)


def open_run(path: str | Path) -> Run:
    """The run that a folder holds, finished or not."""
    folder = Folder(Path(path))
    manifest = folder.manifest()
    scored, missing = [], list(manifest.unavailable)
    segments = {}
    readers: dict[Cell, dict[str, Callable[[], Answers]]] = defaultdict(dict)
    for (dataset, setting, algorithm), cell in _cells(folder, manifest).items():
        if cell.lacking:
            name = manifest.name_of(dataset, algorithm, [setting])
            missing.append(f"{name}: {_why(cell, manifest)}")
            continue
        scored.extend(cell.done)
        if sums := [result.segments for _, result in cell.done if result.segments]:
            segments[dataset, setting, algorithm] = sums
        for entry, result in cell.done:
            if result.totals:  # They came with the answers, in format 2.
                read = partial(folder.job(entry.key).answers, setting)
                readers[dataset, setting, algorithm][entry.split] = read
    return Run(
        manifest.name,
        manifest.cost_model,
        manifest.datasets,
        manifest.algorithms,
        with_totals(long_table(scored), manifest.measured),
        manifest.config,
        manifest.versions,
        missing,
        manifest.cost_blind,
        manifest.policies,
        dict(readers),
        segments,
    )


def _cells(folder: Folder, manifest: Manifest) -> dict[Cell, _Cell]:
    """In the config's order of data sets, then settings, then algorithms."""
    nested: dict[tuple[str, float | None], dict[str, _Cell]] = defaultdict(dict)
    for entry in manifest.jobs:
        results = {result.setting: result for result in folder.results(entry.key) or ()}
        for setting in entry.settings:
            cell = nested[entry.dataset, setting].setdefault(entry.algorithm, _Cell())
            if setting in results:
                cell.done.append((entry, results[setting]))
            else:
                cell.lacking.append(entry)
    return {(*at, label): cell for at, cells in nested.items() for label, cell in cells.items()}


def _why(cell: _Cell, manifest: Manifest) -> str:
    share = f"{len(cell.lacking)} of {len(cell.lacking) + len(cell.done)} splits"
    for entry in cell.lacking:
        if entry.key in manifest.failures:
            return f"no result for {share}. {entry.split} failed: {manifest.failures[entry.key]}"
    return f"no result for {share}. Run the config again to finish them."


def long_table(scored: list[tuple[Entry, Result]]) -> pd.DataFrame:
    """`Run.table`, from each result and its place in the experiment."""
    rounds = np.array([len(result.loss) for _, result in scored], dtype=int)

    def repeated(values: list[object], dtype: object) -> pd.Series:
        return pd.Series(values, dtype=dtype).repeat(rounds).reset_index(drop=True)

    columns = {
        name: repeated([getattr(entry, name) for entry, _ in scored], "str")
        for name in ("dataset", "algorithm", "split")
    }
    columns["round"] = np.arange(rounds.sum()) - np.repeat(rounds.cumsum() - rounds, rounds) + 1
    columns["final"] = columns["round"] == np.repeat(rounds, rounds)
    for name in (each.name for each in fields(Result) if each.name not in _NOT_COLUMNS):
        values = [getattr(result, name) for _, result in scored]
        if name in _BY_ROUND:
            lists = (
                value or [np.nan] * length for value, length in zip(values, rounds, strict=True)
            )
            columns[name] = np.fromiter(chain.from_iterable(lists), float)
        else:
            columns[name] = repeated(values, _TYPES.get(name, float))
    for name in dict.fromkeys(chain.from_iterable(result.totals for _, result in scored)):
        columns[name] = repeated([result.totals.get(name) for _, result in scored], float)
    return pd.DataFrame(columns)


def with_totals(table: pd.DataFrame, records: list[dict[str, Any]]) -> pd.DataFrame:
    """The long table with further totals. Each record has a result's place, and its totals."""
    if not records:
        return table
    place = ["dataset", "setting", "algorithm", "split"]
    totals = pd.DataFrame(records).astype({"setting": float}).set_index(place)
    kept = table.drop(columns=totals.columns, errors="ignore")
    return kept.merge(totals.reset_index(), how="left", on=place)
