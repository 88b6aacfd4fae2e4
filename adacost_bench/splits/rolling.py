"""A backtest: test one period after another, each with a model trained on what came before."""

import logging
from datetime import date, datetime, time
from typing import Literal

import numpy as np
from pydantic import Field, field_validator

from adacost_bench.base.arrays import Indices
from adacost_bench.base.durations import Duration, length_in_words, seconds_in
from adacost_bench.base.errors import InputError
from adacost_bench.datasets.dataset import Dataset
from adacost_bench.datasets.rows import Rows
from adacost_bench.formatting.text import counted
from adacost_bench.splits.base import MAX_SPLITS, Scheme, Split, Splitting, check_size
from adacost_bench.splits.groups import without_tested_groups
from adacost_bench.splits.timeline import Timeline, in_words

logger = logging.getLogger(__name__)

_DEFAULT_FOLDS = 4


class Rolling(Scheme):
    """The training window ends a label delay before its test period starts."""

    comparison = "serial"
    noun = "test period"

    kind: Literal["rolling"] = "rolling"
    train: Duration | Literal["all"] = "all"
    test: Duration = Duration("7d")
    first_test: date | datetime | None = None  # By default, the last period ends with the labels.
    folds: int | None = Field(default=None, ge=1, le=MAX_SPLITS)

    @field_validator("train", "test")
    @classmethod
    def _check_length(cls, length: str) -> str:
        if isinstance(length, Duration) and not length.seconds:
            raise InputError("A period of no length holds no rows.", "Give a length, such as 7d.")
        return length

    @field_validator("first_test", mode="before")
    @classmethod
    def _read_date(cls, given: object) -> date | None:
        # pydantic would take 20180808 for seconds since 1970.
        if given is None:
            return None
        fix = "Write it as 2018-08-08 or 2018-08-08 06:00, without a time zone."
        try:
            moment = datetime.fromisoformat(str(given))
        except ValueError:
            raise InputError("first_test is not a date.", fix) from None
        if moment.tzinfo:
            raise InputError("first_test has a time zone.", fix)
        return moment.date() if moment.time() == time() else moment

    def split(self, dataset: Dataset, rng: np.random.Generator) -> Splitting:
        timeline = Timeline.of(dataset, "Rolling splits")
        starts = self._test_starts(timeline)
        ends = starts - timeline.label_delay
        edges = np.stack(
            [self._window_starts(ends, timeline), ends, starts, starts + self.test.delta]
        )
        trained, _, tested = np.diff(np.searchsorted(timeline.dates, edges), axis=0)
        check_size(len(starts), int(trained.sum() + tested.sum()))
        usable = (trained > 0) & (tested > 0)
        self._check_periods(starts, usable, timeline)
        splits = [
            Split(
                f"from {in_words(start)}", timeline.between(*window), timeline.between(start, end)
            )
            for *window, start, end in edges.T[usable]
        ]
        description = self._describe(starts[usable], timeline)
        return Splitting(self.kind, without_tested_groups(splits, dataset), description)

    def final_training_rows(self, dataset: Rows) -> Indices:
        """The window that was tested, ending with the last labels that have come in."""
        timeline = Timeline.of(dataset, "Rolling splits")
        end = timeline.dates[-1:] + np.timedelta64(1, "us")
        return timeline.between(self._window_starts(end, timeline)[0], end[0])

    def _window_starts(self, ends: np.ndarray, timeline: Timeline) -> np.ndarray:
        if isinstance(self.train, Duration):
            return ends - self.train.delta
        return np.minimum(ends, timeline.dates[0])

    def _test_starts(self, timeline: Timeline) -> np.ndarray:
        length, last = self.test.delta, timeline.dates[-1]
        if self.first_test is None:
            folds = self.folds or _DEFAULT_FOLDS
            first = _next_boundary(last, self.test) - folds * length
        else:
            first = np.datetime64(self.first_test, "us")
            folds = self.folds or max(1, int((last - first) // length) + 1)
        check_size(folds)
        return (first + np.arange(folds) * length).astype(timeline.dates.dtype)

    def _check_periods(self, starts: np.ndarray, usable: np.ndarray, timeline: Timeline) -> None:
        first, last = (in_words(moment) for moment in timeline.dates[[0, -1]])
        if not usable.any():
            raise InputError(
                f"No test period from {in_words(starts[0])} on has both rows to test and earlier "
                f"labels to train on. The labelled rows run from {first} to {last}.",
                "Set first_test to a date between these that leaves room for training rows "
                "and the label delay, or shorten the test period.",
            )
        if not usable.all():
            logger.warning(
                "The split leaves out %d of its %d test periods, the first from %s, for lack of "
                "test rows or of training labels. The labelled rows run from %s to %s.",
                (~usable).sum(),
                len(starts),
                in_words(starts[~usable][0]),
                first,
                last,
            )

    def _describe(self, starts: np.ndarray, timeline: Timeline) -> str:
        window = f"the {self.train.words}" if isinstance(self.train, Duration) else "all rows"
        delay = seconds_in(timeline.label_delay)
        before = f"up to {length_in_words(delay)} before it" if delay else "before it"
        return (
            f"{counted(len(starts), self.noun)} of {self.test.words} from {in_words(starts[0])}, "
            f"{'each ' if len(starts) > 1 else ''}trained on {window} {before}"
        )


def _next_boundary(moment: np.datetime64, period: Duration) -> np.datetime64:
    """The next midnight, or the next whole hour, minute or second for periods in those units."""
    units = (np.timedelta64(1, unit) for unit in ("D", "h", "m", "s"))
    unit = next(unit for unit in units if not period.delta % unit)
    return moment - (moment - np.datetime64(0, "s")) % unit + unit
