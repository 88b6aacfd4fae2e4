"""Reading a part of a Parquet table."""

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

from adacost_bench.tables.cells import TableFile
from adacost_bench.tables.options import ReadOptions
from adacost_bench.tables.schema import DateColumn, NumberColumn, Schema, TextColumn
from adacost_bench.tables.stream import WholeTable

TIMES = pd.Series(pd.date_range("2024-01-01", periods=400, freq="6h"))
DATE = DateColumn("time", "%Y-%m-%d")
SCHEMA = Schema((NumberColumn("n"),), date=DATE)
START, END = np.datetime64("2024-02-01"), np.datetime64("2024-02-11")
STORED = {
    "timestamps": TIMES,
    "zoned": TIMES.dt.tz_localize("Pacific/Auckland"),
    "days": TIMES.dt.date,
    "text": TIMES.astype(str),
}


def saved(tmp_path, times, **options):
    frame = pd.DataFrame({"time": times, "n": range(400), "other": "x"})
    frame.to_parquet(tmp_path / "log.parquet", index=False, **options)
    return TableFile(tmp_path / "log.parquet", ReadOptions())


@pytest.fixture
def reads(monkeypatch):
    """The columns of each row group that is read."""
    found, iter_batches = [], pq.ParquetFile.iter_batches

    def spy(file, size, row_groups, columns, **options):
        found.append(columns)
        return iter_batches(file, size, row_groups, columns, **options)

    monkeypatch.setattr(pq.ParquetFile, "iter_batches", spy)
    return found


@pytest.mark.parametrize("kind", STORED)
def test_a_period_is_read_without_the_other_row_groups_and_columns(tmp_path, reads, kind):
    table = saved(tmp_path, STORED[kind], row_group_size=40)
    rows = WholeTable([table.between(DATE, START, END)], SCHEMA)
    assert set(range(124, 164)) <= set(rows.X["n"]) <= set(range(112, 176))
    assert rows.all_lines().tolist() == (rows.X["n"] + 1).tolist()
    assert reads in ([["time", "n"]] * 2, [["time", "n"]] * 3)


def test_folders_named_by_day_are_passed_over(tmp_path, reads):
    table = saved(tmp_path, TIMES.dt.date, partition_cols=["time"])
    rows = WholeTable([table.between(DATE, START, END)], SCHEMA)
    assert rows.X["n"].tolist() == list(range(116, 172))
    assert reads == [["n"]] * 14


def test_dates_in_another_spelling_are_all_read(tmp_path):
    table = saved(tmp_path, TIMES.dt.strftime("%d %b %Y"), row_group_size=40)
    assert len(WholeTable([table.between(DATE, START, END)], SCHEMA)) == 400


def test_a_sample_is_spread_over_the_table_and_always_the_same(tmp_path):
    table = saved(tmp_path, TIMES, row_group_size=40)
    first, second = (WholeTable([table.sample(100)], SCHEMA).X["n"].tolist() for _ in range(2))
    assert first == second
    assert 70 < len(first) < 130
    assert {n // 40 for n in first} == set(range(10))


@pytest.mark.parametrize(
    ("ids", "expected"),
    [
        (["007", "a", "NA", None, ""], ["007", "a", "-", "-", "-"]),
        (["7.0", "a"], ["7", "a"]),
        ([" a  b", "ａ"], ["a b", "a"]),  # noqa: RUF001
        (pd.array([2**62 + 1, None]), [str(2**62 + 1), "-"]),
    ],
)
def test_ids_are_tidied_alike_in_whole_chunks(tmp_path, ids, expected):
    pd.DataFrame({"id": ids, "n": 1}).to_parquet(tmp_path / "ids.parquet")
    table = TableFile(tmp_path / "ids.parquet", ReadOptions())
    schema = Schema((NumberColumn("n"),), entities=(TextColumn("id", keep_case=True),))
    for source in table, table.only(table.row_groups):
        assert (
            WholeTable([source], schema).entities["id"].astype(str).fillna("-").tolist() == expected
        )
