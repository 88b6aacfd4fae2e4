import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scorers.made_up import table
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

from adacost_bench.learners import standard
from adacost_bench.learners.boosting import AdaBoostClassifier
from adacost_bench.learners.freezing import scorer_of
from adacost_bench.learners.preparation import Preparation, seeded
from adacost_bench.learners.ripper import RipperClassifier
from adacost_bench.scorers.calibrated import Calibrated
from adacost_bench.scorers.rules import AT_LEAST, AT_MOST, RuleList
from adacost_bench.tables.features import Features

LEARNERS = [
    RipperClassifier(),
    AdaBoostClassifier(n_estimators=4),
    AdaBoostClassifier(DecisionTreeClassifier(max_depth=1), 4),
    AdaBoostClassifier(standard.logistic(), 2),
    RandomForestClassifier(8),
    HistGradientBoostingClassifier(max_iter=8),
    standard.logistic(),
    GaussianNB(),
]


def fitted_scorer(learner, X, y):
    preparation = Preparation.learn(learner, X)
    return scorer_of(seeded(learner, 0).fit(preparation.apply(X), y), preparation)


@pytest.fixture(scope="module")
def blend():
    members = tuple(fitted_scorer(learner, *table()) for learner in LEARNERS)
    return Calibrated(members, tuple(np.linspace(0.01, 0.1, len(members))), -0.3)


NUMBER = st.floats(-50, 500) | st.just(np.nan)
ROW = st.tuples(NUMBER, st.sampled_from(["web", "store", "phone", None]), NUMBER, NUMBER)


@settings(max_examples=25, deadline=None)
@given(rows=st.lists(ROW, min_size=1, max_size=5))
def test_a_blend_adds_up_to_its_log_odds_and_a_row_ignores_its_neighbours(blend, rows):
    frame = pd.DataFrame(rows, columns=["amount", "shop", "km", "noise"]).astype({"shop": "str"})
    together, alone = Features.of(frame), Features.of(frame[:1])
    found, scores = blend.contributions(together), blend.scores(together)
    assert_allclose(1 / (1 + np.exp(-found.totals())), scores, rtol=1e-9)
    assert_array_equal(blend.scores(alone), scores[:1])
    for names, values in blend.contributions(alone).terms.items():
        assert_allclose(values, found.terms[names][:1], atol=1e-9)


def leading_causes(learner, X, y):
    terms = fitted_scorer(learner, X, y).contributions(Features.of(X)).terms
    return pd.DataFrame({name: values for (name,), values in terms.items()})[y].idxmax(axis=1)


@pytest.mark.parametrize("learner", LEARNERS, ids=lambda it: type(it).__name__)
@pytest.mark.parametrize("cause", ["km", "shop"])
def test_a_planted_cause_leads(learner, cause):
    X, _ = table(300)
    y = (X.km > 0.8 if cause == "km" else X.shop == "store").to_numpy()
    assert (leading_causes(learner, X, y) == cause).mean() > 0.9


def test_the_mark_of_a_gap_counts_for_its_column():
    X, _ = table(300)
    assert set(leading_causes(standard.logistic(), X, X.amount.isna().to_numpy())) == {"amount"}


def test_a_row_that_meets_no_rule_has_a_cause_too():
    """Positives are the greater class here, so RIPPER's rules speak against them."""
    X, _ = table(300)
    assert set(leading_causes(RipperClassifier(), X, (X.km < 0.8).to_numpy())) == {"km"}


def test_a_rules_vote_is_shared_among_its_columns():
    # a >= 1 and a <= 5 and b >= 1 -> 0.8; c >= 1 -> 0.6; otherwise -0.9. The mean vote is -0.5.
    operators = np.array([AT_LEAST, AT_MOST, AT_LEAST, AT_LEAST])
    tests = np.array([0, 0, 1, 2]), operators, np.array([1.0, 5, 1, 1]), np.array([0, 3, 4])
    rules = RuleList(*tests, np.array([0.8, 0.6, -0.9]), np.array([4.0, 4, 24]))
    rows = pd.DataFrame([[2, 2, 2], [0, 0, 2], [2, np.nan, 0]], columns=list("abc"))
    found = rules.contributions(Features.of(rows))
    assert found.baseline == pytest.approx(-0.5)
    assert_allclose(pd.DataFrame(found.terms), [[0.65, 0.65, 0], [0, 0, 1.1], [0, -0.2, -0.2]])
