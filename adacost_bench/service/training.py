"""One algorithm of a config, fitted and saved."""

import logging
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from adacost_bench import model_file
from adacost_bench.base.destination import check_destination, writing
from adacost_bench.base.errors import InputError
from adacost_bench.base.interrupts import raise_if_interrupt
from adacost_bench.base.task import Task
from adacost_bench.config import AlgorithmSpec, Experiment, Source
from adacost_bench.costs import CostModel
from adacost_bench.datasets.dataset import Dataset
from adacost_bench.datasets.rows import Rows
from adacost_bench.datasets.user_file import FileSource
from adacost_bench.datasets.user_file.size import is_large
from adacost_bench.model.fitting import ModelSpec, fit_models
from adacost_bench.model.model import Model
from adacost_bench.model.records import Origin
from adacost_bench.runner import large, notes
from adacost_bench.runner.attempt import reason_for
from adacost_bench.runner.data import at_its_entry, prepare, seed_of
from adacost_bench.service.evidence import with_baseline, with_evidence
from adacost_bench.tables.schema import LabelColumn

logger = logging.getLogger(__name__)

Key = TypeVar("Key", str, float)
Choice = TypeVar("Choice")


def train(
    experiment: Experiment,
    out: Path,
    algorithm: str | None = None,
    dataset: str | None = None,
    setting: float | None = None,
) -> Model:
    """Fit and save. A choice may be left out where the config has only one, baseline aside."""
    entries = {spec.label: spec for spec in experiment.algorithms}
    if algorithm is None and len(entries) == 2:
        entries.pop(experiment.comparison.baseline or "", None)
    entry = _one("algorithm", algorithm, entries)
    source = _one("dataset", dataset, {data.label: data for data in experiment.datasets})
    check_destination(out)
    with writing(out):
        if out.exists() and out.stat().st_size and not model_file.is_model_file(out):
            problem = "This file exists and is not a model, so it is left alone."
            raise InputError(problem, "Give --out another name.", str(out))
    model = fit(experiment, entry, source, setting)
    with writing(out):
        model_file.save(model, out.resolve())
    return model


def fit(
    experiment: Experiment, entry: AlgorithmSpec, source: Source, setting: float | None = None
) -> Model:
    """A model of the rows that the split would train on today, those of a test file included."""
    with at_its_entry(experiment, source):
        if isinstance(source, FileSource) and is_large(source):
            data, seed = large.final_rows(experiment, source)
            indices = np.arange(len(data.dataset))
        else:
            data = prepare(experiment, source)
            seed = seed_of(experiment, source, data.dataset.y)
            indices = experiment.split.final_training_rows(data.dataset)
    cost_model, dataset = _cost_model(data.cost_models, setting), data.dataset
    estimator = experiment.estimator(entry, seed)
    spec = ModelSpec(
        entry.algorithm, estimator, [cost_model], experiment.budget, overrides=experiment.overrides
    )
    notes.tell_of_cost_blindness([entry.label] if entry.algorithm.cost_blind else [])
    origin = _origin(entry.label, dataset, dataset.take(indices), experiment.seed)
    if not experiment.regression and len(np.unique(dataset.y[indices])) == 1:
        raise InputError(
            f"Training would use {_which_rows(origin, len(dataset))}, and they are of one class.",
            "Check the latest dates and labels, or give the split a longer `train` window.",
        )
    logger.info("Training %s on %s.", entry.label, _which_rows(origin, len(dataset)))
    # On one thread, as in a run: the order of a sum must not depend on the number of cores.
    with threadpool_limits(1), _as_a_run_reports_it(entry.label):
        ((model, facts),) = fit_models(spec, dataset, indices, data.recipe, logger.info)
        model = with_evidence(replace(model, origin=origin), facts, spec, dataset, indices, seed)
    baseline = experiment.comparison.baseline
    if baseline not in (None, entry.label) and model.evidence.expectation:
        (rival,) = (other for other in experiment.algorithms if other.label == baseline)
        theirs = replace(
            spec, algorithm=rival.algorithm, estimator=experiment.estimator(rival, seed)
        )
        with threadpool_limits(1), _as_a_run_reports_it(rival.label):
            model = with_baseline(model, rival.label, theirs, dataset, indices, seed)
    if facts.training_cost and facts.skipped_rounds >= len(facts.training_cost):
        notes.tell_of_skipped_rounds(entry.label, dataset.name, "")
    return model


def _which_rows(origin: Origin, available: int) -> str:
    if origin.rows == available:
        return f"all {origin.rows:,} rows"
    period = " from {} to {}".format(*origin.period) if origin.period else ""
    return f"{origin.rows:,} of {available:,} rows{period}"


@contextmanager
def _as_a_run_reports_it(label: str) -> Iterator[None]:
    with warnings.catch_warnings(record=True, action="default") as caught:
        try:
            yield
        except InputError:
            raise
        except Exception as error:  # The learner may be anyone's code.
            raise_if_interrupt(error)
            problem = f"{label} cannot be fitted: {reason_for(error).rstrip('.')}."
            raise InputError(problem, "Check its options in the config.") from error
    first_lines = (str(warning.message).strip().partition("\n")[0] for warning in caught or ())
    for text in dict.fromkeys(first_lines):
        logger.warning("%s warned: %s", label, text)


def _origin(label: str, dataset: Dataset, rows: Rows, seed: int) -> Origin:
    days = None if rows.dates is None else rows.dates.astype("datetime64[D]")
    return Origin(
        algorithm=label,
        dataset=dataset.name,
        rows=len(rows),
        positives=int(rows.y.sum()) if rows.task is Task.TWO_CLASSES else None,
        target=_target(dataset),
        period=None if days is None else (str(days.min()), str(days.max())),
        synthetic=dataset.synthetic,
        caveat=dataset.caveat,
        seed=seed,
    )


def _target(dataset: Dataset) -> str:
    """What is predicted, in the words of the user's file."""
    assert dataset.schema is not None
    match dataset.schema.target:
        case LabelColumn(name=name, positive=labels):
            return f"{name} = {' or '.join(labels)}"
        case None:
            is_binary = dataset.task is Task.TWO_CLASSES
            return "class = positive" if is_binary else f"the target of {dataset.name}"
        case column:
            return column.name


def _cost_model(models: tuple[CostModel, ...], setting: float | None) -> CostModel:
    if settings := {model.setting: model for model in models if model.setting is not None}:
        return _one("setting", setting, settings)
    if setting is not None:
        raise InputError(f"The cost model {models[0].name} has no settings.", "Drop --setting.")
    return models[0]


def _one(option: str, given: Key | None, choices: Mapping[Key, Choice]) -> Choice:
    def shown(key: Key) -> str:
        return key if isinstance(key, str) else f"{key:.15g}"

    if given is None and len(choices) == 1:
        return next(iter(choices.values()))
    if given is not None and given in choices:
        return choices[given]
    kind = {"dataset": "data set", "setting": "cost setting"}.get(option, option)
    has = f"several {kind}s" if given is None else f"no {kind} '{shown(given)}'"
    fix = f"Give --{option} one of: {', '.join(map(shown, choices))}."
    raise InputError(f"The config has {has}.", fix)
