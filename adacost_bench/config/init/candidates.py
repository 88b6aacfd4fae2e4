"""What a log's shape suggests as evidence. Each candidate is a line that the config may get."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import combinations

import numpy as np
import pandas as pd

from adacost_bench.base.arrays import BoolArray
from adacost_bench.base.durations import Duration
from adacost_bench.config.init import ids
from adacost_bench.config.init.dates import DAY, has_times
from adacost_bench.config.init.related import RelatedTable
from adacost_bench.config.init.signs import warning_signs
from adacost_bench.config.init.text import spelt
from adacost_bench.datasets.leakage_checks import in_step
from adacost_bench.tables.names import words_of

USUAL_WINDOWS = ("1d", "7d", "30d")

_WINDOWS = ("1h", *USUAL_WINDOWS, "90d", "365d", "1095d")
_ROWS_IN_A_WINDOW = 2_000
_PERIODS = 8  # In which the rates of a category are compared.
_TRAINING_DAYS = (28, 91, 364)
_MANY_VALUES = 200  # Text with more values than this may be ids, whatever its name.
_MAX_OF_A_KIND = 6  # This bounds the number of trials.
_MAX_LIKELY_ENTITIES = 4
_MANY_RETURN = 0.2  # Of the rows.


class Key(Enum):
    """Where a candidate goes in the config."""

    COLUMN = auto()  # Nowhere: without it, the column is dropped.
    DERIVE = auto()
    CALENDAR = auto()
    ENTITY = auto()
    CATEGORY = auto()
    WINDOWS = auto()
    MEASURE = auto()  # With a formula, it is derived too.
    DISTINCT = auto()
    RELATED = auto()
    TRAIN = auto()


@dataclass(frozen=True)
class Candidate:
    key: Key
    name: str = ""
    formula: str = ""
    lengths: tuple[str, ...] = ()  # Of windows.
    table: str = ""  # The related table that it belongs to.
    trusted: bool = field(default=False, compare=False)  # It is the id that many rows share.

    def replaces(self, other: "Candidate") -> bool:
        """A column has one role, and a table one set of windows."""
        roles = {Key.COLUMN, Key.ENTITY, Key.CATEGORY}
        same_key = self.key is other.key or {self.key, other.key} <= roles
        return same_key and (self.name, self.table) == (other.name, other.table)

    @property
    def words(self) -> str:
        of_table = f"{self.table}: " if self.table else ""
        return (
            of_table
            + {
                Key.COLUMN: f"the column {self.name}",
                Key.DERIVE: f"derive {self.formula}",
                Key.CALENDAR: "calendar",
                Key.ENTITY: f"history of the entity {self.name}",
                Key.CATEGORY: f"history of the category {self.name}",
                Key.WINDOWS: f"windows [{', '.join(self.lengths)}]",
                Key.MEASURE: f"measure {self.formula or self.name}",
                Key.DISTINCT: f"distinct {self.name}",
                Key.RELATED: "the whole table",
                Key.TRAIN: f"train on the last {', '.join(self.lengths)}",
            }[self.key]
        )


@dataclass(frozen=True)
class Evidence:
    """A table's columns that give nothing away, sorted by what they may be used for."""

    features: dict[str, pd.Series]
    ids: dict[str, pd.Series]  # Those that come back. They are dropped unless a candidate is kept,
    doubtful: dict[str, pd.Series]  # and so are these numbers, which may only stand for an id.
    other_dates: dict[str, pd.Series]
    related: Sequence[RelatedTable]
    date: str | None
    dates: np.ndarray | None
    amount: str | None
    taken_names: Sequence[str]

    def new_name(self, *words: str) -> str:
        name = "_".join(word for text in words for word in words_of(text))
        taken = {"_".join(words_of(other)) for other in self.taken_names}
        while name in taken:
            name += "_derived"
        return name


def likely_candidates(evidence: Evidence, with_history: bool) -> list[Candidate]:
    """Those that usually pay. They need no labels, and are kept where there are no trials."""
    found = []
    for table in (table for table in evidence.related if not table.leak):
        found.append(Candidate(Key.RELATED, table=table.name))
        for later, earlier in table.date_pairs:
            name = "_".join(["days", *words_of(earlier), "to", *words_of(later)])
            formula = f"days({spelt(later)} - {spelt(earlier)})"
            found.append(Candidate(Key.DERIVE, name, formula, table=table.name))
    if evidence.date is None or evidence.dates is None:
        return found
    for other in list(evidence.other_dates)[:_MAX_OF_A_KIND]:
        formula = f"days({spelt(evidence.date)} - {spelt(other)})"
        name = evidence.new_name("days since", other)
        found.append(Candidate(Key.DERIVE, name, formula))
    # An id that grows with the date, such as an order's, comes back only for a moment.
    times = evidence.dates.astype(np.int64)
    lasting = [name for name, column in evidence.ids.items() if not in_step(column, times)]
    entities = lasting[:_MAX_LIKELY_ENTITIES] if with_history else []
    for name in entities:
        returns = len(ids.waits(evidence.ids[name], evidence.dates))
        found.append(Candidate(Key.ENTITY, name, trusted=returns >= _MANY_RETURN * len(times)))
    if entities:
        found.append(Candidate(Key.CALENDAR))
    return found


def other_candidates(evidence: Evidence, rows: np.ndarray, y: BoolArray) -> Iterator[Candidate]:
    """Those that must prove themselves. `y` has the labels of the `rows` that trials may use."""
    dates, features, amount = evidence.dates, evidence.features, evidence.amount
    assert dates is not None
    span = np.ptp(dates[rows]) / DAY
    texts = {name: column for name, column in features.items() if column.dtype == "category"}
    codes = {
        name: column
        for name, column in features.items()
        if ids.is_code(name, column) and name != amount
    }
    sizes = {name: column.nunique() for name, column in (texts | codes).items()}
    drifts = {name: _drift(features[name].iloc[rows], y) for name in sizes if sizes[name] > 1}
    categories = sorted(drifts, key=drifts.__getitem__, reverse=True)
    yield Candidate(Key.CALENDAR)
    for name, other in list(evidence.other_dates.items())[:_MAX_OF_A_KIND]:
        if has_times(other.to_numpy()):
            yield Candidate(Key.DERIVE, evidence.new_name("hour of", name), f"hour({spelt(name)})")
    yield from _first(_between_other_dates(evidence))
    yield from _first(_comparisons(evidence, texts))
    yield from _first(_ratios(evidence))
    unnamed_ids = [name for name in categories if sizes[name] > _MANY_VALUES]
    entities = [*evidence.ids, *unnamed_ids]
    yield from _first(Candidate(Key.ENTITY, name) for name in entities)
    yield from _first(Candidate(Key.CATEGORY, name) for name in categories)
    few_ids = [name for name, column in evidence.ids.items() if column.nunique() < len(y) / 20]
    for key in Key.COLUMN, Key.CATEGORY:
        yield from (Candidate(key, name) for name in few_ids[:_MAX_LIKELY_ENTITIES])
    columns = features | {str(evidence.date): pd.Series(dates)}
    for sign in warning_signs({name: column.iloc[rows] for name, column in columns.items()}, y):
        yield Candidate(Key.MEASURE, evidence.new_name(sign.words), sign.formula)
    if amount:
        yield Candidate(Key.MEASURE, amount)
    yield from _first(Candidate(Key.DISTINCT, name) for name in [*entities, *categories[:2]])
    windows = windows_for_pace(evidence)
    at = [_WINDOWS.index(window) for window in windows]
    if at[0] > 1 or has_times(dates):
        yield Candidate(Key.WINDOWS, lengths=(_WINDOWS[at[0] - 1], *windows))
    if at[-1] + 1 < len(_WINDOWS) and Duration(windows[-1]).delta < np.ptp(dates[rows]) / 2:
        yield Candidate(Key.WINDOWS, lengths=(*windows, _WINDOWS[at[-1] + 1]))
    for table in evidence.related:
        if table.options.known_at:
            for lengths in ("1h", "1d", "7d"), ("7d", "30d", "365d"):
                yield Candidate(Key.WINDOWS, lengths=lengths, table=table.name)
    yield from _first(Candidate(Key.COLUMN, name) for name in evidence.doubtful)
    for days in reversed(_TRAINING_DAYS):
        if days < span / 2:
            yield Candidate(Key.TRAIN, lengths=(f"{days}d",))


def _first(candidates: Iterable[Candidate]) -> list[Candidate]:
    return list(candidates)[:_MAX_OF_A_KIND]


def windows_for_pace(evidence: Evidence) -> tuple[str, ...]:
    """Three lengths. The longest holds a few rows of an id or, with no ids, many of the log."""
    if (dates := evidence.dates) is None:
        return USUAL_WINDOWS
    span = np.ptp(dates)
    wanted = span * min(_ROWS_IN_A_WINDOW / len(dates), 0.25)
    if evidence.ids:
        wanted = min(3 * np.median(ids.waits(next(iter(evidence.ids.values())), dates)), span / 2)
    long_enough = np.searchsorted([Duration(window).delta for window in _WINDOWS], wanted)
    longest = int(np.clip(long_enough, _WINDOWS.index(USUAL_WINDOWS[-1]), len(_WINDOWS) - 1))
    return _WINDOWS[longest - 2 : longest + 1]


def _drift(values: pd.Series, y: BoolArray) -> float:
    """How far the categories' own rates move over time, in standard deviations of chance."""
    period, codes = np.arange(len(y)) * _PERIODS // len(y), pd.factorize(values)[0]
    residuals = pd.Series(y, dtype=float)
    for groups in period, codes:
        residuals -= residuals.groupby(groups).transform("mean")
    cells = residuals.groupby([codes, period]).agg(["sum", "size"])
    freedom = max(len(cells) - len(np.unique(codes)), 1)
    chi_squared = (cells["sum"] ** 2 / cells["size"]).sum() / y.var()
    return float((chi_squared - freedom) / np.sqrt(2 * freedom))


def _between_other_dates(evidence: Evidence) -> Iterator[Candidate]:
    for first, second in combinations(evidence.other_dates, 2):
        name = evidence.new_name("days", first, "to", second)
        yield Candidate(Key.DERIVE, name, f"days({spelt(second)} - {spelt(first)})")


def _comparisons(evidence: Evidence, texts: dict[str, pd.Series]) -> Iterator[Candidate]:
    """Whether two columns of the same categories agree, as a card's country and a shop's may."""
    categories = {name: set(column.cat.categories) for name, column in texts.items()}
    several = [name for name in categories if len(categories[name]) > 3]
    for first, second in combinations(several, 2):
        smaller = min(len(categories[first]), len(categories[second]))
        if len(categories[first] & categories[second]) > smaller / 2:
            formula = f"{spelt(first)} == {spelt(second)}"
            yield Candidate(Key.DERIVE, evidence.new_name(first, "is", second), formula)


def _ratios(evidence: Evidence) -> Iterator[Candidate]:
    """The amount against other numbers that rise with it, such as an income or a limit."""
    if not (amount := evidence.amount):
        return
    numbers = pd.DataFrame(evidence.features | evidence.doubtful).select_dtypes(float)
    numbers = numbers.iloc[:: len(numbers) // 5_000 + 1]
    ranks = numbers.loc[:, (numbers.min() >= 0) & (numbers.nunique() > 10)].rank()
    closeness = ranks.corrwith(numbers[amount].rank()).drop(amount, errors="ignore")
    for name in closeness[closeness > 0.2].sort_values(ascending=False).index:
        formula = f"{spelt(amount)} / {spelt(name)}"
        yield Candidate(Key.DERIVE, evidence.new_name(amount, "per", name), formula)
