"""Each α against its Z, and the paper's bounds, on random hypotheses, data and costs."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from learners.boosting.helpers import (
    BOOSTERS,
    STUMP,
    booster,
    distributions,
    fit_script,
    noisy,
    row_numbers,
)
from numpy.testing import assert_allclose
from scipy.optimize import minimize_scalar

from adacost_bench import AdaCostClassifier
from adacost_bench.learners.boosting.alpha import slope

SEEDS = st.integers(0, 2**32 - 1)
RULES = st.sampled_from(["estimate", "search"])
NEGATIVES = st.sampled_from(["skip", "reverse"])
STARTS = st.sampled_from(["costs", "uniform"])
LEARNERS = st.sampled_from([None, STUMP])
SLACK = 1 + 1e-9

# Z(α) is Σ D × outside × exp(−α × inside × m). Each gives the two, from c, m and y.
FACTORS = {
    "adaboost": lambda c, m, y: (1, 1),
    "adacost": lambda c, m, y: (1, np.where(m > 0, 0.5 - 0.5 * c, 0.5 + 0.5 * c)),
    "adacost-outside": lambda c, m, y: (c, 1),
    "adacost-plain-alpha": lambda c, m, y: FACTORS["adacost"](c, m, y),
    "adauboost": lambda c, m, y: (1, np.where(y, 1, c[~y].mean() / c[y].mean())),
    "ting-zheng-vote": lambda c, m, y: (1, 1),
    "ting-zheng-weights": lambda c, m, y: (1, 1),
    "csb2": lambda c, m, y: (1, 1),
    "adac1": lambda c, m, y: (1, c),
    "adac2": lambda c, m, y: (c, 1),
    "adac3": lambda c, m, y: (c, c),
}


def random_script(seed, rounds=5, rows=60):
    """Margins of good and bad hypotheses, labels, and costs that are higher for positives."""
    random = np.random.default_rng(seed)
    y = np.arange(rows) % 4 == 0
    right = random.random((rounds, rows)) < random.choice([0.3, 0.8, 0.9], (rounds, 1))
    right[:, 1:3] = True, False
    margins = np.where(right, 1, -1) * random.uniform(0.5, 1, (rounds, rows))
    return margins, y, random.uniform(1, 3, rows) + y * random.uniform(2, 8, rows)


def least(function):
    found = minimize_scalar(function, bounds=(-10, 10), options={"xatol": 1e-10})
    return found.x


def best_alpha(rule, weights, u):
    """`search` minimises Z, and `estimate` the chord that §2.3 lays over it."""
    if rule == "search":
        return least(lambda a: weights @ np.exp(-a * u))
    return least(lambda a: weights @ ((1 + u) / 2 * np.exp(-a) + (1 - u) / 2 * np.exp(a)))


@pytest.mark.parametrize("name", [name for name in BOOSTERS if name != "bagging"])
@given(SEEDS, RULES, NEGATIVES, STARTS)
def test_each_alpha_and_update_follows_from_z(name, seed, rule, negative, start):
    margins, y, cost = random_script(seed)
    model = booster(name, 5, alpha=rule, negative_alpha=negative, start=start)
    seen = distributions(fit_script(model, margins, y, cost))
    c, ratio = cost / cost.max(), cost / cost[~y].mean()
    assert_allclose(seen[0], c / c.sum() if start == "costs" else 1 / len(y))
    for t, m in enumerate(margins[:-1]):
        D, weight = seen[t], model.ensemble_.weights[t]
        outside, inside = FACTORS[name](c, m, y)
        expected = best_alpha(rule, D * outside, m if name == "adacost-plain-alpha" else inside * m)
        assert weight == pytest.approx(
            max(expected, 0) if negative == "skip" else expected, abs=1e-5
        )
        m = m * np.sign(weight)
        outside, inside = FACTORS[name](c, m, y)
        after = D * outside * np.exp(-abs(weight) * inside * m)
        if weight == 0:
            after = D
        elif name == "csb2":
            after[m < 0] *= ratio[m < 0]
        elif name == "ting-zheng-weights":
            after = np.where(m < 0, ratio, D * len(y)) / len(y)
        assert_allclose(seen[t + 1], after / after.sum())
        assert_allclose(model.z_[t], after.sum())


@pytest.mark.parametrize("seed", range(5))
def test_the_slope_is_summed_as_well_as_by_magnitude(seed):
    random = np.random.default_rng(seed)
    D, u = 10 ** random.uniform(-30, 0, 100_000), random.uniform(-1, 1, 100_000)
    terms = -D * u * np.exp(-0.7 * u)
    bins = np.ceil(np.log10(abs(terms))).astype(int)
    by_magnitude = np.bincount(bins - bins.min(), terms).cumsum()[-1]  # §3.1
    exact, one_rounding = math.fsum(terms), np.finfo(float).eps * math.fsum(abs(terms))
    assert abs(slope(0.7, D, u) - exact) <= max(abs(by_magnitude - exact), one_rounding)


def test_the_slope_keeps_small_terms_that_a_running_sum_loses():
    D, u = np.append(1, np.full(2**20, 1e-17)), np.ones(2**20 + 1)
    assert D.cumsum()[-1] == 1
    assert -slope(0, D, u) == pytest.approx(math.fsum(D), rel=1e-15, abs=0)


class Fit:
    """AdaCost on random rows and costs, with the paper's quantities worked out from its votes."""

    def __init__(self, seed, learner, **options):
        X, y = noisy(80, seed)
        random = np.random.default_rng(seed)
        self.cost = random.lognormal(0, random.uniform(0.3, 2), len(y))
        if seed % 2:  # Two levels put many rows at c = 1, which makes some α negative.
            self.cost = np.where(y, random.uniform(1.2, 4), 1)
        self.model = AdaCostClassifier(learner, 8, random_state=seed, **options)
        self.model.fit(X, y, cost=self.cost)
        votes = np.array([h.votes(X) for h in self.model.ensemble_.hypotheses])
        turned = np.where(self.model.ensemble_.weights < 0, -1, 1)[:, None]
        m, c = turned * votes * np.where(y, 1, -1), self.cost / self.cost.max()
        self.u = m * np.where(m > 0, 0.5 - 0.5 * c, 0.5 + 0.5 * c)
        self.lead = np.cumsum(self.model.alphas_[:, None] * self.u, axis=0)  # y f'(x)
        self.wrong = np.array([*self.model.staged_predict(X)]) != y


@given(SEEDS, LEARNERS, RULES, NEGATIVES)
def test_lemma_1(seed, learner, rule, negative):
    fit = Fit(seed, learner, alpha=rule, negative_alpha=negative)
    assert not fit.wrong[fit.lead > 0].any()


@given(SEEDS, LEARNERS, RULES, NEGATIVES, STARTS)
def test_theorem_1(seed, learner, rule, negative, start):
    fit = Fit(seed, learner, alpha=rule, negative_alpha=negative, start=start)
    d = fit.cost.sum() if start == "costs" else fit.cost.max() * len(fit.cost)
    assert_allclose(fit.model.bounds_, d * np.cumprod(fit.model.z_))
    assert (fit.wrong @ fit.cost <= fit.model.training_costs_ * SLACK).all()
    assert (fit.model.training_costs_ <= fit.model.bounds_ * SLACK).all()


@given(SEEDS, LEARNERS)
def test_corollary_1(seed, learner):
    fit = Fit(seed, learner)
    D = fit.cost * np.exp(fit.model.alphas_[:, None] * fit.u - fit.lead)
    r = np.maximum((D * fit.u).sum(axis=1) / D.sum(axis=1), 0)  # A skipped round has r = 0.
    assert_allclose(fit.model.r_, r, atol=1e-12)
    assert (fit.model.z_ <= np.sqrt(1 - r**2) * SLACK).all()
    assert (fit.wrong @ fit.cost <= fit.cost.sum() * np.cumprod(np.sqrt(1 - r**2))).all()


def test_the_random_fits_both_earn_votes_and_skip():
    alphas = np.array([Fit(seed, STUMP).model.alphas_ for seed in range(10)])
    assert 0.2 < (alphas > 0).mean() < 1


@given(SEEDS, RULES, NEGATIVES)
def test_the_bound_with_beta_outside_the_exponent(seed, rule, negative):
    margins, y, cost = random_script(seed)
    model = booster("adacost-outside", 5, alpha=rule, negative_alpha=negative)
    fit_script(model, margins, y, cost)
    beta, stages = cost / cost.max(), model.staged_predict(row_numbers(len(y)))
    for t, (D, m, predicted) in enumerate(zip(distributions(model), margins, stages, strict=True)):
        weights = D / beta ** np.count_nonzero(model.alphas_[:t])  # A skipped round applies no β.
        alpha = best_alpha(rule, weights, m)
        alpha = max(alpha, 0) if negative == "skip" else alpha
        bound = cost.sum() * model.z_[:t].prod() * (weights @ np.exp(-alpha * m))
        assert model.ensemble_.closing_weights[t] == pytest.approx(alpha, abs=1e-5)
        assert model.bounds_[t] == pytest.approx(bound, rel=1e-5)
        assert cost @ (predicted != y) <= bound * SLACK


@given(st.sampled_from(BOOSTERS), SEEDS, RULES, NEGATIVES, STARTS)
def test_every_boosters_bound_holds(name, seed, rule, negative, start):
    model = booster(name, 5, alpha=rule, negative_alpha=negative, start=start)
    fit_script(model, *random_script(seed))
    assert (model.training_costs_ <= model.bounds_ * SLACK).all()
