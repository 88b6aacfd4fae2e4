import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adacost_bench import InputError
from adacost_bench.learners.inner_folds import held_out_rows, inner_folds

START = np.datetime64("2024-01-01")


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(1, 80), st.integers(1, 30), st.booleans(), st.integers(0, 1000))
def test_a_fold_fits_both_classes_and_splits_no_group(rows, distinct, dated, seed):
    random = np.random.default_rng(seed)
    y, groups = random.random(rows) < 0.3, random.integers(distinct, size=rows)
    folds = inner_folds(y, 4, seed, random.integers(9, size=rows) if dated else None, groups)
    assert len(set(held_out_rows(folds))) == len(held_out_rows(folds))
    for fit, held_out in folds:
        assert set(y[fit]) == {False, True}
        assert not set(groups[fit]) & set(groups[held_out])


def test_groups_share_the_rarer_class_out_evenly():
    groups = np.arange(400) // 2
    folds = inner_folds(groups < 8, 4, 0, groups=groups)
    assert [((groups[held] < 8).sum(), len(held)) for _, held in folds] == [(4, 100)] * 4


def test_folds_never_train_on_the_future_or_split_a_timestamp():
    random = np.random.default_rng(0)
    dates = START + random.integers(30, size=400)
    folds = inner_folds(random.random(400) < 0.3, 4, 0, dates)
    assert len(folds) == 4
    assert dates[folds[0][1]].max() == dates.max()
    assert all(dates[fit].max() < dates[held_out].min() for fit, held_out in folds)


@pytest.mark.parametrize(("delay", "gap"), [(7, 7), (75, 1)])
def test_labels_that_had_not_come_in_are_left_out_where_enough_rows_remain(delay, gap):
    dates = START + np.arange(800) // 10
    folds = inner_folds(np.arange(800) % 5 == 0, 4, 0, dates, label_delay=pd.Timedelta(days=delay))
    assert [int((dates[h].min() - dates[f].max()).astype(int)) for f, h in folds] == [gap] * 4


def test_folds_are_random_where_time_separates_the_classes():
    positive = np.arange(400) < 40
    folds = inner_folds(positive, 4, 0, np.arange(400))
    assert [positive[held_out].sum() for _, held_out in folds] == [10] * 4


def test_a_missing_date_is_refused():
    with pytest.raises(InputError, match="missing"):
        inner_folds(np.array([True, False]), 2, 0, [1.0, np.nan])


@pytest.mark.parametrize(
    "spell", [lambda d: d.astype(str), lambda d: d.date, lambda d: d.tz_localize("Asia/Tokyo")]
)
def test_dates_and_the_delay_may_be_written_in_several_ways(spell):
    dates, y = pd.date_range("2024-01-01", periods=80), np.arange(80) % 2 == 0
    fit, held_out = inner_folds(y, 4, 0, spell(dates), label_delay="7d")[0]
    assert (fit.max(), held_out.min()) == (63, 70)


def test_text_that_could_be_day_or_month_first_is_refused():
    with pytest.raises(InputError, match="not a date"):
        inner_folds(np.array([True, False]), 2, 0, ["01/02/2024", "02/01/2024"])
