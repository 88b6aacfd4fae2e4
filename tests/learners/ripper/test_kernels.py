"""Each kernel against its slow twin, or against values worked out by hand."""

from collections import Counter
from math import comb, log2

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from learners.ripper import twin
from learners.ripper.tables import Pair, random_table, rules_of
from scipy.stats import chisquare

from adacost_bench.learners.ripper import rowsets
from adacost_bench.learners.ripper.grow import grow, prune
from adacost_bench.learners.ripper.histograms import histogram, narrowed
from adacost_bench.learners.ripper.length import exception_bits, rule_bits
from adacost_bench.learners.ripper.table import category_attribute, number_attribute, passing
from adacost_bench.scorers.rules import AT_LEAST, AT_MOST, EQUAL, RuleList

NO_TESTS = np.empty((0, 3), np.int64)


@pytest.fixture(params=[*range(9), "binned"])
def pair(request):
    return Pair(
        *(random_table(2, 5001) if request.param == "binned" else random_table(request.param))
    )


def subsets(pair):
    """From no rows to all."""
    draws = np.random.default_rng(0).random((5, len(pair.matrix)))
    return draws < np.array([[0], [0.005], [0.1], [0.6], [1]])


def test_rule_bits_by_hand():
    assert rule_bits(1, 2) == pytest.approx(0.5 * (0 + 1 + 1))
    assert rule_bits(2, 8) == pytest.approx(0.5 * (1 + 2 * 2 + 6 * log2(4 / 3)))
    assert rule_bits(4, 8) == pytest.approx(0.5 * (2 + 2 * 1 + 4 + 4))
    assert rule_bits(2, 2) == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("cover", "total", "bits"),
    [
        ((3, 0), (3, 4), 3),
        ((6, 2), (6, 6), log2(13) + 2 * 3 + 6 * log2(8 / 7)),
        ((2, 2), (4, 4), log2(9) + 4 + 4),
        ((0, 0), (4, 4), log2(9) + 4 * 2 + 4 * log2(4 / 3)),
        ((4, 4), (4, 4), log2(9) + 4 * 2 + 4 * log2(4 / 3)),
        ((1, 1), (5, 5), log2(11) + 4 * log2(16 / 5) + 4 * log2(16 / 11) + 2),
    ],
)
def test_exception_bits_by_hand(cover, total, bits):
    assert exception_bits(tuple(map(float, cover)), tuple(map(float, total))) == pytest.approx(bits)


@given(st.lists(st.integers(0, 40), min_size=4, max_size=4).filter(any), st.integers(1, 30))
def test_lengths_match_the_twin(quarters, tests):
    tp, fp, fn, tn = (count / 4 for count in quarters)
    bits = exception_bits((tp, fp), (tp + fn, fp + tn))
    assert bits == pytest.approx(twin.exception_bits(tp, fp, fn, tn))
    assert rule_bits(tests, 20) == pytest.approx(twin.rule_bits(tests, 20))


def test_sets_of_rows(pair):
    other = subsets(pair)[3][::-1]
    for mask in subsets(pair):
        rows = pair.bits(mask)
        assert rowsets.count(rows) == mask.sum()
        assert rowsets.weigh(pair.sample, rows) == pair.twin.weigh(mask)
        assert (pair.mask(rowsets.both(rows, pair.bits(other))) == mask & other).all()
        assert (pair.mask(rowsets.without(rows, pair.bits(other))) == mask & ~other).all()


def test_a_third_has_the_nearest_whole_size_in_each_class(pair):
    for mask in subsets(pair):
        third = pair.third(mask)
        assert not (third & ~mask).any()
        for side in (pair.twin.positive, ~pair.twin.positive):
            assert (third & side).sum() == round((mask & side).sum() / 3)


@pytest.mark.parametrize("pool", [[0, 1, 2, 3, 4, 5], [0, 5, 63, 64, 130, 198, 199], [3, 70, 71]])
def test_every_third_is_equally_likely(pool):
    pair = Pair(pd.DataFrame({"x": np.zeros(210)}), np.arange(210) >= 200, np.ones(210))
    rows = pair.bits(np.isin(np.arange(210), pool))
    seen = Counter(rowsets.random_third(pair.sample, rows).tobytes() for _ in range(6000))
    assert len(seen) == comb(len(pool), round(len(pool) / 3))
    assert chisquare(list(seen.values())).pvalue > 0.001


@pytest.mark.parametrize("rows", [0, 1, 2, 300, 5000, 5001])
@pytest.mark.parametrize("digits", [1, 2, 9])
def test_levels_of_numbers(rows, digits):
    values = np.random.default_rng(rows).normal(size=rows).round(digits)
    values[2::7], values[3::4] = np.nan, 0
    attribute, known = number_attribute(values), ~np.isnan(values)
    assert list(zip(attribute.lowest, attribute.highest, strict=True)) == twin.ranges(values)
    assert (attribute.codes[~known] == len(attribute.lowest)).all()
    assert (attribute.lowest[attribute.codes[known]] <= values[known]).all()
    assert (attribute.highest[attribute.codes[known]] >= values[known]).all()
    assert attribute.possible_tests == 2 * len(set(values[known]))


def test_categories_past_the_cap_count_as_missing():
    attribute = category_attribute(np.r_[np.arange(65_537.0), 65_536, np.nan], 65_537)
    assert attribute.lowest.tolist() == [*range(65_534), 65_536]
    assert attribute.codes[-6:].tolist() == [65_533, 65_535, 65_535, 65_534, 65_534, 65_535]


def levels(pair):
    """For each column and level: the rows at it, up to it and from it."""
    for column, choices in enumerate(pair.twin.choices):
        values = pair.matrix[:, column]
        for level, choice in enumerate(choices):
            least, greatest = choice if pair.twin.numeric[column] else (choice, choice)
            yield column, level, len(choices) - 1, values <= greatest, values >= least


def test_passing(pair):
    mask = subsets(pair)[3]
    for column, level, last, up_to, onward in levels(pair):
        cases = [(level, level, up_to & onward), (0, level, up_to), (level, last, onward)]
        for low, high, expected in cases:
            rows = passing(pair.table, np.array([column, low, high]), pair.bits(mask))
            assert (pair.mask(rows) == mask & expected).all()


def test_histograms(pair):
    whole, first_cell = histogram(pair.table, pair.sample, pair.table.rows), pair.table.first_cell
    for mask in subsets(pair):
        expected = np.zeros(whole.shape)
        for column, level, _, up_to, onward in levels(pair):
            expected[:, first_cell[column] + level] = pair.twin.weigh(mask & up_to & onward)
        for column, values in enumerate(pair.matrix.T):
            expected[:, first_cell[column + 1] - 1] = pair.twin.weigh(mask & np.isnan(values))
        counted = histogram(pair.table, pair.sample, pair.bits(mask))
        subtracted = narrowed(pair.table, pair.sample, whole, pair.table.rows, pair.bits(mask))
        assert (counted * rowsets.STEP == expected).all()
        assert (subtracted == counted).all()


def test_growing_and_pruning(pair):
    for mask in subsets(pair)[:4]:
        rows = pair.bits(mask)
        cells = histogram(pair.table, pair.sample, rows)
        rule = grow(pair.table, pair.sample, NO_TESTS, rows, cells)
        assert pair.decode(rule) == pair.twin.grow([], mask)
        for by_errors in (False, True):
            pruned = prune(pair.table, pair.sample, rule, pair.bits(~mask), by_errors)
            assert pair.decode(pruned) == pair.twin.prune(pair.decode(rule), ~mask, by_errors)


@pytest.mark.parametrize("rows", [1, 1024, 2500])
def test_first_matches(rows):
    rng = np.random.default_rng(rows)
    matrix = rng.choice([-1, 0, 1, 2, np.nan], (rows, 4))
    tests = rng.integers(4, size=12), np.resize([EQUAL, AT_MOST, AT_LEAST], 12), np.arange(12.0) % 2
    rules = RuleList(*tests, np.array([0, 3, 5, 6, 10, 12]), np.ones(6), np.ones(6))
    slow = twin.Twin(matrix, [True] * 4, np.zeros(rows, bool), np.ones(rows), None)
    matches = [slow.covers(rule) for rule in [*rules_of(rules), []]]
    assert (rules.first_matches(matrix) == np.argmax(matches, axis=0)).all()
