"""A run's answers for its test rows, as tables."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from adacost_bench.base.errors import InputError
from adacost_bench.base.task import score_columns
from adacost_bench.costs.table import BINARY_ACTIONS
from adacost_bench.store.answers import Answers
from adacost_bench.store.results import Cell, DatasetInfo, Run


def predictions(run: Run) -> Iterator[pd.DataFrame]:
    """A frame for each data set, setting, algorithm and split. They all have the same types."""
    if run.table.empty:
        raise InputError("The run has no results yet.", "Run its config again to finish it.")
    if not run.readers:
        raise InputError(
            "This run was stored in format 1, which has no scores for single rows.",
            "Run its config again to store them.",
        )
    types = _types(list(run.datasets.values()))
    return (
        _frame(cell, split, answers, run.datasets[cell[0]]).reindex(columns=types).astype(types)
        for cell in run.readers
        for split, answers in run.answers(cell)
    )


def _types(datasets: list[DatasetInfo]) -> dict[str, str]:
    """The columns that any of the data sets needs."""
    has_numbers = any(info.positives is None and not info.classes for info in datasets)
    has_labels = any(info.classes for info in datasets)
    has_flags = [not info.actions or bool(info.default) for info in datasets]
    scores = (name for info in datasets for name in score_columns(info.classes))
    types = {"dataset": "str", "setting": "float64", "algorithm": "str", "split": "str"}
    types["row"] = "int64"
    types["target"] = "str" if has_labels else "float32" if has_numbers else "int8"
    types |= dict.fromkeys(scores, "float32")
    if any(has_flags):
        types["flag"] = "int8" if all(has_flags) and not has_numbers else "Int8"
    if any(info.actions for info in datasets):
        types["action"] = "str"
    return types


def _frame(cell: Cell, split: str, answers: Answers, info: DatasetInfo) -> pd.DataFrame:
    dataset, setting, algorithm = cell
    target = answers.target.astype(np.int8) if answers.target.dtype == bool else answers.target
    columns: dict[str, Any] = {
        "dataset": dataset,
        "setting": np.nan if setting is None else float(setting),
        "algorithm": algorithm,
        "split": split,
        "row": answers.places,
        "target": np.array(info.classes, object)[target] if info.classes else target,
    }
    columns |= zip(score_columns(info.classes), np.atleast_2d(answers.scores.T), strict=True)
    if answers.actions is not None:
        columns["action"] = np.array(info.actions, object)[answers.actions]
        if info.default:
            columns["flag"] = answers.actions != 0
    elif answers.flags is not None:
        columns["flag"] = answers.flags
        columns["action"] = np.array(BINARY_ACTIONS, object)[answers.flags.astype(np.intp)]
    return pd.DataFrame(columns)
