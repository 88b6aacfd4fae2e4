import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from adacost_bench.base.errors import InputError
from adacost_bench.tables import ReadOptions
from adacost_bench.tables.cells import TableFile
from adacost_bench.tables.frames import FrameTable
from adacost_bench.tables.output import write_frames
from adacost_bench.tables.schema import (
    SHOWN_AS_PERCENT,
    DateColumn,
    NumberColumn,
    Schema,
    TextColumn,
)
from adacost_bench.tables.stream import TableStream


def read(column, values, **options):
    table = FrameTable(pd.DataFrame({"x": values}), ReadOptions(**options))
    stream = TableStream(table, Schema((column,)))
    (batch,) = stream
    return batch.features.frame()["x"], stream.warnings()


@pytest.mark.parametrize(
    ("column", "values", "numbers", "warned"),
    [
        (NumberColumn("x", unit="%"), ["7%", "0.5 %", "12"], [7, 0.5, 12], False),
        (NumberColumn("x", unit=SHOWN_AS_PERCENT), ["7%", "150%"], [0.07, 1.5], False),
        (NumberColumn("x", unit="", fractions=True), ["7%"], [0.07], True),
        (NumberColumn("x", unit=""), ["7%"], [7], True),
        (NumberColumn("x"), ["7%"], [7], False),  # As file format 1 has it.
        (NumberColumn("x", unit="", fractions=True), [True, False, None], [1, 0, np.nan], False),
        (NumberColumn("x", ","), [1.234, "1.234", "n/a"], [1.234, 1234, np.nan], False),
        (NumberColumn("x"), np.array([0.1], "float32"), [0.1], False),
        (NumberColumn("x"), pd.array([3, None], "Int32"), [3, np.nan], False),
        (NumberColumn("x"), pd.Categorical([2.5, None]), [2.5, np.nan], False),
    ],
)
def test_numbers_are_read_on_trainings_scale(column, values, numbers, warned):
    found, warnings = read(column, values)
    assert_array_equal(found, numbers)
    assert bool(warnings) == warned


def test_a_number_that_stands_for_a_gap_is_one_in_a_frame_too():
    assert_array_equal(read(NumberColumn("x"), [-999, 1], missing="-999")[0], [np.nan, 1])


@pytest.mark.parametrize(
    ("column", "values", "texts"),
    [
        (TextColumn("x", ("EU", "NA")), ["NA", "na", "eu ", "?"], ["NA", "", "EU", ""]),
        (TextColumn("x", ("A", "b"), keep_case=True), ["a", " A", "B"], ["a", "A", "B"]),
        (TextColumn("x", ("007", "1.50")), [7, 1.5, np.nan, 2], ["007", "1.50", "", "2"]),
        (TextColumn("x", ("N", "Y")), pd.Categorical([True, None, False]), ["Y", "", "N"]),
    ],
)
def test_categories_get_trainings_spelling(column, values, texts):
    assert read(column, values)[0].astype(object).fillna("").tolist() == texts


def test_a_weight_must_be_usable(save):
    table = TableFile(save("x,w\n1,2\n3,\n"), ReadOptions())
    with pytest.raises(InputError, match="line 3, column 'w': The weight is missing"):
        list(TableStream(table, Schema((NumberColumn("x"),), weight=NumberColumn("w"))))


@pytest.mark.parametrize("name", ["out.csv", "out.csv.gz", "out.parquet"])
def test_frames_are_written_one_below_the_other(name, tmp_path):
    frame = pd.DataFrame({"label": ["a,b", "c\rd", "e"], "score": [0.1 + 0.2, 1e-20, np.nan]})
    write_frames(tmp_path / name, [frame[:1], frame[1:]])
    found = (pd.read_parquet if "parquet" in name else pd.read_csv)(tmp_path / name)
    pd.testing.assert_frame_equal(found, frame)


def test_a_table_without_a_header_needs_its_unused_features_too(save):
    schema = Schema((NumberColumn("column_2"), NumberColumn("column_3")))
    with pytest.raises(InputError, match="needs: 'column_3'"):
        TableStream(TableFile(save("1,2\n"), ReadOptions(header=False)), schema, ["column_3"])


def test_only_history_needs_the_time_of_day():
    frame = pd.DataFrame({"day": ["2024-03-01"], "clock": "14:30", "card": "a"})
    options, date = ReadOptions(time_of_day="clock"), DateColumn("day")

    def moment(frame, **keys):
        (batch,) = TableStream(FrameTable(frame, options), Schema((), date=date), **keys)
        return batch.dates[0]

    assert moment(frame) == np.datetime64("2024-03-01T14:30")
    assert moment(frame[["day"]]) == np.datetime64("2024-03-01")
    with pytest.raises(InputError, match="needs: 'clock'"):
        moment(frame[["day"]], times_matter=True)
