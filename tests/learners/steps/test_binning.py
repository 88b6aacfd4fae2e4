import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from adacost_bench.learners.steps.binning import category_bins, coarser, number_bins
from adacost_bench.tables.features import OTHER


def bins_of(values, max_bins=16):
    return number_bins(0, np.array(values, dtype=float), np.ones(len(values)), max_bins)


def test_edges_are_round_numbers_between_the_values():
    bins = bins_of([1, 2, 2, 17.3219, 1e8, np.nan])
    assert bins.edges.tolist() == [1.5, 10, 5e7]
    assert bins.of(np.array([np.nan, -1e300, 1.5, 1.51, 1e300])).tolist() == [0, 1, 1, 2, 4]


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=16))
def test_a_few_values_of_any_size_get_a_bin_each(values):
    ranks = np.unique(values, return_inverse=True)[1]
    assert_array_equal(bins_of(values).of(np.array(values)), ranks + 1)


@given(st.lists(st.integers(1, 200), min_size=1, max_size=40), st.integers(2, 20))
def test_there_are_never_more_bins_than_allowed(counts, max_bins):
    bins = bins_of(np.repeat(np.arange(len(counts)), np.square(counts) // 100 + 1), max_bins)
    assert min(len(counts), 2) <= len(bins.edges) + 1 <= max_bins


def test_a_common_value_gets_a_bin_to_itself_and_the_tails_get_narrow_ones():
    values = np.r_[np.zeros(3000), np.arange(-500, 501)]
    places = bins_of(values).of(values)
    assert set(values[places == places[0]]) == {0}
    assert 0 < (places == places.max()).sum() < 1000 / 16 / 3


def test_rare_and_unseen_categories_share_a_bin():
    codes = np.array([0, 0, 0, 1, 2, 2, 2, 3, 3, 3, np.nan])
    bins = category_bins(0, codes, np.ones(11), ("a", "b", "c", OTHER))
    assert bins.of(np.array([np.nan, -1, 0, 1, 2, 3, 7])).tolist() == [0, 1, 2, 1, 3, 1, 1]


def test_coarse_bins_are_unions_of_fine_ones():
    values = np.r_[np.nan, np.random.default_rng(0).integers(0, 90, 900)]
    for fine in (
        bins_of(values, 64),
        category_bins(0, values, np.ones(901), tuple(map(str, range(90)))),
    ):
        coarse, merged = coarser(fine, np.bincount(fine.of(values)).astype(float), 8)
        assert coarse.size == 9
        assert_array_equal(merged[fine.of(values)], coarse.of(values))
