"""How another table joins the main one: by which key, and from when each of its rows is known."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from adacost_bench.base.errors import InputError
from adacost_bench.config.init import ids
from adacost_bench.config.init.dates import DAY, comes_later, is_planned, share_later
from adacost_bench.config.init.guesses import Guesses, could_also_be
from adacost_bench.config.init.survey import Survey, survey
from adacost_bench.datasets import leakage_checks
from adacost_bench.datasets.dataset import Dataset
from adacost_bench.datasets.feature_options import RelatedOptions
from adacost_bench.datasets.user_file import FileSource
from adacost_bench.tables.cells import TableFile
from adacost_bench.tables.formats import table_stem
from adacost_bench.tables.inference import Kind
from adacost_bench.tables.names import words_of
from adacost_bench.tables.text import name_key, quoted, tidy

logger = logging.getLogger(__name__)

_SHARED_OPTIONS = {"encoding", "decimal", "missing", "time_zone"}  # With the main table.
_MIN_DISTINCT_KEYS = 0.9  # Of a lookup table's rows. Real ones repeat a few keys.
_MAX_OPEN = 0.3  # The share of events that may lack `known_at`, as loans that are still open do.
_MAX_DATES = 5  # Each pair of them is a candidate.


@dataclass(frozen=True)
class RelatedTable:
    name: str
    options: RelatedOptions
    reasons: dict[str, str]  # For each key that is a guess.
    drops: dict[str, str]
    date_pairs: tuple[tuple[str, str], ...]  # Of an event: a later date, and an earlier one.
    leak: str | None  # How having a row in it gives the target away, if it does.


def guess_related(path: Path, main: Guesses, ours: Survey, log: Dataset) -> RelatedTable:
    guesses = Guesses(FileSource(file=path, **main.source.model_dump(include=_SHARED_OPTIONS)))
    theirs = survey(guesses, _kinds)
    for name, error in theirs.unreadable.items():
        guesses.set_aside(name, error)
    (our_key, their_key), *others = _keys_by_fit(main, ours, theirs, path)
    guesses.reasons["key"] = "the column in which both tables have the same values." + (
        could_also_be([our_name for our_name, _ in others[:3]])
    )
    keys = theirs.values[their_key]
    their_dates = {name: column.to_numpy() for name, column in theirs.dates.items()}
    rows = _matching_rows(ours.ids([our_key])[our_key], theirs.ids([their_key])[their_key])
    is_lookup = keys.nunique() >= _MIN_DISTINCT_KEYS * keys.count()
    known_at, unknown = _known_at(their_dates, log.dates, rows, is_lookup)
    guesses.reasons["known_at"] = "its latest date. Drop any column that is filled in later."
    if not (is_lookup or known_at):
        logger.warning(
            "%s has several rows for a key, and no date from which each is known, so it is joined"
            " as a lookup table. If its rows are events, name their date under `known_at`.",
            path.name,
        )
    for name in unknown:
        guesses.drop(name, "it may lie in a row's future, where it would give the target away.")
    for name, column in theirs.values.items():
        if name not in (their_key, known_at):
            if why := leakage_checks.looks_like_id(name, column):
                guesses.drop(name, f"an id, since {why}.")
            elif ids.holds_ids(name, column):
                guesses.drop(name, "an id.")
            elif not known_at and (why := _gives_away(column.reindex(rows), log)):
                guesses.drop(name, f"it gives the target away, since {why}.")
    leak = None
    if not known_at and _gives_away(keys.notna().astype(float).reindex(rows), log):
        leak = "it has rows for one class only, so it gives the target away."
        logger.warning("%s is left out: %s", path.name, leak)
    usable = [name for name in their_dates if name not in guesses.drops] if known_at else []
    usable.sort(key=lambda name: theirs.dates[name].median(), reverse=True)
    options = RelatedOptions(
        **guesses.source.model_dump(exclude_defaults=True),
        key={our_key: their_key},
        known_at=known_at,
    )
    pairs = tuple(_date_pairs({name: their_dates[name] for name in usable}))
    return RelatedTable(table_stem(path), options, guesses.reasons, guesses.drops, pairs, leak)


def _date_pairs(dates: dict[str, np.ndarray]) -> Iterator[tuple[str, str]]:
    """A date that is always within hours of another is paired only with that one."""
    distinct: list[str] = []
    for name, column in dates.items():
        twins = [other for other in distinct if (abs(dates[other] - column) < DAY).mean() > 0.95]
        if twins:
            yield twins[0], name
        elif len(distinct) < _MAX_DATES:
            yield from ((later, name) for later in distinct)
            distinct.append(name)


def _gives_away(joined: pd.Series, log: Dataset) -> str | None:
    return leakage_checks.gives_away(joined[log.labelled], log.y[log.labelled])


def _kinds(table: TableFile) -> dict[str, Kind]:
    named = (name for name, cell in zip(table.names, table.header, strict=True) if tidy(cell))
    texts = {*table.declared.categories, *table.declared.text}
    return {name: Kind.TEXT if name in texts else Kind.GUESS for name in named}


def _keys_by_fit(main: Guesses, ours: Survey, theirs: Survey, path: Path) -> list[tuple[str, str]]:
    """Pairs of our column and theirs that fit equally well. The first shares the most ids."""
    source = main.source
    taken = (source.target, source.amount, source.date)
    our_values = {name: _keys(column) for name, column in ours.values.items() if name not in taken}
    their_values = {name: _keys(column) for name, column in theirs.values.items()}
    fits = {}
    for our_name, our_keys in our_values.items():
        for their_name, their_keys in their_values.items():
            if (shared := len(our_keys & their_keys)) < 2:
                continue
            is_same = name_key(our_name) == name_key(their_name)
            # The `id` of the table `users` is our `user_id`, and seldom our own `id`.
            is_alike = _whose(our_name, source.file) == _whose(their_name, path) or (
                is_same and words_of(our_name) != ["id"]
            )
            is_id = ids.holds_ids(our_name, ours.values[our_name])
            is_text = ours.values[our_name].dtype == "category"
            # Any two columns of small numbers share values, so those count for little.
            if is_alike or is_id or (is_text and shared > min(len(our_keys), len(their_keys)) / 2):
                fit = is_alike + int(is_id) + (is_text and shared > ids.MIN_IDS)
                fits[our_name, their_name] = fit, is_alike, shared
    if not fits:
        raise InputError(
            f"No column has values in common with a column of {source.file.name}, so there is no"
            f" key to join it by. Its columns are {quoted(theirs.table.names, 25)}.",
            "Check that both files write the key alike, or leave this one out of --related.",
            path.name,
        )
    ranked = sorted(fits, key=fits.__getitem__, reverse=True)
    return [pair for pair in ranked if fits[pair][:2] == fits[ranked[0]][:2]]


def _whose(name: str, table: Path) -> set[str]:
    """The things that a key names. A bare `id` names the rows of its own table."""
    words = set(words_of(name)) - {"id", "key", "code", "name"} or words_of(table_stem(table))
    return {word.rstrip("s") for word in words}


def _keys(column: pd.Series) -> set[str]:
    """Its different values as text. Fractions are no keys."""
    distinct = column.dropna().unique()
    if column.dtype == "category":
        return set(distinct)
    whole = distinct[distinct % 1 == 0]
    return {f"{number:.0f}" for number in whole} if len(whole) > 0.9 * len(distinct) else set()


def _matching_rows(our_keys: pd.Series, their_keys: pd.Series) -> np.ndarray:
    """For each of our rows, the first of theirs with its key, or -1."""
    first = their_keys.dropna().drop_duplicates()
    found = pd.Index(first.astype(str)).get_indexer(our_keys.astype(str))
    return np.append(first.index, -1)[found]


def _known_at(
    dates: dict[str, np.ndarray], own_dates: np.ndarray | None, rows: np.ndarray, is_lookup: bool
) -> tuple[str | None, list[str]]:
    """The date from which a row is known, if the rows are events, and the dates to leave out."""
    if own_dates is None:
        return None, list(dates)
    later = list(dates)
    if is_lookup:
        matched = rows >= 0
        later = [
            name for name in dates if comes_later(dates[name][rows[matched]], own_dates[matched])
        ]
        # With one row for each key, it still holds events if all its dates may be yet to come.
        if len(later) < len(dates) or all(map(is_planned, dates)):
            return None, later
    if not (known_at := _latest(dates)):
        return None, later
    outcomes = (name for name in dates if not is_planned(name))
    return known_at, [name for name in outcomes if comes_later(dates[name], dates[known_at])]


def _latest(dates: dict[str, np.ndarray]) -> str | None:
    """The date that the others least often follow. Only then is the whole of an event known."""
    happened = {name: column for name, column in dates.items() if not is_planned(name)} or dates
    complete = [name for name, column in happened.items() if np.isnat(column).mean() < _MAX_OPEN]

    def followed(name: str) -> float:
        return sum(share_later(other, dates[name]) for other in happened.values())

    return min(complete, key=followed, default=None)
