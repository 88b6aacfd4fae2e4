import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from adacost_bench.costs import CostTable
from adacost_bench.costs.cheapest import never_cheapest, probability_range


def table(*rows, classes="np"):
    """Each row gives every action's costs, by class."""
    values = np.array([list(row.values()) for row in rows], float).transpose(0, 2, 1)
    return CostTable(tuple(classes), tuple(rows[0]), values)


def test_the_ranges_by_hand():
    costs = table({"pass": (0, 100), "review": (5, 5), "block": (20, 0)})
    ranges = np.ravel([probability_range(costs.values, action) for action in range(3)])
    assert ranges == pytest.approx([0, 0.05, 0.05, 0.75, 0.75, 1])


@given(arrays(float, (1, 2, 4), elements=st.integers(-3, 6)))
def test_a_range_holds_the_probabilities_at_which_its_action_is_chosen(values):
    probabilities = (np.arange(200) + 2**-0.5) / 200  # None of them is on a boundary.
    chosen = CostTable(("n", "p"), tuple("abcd"), values).least_expected(probabilities)
    for action in range(4):
        low, high = probability_range(values, action)
        assert ((low < probabilities) & (probabilities < high) == (chosen == action)).all()


@pytest.mark.parametrize(("hedge", "never"), [(4.9, ()), (5, ("hedge",)), (5.1, ("hedge",))])
def test_an_action_can_lose_to_two_others_that_each_beat_it_only_in_part(hedge, never):
    assert never_cheapest(table({"a": (0, 10), "b": (10, 0), "hedge": (hedge, hedge)})) == never


@pytest.mark.parametrize(("hedge", "never"), [(5.9, ()), (6, ("hedge",)), (10, ("hedge",))])
def test_with_many_classes_an_action_may_pay_only_in_doubt(hedge, never):
    costs = {"a": (0, 9, 9), "b": (9, 0, 9), "c": (9, 9, 0), "hedge": (hedge,) * 3}
    assert never_cheapest(table(costs, classes="abc")) == never


def test_one_row_on_which_an_action_pays_is_enough():
    small, large = ({"pass": (0, amount), "review": (5, 5)} for amount in (4, 6))
    assert never_cheapest(table(*[small] * 20_000)) == ("review",)
    assert never_cheapest(table(*[small] * 20_000, large)) == ()
