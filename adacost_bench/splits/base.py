"""What a kind of split must say about itself, and what it makes."""

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict

from adacost_bench.base.arrays import Indices
from adacost_bench.base.errors import InputError
from adacost_bench.datasets.dataset import Dataset
from adacost_bench.datasets.rows import Rows

# How results on the splits depend on each other, which decides the statistical test:
# resampled splits share training rows, serial ones follow each other in time,
# and a single one has only its rows to compare.
Comparison = Literal["resampled", "serial", "single"]

MAX_SPLITS = 100_000  # As many as cross-validation allows: 1,000 folds, 100 times.
MAX_ROW_NUMBERS = 10**9


@dataclass(frozen=True, eq=False)
class Split:
    """Row numbers, in ascending order."""

    name: str
    train: Indices
    test: Indices


@dataclass(frozen=True)
class Splitting:
    kind: str
    splits: tuple[Split, ...]
    description: str
    # How often the rows were shuffled and split. A total over all splits, divided by this, is
    # for all the rows under cross-validation, and for one test set under a hold-out.
    repeats: int = 1


class Scheme(BaseModel):
    """The options of one kind of split."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    comparison: ClassVar[Comparison]
    noun: ClassVar[str]  # What a report calls one split. Its plural ends in an s.
    shuffles: ClassVar[bool] = False

    kind: str

    def split(self, dataset: Dataset, rng: np.random.Generator) -> Splitting:
        raise NotImplementedError

    def final_training_rows(self, dataset: Rows) -> Indices:
        """The rows for the model that is saved."""
        return labelled_rows(dataset)


def labelled_rows(rows: Rows) -> Indices:
    return np.arange(len(rows)) if rows.labelled is None else np.flatnonzero(rows.labelled)


def shuffled_splitting(
    kind: str, splits: list[Split], name: str, dataset: Rows, repeats: int
) -> Splitting:
    """Described by its `name`, and then by any groups and repeats."""
    grouped = "" if dataset.groups is None else " by group"
    repeated = f", repeated {repeats} times" if repeats > 1 else ""
    return Splitting(kind, tuple(splits), f"{name}{grouped}{repeated}", repeats)


def check_size(splits: int, row_numbers: int = 0) -> None:
    """Refuse splits that would fill the memory. `row_numbers` is the sum of their sizes."""
    if splits > MAX_SPLITS:
        raise InputError(
            f"This makes {splits:,} splits, and the limit is {MAX_SPLITS:,}.",
            "Ask for fewer folds or repeats.",
        )
    if row_numbers > MAX_ROW_NUMBERS:
        raise InputError(
            f"The {splits:,} splits hold {row_numbers:,} rows between them, "
            f"and the limit is {MAX_ROW_NUMBERS:,}.",
            "Ask for fewer folds or repeats.",
        )
