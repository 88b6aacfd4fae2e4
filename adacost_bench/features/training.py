"""A data set's recipe, from its config and its rows, and the data set with those features added."""

import logging
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from adacost_bench.base.arrays import Indices
from adacost_bench.base.durations import seconds_in
from adacost_bench.base.errors import InputError
from adacost_bench.datasets.dataset import Dataset
from adacost_bench.datasets.feature_options import HistoryOptions, RelatedOptions
from adacost_bench.datasets.leakage_checks import gives_away
from adacost_bench.datasets.user_file.keys import FileKeys
from adacost_bench.datasets.user_file.related import read_related
from adacost_bench.features import coverage
from adacost_bench.features.coverage import LogProfile
from adacost_bench.features.derive import Derive, as_ids
from adacost_bench.features.history import History
from adacost_bench.features.log import Log
from adacost_bench.features.recipe import HOUR, WEEKDAY, Recipe
from adacost_bench.features.related import Related
from adacost_bench.tables.features import Features
from adacost_bench.tables.schema import DateColumn
from adacost_bench.tables.text import quoted

logger = logging.getLogger(__name__)

_DAY_SECONDS = 86_400


def with_derived(dataset: Dataset, keys: FileKeys, *, warn: bool = True) -> Dataset:
    """The derived columns become features, and costs, rules and the history can read them."""
    if not keys.derive:
        return dataset
    assert dataset.schema is not None
    inputs = {} if dataset.inputs is None else dataset.inputs
    derived = pd.DataFrame(Derive.of(keys.derivations).values(inputs, len(dataset)))
    for name, column in derived.items():
        if warn and column.nunique(dropna=False) == 1:
            value = "missing" if column.hasnans else quoted([str(as_ids(column[:1])[0])])
            logger.warning("The derived column '%s' is %s in every row.", name, value)
    used_as_ids = {*keys.related_keys}
    if keys.history:
        used_as_ids |= {*keys.history.entities, *keys.history.categories, *keys.history.distinct}
    ids = {name: as_ids(derived[name]) for name in keys.derive if name in used_as_ids}
    amount = keys.amount if keys.amount in keys.derive else dataset.amount
    return replace(
        dataset,
        X=pd.concat([dataset.X, derived.drop(columns=list(keys.drop), errors="ignore")], axis=1),
        cost_columns=pd.concat([dataset.cost_columns, derived], axis=1),
        entities=pd.concat([dataset.entities, pd.DataFrame(ids)], axis=1)
        if ids
        else dataset.entities,
        amount=amount,
        schema=replace(dataset.schema, amount=amount),
    )


def with_features(dataset: Dataset, keys: FileKeys) -> tuple[Dataset, Recipe]:
    """Features look only backwards, so one pass over all the rows serves every split."""
    recipe, related = recipe_for(dataset, keys)
    if not recipe.columns.names:
        return dataset, recipe
    added = features_of(dataset, recipe, related)
    _warn_of_leaks(dataset, recipe, added)
    X = pd.concat([dataset.X, added], axis=1)
    # The splits take ids as the sign of a history, whose rows must not be shuffled.
    entities = dataset.entities if recipe.history else None
    return replace(dataset, X=X, entities=entities), with_match_rates(recipe, added)


def recipe_for(dataset: Dataset, keys: FileKeys) -> tuple[Recipe, dict[str, Log]]:
    """The recipe, and the events of each related table. The data set is `with_derived`."""
    history = _history(dataset, keys.history) if keys.history else None
    tables = [_related(name, options, dataset) for name, options in keys.related.items()]
    calendar: tuple[str, ...] = ()
    if keys.calendar or (history and keys.calendar is None):
        date = _date(dataset)
        has_hours = history or date is None or date.timed_share != 0
        calendar = (HOUR, WEEKDAY) if has_hours else (WEEKDAY,)
    derive = Derive.of(keys.derivations, keys.drop).trained_on(dataset.cost_columns)
    recipe = Recipe(history, calendar, tuple(table for table, _ in tables), derive)
    names = pd.Index([*dataset.X, *recipe.columns.names])
    if len(taken := names[names.duplicated()]):
        problem = f"The column '{taken[0]}' has the name of a feature that is worked out."
        raise InputError(problem, "Rename it, or drop it.")
    return recipe, {table.name: events for table, events in tables}


def features_of(
    dataset: Dataset, recipe: Recipe, related: Mapping[str, Log], rows: Indices | None = None
) -> pd.DataFrame:
    """For all rows or for some. The data set must have the `recipe.reach()` before them."""
    log = _log(dataset, recipe.history)
    events = {name: events.on_the_clock_of(log) for name, events in related.items()}
    if recipe.history:
        events[History.name] = recipe.history.events(log)
    matrix = recipe.features(log if rows is None else log.take(rows), events)
    return Features(recipe.columns, matrix).frame()


def with_match_rates(recipe: Recipe, features: pd.DataFrame) -> Recipe:
    tables = []
    for table in recipe.related:
        rate = float((features[table.match_feature] > 0).mean())
        if rate:
            logger.info("%s: %.1f%% of the rows have a match.", table.name, 100 * rate)
        else:
            earlier = "" if table.is_lookup else " that was known before it"
            logger.warning(
                "No row has a row in '%s'%s. Check `key`, and that both tables write it alike.",
                *(table.name, earlier),
            )
        tables.append(replace(table, match_rate=rate))
    return replace(recipe, related=tuple(tables))


def _history(dataset: Dataset, options: HistoryOptions) -> History:
    delay = dataset.label_delay if dataset.y.dtype == bool else None
    history = History(
        options.entities,
        tuple(sorted(window.seconds for window in options.windows)),
        None if delay is None else seconds_in(delay),
        dataset.amount,
        categories=options.categories,
        measure=options.measure,
        distinct=options.distinct,
    ).with_all_features()
    _warn(dataset)
    return with_profile(history, dataset)


def with_profile(history: History, dataset: Dataset) -> History:
    return replace(
        history, profile=LogProfile.of(_log(dataset, history).with_ids(history.id_columns))
    )


def _related(name: str, options: RelatedOptions, dataset: Dataset) -> tuple[Related, Log]:
    date = _date(dataset)
    schema, dates, rows = read_related(name, options, date)
    known_at = schema.date
    # An event that has only a day may have come at any time of it.
    waits_a_day = known_at and date and known_at.timed_share == 0 and date.timed_share != 0
    derive = Derive.of(options.derivations, options.drop)
    table = Related(
        name,
        tuple(options.key),
        schema,
        tuple(sorted(window.seconds for window in options.windows or ())),
        _DAY_SECONDS if waits_a_day else 0,
        derive=derive.trained_on(derive.values(rows.inputs, len(rows))),
        other_dates=dates,
    )
    columns = {**dict(rows.inputs.items()), **dict(rows.X.items())}
    events, warnings = table.events(table.log_of_columns(columns, rows))
    assert dataset.entities is not None
    for column in table.key:
        ours = dataset.entities[column].array
        warnings += coverage.unmatched_ids(
            column, ours, events.ids[column], f"'{name}'", must_meet=False
        )
    for warning in warnings:
        logger.warning("%s", warning)
    return replace(table, profile=LogProfile.of(events, table.categories)), events


def _warn_of_leaks(dataset: Dataset, recipe: Recipe, features: pd.DataFrame) -> None:
    """Another table is often exported after the outcomes, and shows them."""
    labelled = slice(None) if dataset.labelled is None else dataset.labelled
    for table in recipe.related:
        for measure in table.summaries[0].measures:
            if why := gives_away(features[measure.name][labelled], dataset.y[labelled]):
                logger.warning(
                    "The feature '%s' gives the target away: %s. If its column is not known when"
                    " the decision is made, list it under that table's `drop`.",
                    *(measure.name, why),
                )


def _date(dataset: Dataset) -> DateColumn | None:
    return dataset.schema.date if dataset.schema else None


def _log(dataset: Dataset, history: History | None) -> Log:
    columns = dict(dataset.cost_columns.items())
    columns |= {} if dataset.inputs is None else dict(dataset.inputs.items())
    labels = None
    if history and history.label_delay_seconds is not None:
        labels = np.where(True if dataset.labelled is None else dataset.labelled, dataset.y, np.nan)
    return Log.of(
        len(dataset),
        dataset.dates,
        dataset.instants,
        dataset.entities,
        {name: columns[name] for name in history.number_columns} if history else {},
        labels,
    )


def _warn(dataset: Dataset) -> None:
    if dataset.label_delay is None and dataset.y.dtype == bool:
        logger.warning(
            "The history features use no labels, because the data set has no label_delay. "
            "Say how long a label takes to come in, such as label_delay: 7d, "
            "to add each id's rate of positives."
        )
    if dataset.weights is not None and np.any(dataset.weights != 1):
        logger.warning(
            "The history features count the file's rows, whatever their weights. If rows were "
            "left out of the file, the features differ from those of the full stream, and the "
            "results will not hold in use. Give the full log instead."
        )
