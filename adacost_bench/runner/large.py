"""`run` and `train` on a large log. One pass through time works out all the rows that they need."""

import logging
import shutil
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa

from adacost_bench.base import memory
from adacost_bench.base.arrays import Indices
from adacost_bench.base.errors import InputError
from adacost_bench.base.files import atomic, checksum
from adacost_bench.base.task import Task
from adacost_bench.config import Experiment
from adacost_bench.costs.base import RowCostError
from adacost_bench.datasets.arrow import from_arrow, to_arrow
from adacost_bench.datasets.dataset import Dataset
from adacost_bench.datasets.user_file import FileSource
from adacost_bench.datasets.user_file.large_log import LargeLog, Piece, Sample
from adacost_bench.datasets.window import Window
from adacost_bench.features.sliding import SlidingFeatures
from adacost_bench.runner import fingerprint
from adacost_bench.runner.code_digest import PACKAGE, code_digest
from adacost_bench.runner.data import Prepared, prepare, seed_of
from adacost_bench.runner.split_data import Data
from adacost_bench.runner.split_rows import SCORED_AT_ONCE, SomeSplits, StoredRows, job_bytes
from adacost_bench.splits import Split, make_splits

logger = logging.getLogger(__name__)

MAX_TRAINING_ROWS = 150_000  # Unless the config says. `auto` takes about 4 KB for each.

_BYTES_A_STORED_CELL = 5  # Compressed.
# A job's key cannot cover features that are not yet worked out, so it covers what makes them.
_MAKERS_OF_ROWS = frozenset(
    f"{PACKAGE}.{name}"
    for name in ("features.sliding", "tables.formats.parquet", "tables.formats.arrow_chunk")
)


def final_rows(experiment: Experiment, source: FileSource) -> tuple[Prepared, int]:
    """The rows that the saved model is trained on, and no others; and its seed."""
    sampled, log = _opened(experiment, source)
    whole = Window.among(log.tally, np.arange(len(log.tally)))
    entries = experiment.split.final_training_rows(log.tally)
    window = _training_window(experiment, log, entries)
    memory.require(
        job_bytes(window.rows, 0, sampled.dataset),
        f"Training on {window.rows:,} rows",
        "Lower `max_training_rows`.",
    )
    sliding = SlidingFeatures(log, sampled.recipe, [window])
    parts = [rows for _, rows in _worked_out(sliding, sampled, _pieces_of(log, [window]))]
    recipe = sliding.profiled_recipe()
    sliding.forget()
    dataset = window.dataset(parts, _without_rows(sampled.dataset))
    _tell_of_thinning(log, [window])
    identity = np.array(whole.counts)
    if not window.is_thinned:  # The seed, and so the model, is then that of the log held whole.
        identity = log.targets(whole.start, whole.end, labelled=False)
    prepared = replace(sampled, dataset=dataset, recipe=recipe)
    return prepared, seed_of(experiment, source, identity)


@dataclass(frozen=True, eq=False)
class LargeData(Data):
    """Its `dataset` is a sample, and its splits are of the entries in the log's tally."""

    log: LargeLog
    windows: dict[str, tuple[Window, Window]]  # To train and to test, by split.

    @classmethod
    def load(cls, experiment: Experiment, source: FileSource) -> Self:  # type: ignore[override]
        sampled, log = _opened(experiment, source)
        splitting = make_splits(experiment.split, log.tally)
        windows = {
            split.name: (
                _training_window(experiment, log, split.train),
                Window.among(log.tally, split.test),
            )
            for split in splitting.splits
        }
        _tell_of_thinning(log, [train for train, _ in windows.values()])
        data = cls(**vars(sampled), splitting=splitting, log=log, windows=windows)
        data._sliding.require_room(_pieces_of(log, data._windows_of(windows)))
        return data

    @property
    def all_rows(self) -> Dataset:
        return self.log.tally

    def contents(self) -> list[str]:
        return list(self._contents.values())

    def seed_identity(self, split: Split) -> np.ndarray:
        train, _ = self.windows[split.name]
        if train.is_thinned:
            return np.array(train.counts)
        return self.log.targets(train.start, train.end, labelled=True)

    def trial_rows(self, split: str) -> Indices:
        labelled = self.dataset.labelled
        return np.arange(len(self.dataset)) if labelled is None else np.flatnonzero(labelled)

    def job_bytes(self, split: str) -> int:
        train, test = self.windows[split]
        return job_bytes(train.rows, test.rows, self.dataset)

    def for_jobs(self, splits: Collection[str], folder: Path) -> SomeSplits:
        """Store the rows of these splits, but for those that an interrupted run has stored."""
        version = fingerprint.digest(self._contents, repr(self.log.pieces))
        path_of = {
            piece: folder / f"{version}-{n}.arrow" for n, piece in enumerate(self.log.pieces)
        }
        for stale in set(folder.glob("*.arrow")) - set(path_of.values()):
            stale.unlink()
        needed = _pieces_of(self.log, self._windows_of(splits))
        lacking = [piece for piece in needed if not path_of[piece].exists()]
        folder.mkdir(parents=True, exist_ok=True)
        self._require_disk(lacking, folder)
        for piece, rows in _worked_out(self._sliding, self, lacking):
            with atomic(path_of[piece]) as partial:
                _store(rows, partial)
        self._sliding.forget()
        like, found = _without_rows(self.dataset), SomeSplits({})
        for name in splits:
            files = {
                window: [path_of[piece] for piece in _pieces_of(self.log, [window])]
                for window in self.windows[name]
            }
            found.by_name[name] = StoredRows(like, self.recipe, *self.windows[name], files)
        return found

    @cached_property
    def _sliding(self) -> SlidingFeatures:
        return SlidingFeatures(self.log, self.recipe, self._windows_of(self.windows))

    @cached_property
    def _contents(self) -> dict[str, str]:
        """Of only the parts that a split reads, so that a new day leaves the older splits done."""
        source, checksum_of = self.log.source, cache(checksum)
        related = [
            checksum(path) for table in source.related.values() for path in _files(table.file)
        ]
        keys = source.model_dump(mode="json", exclude={"file": True, "name": True})
        for table in keys["related"].values():
            del table["file"]
        read = [fingerprint.of_columns(self.dataset), repr(self.log.schema.features)]
        shared = fingerprint.digest(keys, related, read, code_digest(_MAKERS_OF_ROWS))
        contents = {}
        for name, windows in self.windows.items():
            spans = (self._sliding.span(window.start, window.end) for window in windows)
            parts = [
                (checksum_of(group.part), group.lines.start)
                for span in spans
                for group in self.log.groups_between(*span)
            ]
            contents[name] = fingerprint.digest(shared, parts, repr(windows))
        return contents

    def _windows_of(self, splits: Collection[str]) -> list[Window]:
        return [window for name in splits for window in self.windows[name]]

    def _require_disk(self, pieces: Sequence[Piece], folder: Path) -> None:
        rows = sum(map(self._sliding.expected_rows, pieces))
        needed = rows * (self.dataset.X.shape[1] + 3) * _BYTES_A_STORED_CELL
        if needed > (free := shutil.disk_usage(folder).free):
            raise InputError(
                f"The features of {rows:,} rows would take about {memory.in_words(needed)} of disk"
                f" while the run lasts, and {memory.in_words(free)} is free.",
                "Test fewer periods, or choose another result folder with --out.",
            )


def _opened(experiment: Experiment, source: FileSource) -> tuple[Prepared, LargeLog]:
    logger.info(
        "%s is read a period at a time. Its columns are judged on a sample, which follows.",
        source.label,
    )
    sampled = prepare(experiment, Sample.model_construct(**dict(source)))
    log = LargeLog(source, sampled.dataset)
    logger.info("%s: %s rows in all.", source.label, f"{log.tally.sizes.sum():,}")
    assert sampled.dataset.schema is not None
    schema = replace(sampled.dataset.schema, target=log.schema.target)
    return replace(sampled, dataset=replace(sampled.dataset, schema=schema)), log


def _training_window(experiment: Experiment, log: LargeLog, entries: Indices) -> Window:
    assert log.tally.labelled is not None
    given = log.source.max_training_rows
    window = Window.among(log.tally, entries[log.tally.labelled[entries]])
    return window.thinned(given if isinstance(given, int) else MAX_TRAINING_ROWS, experiment.seed)


def _tell_of_thinning(log: LargeLog, windows: Sequence[Window]) -> None:
    if (largest := max(windows, key=lambda window: sum(window.counts))).is_thinned:
        logger.info(
            "%s: %s training rows are thinned to about %s, with weights. See `max_training_rows`.",
            *(log.sample.name, f"{sum(largest.counts):,}", f"{largest.rows:,}"),
        )


def _pieces_of(log: LargeLog, windows: Collection[Window]) -> list[Piece]:
    return [
        piece
        for piece in log.pieces
        if any(piece.overlaps(window.start, window.end) for window in windows)
    ]


def _worked_out(
    sliding: SlidingFeatures, data: Prepared, pieces: Sequence[Piece]
) -> Iterator[tuple[Piece, pa.Table]]:
    def check_costs(rows: Dataset, lines: np.ndarray) -> None:
        try:
            data.cost_models[0].costs(rows.cost_columns)
        except RowCostError as error:
            where = sliding.log.table.at(lines[error.row])
            raise InputError(error.problem, error.fix, where) from error

    sliding.require_room(pieces)
    is_regression = data.dataset.task is Task.REGRESSION
    return sliding.of(pieces, (lambda rows, lines: None) if is_regression else check_costs)


def _store(rows: pa.Table, path: Path) -> None:
    options = pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False, unify_dictionaries=True)
    with pa.ipc.new_file(str(path), rows.schema, options=options) as file:
        file.write_table(rows, SCORED_AT_ONCE)


def _without_rows(dataset: Dataset) -> Dataset:
    return from_arrow([to_arrow(dataset, np.arange(len(dataset)), ["y"])[:0]], dataset)


def _files(path: Path) -> list[Path]:
    return sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [path]
