from pathlib import Path

import pandas as pd
import pytest

from adacost_bench import model_file, runner
from adacost_bench.algorithms.boosters import Weighted
from adacost_bench.base.files import shipped
from adacost_bench.config import load
from adacost_bench.costs import FraudCost, RatioCost
from adacost_bench.service import training

MODEL = Path("model.json")


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("", "several algorithms. Give --algorithm one of: cripper, flag-none."),
        ("--algorithm auto", "no algorithm 'auto'. Give --algorithm one of: cripper, flag-none."),
        ("--algorithm cripper", "several data sets. Give --dataset one of: crx, wpbc."),
        ("--algorithm cripper --dataset crx", "Give --setting one of: 2, 4.5."),
        ("--algorithm cripper --dataset crx --setting 3", "no cost setting '3'"),
    ],
)
def test_a_needed_choice_is_listed(options, said, command):
    Path("c.yaml").write_text(
        "datasets: [crx, wpbc]\ncost: {model: ratio, ratio: [2, 4.5]}\n"
        "algorithms: [cripper, flag-none]"
    )
    assert said in command(f"train c.yaml --out model.json {options}", 2).stderr
    assert not MODEL.exists()


def test_a_built_in_set(command):
    Path("c.yaml").write_text(
        "datasets: [crx, wpbc]\ncost: {model: ratio, ratio: [1, 4.5]}\nalgorithms: cripper"
    )
    command("train c.yaml --dataset crx --setting 1 --out model.json")
    Path("crx.csv").write_bytes((shipped("data") / "crx.csv").read_bytes())
    command("predict model.json crx.csv --out out.csv")
    out = pd.read_csv("out.csv")
    assert (out.flag == (out["class"] == "+")).mean() > 0.85
    assert model_file.load(MODEL).cost_model == RatioCost(1)
    assert "class = +" in command("explain model.json").stdout


def test_all_rows_and_their_dates_are_used(train, cards, monkeypatch):
    seen, fit = [], Weighted.fit
    monkeypatch.setattr(Weighted, "fit", lambda *it: seen.append(it[2]) or fit(*it))
    dated = cards.assign(day=pd.date_range("2024-01-01", periods=400))
    dated[:300].to_csv("cards.csv", index=False)
    dated[300:].to_csv("later.csv", index=False)
    train(keys="date: day, test_file: later.csv")
    model = model_file.load(MODEL)
    assert len(seen[0].rows.dates) == len(seen[0].rows.X) == model.origin.rows == 400
    assert model.origin.period == ("2024-01-01", "2025-02-03")
    assert model.cost_model == FraudCost(10, "amount")


def test_training_again_gives_the_same_bytes(train):
    train("adacost")
    first = MODEL.read_bytes()
    train("adacost")
    assert MODEL.read_bytes() == first


@pytest.mark.parametrize(
    ("out", "said"),
    [
        ("cards.csv", "is not a model"),
        ("cards.yaml", "is not a model"),
        (".", "not an ordinary file"),
        ("cards.csv/model.json", "not a folder"),
    ],
)
def test_the_destination_is_checked_before_the_fit(out, said, train, command):
    train()
    before = {path: path.read_bytes() for path in Path().iterdir()}
    refusal = command(f"train cards.yaml --out {out}", 2).stderr
    assert said in refusal
    assert "Training" not in refusal
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_learner_that_rejects_its_options(train):
    refusal = train("{name: min-risk, learner: {name: logistic, C: -1}}", status=2).stderr
    assert "min-risk cannot be fitted" in refusal


def test_a_setting_where_there_is_none(train):
    refusal = train(cost="{model: matrix, fn: 5, fp: 1}", more="--setting 5", status=2).stderr
    assert "Drop --setting" in refusal


def test_the_example_replaces_no_other_file(command):
    command("example")
    command("example")
    Path("example-transactions.csv").write_text("mine")
    assert "Another file" in command("example", 2).stderr
    assert Path("example-transactions.csv").read_text() == "mine"


def test_it_gives_the_warnings_of_a_run(train):
    assert "flagging nothing is always best" in train(cost="{model: fraud, overhead: 500}").stderr
    assert "is cost-blind" in train("{class: sklearn.neighbors.KNeighborsClassifier}").stderr


def test_a_run_scores_what_train_saves(train, command, cards):
    """With one training file and one test file, the two commands make the same fit."""
    cards[:300].to_csv("cards.csv", index=False)
    cards[300:].to_csv("later.csv", index=False)
    train("{name: cwb, n_estimators: 30}")
    command("predict model.json later.csv --out out.csv")
    config = Path("cards.yaml").read_text().replace("drop: id,", "drop: id, test_file: later.csv")
    Path("cards.yaml").write_text(config)
    runner.run(load("cards.yaml"), Path("run"), jobs=1, report=False)
    command("predictions run --out held-out.csv")
    saved, tested = pd.read_csv("out.csv"), pd.read_csv("held-out.csv")
    assert tested.flag.tolist() == saved.flag.tolist()
    assert tested.score.tolist() == pytest.approx(saved.score.tolist(), rel=1e-6)


def test_a_sliding_window_trains_on_its_last_labelled_days(train, cards):
    cards.assign(day=pd.date_range("2024-01-01", periods=400)).to_csv("cards.csv", index=False)
    train(keys="date: day")
    with Path("cards.yaml").open("a") as config:
        config.write("split: {kind: rolling, train: 100d, test: 50d}\n")
    model = training.train(load("cards.yaml"), MODEL)
    assert (model.origin.rows, model.origin.period) == (100, ("2024-10-27", "2025-02-03"))


def test_rows_that_cannot_be_split_still_train(train, cards, command):
    cards.assign(bank="ours").to_csv("cards.csv", index=False)
    assert "too few rows or groups" in train(keys="group: bank").stderr
    said = command("evaluate model.json cards.csv").stdout
    assert "Money lost" in said
    assert "Expected" not in said


def test_a_note_says_what_the_budget_held_back(train, cards, command):
    train()
    worth_a_flag = model_file.load("model.json").predict(cards).flag.sum()
    with Path("cards.yaml").open("a") as config:
        config.write("budget: {flags: 2, per: table}\n")
    command("train cards.yaml --out model.json")
    said = command("predict model.json cards.csv --out alerts.csv").stderr
    assert f"would flag {worth_a_flag} rows" in said
    assert "2 flagged" in said


def test_a_mistyped_year_does_not_leave_a_model_of_one_row(command, cards):
    cards["day"] = pd.date_range("2025-01-01", periods=len(cards), freq="6h")
    cards.loc[7, "day"] = pd.Timestamp("2052-01-02")
    cards.to_csv("cards.csv", index=False)
    Path("cards.yaml").write_text(
        "datasets: [{file: cards.csv, target: fraud, date: day}]\ncost: {model: ratio, ratio: 2}\n"
        "split: {kind: rolling, train: 28d}\nalgorithms: [cripper]\n"
    )
    said = command("train cards.yaml --out model.json", 2).stderr
    assert "line 9, column 'day': the date, 2052-01-02, lies far from all the rest." in said
    assert "1 of 400 rows from 2052-01-02 to 2052-01-02, and they are of one class" in said
    assert not MODEL.exists()


def test_a_gap_in_the_amount_stops_only_costs_that_read_it(train, cards):
    cards.assign(amount=cards.amount.mask(cards.index == 3)).to_csv("cards.csv", index=False)
    assert "line 5, column 'amount': The amount is missing" in train(status=2).stderr
    train(cost="{model: ratio, ratio: 3}")
    assert len(model_file.load(MODEL).predict(pd.read_csv("cards.csv"))) == len(cards)
