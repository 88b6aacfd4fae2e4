"""Each set, value by value, against the file that its makers published."""

import csv
import os
from pathlib import Path

import pandas as pd
import pytest

from adacost_bench.datasets.builtin import BUILTIN


def original(name):
    folder = os.environ.get("ADACOST_BENCH_DATA")
    if not folder or not (Path(folder) / name).is_file():
        pytest.skip(f"{name} is not in ADACOST_BENCH_DATA")
    return list(csv.reader((Path(folder) / name).read_text().splitlines()))


def value(text):
    try:
        return float(text)
    except ValueError:
        return None if text == "?" else text


def cells(X):
    return [[None if pd.isna(cell) else cell for cell in row] for row in X.to_numpy(object)]


@pytest.mark.parametrize(
    ("name", "files", "features", "label", "positive"),
    [
        ("hypothyroid", ["hypothyroid.data"], slice(1, None), 0, "hypothyroid"),
        ("crx", ["crx.data"], slice(-1), -1, "+"),
        ("breast-cancer", ["breast-cancer-wisconsin.data"], slice(1, -1), -1, "4"),
        ("wpbc", ["wpbc.data"], slice(2, None), 1, "R"),
        ("dis", ["dis.data", "dis.test"], slice(-1), -1, "discordant"),
    ],
)
def test_uci_sets(name, files, features, label, positive):
    rows = [row for file in files for row in original(file) if row]
    assert BUILTIN[name]().at_hand()
    dataset = BUILTIN[name]().load()
    assert cells(dataset.X) == [[value(text) for text in row[features]] for row in rows]
    assert dataset.y.tolist() == [row[label].startswith(positive) for row in rows]


def test_life_expectancy():
    codes = {"Ethiopia": "ETH", "Germany": "GER", "South Africa": "ZAF", "Sweden": "SWE"}
    codes["United States of America"] = "USA"
    rows = [row for row in original("who-life-expectancy-data.csv") if row[0] in codes]
    assert BUILTIN["life-expectancy"]().at_hand()
    dataset = BUILTIN["life-expectancy"]().load(regression=True)
    assert list(dataset.X) == ["Country", "Year", "BMI", "Adult.Mortality"]
    assert list(dataset.X["Country"].cat.categories) == ["ETH", "GER", "SWE", "USA", "ZAF"]
    assert len(rows) == 80
    assert cells(dataset.X) == [
        [codes[row[0]], float(row[1]), float(row[10]), float(row[4])] for row in rows
    ]
    assert dataset.y.tolist() == [float(row[3]) for row in rows]
