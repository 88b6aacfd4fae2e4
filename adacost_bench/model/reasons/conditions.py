"""One rule, with its tests on each column merged, and its conditions in words."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf, nextafter
from typing import Self

import numpy as np

from adacost_bench.base.arrays import BoolArray, Floats
from adacost_bench.scorers.rules import AT_LEAST, AT_MOST, RuleList
from adacost_bench.tables.features import Columns

# From a row and a feature to its value in plain words, if the model worked that feature out.
Describe = Callable[[int, str], str | None]

OTHERWISE = "no other rule applies"


@dataclass(frozen=True)
class Rule:
    """One range for each column that it tests, so that equal rules of any round are equal."""

    ranges: tuple[tuple[int, float, float], ...]  # Column, least value and greatest value.
    flags: bool

    @classmethod
    def of(cls, rules: RuleList, index: int, flags: bool) -> Self:
        ranges: dict[int, tuple[float, float]] = {}
        for test in range(*rules.first_test[index : index + 2]) if index < len(rules) else ():
            column, value = int(rules.column[test]), float(rules.value[test])
            low, high = ranges.get(column, (-inf, inf))
            ranges[column] = (
                low if rules.operator[test] == AT_MOST else max(low, value),
                high if rules.operator[test] == AT_LEAST else min(high, value),
            )
        return cls(tuple((column, *ranges[column]) for column in sorted(ranges)), flags)

    @property
    def pattern(self) -> tuple[tuple[int, float | tuple[bool, bool]], ...]:
        """What is left when the limits of its ranges do not count."""
        return tuple(
            (column, low if low == high else (low > -inf, high < inf))
            for column, low, high in self.ranges
        )

    def matches(self, matrix: Floats) -> BoolArray:
        found = np.ones(len(matrix), bool)
        for column, low, high in self.ranges:
            found &= (matrix[:, column] >= low) & (matrix[:, column] <= high)
        return found

    def words(self, columns: Columns) -> str:
        return " and ".join(range_in_words(columns, *limits) for limits in self.ranges) or OTHERWISE


def range_in_words(columns: Columns, column: int, low: float, high: float) -> str:
    name, categories = columns.names[column], columns.categories[column]
    if low == high:
        return f"{name} = {with_every_digit(low) if categories is None else categories[int(low)]}"
    if low == -inf:
        return f"{name} {' '.join(_limit(high, '<', inf))}"
    if high == inf:
        known = nextafter(low, -inf) == -inf
        return f"{name} is known" if known else f"{name} {' '.join(_limit(low, '>', -inf))}"
    sign, least = _limit(low, "<", -inf)
    return f"{least} {sign} {name} {' '.join(_limit(high, '<', inf))}"


def _limit(value: float, sign: str, outwards: float) -> tuple[str, str]:
    """ "Above 5" is stored as "at least the next number after 5"."""
    beyond = nextafter(value, outwards)
    if len(repr(beyond)) + 2 < len(repr(value)):
        return sign, with_every_digit(beyond)
    return f"{sign}=", with_every_digit(value)


def with_every_digit(value: float) -> str:
    """A rounded limit would pick other rows."""
    return repr(value + 0.0).removesuffix(".0")
