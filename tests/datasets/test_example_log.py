import io

import pandas as pd
import pytest

from adacost_bench.datasets.example_log import example_files, example_log


@pytest.fixture(scope="module")
def files():
    return [pd.read_csv(io.BytesIO(it), parse_dates=["time"]) for it in example_files().values()]


def test_the_log_lacks_the_last_weeks_labels_and_tomorrow_follows_it(files):
    log, tomorrow, _ = files
    assert (log["is_fraud"].isna() == (log["time"] >= "2025-06-01")).all()
    assert str(log["time"].max().date()) == "2025-06-07"
    assert set(tomorrow["time"].dt.date.astype(str)) == {"2025-06-08"}
    assert list(tomorrow) == ["time", "card", "terminal", "amount"]


def test_the_later_month_has_the_pending_rows_with_their_labels(files):
    log, tomorrow, june = files
    pending = pd.concat([log[log["is_fraud"].isna()], tomorrow])[list(tomorrow)]
    assert june[list(tomorrow)][: len(pending)].equals(pending.reset_index(drop=True))
    assert set(june["is_fraud"]) == {0, 1}
    assert june["time"].dt.day.nunique() == 30


def test_fraud_is_rare_and_never_a_refund(files):
    log = files[0]
    assert 0.005 < log["is_fraud"].mean() < 0.03
    assert set(log.loc[log["amount"] < 0, "is_fraud"].dropna()) == {0}


def test_the_seed_decides_the_log():
    assert example_log(1).equals(example_log(1))
    assert not example_log(1).equals(example_log(2))
