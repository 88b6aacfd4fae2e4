from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from adacost_bench.base.errors import InputError
from adacost_bench.splits import CrossValidation, MonthPairs, make_splits


def labels(positives, negatives):
    return np.arange(positives + negatives) < positives


def month_pairs(dates, gap=2, unit="s"):
    dates = np.array(dates, dtype=f"datetime64[{unit}]")
    return make_splits(MonthPairs(gap=gap), np.zeros(len(dates), bool), dates)


def rows_tested(splitting):
    return [split.test.tolist() for split in splitting.splits]


@given(st.lists(st.booleans(), min_size=2, max_size=80), st.integers(0, 2**64), st.data())
def test_folds_partition_the_rows_and_share_out_each_class_evenly(y, seed, data):
    y, folds = np.array(y), data.draw(st.integers(2, len(y)))
    splits = make_splits(CrossValidation(folds=folds), y, seed=seed).splits
    assert len(splits) == folds
    assert sorted(row for split in splits for row in split.test) == list(range(len(y)))
    for split in splits:
        assert sorted([*split.train, *split.test]) == list(range(len(y)))
    for counted in (y, ~y, np.ones_like(y)):
        assert np.ptp([counted[split.test].sum() for split in splits]) <= 1


def test_the_seed_decides_the_folds():
    first, again, other = (
        rows_tested(make_splits(CrossValidation(), labels(30, 70), seed=seed)) for seed in (1, 1, 2)
    )
    assert first == again != other


def test_repeats_add_new_folds_and_keep_the_first_ones():
    once, twice = (make_splits(CrossValidation(folds=3, repeats=n), labels(9, 21)) for n in (1, 2))
    assert rows_tested(once) == rows_tested(twice)[:3] != rows_tested(twice)[3:]
    assert (once.splits[2].name, twice.splits[5].name) == ("fold 3", "repeat 2, fold 3")
    assert (once.description, once.repeats) == ("3-fold cross-validation", 1)
    assert (twice.description, twice.repeats) == ("3-fold cross-validation, repeated 2 times", 2)


def test_a_numeric_target_has_no_say_in_the_folds(caplog):
    y = np.arange(25.0)
    up, down = (make_splits(CrossValidation(), target) for target in (y, -y))
    assert rows_tested(up) == rows_tested(down)
    assert not caplog.records


def test_a_class_smaller_than_the_folds_gets_a_note(caplog):
    splits = make_splits(CrossValidation(), labels(3, 40)).splits
    assert sum(split.test.min() < 3 for split in splits) == 3
    (note,) = caplog.messages
    assert "positive class has fewer rows (3) than there are folds (10)" in note


def test_more_folds_than_rows_is_refused():
    with pytest.raises(InputError, match="Set folds to 7 or fewer"):
        make_splits(CrossValidation(), labels(3, 4))


@pytest.mark.parametrize("scheme", [CrossValidation(repeats=3), MonthPairs()])
def test_a_sets_own_test_rows_are_used_under_any_scheme(scheme):
    splitting = make_splits(scheme, labels(2, 2), is_test=np.array([False, True, False, True]))
    (split,) = splitting.splits
    assert (split.name, split.train.tolist(), split.test.tolist()) == ("test file", [0, 2], [1, 3])
    assert splitting.repeats == 1


@pytest.mark.parametrize("is_test", [True, False])
def test_an_empty_side_is_refused(is_test):
    with pytest.raises(InputError, match="rows in both files"):
        make_splits(CrossValidation(), labels(2, 2), is_test=np.full(4, is_test))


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
        make_splits(MonthPairs(), labels(5, 5))


@pytest.mark.parametrize(
    ("scheme", "options"),
    [
        (CrossValidation, {"folds": 1}),
        (CrossValidation, {"repeats": 0}),
        (CrossValidation, {"repeats": 101}),
        (CrossValidation, {"gap": 2}),
        (MonthPairs, {"gap": 0}),
    ],
)
def test_bad_options_are_refused(scheme, options):
    with pytest.raises(ValidationError):
        scheme(**options)
