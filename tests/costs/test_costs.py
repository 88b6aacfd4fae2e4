import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from adacost_bench.base.errors import InputError
from adacost_bench.costs import Costs, FraudCost, MatrixCost, RatioCost

# A miss, a catch, a false alarm and a rightly authorised row.
POSITIVE, FLAGGED = np.array([True, True, False, False]), np.array([False, True, True, False])


def fraud_costs(amounts):
    return FraudCost(60).costs(pd.DataFrame({"amount": amounts}))


def test_ratio():
    model = RatioCost(5)
    costs = model.costs(pd.DataFrame())
    assert costs.losses(POSITIVE, FLAGGED).tolist() == [5, 0, 1, 0]
    assert costs.factors(POSITIVE).tolist() == [5, 5, 1, 1]
    assert model.reference_excess(costs, POSITIVE) == 12


def test_fraud_by_hand():
    costs = fraud_costs([100, 250, 80, 500])
    assert costs.losses(POSITIVE, FLAGGED).tolist() == [100, 60, 60, 0]
    assert costs.factors(POSITIVE).tolist() == [40, 190, 60, 60]
    assert FraudCost(60).reference_excess(costs, POSITIVE) == (100 + 250) - (60 + 60)


def test_an_amount_up_to_the_overhead_is_authorised_whatever_the_model_says():
    costs = fraud_costs([60, 25, 60, 0])
    assert costs.losses(POSITIVE, FLAGGED).tolist() == [60, 25, 0, 0]
    assert not costs.factors(POSITIVE).any()
    assert not costs.allow(np.ones(4, bool)).any()
    assert not costs.cheaper_to_flag(np.ones(4)).any()


@given(st.lists(st.tuples(st.integers(0, 130), st.booleans(), st.booleans()), min_size=1))
def test_the_fraud_loss_is_formula_12(rows):
    challenged = sum(flag and amount > 60 for amount, _, flag in rows)
    missed = sum(amount for amount, fraud, flag in rows if fraud and not (flag and amount > 60))
    amounts, positive, flagged = map(np.array, zip(*rows, strict=True))
    assert fraud_costs(amounts).losses(positive, flagged).sum() == missed + 60 * challenged


def test_matrix_of_numbers_and_columns():
    model = MatrixCost(fn="loan", fp="fee", tp="fee", tn=-1)
    costs = model.costs(pd.DataFrame({"loan": [10, 2, 30, 40], "fee": [1, 3, 5, 7]}))
    assert model.columns == ("loan", "fee")
    assert costs.losses(POSITIVE, FLAGGED).tolist() == [10, 3, 5, -1]
    assert costs.factors(POSITIVE).tolist() == [9, -1, 6, 8]
    assert costs.training_factors(POSITIVE).tolist() == [9, 0, 6, 8]
    assert costs[[3, 0]].losses(POSITIVE[:2], FLAGGED[:2]).tolist() == [40, 1]


def test_a_flag_pays_above_the_break_even_probability():
    chances = np.array([0.24, 0.25, 0.26])
    assert Costs(fn=3, fp=1).cheaper_to_flag(chances).tolist() == [False, False, True]
    assert fraud_costs([240] * 3).cheaper_to_flag(chances).tolist() == [False, False, True]


@pytest.mark.parametrize(
    ("fn", "fp", "cause"),
    [
        (np.nan, 1, "fn is not usable"),
        (1, [np.inf], "fp is not usable"),
        ([[1]], 1, "fn is not usable"),
        ([1, 2], [1, 2, 3], "differ in length"),
        ([1, 2], 1, "2 values for 4 rows"),
    ],
)
def test_unusable_costs_are_refused(fn, fp, cause):
    with pytest.raises(InputError, match=cause):
        Costs(fn, fp).factors(POSITIVE)
