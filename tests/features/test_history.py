"""The features against a slow, obvious twin, and at prediction against those of training."""

import statistics
from dataclasses import replace
from datetime import datetime, timedelta
from math import fsum, isnan, nan
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from adacost_bench.base.errors import InputError
from adacost_bench.datasets.dataset import Dataset
from adacost_bench.datasets.user_file import FileSource
from adacost_bench.features import History, Log, Past, Recipe
from adacost_bench.features.coverage import LogProfile
from adacost_bench.features.training import with_features
from adacost_bench.tables.features import Features

DAY = timedelta(days=1)
START = datetime(2018, 8, 1)
HISTORY = History(
    ("card", "shop"),
    (86_400, 259_200),
    172_800,
    "amount",
    categories=("channel",),
    measure=("km",),
    distinct=("shop",),
).with_all_features()
RECIPE = Recipe(HISTORY, ("hour of day", "day of week"))
NAMES = list(RECIPE.columns.names)


class Row(NamedTuple):
    date: datetime
    card: str | None = "a"
    shop: str | None = "x"
    amount: float = 10.0
    label: bool | None = False
    channel: str | None = "web"
    km: float = 1.0


def random_rows(seed, count=80):
    """Few dates, ids and amounts, so that there are ties, duplicates and rows on an edge."""
    rng = np.random.default_rng(seed)
    choices = (
        [START + step * DAY / 2 for step in range(24)],
        ["a", "a", "b", None],
        ["x", "y", None],
        [0.0, 0.1, 19.99, 19.99, 1234.56, 7e9, -5.0, nan],
        [True, False, False, None],
        ["web", "web", "store", None],
        [0.0, 1.0, -0.3, 2.5e10, nan],
    )
    return [Row(*(each[rng.integers(len(each))] for each in choices)) for _ in range(count)]


def log_of(rows):
    frame = pd.DataFrame(rows, columns=Row._fields)
    return Log.of(
        len(rows),
        np.array([row.date for row in rows], "datetime64[us]"),
        None,
        frame[["card", "shop", "channel"]].astype("str"),
        {"amount": frame.amount, "km": frame.km},
        np.array([nan if row.label is None else row.label for row in rows], float),
    )


def features_of(rows, recipe=RECIPE):
    log = log_of(rows)
    matrix = recipe.features(log, {"": recipe.history.events(log)})
    return pd.DataFrame(matrix, columns=list(recipe.columns.names))


def past_of(table, *chunks, recipe=RECIPE):
    return Past(recipe, log_of(table), [map(log_of, chunks)], {})


def predicted(table, *chunks):
    return pd.DataFrame(past_of(table, *chunks).features(), columns=NAMES)


def assert_same(first, second):
    assert_frame_equal(*(part.reset_index(drop=True) for part in (first, second)), check_exact=True)


def twin(row, rows):
    found = {"hour of day": row.date.hour, "day of week": row.date.isoweekday()}
    for entity in ("card", "shop", "channel"):
        if (own := getattr(row, entity)) is not None:
            same = [other for other in rows if getattr(other, entity) == own]
            for name, value in entity_twin(row, same):
                if is_measured(entity, name):
                    found[f"{entity}: {name}"] = value
    if row.card and row.shop:
        met = any(other[1:3] == row[1:3] for other in between(row, rows, 0, 3))
        found["card and shop: first use together in 3 days"] = float(not met)
    return found


def is_measured(entity, name):
    if entity == "channel":
        kinds = ("rows", "known positives over", "positive rate", "sum", "mean of", "distinct")
        return name.startswith(kinds) or name == "amount / mean over 3 days"
    return not name.startswith(f"distinct {entity}")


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
        km = [other.km for other in recent if not isnan(other.km)]
        yield f"sum of km {over}", fsum(km)
        yield f"mean of km {over}", statistics.fmean(km) if km else nan
        yield f"distinct shop {over}", len({other.shop for other in recent} - {None})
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
    assert set(expected) <= set(NAMES)
    expected = expected.reindex(columns=NAMES).astype(float)
    assert_frame_equal(features_of(rows), expected, rtol=1e-9, atol=1e-9)


@quick
@given(seeds)
def test_the_order_of_rows_does_not_matter(seed):
    rows, order = random_rows(seed), np.random.default_rng(seed).permutation(80)
    assert_same(features_of([rows[index] for index in order]), features_of(rows).iloc[order])


@quick
@given(seeds)
def test_later_rows_and_pending_labels_change_nothing(seed):
    now = START + 7 * DAY
    seen = [row for row in random_rows(seed) if row.date <= now]
    relabelled = [
        row._replace(label=not row.label) if row.date >= now - 2 * DAY else row for row in seen
    ]
    later = [row for row in random_rows(seed + 1) if row.date >= now]
    changed = features_of(relabelled + later)
    assert_same(changed[: len(seen)], features_of(seen))


@settings(quick, max_examples=4)
@given(seeds, st.booleans())
def test_day_by_day_equals_the_whole_file_to_the_last_bit(seed, past_has_every_row):
    rows = random_rows(seed, 150)
    whole = features_of(rows)
    for day in {row.date.date() for row in rows}:
        today = [row.date.date() == day for row in rows]
        table = [row._replace(label=None) for row in rows if row.date.date() == day]
        past = [row for row in rows if past_has_every_row or row.date.date() < day]
        assert_same(predicted(table, past[40:], [], past[:40]), whole[today])


@quick
@given(seeds)
def test_rows_in_both_count_once_with_the_label_of_either(seed):
    rows = random_rows(seed, 40) * 2
    table = [row._replace(label=None) for row in rows[:40]] * 2
    whole = features_of(rows)
    assert_same(predicted(table, rows[::-1]), whole)
    assert_same(predicted(rows, table), whole)
    assert_same(predicted(table[:40], rows), whole[:40])


@pytest.mark.parametrize(
    ("step", "cut"),
    [("1ms", "floor"), ("1s", "floor"), ("1s", "round"), ("1min", "floor")],
)
def test_rows_in_both_count_once_where_one_file_has_cut_its_times(step, cut):
    rng = np.random.default_rng(0)
    table = [
        Row(START + timedelta(hours=hour, microseconds=int(rng.integers(1, 6e7))), label=None)
        for hour in range(60)
    ]
    copies = [
        row._replace(date=getattr(pd.Timestamp(row.date), cut)(step), label=True) for row in table
    ]
    labelled = [row._replace(label=True) for row in table]
    assert_same(predicted(table, copies), features_of(labelled))
    assert_same(predicted(copies, table), features_of(copies))


def test_a_repeat_within_one_second_is_no_copy():
    first, second = (Row(START + timedelta(milliseconds=time)) for time in (200, 700))
    assert predicted([second], [first])["card: rows over 1 day"].tolist() == [1]


def test_rows_in_two_history_files_count_once():
    rows, today = hourly(-5, 0), hourly(0, 1)
    past = Past(RECIPE, log_of(today), [[log_of(rows[:80])], [log_of(rows[50:])]], {})
    np.testing.assert_array_equal(past.features(), predicted(today, rows))


def test_batches_and_small_blocks_give_the_same_features(monkeypatch):
    rows = random_rows(0)
    whole = features_of(rows)
    monkeypatch.setattr("adacost_bench.features.past._MIN_BATCH_ROWS", 25)
    monkeypatch.setattr("adacost_bench.features.summary._EVENTS_IN_CACHE", 10)
    past = past_of(rows)
    parts = [past.features(start, start + 7) for start in range(0, 80, 7)]
    np.testing.assert_array_equal(np.vstack(parts), whole)


def test_a_model_gets_only_the_features_that_it_names():
    rows, names = random_rows(0), ["hour of day", "shop: days since last row"]
    recipe = Recipe.of_format_2(replace(HISTORY, names=tuple(names)))
    assert_same(features_of(rows, recipe), features_of(rows)[names])


def test_rows_out_of_reach_are_not_kept():
    table = [Row(START), Row(START + 500 * DAY)]
    past = past_of(table, [Row(START + day * DAY) for day in range(-1000, 1000)])
    assert len(past._log) == 2 * 6


def test_features_say_their_values_in_plain_words():
    rows = [Row(START, amount=10, label=True), Row(START + 2.5 * DAY, amount=25, shop=None)]
    features = Features.of(features_of(rows))
    said = {
        "hour of day": "the time is between 12:00 and 13:00",
        "day of week": "the day is a Friday",
        "card: rows over 1 day": "card had no transaction in the last day",
        "card: rows over 3 days": "card had 1 transaction in the last 3 days",
        "card: days since last row": "card's last transaction was 2 days earlier",
        "card: amount / mean over 3 days": (
            "the amount is 2.5 times card's average in the last 3 days"
        ),
        "card: mean amount over 1 day / mean over 3 days": "card spent nothing in the last day",
        "card: days since last known negative": "card had no known negative in the last 5 days",
        "card: positive rate over 1 day": (
            "100% of card's transactions were positive in the last day with labels"
        ),
        "shop: mean amount over 1 day": "shop is missing",
    }
    assert {name: RECIPE.describe(features, 1, name) for name in said} == said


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
        (hourly(-5, 0, card="A"), ["1 of the 1 id in the table's column 'card'"]),
        (hourly(-5, 0, card="b"), ["No id in the table's column 'card'"]),
        (hourly(-5, -4) + hourly(-2, 0), ["no rows from 2018-07-27 23:00:00 to 2018-07-30,"]),
        (hourly(-9, -6) + hourly(-3, 0), ["no rows from 2018-07-27 to 2018-07-29,"]),
        (hourly(-5, 0) + hourly(-2, -1), ["repeats an earlier row in 24 of 144 rows"]),
        (hourly(-5, -2) + hourly(-2, 0, amount=nan), ["blank in the column 'amount' in 48 of 120"]),
        (hourly(-5, -2) + hourly(-2, 0, shop=None), ["blank in the column 'shop' in 48 of 120"]),
    ],
)
def test_a_past_that_falls_short_gets_a_warning(past, expected):
    recipe = Recipe(replace(HISTORY, profile=LogProfile.of(log_of(hourly(-40, -10)))))
    warnings = past_of(hourly(0, 5), past, recipe=recipe).warnings()
    assert len(warnings) == len(expected)
    assert all(part in warning for part, warning in zip(expected, warnings, strict=True))


def test_what_was_ordinary_in_training_is_no_damage():
    def weeks(first, last):
        rows = hourly(first, last, amount=nan) * 2
        return [row for row in rows if row.date.weekday() < 5]

    recipe = Recipe(replace(HISTORY, profile=LogProfile.of(log_of(weeks(-60, -10)))))
    assert past_of(weeks(0, 1), weeks(-10, 0), recipe=recipe).warnings() == []


@pytest.fixture
def dataset():
    log = log_of(random_rows(0))
    amounts = pd.DataFrame({"amount": log.values["amount"]})
    return Dataset(
        name="log",
        X=amounts,
        y=log.labels != 0,  # Junk where unlabelled.
        cost_columns=amounts,
        amount="amount",
        dates=log.dates,
        entities=pd.DataFrame(log.ids),
        inputs=pd.DataFrame({"km": log.values["km"]}),
        labelled=~np.isnan(log.labels),
        label_delay=np.timedelta64(2, "D"),
    )


OPTIONS = {"entities": ["card", "shop"], "windows": ["3d", "24h"]}
MORE_OPTIONS = {"categories": "channel", "measure": "km", "distinct": "shop"}
KEYS = FileSource(file="log.csv", date="time", history=OPTIONS | MORE_OPTIONS)


def test_a_data_set_gains_the_features_after_its_own(dataset, caplog):
    extended, recipe = with_features(dataset, KEYS)
    assert replace(recipe.history, profile=None) == HISTORY
    assert list(extended.X) == ["amount", *NAMES]
    assert_same(extended.X.iloc[:, 1:], features_of(random_rows(0)))
    assert not caplog.records


def test_the_calendar_needs_only_a_date(dataset):
    keys = FileSource(file="log.csv", date="time", calendar=True)
    extended, _ = with_features(replace(dataset, entities=None), keys)
    assert_same(extended.X.iloc[:, 1:], features_of(random_rows(0)).iloc[:, :2])


def test_label_features_need_a_delay_and_amount_features_an_amount(dataset, caplog):
    _, recipe = with_features(replace(dataset, label_delay=None, amount=None), KEYS)
    assert not [name for name in recipe.columns.names if "known" in name or "amount" in name]
    assert "no label_delay" in caplog.text


def test_a_thinned_file_gets_a_warning(dataset, caplog):
    with_features(replace(dataset, weights=np.where(dataset.y, 1.0, 20)), KEYS)
    assert "Give the full log" in caplog.text


def test_a_column_with_a_features_name_is_refused(dataset):
    with pytest.raises(InputError, match="'hour of day' has the name"):
        with_features(replace(dataset, X=dataset.X.assign(**{"hour of day": 1.0})), KEYS)


@pytest.mark.parametrize(
    ("known", "new", "warns"),
    [
        ("007", "7", 1),
        ("7", "007", 1),
        ("A", "a", 1),
        ("4000123412341234", "4000123412341230", 1),
        ("12345678901234567891", "12345678901234567168", 1),
        ("4000123412341234", "4.00012E+15", 1),
        ("4000123412341234", "4000123412341235", 0),
        ("7", "8", 0),
    ],
)
def test_ids_that_are_written_another_way_are_counted(known, new, warns):
    past = hourly(-5, 0, card=known) + hourly(-5, 0, card="same")
    warnings = past_of([Row(START, card=new), Row(START, card="same")], past).warnings()
    assert ["1 of the 2 ids in the table's column 'card'" in text for text in warnings] == [
        True
    ] * warns


def test_a_history_in_cents_gets_a_warning():
    (warning,) = past_of(hourly(0, 2, amount=12.5), hourly(-5, 0, amount=1250)).warnings()
    assert "12.5 in the table and 1,250 in the history" in warning
