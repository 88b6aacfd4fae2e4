"""Rounds worked out on paper.

There are 18 rows in four groups: P and Q are one positive each, of cost 4; N is 14 negatives and
M is 2, of cost 1. So c is (1, 1, ¼, ¼), and D starts at (2, 2, 7, 1) / 12 by group.
The first hypothesis is wrong on M alone, the second on Q and the third on P. All vote ±1.
"""

from math import exp, log, sqrt

import numpy as np
import pytest
from learners.boosting.helpers import BOOSTERS, booster, distributions, fit_script, row_numbers

from adacost_bench import AdaBoostClassifier, AdaCostClassifier, Costs

GROUP = np.repeat([0, 1, 2, 3], [1, 1, 14, 2])
X, Y = row_numbers(18), GROUP < 2
COST = np.where(Y, 4, 1)
BUT_P, BUT_Q, BUT_N, BUT_M = (np.where(group == GROUP, -1, 1) for group in range(4))


def half_log(odds):
    return log(odds) / 2


def A(r):
    return half_log((1 + r) / (1 - r))


def shares(*weights):
    return np.array(weights) / sum(weights)


def positive_root(*coefficients):
    (root,) = (x.real for x in np.roots(coefficients) if x.imag == 0 and x.real > 0)
    return root


def by_group(model):
    return np.array([np.bincount(GROUP, D) for D in distributions(model)])


def adacost():
    """β is 0 and 1 for a right and a wrong positive, and ⅜ and ⅝ for a negative."""
    a = half_log(7 / 5)  # r = 7/12 × ⅜ − 1/12 × ⅝ = 1/6
    p, q, n, m = D = shares(2, 2, 7 * exp(-3 * a / 8), exp(5 * a / 8))
    b = A(3 / 8 * (n + m) - q)
    return a, D, b, (p, q * exp(b), n * exp(-3 * b / 8), m * exp(-3 * b / 8))


def adacost_plain_alpha():
    """Each α is half the log of the odds of being right, and only the update sees β."""
    a = half_log(11)
    p, q, n, m = D = shares(2, 2, 7 * exp(-3 * a / 8), exp(5 * a / 8))
    b = half_log((p + n + m) / q)
    return a, D, b, (p, q * exp(b), n * exp(-3 * b / 8), m * exp(-3 * b / 8))


def adauboost():
    """v = ¼. With x = exp(α/4), Z' = 0 is a polynomial."""
    x = positive_root(1, 0, -7, 0, 0, -16)
    p, q, n, m = D = shares(2 / x**4, 2 / x**4, 7 / x, x)
    z = positive_root(q, 0, 0, 0, 0, -(n + m) / 4, 0, 0, -p)
    return 4 * log(x), D, 4 * log(z), (p / z**4, q * z**4, n / z, m / z)


def adac1():
    a = half_log(35 / 13)  # r = (2 + 2 + 7/4 − 1/4) / 12
    p, q, n, m = D = shares(2 * exp(-a), 2 * exp(-a), 7 * exp(-a / 4), exp(a / 4))
    b = A(p - q + (n + m) / 4)
    return a, D, b, (p * exp(-b), q * exp(b), n * exp(-b / 4), m * exp(-b / 4))


def adac3():
    a = half_log(83 / 13)  # r = (8 + 8 + 7/4 − 1/4) / 24
    p, q, n, m = D = shares(8 * exp(-a), 8 * exp(-a), 7 * exp(-a / 4), exp(a / 4))
    b = A((p - q + (n + m) / 16) / (p + q + (n + m) / 4))
    return a, D, b, (p * exp(-b), q * exp(b), n / 4 * exp(-b / 4), m / 4 * exp(-b / 4))


# α₁, D₂, α₂ and D₃, with each D up to its scale.
WORKED = {
    "adaboost": (half_log(11), (2, 2, 7, 11), half_log(10), (2, 20, 7, 11)),
    "adacost": adacost(),
    "adacost-outside": (half_log(23), (8, 8, 7, 23), half_log(62 / 32), (32, 62, 7, 23)),
    "adacost-plain-alpha": adacost_plain_alpha(),
    "adauboost": adauboost(),
    "ting-zheng-vote": (half_log(8), (1, 1, 14, 16), half_log(31), (1, 31, 14, 16)),
    # The weights start at (3, 3, 10.5, 1.5), which add up to 18. M's become 1 each, and Q's 4.
    "ting-zheng-weights": (half_log(11), (3, 3, 10.5, 2), half_log(31 / 6), (108, 148, 378, 72)),
    "csb2": (half_log(11), (2, 2, 7, 11), half_log(10), (2, 80, 7, 11)),
    "adac1": adac1(),
    "adac2": (half_log(23), (8, 8, 7, 23), half_log(62 / 32), (32, 62, 7, 23)),
    "adac3": adac3(),
    "bagging": (1, (2, 2, 7, 1), 1, (2, 2, 7, 1)),
}


@pytest.mark.parametrize("name", BOOSTERS)
def test_two_rounds_of_every_booster_in_the_table(name):
    first, D2, second, D3 = WORKED[name]
    model = fit_script(booster(name, 3), [BUT_M, BUT_Q, BUT_P], Y, COST)
    assert model.alphas_[:2] == pytest.approx([first, second])
    assert by_group(model)[1:] == pytest.approx(np.array([shares(*D2), shares(*D3)]))


@pytest.mark.parametrize(
    ("kind", "name"), [(AdaCostClassifier, "adacost"), (AdaBoostClassifier, "adaboost")]
)
def test_the_named_classes_have_the_defaults_of_their_config_names(kind, name):
    margins = 0.9 * np.array([BUT_M, BUT_Q])  # At ±1, AdaBoost's two rules for α agree.
    ours, configured = (fit_script(it, margins, Y, COST) for it in (kind(), booster(name, 2)))
    assert ours.alphas_.tolist() == configured.alphas_.tolist()


def test_the_record_of_adaboost():
    model = fit_script(AdaBoostClassifier(), [BUT_M, BUT_Q], Y, COST)
    a, b, Z = half_log(11), half_log(10), [sqrt(11) / 6, 2 * sqrt(10) / 11]
    assert model.r_ == pytest.approx([5 / 6, 9 / 11])
    assert model.z_ == pytest.approx(Z)
    assert model.bounds_ == pytest.approx([24 * Z[0], 24 * Z[0] * Z[1]])
    assert model.training_costs_.tolist() == [2, 2]
    assert model.decision_function(X) == pytest.approx(
        np.array([a + b, a - b, -a - b, a - b])[GROUP]
    )


def test_adacost_by_search():
    # 7 × ⅜ exp(−⅜α) = ⅝ exp(⅝α), and then ⅜ (N + M) exp(−⅜α) = Q exp(α).
    a = log(21 / 5)
    _, q, n, m = shares(2, 2, 7 * exp(-3 * a / 8), exp(5 * a / 8))
    model = fit_script(booster("adacost", 2, alpha="search"), [BUT_M, BUT_Q], Y, COST)
    assert model.alphas_ == pytest.approx([a, 8 / 11 * log(3 / 8 * (n + m) / q)])


def test_confidence_sets_the_two_rules_apart():
    for rule, alpha in {"estimate": A(5 / 12), "search": log(11)}.items():
        model = fit_script(AdaBoostClassifier(alpha=rule), [BUT_M / 2], Y, COST)
        assert model.alphas_ == pytest.approx([alpha])


def test_a_uniform_start():
    model = fit_script(booster("adacost", 2, start="uniform"), [BUT_M, BUT_Q], Y, COST)
    a = A(2 / 9)  # r = (14 × ⅜ − 2 × ⅝) / 18
    D2 = shares(1, 1, 14 * exp(-3 * a / 8), 2 * exp(5 * a / 8))
    assert model.alphas_[0] == pytest.approx(a)
    assert by_group(model) == pytest.approx(np.array([shares(1, 1, 14, 2), D2]))


def test_a_given_v():
    model = fit_script(booster("adauboost", 1, v=0.5, alpha="estimate"), [BUT_M], Y, COST)
    assert model.alphas_ == pytest.approx([A((2 + 2 + 7 / 2 - 1 / 2) / 12)])


def test_skip_leaves_the_distribution_and_votes_equally_until_a_round_earns_a_vote():
    model = fit_script(AdaCostClassifier(), [BUT_N, BUT_N * BUT_P / 2, BUT_M, BUT_N], Y, COST)
    a, signs = half_log(7 / 5), np.where(Y, 1, -1)
    assert model.alphas_ == pytest.approx([0, 0, a, 0])
    assert model.r_ == pytest.approx([0, 0, 1 / 6, 0])
    assert model.z_[[0, 1, 3]].tolist() == [1, 1, 1]
    assert by_group(model)[2] == pytest.approx(shares(2, 2, 7, 1))
    margins = np.array([BUT_N, BUT_N + BUT_N * BUT_P / 2, a * BUT_M, a * BUT_M])
    assert np.array([*model.staged_decision_function(X)]) == pytest.approx(margins * signs)


def test_reverse_works_beta_out_anew():
    model = booster("adacost", 2, negative_alpha="reverse")
    fit_script(model, [BUT_N, BUT_M], Y, COST)
    a = A(1 / 3)  # r = −7/12 × ⅝ + 1/12 × ⅜. Reversed, it is right on N alone.
    assert model.alphas_[0] == pytest.approx(a)
    D2 = shares(2 * exp(a), 2 * exp(a), 7 * exp(-3 * a / 8), exp(5 * a / 8))
    assert by_group(model)[1] == pytest.approx(D2)
    assert next(model.staged_decision_function(X)) == pytest.approx(-a * BUT_N * np.where(Y, 1, -1))


def test_the_closing_alpha_of_each_stage():
    model = fit_script(booster("adacost-outside", 2), [BUT_M, BUT_Q], Y, COST)
    a, b = half_log(23), half_log(16)  # D₂ / c is (2, 2, 7, 23), so Q is 1 against 16.
    margins = np.array([half_log(11) * BUT_M, a * BUT_M + b * BUT_Q])
    assert model.alphas_ == pytest.approx([a, b])
    assert np.array([*model.staged_decision_function(X)]) * np.where(Y, 1, -1) == pytest.approx(
        margins
    )


def test_a_skipped_round_with_a_closing_alpha_still_counts_among_the_equal_votes():
    # Wrong on P and Q: two thirds of c D, but one third of D.
    model = fit_script(booster("adacost-outside", 2), [BUT_P * BUT_Q, BUT_N * BUT_P / 2], Y, COST)
    margins = np.array([half_log(2) * BUT_P * BUT_Q, BUT_P * BUT_Q + BUT_N * BUT_P / 2])
    assert np.array([*model.staged_decision_function(X)]) * np.where(Y, 1, -1) == pytest.approx(
        margins
    )


@pytest.mark.parametrize(
    ("name", "share"), [("ting-zheng-vote", log(8) / log(248)), ("csb2", log(11) / log(110))]
)
def test_deciding_by_expected_cost(name, share):
    """Only the first hypothesis flags Q and M."""
    model = fit_script(booster(name, 2), [BUT_M, BUT_Q], Y, COST)
    assert model.predict_proba(X)[:, 1] == pytest.approx(np.array([1, share, 0, share])[GROUP])
    even = (1 - share) / share
    assert (model.predict(X, Costs(fn=1.01 * even, fp=1)) == (GROUP != 2)).all()
    assert (model.predict(X, Costs(fn=0.99 * even, fp=1)) == (GROUP == 0)).all()


@pytest.mark.parametrize("rule", ["estimate", "search"])
def test_a_hypothesis_with_no_errors_gets_the_cap(rule):
    model = fit_script(AdaBoostClassifier(alpha=rule), [np.ones(18), BUT_M], Y, COST)
    assert model.alphas_ == pytest.approx([10, half_log(11)])
    assert (model.predict(X) == Y).all()


@pytest.mark.parametrize("name", ["bagging", "ting-zheng-vote"])
@pytest.mark.parametrize("y", [Y, ~Y])
def test_a_tied_vote_goes_to_the_class_of_greater_total_cost(name, y):
    for cost, winner in (COST, y[-1]), (COST**2, y[0]):
        model = fit_script(booster(name, 2), [BUT_N, BUT_N * BUT_P], y, cost)
        assert model.predict(X)[0] == winner
