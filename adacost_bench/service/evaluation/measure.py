"""A model's answers for a later table, measured against its labels and against training."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from adacost_bench.base.arrays import Indices
from adacost_bench.datasets.rows import Rows
from adacost_bench.metrics.decisions import Decisions
from adacost_bench.metrics.outcomes import added_up, is_budgeted, outcomes_by_row
from adacost_bench.metrics.result import result_of
from adacost_bench.model.feed_check import flag_rate_warning
from adacost_bench.model.model import Model
from adacost_bench.model.reading import read_rows
from adacost_bench.model.records import Outcomes
from adacost_bench.policies import Budget, Policy, ScoredRows
from adacost_bench.service.evaluation.blind_spots import (
    blind_spot,
    erased_positives,
    labels_by_action,
)
from adacost_bench.service.evaluation.drift import drift_of
from adacost_bench.service.prediction.inputs import OtherFiles, open_tables
from adacost_bench.store import Entry
from adacost_bench.store.results import DatasetInfo, Run
from adacost_bench.store.table import long_table
from adacost_bench.tables.features import Features
from adacost_bench.tables.options import keys_as_options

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
    flagged: int | None = None  # Of all rows. None for regression.
    run: Run | None = None  # The labelled rows as a run of one split. None if there are none.
    outcomes: Outcomes | None = None  # Of the labelled rows, for a classifier.
    period: str = ""  # Such as "week". Empty without dates.
    over_time: Mapping[pd.Timestamp, Outcomes] | None = None
    labels: pd.DataFrame | None = None  # As `labels_by_action` gives them.
    blind_spot: str = ""  # Why these labels cannot measure the loss. Then there are no `outcomes`.


@dataclass(frozen=True, eq=False)
class _Decided(Policy):
    """The flags as `predict` gives them: rows without a label have had their share of a budget."""

    policy: Policy
    decided: Indices

    def actions(self, rows: ScoredRows) -> Indices:
        return self.decided

    @property
    def budgets(self) -> tuple[Budget, ...]:
        return self.policy.budgets

    @property
    def without_budget(self) -> Policy:
        unlimited = self.policy.without_budget
        return self if unlimited is self.policy else unlimited


def evaluate(
    model: Model,
    table: Path,
    others: OtherFiles | None = None,
    reading: Mapping[str, Any] | None = None,
) -> Evaluation:
    with keys_as_options():
        rows, warnings = read_rows(
            model, *open_tables(model, table, others or OtherFiles(), reading or {})
        )
    assert rows.labelled is not None
    places = np.flatnonzero(rows.labelled)
    known, facts = rows.take(places), (model, table.name, len(rows), len(rows) - len(places))
    warnings += _reasons_to_doubt(model, known, len(rows))
    if (policy := model.policy) is None:
        drift = drift_of(model, rows, model.scorer.scores(Features.of(rows.X)))
        return Evaluation(*facts, warnings, drift, run=_as_run(model, known, places, table))
    scored = model.score(rows)
    decisions = Decisions(policy, scored, policy.actions(scored), rows.y)
    flags, wanted = decisions.actions != 0, int(policy.without_budget.flags(scored).sum())
    if rows.weights is None:
        warnings += filter(None, [flag_rate_warning(model.profile, wanted, len(rows))])
    found = Evaluation(*facts, warnings, drift_of(model, rows, scored.scores), int(flags.sum()))
    if not len(places):
        return found
    by_row, budgeted = outcomes_by_row(decisions).take(places), is_budgeted(model)
    run = _as_run(
        replace(model, policy=_Decided(policy, decisions.actions[places])), known, places, table
    )
    labels = labels_by_action(rows, scored, flags)
    found = replace(found, run=run, labels=labels, blind_spot=blind_spot(model, labels))
    if found.blind_spot:
        return found
    warnings += filter(None, [erased_positives(model, labels)])
    found = replace(found, outcomes=added_up(by_row, budgeted))
    if known.dates is None:
        return found
    period, starts = _periods(pd.DatetimeIndex(known.dates), int(known.y.sum()))
    over_time = {start: added_up(part, budgeted) for start, part in by_row.groupby(starts)}
    return replace(found, period=period, over_time=over_time)


def _reasons_to_doubt(model: Model, known: Rows, all_rows: int) -> Iterator[str]:
    """Where the labelled rows are no fair test of the model."""
    if not model.regression and 0 < known.y.sum() == len(known) < all_rows:
        yield (
            "Every labelled row is positive, so no false alarm is counted. If a blank label means"
            " a negative, fill it in."
        )
    if model.origin and model.origin.period and known.dates is not None:
        # The last day's rows may have come after training.
        first, last = np.array(model.origin.period, "datetime64[D]")
        if seen := int(((known.dates >= first) & (known.dates < last)).sum()):
            yield (
                f"The training period, {first} to {last}, covers at least {seen:,} of the labelled"
                " rows. Loss on the training rows is too optimistic, so give only later rows."
            )


def _periods(dates: pd.DatetimeIndex, positives: int) -> tuple[str, pd.DatetimeIndex]:
    """A period that is long enough to be more than noise, and the start of each row's."""
    max_periods = np.clip(positives // _POSITIVES_A_PERIOD, *_PERIOD_COUNTS)
    few = (
        name for name, code in _PERIODS.items() if dates.to_period(code).nunique() <= max_periods
    )
    period = next(few, "year")
    return period, dates.to_period(_PERIODS[period]).to_timestamp()


def _as_run(model: Model, rows: Rows, places: np.ndarray, table: Path) -> Run | None:
    if not len(rows):
        return None
    assert model.origin is not None
    name, label, costs = table.name.partition(".")[0], model.origin.algorithm, model.cost_model
    mean = float(np.average(rows.y, weights=rows.weights))
    result = result_of(model, rows, places, mean, train_rows=model.origin.rows, cpu_seconds=0.0)
    positives = None if model.policy is None else int(rows.y.sum())
    info = DatasetInfo(
        *(name, len(rows), positives, rows.X.shape[1], "a later table"),
        synthetic=model.origin.synthetic,
        cost_model=costs.name,
        split_kind="test-file",
    )
    answers = result.answers
    assert answers is not None
    return Run(
        *(name, costs.name, {name: info}, {label: label}),
        table=long_table([(Entry("", name, label, "all", [costs.setting]), result)]),
        readers={(name, costs.setting, label): {"all": lambda: answers}},
    )
