"""Files that are damaged, edited, newer or not to be trusted."""

import json
import subprocess
import sys
from dataclasses import replace
from functools import reduce
from operator import getitem
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from model_file.outside import WithLambda

from adacost_bench import InputError, model_file
from adacost_bench.model_file import embedded
from adacost_bench.model_file.file import checksum
from adacost_bench.scorers.encoding import Recoding
from adacost_bench.scorers.foreign import Embedded, ForeignScorer

MODEL = Path("model.json")
PREDICT = "predict model.json cards.csv --out out.csv"
_SAVED = []
BAYES = "{name: min-risk, cv: 2, learner: sklearn.naive_bayes.GaussianNB}"


@pytest.fixture
def saved(cards, command):
    """A rule list, trained once for all tests."""
    if not _SAVED:
        Path("c.yaml").write_text(
            "datasets: [{file: cards.csv, target: fraud, amount: amount, drop: id}]\n"
            "cost: {model: fraud, overhead: 10}\nalgorithms: [cripper]"
        )
        command("train c.yaml --out model.json")
        _SAVED.append(MODEL.read_bytes())
    MODEL.write_bytes(_SAVED[0])


def edit(change):
    """As a careful hand would, with a checksum to match."""
    content = json.loads(MODEL.read_text())
    change(content)
    MODEL.write_text(json.dumps(content | {"checksum": checksum(content)}))


def test_a_file_cut_off_anywhere_is_refused(saved):
    whole = MODEL.read_bytes()
    for length in range(0, len(whole) - 1, 97):
        MODEL.write_bytes(whole[:length])
        with pytest.raises(InputError, match=r"cut off|not a model"):
            model_file.load(MODEL)


def test_any_changed_byte_is_noticed(saved):
    whole = MODEL.read_bytes()
    for at in range(0, len(whole), 31):
        MODEL.write_bytes(whole[:at] + bytes([whole[at] ^ 8]) + whole[at + 1 :])
        with pytest.raises(InputError):
            model_file.load(MODEL)


def test_other_line_ends_and_indents_do_no_harm(saved, command):
    text = json.dumps(json.loads(MODEL.read_text()), indent=2)
    MODEL.write_text(text, encoding="utf-8-sig", newline="\r\n")
    command(PREDICT)


def test_a_newer_format_asks_for_an_upgrade(saved, command):
    MODEL.write_text(MODEL.read_text().replace('"version": 3', '"version": 4'))
    assert "has format 4" in command(PREDICT, 2).stderr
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
def test_rules_that_point_outside_are_refused(field, items, saved, command):
    edit(lambda it: it["scorer"]["scorer"][field].update(items=items, shape=[len(items)]))
    assert "points outside" in command(PREDICT, 2).stderr


@pytest.mark.parametrize("breaks", [[1.0], []])
def test_a_curve_without_knots_is_refused(breaks, train, command):
    def change(content):
        for term in content["scorer"]["path"]["terms"]:
            if term["$"] == "cwb.curve":
                term["breaks"].update(items=breaks, shape=[len(breaks)])

    train("{name: cwb, numeric: spline, n_estimators: 40}")
    edit(change)
    assert "cannot be used" in command(PREDICT, 2).stderr


def edits_of(node, path=()):
    """Each list cut short, each fraction as NaN and each whole number made large, with its path."""
    if isinstance(node, dict) and node.get("$") == "array":
        if len(node["shape"]) == 1 and node.get("items"):
            yield path, node | {"items": node["items"][:-1], "shape": [len(node["items"]) - 1]}
    elif isinstance(node, dict):
        for key, value in node.items():
            yield from edits_of(value, (*path, key))
    elif isinstance(node, list) and node:
        yield path, node[:-1]
        yield from edits_of(node[0], (*path, 0))
    elif type(node) in (float, int):
        yield path, {"$": "float", "value": "nan"} if type(node) is float else 10**5


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["additive", "adacost", "min-risk-logistic"])
def test_an_edited_model_is_refused_or_gives_numbers(name, tmp_path, monkeypatch):
    samples = Path(__file__).parents[1] / "compat/models"
    text = (samples / f"format-2/{name}.json").read_text()
    rows, refused = pd.read_csv(samples / "rows.csv", nrows=5), 0
    monkeypatch.chdir(tmp_path)
    parts = {key: json.loads(text)[key] for key in ("scorer", "profile", "cost_model")}
    for (*parents, key), value in edits_of(parts):
        content = json.loads(text)
        reduce(getitem, parents, content)[key] = value
        MODEL.write_text(json.dumps(content | {"checksum": checksum(content)}))
        try:
            model = model_file.load(MODEL)
        except InputError:
            refused += 1
        else:
            assert np.isfinite(model.predict(rows, reasons=2).score).all(), (parents, key)
    assert refused >= 5


def test_running_out_of_memory_is_said_without_a_traceback(saved, command, monkeypatch):
    monkeypatch.setattr(model_file.file, "trial_scores", lambda *_, **__: bytearray(2**60))
    assert "not enough memory" in command(PREDICT, 1).stderr


def test_an_unknown_type_is_named(saved, command):
    edit(lambda it: it["scorer"].update({"$": "later-learner"}))
    assert "unknown type 'later-learner'" in command(PREDICT, 2).stderr


def test_an_embedded_tree_that_points_outside_is_refused(train, command):
    train("{class: sklearn.tree.DecisionTreeClassifier, max_depth: 1}")
    tree = model_file.load(MODEL).scorer.estimator.value
    tree.tree_.children_left[0] = 99
    edit(lambda it: it["embedded"].update(embedded.pack([tree])))
    assert "a tree points outside" in command(PREDICT, 2).stderr


def test_a_model_that_would_not_open_leaves_the_old_file(saved):
    model, before = model_file.load(MODEL), MODEL.read_bytes()
    with pytest.raises(InputError, match="scorer is of the wrong type"):
        model_file.save(replace(model, scorer=None), MODEL)
    assert MODEL.read_bytes() == before


def test_a_class_that_holds_a_lambda_is_refused_with_the_cause(saved):
    model = model_file.load(MODEL)
    fitted = Embedded(WithLambda().fit([[0], [1], [2]], [0, 1, 1]))
    scorer = ForeignScorer(fitted, Recoding(model.schema.columns), np.zeros(1), "label")
    with pytest.raises(InputError, match=r"would not open again.*no lambdas"):
        model_file.save(replace(model, scorer=scorer), MODEL)


def test_a_class_that_refuses_made_up_rows_is_still_saved(train, command):
    train("{class: model_file.outside.Strict}")
    command(f"{PREDICT} --trust")


def test_under_another_scikit_learn_an_embedded_class_must_give_its_old_scores(train, command):
    assert "tied to the version of its library (scikit-learn" in train(BAYES).stderr
    assert "pip install" not in command(PREDICT).stderr
    edit(lambda it: it["embedded"]["libraries"].update({"scikit-learn": "0.24.2"}))
    assert "made-up rows are unchanged" in command(PREDICT).stderr
    edit(lambda it: it["embedded"]["trial_scores"]["items"].reverse())
    refusal = command(PREDICT, 2).stderr
    assert "no longer gives the scores" in refusal
    assert "pip install scikit-learn==0.24.2" in refusal


def test_a_format_1_file_with_an_embedded_class_warns_of_another_scikit_learn(cards, command):
    sample = Path(__file__).parents[1] / "compat/models/format-1/min-risk-neighbours.json"
    MODEL.write_bytes(sample.read_bytes())
    edit(lambda it: it["embedded"].update({"scikit-learn": "0.24.2"}))
    assert "answers may have changed" in command("explain model.json").stderr


def test_a_users_module_is_found_beside_the_model_file(train, cards, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    Path("beside.py").write_text(Path(__file__).with_name("outside.py").read_text())
    train("{class: beside.Homemade}")
    del sys.modules["beside"]
    sys.path[:] = [folder for folder in sys.path if Path(folder).resolve() != tmp_path]
    monkeypatch.chdir(tmp_path.parent)
    assert model_file.load(tmp_path / MODEL, trust=True).predict(cards).flag.any()


def test_a_few_rows_need_no_library_that_is_slow_to_import():
    folder = Path(__file__).parents[1] / "compat/models"
    script = f"""
import sys, pathlib, pandas, adacost_bench
folder = pathlib.Path({str(folder)!r})
for name in "format-1/first-auto", "format-1/boosted-random-forest", "format-2/auto":
    rows = pandas.read_csv(folder / ("first-rows.csv" if "first" in name else "rows.csv"))
    found = adacost_bench.load_model(folder / f"{{name}}.json").predict(rows[:1]).score[0]
    assert abs(found - pandas.read_csv(folder / f"{{name}}.csv").score[0]) < 1e-12
print([name for name in ("sklearn", "skops", "scipy", "numba") if name in sys.modules])
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


def test_a_class_from_elsewhere_needs_trust(train, command):
    trained = train("{name: min-risk, cv: 2, learner: model_file.outside.Homemade}")
    assert "need --trust" in trained.stderr
    for line in PREDICT, "explain model.json":
        refusal = command(line, 2).stderr
        assert "model_file.outside.Homemade" in refusal
        assert "--trust" in refusal
        command(f"{line} --trust")
