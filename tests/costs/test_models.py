"""The cost models as a config asks for them, and the warnings about them."""

import numpy as np
import pandas as pd
import pytest

from adacost_bench.base.errors import InputError
from adacost_bench.costs import COST_MODELS, FraudCost, LabelledRows, MatrixCost, RatioCost
from adacost_bench.costs.checks import degenerate_cost_warning, dominant_row_warning
from adacost_bench.costs.credit import annuity

TABLE = pd.DataFrame({"a": [100.0, 200, 300, 400], "b": 1.0, "a-b": 7.0})
Y = np.array([True, False, False, False])
WEIGHTS = np.array([1.0, 3, 2, 2])


def models(name, table=TABLE, y=Y, weights=None, **keys):
    return COST_MODELS[name](**keys).models(LabelledRows(table, y, weights, "a"))


def test_a_balanced_ratio_is_that_of_the_full_stream():
    assert models("ratio", ratio="balanced") == (RatioCost(3),)
    assert models("ratio", ratio=[2, "balanced"], weights=WEIGHTS) == (RatioCost(2), RatioCost(7))
    assert models("ratio", ratio=[3, "balanced"]) == (RatioCost(3),)
    with pytest.raises(InputError, match="both positive and negative"):
        models("ratio", ratio="balanced", y=np.zeros(4, bool))


def test_a_matrix_tells_columns_from_formulas():
    (model,) = models("matrix", fn="a - b", fp="a-b", tp=2)
    costs = model.costs(TABLE)
    assert (costs.fn.tolist(), costs.fp.tolist()) == ([99, 199, 299, 399], [7] * 4)
    assert model.columns == ("a", "b", "a-b")
    assert "a missed positive a - b, a false alarm 'a-b', a flagged positive 2" in model.describe()


@pytest.mark.parametrize("overhead", [0, 10])
def test_a_refund_costs_nothing_and_is_never_flagged(overhead):
    model, table = FraudCost(overhead), pd.DataFrame({"amount": [-50.0, -50, 80]})
    costs, positive = model.costs(table), np.array([True, False, True])
    for flag in False, True:
        assert costs.losses(positive, np.full(3, flag))[:2].tolist() == [0, 0]
    assert costs.allow(np.ones(3, bool)).tolist() == [False, False, True]
    assert (model.refunds(table), model.reference_excess(costs, positive)) == (2, 80 - overhead)


def test_credit_costs_by_hand():
    # One month at 10% with free funds earns 10%. An average customer has a line of 250, and
    # loses 0.25 × 0.5 × 250 − 0.75 × 0.1 × 250 = 12.5.
    terms = {"interest": 1.2, "cost_of_funds": 0, "months": 1, "loss_given_default": 0.5}
    (model,) = models("credit", line="a", **terms)
    assert model.costs(TABLE).fn.tolist() == [50, 100, 150, 200]
    assert model.costs(TABLE).fp == pytest.approx([22.5, 32.5, 42.5, 52.5])
    assert annuity(0.12, 3) == pytest.approx(1.01**-1 + 1.01**-2 + 1.01**-3)


def test_a_rate_given_as_a_percentage_is_refused():
    with pytest.raises(ValueError, match=r"0\.0479 for 4\.79%"):
        models("credit", line="a", interest=4.79)


def test_weights_count_as_repeated_rows():
    rows = np.repeat(range(4), WEIGHTS.astype(int))
    (weighted,) = models("credit", line="a", weights=WEIGHTS)
    (repeated,) = models("credit", TABLE.take(rows), Y[rows], line="a")
    assert weighted.costs(TABLE).fp == pytest.approx(repeated.costs(TABLE).fp)
    for model in weighted, FraudCost(10, "a"):
        costs = model.costs(TABLE)
        expected = model.reference_excess(costs[rows], ~Y[rows])
        assert model.reference_excess(costs, ~Y, WEIGHTS) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (RatioCost(5), ""),
        (FraudCost(250, "a"), ""),
        (FraudCost(400, "a"), "flagging nothing is always best: no amount"),
        (MatrixCost(0, 0), "a flag changes no row's cost"),
        (MatrixCost(0, 2), "flagging nothing is always best, whatever"),
        (MatrixCost(2, 0), "flagging everything is always best"),
        (MatrixCost(-1, -1), "a wrong answer costs less than a right one in 4 of 4"),
        (MatrixCost("a", 1, tp=200), "the costs alone settle 2 of 4 rows"),
    ],
)
def test_costs_that_settle_the_answer_are_warned_of(model, words):
    warning = degenerate_cost_warning(model, TABLE)
    assert warning.startswith(words)
    assert bool(warning) == bool(words)


def test_a_row_that_holds_most_of_the_cost_is_warned_of():
    table, y = pd.DataFrame({"loan": [10.0] * 10 + [300]}), np.ones(11, bool)
    model = MatrixCost("loan", 1)
    assert dominant_row_warning(model, table, y).startswith("row 11 ('loan' is 300) holds 75%")
    assert not dominant_row_warning(model, table, y, np.array([5.0] * 10 + [1]))
    assert not dominant_row_warning(model, table, np.arange(11) < 10)
