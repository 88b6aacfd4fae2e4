from math import comb

import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError

from adacost_bench.base.errors import InputError
from adacost_bench.base.files import shipped
from adacost_bench.base.task import Task
from adacost_bench.datasets.builtin import BUILTIN

TASKS = dict.fromkeys(["iris", "wine", "digits"], Task.MANY_CLASSES)
TASKS["life-expectancy"] = Task.REGRESSION


def chosen(name, **options):
    builtin = BUILTIN[name](**options)
    if not builtin.at_hand():
        pytest.skip(f"the files of {name} are not in ADACOST_BENCH_DATA")
    return builtin


@pytest.mark.parametrize("name", BUILTIN)
def test_every_set_keeps_the_promises_of_a_dataset(name):
    builtin = chosen(name, **({"rows": 50} if name == "synthetic-fraud" else {}))
    task = TASKS.get(name, Task.TWO_CLASSES)
    dataset = builtin.load(task=task)
    assert dataset.name == builtin.name == name
    assert dataset.task is task
    assert dataset.synthetic == (name in ("boolean", "synthetic-fraud"))
    assert dataset.synthetic == builtin.about.startswith("Synthetic")
    for frame in (dataset.X, dataset.cost_columns):
        assert frame.index.equals(pd.RangeIndex(len(dataset.y)))
    for _, column in dataset.X.items():
        assert column.dtype == np.float64 or column.cat.categories.inferred_type == "string"


@pytest.mark.parametrize(
    ("name", "rows", "features", "positives"),
    [
        ("hypothyroid", 3163, 25, 151),
        ("boolean", 32768, 15, comb(15, 4) + comb(15, 5)),
        ("dis", 2800 + 972, 29, 45 + 13),
        ("crx", 690, 15, 307),
        ("breast-cancer", 699, 9, 241),
        ("wpbc", 198, 33, 47),
    ],
)
def test_sizes_are_the_published_ones(name, rows, features, positives):
    dataset = chosen(name).load()
    assert (dataset.X.shape, dataset.y.sum()) == ((rows, features), positives)


@pytest.mark.parametrize("name", ["hypothyroid", "crx", "breast-cancer", "wpbc"])
def test_the_schema_names_the_labels_of_the_sets_file(name):
    target = chosen(name).load().schema.target
    labels = pd.read_csv(shipped("data") / f"{name}.csv")[target.name]
    assert set(labels) == {*target.positive, *target.negative}


def test_dis_brings_its_test_rows():
    dis = chosen("dis").load()
    assert dis.is_test.tolist() == [False] * 2800 + [True] * 972
    assert dis.y[dis.is_test].sum() == 13


def test_boolean_is_a_whole_truth_table():
    dataset = chosen("boolean", variables=5, positive_counts=[0, 3]).load()
    assert len(dataset.X.drop_duplicates()) == len(dataset.X) == 32
    assert dataset.y.tolist() == [list(row).count("true") in (0, 3) for row in dataset.X.to_numpy()]


def test_wpbc_warns_of_time_for_as_long_as_it_is_a_feature():
    assert "gives the outcome away" in chosen("wpbc").load().caveat
    assert not chosen("wpbc").load(cost_columns=["Time"]).caveat
    without = chosen("wpbc", drop="Time", label="wpbc-no-time").load()
    assert (without.name, without.caveat, without.X.shape[1]) == ("wpbc-no-time", "", 32)


@pytest.mark.parametrize("drop", [[], ["A15"]])
def test_a_cost_column_stops_being_a_feature(drop):
    dataset = chosen("crx", drop=drop).load(cost_columns=["A15", "A15"])
    assert "A15" not in dataset.X
    assert list(dataset.cost_columns) == ["A15"]
    assert dataset.cost_columns["A15"][:3].tolist() == [0, 560, 824]


def test_the_amount_is_a_cost_and_a_feature_unless_it_is_dropped():
    kept = chosen("synthetic-fraud", rows=20).load(cost_columns=["credit_limit", "amount"])
    assert list(kept.cost_columns) == ["amount", "credit_limit"]
    assert kept.X[kept.amount].equals(kept.cost_columns["amount"])
    assert "credit_limit" not in kept.X
    dropped = chosen("synthetic-fraud", rows=20, drop="amount").load()
    assert "amount" not in dropped.X
    assert dropped.cost_columns["amount"].equals(kept.X["amount"])


@pytest.mark.parametrize(
    ("name", "options", "request_", "message"),
    [
        ("wpbc", {"drop": "time"}, {}, "wpbc: There is no column 'time'. Did you mean 'Time'"),
        ("crx", {}, {"cost_columns": ["price"]}, "no column 'price'"),
        ("crx", {}, {"cost_columns": ["A1"]}, "'A1' holds categories"),
        ("crx", {}, {"cost_columns": ["A2"]}, "'A2' has missing values"),
        ("crx", {}, {"regression": True}, "The target is a class"),
        ("life-expectancy", {}, {}, "Use cost: {model: squared-error}"),
        ("boolean", {"variables": 2, "positive_counts": 1, "drop": ["x1", "x2"]}, {}, "No feature"),
    ],
)
def test_a_request_that_does_not_fit_the_set_is_refused(name, options, request_, message):
    with pytest.raises(InputError, match=message):
        BUILTIN[name](**options).load(**request_)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("crx", {"rows": 5}, "Extra inputs"),
        ("boolean", {"variables": 21}, "less than or equal to 20"),
        ("boolean", {"variables": 4}, "the numbers 0 to 4"),
        ("boolean", {"positive_counts": []}, "some, but not all"),
        ("boolean", {"variables": 2, "positive_counts": [0, 1, 2]}, "some, but not all"),
        ("synthetic-fraud", {"rows": 1_000_000}, "limit of 10,000,000 rows"),
        ("synthetic-fraud", {"rows": 100, "fraud_rate": 0.001}, "one class only"),
        ("synthetic-fraud", {"fraud_rate": 20}, "less than 1"),
        ("synthetic-fraud", {"fraud_rate": float("nan")}, "fraud_rate"),
        ("synthetic-fraud", {"seed": -1}, "greater than or equal to 0"),
    ],
)
def test_bad_options_are_refused_before_anything_is_generated(name, options, message):
    with pytest.raises(ValidationError, match=message):
        BUILTIN[name](**options)


@pytest.mark.parametrize(
    ("name", "label", "rows"),
    [("iris", "setosa", 50), ("wine", "class_1", 71), ("digits", "8", 174)],
)
def test_many_classes_keep_their_labels(name, label, rows):
    dataset = chosen(name).load(task=Task.MANY_CLASSES)
    assert (dataset.y == dataset.classes.index(label)).sum() == rows


@pytest.mark.parametrize("kind", BUILTIN.values())
def test_options_survive_being_written_out(kind):
    builtin = kind(drop="a")
    assert kind.model_validate(builtin.model_dump(mode="json")) == builtin


def test_the_columns_of_a_formula_stay_features():
    dataset = chosen("crx").load(cost_columns=["A3 * A8", "A15", "`A11`"])
    assert list(dataset.cost_columns) == ["A3", "A8", "A15", "A11"]
    assert set(dataset.cost_columns) - set(dataset.X) == {"A15"}
