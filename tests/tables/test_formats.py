"""Each format gives the table that was saved in it, or is named."""

import bz2
import gzip
import io
import lzma
import pickle
import re
import tarfile
import zipfile
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from openpyxl.utils.datetime import CALENDAR_MAC_1904, CALENDAR_WINDOWS_1900

from adacost_bench.base.errors import InputError
from adacost_bench.datasets.user_file import FileSource
from adacost_bench.tables.formats import arrow, arrow_chunk

CSV = "amount,shop,age,y\n1234.5,Café,31,1\n20,Web,,0\n0.125,Web,45,0\n"
FRAME = pd.read_csv(io.StringIO(CSV))
ARFF = """% Made up
@RELATION cards
@attribute amount NUMERIC
@attribute 'shop' {Web, 'Café'}
@attribute age integer % years
@attribute y {0,1}

@data
"""
KEEL = """@relation cards
@attribute id integer [1, 3]
@attribute y{negative,positive}
@attribute amount real[0.125,1234.5]
@attribute shop {Café, Web}
@attribute age integer [31, 45]
@inputs amount, shop, age
@outputs y
@data
1, positive, 1234.5, Café, 31
2, negative, 20, Web, <null>
3, negative, 0.125, Web, 45
"""
R_TABLE = """"amount" "shop" "age" "y"
"1" 1234.5 "Café" 31 1
"2" 20 "Web" NA 0
"3" 0.125 "Web" 45 0
"""
# CSV's table, written by ReadStat.
SAS = (Path(__file__).parent / "cards.sas7bdat.xz").read_bytes()
SAS_ENCODING_AT = 70


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def written(write, **options):
    write(file := io.BytesIO(), **options)
    return file.getvalue()


def workbook(rows, merged=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for area in merged:
        book.active.merge_cells(area)
    return written(book.save)


def edited(book, old, new):
    archive = zipfile.ZipFile(io.BytesIO(book))
    return zipped({name: re.sub(old, new, archive.read(name)) for name in archive.namelist()})


WAYS = {
    "ARFF": ARFF + "1234.5,'Café',31,1\n% A comment\n20, Web, ?, 0\n0.125,\"Web\",45,0 % Last\n",
    "ARFF with tabs": ARFF + "1234.5\tCafé\t31\t1\n20\tWeb\t?\t0\n0.125\tWeb\t45\t0\n",
    "sparse ARFF": ARFF + "{0 1234.5, 1 'Café', 2 31, 3 1}\n{0 20,2 ?}\n{0 0.125, 2 45}\n",
    "KEEL": KEEL,
    "KEEL from Windows": "\ufeff" + KEEL.replace("\n", "\r\n"),
    "KEEL in a zip": zipped({"cards.dat": KEEL, "cards-names.txt": "About"}),
    "KEEL with a keyword run into a name": KEEL.replace("@attribute age", "@attributeage"),
    "NumPy's header": "# " + CSV.replace(",,", ",nan,").replace(",", " "),
    "zip with side files": zipped(
        dict.fromkeys(["README_first.txt", "data_description.txt", "Thumbs.db", "load.py"], "")
        | {"meta/datapackage.json": "{}", "cards.data": CSV}
    ),
    "zip of a table with a side file's name": zipped({"description.csv": CSV, ".DS_Store": ""}),
    "spaces": CSV.replace(",,", ",?,").replace(",", " "),
    "aligned": "  amount shop  age y\n  1234.5 Café   31 1 \n    20   Web\t ? 0\n 0.125 Web 45 0\n",
    "R": R_TABLE,
    "R with tabs": R_TABLE.replace(" ", "\t"),
    "R with commas": R_TABLE.replace(" ", ","),
    "R without quotes": R_TABLE.replace('"', ""),
    "R with decimal commas": R_TABLE.replace(".", ","),
    "a section heading": CSV.replace("20,", "Payments on the web\n20,"),
    "zip": zipped({"a/cards.csv": CSV, "README.md": "About", "__MACOSX/a/._cards.csv": "\0"}),
    "bzip2": bz2.compress(CSV.encode()),
    "xz": lzma.compress(CSV.encode()),
    "Parquet in gzip": gzip.compress(FRAME.to_parquet()),
    "xlsx in a zip": zipped({"cards.xlsx": written(FRAME.to_excel, index=False)}),
    "Feather": written(FRAME.to_feather),
    "Stata": written(FRAME.astype({"amount": "float32"}).to_stata, write_index=False, version=118),
    "SAS": lzma.decompress(SAS),
    "SAS in xz": SAS,
}


@pytest.mark.parametrize("way", WAYS)
def test_each_format(load, way):
    names_its_target = "ARFF" in way or "KEEL" in way
    dataset = load(WAYS[way], target=None if names_its_target else "y")
    assert list(dataset.X) == ["amount", "shop", "age"]
    assert dataset.X["amount"].tolist() == [1234.5, 20, 0.125]
    assert dataset.X["shop"].tolist() == ["Café", "Web", "Web"]
    np.testing.assert_array_equal(dataset.X["age"], [31, np.nan, 45])
    assert dataset.y.tolist() == [True, False, False]


def test_an_old_sas_file_names_no_encoding(load):
    content = bytearray(lzma.decompress(SAS))
    content[SAS_ENCODING_AT] = 0
    assert load(bytes(content)).X["shop"][1] == "Web"


def test_arffs_own_types_and_quotes_hold(load):
    header = "@relation r\n@attribute grade {1,2}\n@attribute 'a b' string\n@attribute c {a,A}\n"
    rows = "1,'it\\'s, 5% off',a,yes\n2,'?x',A,no\n"
    X = load(f"{header}@attribute y {{no,yes}}\n@data\n{rows}", target=None).X
    assert X.to_dict("list") == {
        "grade": ["1", "2"],
        "a b": ["it's, 5% off", "?x"],
        "c": ["a", "A"],
    }


@pytest.mark.parametrize(
    ("declared", "cell", "moment"),
    [
        ("", "2024-03-01T09:30:00", "2024-03-01T09:30"),
        ('"dd/MM/yyyy HH:mm"', "'01/03/2024 09:30'", "2024-03-01T09:30"),
        ("MM/dd/yy", "03/01/24", "2024-03-01"),
        ("MM/dd/yy%short", "03/01/68", "1968-03-01"),
        ('"dd/MM/yyyy HH:mm:ss Z"', '"01/03/2024 09:30:00 +0000"', "2024-03-01T09:30"),
        ("\"yyMMdd'T'hh a\"", "'240301T09 PM'", "2024-03-01T21"),
    ],
)
def test_an_arff_date_is_read_in_its_declared_format(load, declared, cell, moment):
    header = f"@attribute t DATE {declared}\n@attribute x real\n@attribute y {{0,1}}\n@data\n"
    text = f"{header}{cell},1,0\n{cell},2,1\n"
    assert load(text, date="t").dates[0] == np.datetime64(moment)
    assert list(load(text).X) == ["x"]


def test_a_declared_category_is_no_gap(load):
    text = "@relation'r'\n@attribute'a b'{NA,null}\n@attribute y{0,1}\n@data\nNA,0\nnull,1\n?,0\n"
    assert load(text).X["a b"].tolist() == ["NA", "null", np.nan]
    assert load(text, missing="NA").X["a b"].isna().tolist() == [True, False, True]


def test_keel_does_not_quote_names_with_spaces(load):
    assert list(load(KEEL.replace("age", "age in years")).X) == ["amount", "shop", "age in years"]


@pytest.mark.parametrize(
    "row",
    [
        "{0}.125 {0}.250 7 {1}",
        "{0},125 {0},25 7 {1}",
        '{0}.125   {0}.25  7. {1}\t"ford torino"',
        "{0}.125\t{2}{0}.25\t7\t{1}",
    ],
)
def test_numbers_between_any_white_space(load, row):
    text = "".join(row.format(at, at % 2, "\t" * (at == 3)) + "\n" for at in range(1, 9))
    X = load(text, header=False, target=4).X
    assert X["column_1"].tolist() == [at + 0.125 for at in range(1, 9)]
    assert X["column_2"].tolist() == [at + 0.25 for at in range(1, 9)]


@pytest.mark.parametrize("separator", " \t")
def test_rs_escaped_quotes_and_empty_last_column(load, separator):
    text = '"y"|"size"|"note"\n"1"|0|"5\\" \\"disk\\""|""\n"2"|1|"tape"|""\n'
    dataset = load(text.replace("|", separator))
    assert dataset.X["size"].tolist() == ['5" "disk"', "tape"]
    assert dataset.y.tolist() == [False, True]


def tarred():
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("cards.csv"))
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (ARFF + "1,Web,3,0\n1,Web\n", "line 10: The row has 2 values for 4"),
        (ARFF + "{4 1}\n", "line 9: This sparse row"),
        (ARFF + "1,Web,3,0,{5}\n", "line 9: .*weight"),
        (ARFF + "1,Web,old,0\n", "line 9, column 'age'"),
        (ARFF.replace("@data", ""), "lacks .* @data"),
        ("id,amount,y\n1,12,50,0\n2,7,25,1\n", "line 2: The row has 4 cells"),
        ("x,y\n1,0\n7\n2,1\n", "line 3: The row has 1 cell,"),
        (zipped({"a.csv": CSV, "b.csv": CSV}), "several files: 'a.csv', 'b.csv'"),
        (zipped({}), "empty"),
        (WAYS["SAS"][:500], "as a SAS file"),
        (WAYS["xz"][:-20], "damaged or cut off"),
        (zipped({"mimetype": "", "content.xml": ""}), "OpenDocument"),
        (zipped({"[Content_Types].xml": "", "xl/workbook.bin": ""}), "xlsb"),
        (tarred(), "tar archive"),
        (pickle.dumps(FRAME), "pickle"),
        (FRAME.to_json(orient="records", lines=True), "JSON"),
        (FRAME.to_html(), "web page"),
        (b"$FL2@(#) SPSS\0\0", "SPSS"),
        (gzip.compress(b"RDX3\nX\n\0\0"), "R data"),
        (b"SQLite format 3\0", "SQLite"),
        ("-- A dump\n\nCREATE TABLE t (x int);\n", "SQL script"),
        (b"\x03\x7c\x01\x01\x05\0\0\0\xc1\0", "binary format"),
        (np.random.default_rng(0).bytes(500), "binary format"),
        ("x,y\nr1,5,0\nr2,6,1\n", "starts with a row name"),
        ("x z y\n1 2 0\n3 1 \n", "line 3: The row has 2 cells"),
        ("+1 1:0.5 3:1\n-1 2:1 3:0.2\n", "LIBSVM"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_what_is_not_read_is_named(load, content, message):
    with pytest.raises(InputError, match=message) as caught:
        load(content)
    assert "encoding" not in str(caught.value)


def test_only_some_formats_name_their_target(load):
    with pytest.raises(InputError, match=r"Set `target`.*'amount', 'shop'"):
        load(CSV, target=None)


@pytest.fixture
def typed():
    random, rows = np.random.default_rng(0), 900
    some = lambda values: pa.array(values, mask=random.random(rows) < 0.1)  # noqa: E731
    cents = random.integers(0, 10**5, rows)
    return pa.table(
        {
            "time": pd.date_range("2024-03-01", periods=rows, freq="97min", tz="Europe/Berlin"),
            "card": some(random.integers(0, 50, rows)),
            "pan": 4 * 10**15 + random.integers(0, 9, rows),
            "single": some((cents / 100).astype(np.float32)),
            "money": [Decimal(int(cent)) / 100 for cent in cents],
            "shop": some(random.choice(["web", "Web ", "till"], rows)).dictionary_encode(),
            "abroad": some(random.random(rows) < 0.5),
            "y": random.integers(0, 2, rows),
        }
    )


def test_typed_columns_give_what_their_text_gives(load, typed, monkeypatch):
    keys = {"date": "time", "history": "card"}
    expected = load(typed.to_pandas(integer_object_nulls=True).to_csv(index=False), **keys)
    monkeypatch.setattr(arrow, "CHUNK_CELLS", 1)
    found = load(written(lambda file: pq.write_table(typed, file)), **keys)
    pd.testing.assert_frame_equal(found.X, expected.X)
    pd.testing.assert_frame_equal(found.entities, expected.entities)
    assert (found.dates.tolist(), found.y.tolist()) == (
        expected.dates.tolist(),
        expected.y.tolist(),
    )


def test_parquet_makes_no_string_for_each_cell(load, typed, monkeypatch):
    monkeypatch.setattr(arrow, "CHUNK_CELLS", 1)
    made, texts = [], arrow_chunk._texts
    monkeypatch.setattr(arrow_chunk, "_texts", lambda c: made.append(len(c)) or texts(c))
    table = pa.concat_tables([typed.drop_columns(["pan", "abroad"])] * 10)
    load(written(lambda file: pq.write_table(table, file)), date="time", history="card")
    assert sum(made) < table.num_rows / 2


@pytest.mark.parametrize("rows", [2, 400])
def test_a_parquet_period_is_a_date(load, rows):
    months = pd.period_range("2001-03", periods=rows, freq="M")
    content = pd.DataFrame({"month": months, "x": 1.5, "y": np.arange(rows) % 2}).to_parquet()
    assert list(load(content).X) == ["x"]
    assert load(content, date="month").dates[1] == np.datetime64("2001-04-01")


def test_a_folder_of_parts(tmp_path):
    folder = tmp_path / "cards.parquet"
    for part, shop in ((2, "web"), (10, "web"), (1, "till%2F1")):
        (folder / f"shop={shop}").mkdir(parents=True, exist_ok=True)
        table = pd.DataFrame({"x": [part], "y": [part % 2]})
        table[sorted(table, reverse=part == 10)].to_parquet(folder / f"shop={shop}/{part}.parquet")
    (folder / "_SUCCESS").touch()
    dataset = FileSource(file=folder, target="y").load()
    assert dataset.name == "cards"
    assert dataset.X.to_dict("list") == {"x": [1, 2, 10], "shop": ["till/1", "web", "web"]}
    FRAME.to_parquet(folder / "z.parquet")
    with pytest.raises(InputError, match="differ in the columns 'age', 'amount', 'x'"):
        FileSource(file=folder, target="y").load()
    (folder / "a.csv").write_text(CSV)
    with pytest.raises(InputError, match=r"cards.parquet/\*.csv"):
        FileSource(file=folder, target="y").load()


def test_parts_among_side_files_and_with_an_index_in_only_some(tmp_path):
    (tmp_path / "_day=1").mkdir()
    FRAME[:1].to_parquet(tmp_path / "_day=1/0.parquet")
    FRAME.iloc[[2, 0, 1]].to_parquet(tmp_path / "_day=1/description.parquet")
    for name in ("README.md", "manifest.json", "_day=1_$folder$", "_temporary.parquet"):
        (tmp_path / name).write_text("About")
    X = FileSource(file=tmp_path, target="y").load().X
    assert list(X) == ["amount", "shop", "age", "_day"]
    assert X["amount"].tolist() == [1234.5, 0.125, 1234.5, 20]


FORMULAS = workbook([["x", "z", "y"], [1, 5, 0], [2, "=A3*2", 1]])


@pytest.mark.parametrize("value", [b"<v/>", b"<v>0</v>"], ids=["openpyxl", "XlsxWriter"])
def test_a_formula_without_its_value_stops_only_a_column_that_is_read(load, value):
    content = edited(FORMULAS, rb"<v ?/>|<v></v>", value)
    with pytest.raises(InputError, match=r"row 3, column 'z': Cell B3 .* save it again"):
        load(content)
    assert load(content, drop="z").X["x"].tolist() == [1, 2]


@pytest.mark.parametrize("value", [4, 0])
def test_a_formula_gives_its_saved_value(load, value):
    saved = edited(
        edited(FORMULAS, rb"<v ?/>|<v></v>", b"<v>%d</v>" % value), b'fullCalcOnLoad="1"', b""
    )
    assert load(saved).X["z"].tolist() == [5, value]


def test_merged_cells(load):
    rows = [
        ["Cards"],
        ["shop", "x", "z", "y"],
        ["web", 1, 5, 0],
        [None, 2, 6, 1],
        ["till", 3, 7, 0],
    ]
    assert load(workbook(rows, ["A1:D1", "A3:A4"])).X["shop"].tolist() == ["web", "web", "till"]
    with pytest.raises(InputError, match="row 4, column 'z': The cells B4:C4 are merged"):
        load(workbook(rows, ["B4:C4"]))


@pytest.mark.parametrize(("name", "merged"), [('="z"', []), (None, ["A1:B1"])])
def test_a_column_whose_name_is_lost_gets_a_warning(load, caplog, name, merged):
    assert list(load(workbook([["x", name, "y"], [1, 5, 0], [2, 6, 1]], merged)).X) == ["x"]
    assert re.search("column 2 has no name, and is left out.*B1", caplog.messages[0])


def test_a_remark_beside_a_sheets_table_stops_nothing(load, caplog):
    dataset = load(workbook([["x", "y"], [1, 0, None, "check this"], [2, 1]]))
    assert dataset.X.to_dict("list") == {"x": [1, 2]}
    assert "row 2: 'check this' is beside the table" in caplog.text


def test_a_header_of_two_rows(load):
    rows = [
        ["shop", "Sums", None, "y"],
        [None, "x", "z", None],
        ["web", 1, 5, 0],
        ["till", 2, 6, 1],
    ]
    assert list(load(workbook(rows, ["A1:A2", "B1:C1", "D1:D2"])).X) == ["shop", "x", "z"]


def arff(attribute, rows):
    return f"@relation r\n@attribute a {attribute}\n@attribute y {{no,yes}}\n@data\n{rows}\n"


@pytest.mark.parametrize(
    ("attribute", "rows", "values"),
    [
        ("{p,q}", "p,no%seen\nq,yes%it's, fine", ["p", "q"]),
        ("{p,q}%or {r}", "p no,\n,q,,\tyes", ["p", "q"]),
        ("{p q r}", "{}\n{0,r 1,yes}%seen", ["p", "r"]),
        ("string", "'10',no\n20,yes", ["10", "20"]),
        ("{'?','5%'}", "'?',no\n'5%',yes", ["?", "5%"]),
        ("{very good, poor}", "very good, no\npoor, yes", ["very good", "poor"]),  # As KEEL writes.
    ],
)
def test_arff_is_split_as_weka_splits_it(load, attribute, rows, values):
    dataset = load(arff(attribute, rows))
    assert (dataset.X["a"].tolist(), dataset.y.tolist()) == (values, [False, True])


@pytest.mark.parametrize("row", ["P,no", "p,maybe", "{0 r}"])
def test_an_arff_value_must_be_declared(load, row):
    with pytest.raises(InputError, match=r"line 6: '\w+' is not a declared value"):
        load(arff("{p,q}", f"q,yes\n{row}"))


@pytest.mark.parametrize(
    ("epoch", "days"),
    [
        (CALENDAR_WINDOWS_1900, ["2024-03-01", "2024-03-02"]),
        (CALENDAR_MAC_1904, ["2028-03-02", "2028-03-03"]),
    ],
)
def test_a_count_of_days_starts_where_its_workbook_says(load, epoch, days):
    book = openpyxl.Workbook()
    book.epoch = epoch
    for row in ["day", "x", "y"], [45352, 1, 0], [45353, 2, 1]:
        book.active.append(row)
    dates = load(written(book.save), date="day", date_format="excel").dates
    assert dates.astype("datetime64[D]").astype(str).tolist() == days


def test_two_stata_codes_may_share_a_label(load):
    frame = pd.DataFrame({"shop": [1, 2, 3, 4, np.nan], "y": [0, 1, 0, 1, 0]})
    labels = {"shop": {1: "web", 2: "other", 3: "other"}}
    X = load(written(frame.to_stata, write_index=False, value_labels=labels)).X
    assert X["shop"].tolist() == ["web", "other", "other", "4", np.nan]


@pytest.mark.parametrize(
    ("sas_format", "moment"),
    [
        ("IS8601DT", "1960-01-01T00:00:20"),
        ("NLDATM20.", "1960-01-01T00:00:20"),
        ("IS8601DA", "1960-01-21"),
    ],
)
def test_sas_dates_count_from_1960_under_any_format(load, monkeypatch, sas_format, moment):
    def with_format(*arguments, read=pd.read_sas, **options):
        reader = read(*arguments, **options)
        reader.columns[0].format = sas_format
        return reader

    monkeypatch.setattr(pd, "read_sas", with_format)
    assert load(SAS, date="amount").dates[1] == np.datetime64(moment)
