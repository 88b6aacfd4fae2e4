"""The keys of a file in a config, and what is said about its columns."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from adacost_bench.base.errors import InputError
from adacost_bench.datasets.user_file import FileSource

TABLE = "Amt,Fee,2024,y\n10,1,5,1\n20,2,6,0\n"


def test_paths_and_names(tmp_path):
    keys = {"file": "a.b.csv.gz", "test_file": "~/t.csv", "target": 1, "positive": True}
    source = FileSource.model_validate(keys, context={"folder": tmp_path})
    assert (source.file, source.test_file) == (tmp_path / "a.b.csv.gz", Path.home() / "t.csv")
    assert (source.label, source.target, source.positive) == ("a.b", "1", ("true",))


def test_cost_columns_keep_the_names_asked_for_and_are_not_features(load):
    dataset = load(TABLE, ["fee", "AMT"], amount="amt", drop=2024)
    assert list(dataset.X) == ["Amt"]
    assert dataset.cost_columns.to_dict("list") == {"Amt": [10, 20], "fee": [1, 2], "AMT": [10, 20]}


def test_a_test_file_is_typed_with_the_training_file(load, save):
    dataset = load("x,y\n1,0\n2,1\n", test_file=save("Y;X\n1;007\n", "test.csv"))
    assert dataset.X["x"].tolist() == ["1", "2", "007"]
    assert dataset.is_test.tolist() == [False, False, True]
    with pytest.raises(InputError, match=r"test\.csv, line 2, column 'y'"):
        load("x,y\n1,0\n2,1\n", test_file=save("x,y\n1,?\n", "test.csv"))


@pytest.mark.parametrize("key", ["target", "amount", "date", "drop", "categorical", "positive"])
def test_a_wrong_name_points_to_its_key(load, key):
    with pytest.raises(InputError, match=f"`{key}` names 'nope'"):
        load(TABLE, **{key: "nope"})


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("5,", "'y': The target is missing"),
        ("?,1", "'x': The amount is missing"),
    ],
)
def test_rows_are_refused_by_line(load, row, message):
    with pytest.raises(InputError, match=f"line 4, column {message}"):
        load(f"x,y\n1,0\n\n{row}\n2,1\n", amount="x")


@pytest.mark.parametrize(
    ("labels", "positive"),
    [
        ("1.0 0.0", 1),
        ("1 -1", None),
        ("TRUE False", None),
        ("Yes No", True),
        ("+ -", "+"),
        ("NA ok", "NA"),
    ],
)
def test_labels(load, labels, positive):
    text = "x,y\n" + "".join(f"1,{label}\n" for label in labels.split())
    assert load(text, positive=positive).y.tolist() == [True, False]


def test_several_labels(load, caplog):
    text = "x,y\n1,lost\n2,stolen\n3,ok\n4,open\n"
    with pytest.raises(InputError, match="Set `positive`"):
        load(text)
    assert load(text, positive=["lost", "Stolen"]).y.tolist() == [True, True, False, False]
    assert "negative is 'ok', 'open'" in caplog.text


def test_a_name_matches_with_spaces_for_underscores(load):
    assert load("x,Is Fraud\n1,1\n2,0\n", target="is_fraud").y.tolist() == [True, False]


def test_regression(load):
    assert load("x;y\n1;2,5\n2;-3\n", regression=True).y.tolist() == [2.5, -3]


def test_what_was_read_is_told_with_the_suspects(load, caplog):
    rng, y = np.random.default_rng(0), np.arange(200) % 4 == 0
    frame = pd.DataFrame(
        {
            "row": range(200),
            "code": [f"T{row}" for row in range(200)],
            "refund": y * rng.uniform(1, 9, 200),
            "status": np.where(y, "closed", "open"),
            "income": rng.integers(10**6, size=200),
            "day": pd.date_range("2024-01-01", periods=200),
            "y": y,
        }
    )
    with caplog.at_level("INFO"):
        load(frame.to_csv(index=False), date="day")
    assert "200 rows, 50 positive (25.00%), 7 months (2024-01 to 2024-07)" in caplog.text
    assert "categories: 'code', 'status'" in caplog.text
    assert [r.message.partition(":")[0] for r in caplog.records if r.levelname == "WARNING"] == [
        "Column 'row' looks like an id",
        "Column 'code' looks like an id",
        "Column 'refund' gives the target away",
        "Column 'status' gives the target away",
    ]


def test_an_amount_may_have_gaps_unless_a_cost_reads_it(save):
    source = FileSource(file=save("Paid,y\n1,0\n,1\n3,1\n"), target="y", amount="paid")
    assert source.load(needs_amount=False).X["Paid"].isna().tolist() == [False, True, False]
    with pytest.raises(InputError, match="line 3, column 'Paid': The amount is missing"):
        source.load(["2 * PAID"], needs_amount=False)
