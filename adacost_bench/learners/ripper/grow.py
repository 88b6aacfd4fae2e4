"""Growing one rule, test by test, and pruning it back."""

import numpy as np

from adacost_bench.base.compiled import kernel
from adacost_bench.learners.ripper.histograms import narrowed
from adacost_bench.learners.ripper.rowsets import (
    NEGATIVE,
    POSITIVE,
    STEP,
    Rows,
    Sample,
    plus,
    weigh,
    weight_in,
    without,
)
from adacost_bench.learners.ripper.table import BinnedTable, Rule, passing
from adacost_bench.scorers.rules import Ints

MIN_POSITIVE_WEIGHT = 1.0


@kernel
def grow(table: BinnedTable, sample: Sample, rule: Rule, rows: Rows, cells: Ints) -> Rule:
    """Add tests to a rule. `rows` are the grow rows that it covers, and `cells` their histogram."""
    while True:
        test, positive_weight = best_test(table, cells)
        if positive_weight < MIN_POSITIVE_WEIGHT:
            return rule
        rule = _extended(rule, test)
        kept = passing(table, test, rows)
        rows, cells = kept, narrowed(table, sample, cells, rows, kept)


@kernel
def best_test(table: BinnedTable, cells: Ints) -> tuple[Ints, float]:
    """The test of the largest gain and the positive weight that passes it: 0 if nothing gains."""
    positives, negatives, first_cell = cells[POSITIVE], cells[NEGATIVE], table.first_cell
    p, n = positives[: first_cell[1]].sum(), negatives[: first_cell[1]].sum()
    accuracy = (p * STEP + 1) / ((p + n) * STEP + 1)
    best, best_gain, best_p = (0, 0, 0), 0.0, 0
    if n == 0:
        return np.array(best), best_p * STEP
    for attribute in range(len(table.numeric)):
        first, missing = first_cell[attribute], first_cell[attribute + 1] - 1
        numeric, last = table.numeric[attribute], missing - first - 1
        p_above, n_above = p - positives[missing], n - negatives[missing]
        p_below = n_below = 0
        for level in range(last + 1):
            p_here, n_here = (
                positives[np.uint64(first + level)],
                negatives[np.uint64(first + level)],
            )
            p_below = p_below + p_here if numeric else p_here
            n_below = n_below + n_here if numeric else n_here
            # A test that ends on a level without positives does better by ending sooner.
            if p_here > 0:
                gain = _gain(p_below * STEP, n_below * STEP, accuracy, best_gain)
                if gain > best_gain:
                    best = (attribute, 0 if numeric else level, level)
                    best_gain, best_p = gain, p_below
                gain = _gain(p_above * STEP, n_above * STEP, accuracy, best_gain)
                if numeric and gain > best_gain:
                    best, best_gain, best_p = (attribute, level, last), gain, p_above
            p_above, n_above = p_above - p_here, n_above - n_here
    return np.array(best), best_p * STEP


@kernel
def _gain(p: float, n: float, accuracy_before: float, to_beat: float) -> float:
    """FOIL's information gain in nats, or 0 where it cannot exceed `to_beat`."""
    scale = accuracy_before * (p + n + 1)
    if p * (p + 1 - scale) <= to_beat * scale:  # As ln x <= x - 1, most tests need no logarithm.
        return 0.0
    return p * np.log((p + 1) / (p + n + 1) / accuracy_before)


@kernel
def _extended(rule: Rule, test: Ints) -> Rule:
    longer = np.empty((len(rule) + 1, 3), np.int64)
    for index in range(len(longer)):
        for part in range(3):
            longer[index, part] = rule[index, part] if index < len(rule) else test[part]
    return longer


@kernel
def prune(table: BinnedTable, sample: Sample, rule: Rule, rows: Rows, by_errors: np.bool_) -> Rule:
    """The prefix that does best on `rows`, and the shortest of equals. It may be empty.

    Best is the fewest errors (fp + fn, which differs from n - p by a constant), or else the
    highest Laplace accuracy.
    """
    passed = [rows]  # By each prefix.
    for index in range(len(rule)):
        passed.append(passing(table, rule[index], passed[-1]))
    all_positives = weight_in(sample.weights, rows, sample.spans[POSITIVE])
    p, n = weigh(sample, passed[-1])
    best, best_worth = len(rule), _worth(p, n, by_errors)
    for length in range(len(rule) - 1, -1, -1):
        # The shortest prefixes have most rows to weigh, and seldom a chance of being the best.
        if _worth(all_positives, n, by_errors) < best_worth:
            break
        p, n = plus((p, n), weigh(sample, without(passed[length], passed[length + 1])))
        if _worth(p, n, by_errors) >= best_worth:
            best, best_worth = length, _worth(p, n, by_errors)
    return rule[:best]


@kernel
def _worth(p: float, n: float, by_errors: np.bool_) -> float:
    return p - n if by_errors else (p + 1) / (p + n + 2)
