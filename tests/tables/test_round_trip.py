"""Random tables come back as they were written, by each path through the reader."""

import csv
import io
from datetime import datetime
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from adacost_bench.datasets.user_file import FileSource
from adacost_bench.tables.cells import TableFile
from adacost_bench.tables.formats import compression
from adacost_bench.tables.formats.arrow_chunk import CsvChunk
from adacost_bench.tables.options import ReadOptions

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


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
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
    with patch.object(compression, "PIECE", piece):
        dataset = FileSource(file=path, target="y", amount="amount", date="time").load()
        chunks = list(TableFile(path, ReadOptions(), ["amount"]).chunks())

    times, cents, numbers, shops = zip(*rows, strict=True)
    assert dataset.dates.tolist() == list(times)
    assert dataset.y.tolist() == [at % 2 == 1 for at in range(len(rows))]
    assert [row for chunk in chunks for row in chunk.rows()] == written
    heights = [1 + (shop == "two\nlines") for shop in shops]
    starts = np.cumsum([2 + top.count("\n"), *heights[:-1]]).tolist()
    assert [line for chunk in chunks for line in chunk.lines] == starts
    assert dataset.X["Amount"].tolist() == [amount / 100 for amount in cents]
    np.testing.assert_array_equal(dataset.X["x"], np.array(numbers, float))
    found = [None if pd.isna(shop) else shop for shop in dataset.X["shop"]]
    assert found == [shop and shop.replace("\n", " ") for shop in shops]


@settings(max_examples=200)
@given(
    st.lists(
        st.lists(st.text('a1"é \r', max_size=3), min_size=2, max_size=4), min_size=1, max_size=2
    )
)
def test_a_block_splits_as_the_csv_module_does_or_declines(rows):
    text = "".join("a," + ",".join(row) + "\n" for row in rows)
    if block := CsvChunk.of(text, ",", len(rows[0]) + 1, 1):
        assert block.rows() == list(csv.reader(io.StringIO(text, newline="")))


@settings(max_examples=150)
@given(st.from_regex(r"-?(0|[1-9][0-9]{0,8})(\.[0-9]{0,9})?", fullmatch=True))
def test_a_block_rounds_as_float_does(cell):
    numbers = CsvChunk.of(f'"{cell}",a\r\n', ",", 2, 1).plain_numbers(0, ".")
    assert numbers.tolist() == [float(cell)]


@pytest.mark.parametrize("cell", ["007", "1234567890123456", "1e999", "nan", "1-2", " 1", "1,5"])
def test_a_block_leaves_codes_and_odd_numbers_to_their_text(cell):
    assert CsvChunk.of(f'"{cell}",a\n', ",", 2, 1).plain_numbers(0, ".") is None


@pytest.mark.parametrize("odd", ["x,z,y", ",,", "007,a,1", "NA,a,1", "Total,,"])
def test_blocks_leave_odd_rows_to_the_careful_path(load, monkeypatch, odd):
    rows = "1.5,a,0\n2,b,1\n" * 50
    text = f"x,z,y\n{rows}{odd}\n{'' if 'Total' in odd else rows}"
    expected = load(text, totals_row=True).X
    monkeypatch.setattr(compression, "PIECE", 1)
    pd.testing.assert_frame_equal(load(text, totals_row=True).X, expected)
