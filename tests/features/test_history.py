"""The features against a slow, obvious twin, and at prediction against those of training."""

import statistics
from dataclasses import replace
from datetime import datetime, timedelta
from math import nan
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from adacost_bench.base.errors import InputError
from adacost_bench.datasets.dataset import Dataset
from adacost_bench.datasets.history_options import HistoryOptions
from adacost_bench.features import History, Log, Past, with_history

DAY = timedelta(days=1)
START = datetime(2018, 8, 1)
HISTORY = History(("card", "shop"), (86_400, 259_200), 172_800, "amount").with_all_features()


class Row(NamedTuple):
    date: datetime | None
    card: str | None = "a"
    shop: str | None = "x"
    amount: float = 10.0
    label: bool | None = False


def random_rows(seed, count=80):
    """Few dates, ids and amounts, so that there are ties, duplicates and rows on an edge."""
    rng = np.random.default_rng(seed)
    choices = (
        [START + step * DAY / 2 for step in range(24)],
        ["a", "a", "b", None],
        ["x", "y", None],
        [0.0, 0.1, 19.99, 19.99, 1234.56, 7e9, -5.0, nan],
        [True, False, False, None],
    )
    return [Row(*(each[rng.integers(len(each))] for each in choices)) for _ in range(count)]


def log_of(rows):
    return Log(
        np.array([row.date for row in rows], "datetime64[s]"),
        pd.DataFrame([row[1:3] for row in rows], columns=["card", "shop"]).astype("category"),
        np.array([row.amount for row in rows]),
        np.array([row.label is not False for row in rows], bool),  # Junk where unlabelled.
        np.array([row.label is not None for row in rows], bool),
    )


def past_of(table, *chunks):
    past = Past(HISTORY, log_of(table))
    for chunk in chunks:
        past.add(log_of(chunk))
    return past


def assert_same(first, second):
    assert_frame_equal(*(it.reset_index(drop=True) for it in (first, second)), check_exact=True)


def twin(row, rows):
    found = {"hour of day": row.date.hour, "day of week": row.date.isoweekday()}
    for entity in ("card", "shop"):
        if (own := getattr(row, entity)) is not None:
            same = [other for other in rows if getattr(other, entity) == own]
            found |= {f"{entity}: {name}": value for name, value in entity_twin(row, same)}
    if row.card and row.shop:
        met = any(other[1:3] == row[1:3] for other in between(row, rows, 0, 3))
        found["card and shop: first use together in 3 days"] = float(not met)
    return found


def between(row, rows, least_days, most_days):
    return [other for other in rows if least_days < (row.date - other.date) / DAY <= most_days]


def entity_twin(row, rows):
    def age(others, most):
        return min(((row.date - other.date) / DAY for other in others), default=most)

    for days, over in ((1, "over 1 day"), (3, "over 3 days")):
        recent = between(row, rows, 0, days)
        amounts = [other.amount for other in recent if other.amount >= 0]
        mean = statistics.fmean(amounts) if amounts else nan
        known = [other for other in between(row, rows, 2, 2 + days) if other.label is not None]
        positives = [other for other in known if other.label]
        yield f"rows {over}", len(recent)
        yield f"mean amount {over}", mean
        yield f"amount / mean {over}", row.amount / mean if mean else nan
        yield f"known positives {over}", len(positives)
        yield f"positive rate {over}", len(positives) / len(known) if known else nan
    last_day = [other.amount for other in between(row, rows, 0, 1) if other.amount >= 0]
    if last_day and mean:
        yield "mean amount over 1 day / mean over 3 days", statistics.fmean(last_day) / mean
        yield "largest amount over 1 day / mean over 3 days", max(last_day) / mean
    if any(honest := [it.amount for it in known if it.amount >= 0 and not it.label]):
        yield "amount / mean of known negatives over 3 days", row.amount / statistics.fmean(honest)
    since_negative = age([other for other in known if not other.label], np.inf)
    yield "days since last row", age(recent, 3)
    yield "days since last known positive", age(positives, 5)
    yield "days since last known negative", min(since_negative, 5)
    yield "known positives in a row", sum(age([it], 0) < since_negative for it in positives)


seeds = st.integers(0, 10**6)
quick = settings(max_examples=15, derandomize=True, deadline=None)


@quick
@given(seeds, st.integers(1, 120))
def test_features_equal_the_twins(seed, count):
    rows = random_rows(seed, count)
    expected = pd.DataFrame([twin(row, rows) for row in rows])
    assert set(expected) <= set(HISTORY.names)
    expected = expected.reindex(columns=list(HISTORY.names)).astype(float)
    assert_frame_equal(HISTORY.features(log_of(rows)), expected, rtol=1e-9, atol=1e-9)


@quick
@given(seeds)
def test_the_order_of_rows_does_not_matter(seed):
    log, order = log_of(random_rows(seed)), np.random.default_rng(seed).permutation(80)
    assert_same(HISTORY.features(log.take(order)), HISTORY.features(log).iloc[order])


@quick
@given(seeds)
def test_later_rows_and_pending_labels_change_nothing(seed):
    now = START + 7 * DAY
    seen = [row for row in random_rows(seed) if row.date <= now]
    relabelled = [
        row._replace(label=not row.label) if row.date >= now - 2 * DAY else row for row in seen
    ]
    later = [row for row in random_rows(seed + 1) if row.date >= now]
    changed = HISTORY.features(log_of(relabelled + later))
    assert_same(changed[: len(seen)], HISTORY.features(log_of(seen)))


@settings(quick, max_examples=4)
@given(seeds, st.booleans())
def test_day_by_day_equals_the_whole_file_to_the_last_bit(seed, past_has_every_row):
    rows = random_rows(seed, 150)
    whole = HISTORY.features(log_of(rows))
    for day in {row.date.date() for row in rows}:
        today = [row.date.date() == day for row in rows]
        table = [row._replace(label=None) for row in rows if row.date.date() == day]
        past = [row for row in rows if past_has_every_row or row.date.date() < day]
        assert_same(past_of(table, past[40:], [], past[:40]).features(), whole[today])


@quick
@given(seeds)
def test_rows_in_both_count_once_with_the_label_of_either(seed):
    rows = random_rows(seed, 40) * 2
    table = [row._replace(label=None) for row in rows[:40]] * 2
    whole = HISTORY.features(log_of(rows))
    assert_same(past_of(table, rows[::-1]).features(), whole)
    assert_same(past_of(rows, table).features(), whole)
    assert_same(past_of(table[:40], rows).features(), whole[:40])


def test_batches_and_small_trails_give_the_same_features(monkeypatch):
    rows = random_rows(0)
    whole = HISTORY.features(log_of(rows))
    monkeypatch.setattr("adacost_bench.features.past._LEAST_BATCH_ROWS", 25)
    monkeypatch.setattr("adacost_bench.features.trail._ROWS_IN_CACHE", 10)
    past = past_of(rows)
    parts = [past.features(start, start + 7) for start in range(0, 80, 7)]
    assert_same(pd.concat(parts), whole)


def test_a_model_gets_only_the_features_that_it_names():
    log, names = log_of(random_rows(0)), ["shop: days since last row", "hour of day"]
    assert_same(replace(HISTORY, names=tuple(names)).features(log), HISTORY.features(log)[names])


def test_rows_out_of_reach_are_not_kept():
    table = [Row(START), Row(START + 500 * DAY)]
    past = past_of(table, [Row(START + day * DAY) for day in range(-1000, 1000)])
    assert len(past._log) == 2 * 6


def test_a_table_without_rows_or_dates_is_no_error():
    assert past_of([], [Row(START)]).features().shape == (0, len(HISTORY.names))
    for table in ([Row(None)], [Row(None), Row(START)]):
        past = past_of(table, [Row(None), Row(START - DAY)])
        assert past.features().iloc[0].isna().all()
        assert "date is missing in 1 row" in past.warnings()[0]


def hourly(first_day, last_day, **fields):
    return [Row(START + hour * DAY / 24, **fields) for hour in range(24 * first_day, 24 * last_day)]


@pytest.mark.parametrize(
    ("past", "expected"),
    [
        (hourly(-5, 0), []),
        ([Row(START - day * DAY) for day in range(1, 9)], []),
        ([], ["look back 5 days, and there are no earlier rows"]),
        (hourly(-3, 0), ["starts only on 2018-07-29"]),
        (hourly(-9, -1), ["ends on 2018-07-30 23:00:00, well before"]),
        (hourly(-30, -20), ["ends before 2018-07-27"]),
        (hourly(-5, 0, label=None), ["label is missing in 120 of the"]),
        (hourly(-5, 0, card="A"), ["No id in the table's column 'card'"]),
    ],
)
def test_a_past_that_falls_short_gets_a_warning(past, expected):
    warnings = past_of(hourly(0, 5), past).warnings()
    assert len(warnings) == len(expected)
    assert all(part in warning for part, warning in zip(expected, warnings, strict=True))


@pytest.fixture
def dataset():
    log = log_of(random_rows(0))
    amounts = pd.DataFrame({"amount": log.amounts})
    return Dataset(
        name="log",
        X=amounts,
        y=log.positive,
        cost_columns=amounts,
        amount="amount",
        dates=log.dates,
        entities=log.entities,
        labelled=log.labelled,
        label_delay=np.timedelta64(2, "D"),
    )


OPTIONS = HistoryOptions(entities=["card", "shop"], windows=["3d", "24h"])


def test_a_data_set_gains_the_features_after_its_own(dataset, caplog):
    extended, history = with_history(dataset, OPTIONS)
    assert history == HISTORY
    assert list(extended.X) == ["amount", *HISTORY.names]
    assert_same(extended.X.iloc[:, 1:], HISTORY.features(log_of(random_rows(0))))
    assert not caplog.records


def test_label_features_need_a_delay_and_amount_features_an_amount(dataset, caplog):
    _, history = with_history(replace(dataset, label_delay=None, amount=None), OPTIONS)
    assert not [name for name in history.names if "known" in name or "amount" in name]
    assert "no label_delay" in caplog.text


def test_a_thinned_file_gets_a_warning(dataset, caplog):
    with_history(replace(dataset, weights=np.where(dataset.y, 1.0, 20)), OPTIONS)
    assert "Give the full log" in caplog.text


def test_a_column_with_a_features_name_is_refused(dataset):
    with pytest.raises(InputError, match="'hour of day' has the name"):
        with_history(replace(dataset, X=dataset.X.assign(**{"hour of day": 1.0})), OPTIONS)


@pytest.mark.parametrize(("known", "new", "warns"), [("007", "7", 1), ("A", "a", 1), ("7", "8", 0)])
def test_one_row_whose_id_is_written_another_way_gets_a_warning(known, new, warns):
    warnings = past_of([Row(START, card=new)], hourly(-5, 0, card=known)).warnings()
    assert ["No id in the table's column 'card'" in it for it in warnings] == [True] * warns


def test_a_history_in_cents_gets_a_warning():
    (warning,) = past_of(hourly(0, 2, amount=12.5), hourly(-5, 0, amount=1250)).warnings()
    assert "12.5 in the table and 1,250 in the history" in warning
