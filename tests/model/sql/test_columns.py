"""Every column type, and every spelling that training saw, from a file to the database."""

import numpy as np
import pandas as pd
import pytest

from adacost_bench import load_model

pytestmark = pytest.mark.filterwarnings("ignore::adacost_bench.base.errors.DataWarning")


@pytest.fixture
def trained(command, tmp_path):
    """A model of one column x, in which each group of cells has its own rate of positives."""

    def train(groups, algorithm="{name: cwb, n_estimators: 60}", keys=""):
        rows = [
            (cell, int(repeat < 1 + 10 * index // len(groups)))
            for index, cells in enumerate(groups)
            for cell in cells
            for repeat in range(12)
        ]
        pd.DataFrame(rows, columns=["x", "y"]).to_csv("t.csv", index=False, quoting=1)
        (tmp_path / "t.yaml").write_text(
            f"datasets: [{{file: t.csv, target: y, {keys}}}]\n"
            f"cost: {{model: ratio, ratio: 1}}\nalgorithms: [{algorithm}]\n"
        )
        command("train t.yaml --out model.json")
        return load_model("model.json")

    return train


def assert_agrees(engine, model, cells, kind="TEXT", distinct=2):
    rows = pd.DataFrame({"x": cells})
    assert model.predict(rows).score.nunique() >= distinct
    engine.assert_agrees(model, rows, {"x": kind})


def test_stray_spaces_and_cases_that_training_never_saw(engine, trained):
    model = trained([["ACME LTD"], ["Café X"], ["aldi"]])
    cells = ["acme    ltd", "ACME\tLTD", "\u00a0CAFÉ\u00a0X ", "Cafe\u0301 x", "ALDI", "lidl", None]
    assert_agrees(engine, model, cells, distinct=4)


@pytest.mark.parametrize("kind", ["REAL", "DOUBLE PRECISION", "DECIMAL(9, 3)", "TEXT"])
def test_a_value_at_a_rules_limit(engine, command, tmp_path, kind):
    rows = pd.DataFrame({"x": np.tile(np.arange(1, 10) / 10, 20)})
    rows.assign(y=rows.x.between(0.4, 0.6)).to_csv("t.csv", index=False)
    (tmp_path / "t.yaml").write_text(
        "datasets: [{file: t.csv, target: y}]\ncost: {model: ratio, ratio: 1}\n"
        "algorithms: [cripper]"
    )
    command("train t.yaml --out model.json")
    model = load_model("model.json")
    expected = model.predict(rows.astype("float32"))
    assert expected.flag.sum() == 60
    engine.assert_agrees(model, rows, {"x": kind}, expected)


@pytest.mark.parametrize(
    "kind", ["SMALLINT", "BIGINT", "REAL", "DOUBLE PRECISION", "DECIMAL(9, 2)", "CHAR(9)"]
)
@pytest.mark.parametrize("keys", ["categorical: x", "missing: '-999'"])
def test_whole_numbers_and_codes_in_any_type(engine, trained, keys, kind):
    codes = ["0", "007", "100", "-5"] if "categorical" in keys else ["0", "7", "100", "-999"]
    model = trained([[code] for code in codes], keys=keys)
    assert_agrees(engine, model, pd.array([0, 7, 100, 10, -5, -999, None]), kind, distinct=4)


@pytest.mark.parametrize("words", [("False", "True"), ("no", "yes"), ("N", "Y")], ids=str)
def test_a_boolean_column(engine, trained, words):
    model = trained([[word] for word in words])
    assert_agrees(engine, model, [True, False], "BOOLEAN")


@pytest.mark.parametrize(
    "cells",
    [
        ["1,234.50", "12", "1,234,567", "(12.50)", "7.25-", "+3", "1e3", "\u22124", "-", "1 234.5"],
        ["$1,234.50", "-$3", "($12.50)", "$ 1,000", "$.5", "n/a"],
        ["1.234,50 €", "1.234 €", "0,125 €", "-7 €", "1\u202f234,5\u00a0€", "1.234.567 €"],
        ["1,5", "0,125", "1.234,5", "12", "1.234.567", "-3,25"],
        ["CHF 1'234.50", "CHF 3", "CHF 1\u2019000"],
        ["12%", "0.5 %", "-3%", ""],
    ],
    ids=lambda cells: cells[0],
)
def test_numbers_as_training_saw_them(engine, trained, cells):
    model = trained([[cell] for cell in cells])
    assert_agrees(engine, model, cells, distinct=3)
