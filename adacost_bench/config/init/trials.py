"""Quick fits that say what each candidate is worth. They see no row of a test period."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from adacost_bench.base.arrays import Floats, Indices
from adacost_bench.base.durations import Duration
from adacost_bench.config.init.candidates import Candidate, Key
from adacost_bench.config.init.design import Design, TrialFeatures
from adacost_bench.datasets.dataset import Dataset
from adacost_bench.learners.calibration import Sigmoid, log_loss
from adacost_bench.learners.inner_folds import Folds, held_out_rows, inner_folds, rarer_count
from adacost_bench.learners.trees.boosting import TreeBooster, TreeBoosting, stop_early
from adacost_bench.learners.trees.table import BinnedRows
from adacost_bench.tables.features import Columns, Features

Progress = Callable[[int, int], None]  # Trials done, out of about so many.

_BOOSTING = TreeBoosting(depth=4, rate=0.15, penalty=10.0, random_cuts=False)
_MAX_ROUNDS = 120
_FOLDS = 3
_MAX_SEEDS = 4
_MAX_ROWS_OF_A_CLASS = 16_000
_MIN_ROWS_OF_A_CLASS = 30  # Held out. With fewer, a trial could show nothing.
_STRETCHES = 40  # Of time. Positives come in bursts, so rows are no measure of the noise.
# In standard errors of the gain: what an unlikely candidate needs to get in, and any to stay.
TO_ADD, TO_STAY = 1.5, 0.5
_MIN_GAIN = 0.003  # As a share of the loss.
# Ids that come back are the usual evidence in a log, and a short trial can miss what they hold.
_FOR_THE_LAST_ENTITY = -2.0


@dataclass(frozen=True)
class Gain:
    """The held-out log loss that a candidate saves, as a share of the loss without it."""

    share: float
    error: float

    @classmethod
    def of(cls, with_it: Floats, without: Floats) -> Self:
        saved = (without - with_it) / without.sum()
        return cls(float(saved.sum()), float(saved.std(ddof=1) * np.sqrt(len(saved))))

    def passes(self, errors: float) -> bool:
        return self.share > errors * self.error + (_MIN_GAIN if errors > 0 else -_MIN_GAIN)

    def __str__(self) -> str:
        return f"{100 * self.share:+.1f}% ± {100 * self.error:.1f}"


def trial_rows(log: Dataset, earlier: Indices) -> Indices:
    """A sample of the earlier rows in order of time, with no more of a class than a trial needs."""
    assert log.dates is not None
    random = np.random.default_rng(0)
    classes = earlier[log.y[earlier]], earlier[~log.y[earlier]]
    rows = np.concatenate([random.permutation(part)[:_MAX_ROWS_OF_A_CLASS] for part in classes])
    return rows[np.lexsort((rows, log.dates[rows]))]


class Trials:
    """Boosted trees, each fitted on the rows before a stretch of time and scored on it."""

    def __init__(self, log: Dataset, rows: Indices, features: TrialFeatures) -> None:
        assert log.dates is not None
        self._features, self._y, self._dates = features, log.y[rows], log.dates[rows]
        self._folds = inner_folds(self._y, _FOLDS, 0, self._dates, None, log.label_delay)[::-1]
        self._held_out = held_out_rows(self._folds)
        # A fit on few rows is noisy and quick, so several are averaged.
        self._seeds = range(int(np.clip(_MAX_ROWS_OF_A_CLASS // len(rows), 1, _MAX_SEEDS)))
        self._binned: dict[tuple[str, Duration | None], list[BinnedRows]] = {}
        self._losses: dict[frozenset[Candidate], Floats] = {}

    @property
    def are_possible(self) -> bool:
        in_time_order = all(fit.max() < held_out.min() for fit, held_out in self._folds)
        return in_time_order and rarer_count(self._y[self._held_out]) >= _MIN_ROWS_OF_A_CLASS

    def search(
        self, design: Design, others: Sequence[Candidate], progress: Progress
    ) -> tuple[Design, dict[Candidate, Gain]]:
        """Add each of the others that clearly pays, and then take out whatever does not."""
        gains = {}
        for done, candidate in enumerate(others):
            progress(done, len(others) + len(design.candidates) + 1)
            if design.can_take(candidate):
                gains[candidate] = self._gain(design.plus(candidate), design)
                if gains[candidate].passes(TO_ADD):
                    design = design.plus(candidate)
        kept = design.parts_first()
        for done, candidate in enumerate(kept, len(others)):
            progress(done, len(others) + len(kept))
            if candidate in design.candidates:
                gains[candidate] = self._gain(design, design.minus(candidate))
                is_last = candidate.trusted and design.names(Key.ENTITY) == (candidate.name,)
                if not gains[candidate].passes(_FOR_THE_LAST_ENTITY if is_last else TO_STAY):
                    design = design.minus(candidate)
        progress(len(others) + len(kept), len(others) + len(kept))
        return design, gains

    def _gain(self, with_it: Design, without: Design) -> Gain:
        return Gain.of(self._loss(with_it), self._loss(without))

    def _loss(self, design: Design) -> Floats:
        """The log loss in each stretch of the held-out rows."""
        if (key := frozenset(design.candidates)) not in self._losses:
            y, weights = self._y[self._held_out], np.ones(len(self._held_out))
            tables, seeds = list(self._tables(design)), self._seeds
            boosters = [TreeBooster(_BOOSTING, table, seed) for seed in seeds for table in tables]

            def mean(scores: Floats) -> Floats:
                return np.asarray(scores.reshape(len(seeds), -1).mean(axis=0))

            _, each = stop_early(
                boosters, lambda each: log_loss(mean(each), y, weights), _MAX_ROUNDS
            )
            scores = mean(each)
            log_odds = Sigmoid.fit(scores, y).log_odds(scores)
            stretches = np.arange(len(y)) * _STRETCHES // len(y)
            losses = np.logaddexp(0, log_odds) - y * log_odds
            self._losses[key] = np.bincount(stretches, losses).astype(np.float64)
        return self._losses[key]

    def _tables(self, design: Design) -> Iterable[BinnedRows]:
        """Each fold's rows. A column is binned once, however many trials it is in."""
        window, columns = design.training_window, self._features.of(design)
        for name, column in columns.items():
            if (name, window) not in self._binned:
                self._binned[name, window] = self._bin(column, self._folds_within(window))
        for parts in zip(*(self._binned[name, window] for name in columns), strict=True):
            edges = tuple(part.edges[0] for part in parts)
            yield replace(parts[0], edges=edges, bins=np.hstack([part.bins for part in parts]))

    def _bin(self, column: pd.Series, folds: Folds) -> list[BinnedRows]:
        features = Features(*Columns.learn_and_encode(column.to_frame()))
        return [BinnedRows.of(features, self._y, np.ones(len(self._y)), *fold) for fold in folds]

    def _folds_within(self, window: Duration | None) -> Folds:
        folds = []
        for fit, held_out in self._folds:
            recent = fit[self._dates[fit] > self._dates[fit[-1]] - window.delta] if window else fit
            folds.append((recent if rarer_count(self._y[recent]) else fit, held_out))
        return folds
