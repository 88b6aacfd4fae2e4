"""Files that are damaged, edited, newer or not to be trusted."""

import json
from pathlib import Path

import pytest

from adacost_bench import InputError, model_file
from adacost_bench.explain.parts import learners_in
from adacost_bench.model_file.file import checksum

MODEL = Path("model.json")
PREDICT = "predict model.json cards.csv --out out.csv"
LOGISTIC = "{name: min-risk, cv: 2, learner: logistic}"


def edit(change):
    """As a careful hand would, with a checksum to match."""
    content = json.loads(MODEL.read_text())
    change(content)
    MODEL.write_text(json.dumps(content | {"checksum": checksum(content)}))


def test_a_file_cut_off_anywhere_is_refused(train):
    train()
    whole = MODEL.read_bytes()
    for length in range(0, len(whole) - 1, 7):
        MODEL.write_bytes(whole[:length])
        with pytest.raises(InputError, match=r"cut off|not a model"):
            model_file.load(MODEL)


def test_any_changed_byte_is_noticed(train):
    train()
    whole = MODEL.read_bytes()
    for at in range(0, len(whole), 5):
        MODEL.write_bytes(whole[:at] + bytes([whole[at] ^ 8]) + whole[at + 1 :])
        with pytest.raises(InputError):
            model_file.load(MODEL)


def test_other_line_ends_and_indents_do_no_harm(train, command):
    train()
    text = json.dumps(json.loads(MODEL.read_text()), indent=2)
    MODEL.write_text(text, encoding="utf-8-sig", newline="\r\n")
    command(PREDICT)


def test_a_newer_format_asks_for_an_upgrade(train, command):
    train()
    MODEL.write_text(MODEL.read_text().replace('"version": 1', '"version": 2'))
    assert "has format 2" in command(PREDICT, 2).stderr
    assert "Upgrade" in command("explain model.json", 2).stderr
    assert not Path("out.csv").exists()


@pytest.mark.parametrize(
    ("model", "said"),
    [("cards.csv", "not a model file"), ("absent", "cannot be opened"), (".", "cannot be opened")],
)
def test_what_is_no_model(model, said, cards, command):
    assert said in command(f"explain {model}", 2).stderr


@pytest.mark.parametrize(
    ("field", "items"),
    [
        ("column", [4, 0]),
        ("column", [-1, 0]),
        ("first_test", [0, 3]),
        ("first_test", [-5, 2]),
        ("first_test", []),
        ("value", [1.0]),
        ("vote", [1.0]),
    ],
)
def test_rules_that_point_outside_are_refused(field, items, train, command):
    train()
    edit(lambda it: it["estimator"]["rules_"][field].update(items=items, shape=[len(items)]))
    assert "points outside" in command(PREDICT, 2).stderr


def test_an_estimator_must_insist_on_its_columns(train, command):
    train()
    edit(lambda it: it["estimator"].pop("n_features_in_"))
    assert "number of columns" in command(PREDICT, 2).stderr


@pytest.mark.parametrize("breaks", [[1.0], [1.0, 1.0], [0.0, {"$": "float", "value": "nan"}]])
def test_a_curve_without_usable_knots_is_refused(breaks, train, command):
    def change(content):
        terms = content["estimator"]["path_"]["terms"]
        curve = next(term for term in terms if term["$"] == "cwb.curve")
        curve["breaks"].update(items=breaks, shape=[len(breaks)])

    train("{name: cwb, numeric: spline}")
    edit(change)
    assert "does not fit its column" in command(PREDICT, 2).stderr


def test_an_unknown_type_is_named(train, command):
    train()
    edit(lambda it: it["estimator"].update({"$": "later-learner"}))
    assert "unknown type 'later-learner'" in command(PREDICT, 2).stderr


@pytest.mark.parametrize("learner", ["stump", "{name: hist-gradient-boosting, max_iter: 2}"])
def test_a_tree_that_points_outside_is_refused(learner, train):
    train(f"{{name: min-risk, cv: 2, learner: {learner}}}")
    model, before = model_file.load(MODEL), MODEL.read_bytes()
    (fitted,) = learners_in(model.estimator)
    if learner == "stump":
        fitted.tree_.children_left[0] = 99
    else:
        vars(fitted)["_predictors"][0][0].nodes["feature_idx"][0] = 99
    with pytest.raises(InputError, match="a tree points outside"):
        model_file.save(model, MODEL)
    assert MODEL.read_bytes() == before


def test_another_scikit_learn_is_named(train, command):
    train(LOGISTIC)
    edit(lambda it: it["embedded"].update({"scikit-learn": "0.24.2"}))
    assert "pip install scikit-learn==0.24.2" in command(PREDICT, 2).stderr


def test_a_class_from_elsewhere_needs_trust(train, command):
    trained = train("{name: min-risk, cv: 2, learner: model_file.outside.Homemade}")
    assert "will need --trust" in trained.stderr
    for line in PREDICT, "explain model.json":
        refusal = command(line, 2).stderr
        assert "model_file.outside.Homemade" in refusal
        assert "--trust" in refusal
        command(f"{line} --trust")
