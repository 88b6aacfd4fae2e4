"""A scorer gives what its estimator gives, and its contributions add up."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scorers.made_up import later_rows, table
from sklearn.compose import ColumnTransformer
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import (
    ExtraTreesClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from adacost_bench.costs import Costs
from adacost_bench.learners import standard
from adacost_bench.learners.boosting import (
    AdaBoostClassifier,
    AdaCostClassifier,
    AdaCostOutside,
    BoostingClassifier,
    MinimumRiskBoostingClassifier,
)
from adacost_bench.learners.constant import ConstantFlag
from adacost_bench.learners.freezing import foreign_scorer, scorer_of
from adacost_bench.learners.preparation import Preparation, seeded
from adacost_bench.learners.ripper import RipperClassifier
from adacost_bench.scorers.foreign import ForeignScorer
from adacost_bench.tables.features import Columns, Features

X, y = table()
LATER = later_rows()
FEATURES = Features.of(LATER)
COST = np.where(y, 3.0, 1.0)

ARRAYS = {
    "tree": DecisionTreeClassifier(max_depth=4),
    "forest": RandomForestClassifier(5, min_samples_leaf=2),
    "extra-trees": ExtraTreesClassifier(3),
    "histogram": HistGradientBoostingClassifier(max_iter=5),
    "logistic": standard.logistic(),
    "scaled": make_pipeline(StandardScaler(), LogisticRegression()),
    "bare": LogisticRegression(max_iter=1000),
    "dummy": DummyClassifier(),
    "ripper": RipperClassifier(),
    "booster": AdaBoostClassifier(n_estimators=3),
    "shares": MinimumRiskBoostingClassifier(n_estimators=3),
}
FOREIGN = {
    "bayes": GaussianNB(),
    "svm": LinearSVC(),
    "scaled-tree": make_pipeline(SimpleImputer(), DecisionTreeClassifier(max_depth=2)),
    "own-columns": make_pipeline(
        ColumnTransformer([("km", SimpleImputer(), ["km"])]), LogisticRegression()
    ),
}
LEARNERS = ARRAYS | FOREIGN


def assert_adds_up(scorer, totals):
    found = scorer.contributions(FEATURES)
    assert set(found.terms) <= {(name,) for name in X}
    assert_allclose(found.baseline + sum(found.terms.values()), totals, atol=1e-9)
    return found


@pytest.mark.parametrize("name", LEARNERS)
def test_the_raw_score_of_any_classifier(name):
    preparation = Preparation.learn(LEARNERS[name], X)
    fitted = seeded(LEARNERS[name], 0).fit(preparation.apply(X), y)
    rows = preparation.apply(LATER)
    if hasattr(fitted, "decision_function"):
        expected = fitted.decision_function(rows)
    else:
        least = 1e-3 if name in ("tree", "forest", "extra-trees") else 1e-15
        expected = np.diff(np.log(fitted.predict_proba(rows) + least))[:, 0]
    scorer = scorer_of(fitted, preparation)
    assert isinstance(scorer, ForeignScorer) == (name in FOREIGN)
    assert_allclose(scorer.scores(FEATURES), expected, atol=1e-11)
    assert assert_adds_up(scorer, expected).approximate == (name in FOREIGN)


@pytest.mark.parametrize("name", LEARNERS)
def test_a_booster_on_any_learner_scores_bit_for_bit(name):
    booster = AdaCostClassifier(LEARNERS[name], 3, random_state=0).fit(X, y, COST)
    scorer, stages = booster.scorer(), list(booster.staged_decision_function(LATER))
    assert_array_equal(list(scorer.staged_scores(FEATURES)), stages)
    assert_array_equal(scorer.scores(FEATURES), stages[-1])
    assert_adds_up(scorer, stages[-1])


@pytest.mark.parametrize("negative_alpha", ["skip", "reverse"])
def test_closing_weights_and_skipped_rounds(negative_alpha):
    booster = BoostingClassifier(
        AdaCostOutside(), n_estimators=8, negative_alpha=negative_alpha, random_state=0
    ).fit(X, y, COST)
    assert_array_equal(booster.scorer().scores(FEATURES), booster.decision_function(LATER))
    assert booster.facts().bound == booster.bounds_.tolist()


def test_vote_shares_are_probabilities_and_their_contributions_add_up_to_the_vote():
    booster = MinimumRiskBoostingClassifier(n_estimators=5, random_state=0).fit(X, y)
    scorer = booster.scorer()
    assert scorer.gives_probabilities
    assert booster.facts().bound is None
    assert_array_equal(scorer.scores(FEATURES), booster.predict_proba(LATER)[:, 1])
    *_, vote = booster.ensemble_.staged_scores(booster.input_.apply(LATER))
    assert_adds_up(scorer, vote)


@pytest.mark.parametrize("label", [False, True])
@pytest.mark.parametrize(
    "estimator",
    [
        RipperClassifier(),
        AdaBoostClassifier(n_estimators=2),
        AdaBoostClassifier(DecisionTreeClassifier(), 2),
        MinimumRiskBoostingClassifier(n_estimators=2),
    ],
    ids=str,
)
def test_a_fit_on_one_class_scores_for_that_class(estimator, label):
    scorer = estimator.fit(X, np.full(len(X), label)).scorer()
    middle = 0.5 if scorer.gives_probabilities else 0
    assert ((scorer.scores(FEATURES) > middle) == label).all()
    assert_array_equal(ConstantFlag(label).fit(X).scorer().scores(FEATURES) > 0, label)


def test_a_weight_counts_as_copies_of_the_row_and_beta_does_not_see_it():
    weights = np.where(y, 1, 3)
    copies = np.arange(len(y)).repeat(weights)
    tree = DecisionTreeClassifier(max_depth=2)
    numbers = X[["km", "noise"]]
    weighted = AdaCostClassifier(GaussianNB(), 3).fit(numbers, y, COST, row_weights=weights)
    copied = AdaCostClassifier(GaussianNB(), 3).fit(numbers.iloc[copies], y[copies], COST[copies])
    assert_allclose(weighted.alphas_, copied.alphas_, rtol=1e-6)
    assert_allclose(weighted.training_costs_, copied.training_costs_)
    assert not np.allclose(AdaCostClassifier(tree, 3).fit(numbers, y, COST).alphas_, copied.alphas_)


def test_a_tree_keeps_its_float32_rounding_beside_each_threshold():
    numbers = X[["km"]]
    preparation = Preparation.learn(DecisionTreeClassifier(), numbers)
    tree = DecisionTreeClassifier(random_state=0).fit(preparation.apply(numbers), y)
    near = tree.tree_.threshold[tree.tree_.feature == 0].astype(np.float32)
    edges = np.concatenate(
        [(near.astype(float) + np.nextafter(near, side)) / 2 for side in (-np.inf, np.inf)]
    )
    rows = pd.DataFrame({"km": np.r_[near, edges, np.nextafter(edges, 9), np.nextafter(edges, -9)]})
    flags = scorer_of(tree, preparation).scores(Features.of(rows)) > 0
    assert_array_equal(flags, tree.predict(rows.to_numpy()))


@pytest.mark.parametrize("factor", [2.0**-40, 2.0**200])
def test_the_unit_of_a_column_does_not_change_a_tree(factor):
    def scores(scale):
        booster = AdaBoostClassifier(DecisionTreeClassifier(max_depth=2), 3, random_state=0)
        rows = X.assign(km=X.km * scale)
        return booster.fit(rows, y).scorer().scores(Features.of(rows))

    assert_array_equal(scores(factor), scores(1))


@pytest.mark.parametrize("categories", [3, 63, 64, 90])
@pytest.mark.filterwarnings("ignore:Column 'shop' has more than 64")
def test_preparation_gives_what_scikit_learns_encoders_give(categories):
    shops = [f"s{number}" for number in range(categories)]
    train, later = table(900, shops=shops)[0], table(300, 1, ["new", *shops])[0]
    columns = Columns.learn(train)
    encoders = ColumnTransformer(
        [
            ("numbers", SimpleImputer(strategy="median", add_indicator=True), [0, 2, 3]),
            ("text", OneHotEncoder(handle_unknown="ignore", max_categories=64), [1]),
        ],
        sparse_threshold=0,
    ).fit(columns.encode(train))
    found = Preparation.learn(GaussianNB(), train).apply(later)
    assert_array_equal(found, encoders.transform(columns.encode(later)))


def test_cutting_a_column_to_64_indicators_warns():
    with pytest.warns(UserWarning, match="'shop' has more than 64 categories"):
        Preparation.learn(GaussianNB(), pd.DataFrame({"shop": [f"s{n}" for n in range(65)]}))


class ByCost(GaussianNB):
    def predict(self, X, miss=None):
        return self.predict_proba(X)[:, 1] * miss > 1


def test_a_users_class_gives_probabilities_and_gets_costs_in_its_own_predict():
    preparation = Preparation.learn(ByCost(), X)
    fitted = ByCost().fit(preparation.apply(X), y)
    scorer = foreign_scorer(fitted, preparation, cost_arguments={"fn": "miss"})
    chances = fitted.predict_proba(preparation.apply(LATER))[:, 1]
    assert_array_equal(scorer.scores(FEATURES), chances)
    assert_array_equal(scorer.own_flags(FEATURES, Costs(fn=5, fp=1)), chances * 5 > 1)


@pytest.mark.parametrize(
    ("options", "embedded"),
    [({"monotonic_cst": {"km": -1}}, False), ({"categorical_features": ["shop"]}, True)],
)
def test_options_that_name_columns_reach_those_columns(options, embedded):
    learner = HistGradientBoostingClassifier(max_iter=5, **options)
    preparation = Preparation.learn(learner, X)
    fitted = learner.fit(preparation.apply(X), y)
    scorer = scorer_of(fitted, preparation)
    assert isinstance(scorer, ForeignScorer) == embedded
    assert_allclose(scorer.scores(FEATURES), fitted.decision_function(preparation.apply(LATER)))
    rises = scorer.scores(Features.of(LATER.assign(km=3.0))) > scorer.scores(FEATURES)
    assert rises.any() == ("monotonic_cst" not in options)


def test_rules_name_the_features_that_they_test():
    labels = ((X.km > 0) & (X.shop == "web")).to_numpy()
    for estimator in RipperClassifier(random_state=0), AdaBoostClassifier(None, 2, random_state=0):
        assert estimator.fit(X, labels).scorer().used_features() == {"km", "shop"}
