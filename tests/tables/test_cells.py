"""What numbers, categories and dates mean."""

from datetime import datetime

import numpy as np
import pytest

from adacost_bench.base.errors import InputError
from adacost_bench.tables import cells


@pytest.mark.parametrize(
    ("cell", "number"),
    {
        "$1,234.50": 1234.5,
        "-$5": -5,
        "$1,234": 1234,
        "(12.50)": -12.5,
        "($12.50)": -12.5,
        "12.50-": -12.5,
        "\u22123": -3,
        "12 %": 12,
        "1 234,50 €": 1234.5,
        "1.234.567": 1234567,
        "CHF 1'234.50": 1234.5,
        "12,34,567.5": 1234567.5,
        "1,5E+03": 1500,
        "0,123": 0.123,
        "\uff11\uff0e\uff15": 1.5,
        ".5": 0.5,
        "0.30000000000000004": 0.1 + 0.2,
    }.items(),
)
def test_numbers(load_column, cell, number):
    assert load_column([cell, "7"]).X["x"].tolist() == [number, 7]


@pytest.mark.parametrize(("cell", "separator"), [("1,234", ","), ("1,234", ";"), ("1.234", ";")])
def test_a_mark_that_could_be_either_is_asked_for(load_column, cell, separator):
    with pytest.raises(InputError, match=r"line 3, column 'x'.*`decimal`"):
        load_column(["7", cell], separator)
    for mark in ".,":
        found = load_column(["7", cell], separator, decimal=mark).X["x"][1]
        assert found == (1.234 if mark in cell else 1234)


def test_a_later_row_or_another_column_settles_the_mark(load, load_column, monkeypatch):
    monkeypatch.setattr(cells, "CHUNK_CELLS", 1)
    assert load_column(["1.234"] * 300 + ["2,5"], ";").X["x"][0] == 1234
    assert load("x;z;y\n1.234;0,5;0\n7;1;1\n").X["x"][0] == 1234


@pytest.mark.parametrize("odd", ["unknown", "inf", "1_000", "1e999", "2,5", "€3"])
@pytest.mark.parametrize("above", [9, 400])
def test_an_odd_cell_among_numbers_is_named(load_column, monkeypatch, odd, above):
    monkeypatch.setattr(cells, "CHUNK_CELLS", 1)
    column = ["$1.5"] * above + [odd]
    with pytest.raises(InputError, match=f"line {above + 2}, column 'x'.*`categorical`"):
        load_column(column)
    assert np.isnan(load_column(column, missing=odd).X["x"][above])
    assert load_column(column, categorical="x").X["x"].tolist() == column


@pytest.mark.parametrize(
    "column",
    [
        ["01234", "1234", "90210"],
        ["1234"] * 300 + ["01234"],
        ["4111111111111111111", "4111111111111111112"],
        ["NA", "EU", "APAC"],
        ["None", "Mild", "-"],
        ["1", "2", "3+", "many"],
    ],
)
def test_categories_stay_as_written(load_column, monkeypatch, column):
    monkeypatch.setattr(cells, "CHUNK_CELLS", 1)
    assert load_column(column).X["x"].tolist() == column


def test_keys_overrule_the_guesses(load_column):
    assert load_column(["007", "010"], numeric="x").X["x"].tolist() == [7, 10]
    assert load_column(["NA", "web", "?"]).X["x"].isna().tolist() == [True, False, True]
    assert load_column(["NA", "web", "?"], missing="?").X["x"][0] == "NA"
    assert load_column(["-999.0", "1"], missing=-999).X["x"].isna().tolist() == [True, False]
    assert load_column(["web ", "Web", "Web"]).X["x"].tolist() == ["Web"] * 3
    assert load_column(["a", "A"], keep_case="x").X["x"].tolist() == ["a", "A"]


MOMENTS = [datetime(2024, 3, 1, 0, 5), datetime(2024, 10, 31, 23, 30)]


@pytest.mark.parametrize(
    "written",
    [
        "%Y-%m-%dT%H:%M:%SZ",
        "%Y-%m-%d %H:%M:%S.%f+0100",
        "%Y/%m/%d %H:%M UTC",
        "%d.%m.%Y %H:%M",
        "%d/%m/%y %H:%M:%S",
        "%m/%d/%Y %I:%M %p",
        "%m/%d/%Y, %I:%M:%S %p",
        "%d-%b-%Y %H:%M",
        "%B %d, %Y %H:%M",
        "%a, %d %b %Y %H:%M:%S GMT",
        "%a %b %d %H:%M:%S CET %Y",
        "%Y%m%d%H%M%S",
    ],
)
@pytest.mark.parametrize("told", [False, True])
def test_dates(load_column, written, told):
    column = [moment.strftime(written) for moment in MOMENTS]
    assert (
        load_column(column, date="x", date_format=written if told else None).dates.tolist()
        == MOMENTS
    )


@pytest.mark.parametrize(
    ("cell", "given"),
    [
        ("1709251200", None),
        ("1709251200000", None),
        ("45352", "excel"),
        ("20240301", None),
        ("2024-03", None),
    ],
)
def test_dates_as_numbers(load_column, cell, given):
    assert load_column([cell] * 2, date="x", date_format=given).dates[0] == np.datetime64(
        "2024-03-01"
    )


def test_day_or_month_first_is_asked_for(load_column):
    column = ["01/01/2024", "01/02/2024"]
    with pytest.raises(InputError, match=r"line 3, column 'x'.*`date_format` to \"%d/%m/%Y\""):
        load_column(column, date="x")
    assert load_column(column, date="x", date_format="%d/%m/%Y").dates[1] == np.datetime64(
        "2024-02-01"
    )


def test_a_short_year_that_may_come_first_is_asked_for(load_column):
    with pytest.raises(InputError, match="%y-%m-%d"):
        load_column(["24-03-01", "24-03-28"], date="x")


@pytest.mark.parametrize("odd", ["01/13/2024", "30/02/2024", "", "today", "13/01/2024 25:00:00"])
def test_a_date_unlike_the_rest_is_named(load_column, odd):
    with pytest.raises(InputError, match="line 4, column 'x'"):
        load_column(["13/01/2024", "14/01/2024", odd], date="x")


@pytest.mark.parametrize(
    "column",
    [
        ["2024-01-01", "2024-01-02"],
        ["08:15", "09:30"],
        ["3 days 04:00:00", "0 days 00:10:00"],
        ["1 day, 0:00:00", "31:10:00"],
    ],
)
def test_other_dates_are_not_categories(load_column, caplog, column):
    assert list(load_column(column).X) == ["z"]
    assert "'x' holds dates or times" in caplog.text


def test_none_is_a_gap_only_where_some_row_has_a_number(load_column):
    words = ["None", "", "None", "NA"] * 5000  # More than one chunk.
    assert load_column(words).X["x"].value_counts().to_dict() == {"None": 10_000}
    assert load_column([*words, "7"]).X["x"].dropna().tolist() == [7]
    assert load_column(["", "NA"]).X["x"].dtype == float


@pytest.mark.parametrize(
    "written",
    [
        "%d%b%Y:%H:%M:%S",
        "%d/%b/%Y:%H:%M:%S -0500",
        "%Y-%m-%d-%H.%M.%S.%f",
        "%Hh%M %d.%m.%Y",
        "%Y%m%d %H%M",
        "%y%m%d%H%M",
        "%Y-%j %H:%M",
        "%G-W%V-%u %H:%M",
        "%Y年%m月%d日 %H時%M分",
    ],
)
def test_any_format_that_pandas_parses_can_be_given(load_column, written):
    column = [moment.strftime(written).upper() for moment in MOMENTS]
    assert load_column(column, date="x", date_format=written).dates.tolist() == MOMENTS


@pytest.mark.parametrize("given", ["%Y-%m-%d %H:%M%z", "ISO8601", "mixed"])
def test_a_given_format_reads_offsets_that_change(load_column, given):
    column = ["2024-03-01 00:05+01:00", "2024-10-01 23:30+02:00"]
    instants = load_column(column, date="x", date_format=given).instants
    assert instants.astype("datetime64[m]").astype(str).tolist() == [
        "2024-02-29T23:05",
        "2024-10-01T21:30",
    ]


def test_a_given_format_may_name_a_zone(load_column):
    column = ["2024-03-01 00:05 US/Eastern", "2024-10-31 23:30 Europe/Paris"]
    assert load_column(column, date="x", date_format="%Y-%m-%d %H:%M %Z").dates.tolist() == MOMENTS


@pytest.mark.parametrize("name", ["date1", "posted_on", "DATEOFLOAN", "YYMMDD"])
def test_other_names_of_dates_are_pointed_out_too(load, caplog, name):
    load(f"{name},y\n930705,0\n0,1\n981231,0\n")
    assert "such as 930705. To read it as dates, name it under `date` and set" in caplog.text


def test_a_date_saved_as_a_number_has_lost_its_first_zeros(load_column):
    dates = load_column(["930705", "50705", "105"], date="x", date_format="%y%m%d").dates
    assert dates.astype("datetime64[D]").astype(str).tolist() == [
        "1993-07-05",
        "2005-07-05",
        "2000-01-05",
    ]


@pytest.mark.parametrize(
    ("numbers", "date_format"),
    [
        ((930705, 981231), "%y%m%d"),
        ((45352, 45400.5), "excel"),
        ((31012024, 1022024), "%d%m%Y"),
        (("050131", "050228"), "%y%m%d"),
    ],
)
def test_numbers_under_a_dates_name_are_pointed_out(load, caplog, numbers, date_format):
    text = "OpenDate,salary,y\n{0},{0},0\n{1},{1},1\n".format(*numbers)
    load(text)
    (warning,) = caplog.messages
    assert "'OpenDate'" in warning
    assert f'`date_format: "{date_format}"`' in warning
    with pytest.raises(InputError, match=f'`date_format: "{date_format}"`'):
        load(text, date="OpenDate")


@pytest.mark.parametrize(
    ("name", "column", "is_date"),
    [
        ("branch", ["20-11-45", "30-12-18", "09-01-28"], False),
        ("sort_code", ["20-11-21", "30-12-22"], False),
        ("app", ["1.2.10", "2.1.11", "10.4.12"], False),
        ("version", ["2023.1.2", "2024.3.1"], False),
        ("os", ["10.11.12", "11.10.13"], False),
        ("seen", ["20-11-21", "30-12-22"], True),
        ("birth_date", ["20-11-45", "30-12-98"], True),
    ],
)
def test_sort_codes_and_versions_are_not_dates(load, name, column, is_date):
    rows = "".join(f"{cell},1,{at % 2}\n" for at, cell in enumerate(column))
    assert (name not in load(f"{name},z,y\n{rows}").X) == is_date


def test_a_term_in_days_is_a_category(load_column):
    assert load_column(["30 days", "60 days"]).X.x.tolist() == ["30 days", "60 days"]


def test_a_duration_is_no_time_of_day(load):
    text = "day,t,x,y\n2024-01-02,0 days 14:05:00,1,0\n2024-01-03,{} days 09:00:00,2,1\n"
    dates = load(text.format(0), date="day", time_of_day="t").dates
    assert dates.astype("datetime64[m]").astype(str).tolist() == [
        "2024-01-02T14:05",
        "2024-01-03T09:00",
    ]
    with pytest.raises(InputError, match="'2 days 09:00:00' is not a time of day"):
        load(text.format(2), date="day", time_of_day="t")


@pytest.mark.parametrize("gap", ["#NV", "#N/D", "#N/B"])
def test_excels_gap_in_other_languages(load_column, gap):
    assert load_column(["1", gap, "3"]).X.x.fillna(0).tolist() == [1, 0, 3]


@pytest.mark.parametrize("encoding", ["cp1252", "cp1250", "latin-1"])
def test_a_file_marked_as_utf_8_is_not_read_as_another_encoding(load, encoding):
    with pytest.raises(InputError, match=r"marked as UTF-8.*encoding: utf-8"):
        load("x,y\nGebäude,0\nAuto,1\n".encode("utf-8-sig"), encoding=encoding)
