"""Random tables come back as they were written, by each path through the reader."""

import csv
import io
import tracemalloc
from datetime import datetime
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from adacost_bench.base.errors import InputError
from adacost_bench.datasets.user_file import FileSource
from adacost_bench.tables import TableStream, cells, delimited, stream
from adacost_bench.tables.block import Block

ROWS = st.lists(
    st.tuples(
        st.datetimes(datetime(1990, 1, 1), datetime(2060, 1, 1)),
        st.integers(0, 10**9),
        st.none() | st.floats(allow_nan=False, allow_infinity=False),
        st.none() | st.sampled_from(["web", "café", "a,b", "a;b", '5" disk', "two\nlines", "None"]),
    ),
    min_size=2,
    max_size=30,
)
MONEY = st.sampled_from(["{:.2f}", "{:,.2f}", "${:,.2f}", " {:.2f} €"])


@settings(max_examples=100, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    rows=ROWS,
    money=MONEY,
    separator=st.sampled_from(",;\t|"),
    mark=st.sampled_from(".,"),
    end=st.sampled_from(["\n", "\r\n"]),
    top=st.sampled_from(["", "\ufeff", "A title\n\n"]),
    gap=st.sampled_from(["", "?", "NA"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    piece=st.sampled_from([1, 150, 10**6]),
)
def test_round_trip(save, rows, money, separator, mark, end, top, gap, quoting, piece):
    marks = str.maketrans(".,", ",." if mark == "," else ".,")
    written = [
        [
            time.isoformat(),
            money.format(cents / 100).translate(marks),
            gap if number is None else repr(number).translate(marks),
            shop or gap,
            ["no", "yes"][at % 2],
        ]
        for at, (time, cents, number, shop) in enumerate(rows)
    ]
    file = io.StringIO()
    writer = csv.writer(file, delimiter=separator, lineterminator=end, quoting=quoting)
    writer.writerows([["Time", "Amount", "x", "shop", "y"], *written])
    path = save(top + file.getvalue())
    with patch.object(delimited, "PIECE", piece), patch.object(cells, "BLOCKS_FROM_CELL", 0):
        dataset = FileSource(file=path, target="y", amount="amount", date="time").load()
        chunks = list(TableStream(path, {"amount": None, "x": None, "SHOP": ["web", "None"]}))

    times, cents, numbers, shops = zip(*rows, strict=True)
    assert dataset.dates.tolist() == list(times)
    assert dataset.y.tolist() == [at % 2 == 1 for at in range(len(rows))]
    assert [row for chunk in chunks for row in chunk.rows] == written
    heights = [1 + (shop == "two\nlines") for shop in shops]
    starts = np.cumsum([2 + top.count("\n"), *heights[:-1]]).tolist()
    assert [line for chunk in chunks for line in chunk.lines] == starts
    for frame in (dataset.X, pd.concat(chunk.values for chunk in chunks)):
        assert frame.iloc[:, 0].tolist() == [amount / 100 for amount in cents]
        np.testing.assert_array_equal(frame["x"], np.array(numbers, float))
        found = [None if pd.isna(shop) else shop for shop in frame.iloc[:, 2]]
        assert found == [shop and shop.replace("\n", " ") for shop in shops]


@settings(max_examples=500)
@given(
    st.lists(
        st.lists(st.text('a1"é \r', max_size=3), min_size=2, max_size=4), min_size=1, max_size=2
    )
)
def test_a_block_splits_as_the_csv_module_does_or_declines(rows):
    text = "".join("a," + ",".join(row) + "\n" for row in rows)
    if block := Block.of(text, ",", len(rows[0]) + 1, 1):
        assert block.rows() == list(csv.reader(io.StringIO(text, newline="")))


@settings(max_examples=300)
@given(st.from_regex(r"-?(0|[1-9][0-9]{0,8})(\.[0-9]{0,9})?", fullmatch=True))
def test_a_block_rounds_as_float_does(cell):
    numbers = Block.of(f'"{cell}",a\r\n', ",", 2, 1).plain_numbers(0, ".")
    if sum(map(str.isdigit, cell)) <= 15:
        assert numbers.tolist() == [float(cell)]
    else:
        assert numbers is None


@pytest.mark.parametrize("odd", ["x,z,y", ",,", "007,a,1", "NA,a,1", "Total,,"])
def test_blocks_leave_odd_rows_to_the_careful_path(load, monkeypatch, odd):
    rows = "1.5,a,0\n2,b,1\n" * 50
    text = f"x,z,y\n{rows}{odd}\n{'' if 'Total' in odd else rows}"
    expected = load(text, totals_row=True).X
    monkeypatch.setattr(delimited, "PIECE", 1)
    monkeypatch.setattr(cells, "BLOCKS_FROM_CELL", 0)
    pd.testing.assert_frame_equal(load(text, totals_row=True).X, expected)


def test_a_stream_gives_the_trained_spelling_and_the_files_marks(save):
    table = TableStream(
        save("Shop ;other;x\nWEB ;q;1.234\nnew;q;2,5\n?;q;\n"), {"x": None, "shop": ["Web"]}
    )
    (chunk,) = table
    assert (table.header, table.separator, table.decimal) == (("Shop ", "other", "x"), ";", ",")
    np.testing.assert_array_equal(chunk.values["x"], [1234, 2.5, np.nan])
    assert chunk.values["shop"].tolist()[:2] == ["Web", "new"]
    assert pd.isna(chunk.values["shop"][2])


def test_a_stream_names_every_absent_column(save):
    with pytest.raises(InputError, match="'b', 'c'"):
        TableStream(save("a,z\n1,2\n"), dict.fromkeys("abc"))


def test_a_streams_memory_does_not_grow_with_the_file(save, monkeypatch):
    monkeypatch.setattr(delimited, "PIECE", 1000)
    monkeypatch.setattr(cells, "CHUNK_CELLS", 1000)
    monkeypatch.setattr(stream, "_CELLS_A_CHUNK", 1000)

    def peak(rows):
        path = save("x,z\n" + "".join(f"{row}.5,t{row}\n" for row in range(rows)))
        tracemalloc.start()
        assert sum(len(chunk.rows) for chunk in TableStream(path, {"x": None, "z": []})) == rows
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(20_000) < 1.5 * peak(4_000)
