"""A run's answers for its test rows, as tables."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from adacost_bench.base.errors import InputError
from adacost_bench.store.answers import Answers
from adacost_bench.store.results import Cell, Run


def predictions(run: Run) -> Iterator[pd.DataFrame]:
    """A frame for each data set, setting, algorithm and split. They all have the same types."""
    if run.table.empty:
        raise InputError("The run has no results yet.", "Run its config again to finish it.")
    if not run.readers:
        raise InputError(
            "This run was stored in format 1, which has no scores for single rows.",
            "Run its config again to store them.",
        )
    has_numbers = any(info.positives is None for info in run.datasets.values())
    return (
        _frame(cell, split, answers, has_numbers)
        for cell in run.readers
        for split, answers in run.answers(cell)
    )


def _frame(cell: Cell, split: str, answers: Answers, has_numbers: bool) -> pd.DataFrame:
    dataset, setting, algorithm = cell
    flags = [None] * len(answers.places) if answers.flags is None else answers.flags.astype(np.int8)
    return pd.DataFrame(
        {
            "dataset": dataset,
            "setting": np.nan if setting is None else float(setting),
            "algorithm": algorithm,
            "split": split,
            "row": answers.places,
            "target": answers.target.astype(np.float32 if has_numbers else np.int8),
            "score": answers.scores.astype(np.float32),
            "flag": pd.array(flags, "Int8") if has_numbers else flags,
        }
    )
