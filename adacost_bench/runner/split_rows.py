"""A split's rows as a job gets them: at hand in memory, or in the files made from a large log."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa

from adacost_bench.base.arrays import BoolArray, Floats, Indices
from adacost_bench.base.errors import InputError
from adacost_bench.costs import CostTable
from adacost_bench.datasets.arrow import LINE, from_arrow, joined
from adacost_bench.datasets.dataset import Dataset
from adacost_bench.datasets.rows import Rows
from adacost_bench.datasets.window import Window
from adacost_bench.features import Recipe
from adacost_bench.model.model import Model
from adacost_bench.scorers.base import Scorer
from adacost_bench.tables.features import Features

SCORED_AT_ONCE = 100_000

_BYTES_A_CELL = 24  # The rows, a fit's own copy, and the matrix that a learner makes of that.
_BYTES_A_TEST_ROW = 280  # Its costs, scores and decisions.

Test = tuple[Model, Rows, Indices]  # A model, rows that it can score, and their numbers from 0.


def job_bytes(rows_at_once: int, test_rows: int, dataset: Dataset) -> int:
    """About the least memory that a job needs. Some learners need more."""
    return rows_at_once * dataset.X.shape[1] * _BYTES_A_CELL + test_rows * _BYTES_A_TEST_ROW


@dataclass(frozen=True, eq=False)
class HeldRows:
    dataset: Dataset
    recipe: Recipe
    train: Indices
    test: Indices
    numbers: Indices  # Of the test rows, in their table.

    def training(self) -> tuple[Dataset, Indices]:
        return self.dataset, self.train

    @contextmanager
    def testing(self, model: Model) -> Iterator[Test]:
        yield model, self._test_rows, self.numbers

    def alone(self) -> "HeldRows":
        """Without the data set's other rows, for a worker that has to be sent them."""
        rows = self.dataset.take(np.concatenate([self.train, self.test]))
        own = {field.name: getattr(rows, field.name) for field in fields(rows)}
        dataset = Dataset(**own, name=self.dataset.name, schema=self.dataset.schema)
        train, test = np.split(np.arange(len(rows)), [len(self.train)])
        return replace(self, dataset=dataset, train=train, test=test)

    @cached_property
    def _test_rows(self) -> Rows:
        return self.dataset.take(self.test)


@dataclass(frozen=True, eq=False)
class StoredRows:
    like: Dataset  # It has no rows.
    recipe: Recipe
    train: Window
    test: Window
    files: Mapping[Window, list[Path]]

    def training(self) -> tuple[Dataset, Indices]:
        dataset = self.train.dataset(list(self._batches(self.train)), self.like)
        pa.default_memory_pool().release_unused()
        return dataset, np.arange(len(dataset))

    @contextmanager
    def testing(self, model: Model) -> Iterator[Test]:
        """The features are held a batch at a time. A budget then needs all the scores at once."""
        ruled = {f"X/{name}" for name in model.policy.columns} if model.policy else set()
        with tempfile.TemporaryFile() as file:
            scores, parts = _ScoresOnDisk(model, file), []
            for batch in self._batches(self.test):
                scores.add(from_arrow([batch], self.like))
                kept = [name for name in batch.column_names if name[:2] != "X/" or name in ruled]
                # A copy, since the columns of a stored batch share one block of memory.
                parts.append(batch.select(kept).take(np.arange(len(batch))))
            table = joined(parts)
            scores.order = np.argsort(table[LINE].to_numpy())
            table = table.take(scores.order)
            numbers = table[LINE].to_numpy() - 1
            yield replace(model, scorer=scores), from_arrow([table], self.like), numbers

    def alone(self) -> "StoredRows":
        return self

    def _batches(self, window: Window) -> Iterator[pa.Table]:
        for path in self.files[window]:
            if not path.exists():
                raise InputError(
                    f"The worker cannot read {path}, which has rows of a large log.",
                    "Put the result folder on a disk that all workers see at the same path.",
                )
            with pa.OSFile(str(path)) as source:
                file = pa.ipc.open_file(source, options=pa.ipc.IpcReadOptions(use_threads=False))
                for index in range(file.num_record_batches):
                    if len(rows := window.of(pa.table(file.get_batch(index)))):
                        yield rows


SplitRows = HeldRows | StoredRows


@dataclass(frozen=True, eq=False)
class SomeSplits:
    """All that a worker needs of a data set to run the jobs of these splits."""

    by_name: dict[str, SplitRows]

    def rows_of(self, split: str) -> SplitRows:
        return self.by_name[split]


class _ScoresOnDisk(Scorer):
    """Answers as a model did for some batches. A booster's rounds would not all fit in memory."""

    def __init__(self, model: Model, file: IO[bytes]) -> None:
        self._model, self._file = model, file
        self._starts: list[list[int]] = []  # In the file, by batch and round.
        self._own_flags: list[Any] = []
        self.order: Indices | slice = slice(None)  # In which to give the rows.

    def add(self, rows: Rows) -> None:
        scorer, features = self._model.scorer, Features.of(rows.X)
        self._starts.append([])
        for scores in scorer.staged_scores(features):
            self._starts[-1].append(self._file.tell())
            np.save(self._file, scores)
        if not self._model.regression:
            costs = self._model.cost_model.costs(rows.cost_columns)
            self._own_flags.append(scorer.own_flags(features, costs))

    @property
    def gives_probabilities(self) -> bool:
        return self._model.scorer.gives_probabilities

    def staged_scores(self, features: Features) -> Iterator[Floats]:
        for starts in zip(*self._starts, strict=True):
            yield np.concatenate([self._read(start) for start in starts])[self.order]

    def own_flags(self, features: Features, costs: CostTable) -> BoolArray | None:
        return None if self._own_flags[0] is None else np.concatenate(self._own_flags)[self.order]

    def _read(self, start: int) -> Any:
        self._file.seek(start)
        return np.load(self._file)
