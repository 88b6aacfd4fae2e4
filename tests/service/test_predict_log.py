"""History features and budgets at prediction."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from adacost_bench import cli, load_model
from adacost_bench.base.errors import DataWarning
from adacost_bench.model.inputs import OtherTables
from adacost_bench.service.evaluation.later_table import LaterTable
from adacost_bench.tables import ReadOptions, cells, stream
from adacost_bench.tables.frames import FrameTable

CONFIG = """
datasets:
  - file: log.csv
    target: fraud
    amount: amount
    date: time
    label_delay: 1d
    history: {entities: [card], windows: [1d, 3d]}
cost: {model: fraud, overhead: 2}
budget: {flags: 3, per: day}
split: {kind: rolling, test: 3d, folds: 1}
algorithms: [cwb]
"""
DAY_FIRST = "%d/%m/%Y %H:%M"


def log(seed):
    """Synthetic: 20 days of payments, in no order. A few cards have most of the frauds."""
    random, rows = np.random.default_rng(seed), 1_200
    card, minutes = random.integers(0, 40, rows), random.integers(0, 20 * 24 * 60, rows)
    return pd.DataFrame(
        {
            "time": np.datetime64("2024-03-01") + minutes.astype("timedelta64[m]"),
            "card": card,
            "amount": random.integers(100, 20_000, rows) / 100,
            "fraud": np.where(random.random(rows) < np.where(card < 6, 0.8, 0.02), "yes", "no"),
        }
    )


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    folder = tmp_path_factory.mktemp("log")
    log(0).to_csv(folder / "log.csv", index=False, date_format=DAY_FIRST)
    (folder / "log.yaml").write_text(CONFIG)
    words = ["train", str(folder / "log.yaml"), "--out", str(folder / "model.json")]
    result = CliRunner().invoke(cli.main, words, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return folder / "model.json"


@settings(max_examples=4)
@given(st.integers(1, 1000))
def test_day_by_day_equals_the_whole_file(path, seed):
    model, table = load_model(path), log(seed)
    with pytest.warns(DataWarning, match="no earlier rows"):
        whole = model.predict(table, saving=True)
    assert whole.score.nunique() > 20
    for day in 6, 13, 20:
        today = table[table.time.dt.day == day]
        # Today's rows are in the history too, and count once.
        found = model.predict(today.drop(columns="fraud"), history=table, saving=True)
        pd.testing.assert_frame_equal(found, whole.loc[today.index], rtol=1e-9)


def test_a_budget_takes_each_days_greatest_savings_in_any_batches(path, command, monkeypatch):
    monkeypatch.setattr(cells, "CHUNK_CELLS", 400)
    monkeypatch.setattr(stream, "CELLS_A_BATCH", 400)
    table = log(1)
    # No day of these is past the 12th, so only training says which part of a date comes first.
    later = table[table.time.dt.day.between(6, 12)]
    later.to_csv("new.csv", index=False, date_format=DAY_FIRST)
    table[table.time.dt.day < 6].to_parquet("past.parquet")
    command(f"predict {path} new.csv --history past.parquet --out out.csv --saving --strict")
    out = pd.read_csv("out.csv").set_axis(later.index)
    rank = out.expected_saving[out.score > 0].groupby(later.time.dt.day).rank(ascending=False)
    assert rank.max() > 3
    assert set(out.index[out.flag == 1]) == set(rank.index[rank <= 3])
    expected = load_model(path).predict(later, history=table, saving=True)
    pd.testing.assert_frame_equal(out[expected.columns], expected, rtol=1e-9)


def test_no_history_is_warned_of(path, command):
    log(1)[:5].to_csv("new.csv", index=False)
    assert "no earlier rows" in command(f"predict {path} new.csv --out o.csv --strict", 1).stderr
    assert not Path("o.csv").exists()


def test_the_history_is_never_written_over(path, command):
    for name in "new.csv", "past.csv":
        log(1).to_csv(name, index=False)
    said = command(f"predict {path} new.csv --history past.csv --out past.csv", 2).stderr
    assert "would write over it" in said


def test_rows_for_evaluation_score_as_predict_does(path):
    model, table = load_model(path), log(1)
    later = table[table.time.dt.day > 10].copy()
    later.iloc[:3, 3] = ["", "pending", "TRUE"]
    history = OtherTables([FrameTable(table, ReadOptions())])
    (rows,) = read = LaterTable(model, FrameTable(later, ReadOptions()), history)
    assert rows.labelled.tolist() == list(range(2, len(later)))
    assert rows.y.tolist() == [True, *(later.fraud[3:] == "yes")]
    assert (rows.batch.dates == later.time).all()
    assert "such as 'pending', in 1 row" in read.warnings()[0]
    with pytest.warns(DataWarning, match="pending"):
        expected = model.predict(later, history=table)
    assert rows.choices.tolist() == expected.flag.tolist()


def test_a_history_in_utc_and_in_two_files_gives_the_same_answers(command):
    """Summer time ends within this log, so one hour of the clock comes twice."""
    table = log(2).sort_values("time", ignore_index=True)
    utc = (table.time + pd.Timedelta(days=225)).dt.tz_localize("UTC")
    local = table.assign(time=utc.dt.tz_convert("Europe/Paris"))
    local.to_csv("log.csv", index=False)
    Path("log.yaml").write_text(CONFIG)
    command("train log.yaml --out model.json")
    today = local.time.dt.day == 27
    local[today].drop(columns="fraud").to_csv("today.csv", index=False)
    table.assign(time=utc)[:700].to_csv("a.csv", index=False)
    table.assign(time=utc)[650:].to_csv("b.csv", index=False)
    command("predict model.json today.csv --history a.csv --history b.csv --features --out out.csv")
    out, hour = pd.read_csv("out.csv"), pd.Timedelta(hours=1)
    assert out["hour of day"].tolist() == local.time[today].dt.hour.tolist()
    earlier = [
        ((table.card == table.card[row]) & (utc < now) & (utc >= now - 24 * hour)).sum()
        for row, now in utc[today].items()
    ]
    assert out["card: rows over 1 day"].tolist() == earlier
