"""Why a model of rules flagged a row.

RIPPER writes rules for the lighter class. Where frauds outweigh the rest in money, all its rules
are for passing, and the reason for a flag is what kept the row out of them.
"""

from collections import defaultdict
from math import inf, isnan, nextafter

import numpy as np

from adacost_bench.base.arrays import Floats, Indices
from adacost_bench.model.reasons.conditions import OTHERWISE, Describe, range_in_words
from adacost_bench.model.reasons.rulebook import Rulebook
from adacost_bench.tables.features import UNSEEN, Features

NO_RULE = "no rule; flagged for its costs"

_MAX_OBSTACLES = 3
_CELLS = 2_000_000  # Rows times rules at a time.


class RuleReasons:
    def __init__(self, rulebook: Rulebook) -> None:
        self.book = rulebook
        columns = rulebook.columns
        self.conditions = [
            [(columns.names[test[0]], range_in_words(columns, *test)) for test in rule.ranges]
            for rule in rulebook.distinct
        ]
        self.weights = np.zeros(len(rulebook.distinct))  # Of each rule for passing.
        for voter in rulebook.voters:
            np.add.at(self.weights, voter.indices, np.maximum(-voter.votes, 0) * voter.rules.cover)
        tests = defaultdict(list)
        for index, rule in enumerate(rulebook.distinct):
            for column, low, high in () if rule.flags else rule.ranges:
                tests[column].append((index, low, high))
        # For each column: the rules for passing that test it, and their least and greatest values.
        self.tests = {
            column: tuple(map(np.array, zip(*own, strict=True))) for column, own in tests.items()
        }

    def of(self, flagged: Features, describe: Describe) -> list[str]:
        matrix, size = flagged.encoded(self.book.columns), _CELLS // len(self.conditions) + 1
        blocks = np.split(np.arange(len(matrix)), range(size, len(matrix), size))
        return [text for rows in blocks for text in self._of_flagged(matrix[rows], rows, describe)]

    def _of_flagged(self, matrix: Floats, rows: Indices, describe: Describe) -> np.ndarray:
        """The rule with the most votes for a flag, or else what a default's vote was owed to."""
        votes, by_default = (
            np.zeros((len(matrix), len(self.conditions))),
            np.zeros(len(matrix), bool),
        )
        for voter in self.book.voters:
            deciding = voter.rules.first_matches(matrix)
            cast, default = np.maximum(voter.votes[deciding], 0), deciding == len(voter.rules)
            votes[np.arange(len(matrix)), voter.indices[deciding]] += cast * ~default
            by_default |= default & (cast > 0)
        ruled = votes.any(axis=1)
        leading = zip(votes.argmax(axis=1).tolist(), rows.tolist(), strict=True)
        reasons = np.array([self._rule(rule, row, describe) for rule, row in leading], object)
        reasons[~ruled] = NO_RULE
        if self.tests and (rest := by_default & ~ruled).any():
            reasons[rest] = self._obstacles(matrix[rest], rows[rest], describe)
        return reasons

    def _rule(self, index: int, row: int, describe: Describe) -> str:
        conditions = (describe(row, name) or words for name, words in self.conditions[index])
        return " and ".join(dict.fromkeys(conditions)) or OTHERWISE

    def _obstacles(self, matrix: Floats, given: Indices, describe: Describe) -> list[str]:
        """For each row, a few of its values that between them break the most rules for passing."""
        broken = {
            column: ~((matrix[:, [column]] >= low) & (matrix[:, [column]] <= high))
            for column, (_, low, high) in self.tests.items()
        }
        standing = np.tile(self.weights, (len(matrix), 1))
        found: list[list[str]] = [[] for _ in matrix]
        for _ in range(_MAX_OBSTACLES):
            gains = np.array(
                [
                    (standing[:, indices] * broken[column]).sum(axis=1)
                    for column, (indices, _, _) in self.tests.items()
                ]
            )
            best = np.where(gains.any(axis=0), gains.argmax(axis=0), -1)
            for index, (column, (indices, low, high)) in enumerate(self.tests.items()):
                rows = np.flatnonzero(best == index)
                values, cells = matrix[rows, column, None], np.ix_(rows, indices)
                newly = broken[column][rows] & (standing[cells] > 0)
                # A value is called too high or too low, whichever breaks more, and never both.
                over = (values > high) & (self.book.columns.categories[column] is None)
                too_high = (standing[cells] * newly * np.where(over, 1, -1)).sum(axis=1) > 0
                newly &= over == too_high[:, None]
                above = np.where(newly & over, high, -inf).max(axis=1)
                below = np.where(newly & ~over, low, inf).min(axis=1)
                standing[cells] *= ~newly
                for row, *limits in zip(rows, above.tolist(), below.tolist(), strict=True):
                    found[row].append(
                        describe(given[row], self.book.columns.names[column])
                        or self._obstacle(column, float(matrix[row, column]), *limits)
                    )
        return [" and ".join(dict.fromkeys(words)) or NO_RULE for words in found]

    def _obstacle(self, column: int, value: float, above: float, below: float) -> str:
        columns = self.book.columns
        if isnan(value):
            return f"{columns.names[column]} is missing"
        if columns.categories[column] is not None:
            new = f"{columns.names[column]} is a new category"
            return new if value == UNSEEN else range_in_words(columns, column, value, value)
        return range_in_words(columns, column, _inside(above, inf), _inside(below, -inf))


def _inside(limit: float, towards: float) -> float:
    return limit if abs(limit) == inf else nextafter(limit, towards)
