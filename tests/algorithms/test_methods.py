"""The field's standard methods, each against a case that is worked out by hand."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from algorithms import spies
from algorithms.conftest import AMOUNT, FRAUD, spy
from imblearn.over_sampling import SMOTE, SMOTENC
from imblearn.under_sampling import RandomUnderSampler
from sklearn.dummy import DummyClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from adacost_bench import (
    AdaCostClassifier,
    CostingClassifier,
    Costs,
    GradientBoostedClassifier,
    InputError,
    MetaCostClassifier,
    load_model,
)
from adacost_bench.algorithms.before import resampled
from adacost_bench.algorithms.calibrate import isotonic
from adacost_bench.algorithms.threshold import best_threshold
from adacost_bench.algorithms.training import Training
from adacost_bench.datasets.rows import Rows
from adacost_bench.policies.threshold import EVERY_ROW, NO_ROW
from adacost_bench.report.summary import summarise_splits
from adacost_bench.scorers.calibrated import probabilities
from adacost_bench.scorers.constant import Constant
from adacost_bench.tables.features import Features

TREE = DecisionTreeClassifier()
STEPS = [
    [
        "scale",
        {"class": "sklearn.preprocessing.StandardScaler", "with_mean": False, "with_std": False},
    ],
    ["spy", spy("Weighted")],
]


def blocks(*counts):
    """For each value of one feature, this many rows of each class."""
    x, y = np.array(
        [(x, y) for x, each in enumerate(counts) for y, n in enumerate(each) for _ in range(n)]
    ).T
    return x[:, None], y


def fitted(experiment, entry, X, y, costs):
    loaded = experiment(entry)
    [spec] = loaded.algorithms
    X = pd.DataFrame(X, dtype=float).add_prefix("x")
    training = Training(Rows(X=X, y=y == 1, cost_columns=X[[]]), [costs])
    [fit] = spec.algorithm.fit(loaded.estimator(spec, 0), training)
    return fit, fit.scorer.scores(Features.of(X))


def test_metacost_relabels_where_a_flag_is_cheaper():
    X, y = blocks((190, 10), (140, 60), (40, 160))  # A flag pays from 1 in 6.
    model = MetaCostClassifier(TREE, 10).fit(X, y, Costs(fn=5, fp=1))
    assert model.predict([[0], [1], [2]]).tolist() == [0, 1, 1]
    assert model.probabilities_[[0, 200, 400], 1] == pytest.approx([0.05, 0.3, 0.8], abs=0.03)
    voted = MetaCostClassifier(TREE, 10, votes=True).fit(X, y, Costs(fn=5, fp=1))
    assert voted.predict([[0], [1], [2]]).tolist() == [0, 0, 1]  # No bag votes for 3 in 10.


def test_metacost_heeds_each_rows_costs_and_the_positive_label():
    X, y = blocks((140, 60), (140, 60))
    costs = Costs(fn=np.where(X[:, 0], 5, 1), fp=1)
    model = MetaCostClassifier(TREE, 5, pos_label="bad").fit(X, np.where(y, "bad", "good"), costs)
    assert model.predict([[0], [1]]).tolist() == ["good", "bad"]


def test_metacost_fits_a_learner_of_two_classes_once_for_each_class():
    X, y = blocks((40, 0, 0), (0, 40, 0), (0, 0, 40))
    assert MetaCostClassifier(n_estimators=3).fit(X, y).predict(X).tolist() == y.tolist()


def test_metacost_takes_three_classes():
    # Expected costs of predicting each class: (0.1, 0.9, 1), (3.2, 0.8, 0.7) and (0.9, 0.1, 1).
    X, y = blocks((270, 30, 0), (150, 60, 90), (30, 270, 0))
    costs = [[0, 1, 1], [1, 0, 1], [10, 1, 0]]
    model = MetaCostClassifier(TREE, 10).fit(X, y, costs)
    assert model.predict([[0], [1], [2]]).tolist() == [0, 2, 1]
    with pytest.raises(InputError, match="3 × 3"):
        model.fit(X, y, Costs(5, 1))


def test_metacost_out_of_bag_does_not_see_a_rows_own_label():
    X, y = np.arange(21)[:, None], np.arange(21) == 10
    nearest = KNeighborsClassifier(1)
    assert MetaCostClassifier(nearest, 20, out_of_bag=True).fit(X, y).probabilities_[10, 1] == 0
    assert MetaCostClassifier(nearest, 20).fit(X, y).probabilities_[10, 1] > 0.3


def test_costing_keeps_a_row_by_its_cost_over_the_largest():
    spies.FITS.clear()
    X, cost = np.column_stack([np.arange(4), np.zeros(4)]), [8, 8, 2, 0]
    CostingClassifier(spies.Weighted(), 200).fit(X, [1, 0, 1, 0], cost)
    kept = np.bincount(np.concatenate([fit["rows"] for fit in spies.FITS]), minlength=4)
    assert kept[[0, 1, 3]].tolist() == [200, 200, 0]
    assert kept[2] == pytest.approx(50, abs=15)
    assert all(fit["sample_weight"] is None for fit in spies.FITS)


def test_costing_votes_for_the_costlier_class():
    X, y = blocks((190, 10), (140, 60))  # 190 against 50, and 140 against 300.
    model = CostingClassifier(TREE, 5).fit(X, y, Costs(fn=5, fp=1))
    assert model.decision_function([[0], [1]]).tolist() == [-5, 5]
    assert CostingClassifier(DummyClassifier(), 3).fit(X, y).predict([[1]]) == 0


def test_gradient_boosting_finds_the_rates_and_stops_on_noise():
    X, y = blocks((900, 100), (300, 700))
    chances = GradientBoostedClassifier().fit(X, y).predict_proba([[0], [1]])[:, 1]
    assert chances == pytest.approx([0.1, 0.7], abs=0.02)
    noise = np.random.default_rng(0).normal(size=(2000, 5))
    assert GradientBoostedClassifier().fit(noise, y).predict_proba(noise)[:, 1].std() < 0.05


def test_isotonic_pools_the_scores_that_are_out_of_order():
    curve = isotonic(Constant(0), np.arange(5.0), np.array([0, 1, 0, 0, 1]) == 1, np.ones(5))
    chances = probabilities(curve.link(np.array([-9, 1, 3, 3.5, 9])))
    assert chances == pytest.approx([0.1, 1 / 3, 1 / 3, (1 / 3 + 0.9) / 2, 0.9])


@pytest.mark.parametrize("method", ["sigmoid", "isotonic"])
def test_calibrate_undoes_the_tilt_of_the_costs(experiment, method):
    X, y = blocks((540, 60), (180, 420))
    entry = {"name": "cripper", "learner": "stump", "calibrate": method}
    fit, scores = fitted(experiment, entry, X, y, Costs(fn=5, fp=1))
    assert fit.scorer.gives_probabilities
    assert scores[[0, -1]] == pytest.approx([0.1, 0.7], abs=0.01)


def test_calibrate_trains_with_the_costs_and_holds_rows_out(run):
    assert run(spy("Ours", calibrate="sigmoid")).cost_blind == []
    sizes = [len(fit["rows"]) for fit in spies.FITS]
    assert sizes.count(80) == 3 < len(sizes)
    assert max(sizes) == 80
    assert all(fit["fn"].tolist() == (2 * AMOUNT[fit["rows"]]).tolist() for fit in spies.FITS)


@pytest.mark.parametrize(
    ("gains", "threshold"),
    [
        ([5, -1, 3, -9], 0.3),
        ([5, -4, 3, -9], 0.75),
        ([-1, 1, -1, 0], NO_ROW),
        ([1, 1, 1, 1], EVERY_ROW),
    ],
)
def test_the_threshold_lies_midway_below_the_last_score_that_pays(gains, threshold):
    scores = np.array([1.0, 0.5, 0.5, 0.1])  # Equal scores cannot be parted.
    assert best_threshold(scores, np.array(gains, float)) == pytest.approx(threshold)


def test_the_tuned_threshold_follows_the_money(experiment):
    X, y = blocks((570, 30), (420, 180), (120, 480))
    entry = {"class": "sklearn.tree.DecisionTreeClassifier", "decide": "tuned-threshold"}
    for fn, flagged in (1, 600), (5, 1200):
        fit, scores = fitted(experiment, entry, X, y, Costs(fn=fn, fp=1))
        assert scores[[0, 600, 1200]] == pytest.approx([0.05, 0.3, 0.8])
        assert (scores > fit.policy.threshold).sum() == flagged


def test_beta_in_a_config_is_the_same_function_in_python(experiment):
    X, y = blocks((30, 5), (10, 20), (20, 10), (3, 9))
    entry = {"name": "adacost", "learner": "stump", "rounds": 4}
    own = {"beta": {"right": "1 - c / 2", "wrong": 1}}
    scores, papers = (fitted(experiment, entry | keys, X, y, Costs(3, 1))[1] for keys in (own, {}))
    model = AdaCostClassifier(
        DecisionTreeClassifier(max_depth=1),
        4,
        beta=lambda sign, c: np.where(sign > 0, 1 - c / 2, 1),
    )
    assert scores == pytest.approx(model.fit(X, y, Costs(3, 1)).decision_function(X))
    assert scores != pytest.approx(papers)


MIXED = pd.DataFrame(
    {"shop": pd.Categorical(list("abababab")), "x": [0.0, 1, 2, 3, 4, 5, 100, 200]}
)
MIXED_ROWS = Rows(
    X=MIXED, y=MIXED.x.to_numpy() >= 100, cost_columns=pd.DataFrame({"row": range(8)})
)


@pytest.mark.parametrize(
    "sampler",
    [SMOTE(k_neighbors=1, random_state=0), SMOTENC(["shop"], k_neighbors=1, random_state=0)],
)
def test_a_made_up_row_has_the_costs_of_the_nearest_row_of_its_class(sampler):
    rows, sources = resampled(sampler, MIXED_ROWS)
    made_up = rows.X.x[8:]
    assert rows.y.tolist() == [False] * 6 + [True] * 6
    assert made_up.between(100, 200, inclusive="neither").all()
    assert sources.tolist() == rows.cost_columns.row.tolist() == [*range(8), *(6 + (made_up > 150))]
    assert rows.X.dtypes.equals(MIXED.dtypes)


def test_kept_rows_keep_their_own_costs():
    rows, _ = resampled(RandomUnderSampler(random_state=0), MIXED_ROWS)
    assert rows.y.sum() == 2 == len(rows) / 2
    assert rows.X.x.tolist() == MIXED.x[rows.cost_columns.row].tolist()


def test_smote_sees_no_test_row_and_no_held_out_row(run):
    before = [{"class": "imblearn.over_sampling.SMOTE", "k_neighbors": 2}]
    finished = run(spy("Ours", before=before, calibrate="isotonic"))
    assert summarise_splits(finished).test_rows.tolist() == [40] * 3
    assert len(spies.FITS) > 3
    for fit in spies.FITS:
        assert fit["y"].mean() == 0.5
        assert len(fit["y"]) / 2 <= np.ceil((FRAUD == 0).sum() * 2 / 3)


def test_a_transformer_is_fitted_on_the_training_rows_alone(experiment):
    X = np.column_stack([np.zeros(4), [0, 2, 4, 10]])
    entry = spy("Blind", before="sklearn.preprocessing.StandardScaler")
    fit, _ = fitted(experiment, entry, X, np.array([0, 0, 1, 1]), Costs(1, 1))
    assert isinstance(fit.scorer.transformer.value, StandardScaler)
    later = pd.DataFrame({"x0": 0.0, "x1": [3.9, 4.1, 1000]})  # Training's mean is 4.
    assert fit.scorer.scores(Features.of(later)).tolist() == [0.3, 0.9, 0.9]


@pytest.mark.parametrize("steps", [STEPS, [step for _, step in STEPS]])
def test_a_pipelines_last_step_gets_the_costs(run, steps):
    assert run({"class": "sklearn.pipeline.Pipeline", "steps": steps}).cost_blind == []
    assert len(spies.FITS) == 3
    for fit in spies.FITS:
        assert (
            fit["sample_weight"].tolist()
            == np.where(FRAUD, 2 * AMOUNT - 1, 7)[fit["rows"]].tolist()
        )


def test_empty_fit_costs_give_none(run):
    assert run(spy("Weighted", fit_costs={})).cost_blind == ["Weighted"]
    assert [fit["sample_weight"] for fit in spies.FITS] == [None] * 3


ADACOST = {"class": "adacost_bench.AdaCostClassifier"}


@pytest.mark.parametrize(
    ("entry", "is_told"),
    [
        ({"name": "min-risk", "learner": ADACOST}, True),
        ({"name": "metacost", "learner": spy("LikeEmpulse"), "calibrate": "sigmoid"}, True),
        ({"name": "min-risk", "tune": {"learner": ["logistic", ADACOST]}}, True),
        ({"class": "sklearn.calibration.CalibratedClassifierCV", "estimator": ADACOST}, True),
        ({"class": "sklearn.pipeline.Pipeline", "steps": [ADACOST]}, False),
        ({"name": "min-risk", "learner": "adaboost"}, False),
        ({"name": "adacost", "calibrate": "sigmoid"}, False),
    ],
)
def test_no_costs_are_dropped_in_silence(experiment, caplog, entry, is_told):
    experiment(entry)
    assert ("trained without the costs" in caplog.text and "calibrate" in caplog.text) == is_told


def test_tune_by_chooses_by_the_metric_and_not_by_the_money(run):
    # A miss costs so much that flagging all loses least, and its G-mean is 0.
    entry, cost = spy("Blind", tune={"cut": [0, -99]}), {"model": "ratio", "ratio": 1000}
    mcc = {"function": "sklearn.metrics.matthews_corrcoef"}
    by = {"loss": "loss", "g": "g_mean", "errors": "error_rate", "mcc": mcc}
    finished = run(*(entry | {"label": label, "tune_by": by[label]} for label in by), cost=cost)
    choices = summarise_splits(finished).groupby("algorithm").choice.agg(set).to_dict()
    assert choices == {"loss": {"cut=-99"}} | {label: {"cut=0"} for label in ("g", "errors", "mcc")}


def test_tuning_the_rounds_of_a_calibrated_booster_fits_each(experiment):
    X, y = blocks((60, 5), (5, 60), (60, 5))  # One stump cannot find the middle.
    entry = {"name": "adaboost", "learner": "stump", "calibrate": "sigmoid"}
    fit, _ = fitted(experiment, entry | {"tune": {"rounds": [1, 8]}}, X, y, Costs(1, 1))
    assert fit.facts.choice == "rounds=8"


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        ({"name": "metacost", "bag": 5}, "Did you mean 'bags'"),
        ({"name": "adacost", "calibrated": "sigmoid"}, "Did you mean 'calibrate'"),
        ({"name": "adacost", "calibrate": "platt"}, "'sigmoid' or 'isotonic'"),
        ({"name": "adacost", "decide": "min-risk"}, "calibrate: sigmoid"),
        (spy("Blind", decide="tuned"), "tuned-threshold"),
        ({"name": "adacost", "before": ["imblearn.over_sampling.SMOT"]}, "Did you mean 'SMOTE"),
        (spy("Blind", before=[spy("Blind")]), "neither a sampler nor a transformer"),
        (spy("Blind", before=[{"class": "imblearn.over_sampling.SMOTE", "k": 1}]), "no option 'k'"),
        ({"name": "adacost", "beta": {"right": "1 - cost", "wrong": 1}}, "reads 'cost'"),
        ({"name": "adacost", "beta": {"right": "c", "wrong": 1}}, "not rise with the cost"),
        ({"name": "adacost", "beta": {"right": 1}}, "'wrong' is missing"),
        ({"name": "adaboost", "beta": {"right": 1, "wrong": 1}}, "'beta' is not known"),
        ({"name": "gradient-boosting", "learning_rate": 2}, "up to 1"),
        ({"name": "adacost", "tune_by": "f1"}, "nothing to tune"),
        ({"name": "adacost", "tune": {"rounds": [1, 2]}, "tune_by": "gmean"}, "mean 'g_mean'"),
    ],
)
def test_a_wrong_entry_is_refused_before_any_job(experiment, entry, said):
    with pytest.raises(InputError, match=said):
        experiment(entry)


@pytest.mark.parametrize(
    ("entry", "embeds"),
    [
        ("{name: metacost, bags: 3}", False),
        ("{name: costing, bags: 3}", False),
        ("gradient-boosting", False),
        ("{name: adaboost, calibrate: isotonic}", False),
        ("{name: adacost, beta: {right: 1 - c / 2, wrong: 1}, decide: tuned-threshold}", False),
        ("{name: cripper, before: imblearn.over_sampling.SMOTE}", False),
        (
            "{name: cripper, before: [sklearn.preprocessing.StandardScaler,"
            " imblearn.over_sampling.SMOTE]}",
            True,
        ),
    ],
)
def test_each_is_trained_saved_explained_and_used(train, command, cards, entry, embeds):
    train(entry)
    trust = "--trust" if embeds else ""
    command(f"predict model.json cards.csv --out flags.csv --reasons {trust}")
    command(f"explain model.json {trust}")
    flags = pd.read_csv("flags.csv").flag
    assert (
        flags.tolist() == load_model(Path("model.json"), trust=embeds).predict(cards).flag.tolist()
    )
    clear = cards.amount > 40
    assert (flags == (cards.fraud == "Yes"))[clear].mean() > 0.95
