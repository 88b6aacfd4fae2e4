"""The test rows that a data set comes with."""

from typing import Literal

import numpy as np

from adacost_bench.base.arrays import Indices
from adacost_bench.base.errors import InputError
from adacost_bench.datasets.dataset import Dataset
from adacost_bench.splits.base import Scheme, Split, Splitting, labelled_rows
from adacost_bench.splits.groups import without_tested_groups
from adacost_bench.splits.timeline import Timeline, in_words


class OwnTestRows(Scheme):
    """No config names this kind: a set that has a test file gets it under any scheme."""

    comparison = "single"
    noun = "test file"

    kind: Literal["test-file"] = "test-file"

    def split(self, dataset: Dataset, rng: np.random.Generator) -> Splitting:
        assert dataset.is_test is not None
        rows = labelled_rows(dataset)
        train, test = rows[~dataset.is_test[rows]], rows[dataset.is_test[rows]]
        if not (train.size and test.size):
            raise InputError(
                f"There are {train.size} training rows and {test.size} test rows.",
                "Give rows in both files.",
            )
        if dataset.entities is not None or dataset.label_delay is not None:
            train = _known_before(test, dataset)
        splits = without_tested_groups([Split("test file", train, test)], dataset)
        return Splitting(self.kind, splits, "its own test file")


def _known_before(test: Indices, dataset: Dataset) -> Indices:
    """The rows whose labels have come in when the test file starts."""
    timeline = Timeline.of(dataset, "History and label delays")
    assert dataset.dates is not None
    start = dataset.dates[test].min()
    train = timeline.between(timeline.dates[0], start - timeline.label_delay)
    if not train.size:
        raise InputError(
            f"No training label has come in when the test file starts, on {in_words(start)}.",
            "With history or label_delay, give a test file that comes after the training file.",
        )
    return train
