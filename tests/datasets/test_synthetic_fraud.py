import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

from adacost_bench.base.files import shipped
from adacost_bench.datasets.synthetic_fraud import SyntheticFraud, example_transactions

ROWS = 5000


@pytest.fixture(scope="module")
def year():
    return SyntheticFraud(rows=ROWS).load()


@settings(max_examples=10)
@given(st.integers(10, 60), st.integers(1, 30), st.floats(0.1, 0.9), st.integers(0, 2**64 - 1))
def test_each_calendar_month_has_the_rows_and_frauds_asked_for(rows, months, rate, seed):
    dataset = SyntheticFraud(rows=rows, months=months, fraud_rate=rate, seed=seed).load()
    by_month = pd.Series(dataset.y).groupby(dataset.dates.astype("datetime64[M]"))
    assert by_month.size().tolist() == [rows] * months
    assert (abs(by_month.sum() - rate * rows) <= 0.5).all()
    assert pd.Index(dataset.dates).is_monotonic_increasing
    numbers = dataset.X.select_dtypes(float).fillna(0)
    assert (np.isfinite(numbers) & (numbers >= 0)).all(axis=None)


def test_the_seed_decides_the_rows_and_more_months_only_add_to_them():
    short, long = (SyntheticFraud(rows=50, months=months).load() for months in (2, 3))
    assert short.X.equals(long.X[:100])
    assert short.y.tolist() == long.y[:100].tolist()
    assert not short.X.equals(SyntheticFraud(rows=50, months=2, seed=1).load().X)


def test_values_are_rounded_as_in_a_banks_file(year):
    decimals = {"amount": 2, "usual_amount": 2, "spend_24h": 2, "amount_to_usual": 2}
    decimals["merchant_dispute_rate"] = 1
    for name, column in year.X.select_dtypes(float).items():
        assert column.equals(column.round(decimals.get(name, 0))), name


def test_fields_agree_with_each_other(year):
    X, times = year.X, pd.DatetimeIndex(year.dates)
    remote = X.channel.isin(["online", "phone"])
    assert (X.hour == times.hour).all()
    assert X.weekday.tolist() == [day[:3] for day in times.day_name()]
    assert (X.km_from_home.isna() == remote).all()
    assert (X.entry_mode.isin(["keyed", "stored"]) == remote).all()
    assert (X.new_device.notna() == (X.channel == "online")).all()
    assert (X.amount[X.channel == "cash machine"] % 20 == 0).all()
    assert ((X.count_24h == 0) == (X.minutes_since_last >= 24 * 60)).all()
    assert (X.count_24h <= X.count_30d).all()
    assert (X.card_age_days <= 30 * X.account_age_months).all()


def test_amounts_have_a_heavy_tail_and_the_papers_overheads_matter(year):
    frauds = year.X.amount[year.y]
    assert frauds.quantile(0.99) > 10 * frauds.median()
    assert (frauds <= 60).mean() > 0.25
    assert frauds.between(60, 90).mean() > 0.05
    assert (frauds > 90).mean() > 0.25


def test_the_classes_can_be_learnt_but_overlap(year):
    model = HistGradientBoostingClassifier(max_iter=40, random_state=0)
    third = slice(2 * ROWS, 3 * ROWS)
    with threadpool_limits(1):  # Its threads spin while they wait for a busy core.
        scores = model.fit(year.X[:ROWS], year.y[:ROWS]).decision_function(year.X[third])
    assert 0.8 < roc_auc_score(year.y[third], scores) < 0.95


def test_fields_interact(year):
    """A small amount is the safer one in a shop, and the riskier one online."""
    small, online, store = year.X.amount < 3, year.X.channel == "online", year.X.channel == "store"
    assert year.y[small & online].mean() > 1.5 * year.y[~small & online].mean()
    assert year.y[(year.X.amount < 20) & store].mean() < year.y[store].mean()


def test_fraud_drifts_from_swiped_cards_to_the_web(year):
    first, last = (year.X[rows][year.y[rows]] for rows in (slice(ROWS), slice(-ROWS, None)))
    assert (last.entry_mode == "swipe").mean() < 0.8 * (first.entry_mode == "swipe").mean()
    assert (last.channel == "online").mean() > (first.channel == "online").mean()


def test_every_field_is_documented(year):
    page = (Path(__file__).parents[2] / "docs" / "datasets.md").read_text(encoding="utf-8")
    fields = page.partition("### Fields")[2].partition("\n#")[0]
    assert re.findall(r"^\| `(\w+)`", fields, re.MULTILINE) == list(year.X)


def test_the_example_file_is_what_the_generator_gives():
    path = shipped("data") / "example-transactions.csv"
    assert path.read_text(encoding="utf-8").splitlines() == example_transactions().splitlines()
    assert path.stat().st_size < 300_000
