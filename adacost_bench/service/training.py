"""One algorithm of a config, fitted on all rows and saved."""

import logging
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

import numpy as np
from sklearn.base import BaseEstimator

from adacost_bench import model_file
from adacost_bench.base.destination import check_destination, writing
from adacost_bench.base.errors import InputError
from adacost_bench.config import AlgorithmSpec, Experiment, Source
from adacost_bench.costs import CostModel
from adacost_bench.datasets.dataset import Dataset
from adacost_bench.datasets.user_file import FileSource
from adacost_bench.explain.evidence import gather
from adacost_bench.model_file import Model, Origin
from adacost_bench.runner.plan import seed_of
from adacost_bench.runner.scoring import training_rows
from adacost_bench.tables import ReadOptions, TableStream
from adacost_bench.tables.features import Columns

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
    """Fit and save. A choice may be left out where the config has only one."""
    spec = _one("algorithm", algorithm, {it.label: it for it in experiment.algorithms})
    source = _one("dataset", dataset, {it.label: it for it in experiment.datasets})
    check_destination(out)
    with writing(out):
        if out.exists() and out.stat().st_size and not model_file.is_model_file(out):
            problem = "This file exists and is not a model, so it is left alone."
            raise InputError(problem, "Give --out another name.", str(out))
    rows = experiment.load(source)
    cost_model = _cost_model(experiment.cost.models(rows), setting)
    model = fit(experiment, spec, source, rows, cost_model)
    with writing(out):
        model_file.save(model, out.resolve())
    return model


def fit(
    experiment: Experiment,
    spec: AlgorithmSpec,
    source: Source,
    dataset: Dataset,
    cost_model: CostModel,
) -> Model:
    """A model of all the data set's rows, its test rows included."""
    logger.info("Training %s on all %s rows.", spec.label, f"{len(dataset.y):,}")
    estimator = _fitted(
        experiment, spec, seed_of(experiment, source, dataset.y), dataset, cost_model
    )
    days = None if dataset.dates is None else dataset.dates.astype("datetime64[D]")
    origin = Origin(
        algorithm=spec.label,
        dataset=dataset.name,
        rows=len(dataset.y),
        positives=None if experiment.regression else int(dataset.y.sum()),
        target=_target(source, dataset),
        period=None if days is None else (str(days.min()), str(days.max())),
        synthetic=dataset.synthetic,
        caveat=dataset.caveat,
        seed=experiment.seed,
    )
    reading = source.read_options if isinstance(source, FileSource) else ReadOptions()
    columns = Columns.learn(dataset.X)
    evidence = gather(estimator, dataset, cost_model)
    return Model(estimator, columns, cost_model, reading, origin, evidence)


def _fitted(
    experiment: Experiment, spec: AlgorithmSpec, seed: int, dataset: Dataset, cost_model: CostModel
) -> BaseEstimator:
    training = training_rows(dataset, np.arange(len(dataset.y)), [cost_model])
    with warnings.catch_warnings(record=True, action="default") as caught:
        try:
            (fitted,) = spec.algorithm.fit(experiment.estimator(spec, seed), training)
        except InputError:
            raise
        except (ValueError, TypeError) as error:  # So a learner rejects its options or the rows.
            problem = f"{spec.label} cannot be fitted: {str(error).rstrip('.')}."
            raise InputError(problem, "Check its options in the config.") from error
    for text in dict.fromkeys(str(it.message).strip().partition("\n")[0] for it in caught or ()):
        logger.warning("%s warned: %s", spec.label, text)
    return fitted


def _cost_model(models: tuple[CostModel, ...], setting: float | None) -> CostModel:
    if settings := {it.setting: it for it in models if it.setting is not None}:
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


def _target(source: Source, dataset: Dataset) -> str:
    """What is predicted, in the words of the user's file."""
    regression = dataset.y.dtype != bool
    if not isinstance(source, FileSource):
        if regression:
            return f"the target of {source.name}"
        return f"class = {getattr(source, 'positive', 'positive')}"
    if regression:
        return source.target
    return f"{source.target} = {' or '.join(source.positive or [_first_positive(source, dataset)])}"


def _first_positive(source: FileSource, dataset: Dataset) -> str:
    """The label that the reader took for the obvious positive one, such as "Yes" or "1"."""
    row = int(dataset.y.argmax())
    for chunk in TableStream(source.file, {source.target: ()}, source):
        if row < len(chunk.rows):
            return str(chunk.values.iat[row, 0])
        row -= len(chunk.rows)
    return "positive"
