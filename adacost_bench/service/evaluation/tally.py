"""Running sums over a later table's batches, so that no table is too long to evaluate."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from adacost_bench.base.task import Task
from adacost_bench.losses import segments
from adacost_bench.losses.decisions import Decisions
from adacost_bench.losses.outcomes import outcomes_by_row
from adacost_bench.losses.result import result_of_decisions
from adacost_bench.model.model import Model
from adacost_bench.policies import ScoredRows
from adacost_bench.service.evaluation.later_table import DecidedBatch
from adacost_bench.store.answers import Answers
from adacost_bench.store.results import Result

# Scores are ranked within parts of about this many labelled rows, as a run's are within splits.
PART_ROWS = 1_000_000
POOLS = 2**16  # Rows or groups are pooled into this many independent samples, for an interval.
_PARTS_DRAWN = 2


class Sums:
    """Frames that are added up by their index."""

    def __init__(self) -> None:
        self.total = pd.DataFrame()

    def add(self, frame: pd.DataFrame) -> None:
        both = frame if self.total.empty else pd.concat([self.total, frame])
        levels = list(range(frame.index.nlevels))
        self.total = both.groupby(level=levels, sort=False).sum(min_count=1)


class Tally:
    def __init__(self, model: Model, segment_names: Sequence[str]) -> None:
        self.model, self._segment_names = model, segment_names
        self.rows = self.labelled = 0
        self.by_action, self.by_class, self.by_segment = Sums(), Sums(), Sums()
        self.by_day, self.by_pool = Sums(), Sums()  # Of `outcomes_by_row`.
        self.results: list[Result] = []  # For each part, without its answers.
        self.latest_answers: deque[Answers] = deque(maxlen=_PARTS_DRAWN)
        self._part: list[Decisions] = []
        self._squares = SquaredErrors()

    def add(self, rows: DecidedBatch) -> None:
        self.rows += len(rows.batch)
        self.labelled += len(rows.labelled)
        if not self.model.regression:
            self.by_action.add(labels_by_action(rows, rows.choices))
        if not len(rows.labelled):
            return
        if self._segment_names:
            self._add_segments(rows)
        if self.model.regression:
            self._squares.add(rows)
            return
        if self.model.task is Task.MANY_CLASSES:
            self.by_class.add(_by_class(rows.decisions))
        self._part.append(rows.decisions)
        if sum(len(part.y) for part in self._part) >= PART_ROWS:
            self._close_part()

    def close(self) -> None:
        if self._part:
            self._close_part()
        if self.model.regression and self.labelled:
            self.results.append(self._squares.result(self.labelled))

    def _add_segments(self, rows: DecidedBatch) -> None:
        measures: segments.Measures = {segments.LOSS: (rows.losses(rows.choices), 1.0)}
        if not self.model.regression:
            measures = segments.decision_measures(self.model.cost_model, rows.decisions)
        values = {name: rows.segment(name) for name in self._segment_names}
        self.by_segment.add(segments.block_sums(values, measures, rows.weights, rows.blocks))
        for name, sums in self.by_segment.total.groupby("segment"):
            segments.check_groups(
                str(name), len(sums.index.unique("group").difference([segments.BLANK]))
            )

    def _close_part(self) -> None:
        parts, self._part = self._part, []
        policy = parts[0].policy
        decisions = Decisions(
            policy,
            ScoredRows.joined([part.scored for part in parts], policy.columns),
            np.concatenate([part.actions for part in parts]),
            np.concatenate([part.y for part in parts]),
        )
        by_row, numbers = outcomes_by_row(decisions), np.arange(len(decisions.y))
        self.by_pool.add(by_row.set_axis(numbers % POOLS))
        if (dates := decisions.scored.dates) is not None:
            self.by_day.add(by_row.set_axis(dates.astype("datetime64[D]")))
        result = result_of_decisions(
            self.model.cost_model, [decisions], numbers, train_rows=0, cpu_seconds=0.0
        )
        assert result.answers is not None
        self.latest_answers.append(result.answers)
        self.results.append(replace(result, answers=None))


def labels_by_action(rows: DecidedBatch, actions: np.ndarray) -> pd.DataFrame:
    """For each action: its rows, those with a label, and their loss and positives."""
    assert rows.scored is not None
    names, known = rows.model.cost_model.actions, actions[rows.labelled]

    def of_labelled(values: np.ndarray | None) -> np.ndarray:
        return np.bincount(known, values, len(names))

    sums = {
        "rows": np.bincount(actions, minlength=len(names)),
        "labelled": of_labelled(None),
        "loss": of_labelled(rows.weights * rows.losses(actions)),
    }
    if rows.model.task is Task.TWO_CLASSES:
        sums["positives"] = of_labelled(rows.y)
        if rows.scored.are_probabilities:
            sums["predicted"] = of_labelled(rows.scored.scores[rows.labelled])
    return pd.DataFrame(sums, pd.Index(names))


def _by_class(decisions: Decisions) -> pd.DataFrame:
    """For each class: its rows, how many the scores predict, and their loss."""
    scored, classes = decisions.scored, decisions.scored.costs.classes
    sums = {
        "rows": np.bincount(decisions.y, decisions.weights, len(classes)),
        "predicted": decisions.weights @ scored.scores if scored.are_probabilities else np.nan,
        "loss": np.bincount(decisions.y, decisions.losses, len(classes)),
    }
    return pd.DataFrame(sums, pd.Index(classes))


class SquaredErrors:
    """Of the predictions, and of predicting the table's own mean."""

    def __init__(self) -> None:
        self.weight = self.mean = self.of_mean = self.of_model = 0.0

    def add(self, rows: DecidedBatch) -> None:
        weights = rows.weights
        if not (weight := float(weights.sum())):
            return
        mean, before = float(np.average(rows.y, weights=weights)), self.weight
        self.weight += weight
        # The squares about the joint mean, from those about each part's own.
        shift = (mean - self.mean) ** 2 * before * weight / self.weight
        self.of_mean += float(weights @ np.square(rows.y - mean)) + shift
        self.mean += (mean - self.mean) * weight / self.weight
        self.of_model += float(weights @ rows.losses(rows.choices))

    def result(self, rows: int) -> Result:
        return Result(
            setting=None,
            train_rows=0,
            test_rows=rows,
            reference_excess=self.of_mean,
            loss_flag_none=None,
            loss_flag_all=None,
            loss=[self.of_model],
            excess=[self.of_model],
            flagged=None,
            errors=None,
            cpu_seconds=0.0,
            totals={"test_weight": self.weight},
        )
