"""Pairs of calendar months, as in the AdaCost paper's fraud experiment."""

import logging
from typing import Literal

import numpy as np
from pydantic import Field

from adacost_bench.base.errors import InputError
from adacost_bench.datasets.dataset import Dataset
from adacost_bench.formatting.text import counted
from adacost_bench.splits.base import Scheme, Split, Splitting, check_size
from adacost_bench.splits.groups import without_tested_groups
from adacost_bench.splits.timeline import Timeline

logger = logging.getLogger(__name__)

_MONTH = np.timedelta64(1, "M")


class MonthPairs(Scheme):
    """Train on one calendar month, and test on the month `gap` months later."""

    comparison = "serial"
    noun = "month pair"

    kind: Literal["month-pairs"] = "month-pairs"
    gap: int = Field(default=2, ge=1, le=120)

    def split(self, dataset: Dataset, rng: np.random.Generator) -> Splitting:
        timeline = Timeline.of(dataset, "Month pairs")
        months = np.unique(timeline.dates.astype("datetime64[M]"))
        step = self.gap * _MONTH
        trained = months[np.isin(months + step, months)]
        check_size(len(trained))
        apart = f"{counted(self.gap, 'month')} apart"
        _check_months(months, len(trained), apart)
        pairs = [_pair(timeline, month, month + step) for month in trained]
        splits = [pair for pair in pairs if pair.train.size]
        if not splits:
            raise InputError(
                f"With months {apart}, no training label has come in when the test month starts.",
                "Set a larger gap, or use split: {kind: rolling}.",
            )
        if len(splits) < len(pairs):
            logger.warning(
                "The split leaves out %s, where no training label has come in "
                "when the test month starts.",
                counted(len(pairs) - len(splits), self.noun),
            )
        description = f"{counted(len(splits), 'pair')} of months, {apart}"
        return Splitting(self.kind, without_tested_groups(splits, dataset), description)


def _pair(timeline: Timeline, trained: np.datetime64, tested: np.datetime64) -> Split:
    labels_end = tested.astype("datetime64[s]") - timeline.label_delay
    train = timeline.between(trained, min(trained + _MONTH, labels_end))
    return Split(f"{trained} → {tested}", train, timeline.between(tested, tested + _MONTH))


def _check_months(months: np.ndarray, pairs: int, apart: str) -> None:
    first, last = months[0], months[-1]
    if not pairs:
        smaller_gap = "set a gap that two of them have, " if len(months) > 1 else ""
        raise InputError(
            f"No two months are {apart}: the dates fall in {counted(len(months), 'month')}, "
            f"from {first} to {last}.",
            f"Give more months, {smaller_gap}or use split: {{kind: cv}}.",
        )
    if empty := int((last - first) // _MONTH) + 1 - len(months):
        logger.warning(
            "There are no rows for %s between %s and %s. Pairs that need one are left out.",
            counted(empty, "month"),
            first,
            last,
        )
