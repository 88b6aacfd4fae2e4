"""Losses through the whole runner, against sums worked out by hand."""

import numpy as np
import pandas as pd
import pytest
from runner import toy

from adacost_bench import InputError, config, runner
from adacost_bench.report.summary import summarise

TRAIN = "risk,amount,fee,fraud\n0,100,1,0\n0,100,1,0\n9,100,1,1\n9,100,1,1\n"
# The toy flags the rows of risk 9: a fraud, a small fraud and an honest row. It misses one fraud.
TEST = "risk,amount,fee,fraud\n9,100,2,1\n9,4,3,1\n9,50,7,0\n0,30,1,1\n0,80,6,0\n"
FILES = {"file": "train.csv", "test_file": "test.csv", "target": "fraud", "amount": "amount"}


@pytest.fixture
def run(tmp_path):
    (tmp_path / "train.csv").write_text(TRAIN)
    (tmp_path / "test.csv").write_text(TEST)
    return lambda **cost: toy.run(tmp_path, datasets=FILES, cost=cost).run


@pytest.mark.parametrize(
    ("cost", "loss", "pct_loss", "savings", "flagged"),
    [
        ({"model": "ratio", "ratio": 5}, 5 + 1, 100 * 6 / 17, 1 - 6 / 2, 0.6),
        ({"model": "fraud", "overhead": 10}, 10 + 4 + 10 + 30, 100 * 30 / 110, 1 - 54 / 44, 0.4),
        (
            {"model": "matrix", "fn": "amount", "fp": "fee", "tp": 1},
            *(1 + 1 + 7 + 30, 100 * (7 + 29) / (99 + 3 + 7 + 29 + 6), 1 - 39 / 16, 0.6),
        ),
    ],
)
def test_each_cost_model(run, cost, loss, pct_loss, savings, flagged):
    row = summarise(run(**cost)).iloc[0]
    expected = [loss, pct_loss, savings, flagged]
    assert row[["loss", "pct_loss", "savings", "flagged"]].tolist() == pytest.approx(expected)


def test_a_cost_column_is_no_feature(run):
    assert run(model="matrix", fn=5, fp="fee").datasets["train"].features == 2
    assert run(model="matrix", fn=5, fp=1).datasets["train"].features == 3


@pytest.mark.parametrize(
    ("cost", "words"),
    [
        ({"fn": 1, "fp": 1, "tp": 2}, "flagging nothing is always best"),
        ({"fn": "amount", "fp": 0}, "flagging everything is always best"),
        ({"fn": 0, "fp": 0}, "every answer is as good"),
        ({"fn": -5, "fp": -1}, "a wrong answer costs less than a right one in 9 of 9 rows"),
        ({"fn": "amount", "fp": 1, "tp": 40}, "settle 2 of 9 rows"),
        ({"model": "fraud", "overhead": 100}, "at 100, flagging nothing is always best"),
    ],
)
def test_costs_that_settle_the_answer_are_named(run, caplog, cost, words):
    finished = run(**{"model": "matrix"} | cost)
    assert words in caplog.text
    assert words in finished.datasets["train"].caveat
    assert not finished.missing


def test_ordinary_costs_get_no_remark(run):
    assert not run(model="fraud", overhead=10).datasets["train"].caveat


def test_fraud_needs_amounts(tmp_path):
    with pytest.raises(InputError, match=r"toy\.yaml, line \d+: .*needs amounts"):
        toy.run(tmp_path, datasets="crx", cost={"model": "fraud", "overhead": 60})
    assert not (tmp_path / "out").exists()


def test_regression_is_relative_to_the_training_mean(tmp_path):
    x = np.arange(4.0)
    pd.DataFrame({"x": x, "y": 2 * x}).to_csv(tmp_path / "train.csv", index=False)
    pd.DataFrame({"x": [0, 5], "y": [0, 10]}).to_csv(tmp_path / "test.csv", index=False)
    files = {"file": "train.csv", "test_file": "test.csv", "target": "y"}
    algorithm = {"name": "cwb", "learning_rate": 0.5}
    keys = {"datasets": files, "cost": "squared-error", "algorithms": algorithm, "rounds": 2}
    run = toy.run(tmp_path, **keys).run
    # The mean, 3, is off by 3 and 7, and each round halves what is left.
    assert run.table["loss"].tolist() == pytest.approx([58 / 4, 58 / 16])
    row = summarise(run).iloc[0]
    assert row["pct_loss"] == pytest.approx(100 / 16)
    assert row[["setting", "savings", "flagged"]].isna().all()


def test_a_gap_in_the_amount_stops_only_the_costs_that_read_it(tmp_path):
    cards = toy.cards()
    path = toy.write_config(tmp_path, cost={"model": "ratio", "ratio": 2})
    cards.assign(amount=cards.amount.mask(cards.index == 3)).to_csv(
        tmp_path / "cards.csv", index=False
    )
    assert runner.dry_run(config.load(path), tmp_path / "out").jobs
    path = toy.write_config(tmp_path, cost={"model": "fraud", "overhead": 2})
    with pytest.raises(InputError, match="amount"):
        runner.dry_run(config.load(path), tmp_path / "out")
