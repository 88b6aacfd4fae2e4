from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from adacost_bench.base.errors import InputError
from adacost_bench.datasets.dataset import Dataset
from adacost_bench.splits import (
    SPLITS,
    CrossValidation,
    Holdout,
    MonthPairs,
    Rolling,
    comparison_of,
    make_splits,
    scheme_of,
)


def splits_of(scheme, y, dates=None, seed=0, **fields):
    return make_splits(scheme, dataset(y, dates, **fields), seed)


def dataset(y, dates=None, **fields):
    nothing = pd.DataFrame(index=range(len(y)))
    return Dataset(name="rows", X=nothing, y=y, cost_columns=nothing, dates=dates, **fields)


def labels(positives, negatives):
    return np.arange(positives + negatives) < positives


def month_pairs(dates, gap=2, unit="s"):
    dates = np.array(dates, dtype=f"datetime64[{unit}]")
    return splits_of(MonthPairs(gap=gap), np.zeros(len(dates), bool), dates)


def rows_tested(splitting):
    return [split.test.tolist() for split in splitting.splits]


@given(st.lists(st.booleans(), min_size=2, max_size=80), st.integers(0, 2**64), st.data())
def test_folds_partition_the_rows_and_share_out_each_class_evenly(y, seed, data):
    y, folds = np.array(y), data.draw(st.integers(2, len(y)))
    splits = splits_of(CrossValidation(folds=folds), y, seed=seed).splits
    assert len(splits) == folds
    assert sorted(row for split in splits for row in split.test) == list(range(len(y)))
    for split in splits:
        assert sorted([*split.train, *split.test]) == list(range(len(y)))
    for counted in (y, ~y, np.ones_like(y)):
        assert np.ptp([counted[split.test].sum() for split in splits]) <= 1


def test_the_seed_decides_the_folds():
    first, again, other = (
        rows_tested(splits_of(CrossValidation(), labels(30, 70), seed=seed)) for seed in (1, 1, 2)
    )
    assert first == again != other


def test_repeats_add_new_folds_and_keep_the_first_ones():
    once, twice = (splits_of(CrossValidation(folds=3, repeats=n), labels(9, 21)) for n in (1, 2))
    assert rows_tested(once) == rows_tested(twice)[:3] != rows_tested(twice)[3:]
    assert (once.splits[2].name, twice.splits[5].name) == ("fold 3", "repeat 2, fold 3")
    assert (once.description, once.repeats) == ("3-fold cross-validation", 1)
    assert (twice.description, twice.repeats) == ("3-fold cross-validation, repeated 2 times", 2)


def test_a_numeric_target_has_no_say_in_the_folds(caplog):
    y = np.arange(25.0)
    up, down = (splits_of(CrossValidation(), target) for target in (y, -y))
    assert rows_tested(up) == rows_tested(down)
    assert not caplog.records


def test_a_class_smaller_than_the_folds_gets_a_note(caplog):
    splits = splits_of(CrossValidation(), labels(3, 40)).splits
    assert sum(split.test.min() < 3 for split in splits) == 3
    (note,) = caplog.messages
    assert "positive class has fewer rows (3) than there are folds (10)" in note


def test_more_folds_than_rows_is_refused():
    with pytest.raises(InputError, match="Set folds to 7 or fewer"):
        splits_of(CrossValidation(), labels(3, 4))


@pytest.mark.parametrize("scheme", [CrossValidation(repeats=3), MonthPairs()])
def test_a_sets_own_test_rows_are_used_under_any_scheme(scheme):
    splitting = splits_of(scheme, labels(2, 2), is_test=np.array([False, True, False, True]))
    (split,) = splitting.splits
    assert (split.name, split.train.tolist(), split.test.tolist()) == ("test file", [0, 2], [1, 3])
    assert splitting.repeats == 1


@pytest.mark.parametrize("is_test", [True, False])
def test_an_empty_side_is_refused(is_test):
    with pytest.raises(InputError, match="rows in both files"):
        splits_of(CrossValidation(), labels(2, 2), is_test=np.full(4, is_test))


def test_twelve_months_give_ten_pairs():
    splitting = month_pairs(np.arange("2018-04-01", "2019-04-01", dtype="datetime64[D]"))
    assert splitting.description == "10 pairs of months, 2 months apart"
    first, *_, last = splitting.splits
    assert (first.name, len(first.train), len(first.test)) == ("2018-04 → 2018-06", 30, 30)
    assert (last.name, len(last.train), len(last.test)) == ("2019-01 → 2019-03", 31, 31)


@pytest.mark.parametrize("unit", ["s", "us", "ns"])
def test_months_are_calendar_months_whatever_the_order_of_rows(unit):
    dates = ["2019-01-31T23:59:59", "2018-12-01", "2018-01-15", "2019-01-01", "2018-12-31T23:59:59"]
    (split,) = month_pairs(dates, gap=1, unit=unit).splits
    assert split.name == "2018-12 → 2019-01"
    assert (split.train.tolist(), split.test.tolist()) == ([1, 4], [0, 3])


def test_a_missing_month_removes_its_pairs_and_shifts_no_other(caplog):
    splitting = month_pairs([f"2018-0{month}-10" for month in (1, 2, 4, 5, 6)])
    assert [split.name for split in splitting.splits] == ["2018-02 → 2018-04", "2018-04 → 2018-06"]
    assert "no rows for 1 month between 2018-01 and 2018-06" in caplog.text


@given(st.lists(st.dates(date(2000, 1, 1), date(2001, 12, 31)), max_size=20), st.integers(1, 14))
def test_month_pairs_agree_with_counting_months_by_hand(days, gap):
    months = [12 * day.year + day.month for day in days]
    rows = {month: [row for row, own in enumerate(months) if own == month] for month in months}
    expected = [(rows[month], rows[month + gap]) for month in sorted(rows) if month + gap in rows]
    if not expected:
        with pytest.raises(InputError):
            month_pairs(days, gap)
        return
    splits = month_pairs(days, gap).splits
    assert [(split.train.tolist(), split.test.tolist()) for split in splits] == expected


@pytest.mark.parametrize(
    ("dates", "message"),
    [
        (["2018-01-05", "2018-02-05"], "fall in 2 months, from 2018-01 to 2018-02. Give more"),
        (["2018-01-05", "NaT", "2018-03-05"], "missing in 1 row"),
    ],
)
def test_unusable_dates_are_refused(dates, message):
    with pytest.raises(InputError, match=message):
        month_pairs(dates)


def test_month_pairs_need_dates():
    with pytest.raises(InputError, match="date: COLUMN"):
        splits_of(MonthPairs(), labels(5, 5))


@pytest.mark.parametrize(
    ("scheme", "options"),
    [
        (CrossValidation, {"folds": 1}),
        (CrossValidation, {"repeats": 0}),
        (CrossValidation, {"repeats": 101}),
        (CrossValidation, {"gap": 2}),
        (MonthPairs, {"gap": 0}),
        (Holdout, {"test": 25}),
        (Rolling, {"test": "0d"}),
        (Rolling, {"train": "everything"}),
        (Rolling, {"first_test": "8 August"}),
        (Rolling, {"first_test": "2018-08-08T00:00+02:00"}),
    ],
)
def test_bad_options_are_refused(scheme, options):
    with pytest.raises(ValidationError):
        scheme(**options)


DAY = np.timedelta64(1, "D")
SUMMER = np.arange("2018-06-01", "2018-09-01", dtype="datetime64[D]")
NO_LABELS = np.zeros(len(SUMMER), bool)


def span(rows):
    return str(SUMMER[rows[0]]), str(SUMMER[rows[-1]]), len(rows)


def test_a_holdout_tests_its_share_of_each_class_anew_in_each_repeat():
    y = labels(20, 180)
    splitting = splits_of(Holdout(test=0.25, repeats=3), y)
    assert splitting.description == "a hold-out of 25% of the rows, repeated 3 times"
    assert len({tuple(rows) for rows in rows_tested(splitting)}) == splitting.repeats == 3
    for split in splitting.splits:
        assert (len(split.test), y[split.test].sum()) == (50, 5)
        assert sorted([*split.train, *split.test]) == list(range(200))


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("kind", [*SPLITS, "test-file"])
def test_no_split_has_a_group_on_both_sides_or_an_unlabelled_row(kind, seed):
    rng = np.random.default_rng(seed)
    groups, labelled = rng.integers(0, 300, 600), rng.random(600) < 0.9
    fields = {"is_test": rng.random(600) < 0.3} if kind == "test-file" else {}
    y, dates = rng.random(600) < 0.2, rng.choice(SUMMER, 600)
    splitting = splits_of(
        scheme_of(kind)(), y, dates, seed, groups=groups, labelled=labelled, **fields
    )
    assert splitting.kind == kind
    for split in splitting.splits:
        assert min(len(split.train), len(split.test)) > 0
        assert not set(groups[split.train]) & set(groups[split.test])
        assert labelled[split.train].all()
        assert labelled[split.test].all()


def test_grouped_folds_test_every_row_once_and_are_even():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(400), [150, *rng.integers(1, 6, 399)])
    y = rng.random(len(groups)) < 0.05
    tests = rows_tested(splits_of(CrossValidation(folds=5, repeats=2), y, groups=groups))
    assert sorted(row for rows in tests[:5] for row in rows) == list(range(len(y)))
    assert np.ptp([len(rows) for rows in tests]) <= 6
    assert np.ptp([y[rows].sum() for rows in tests]) <= 2
    assert not any(rows in tests[:5] for rows in tests[5:])


@pytest.mark.parametrize(
    ("scheme", "message"),
    [(CrossValidation(), "need 10 groups"), (Holdout(), "too few groups"), (Rolling(), "no row")],
)
def test_one_group_cannot_be_split(scheme, message):
    with pytest.raises(InputError, match=message):
        splits_of(scheme, NO_LABELS, SUMMER, groups=np.zeros(len(SUMMER), int))


def test_a_sliding_window_ends_a_label_delay_before_its_test():
    scheme = Rolling(train="7d", test="1w", first_test="2018-08-08", folds=2)
    splitting = splits_of(scheme, NO_LABELS, SUMMER, label_delay=7 * DAY)
    assert [(it.name, span(it.train), span(it.test)) for it in splitting.splits] == [
        ("from 2018-08-08", ("2018-07-25", "2018-07-31", 7), ("2018-08-08", "2018-08-14", 7)),
        ("from 2018-08-15", ("2018-08-01", "2018-08-07", 7), ("2018-08-15", "2018-08-21", 7)),
    ]
    assert splitting.description == (
        "2 test periods of 7 days from 2018-08-08, "
        "each trained on the 7 days up to 7 days before it"
    )


def test_by_default_the_window_grows_and_the_last_four_labelled_weeks_are_tested():
    labelled = np.datetime64("2018-08-28") >= SUMMER
    noon = SUMMER + np.timedelta64(12, "h")
    splits = splits_of(Rolling(), NO_LABELS, noon, labelled=labelled, label_delay=3 * DAY).splits
    assert [split.name[-5:] for split in splits] == ["08-01", "08-08", "08-15", "08-22"]
    assert span(splits[-1].train) == ("2018-06-01", "2018-08-18", 79)


def test_without_folds_the_tests_run_to_the_last_row():
    splits = splits_of(Rolling(first_test=20180815), NO_LABELS, SUMMER).splits
    assert [len(split.test) for split in splits] == [7, 7, 3]


def test_periods_without_rows_are_left_out_with_a_note(caplog):
    assert len(splits_of(Rolling(first_test="2018-08-20", folds=5), NO_LABELS, SUMMER).splits) == 2
    assert "3 of its 5 test periods, the first from 2018-09-03" in caplog.text
    with pytest.raises(InputError, match="run from 2018-06-01 to 2018-08-31"):
        splits_of(Rolling(first_test="2019-01-01"), NO_LABELS, SUMMER)


@pytest.mark.parametrize(
    ("scheme", "expected"),
    [
        (Rolling(train="28d"), ("2018-07-28", "2018-08-24", 28)),
        (Rolling(), ("2018-06-01", "2018-08-24", 85)),
        (CrossValidation(), ("2018-06-01", "2018-08-29", 86)),
    ],
)
def test_the_final_model_trains_on_the_tested_window_of_settled_labels(scheme, expected):
    one_early_label = np.datetime64("2018-08-29") == SUMMER
    labelled = (np.datetime64("2018-08-25") > SUMMER) | one_early_label
    rows = dataset(NO_LABELS, SUMMER, labelled=labelled, label_delay=7 * DAY)
    assert span(scheme.final_training_rows(rows)) == expected


def test_month_pairs_and_a_test_file_leave_out_labels_that_have_not_come_in():
    first, _ = splits_of(MonthPairs(gap=1), NO_LABELS, SUMMER, label_delay=10 * DAY).splits
    assert span(first.train) == ("2018-06-01", "2018-06-20", 20)
    is_test = np.datetime64("2018-07-01") <= SUMMER
    (own,) = splits_of(Rolling(), NO_LABELS, SUMMER, is_test=is_test, label_delay=10 * DAY).splits
    assert span(own.train) == span(first.train)
    with pytest.raises(InputError, match="larger gap"):
        splits_of(MonthPairs(gap=1), NO_LABELS, SUMMER, label_delay=40 * DAY)


@pytest.mark.parametrize("scheme", [CrossValidation(), Holdout()])
def test_shuffled_splits_are_refused_with_history(scheme):
    with pytest.raises(InputError, match="kind: rolling"):
        splits_of(scheme, NO_LABELS, SUMMER, entities=pd.DataFrame({"card": ["a"] * len(SUMMER)}))


@pytest.mark.parametrize(
    ("scheme", "rows"),
    [
        (CrossValidation(folds=100, repeats=100), 200_000),
        (Rolling(test="1s", first_test="2018-06-02"), 92),
    ],
)
def test_too_many_splits_are_refused(scheme, rows):
    with pytest.raises(InputError, match="the limit is"):
        splits_of(scheme, labels(10, rows - 10), np.resize(SUMMER, rows))


@pytest.mark.parametrize(
    ("kind", "splits", "expected"),
    [("holdout", 5, "resampled"), ("holdout", 1, "single"), ("rolling", 4, "serial")],
)
def test_a_kind_names_its_comparison(kind, splits, expected):
    assert comparison_of(kind, splits) == expected


def test_rolling_options_dump_as_typed():
    typed = {"kind": "rolling", "train": "4w", "test": "7d", "first_test": "2018-08-08", "folds": 4}
    assert Rolling(**typed).model_dump(mode="json") == typed
    assert Rolling(**Rolling().model_dump(mode="json")) == Rolling()
