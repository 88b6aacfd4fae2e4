import io

import pandas as pd
import pytest

from adacost_bench.datasets.example_log import example_files, example_tables


@pytest.fixture(scope="module")
def files():
    contents = example_files().values()
    return [pd.read_csv(io.BytesIO(content), parse_dates=["time"]) for content in contents]


def test_the_log_lacks_the_last_weeks_labels_and_tomorrow_follows_it(files):
    log, tomorrow, *_ = files
    assert (log["is_fraud"].isna() == (log["time"] >= "2025-06-01")).all()
    assert str(log["time"].max().date()) == "2025-06-07"
    assert set(tomorrow["time"].dt.date.astype(str)) == {"2025-06-08"}
    assert list(tomorrow) == ["time", "card", "card_issued", "terminal", "amount"]


def test_the_later_month_has_the_pending_rows_with_their_labels(files):
    log, tomorrow, june, _ = files
    pending = pd.concat([log[log["is_fraud"].isna()], tomorrow])[list(tomorrow)]
    assert june[list(tomorrow)][: len(pending)].equals(pending.reset_index(drop=True))
    assert set(june["is_fraud"]) == {0, 1}
    assert june["time"].dt.day.nunique() == 30


def test_fraud_is_rare_and_never_a_refund(files):
    log = files[0]
    assert 0.005 < log["is_fraud"].mean() < 0.03
    assert set(log.loc[log["amount"] < 0, "is_fraud"].dropna()) == {0}


def test_new_cards_and_failed_logins_come_before_some_fraud(files):
    log, *_, logins = files
    age = log["time"] - pd.to_datetime(log["card_issued"])
    assert age.min() >= pd.Timedelta(0)
    last = pd.merge_asof(log, logins, on="time", by="card", tolerance=pd.Timedelta(days=1))
    for suspect in age < pd.Timedelta(days=5), last["failed_attempts"] >= 2:
        assert 5 * log["is_fraud"].mean() < log["is_fraud"][suspect].mean() < 0.9


def test_the_seed_decides_the_tables():
    first, again, other = map(example_tables, (1, 1, 2))
    assert all(map(pd.DataFrame.equals, first, again))
    assert not any(map(pd.DataFrame.equals, first, other))
