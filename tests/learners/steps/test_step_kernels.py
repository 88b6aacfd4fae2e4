"""The step learners against slow twins that fit every member of a family to the rows."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.special import logsumexp, softmax
from scipy.stats import multivariate_normal

from adacost_bench.learners.steps import kernels, learners
from adacost_bench.scorers.bins import CategoryBins, NumberBins

seeds = given(seed=st.integers(0, 10_000))
few = settings(max_examples=10)


def rows(seed, size):
    """Each row's bin, residual and precision; then the histogram."""
    random = np.random.default_rng(seed)
    bins, precision = np.arange(30) % size, random.uniform(0.1, 1, 30)
    residual = random.normal(size=30) + random.normal(size=size)[bins]
    return (
        bins,
        residual,
        precision,
        *kernels.histogram(bins, precision * residual, precision, size),
    )


def regression(design, residual, precision, ridge):
    """The fit to each row and the log Bayes factor, with a normal prior on the coefficients."""
    noise, signal = np.diag(1 / precision), design @ design.T / ridge
    alone, together = (
        multivariate_normal(cov=it).logpdf(residual) for it in (noise, noise + signal)
    )
    return signal @ np.linalg.solve(noise + signal, residual), together - alone


def averaged(fits):
    values, evidence = map(np.array, zip(*fits, strict=True))
    return softmax(evidence) @ values, logsumexp(evidence) - np.log(len(evidence))


@few
@seeds
def test_a_histogram_sums_each_bin(seed):
    bins, residual, precision, g, h = rows(seed, 7)
    assert_allclose([g, h], [np.bincount(bins, it) for it in (precision * residual, precision)])


@few
@seeds
def test_levels_are_the_posterior_mean_over_the_ridges(seed):
    bins, residual, precision, g, h = rows(seed, 6)
    ridges, out = np.array([0.5, 4, 30]), np.empty(6)
    fit, evidence = averaged(regression(np.eye(6)[bins], residual, precision, it) for it in ridges)
    assert kernels.levels(g, h, ridges, out) == pytest.approx(evidence)
    assert_allclose(out[bins], fit)


@few
@seeds
def test_stumps_are_the_posterior_mean_over_all_cuts(seed):
    bins, residual, precision, g, h = rows(seed, 6)
    ridges, out = np.array([0.5, 16]), np.empty(6)
    stumps = [(bins > cut) - np.average(bins > cut, weights=precision) for cut in range(5)]
    fit, evidence = averaged(
        regression(stump[:, None], residual, precision, ridge)
        for stump, ridge in product(stumps, ridges)
    )
    height, of_height = regression(np.ones((30, 1)), residual, precision, ridges[0])
    assert kernels.stumps(g, h, ridges, np.full(5, -np.inf), out) == pytest.approx(
        evidence + of_height
    )
    assert_allclose(out[bins], fit + height)


@few
@seeds
@pytest.mark.parametrize("direction", [1, -1])
def test_a_step_keeps_a_constrained_curve_monotone(direction, seed):
    *_, g, h = rows(seed, 6)
    table = direction * np.array([9, 0, 0, 0.1, 0.1, 0.3])
    learner = learners.CurveLearner((NumberBins(0, np.arange(4.0), 0, 4),), direction)
    stepped = table + learner.fit(10 * g, h, table).change
    assert (direction * np.diff(stepped[1:]) > -1e-12).all()


@few
@seeds
def test_corners_are_the_weighted_mean_over_all_pairs_of_cuts(seed):
    cells, residual, precision, g, h = rows(seed, 12)
    number, category = np.divmod(cells, 3)
    fits, ridge = [], 0.5
    for a, b in product([number == 0, number == 1, np.isin(number, [1, 2])], range(3)):
        b = category == b
        design = np.column_stack([a & b, a & ~b, ~a & b, ~a & ~b]).astype(float)
        covariance = np.linalg.inv(design.T * precision @ design + ridge * np.eye(4))
        theta, contrast = covariance @ design.T @ (precision * residual), np.array([1, -1, -1, 1])
        # Savage and Dickey: the prior density of no interaction, over its posterior density.
        posterior = multivariate_normal(contrast @ theta, contrast @ covariance @ contrast)
        evidence = multivariate_normal(0, 4 / ridge).logpdf(0) - posterior.logpdf(0)
        fits.append((design @ theta, evidence))
    fit, evidence = averaged(fits)
    axes = NumberBins(0, np.arange(2.0), 0, 2), CategoryBins(1, np.array([0]))
    ours = learners.PairLearner(axes).fit_corners(g, h)
    assert ours.evidence == pytest.approx(evidence)
    assert_allclose(ours.change[cells], fit)
