"""A model's answers for a later table, measured against its labels and against training."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from adacost_bench.base.errors import InputError, suggest
from adacost_bench.losses.outcomes import added_up, is_budgeted
from adacost_bench.losses.segments import group_sums, segment_table
from adacost_bench.model.model import Model
from adacost_bench.model.records import Outcomes
from adacost_bench.service.evaluation.blind_spots import (
    blind_spot,
    erased_positives,
    has_positives_alone,
)
from adacost_bench.service.evaluation.comparison import Comparer, Comparison, Rival, check_rival
from adacost_bench.service.evaluation.drift import Drift
from adacost_bench.service.evaluation.later_table import LaterTable
from adacost_bench.service.evaluation.tally import Tally
from adacost_bench.service.prediction.inputs import OtherFiles, open_tables
from adacost_bench.store import Entry
from adacost_bench.store.results import DatasetInfo, Run
from adacost_bench.store.table import long_table

_POSITIVES_A_PERIOD, _PERIOD_COUNTS = 20, (14, 35)
_PERIODS = {"day": "D", "week": "W", "month": "M", "year": "Y"}


@dataclass(frozen=True, eq=False)
class Evaluation:
    model: Model
    table: str
    rows: int
    unlabelled: int
    warnings: list[str]  # About the table, as `predict` gives them.
    drift: pd.DataFrame
    run: Run | None  # The labelled rows as a run. None if there are none.
    by_action: pd.DataFrame  # As `labels_by_action` gives it. Empty for regression.
    by_class: pd.DataFrame  # Empty unless there are many classes.
    comparison: Comparison | None = None
    blind_spot: str = ""  # Why these labels cannot measure the loss. Then nothing below is set.
    outcomes: Outcomes | None = None  # Of the labelled rows, for a classifier.
    period: str = ""  # Such as "week". Empty without dates.
    over_time: Mapping[pd.Timestamp, Outcomes] | None = None
    segments: pd.DataFrame | None = None

    @property
    def flagged(self) -> int | None:
        """Of all rows. None where no action is the default."""
        if self.model.regression or self.model.cost_model.default is None:
            return None
        return int(self.by_action["rows"].iloc[1:].sum())


def evaluate(
    model: Model,
    table: Path,
    others: OtherFiles | None = None,
    reading: Mapping[str, Any] | None = None,
    *,
    against: Rival | None = None,
    segments: Sequence[str] = (),
) -> Evaluation:
    """`segments` come beside those that the model was trained with."""
    others, reading, comparer = others or OtherFiles(), reading or {}, None
    if against:
        check_rival(model, against)
        others, theirs = _shared_out(others, model, against.model)
    later = _later_table(model, table, others, reading, segments)
    if against:
        rivals_table = LaterTable(
            against.model, *open_tables(against.model, table, theirs, reading)
        )
        comparer = Comparer(later, against, rivals_table)
    tally, drift = Tally(model, later.segments), Drift(model)
    for rows in later:
        tally.add(rows)
        drift.add(rows)
        if comparer:
            comparer.add(rows)
    tally.close()
    found = Evaluation(
        model=model,
        table=table.name,
        rows=tally.rows,
        unlabelled=tally.rows - tally.labelled,
        warnings=later.warnings(),
        drift=drift.table(),
        run=_as_run(tally, table),
        by_action=tally.by_action.total,
        by_class=tally.by_class.total,
    )
    if tally.labelled:
        found = _with_labels(found, tally)
    if comparer:
        theirs_alone = (text for text in rivals_table.warnings() if text not in found.warnings)
        found.warnings.extend([f"For {comparer.rival.name}: {text}" for text in theirs_alone])
        found = replace(found, comparison=comparer.comparison(found.by_action))
    return found


def _later_table(
    model: Model,
    table: Path,
    others: OtherFiles,
    reading: Mapping[str, Any],
    segments: Sequence[str],
) -> LaterTable:
    source, tables = open_tables(model, table, others, reading)
    known = (*source.names, *model.recipe.names)
    for name in segments:
        if name not in known and not source.matches(name):
            raise InputError(f"There is no column '{name}' for --segments.", suggest(name, known))
    names = dict.fromkeys([*(column.name for column in model.schema.segments), *segments])
    return LaterTable(model, source, tables, list(names))


def _shared_out(others: OtherFiles, model: Model, rival: Model) -> tuple[OtherFiles, OtherFiles]:
    """Each model gets the files that it reads. The first gets the rest too, and refuses them."""
    ours, theirs = ({table.name for table in each.recipe.related} for each in (model, rival))
    related = others.related.items()
    return (
        OtherFiles(
            others.history if model.history or not rival.history else (),
            {name: path for name, path in related if name in ours or name not in theirs},
        ),
        OtherFiles(
            others.history if rival.history else (),
            {name: path for name, path in related if name in theirs},
        ),
    )


def _with_labels(found: Evaluation, tally: Tally) -> Evaluation:
    model, labels = found.model, found.by_action
    if not model.regression and (reason := blind_spot(model, labels)):
        return replace(found, blind_spot=reason)
    if not tally.by_segment.total.empty:
        found = replace(found, segments=segment_table(group_sums(tally.by_segment.total)))
    if model.regression:
        return found
    found.warnings.extend(filter(None, [erased_positives(model, labels)]))
    if has_positives_alone(labels):
        found.warnings.append(
            "Every labelled row is positive, so no false alarm is counted. If a blank label means"
            " a negative, fill it in."
        )
    budgeted, by_day = is_budgeted(model), tally.by_day.total
    found = replace(found, outcomes=(outcomes := added_up(tally.by_pool.total, budgeted)))
    if by_day.empty:
        return found
    period, starts = _periods(pd.DatetimeIndex(by_day.index), int(outcomes.positives))
    over_time = {start: added_up(part, budgeted) for start, part in by_day.groupby(starts)}
    return replace(found, period=period, over_time=over_time)


def _periods(days: pd.DatetimeIndex, positives: int) -> tuple[str, pd.DatetimeIndex]:
    """A period that is long enough to be more than noise, and the start of each day's."""
    max_periods = np.clip(positives // _POSITIVES_A_PERIOD, *_PERIOD_COUNTS)
    few = (name for name, code in _PERIODS.items() if days.to_period(code).nunique() <= max_periods)
    period = next(few, "year")
    return period, days.to_period(_PERIODS[period]).to_timestamp()


def _as_run(tally: Tally, table: Path) -> Run | None:
    """Each of the tally's parts is a split."""
    if not tally.results:
        return None
    model, origin, costs = tally.model, tally.model.origin, tally.model.cost_model
    assert origin is not None
    name, label = table.name.partition(".")[0], origin.algorithm
    positives = tally.by_action.total.get("positives")
    info = DatasetInfo(
        name=name,
        rows=tally.labelled,
        positives=None if positives is None else int(positives.sum()),
        features=len(model.schema.features),
        split="a later table",
        synthetic=origin.synthetic,
        cost_model=costs.name,
        split_kind="test-file",
    )
    entries = [
        Entry("", name, label, f"part {number + 1}", [costs.setting])
        for number in range(len(tally.results))
    ]
    latest = zip(reversed(entries), reversed(tally.latest_answers), strict=False)
    return Run(
        *(name, costs.name, {name: info}, {label: label}),
        table=long_table(list(zip(entries, tally.results, strict=True))),
        readers={
            (name, costs.setting, label): {
                entry.split: partial(replace, answers) for entry, answers in latest
            }
        },
    )
