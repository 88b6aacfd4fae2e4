"""One data set of an experiment, loaded and checked as `run` and `train` both need it."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np

from adacost_bench.base.errors import InputError
from adacost_bench.config import Experiment, Source
from adacost_bench.costs import CostModel, LabelledRows
from adacost_bench.costs.base import RowCostError
from adacost_bench.costs.checks import degenerate_cost_warning, dominant_row_warning
from adacost_bench.datasets.builtin import BuiltinSet
from adacost_bench.datasets.dataset import Dataset
from adacost_bench.datasets.download import DataUnavailable
from adacost_bench.datasets.formula_columns import FormulaColumns
from adacost_bench.datasets.rows import Rows
from adacost_bench.features import Recipe
from adacost_bench.features.training import with_derived, with_features
from adacost_bench.formatting.text import one_line
from adacost_bench.formulas.expression import holds
from adacost_bench.formulas.formula import Condition
from adacost_bench.runner import fingerprint
from adacost_bench.runner.segments import with_segments
from adacost_bench.tables.schema import Schema

logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Prepared:
    dataset: Dataset  # With its schema, and the features that its recipe works out.
    recipe: Recipe
    cost_models: tuple[CostModel, ...]


def prepare(experiment: Experiment, source: Source) -> Prepared:
    dataset = experiment.load(source)
    if not isinstance(source, BuiltinSet):
        dataset = with_derived(dataset, source)
    if dataset.schema is None:
        dataset = replace(dataset, schema=Schema.of(dataset.X, dataset.cost_columns))
    known = dataset if dataset.labelled is None else dataset.take(np.flatnonzero(dataset.labelled))
    cost = experiment.cost_of(source)
    cost_models = cost.models(
        LabelledRows(known.cost_columns, known.y, known.weights, dataset.amount, dataset.classes)
    )
    if experiment.budget:
        experiment.budget.check(dataset, cost_models[0])
    if not cost.regression:
        _check_algorithms(experiment, cost_models[0])
        caveats = list(_cost_caveats(dataset.name, known, cost_models))
        dataset = replace(dataset, caveat=" ".join([dataset.caveat, *caveats]).strip())
    recipe = Recipe()
    if not isinstance(source, BuiltinSet):
        dataset, recipe = with_features(dataset, source)
    _check_conditions(experiment.conditions, dataset)
    return Prepared(with_segments(dataset, experiment.comparison.segments), recipe, cost_models)


def seed_of(experiment: Experiment, source: Source, y: np.ndarray, split: str = "") -> int:
    """From the experiment's seed, the data set and the split alone.

    A file is known by its targets, so that renaming it or dropping a feature keeps its folds.
    """
    identity = source.name if isinstance(source, BuiltinSet) else y
    return int(fingerprint.digest(experiment.seed, identity, split), 16) % 2**31


@contextmanager
def at_its_entry(experiment: Experiment, source: Source) -> Iterator[None]:
    """Give an error that has no place in a file the place of the data set in the config."""
    try:
        yield
    except RowCostError as error:
        raise InputError(error.problem, error.fix, f"{source.label}, {error.where}") from error
    except InputError as error:
        if error.where not in ("", source.label) or isinstance(error, DataUnavailable):
            raise
        where = experiment.places.get(source.label, "")
        raise InputError(f"{source.label}: {error.problem}", error.fix, where) from error


def _check_algorithms(experiment: Experiment, costs: CostModel) -> None:
    for override in experiment.overrides:
        override.check(costs, "override")
    for entry in experiment.algorithms:
        try:
            entry.algorithm.check_costs(costs)
        except InputError as error:
            problem = f"{entry.label} does not suit these costs. {error.problem}"
            raise InputError(problem, error.fix) from error


def _check_conditions(conditions: list[Condition], dataset: Dataset) -> None:
    """With every feature at hand. A rule that tells no rows apart is probably mistyped."""
    if not conditions:
        return
    table = dict(dataset.X.items()) | dict(dataset.cost_columns.items())
    FormulaColumns(conditions, {}).check_against(table)
    for condition in conditions:
        matches = holds(condition.expression, table)
        if matches.all() or not matches.any():
            rows = f"{'all' if matches.any() else 'none'} of the {len(dataset):,} rows"
            logger.warning("%s: '%s' holds in %s.", dataset.name, one_line(condition.text), rows)


def _cost_caveats(name: str, rows: Rows, cost_models: tuple[CostModel, ...]) -> Iterator[str]:
    for model in cost_models:
        at = "" if model.setting is None else f" at {model.setting:g}"
        degenerate = degenerate_cost_warning(model, rows.cost_columns)
        dominant = dominant_row_warning(model, rows.cost_columns, rows.y, rows.weights)
        for warning in filter(None, (degenerate, dominant)):
            logger.warning("%s", caveat := f"On {name}{at}, {warning}")
            yield caveat
