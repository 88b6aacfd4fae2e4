"""A data set with its history features added."""

import logging
from dataclasses import replace

import numpy as np
import pandas as pd

from adacost_bench.base.durations import seconds_in
from adacost_bench.base.errors import InputError
from adacost_bench.datasets.dataset import Dataset
from adacost_bench.datasets.history_options import HistoryOptions
from adacost_bench.features.history import History
from adacost_bench.features.log import Log

logger = logging.getLogger(__name__)


def with_history(dataset: Dataset, options: HistoryOptions) -> tuple[Dataset, History]:
    """Features look only backwards, so one pass over all the rows serves every split."""
    if dataset.dates is None or dataset.entities is None:
        raise InputError("history needs dates.", "Name the date column with date: COLUMN.")
    delay = dataset.label_delay if dataset.y.dtype == bool else None
    history = History(
        options.entities,
        tuple(sorted(window.seconds for window in options.windows)),
        None if delay is None else seconds_in(delay),
        dataset.amount,
    ).with_all_features()
    if taken := [name for name in history.names if name in dataset.X]:
        raise InputError(
            f"The column '{taken[0]}' has the name of a history feature.", "Rename it, or drop it."
        )
    log = Log(
        dataset.dates,
        dataset.entities,
        None if dataset.amount is None else dataset.cost_columns[dataset.amount].to_numpy(),
        None if delay is None else dataset.y,
        dataset.labelled,
    )
    _warn(dataset)
    return replace(dataset, X=pd.concat([dataset.X, history.features(log)], axis=1)), history


def _warn(dataset: Dataset) -> None:
    if dataset.label_delay is None and dataset.y.dtype == bool:
        logger.warning(
            "The history features use no labels, because the data set has no label_delay. "
            "Say how long a label takes to come in, such as label_delay: 7d, "
            "to add each id's rate of positives."
        )
    if dataset.weights is not None and np.any(dataset.weights != 1):
        logger.warning(
            "The history features count the file's rows, whatever their weights. If rows were "
            "left out of the file, the features differ from those of the full stream, and the "
            "results will not hold in use. Give the full log instead."
        )
