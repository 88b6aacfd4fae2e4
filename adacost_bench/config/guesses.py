"""What a table's columns probably are, for `init`."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from adacost_bench.base.errors import InputError
from adacost_bench.datasets import leakage_checks
from adacost_bench.datasets.user_file import FileSource
from adacost_bench.tables import totals
from adacost_bench.tables.cells import TableFile
from adacost_bench.tables.columns import Columns, Kind, TooManyTexts
from adacost_bench.tables.labels import label_key, matching, obvious_positives
from adacost_bench.tables.names import words_of
from adacost_bench.tables.number_text import is_number
from adacost_bench.tables.text import quoted

logger = logging.getLogger(__name__)

_MOST_CLASSES = 10  # A target with more numbers than this is a quantity.
_AMOUNTS = (
    {"amount", "amt", "betrag", "montant", "importe", "importo", "bedrag", "valor", "amnt"},
    {"price", "total", "umsatz", "exposure", "principal", "charge", "payment", "usd", "eur", "gbp"},
)
_DERIVED = {"avg", "mean", "median", "std", "max", "min", "ratio", "log", "count", "prev", "last"}
_DATES = {"date", "datetime", "time", "timestamp", "ts", "dt", "month", "datum", "fecha", "created"}
_OTHER_DATES = {"birth", "dob", "born", "birthday", "expiry", "expires", "opened", "signup", "due"}
_ALARMING = {"fraud", "fraudulent", "bad", "default", "chargeback", "positive", "yes", "true"}


@dataclass
class Guesses:
    source: FileSource
    regression: bool = False
    reasons: dict[str, str] = field(default_factory=dict)  # For each key that is a guess.
    drops: dict[str, str] = field(default_factory=dict)  # For each column that is left out.

    def set(self, key: str, value: Any, why: str) -> None:
        self.source = self.source.model_copy(update={key: value})
        self.reasons[key] = why

    def drop(self, name: str, why: str) -> None:
        self.source = self.source.model_copy(update={"drop": (*self.source.drop, name)})
        self.drops[name] = why


def guess(source: FileSource) -> Guesses:
    """Fill in the keys that a source lacks."""
    guesses = Guesses(source)
    with _quiet_reader():
        table, columns, features = _survey(guesses)
        target = table.names[table.find(source.target, "target")]
        y = _guess_target(
            guesses, columns.categories(target, labels=source.positive), table, target
        )
        dates = _guess_date(guesses, table, columns.date_like, features)
    if not guesses.regression and not source.amount:
        _guess_amount(guesses, features)
    for name, column in features.items():
        if name not in (guesses.source.amount, guesses.source.date) and (
            why := _reason_to_drop(name, column, y, dates)
        ):
            guesses.drop(name, why)
    if not guesses.source.amount and features and features.keys() <= guesses.drops.keys():
        # Something must be left to learn from. Loading still warns of these columns.
        kept = tuple(name for name in guesses.source.drop if name not in features)
        guesses.source = guesses.source.model_copy(update={"drop": kept})
    return guesses


def _survey(guesses: Guesses) -> tuple[TableFile, Columns, dict[str, pd.Series]]:
    """Read every column, and settle by a guess what would stop the reading."""
    source = guesses.source
    table = TableFile(source.file, source, [source.target])
    target = table.names[table.find(source.target, "target")]
    named = [name for name, cell in zip(table.names, table.header, strict=True) if cell.strip()]
    kinds = {name: Kind.GUESS for name in named if name not in source.drop} | {target: Kind.TEXT}
    try:
        columns = Columns([table], kinds)
    except totals.TotalsRow as error:
        guesses.set("totals_row", True, error.problem)
        return _survey(guesses)
    except TooManyTexts as error:
        if error.column == target:
            raise
        guesses.drop(error.column, "an id, since it has a huge number of different texts.")
        return _survey(guesses)
    features = {}
    for name in kinds:
        if name != target and name not in columns.date_like:
            try:
                features[name] = pd.Series(columns.values(name), copy=False)
            except InputError as error:
                _set_aside(guesses, name, error)
    return table, columns, features


def _guess_target(
    guesses: Guesses, target: pd.Categorical, table: TableFile, name: str
) -> np.ndarray:
    labels, positive = list(target.categories), guesses.source.positive
    if (
        not positive
        and len(labels) > _MOST_CLASSES
        and np.mean(list(map(is_number, labels[:999]))) > 0.8
    ):
        guesses.regression = True
        return Columns([table], {name: Kind.NUMBER}).numbers(name)
    if not positive and len(labels) > 1:
        counts = target.value_counts().sort_values(kind="stable")
        alarming = [label for label in labels if label_key(label) in _ALARMING]
        if obvious := obvious_positives(labels):
            positive, why = tuple(obvious), "the usual label for a positive"
        elif alarming:
            positive, why = tuple(alarming), "it sounds like the one to flag"
        else:
            positive, why = (counts.index[0],), "the rarest label"
        guesses.set("positive", positive, f"{why}; the labels are {quoted(labels)}.")
    return np.asarray(
        target.isin([found for label in positive for found in matching(label, labels)])
    )


def _guess_date(
    guesses: Guesses, table: TableFile, date_like: list[str], features: dict[str, pd.Series]
) -> np.ndarray | None:
    """The first column of dates that can be read, with those named like an event's date first."""
    by_name = [name for name in features if _DATES.intersection(words_of(name))]
    candidates = sorted(
        (name for name in date_like + by_name if not _OTHER_DATES.intersection(words_of(name))),
        key=lambda name: (name not in date_like, not _DATES.intersection(words_of(name))),
    )
    dates = None
    for name in [] if guesses.source.date else candidates:
        try:
            dates = Columns([table], {name: Kind.DATE}).dates(name)[0]
        except InputError as error:
            if name in date_like:
                _set_aside(guesses, name, error, " Then name it under `date`.")
        else:
            guesses.set("date", name, "it holds dates. It orders the rows, and is not a feature.")
            break
    for name in date_like:
        if name != guesses.source.date and name not in guesses.drops:
            guesses.drop(name, "dates or times, which are not features.")
    return dates


def _guess_amount(guesses: Guesses, features: dict[str, pd.Series]) -> None:
    for words in _AMOUNTS:
        named = [name for name in features if words.intersection(words_of(name))]
        for name in sorted(named, key=lambda name: len(words_of(name))):
            column = features[name]
            if column.dtype != np.float64 or _DERIVED.intersection(words_of(name)):
                continue
            if (column >= 0).all() and column.nunique() > 2:
                return guesses.set("amount", name, "by its name, the money at stake in a row.")
            logger.warning(
                "Column '%s' is not taken for the amount: it has gaps, negative values or only two"
                " values.",
                name,
            )
    return None


def _reason_to_drop(name: str, column: pd.Series, y: np.ndarray, dates: np.ndarray | None) -> str:
    if why := leakage_checks.looks_like_id(name, column):
        return f"an id, since {why}."
    if dates is not None and leakage_checks.in_step(column, dates.astype(np.int64)):
        return "it grows with the date, so its values never recur."
    if why := leakage_checks.gives_away(column, y):
        return f"it gives the target away, since {why}."
    return ""


def _set_aside(guesses: Guesses, name: str, error: InputError, then: str = "") -> None:
    logger.warning("%s%s For now it is listed under `drop`.", error, then)
    guesses.drop(name, f"left out until this is settled. {error}{then}")


@contextmanager
def _quiet_reader() -> Iterator[None]:
    """The reader's notes come once, when the finished source is loaded."""
    reader = logging.getLogger("adacost_bench.tables")
    level = reader.level
    reader.setLevel(logging.ERROR)
    try:
        yield
    finally:
        reader.setLevel(level)
