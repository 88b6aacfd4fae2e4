from dataclasses import fields, is_dataclass

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.model_selection import KFold

from adacost_bench.base.errors import DataWarning, InputError
from adacost_bench.learners.componentwise import ComponentwiseClassifier as Classifier
from adacost_bench.learners.componentwise import ComponentwiseRegressor as Regressor
from adacost_bench.tables.features import Features

VARIANTS = [{}, {"numeric": "spline"}, {"categorical": "binary", "intercept": "separate"}]


def one_step(column, y, **options):
    return Regressor(1, 1, **options).fit(pd.DataFrame({"x": column}), y)


def at(model, values):
    return model.predict(pd.DataFrame({"x": values}))


@pytest.mark.parametrize("options", VARIANTS)
def test_any_iteration_equals_a_shorter_fit(table, options):
    X, y = table
    model = Classifier(20, 1, **options).fit(X, y > 5)
    scores, labels = list(model.staged_decision_function(X)), list(model.staged_predict(X))
    chances = list(model.staged_predict_proba(X))
    for iteration in (1, 7, 20):
        short = Classifier(iteration, 1, **options).fit(X, y > 5)
        assert_allclose(scores[iteration - 1], short.decision_function(X))
        assert_allclose(chances[iteration - 1], short.predict_proba(X))
        assert_array_equal(labels[iteration - 1], short.predict(X))
        assert_allclose(model.predict_proba(X, iteration=iteration), short.predict_proba(X))
        total = model.global_intercept(iteration) + model.effects(X, iteration).sum(axis=1)
        assert_allclose(total, short.decision_function(X))


def test_iteration_zero_is_the_best_constant(table):
    X, y = table
    model = Classifier().fit(X, y > 5, X.age)
    assert_allclose(model.predict_proba(X, iteration=0)[:, 1], np.average(y > 5, weights=X.age))
    assert not np.concatenate(list(model.coefficients(iteration=0).values())).any()
    with pytest.raises(InputError, match="from 0 to 150"):
        model.predict(X, iteration=151)


def test_importance_is_the_share_of_the_fall_in_risk():
    X = pd.DataFrame({"a": [-1, -1, 1, 1], "b": list("uvuv"), "c": 1})
    model = Regressor(2, 1).fit(X, 2 * X.a + [1, -1, 1, -1])
    assert_allclose(model.risk_, [20, 4, 0], atol=1e-12)
    assert_allclose(model.feature_importances_, [0.8, 0.2, 0])


def test_cv_picks_the_least_held_out_loss(table):
    X, y = table
    errors = np.zeros(61)
    for train, test in KFold(4).split(X):
        fold = Regressor(60, 0.5).fit(X.iloc[train], y[train], X.age[train])
        for m in range(61):
            errors[m] += X.age[test] @ (y[test] - fold.predict(X.iloc[test], iteration=m)) ** 2
    model = Regressor(60, 0.5, stopping="cv", cv=KFold(4)).fit(X, y, X.age)
    assert_allclose(model.validation_risk_, errors / X.age.sum())
    assert model.n_estimators_ == errors.argmin() < 60
    assert_allclose(model.predict(X), Regressor(errors.argmin(), 0.5).fit(X, y, X.age).predict(X))


@pytest.mark.parametrize("stopping", ["cv", "holdout"])
def test_stopping_is_seeded_and_does_not_chase_noise(stopping):
    random = np.random.default_rng(0)
    X, y = random.normal(size=(200, 40)), random.random(200) < 0.3
    model = Classifier(200, 1, stopping=stopping, random_state=1).fit(X, y)
    assert model.n_estimators_ < 50
    assert_array_equal(model.validation_risk_, clone(model).fit(X, y).validation_risk_)


def test_a_missing_number_takes_the_mean_and_has_a_learner_of_its_own():
    assert_allclose(at(one_step([0, 1, 5], [0, 2, 10]), [np.nan]), 4)
    model = Regressor(200, 1).fit(pd.DataFrame({"x": [0, 1, 5, np.nan]}), [0, 2, 10, 50])
    assert_allclose(at(model, [1, np.nan]), [2, 50])
    assert_allclose(model.coefficients()["x=(missing)"], 46)


def test_missing_is_a_category_and_unseen_ones_have_no_effect():
    model = one_step(["a", "a", "b", None], [1, 3, 6, 10])
    assert_allclose(at(model, ["a", "b", None, "new"]), [2, 6, 10, 5])
    assert_allclose(at(one_step(["a", "b"], [1, 3]), [None, "b"]), [2, 3])


def test_a_category_absent_from_the_fold_has_no_effect():
    column = pd.Categorical(["a", "c"], categories=["a", "b", "c"])
    assert_allclose(at(one_step(column, [1, 3]), ["a", "b", "c"]), [1, 2, 3])


@pytest.mark.parametrize("options", VARIANTS)
def test_constant_columns_get_no_learner(table, options):
    X, y = table
    padded = X.assign(tenth=0.1, word="same", empty=np.nan)
    model = Regressor(**options).fit(padded, y)
    expected = Regressor(**options).fit(X, y).predict(X)
    with pytest.warns(DataWarning, match="training did not have"):
        assert_allclose(model.predict(padded.assign(tenth=9, word="other", empty=1.0)), expected)
    alone = padded.drop(columns=X.columns)
    assert_allclose(Regressor(**options).fit(alone, y).predict(alone), y.mean())


@pytest.mark.parametrize("numeric", ["linear", "spline"])
def test_a_line_continues_outside_the_training_range(numeric):
    model = one_step(np.arange(30), 3 * np.arange(30), numeric=numeric)
    assert_allclose(at(model, [-100, 1000]), [-300, 3000])
    model = one_step(np.arange(30), 3 * np.arange(30), numeric=numeric, extrapolation="flat")
    assert_allclose(at(model, [-100, 1000]), [0, 87], atol=1e-8)


@pytest.mark.parametrize("step", ["gradient", "newton"])
def test_a_classifiers_spline_does_not_turn_round_outside_the_range(step):
    X = pd.DataFrame({"x": np.arange(101.0)})
    model = Classifier(200, 0.2, "spline", step=step).fit(X, X.x > 50)
    assert at(model, [-100, 0, 100, 200, 1000]).tolist() == [False, False, True, True, True]


@pytest.mark.parametrize("options", VARIANTS)
def test_the_scorer_gives_the_estimators_scores_on_rows_encoded_apart(table, options):
    X, y = table
    model = Classifier(20, 1, **options).fit(X, y > 5)
    rows = X[X.shop != "a"]
    scorer, features = model.scorer(), Features.of(rows)
    assert_array_equal(scorer.scores(features), model.decision_function(rows))
    assert_allclose(list(scorer.staged_scores(features))[6], model.decision_function(rows, 7))
    parts = scorer.contributions(features)
    assert {("age",), ("shop",)} <= set(parts.terms)
    assert_allclose(parts.baseline + sum(parts.terms.values()), scorer.scores(features))


@pytest.mark.parametrize("label", [False, True])
def test_a_scorer_of_one_class_and_no_steps_has_one_stage_that_votes_for_it(table, label):
    X, _ = table
    (scores,) = Classifier(0).fit(X, [label] * len(X)).scorer().staged_scores(Features.of(X))
    assert set(scores > 0) == {label}


@pytest.mark.parametrize("options", [*VARIANTS, {"ridge": 5}, {"stopping": "cv"}])
def test_rows_of_no_weight_are_ignored(table, options):
    X, y = table
    junk = pd.DataFrame({"age": [1e9, np.nan], "noise": -1e9, "shop": "junk"})
    model = Regressor(random_state=0, **options)
    expected = clone(model).fit(X, y).predict(pd.concat([X, junk]))
    model.fit(pd.concat([X, junk]), [*y, 1e9, 0], [7] * len(X) + [0, 0])
    assert_allclose(model.predict(pd.concat([X, junk])), expected)


@pytest.mark.parametrize("step", ["gradient", "newton"])
@pytest.mark.parametrize("label", ["no", "yes"])
def test_rows_of_one_class_predict_it(table, step, label):
    X, y = table
    alone = Classifier(step=step).fit(X, [label] * len(X))
    assert set(alone.predict(X)) == {label}
    assert_array_equal(alone.predict_proba(X), np.ones((len(X), 1)))
    labels = np.where(y > 5, "yes", "no")
    assert set(Classifier(step=step).fit(X, labels, labels == label).predict(X)) == {label}


@pytest.mark.parametrize("column", [list("aabb"), [0, 0, 1, 1], [0, 1, 7, 7]])
def test_more_df_than_a_column_has_means_no_penalty(column):
    assert_allclose(
        at(one_step(column, [1, 1, 5, 5], numeric="spline", df=30), column), [1, 1, 5, 5]
    )


def test_knots_follow_a_long_tail():
    amount = np.random.default_rng(0).lognormal(0, 3, 2000)
    errors = {
        knots: one_step(amount, np.log(amount), numeric="spline", knots=knots).risk_
        for knots in ("auto", "quantile", "uniform")
    }
    assert errors["auto"][1] == errors["quantile"][1] < 0.1 * errors["uniform"][1]


@pytest.mark.parametrize(("shift", "scale"), [(1.7e9, 1), (0, 1e200), (0, 1e-200)])
@pytest.mark.parametrize("options", VARIANTS)
def test_units_do_not_matter(table, options, shift, scale):
    X, y = table
    moved = X.assign(age=shift + scale * X.age)
    expected = Regressor(**options).fit(X, y).predict(X)
    assert_allclose(Regressor(**options).fit(moved, y).predict(moved), expected, atol=1e-5)


def test_a_column_of_identifiers_does_not_crowd_out_the_signal(table):
    X, y = table
    X["id"] = [f"row {row}" for row in X.index]
    assert Regressor().fit(X, y).feature_importances_[-1] < 0.15
    assert set(Regressor(ridge=0).fit(X, y).selected_) == {"id"}


def test_a_joint_learner_keeps_the_heaviest_levels():
    model = one_step(list("abbccc"), [9, 3, 3, 1, 1, 1], max_levels=2)
    assert_allclose(at(model, list("abc")), [3, 3, 1])
    model = one_step(list("abbccc"), [9, 4, 4, 0, 0, 1], max_levels=2)
    assert_allclose(at(model, list("abc")), [3, 4, 1 / 3])


CELLS = st.sampled_from([np.nan, 0.0, 1.0, 1.0 + 2e-16, -3.5, 1e-9, 1e12])
ROWS = st.tuples(
    CELLS, st.sampled_from(["a", "b", None]), st.booleans(), st.sampled_from([0, 1e-30, 1, 1e9])
)


@pytest.mark.parametrize("options", [*VARIANTS, {"numeric": "spline", "stopping": "holdout"}])
@settings(max_examples=30)
@given(rows=st.lists(ROWS, min_size=1, max_size=12).filter(lambda rows: rows[0][-1]))
def test_any_small_table_gives_finite_scores_and_a_falling_risk(options, rows):
    data = pd.DataFrame(rows, columns=["number", "text", "y", "weight"])
    X = data[["number", "text"]]
    for kind in (Regressor, Classifier):
        model = kind(10, 0.5, step="newton", random_state=0, **options).fit(X, data.y, data.weight)
        assert np.isfinite(model.effects(X)).all(axis=None)
        assert (np.diff(model.risk_) < 1e-6).all()


def leaves(value):
    if is_dataclass(value):
        assert value.__dataclass_params__.frozen
        value = [getattr(value, field.name) for field in fields(value)]
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [leaf for item in value for leaf in leaves(item)]
    return [value]


@pytest.mark.parametrize("options", VARIANTS)
def test_the_fitted_state_is_plain_and_holds_no_rows(table, options):
    X, y = table
    model = Classifier(10, stopping="cv", **options).fit(pd.concat([X] * 10), np.tile(y > 5, 10))
    state = {name: value for name, value in vars(model).items() if name not in model.get_params()}
    assert all(name.endswith("_") for name in state)
    found = leaves(list(state.values()))
    assert {type(leaf) for leaf in found} <= {int, float, bool, str, type(None)}
    assert len(found) < 500


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"numeric": "splines"}, "Did you mean 'spline'"),
        ({"stopping": True}, "cv, holdout"),
        ({"n_estimators": 1.5}, "whole number"),
        ({"learning_rate": "0.1"}, "above 0, up to 1"),
        ({"learning_rate": 3}, "above 0, up to 1"),
        ({"df": 0}, "above 0"),
        ({"ridge": np.nan}, "0 or more"),
        ({"ridge": 1, "df": 2}, "only one"),
        ({"cv": 1}, "2 or more folds"),
    ],
)
def test_bad_arguments_name_the_fix(table, options, message):
    with pytest.raises(InputError, match=message):
        Regressor(**options).fit(*table)
