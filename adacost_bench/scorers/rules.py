"""Rules in order, of which the first that matches a row decides it."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from adacost_bench.base.arrays import Floats
from adacost_bench.base.compiled import scoring_kernel
from adacost_bench.base.stored import are_indices, require, stored
from adacost_bench.scorers.base import Contributions, Scorer
from adacost_bench.tables.features import Columns, Features

Ints = NDArray[np.int64]

EQUAL, AT_MOST, AT_LEAST = 0, 1, 2
_SYMBOLS = {EQUAL: "=", AT_MOST: "<=", AT_LEAST: ">="}
_BLOCK = 1024  # Rows at a time: few enough to stay in the cache from one rule to the next.


@stored("rule-list")
@dataclass(frozen=True, eq=False)
class RuleList(Scorer):
    """Rules in order. The first that matches a row decides it, and otherwise the default does."""

    # One entry a test:
    column: Ints
    operator: Ints
    value: Floats  # A number, or a category's code.
    # Rule r has the tests from first_test[r] to first_test[r + 1].
    first_test: Ints
    # One entry a rule, and a last one for the default:
    vote: Floats  # The Laplace confidence: positive for the second class, negative for the first.
    cover: Floats  # The training weight that it is first to match; a typical row weighs 1.

    def __post_init__(self) -> None:
        tests, starts = len(self.column), self.first_test
        require(
            self.column.shape == self.operator.shape == self.value.shape == (tests,)
            and self.vote.shape == self.cover.shape == starts.shape != (0,)
            and (self.column >= 0).all()
            and are_indices(self.operator, AT_LEAST + 1)
            and are_indices(starts, tests + 1)
            and (np.diff(starts) >= 0).all()
            and np.isfinite(self.vote).all(),
            "a rule list points outside its tests",
        )

    def __len__(self) -> int:
        return len(self.first_test) - 1

    def first_matches(self, matrix: Floats) -> Ints:
        """For each row of `Columns.encode`'s matrix, the index of the rule that decides it."""
        require(self._width <= matrix.shape[1], "a rule points outside the columns")
        by_column = np.ascontiguousarray(matrix.T)
        return _first_matches(by_column, self.column, *self._ranges, self.first_test)

    def votes(self, matrix: Floats) -> Floats:
        return self.vote[self.first_matches(matrix)]

    def scores(self, features: Features) -> Floats:
        return self.votes(features.matrix)

    def used_columns(self) -> set[int]:
        return set(self.column.tolist())

    def negated(self) -> Self:
        return replace(self, vote=-self.vote)

    def contributions(self, features: Features) -> Contributions:
        """The baseline is the mean vote in training. The rest of a row's vote is shared equally
        among the columns of its rule or, if no rule matches, among the tests that it failed.
        """
        matrix, deciding = features.matrix, self.first_matches(features.matrix)
        baseline = np.average(self.vote, weights=self.cover if self.cover.any() else None)
        shares, unmatched = np.zeros(matrix.shape), np.flatnonzero(deciding == len(self))
        low, high = self._ranges
        for rule in range(len(self)):
            tests = slice(self.first_test[rule], self.first_test[rule + 1])
            columns = np.unique(self.column[tests])
            shares[np.ix_(deciding == rule, columns)] = 1 / max(len(columns), 1)
            values = matrix[np.ix_(unmatched, self.column[tests])]
            failed = ~((values >= low[tests]) & (values <= high[tests]))
            blame = failed / (failed.sum(axis=1, keepdims=True) * len(self))
            for column, share in zip(self.column[tests], blame.T, strict=True):
                shares[unmatched, column] += share
        shares *= (self.vote[deciding] - baseline)[:, None]
        return Contributions.by_column(baseline, shares, features)

    def conditions(self, rule: int, columns: Columns) -> list[str]:
        """A rule's tests in words, such as "amount >= 250"."""
        words = []
        for test in range(self.first_test[rule], self.first_test[rule + 1]):
            column, value = self.column[test], self.value[test]
            categories = columns.categories[column]
            if categories is None:
                words.append(f"{columns.names[column]} {_bound(self.operator[test], value)}")
            else:
                words.append(f"{columns.names[column]} = {categories[int(value)]}")
        return words

    @cached_property
    def _width(self) -> int:
        return int(self.column.max(initial=-1)) + 1

    @cached_property
    def _ranges(self) -> tuple[Floats, Floats]:
        """The least and the greatest value that pass each test."""
        return (
            np.where(self.operator == AT_MOST, -np.inf, self.value),
            np.where(self.operator == AT_LEAST, np.inf, self.value),
        )


def _bound(operator: int, value: float) -> str:
    """With every digit that is needed to pick the same rows."""
    value, below = float(value), math.nextafter(value, -math.inf)
    if operator == AT_LEAST and value and float(f"{below:.15g}") == below:
        return f"> {below:.15g}"  # Shorter than the value itself, which is the next float up.
    return f"{_SYMBOLS[operator]} {repr(value).removesuffix('.0')}"


@scoring_kernel(lambda by_column, column, *_: (by_column.shape[1] + 2) * len(column))
def _first_matches(
    by_column: Floats, column: Ints, low: Floats, high: Floats, first_test: Ints
) -> Ints:
    rules = len(first_test) - 1
    first = np.full(by_column.shape[1], rules)
    matches = np.empty(_BLOCK, np.int64)
    for start in range(0, len(first), _BLOCK):
        block = first[start : start + _BLOCK]
        for rule in range(rules):
            matches[:] = rule
            for test in range(first_test[rule], first_test[rule + 1]):
                values, lowest_value, highest_value = (
                    by_column[column[test], start:],
                    low[test],
                    high[test],
                )
                for row in range(len(block)):  # No branches, and NaN fails both comparisons.
                    passes = (values[row] >= lowest_value) & (values[row] <= highest_value)
                    matches[row] = matches[row] if passes else rules
            for row in range(len(block)):
                block[row] = min(block[row], matches[row])
    return first
