"""Times are instants, and hours and days follow training's clock."""

import numpy as np
import pandas as pd
import pytest

from adacost_bench.base.errors import InputError
from adacost_bench.tables.dates import DateReader, Dates, learn_date_column
from adacost_bench.tables.frames import FrameTable
from adacost_bench.tables.options import ReadOptions

WINTER = ["2025-01-05T09:30:00+01:00", "2025-01-06T23:30:00+01:00"]
NAIVE = ["2025-01-05 09:30:00", "2025-01-06 23:30:00"]


def table_of(cells, **options):
    return FrameTable(pd.DataFrame({"time": cells}), ReadOptions(**options))


def trained(cells, zone=None):
    dates = Dates(None)
    for chunk in table_of(cells).chunks():
        dates.add(chunk, 0)
    return learn_date_column("time", *dates.resolve([""], str), zone)


def read(column, cells, optional=False, **options):
    table = table_of(cells, **options)
    reader = DateReader(column, table, 0, optional=optional)
    dates, instants = reader.read(list(table.chunks()))
    shown = [
        None if part is None else part.astype("M8[m]").astype(str).tolist()
        for part in (dates, instants)
    ]
    return *shown, list(reader.doubts(times_matter=True))


@pytest.mark.parametrize(
    "cells",
    [
        ["2025-02-21T23:30:00Z"],
        ["2025-02-22T00:30:00+01:00"],
        ["2025-02-21 18:30:00.000-0500"],
        ["2025-02-22 05:00:00 +05:30"],
        ["2025-02-22 00:30:00+01"],
        ["2025-02-21 23:30 UTC"],
        ["2025-02-21 6:30 PM EST"],
        ["Sat Feb 22 2025 00:30:00 GMT+0100"],
        ["20250221T233000Z"],
        pd.to_datetime(["2025-02-22 08:30"]).tz_localize("Asia/Tokyo"),
    ],
)
def test_one_instant_is_read_alike_however_it_is_written(cells):
    assert read(trained(WINTER), cells) == (["2025-02-22T00:30"], ["2025-02-21T23:30"], [])


def test_summer_time_in_training_gives_the_zone():
    column = trained(["2024-10-27T02:30:00+02:00", "2024-10-27T02:10:00+01:00"])
    assert read(column, ["2025-07-01T22:30:00Z"])[0] == ["2025-07-02T00:30"]
    dates, instants, _ = read(column, ["2024-10-27T02:30:00+02:00", "2024-10-27T02:10:00+01:00"])
    assert dates[0] > dates[1]
    assert instants == ["2024-10-27T00:30", "2024-10-27T01:10"]


def test_rows_of_many_zones_keep_their_own_hours():
    cells = [f"2025-01-0{day}T10:00:00+0{day % 3}:00" for day in range(1, 8)]
    column = trained(cells)
    assert read(column, cells[:1]) == (["2025-01-01T10:00"], ["2025-01-01T09:00"], [])
    assert "all in UTC" in read(column, ["2025-01-01T09:00:00Z"])[2][0]


def test_offsets_in_only_one_of_two_files_are_a_doubt_unless_the_zone_is_given():
    dates, instants, (doubt,) = read(trained(WINTER), NAIVE)
    assert (dates[0], instants[0]) == ("2025-01-05T09:30", "2025-01-05T08:30")
    assert "no offset from UTC in 2 rows" in doubt
    assert "had none in training" in read(trained(NAIVE), WINTER)[2][0]
    told = read(trained(NAIVE, "America/New_York"), WINTER[:1], time_zone="America/New_York")
    assert told == (["2025-01-05T03:30"], ["2025-01-05T08:30"], [])


def test_times_of_day_that_have_gone_are_a_doubt_and_new_ones_are_cut():
    days = ["2025-02-01", "2025-02-02"]
    assert "no time of day in 2 of 2 rows" in read(trained(NAIVE), days)[2][0]
    assert read(trained(days), NAIVE) == (["2025-01-05T00:00", "2025-01-06T00:00"], None, [])


@pytest.mark.parametrize(
    "cells",
    [["1 Feb 2025", "21 Feb 2025"], ["01/02/2025", "21/02/2025"], ["2/1/2025", "2/21/2025"]],
)
def test_a_later_file_with_only_one_reading_is_read(cells):
    assert read(trained(["2025-01-01"]), cells)[0] == ["2025-02-01T00:00", "2025-02-21T00:00"]


def test_a_later_file_with_two_readings_is_refused():
    with pytest.raises(InputError, match="does not fit the date format"):
        read(trained(["2025-01-01"]), ["01/02/2025", "03/02/2025"])


def test_only_an_optional_date_may_be_missing():
    assert read(trained(NAIVE), ["", NAIVE[0]], optional=True)[0] == ["NaT", "2025-01-05T09:30"]
    assert np.all(np.array(read(trained(WINTER), ["", ""], optional=True)[:2]) == "NaT")
    with pytest.raises(InputError, match="The date is missing"):
        read(trained(NAIVE), ["", NAIVE[0]])
