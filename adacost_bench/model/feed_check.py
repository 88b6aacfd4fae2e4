"""Noticing a broken feed: rows that are far from the training rows, beyond any doubt of chance."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from adacost_bench.features import Related
from adacost_bench.model.profile import ColumnProfile, Profile
from adacost_bench.tables.features import OTHER, Features
from adacost_bench.tables.schema import Schema, TextColumn
from adacost_bench.tables.text import quoted

MIN_ROWS = 10
FALSE_ALARM = 1e-6  # For each check, if the rows were drawn like training's.
ODDS_FACTOR = 5  # How far the odds of a blank or a flag must move, since days differ.
MIN_RISE = 0.1  # In the share of blank rows.
MIN_NEW_SHARE = 0.01  # Of the rows, with a new category. Every feed has the odd one.
MIN_MATCH_RATIO = 2 / 3  # Of training's share of rows with a match in a related table.
OUTSIDE_SHARE = 0.25  # Of the rows, far outside the usual range.
STUCK_SHARE = 0.9  # A value that filled more of the training rows may well fill a table.
VARIED_SHARE = 0.01  # Of the training rows, with a number that no other row had.

_MISSING_TO_PANDAS = ("None", "NA", "N/A", "n/a", "NULL", "null")


class ColumnCheck:
    """Counts what passes, batch by batch, and judges the table as a whole."""

    def __init__(self, schema: Schema, profile: Profile | None) -> None:
        self._columns, self._profile = schema.features, profile
        # History features follow the table's own, and drift by their nature.
        self._profiles = profile.features[: len(self._columns)] if profile else ()
        self._limits = np.array([_limits(column) for column in self._profiles]).reshape(-1, 2).T
        self._rows = 0
        self._blank = np.zeros(len(self._columns), np.intp)
        self._below, self._above = self._blank.copy(), self._blank.copy()
        self._lowest, self._highest = np.full((2, len(self._columns)), np.nan)
        self._unseen: Counter[int] = Counter()
        self._examples: dict[int, str] = {}
        self._lookalikes = dict(_gap_lookalikes(schema, self._profiles))

    def add(self, features: Features) -> None:
        self._rows += len(features)
        matrix = features.matrix[:, : len(self._columns)]
        self._blank += np.isnan(matrix).sum(axis=0)
        self._lowest = np.fmin(self._lowest, np.fmin.reduce(matrix))
        self._highest = np.fmax(self._highest, np.fmax.reduce(matrix))
        self._lookalikes = {
            index: text
            for index, text in self._lookalikes.items()
            if (features.columns.categories[index] or ()).index(text) not in matrix[:, index]
        }
        if self._profile:
            self._below += (matrix < self._limits[0]).sum(axis=0)
            self._above += (matrix > self._limits[1]).sum(axis=0)
        for index, column in enumerate(self._columns):
            texts = features.columns.categories[index] or ()
            if isinstance(column, TextColumn) and len(texts) > len(column.categories):
                self._unseen[index] += int((matrix[:, index] >= len(column.categories)).sum())
                self._examples.setdefault(index, texts[len(column.categories)])

    def unseen_categories(self) -> Iterator[tuple[str, str, bool]]:
        """A column, a clause about it, and whether training gave reason to expect as much."""
        for index, count in (+self._unseen).items():
            column = self._columns[index]
            assert isinstance(column, TextColumn)
            expected = self._is_ordinary(count, index)
            clause = (
                f"has categories that training did not have, such as"
                f" {quoted([self._examples[index]])}, in {count:,} of {self._rows:,} rows."
            )
            if OTHER not in column.categories:
                yield column.name, clause, expected

    def stuck_columns(self) -> Iterator[tuple[str, str, bool]]:
        """A column, a clause about it, and whether a whole table may rightly share its value.

        That holds for a branch, a weekday or a day's exchange rate, whose values repeat.
        """
        for index, profile in enumerate(self._profiles):
            column, filled = self._columns[index], self._rows - int(self._blank[index])
            if filled < MIN_ROWS or (value := self._lowest[index]) != self._highest[index]:
                continue
            if self._below[index] or self._above[index]:
                continue  # `broken_columns` tells of it.
            shown, varied = f"{value:z.12g}", profile.novelty >= VARIED_SHARE
            if isinstance(column, TextColumn):
                if value >= len(column.categories) or column.categories[int(value)] == OTHER:
                    continue  # These may be different texts.
                value, varied = column.categories[int(value)], False
                shown = quoted([value])
            # The share of the value's bin is the most that the value itself can have had.
            share = float(profile.shares_of(pd.Series([value])) @ profile.shares)
            if share < STUCK_SHARE * (1 - profile.blank) and _sure(
                filled, filled, max(share / (1 - profile.blank), FALSE_ALARM)
            ):
                clause = f"is {shown} in {self._of(filled)}, and varied in training. Is it stuck?"
                yield column.name, clause, not varied

    def broken_columns(self) -> Iterator[tuple[str, str]]:
        """A column, and a clause about it."""
        for index, text in self._lookalikes.items():
            if self._blank[index]:
                yield (
                    self._columns[index].name,
                    f"is blank in {self._of(self._blank[index])} and lacks training's category"
                    f" '{text}'. pandas reads that as blank, unless keep_default_na=False.",
                )
        for index, column in enumerate(self._profiles if self._rows >= MIN_ROWS else ()):
            blank = int(self._blank[index])
            if self._rose(blank, column.blank, min(MIN_RISE, (1 - column.blank) / 2)):
                then = f"{column.blank:.1%} of the" if column.blank else "none of the"
                yield (
                    column.name,
                    f"is blank in {self._of(blank)}, and was in {then} training rows.",
                )
            for side, count in ("below", self._below[index]), ("above", self._above[index]):
                filled = self._rows - blank
                if column.usual and count > OUTSIDE_SHARE * filled and _sure(count, filled, 0.01):
                    yield (
                        column.name,
                        f"lies far {side} its usual range in training, {column.usual[0]:,.6g} to"
                        f" {column.usual[1]:,.6g}, in {self._of(count)}. Has its unit changed?",
                    )

    def _is_ordinary(self, new_rows: int, index: int) -> bool:
        """Whether so many rows may have a new category. Format 1 has no profile to judge by."""
        if self._profile is None:
            return False
        novelty = self._profiles[index].novelty
        # Even in a table of one row, this is more likely a misspelling than a new category.
        is_mostly_new = novelty == 0 and new_rows > self._rows / 2
        return not (is_mostly_new or self._rose(new_rows, novelty, MIN_NEW_SHARE))

    def _rose(self, count: int, expected: float, min_rise: float = 0) -> bool:
        assert self._profile is not None
        rise = count / self._rows - expected
        return rise > min_rise and _far_more(count, self._rows, expected, self._profile)

    def _of(self, count: int) -> str:
        return f"{count:,} of {self._rows:,} rows"


class MatchCheck:
    """Counts the rows that find a row of each related table."""

    def __init__(self, tables: Sequence[Related]) -> None:
        self._tables, self._rows = tables, 0
        self._matched: Counter[str] = Counter()

    def add(self, features: Features) -> None:
        self._rows += len(features)
        for table in self._tables:
            counts = features.matrix[:, features.columns.names.index(table.match_feature)]
            self._matched[table.name] += int((counts > 0).sum())

    def warnings(self) -> Iterator[str]:
        rows = self._rows
        for table in self._tables if rows >= MIN_ROWS else ():
            matched, usual = self._matched[table.name], table.match_rate
            unmatched = max(1 - usual, FALSE_ALARM)
            # Where nearly every row used to match, a smaller fall is sign enough.
            floor = max(MIN_MATCH_RATIO * usual, 1 - ODDS_FACTOR * unmatched - MIN_RISE)
            if matched < floor * rows and _sure(rows - matched, rows, unmatched):
                yield (
                    f"Only {matched:,} of {rows:,} rows ({matched / rows:.1%}) have a match in"
                    f" '{table.name}', against {usual:.1%} in training. Check that the table is"
                    " whole and up to date, and that its key is written as it was."
                )


def flag_rate_warning(profile: Profile | None, flagged: int, rows: int) -> str | None:
    """`flagged` counts the flags before any budget."""
    if profile is None or (rate := profile.flag_rate) is None or rows < MIN_ROWS:
        return None
    if _far_more(flagged, rows, rate, profile) or _far_more(
        rows - flagged, rows, 1 - rate, profile
    ):
        return (
            f"The flag rate is far from training's: {flagged:,} of {rows:,} rows are worth a flag"
            f" ({flagged / rows:.2%}), against {rate:.2%} in training."
        )
    return None


def _far_more(count: int, rows: int, expected: float, profile: Profile) -> bool:
    # What training never saw may still happen about once in as many rows.
    expected, share = max(expected, 1 / (profile.rows + 1)), count / rows
    is_far = share * (1 - expected) > ODDS_FACTOR * expected * (1 - share)
    return is_far and _sure(count, rows, expected)


def _gap_lookalikes(
    schema: Schema, profiles: tuple[ColumnProfile, ...]
) -> Iterator[tuple[int, str]]:
    """The columns that had no blanks in training, but a category that pandas takes for one."""
    for index, column in enumerate(schema.features):
        if isinstance(column, TextColumn) and not (profiles and profiles[index].blank):
            yield from ((index, word) for word in _MISSING_TO_PANDAS if word in column.spellings)


def _limits(column: ColumnProfile) -> tuple[float, float]:
    """Past these, a value is far outside the usual range."""
    if column.usual is None:
        return -math.inf, math.inf
    low, high = column.usual
    margin = (high - low) / 2 or abs(high) / 2
    # Amounts in a unit 100 times as large all lie just above 0, however wide the range is.
    return (max(low / 2, low - margin) if low > 0 else low - margin), high + margin


def _sure(count: int, rows: int, expected: float) -> bool:
    """Whether chance would rarely give so many, by Chernoff's bound on the binomial tail."""
    pairs = (count, rows * expected), (rows - count, rows * (1 - expected))
    return sum(n * math.log(n / mean) for n, mean in pairs if n) > -math.log(FALSE_ALARM)
