"""`init` writes a config that runs as it is."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from adacost_bench import config, runner
from adacost_bench.base.errors import InputError
from adacost_bench.config.init import write_config
from adacost_bench.report.summary import summarise


@pytest.fixture
def frame():
    rng, y = np.random.default_rng(0), np.arange(480) % 4 == 0
    return pd.DataFrame(
        {
            "id": rng.permutation(480),
            "birth_date": "1980-05-17",
            "when": pd.date_range("2024-01-01", periods=480, freq="6h"),
            "avg_amount": rng.uniform(1, 99, 480),
            "amount": rng.uniform(100, 300, 480).round(2),
            "risk": rng.normal(y),
            "refunded": y,
            "y": np.where(y, "fraud", "fine"),
        }
    )


@pytest.fixture
def init(save, tmp_path):
    def init(table, target="y", **options):
        path = save(table if isinstance(table, str) else table.to_csv(index=False))
        return config.load(write_config(path, target, tmp_path / "configs" / "c.yaml", **options))

    return init


def test_guesses(init, frame, tmp_path):
    experiment = init(frame)
    (source,) = experiment.datasets
    assert (source.amount, source.date, source.positive) == ("amount", "when", ("fraud",))
    assert set(source.drop) == {"id", "birth_date", "refunded"}
    assert (experiment.cost.overhead, experiment.split.gap) == ((50,), 2)
    text = (tmp_path / "configs" / "c.yaml").read_text()
    assert "file: ../cards.csv" in text
    assert text.count("# guess:") == 8


@pytest.mark.parametrize("target", ["y", "risk"])
def test_it_runs_as_it_is(init, frame, tmp_path, target):
    experiment = init(frame, target)
    assert (experiment.cost.model == "squared-error") == (target == "risk")
    run = runner.run(experiment, tmp_path / "out", jobs=1).run
    assert not run.missing
    assert not run.table.empty


def test_few_rows_get_few_folds_and_a_ratio(init, frame):
    experiment = init(frame[["when", "risk", "y"]].head(12))
    assert (experiment.cost.ratio, experiment.split.folds) == ((3,), 3)


@pytest.mark.parametrize(
    "name", ["no", "1:9", "a: b # c", 'it\'s "x"', "[é], {x}", "010", "\\n\x7f", "~"]
)
def test_any_name_and_label_survive(init, name):
    table = pd.DataFrame({"x": range(6), name: [f"{name}!", "b\nc", "b\nc"] * 2})
    (source,) = init(table, name).datasets
    assert source.load().y.tolist() == [True, False, False] * 2


def test_what_is_in_doubt_is_set_aside_and_marked(init, tmp_path):
    rows = "".join(f"0{n}/02/2024,{n if n > 1 else 'many'},{n % 3},{n % 2}\n" for n in range(1, 10))
    (source,) = init(f"day,count,x,y\n{rows}Total,,,\n").datasets
    assert (source.totals_row, set(source.drop)) == (True, {"day", "count"})
    assert "`date_format`" in (tmp_path / "configs" / "c.yaml").read_text()


def test_options_are_written_down(init):
    table = "day;x;y\n01.02.2024;1.234;a\n02.02.2024;5;b\n"
    (source,) = init(table, decimal=",", date_format="%d.%m.%Y", positive="b", sheet=None).datasets
    dataset = source.load()
    assert (dataset.X["x"][0], dataset.y[1], str(dataset.dates[0])[:10]) == (
        1234,
        True,
        "2024-02-01",
    )


def test_nothing_is_overwritten(save, frame, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table, mine = save(frame.to_csv()), save("mine", "cards.yaml")
    with pytest.raises(InputError, match="overwrites nothing"):
        write_config(table, "y")
    assert mine.read_text() == "mine"


def test_the_handbooks_transactions(tmp_path):
    table = Path(os.environ.get("ADACOST_BENCH_DATA", ""), "handbook-transactions.csv.gz")
    if not table.exists():
        pytest.skip(f"ADACOST_BENCH_DATA names no folder with {table.name}")
    (source,) = config.load(write_config(table, "TX_FRAUD", tmp_path / "c.yaml")).datasets
    assert (source.amount, source.date) == ("TX_AMOUNT", "TX_DATETIME")
    assert set(source.drop) == {
        *("TRANSACTION_ID", "CUSTOMER_ID", "TERMINAL_ID"),
        *("TX_TIME_SECONDS", "TX_TIME_DAYS", "TX_FRAUD_SCENARIO"),
    }


def test_a_regression_config_boosts_long_enough_to_fit(init, tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 6))).add_prefix("x")
    experiment = init(table.assign(y=table.sum(axis=1)), "y")
    run = runner.run(experiment, tmp_path / "out", jobs=1, report=False).run
    assert summarise(run)["pct_loss"].max() < 1
