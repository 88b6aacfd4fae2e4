import numpy as np
import pytest
from scipy.special import expit, logit
from sklearn.naive_bayes import GaussianNB

from adacost_bench import AdditiveClassifier, MinimumRiskClassifier
from adacost_bench.learners.calibration import Sigmoid


def scored_rows(rows):
    random = np.random.default_rng(0)
    scores = random.normal(size=rows)
    return scores, random.random(rows) < expit(2 * scores - 1)


@pytest.mark.parametrize("scale", [1e-300, 1, 1e300])
def test_it_finds_the_line_that_made_the_labels(scale):
    scores, y = scored_rows(20_000)
    sigmoid = Sigmoid.fit(scores * scale, y)
    assert (sigmoid.slope * scale, sigmoid.intercept) == pytest.approx((2, -1), abs=0.06)


def test_a_weight_counts_as_that_many_rows():
    (scores, y), times = scored_rows(200), np.arange(200) % 4
    weighted, repeated = (
        Sigmoid.fit(scores, y, times),
        Sigmoid.fit(*map(np.repeat, (scores, y), [times] * 2)),
    )
    assert vars(weighted) == pytest.approx(vars(repeated))


@pytest.mark.parametrize("wild", [-1e300, -1e8, 1e8, 1e300])
def test_one_wild_score_hardly_moves_the_line(wild):
    scores, y = scored_rows(1000)
    found = Sigmoid.fit(np.r_[scores, wild], np.r_[y, True])
    assert found.slope == pytest.approx(Sigmoid.fit(scores, y).slope, rel=0.15)


def test_one_wild_score_among_equal_ones_hardly_moves_the_line():
    scores, y = np.repeat([0.0, 1.0, -1e9], [2000, 20, 1]), np.arange(2021) % 2 == 0
    y[2000:] = True
    assert Sigmoid.fit(scores, y).probability(np.ones(1)) > 0.6


def test_separable_scores_get_platts_targets():
    sigmoid = Sigmoid.fit(np.array([-1.0] * 8 + [1.0] * 3), np.arange(11) >= 8)
    assert sigmoid.probability(np.array([-1.0, 1.0])) == pytest.approx([1 / 10, 4 / 5], abs=1e-4)


def test_scores_that_point_the_wrong_way_give_the_base_rate():
    sigmoid = Sigmoid.fit(np.array([1.0, 1, 0, 0]), np.array([False, False, True, True]))
    assert sigmoid == Sigmoid(0.0, logit(0.5))


@pytest.mark.parametrize("model", [MinimumRiskClassifier(GaussianNB()), AdditiveClassifier()])
@pytest.mark.parametrize(("positives", "groups"), [(1, None), (5, np.arange(20) // 5)])
def test_a_fit_that_can_hold_out_no_positive_says_it_is_not_calibrated(model, positives, groups):
    rows = np.arange(20)
    with pytest.warns(UserWarning, match="calibration is skipped"):
        model.fit(rows[:, None], rows < positives, groups=groups)
