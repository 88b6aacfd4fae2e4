"""What holds for every booster, on real weak learners."""

import numpy as np
import pandas as pd
import pytest
from learners.boosting.helpers import BOOSTERS, STUMP, booster, mixed, noisy
from numpy.testing import assert_allclose, assert_array_equal

from adacost_bench import (
    AdaBoostClassifier,
    AdaCostClassifier,
    BoostingClassifier,
    Costs,
    InputError,
    MinimumRiskBoostingClassifier,
)
from adacost_bench.algorithms import ALGORITHMS
from adacost_bench.algorithms.training import Training
from adacost_bench.datasets.builtin import BUILTIN
from adacost_bench.datasets.rows import Rows
from adacost_bench.learners.boosting import AdaC2, AdaUBoost
from adacost_bench.policies import ScoredRows
from adacost_bench.tables.features import Features

X, Y = noisy()
COST = np.where(Y, 4.0, 1.0)
every_booster = pytest.mark.parametrize("name", BOOSTERS)
both_learners = pytest.mark.parametrize("learner", ["ripper", "stump"])


def training(X, y, costs):
    frame = pd.DataFrame(X)
    return Training(Rows(X=frame, y=y, cost_columns=frame[[]]), costs)


def flags(fit, X, costs):
    scores = fit.scorer.scores(Features.of(pd.DataFrame(X)))
    return fit.policy.flags(ScoredRows(scores, fit.scorer.gives_probabilities, costs))


@every_booster
@pytest.mark.parametrize("negative", ["skip", "reverse"])
def test_each_stage_is_the_model_with_that_many_rounds(name, negative):
    def fitted(rounds):
        return booster(name, rounds, negative_alpha=negative).fit(X, Y, cost=COST)

    for rounds, scores in enumerate(fitted(5).staged_decision_function(X), start=1):
        assert_array_equal(scores, fitted(rounds).decision_function(X))


@pytest.mark.parametrize("name", sorted({*BOOSTERS} - {"bagging", "ting-zheng-weights"}))
@pytest.mark.parametrize("rule", ["estimate", "search"])
@pytest.mark.parametrize("cost", [None, np.full(len(Y), 7.0)])
def test_equal_costs_give_adaboost(name, rule, cost):
    plain = AdaBoostClassifier(n_estimators=6, alpha=rule, random_state=0).fit(X, Y)
    model = booster(name, 6, alpha=rule).fit(X, Y, cost=cost)
    assert plain.alphas_.all()
    assert_allclose(model.alphas_, plain.alphas_)
    assert_array_equal(model.predict(X), plain.predict(X))


@every_booster
@both_learners
def test_round_1_is_cripper(name, learner):
    cripper = ALGORITHMS["cripper"].with_options({"learner": learner})
    (alone,) = cripper.fit(cripper.estimator(3, 5), training(X, Y, [Costs(fn=4, fp=1)]))
    votes = alone.scorer.scores(Features.of(pd.DataFrame(X)))
    model = booster(name, 3, 5, learner=learner, start="costs").fit(X, Y, cost=COST)
    assert_allclose(model.ensemble_.hypotheses[0].votes(X), votes)
    assert_array_equal(next(model.staged_predict(X)), votes > 0)


@pytest.mark.parametrize("name", ["cripper", *BOOSTERS])
def test_a_different_ratio_changes_the_decisions(name):
    X, y = noisy(400)
    algorithm, costs = ALGORITHMS[name], [Costs(fn=ratio, fp=1) for ratio in (2, 9)]
    models = algorithm.fit(algorithm.estimator(5, 0), training(X, y, costs))
    low, high = map(flags, models, [noisy(2000, 1)[0]] * 2, costs)
    assert (high != low).mean() > 0.02


@every_booster
@both_learners
@pytest.mark.parametrize("labels", [("ok", "fraud"), ("fine", "stolen")])
def test_text_labels_give_the_same_as_0_and_1(name, learner, labels):
    frame, y = mixed(60)
    text, costs = np.array(labels)[y.astype(int)], Costs(fn=3, fp=1)
    plain = booster(name, 5, learner=learner).fit(frame, y.astype(int), cost={0: 1, 1: 3})
    model = booster(name, 5, learner=learner).fit(frame, text, cost={labels[0]: 1, labels[1]: 3})
    assert_allclose(model.alphas_, plain.alphas_)
    assert_array_equal(model.predict(frame) == labels[1], plain.predict(frame))
    if isinstance(model, MinimumRiskBoostingClassifier):
        with pytest.raises(InputError, match="Set pos_label"):
            model.predict(frame, costs)
        model.set_params(pos_label=labels[1])
        assert_array_equal(model.predict(frame, costs) == labels[1], plain.predict(frame, costs))


@pytest.mark.parametrize(
    "model",
    [booster("bagging", 30, learner="stump"), BoostingClassifier(AdaUBoost(0.5), random_state=0)],
    ids=["leaves tied in a resample", "classes of equal cost"],
)
def test_no_tie_is_settled_by_the_labels(model):
    X, y = np.arange(9)[:, None] % 2, np.arange(9) % 4 < 2
    assert_allclose(model.fit(X, y).decision_function(X), -model.fit(X, ~y).decision_function(X))


@every_booster
@pytest.mark.parametrize("levels", [(0, 1e9), (0, 1, 1e9)])
@pytest.mark.parametrize("options", [{}, {"alpha": "search", "negative_alpha": "reverse"}])
def test_500_rounds_with_extreme_costs_stay_finite(name, levels, options):
    X, y = noisy(45)
    model = booster(name, 500, **options).fit(X, y, cost=np.resize(levels, 45))
    record = model.alphas_, model.r_, model.z_, model.bounds_, model.decision_function(X)
    assert np.isfinite(np.concatenate(record)).all()
    assert (model.training_costs_ <= model.bounds_ * (1 + 1e-9)).all()


@every_booster
@both_learners
def test_classes_that_one_test_separates(name, learner):
    y = X[:, 0] > 0.5
    model = booster(name, 5, learner=learner).fit(X, y, cost={True: 3, False: 1})
    assert_array_equal(model.predict(X), y)
    assert ((model.alphas_ > 0) & (model.alphas_ <= 10)).all()


def test_stumps_on_crx_where_alpha_is_negative():
    crx = BUILTIN["crx"](name="crx").load()
    cost = np.where(crx.y, 2, 1)

    def losses(negative):
        model = AdaCostClassifier(STUMP, 10, negative_alpha=negative, random_state=0)
        stages = model.fit(crx.X, crx.y, cost=cost).staged_predict(crx.X)
        return model, [cost @ (flags != crx.y) / cost.sum() for flags in stages]

    model, skipped = losses("skip")
    assert model.alphas_[0] == 0
    assert max(skipped) < 0.2
    assert (
        len(
            {
                h.leaf_votes.tobytes() + h.model.tree_.value.tobytes()
                for h in model.ensemble_.hypotheses
            }
        )
        == 10
    )
    assert losses("reverse")[1][0] == pytest.approx(1 - skipped[0])


@every_booster
def test_an_empty_rule_list_votes_for_the_heavier_class(name):
    X, y = np.zeros((20, 1)), np.arange(20) < 4
    model = booster(name, 1).fit(X, y, cost={True: 2, False: 1})
    assert len(model.ensemble_.hypotheses[0]) == 0
    assert not model.predict(X).any()
    assert np.isfinite(booster(name, 20).fit(X, y, cost=1 + y).decision_function(X)).all()


@every_booster
@pytest.mark.parametrize("learner", ["ripper", "stump", "logistic"])
@pytest.mark.parametrize("label", [False, True])
def test_a_training_fold_with_one_class(name, learner, label):
    algorithm, costs = ALGORITHMS[name].with_options({"learner": learner}), Costs(fn=2, fp=1)
    (fit,) = algorithm.fit(algorithm.estimator(3, 0), training(X[:9], np.full(9, label), [costs]))
    assert (flags(fit, X, costs) == label).all()


@every_booster
@pytest.mark.parametrize("label", [False, True])
def test_a_class_that_costs_nothing_is_never_predicted(name, label):
    model = booster(name, 3).fit(X, Y, cost={label: 1, not label: 0})
    assert (model.predict(X) == label).all()


@pytest.mark.parametrize("learner", ["ripper", "stump", "logistic"])
@pytest.mark.parametrize("start", ["costs", "uniform"])
def test_rows_of_cost_0_reach_nothing(learner, start):
    frame, y = mixed()
    odd = pd.DataFrame({"shop": ["casino"] * 40, "amount": 1e6, "hour": np.nan})
    padded = pd.concat([odd, frame]), np.append([True] * 40, y), np.append([0] * 40, 1 + y)
    scores = [
        booster("adac1", 4, learner=learner, start=start).fit(*rows).decision_function(padded[0])
        for rows in [padded, (frame, y, 1 + y)]
    ]
    assert_array_equal(*scores)


def test_only_the_proportions_of_the_costs_matter():
    one, other = (booster("csb2", 5).fit(X, Y, cost=COST * scale) for scale in (1, 1024))
    assert_array_equal(one.alphas_, other.alphas_)
    assert_array_equal(1024 * one.bounds_, other.bounds_)


@pytest.mark.parametrize(
    ("beta", "twin"),
    [
        (lambda sign, c: np.where(sign > 0, 1 - c, 1 + c) / 2, "adacost"),
        (lambda sign, c: 1, "adaboost"),
    ],
)
def test_a_users_beta(beta, twin):
    model = AdaCostClassifier(n_estimators=5, beta=beta, random_state=0).fit(X, Y, cost=COST)
    assert_allclose(model.alphas_, booster(twin, 5, alpha="estimate").fit(X, Y, COST).alphas_)


def test_search_takes_a_beta_of_any_size():
    model = AdaCostClassifier(None, 5, "search", beta=lambda sign, c: 1000, random_state=0)
    model.fit(X, Y, cost=COST)
    assert_allclose(1000 * model.alphas_, booster("adaboost", 5).fit(X, Y, COST).alphas_)


@pytest.mark.parametrize(
    ("beta", "message"),
    [
        (lambda sign, c: np.where(c == 1, np.nan, 1), "be finite, and fails that at c = 1"),
        (lambda sign, c: -sign * c, "not be negative"),
        (lambda sign, c: c, "not rise with the cost"),
        (lambda sign, c: 1 - c, "not fall with the cost"),
        (lambda sign, c: 0.5 + sign / 4, "Lemma 1"),
        (lambda sign, c: 1 - sign * c, "at most 1"),
        (lambda sign, c: 0 if sign > 0 else c, "np.where"),
        (0.5, r"beta\(sign, c\)"),
    ],
)
def test_a_beta_that_breaks_a_condition_is_refused(beta, message):
    with pytest.raises(InputError, match=message):
        AdaCostClassifier(beta=beta).fit(X, Y, cost=COST)


def test_beta_is_only_held_to_the_training_costs():
    model = AdaCostClassifier(n_estimators=1, beta=lambda sign, c: np.where(c < 0.2, -1, 1))
    assert model.fit(X, Y, cost=COST).alphas_[0] > 0


@pytest.mark.parametrize(
    ("options", "arguments", "message"),
    [
        ({"alpha": "serach"}, {}, "Did you mean 'search'"),
        ({"negative_alpha": None}, {}, "skip, reverse"),
        ({"start": "cost"}, {}, "Did you mean 'costs'"),
        ({"n_estimators": 0}, {}, "n_estimators"),
        ({"update": AdaC2}, {}, "not an update rule"),
        ({"update": STUMP}, {}, "goes in estimator="),
        ({"update": AdaUBoost(2)}, {}, "v is 2"),
        ({"estimator": "stump"}, {}, "not a scikit-learn classifier"),
        ({}, {"cost": -COST}, "negative"),
        ({}, {"cost": 0 * COST}, "zero"),
        ({}, {"cost": COST[1:]}, "150 values"),
        ({}, {"cost": ["high"] * 150}, "not an array of numbers"),
        ({}, {"cost": {True: 2}}, r"labels \[False\]"),
        ({}, {"cost": {True: [1, 0], False: [0, 1]}}, "several factors"),
        ({}, {"y": np.arange(150) % 3}, "AdaCostMHClassifier"),
        ({}, {"y": ["a", "b", None] * 50}, "missing label"),
        ({}, {"y": pd.Series(["a", 1] * 75)}, "mixes text and numbers"),
    ],
)
def test_bad_input_names_its_cause(options, arguments, message):
    with pytest.raises(ValueError, match=message):
        BoostingClassifier(**options).fit(**{"X": X, "y": Y, **arguments})
