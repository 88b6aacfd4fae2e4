from itertools import product
from math import exp, log

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from learners.boosting.helpers import STUMP, Scripted, mixed, noisy, row_numbers
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array

from adacost_bench import AdaCostMHClassifier, AdaCostMRClassifier, InputError

MH, MR = AdaCostMHClassifier, AdaCostMRClassifier
both = pytest.mark.parametrize("kind", [MH, MR])

X = noisy(60)[0]
Y = np.digitize(X[:, 0] + X[:, 1] / 2, [-0.6, 0.4])
TAGS = (X + X[:, [1, 2, 0]] / 2 > 0).astype(int)  # Some rows have no label, and some have all.
MATRIX = np.array([[0, 1, 2], [3, 0, 1], [8, 2, 0]])


def scores(kind, y=Y, cost=None, **options):
    return kind(n_estimators=4, random_state=0, **options).fit(X, y, cost).decision_function(X)


def stump_votes(has, weights):
    """The best stump for each label, voting with the Laplace estimates of its leaves."""
    votes = np.zeros(has.shape)
    for label, (y, w) in enumerate(zip(has.T, weights.T, strict=True)):
        rows = np.flatnonzero(w)
        w = w * len(rows) / w.sum()
        stump = type(STUMP)(max_depth=1).fit(X[rows], y[rows], sample_weight=w[rows])
        for leaf in (stump.apply(X) == node for node in set(stump.apply(X))):
            yes, no = w[leaf & y].sum(), w[leaf & ~y].sum()
            votes[leaf, label] = np.sign(yes - no) * (max(yes, no) + 1) / (yes + no + 2)
    return votes


def plain_mh(has, rounds):
    """Schapire and Singer's AdaBoost.MH."""
    signs, D, f = np.where(has, 1, -1), np.full(has.shape, 1 / has.size), 0
    for _ in range(rounds):
        h = stump_votes(has, D)
        alpha = np.arctanh((D * signs * h).sum())
        D = D * np.exp(-alpha * signs * h)
        D, f = D / D.sum(), f + alpha * h
    return f


def plain_mr(has, rounds):
    """Schapire and Singer's AdaBoost.MR, with a weight for every crucial pair."""
    D, f = {}, 0
    for i, row in enumerate(has):
        for wrong, right in product(np.flatnonzero(~row), np.flatnonzero(row)):
            D[i, wrong, right] = 1 / (row.sum() * (~row).sum())
    for _ in range(rounds):
        d, Z = np.zeros(has.shape), sum(D.values())
        for (i, wrong, right), weight in D.items():
            d[i, [wrong, right]] += weight / Z / 2
        h = stump_votes(has, d)
        alpha = np.arctanh((d * np.where(has, 1, -1) * h).sum())
        D = {(i, a, b): w * exp(alpha * (h[i, a] - h[i, b]) / 2) for (i, a, b), w in D.items()}
        f = f + alpha * h
    return f


@pytest.mark.parametrize(("kind", "twin"), [(MH, plain_mh), (MR, plain_mr)])
def test_equal_costs_give_adaboost(kind, twin):
    for cost in None, 5 - 5 * np.eye(3):
        assert_allclose(scores(kind, Y, cost, estimator=STUMP), twin(np.eye(3, dtype=bool)[Y], 4))
    tags = np.column_stack([TAGS, X[:, 2] < -0.5])  # So that rows differ in their number of pairs.
    assert_allclose(scores(kind, tags, estimator=STUMP), twin(tags == 1, 4))


class OneSlip(Scripted):
    """Right on every cell, but that it gives row 0 the label of row 1 as well as its own."""

    def trainer(self, matrix, columns, second):
        votes = np.where(second, 1, -1)
        votes[0] = max(votes[:2])
        return Scripted([votes, votes]).trainer(matrix, columns, second)


def two_rounds(kind):
    """Rows 0 and 1 cost 1 and row 2 costs 2. So β₊ is ¼, ¼ and 0, and row 0's β₋ is ¾."""
    model = kind(OneSlip(None), 2).fit(row_numbers(3), ["a", "b", "c"], cost=[1, 1, 2])
    return model, np.column_stack([h.D for h in model.ensemble_.hypotheses[1].each])


def test_mh_by_hand():
    model, D2 = two_rounds(MH)
    a = log(25 / 23) / 2  # r = (5 × ¼ − ¾) / 12
    right, wrong = exp(-a / 4), exp(3 * a / 4)
    weights = np.array([[right, wrong, right], [right] * 3, [2] * 3])
    assert_allclose(D2, weights / weights.sum())
    assert_allclose(model.alphas_, [a, np.arctanh((5 * right - 3 * wrong) / 4 / weights.sum())])
    assert model.training_costs_[0] == 1


def test_mr_by_hand():
    model, d2 = two_rounds(MR)
    a = log(35 / 29) / 2  # The slip is a tie, of margin 0. So r = 3 × ¼ / 8.
    x = exp(-a / 4)
    Z = 1 + 3 * x + 4
    assert_allclose(d2, np.array([[1 + x, 1, x], [x, 2 * x, x], [2, 2, 4]]) / 2 / Z)
    assert_allclose(model.alphas_, [a, np.arctanh(3 * x / 4 / Z)])
    assert_allclose(model.bounds_[0], Z)


def test_mh_reads_a_class_matrix_as_costs_by_row_and_label():
    by_row = np.array([[2, 1, 2], [3, 3, 1], [8, 2, 8]])[Y]
    assert_array_equal(scores(MH, Y, MATRIX), scores(MH, Y, by_row))


def test_mr_reads_a_class_matrix_as_costs_by_row_and_pair():
    expected = scores(MR, Y, MATRIX)
    assert_array_equal(scores(MR, Y, np.tile(MATRIX, (60, 1, 1))), expected)
    assert_array_equal(scores(MR, Y, MATRIX[Y]), expected)
    assert not np.array_equal(scores(MR, Y, MATRIX.T), expected)


@both
def test_the_forms_of_one_cost_agree(kind):
    factors = np.array([1, 2, 5])
    matrix, expected = factors[:, None] * (1 - np.eye(3)), scores(kind, Y, factors[Y])
    for cost in {0: 1, 1: 2, 2: 5}, matrix, matrix + np.array([[7], [0], [3]]):
        assert_array_equal(scores(kind, Y, cost), expected)
    assert not np.array_equal(scores(kind), expected)


@both
def test_text_labels_in_any_order_with_labelled_costs(kind):
    names = np.array(["low", "mid", "high"])
    model = kind(n_estimators=4, random_state=0)
    expected = names[model.fit(X, Y, MATRIX).predict(X)]
    matrix = pd.DataFrame(MATRIX, names, names)
    wider = matrix.reindex(index=[*names, "absent"], columns=["absent", *names], fill_value=1)
    for cost in matrix, wider:
        assert_array_equal(model.fit(X, names[Y], cost).predict(X), expected)
    by_row = pd.DataFrame(MATRIX[Y] + 1, columns=names)
    assert_allclose(scores(kind, names[Y], by_row), scores(kind, Y, MATRIX[Y] + 1)[:, [2, 0, 1]])


@both
def test_as_many_rows_as_classes_needs_a_labelled_matrix(kind):
    with pytest.raises(InputError, match="DataFrame"):
        kind().fit(X[:3], [2, 0, 1], MATRIX)
    labelled = kind(n_estimators=2, random_state=0).fit(X[:3], [2, 0, 1], pd.DataFrame(MATRIX))
    assert labelled.bounds_[0] <= {MH: 30, MR: 17}[kind]


@both
def test_many_labels(kind):
    model = kind(n_estimators=10, random_state=0).fit(X, TAGS)
    assert (model.predict(X) == TAGS).mean() > 0.8
    assert_array_equal(scores(kind, csr_array(TAGS)), scores(kind, TAGS))
    named, factors = pd.DataFrame(TAGS, columns=["x", "b", "a"]), np.array([1, 2, 5])
    by_row = np.tile(factors, (60, 1)) if kind is MH else np.tile(factors[:, None], (60, 1, 3))
    assert_array_equal(scores(kind, named, {"a": 5, "b": 2, "x": 1}), scores(kind, TAGS, by_row))


@both
@given(st.integers(0, 2**32 - 1), st.sampled_from(["estimate", "search"]))
def test_the_bound_covers_the_cost_of_the_predictions(kind, seed, rule):
    matrix = np.random.default_rng(seed).lognormal(size=(3, 3)) * (1 - np.eye(3))
    model = kind(n_estimators=4, alpha=rule, random_state=seed).fit(X, Y, matrix)
    d = matrix[Y].sum() + (kind is MH) * matrix[Y].max(axis=1).sum()
    costs = [matrix[Y, predicted].sum() for predicted in model.staged_predict(X)]
    assert_allclose(model.bounds_, d * np.cumprod(model.z_))
    assert (costs <= model.training_costs_ + 1e-9).all()
    assert (model.training_costs_ <= model.bounds_).all()


@both
@pytest.mark.parametrize("learner", [None, STUMP])
def test_rows_of_cost_0_reach_nothing(kind, learner):
    frame, cost = mixed(60)[0], np.arange(60) % 4
    model, kept = kind(learner, 3, random_state=0), cost > 0
    expected = model.fit(frame[kept], Y[kept], cost[kept]).decision_function(frame)
    assert_array_equal(model.fit(frame, Y, cost).decision_function(frame), expected)


def test_a_label_that_costs_nothing_is_never_given():
    model = MH(n_estimators=3, random_state=0).fit(X, TAGS, {0: 1, 1: 0, 2: 1})
    assert model.predict(X).any(axis=0).tolist() == [True, False, True]


@both
def test_500_rounds_with_extreme_costs_stay_finite(kind):
    model = kind(None, 500, "search", random_state=0).fit(X, Y, np.resize([0, 1, 1e9], 60))
    assert np.isfinite([*model.bounds_, *model.decision_function(X).ravel()]).all()


@both
def test_one_class(kind):
    assert set(kind(n_estimators=2).fit(X, ["only"] * 60).predict(X)) == {"only"}


@both
def test_a_tie_goes_to_the_class_of_greatest_total_cost(kind):
    for winner in range(3):
        model = kind(Scripted([[1, 1, 1]]), 1).fit(row_numbers(3), [0, 1, 2], 1 + np.eye(3)[winner])
        assert model.predict([[0]]) == winner


@both
@pytest.mark.parametrize(
    ("y", "cost", "message"),
    [
        (Y, np.ones((4, 4)), "for 60 rows and 3 classes"),
        (Y, -MATRIX, "negative"),
        (Y, np.zeros(60), "nothing to learn"),
        (Y, {0: 1}, r"labels \[1, 2\]"),
        (2 * TAGS, None, "indicator matrix"),
        (TAGS[1:], None, "60 rows"),
    ],
)
def test_bad_input_names_its_cause(kind, y, cost, message):
    with pytest.raises(InputError, match=message):
        kind().fit(X, y, cost)
