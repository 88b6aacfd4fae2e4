"""From a table to the keys of its entry: the guesses, and then the candidates that are kept."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd

from adacost_bench.config.init.candidates import (
    Candidate,
    Evidence,
    Key,
    likely_candidates,
    other_candidates,
    windows_for_pace,
)
from adacost_bench.config.init.design import Design, TrialFeatures
from adacost_bench.config.init.guesses import Guesses, quiet
from adacost_bench.config.init.guessing import guess
from adacost_bench.config.init.sample import Sample
from adacost_bench.config.init.survey import Survey
from adacost_bench.config.init.trials import Gain, Progress, Trials, trial_rows
from adacost_bench.datasets.dataset import Dataset
from adacost_bench.datasets.user_file import FileSource
from adacost_bench.features.derive import as_ids
from adacost_bench.splits.timeline import in_words
from adacost_bench.tables.schema import Schema

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Request:
    related: Sequence[Path] = ()
    first_test: date | None = None
    trials: bool = True
    progress: Progress = lambda done, total: None
    in_time: bool = True  # Whether a dated table may get a split in time.


@dataclass(frozen=True)
class Entry:
    """All that the config says about one table."""

    guesses: Guesses
    log: Dataset
    evidence: Evidence
    design: Design
    sample: str | None  # In words, if only a part of the table was looked at.
    gains: dict[Candidate, Gain] = field(default_factory=dict)  # Empty without trials.
    trials_end: str = ""  # The trials saw only rows before this date.


def entry_for(source: FileSource, request: Request) -> Entry:
    guesses = Guesses(source)
    with quiet(
        "tables", "splits", "features", "datasets.user_file.roles", "datasets.user_file.related"
    ):
        found, log, evidence = guess(guesses, request.related, request.first_test, request.in_time)
        design = Design(
            tuple(likely_candidates(evidence, guesses.can_have_history)), windows_for_pace(evidence)
        )
        sample = found.table.words if isinstance(found.table, Sample) else None
        entry = Entry(guesses, log, evidence, design, sample)
        if request.trials and guesses.can_have_history:
            entry = _tried(entry, found, request.progress)
    _set_keys(entry)
    return entry


def _tried(entry: Entry, found: Survey, progress: Progress) -> Entry:
    guesses, log, evidence = entry.guesses, entry.log, entry.evidence
    assert guesses.rolling
    assert log.dates is not None
    first = guesses.rolling.split(log, np.random.default_rng(0)).splits[0]
    rows = trial_rows(log, first.train)
    others = list(other_candidates(evidence, rows, log.y[rows]))
    whole = _with_inputs(entry, found, [*entry.design.candidates, *others])
    trials = Trials(log, rows, TrialFeatures(whole, rows, evidence, guesses.source, entry.design))
    if not trials.are_possible:
        logger.info("There are too few earlier rows of each class for trials.")
        return entry
    design, gains = trials.search(entry.design, others, progress)
    end = in_words(log.dates[first.test].min().astype("datetime64[D]"))
    return replace(entry, design=design, gains=gains, trials_end=end)


def _with_inputs(entry: Entry, found: Survey, candidates: Sequence[Candidate]) -> Dataset:
    """The log with the columns that the candidates read, as a run would load it."""
    evidence, source = entry.evidence, entry.guesses.source
    assert source.date
    columns = found.dates | evidence.features | evidence.doubtful | evidence.ids
    subjects = (Key.ENTITY, Key.CATEGORY, Key.DISTINCT)
    ids = {each.name: as_ids(columns[each.name]) for each in candidates if each.key in subjects}
    if keys := [name for table in evidence.related for name in table.options.key]:
        ids |= dict(found.ids(keys).items())
    return replace(
        entry.log,
        inputs=pd.DataFrame(columns | {source.date: pd.Series(entry.log.dates)}),
        entities=pd.DataFrame(ids, entry.log.X.index),
        schema=Schema((), date=found.inference.date(source.date, source.time_of_day)),
    )


def _set_keys(entry: Entry) -> None:
    guesses, design, evidence = entry.guesses, entry.design, entry.evidence
    source, history = guesses.source, design.history
    if history and not source.label_delay:
        why = "how long a label takes to come in. Too short a delay inflates the savings."
        guesses.set("label_delay", guesses.assumed_delay, why)
    if guesses.rolling and (window := design.training_window):
        guesses.rolling = guesses.rolling.model_copy(update={"train": window})
    tables = [table for table in evidence.related if design.of(Key.RELATED, table.name)]
    keys = [name for table in tables for name in table.options.key]
    entities = design.names(Key.ENTITY)
    used = {*entities, *design.names(Key.CATEGORY), *design.names(Key.COLUMN)}
    # Unless it is listed, a key is no feature, and an id that is a number is read as one.
    kept_ids = [name for name in evidence.ids if name in used - set(entities)]
    feature_keys = [name for name in keys if name in evidence.features.keys() - set(entities)]
    numeric = [name for name in feature_keys if evidence.features[name].dtype != "category"]
    categorical = [*kept_ids, *(name for name in feature_keys if name not in numeric)]
    has_calendar = bool(design.of(Key.CALENDAR))
    guesses.source = guesses.source.model_copy(
        update={
            "derive": design.formulas(),
            "history": history,
            "calendar": None if has_calendar == bool(history) else has_calendar,
            "related": {table.name: design.options_of(table) for table in tables},
            "drop": tuple(name for name in source.drop if name not in (*used, *keys)),
            "categorical": tuple(dict.fromkeys([*source.categorical, *categorical])),
            "numeric": tuple(dict.fromkeys([*source.numeric, *numeric])),
        }
    )
