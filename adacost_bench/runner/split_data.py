"""A data set with its splits: what its jobs are planned from, and what they are given."""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from adacost_bench.base.arrays import Indices
from adacost_bench.config import Experiment, Source
from adacost_bench.datasets.dataset import Dataset
from adacost_bench.runner import fingerprint
from adacost_bench.runner.data import Prepared, prepare, seed_of
from adacost_bench.runner.split_rows import HeldRows, SomeSplits, job_bytes
from adacost_bench.splits import Split, Splitting, make_splits


@dataclass(frozen=True, eq=False)
class Data(Prepared):
    """It is held whole. `LargeData` does the same for a log that cannot be."""

    splitting: Splitting
    warnings: tuple[str, ...] = field(default=(), kw_only=True)

    @classmethod
    def load(cls, experiment: Experiment, source: Source) -> Self:
        prepared = prepare(experiment, source)
        seed = seed_of(experiment, source, prepared.dataset.y)
        splitting = make_splits(experiment.split, prepared.dataset, seed)
        return cls(**vars(prepared), splitting=splitting)

    @property
    def all_rows(self) -> Dataset:
        """What the splits' indices point into."""
        return self.dataset

    def split(self, name: str) -> Split:
        return self._by_name[name]

    def contents(self) -> list[str]:
        """For each split, a digest of all that its rows give a job."""
        columns, rows = fingerprint.of_columns(self.dataset), fingerprint.of_rows(self.dataset)
        # The test rows' numbers count too, since they are stored with the scores.
        return [
            fingerprint.digest(columns, rows[split.train], rows[split.test], split.test)
            for split in self.splitting.splits
        ]

    def seed_identity(self, split: Split) -> np.ndarray:
        return np.asarray(self.dataset.y[split.train])

    def trial_rows(self, split: str) -> Indices:
        return self.split(split).train

    def job_bytes(self, split: str) -> int:
        train, test = len(self.split(split).train), len(self.split(split).test)
        return job_bytes(max(train, test), test, self.dataset)

    def for_jobs(self, splits: Collection[str], folder: Path) -> "Data | SomeSplits":
        return self

    def rows_of(self, split: str) -> HeldRows:
        train, test = self.split(split).train, self.split(split).test
        return HeldRows(self.dataset, self.recipe, train, test, test)

    @cached_property
    def _by_name(self) -> dict[str, Split]:
        return {split.name: split for split in self.splitting.splits}


JobData = Data | SomeSplits
