"""A file gives the same data set however it was saved."""

import gzip
import io
import sys
from datetime import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest

from adacost_bench.base.errors import InputError
from adacost_bench.tables import limits

CLEAN = """time,amount,shop,age,y
2024-01-31 23:30:00,1234.5,Café,31,yes
2024-02-01 08:00:00,20,Web,,no
2024-03-15 12:00:00,0.125,Web,45,no
"""
HEADER, *BODY = CLEAN.splitlines(keepends=True)
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
TIMES = [datetime(2024, 1, 31, 23, 30), datetime(2024, 2, 1, 8), datetime(2024, 3, 15, 12)]
FRAME = pd.DataFrame(
    {
        "time": TIMES,
        "amount": [1234.5, 20, 0.125],
        "shop": ["Café", "Web", "Web"],
        "age": [31, None, 45],
        "y": [True, False, False],
    }
)
KEYS = {"amount": "amount", "date": "time", "positive": "yes"}


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


SHEET = [list(FRAME), *FRAME.astype(object).where(FRAME.notna(), None).to_numpy().tolist()]
WAYS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "gzip": gzip.compress(CLEAN.encode()),
    "semicolons and decimal commas": SEMICOLONS,
    "sep line": "sep=;\n" + SEMICOLONS,
    "BOM": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "title": "Cards, first quarter\nExported:,2024-04-01\n\n" + CLEAN,
    "padded title": "Cards;;;;\n;;;;\n" + SEMICOLONS,
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n,,,,\n  \n"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator in rows alone": HEADER + "".join(BODY).replace("\n", ",\n"),
    "note below": CLEAN + "\nSource: the ledger\n",
    "header again": HEADER + BODY[0] + HEADER + BODY[1] + BODY[2],
    "index": FRAME.to_csv(),
    "stray spaces": CLEAN.replace(",", " , "),
    "spaces before quotes": CLEAN.replace(",Web", ', "Web"'),
    "other case": CLEAN.replace("time", "Time").replace(",y\n", ",Y\n").replace("yes", "YES"),
    "mixed case in labels": CLEAN.replace("no", "No ", 1),
    "combining accent": CLEAN.replace("é", "e\u0301"),
    "question mark": CLEAN.replace(",,", ",?,"),
    "NA": CLEAN.replace(",,", ",NA,"),
    "dollars": CLEAN.replace("1234.5", '"$1,234.50"').replace(",20,", ",$20.00,"),
    "euros": SEMICOLONS.replace("1234,5", "1\u202f234,50 €"),
    "zones": CLEAN.replace("30:00", "30:00-05:00").replace("12:00:00", "12:00:00-04:00"),
    "Parquet": FRAME.to_parquet(),
    "Parquet with an index": FRAME.set_axis([7, 3, 9]).to_parquet(),
    "Parquet with a zone": FRAME.assign(time=FRAME.time.dt.tz_localize("EST5EDT")).to_parquet(),
    "xlsx": workbook(Cards=SHEET),
    "xlsx with a sheet of notes": workbook(Notes=[["y", "the label"]], Cards=SHEET),
    "xlsx with a title": workbook(Cards=[["Cards"], [], *SHEET]),
}


def assert_clean(dataset):
    assert list(dataset.X) == ["amount", "shop", "age"]
    assert dataset.X["amount"].tolist() == [1234.5, 20, 0.125]
    assert dataset.cost_columns[dataset.amount].tolist() == [1234.5, 20, 0.125]
    assert dataset.X["shop"].tolist() == ["Café", "Web", "Web"]
    np.testing.assert_array_equal(dataset.X["age"], [31, np.nan, 45])
    assert dataset.y.tolist() == [True, False, False]
    assert dataset.dates.tolist() == TIMES


@pytest.mark.parametrize("way", WAYS)
def test_each_way_of_saving(load, way):
    assert_clean(load(WAYS[way], **KEYS))


@pytest.mark.parametrize(
    ("content", "message", "keys"),
    [
        (CLEAN.encode("cp1252"), "`encoding`", {"encoding": "cp1252"}),
        (CLEAN.encode("utf-16"), "`encoding`", {"encoding": "utf-16"}),
        (CLEAN.replace(",", "~"), "`separator`", {"separator": "~"}),
        (CLEAN + "Total,1254.625,,,\n", "line 5, column 'time'.*`totals_row", {"totals_row": True}),
        (CLEAN + ",1254.625,,76,\n", "line 5.*`totals_row", {"totals_row": True}),
        (workbook(Old=SHEET[:2], Cards=SHEET), "`sheet`.*Old, Cards", {"sheet": "cards"}),
    ],
    ids=["cp1252", "utf-16", "separator", "totals", "totals with no word", "sheets"],
)
def test_the_key_in_the_message_settles_it(load, content, message, keys):
    with pytest.raises(InputError, match=message):
        load(content, **KEYS)
    assert_clean(load(content, **KEYS, **keys))


def test_totals_show_by_their_sums(load):
    text = "x,y\n" + "".join(f"{x},{x % 2}\n" for x in range(1, 8)) + "28,4\n"
    with pytest.raises(InputError, match=r"line 9, column 'x'.*`totals_row"):
        load(text, positive=1)
    assert len(load(text, positive=1, totals_row=False).y) == 8
    assert len(load(text, positive=1, totals_row=True).y) == 7


def test_totals_row_keeps_a_last_row_that_is_data(load):
    assert_clean(load(CLEAN, totals_row=True, **KEYS))


def test_a_workbooks_own_numbers_and_dates_ignore_how_text_is_written(load):
    assert_clean(load(WAYS["xlsx"], decimal=",", date_format="%d.%m.%Y", **KEYS))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no rows"),
        ("x,y\n", "No rows follow"),
        ('x,t,y\n1,"two\nlines",0\n1,2,3,4\n', "line 4: The row has 4 cells"),
        ("x,t,y\n1,a,0\n1,1\n2,b,1\n", "line 3: The row has 2 cells"),
        ('y,x,t\n0,1,"open\n1,2,b\n0,3,c\n', "line 2: A quotation mark"),
        (gzip.compress(CLEAN.encode())[:-12], "cut off"),
        (WAYS["Parquet"][:-30], "cannot be read as a Parquet"),
        (WAYS["xlsx"][:-30], "damaged or cut off"),
        ("y,x,y\n1,2,3\n", r"several columns.*'y \(1\)', 'y \(2\)'"),
        ("y" + ",x" * limits.COLUMNS, "limit of 10,000 columns"),
        ("x" * 2 * limits.LINE_LENGTH, "limit of 2,000,000 characters"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_bad_files_are_refused_with_the_cause(load, content, message):
    with pytest.raises(InputError, match=message):
        load(content)


@pytest.mark.parametrize("limit", ["BYTES", "ROWS", "CATEGORIES"])
def test_limits(load, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(InputError, match="past the limit of 1 "):
        load(CLEAN, **KEYS)


def test_an_absent_extra_is_named(load, monkeypatch):
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    with pytest.raises(InputError, match=r"adacost-bench\[xlsx\]"):
        load(WAYS["xlsx"])
