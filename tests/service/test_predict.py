import csv
import gzip
import shutil
import subprocess
import sys
import threading
import tracemalloc
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest

from adacost_bench import model_file
from adacost_bench.base.destination import whole_file
from adacost_bench.base.errors import InputError
from adacost_bench.service import prediction
from adacost_bench.tables import cells, stream
from adacost_bench.tables.formats import compression

HEADER = "amount,km,shop,noise\n"


@pytest.fixture
def predict(train, command):
    train()

    def run(content, options="", status=0):
        Path("new.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return command(f"predict model.json new.csv --out out.csv {options}", status)

    return run


def rows(separator=",", encoding="utf-8"):
    with Path("out.csv").open(newline="", encoding=encoding) as file:
        return list(csv.reader(file, delimiter=separator))


def flags(**options):
    return [row[-1] for row in rows(**options)[1:]]


def test_rows_come_out_as_they_came(predict):
    given = [
        ["Note", " SHOP", "Km ", "noise", "amount"],
        ['a "b", c\nd', "Web ", "090", "", "$50.00"],
        ["e\rf", "store", "90", "-0.50", "50"],
        ["-1,234.5", "web", "90", "NA", "10"],  # No flag can pay at the overhead.
    ]
    text = "".join(
        ",".join(f'"{c.replace(chr(34), chr(34) * 2)}"' for c in r) + "\n" for r in given
    )
    assert "3 rows, 1 flagged" in predict(text).stderr
    assert [row[:-2] for row in rows()] == given
    assert rows()[0][-2:] == ["score", "flag"]
    assert flags() == ["1", "0", "0"]


def test_formulas_are_defused(predict):
    notes = ["=1+1", "@SUM(A1)", "-2+3", " +A1", "-5", "'=safe", "a=b"]
    predict(f"=name,{HEADER}" + "".join(f"{note},50,0,web,0\n" for note in notes))
    expected = ["'=name", "'=1+1", "'@SUM(A1)", "'-2+3", "' +A1", "-5", "'=safe", "a=b"]
    assert [row[0] for row in rows()] == expected


def test_a_european_file_stays_one(predict):
    text = "amount;km;shop;noise;café\n1.234,50;90;web;0,5;é\n"
    assert "Set --encoding" in predict(text.encode("cp1252"), status=2).stderr
    predict(text.encode("cp1252"), "--encoding cp1252")
    _, row = rows(";", "cp1252")
    assert row[:5] == ["1.234,50", "90", "web", "0,5", "é"]
    assert row[5].startswith("0,9")
    predict(text.encode("utf-8-sig"))
    assert Path("out.csv").read_bytes().startswith(b"\xef\xbb\xbfamount;")


def test_reading_options_are_kept_and_can_be_overridden(predict, train):
    train(keys="decimal: '.'")
    text = "amount;km;shop;noise\n1.234;90;web;0\n"
    predict(text)
    assert flags(separator=";") == ["0"]
    predict(text, "--decimal ,")
    assert flags(separator=";") == ["1"]
    assert "--encoding cannot be used: 'nope'" in predict(text, "--encoding nope", 2).stderr


def test_an_error_spells_a_column_as_the_file_does(predict):
    said = predict("Amount..USD.,km,shop,noise\n1,90,web,0\n", status=2).stderr
    assert "It has 'Amount..USD.', 'km'" in said


def test_workbooks_parquet_and_gzip(predict, command, cards):
    with pd.ExcelWriter("new.xlsx") as book:
        cards[:5].to_excel(book, sheet_name="old", index=False)
        cards.to_excel(book, sheet_name="new", index=False)
    cards.to_parquet("new.parquet")
    expected = ((cards.fraud == "Yes") & (cards.amount > 10)).tolist()
    assert "Set --sheet" in command("predict model.json new.xlsx --out out.csv", 2).stderr
    for table in "new.xlsx --sheet new", "new.parquet":
        command(f"predict model.json {table} --out out.csv.gz")
        with gzip.open("out.csv.gz") as file:
            assert pd.read_csv(file).flag.tolist() == expected


def test_missing_columns_are_all_named(predict):
    assert "needs: 'amount', 'shop'" in predict("km,noise\n1,2\n", status=2).stderr


def test_an_unseen_category_is_scored_and_told_of(predict):
    said = predict(f"{HEADER}50,90,kiosk,0\n50,90,,0\n50,90,web,0\n").stderr
    assert "such as 'kiosk', in 1 of 3 rows" in said
    assert flags() == ["0", "0", "1"]


@pytest.mark.parametrize(("amount", "said"), [("", "is missing"), ("lots", "'lots'")])
def test_a_bad_amount_is_refused_by_line_and_nothing_is_lost(amount, said, predict):
    Path("out.csv").write_text("yesterday")
    refusal = predict(f"{HEADER}50,90,web,0\n\n{amount},90,web,0\n", status=2).stderr
    assert "new.csv, line 4, column 'amount'" in refusal
    assert said in refusal
    assert "`" not in refusal
    assert Path("out.csv").read_text() == "yesterday"
    assert not list(Path().glob(".*"))


def test_cost_columns_decide_and_are_required(predict, train, cards):
    cards.assign(loss=30.0).to_csv("cards.csv", index=False)
    train(cost="{model: matrix, fn: loss, fp: 5}")
    predict(f"loss,{HEADER}30,1,90,web,0\n-3,1,90,web,0\n")
    assert flags() == ["1", "0"]
    assert "needs: 'loss'" in predict(f"{HEADER}1,90,web,0\n", status=2).stderr
    assert "line 2, column 'loss'" in predict(f"loss,{HEADER},1,90,web,0\n", status=2).stderr


def test_a_table_that_has_a_score_keeps_it(predict):
    said = predict(f"Score,model_score,{HEADER}700,1,50,90,web,0\n").stderr
    assert "the model's is 'model_model_score'" in said
    assert rows()[0][-2:] == ["model_model_score", "flag"]
    assert rows()[1][:2] == ["700", "1"]


def test_a_header_alone(predict):
    predict(HEADER, "--reasons")
    assert Path("out.csv").read_text() == "amount,km,shop,noise,score,flag,reason\n"


@pytest.mark.parametrize("out", ["cards.csv", "link.csv", "model.json", "out.xlsx", "."])
def test_inputs_are_never_written_over(out, predict, command):
    Path("link.csv").symlink_to("cards.csv")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert "--out" in command(f"predict model.json cards.csv --out {out}", 2).stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_memory_does_not_grow_with_the_table(predict, cards, monkeypatch):
    monkeypatch.setattr(cells, "CHUNK_CELLS", 1400)
    monkeypatch.setattr(stream, "CELLS_A_BATCH", 1400)
    model, peaks = model_file.load(Path("model.json")), []
    for copies in 2, 10:
        pd.concat([cards.assign(note="x" * 5000)] * copies).to_csv("new.csv", index=False)
        tracemalloc.start()
        prediction.predict(model, Path("new.csv"), Path("out.csv"))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.5 * peaks[0]
    assert flags() == flags()[:400] * 10


def test_a_refund_is_never_flagged_and_is_counted(predict):
    said = predict(f"{HEADER}180,90,web,0\n-12.50,90,web,0\n(50),90,web,0\n", "--strict").stderr
    assert "negative in 2 rows" in said
    assert flags() == ["1", "0", "0"]


def test_a_column_that_the_model_never_uses_stops_nothing(predict):
    for text in "amount,km,shop\n50,90,web\n", f"{HEADER}50,90,web,lots\n":
        predict(text, "--strict")
        assert flags() == ["1"]


def test_strict_writes_nothing_for_a_broken_feed(predict, cards):
    blank = cards.assign(km=None).to_csv(index=False)
    assert "Warning: Column 'km' is blank in 400 of 400 rows" in predict(blank).stderr
    Path("out.csv").write_text("yesterday")
    assert "--strict" in predict(blank, "--strict", status=1).stderr
    assert Path("out.csv").read_text() == "yesterday"
    assert "Warning" not in predict(cards.to_csv(index=False), "--strict").stderr


def test_parquet_keeps_a_parquet_files_types(predict, command, cards, monkeypatch):
    monkeypatch.setattr(cells, "CHUNK_CELLS", 700)
    monkeypatch.setattr(stream, "CELLS_A_BATCH", 700)
    cards = cards.assign(seen=pd.Timestamp("2024-01-01", tz="UTC"), shop=cards.shop.str.upper())
    cards.to_parquet("new.parquet", row_group_size=150)
    command("predict model.json new.parquet --out out.parquet")
    out = pd.read_parquet("out.parquet")
    pd.testing.assert_frame_equal(out[cards.columns], cards)
    assert out.flag.tolist() == ((cards.fraud == "Yes") & (cards.amount > 10)).tolist()


@pytest.mark.parametrize("lines", ["", "007,$50,90,web,\n"])
def test_parquet_from_csv_has_the_models_numbers_and_other_text(lines, predict, command):
    Path("new.csv").write_text(f"id,{HEADER}{lines}")
    command("predict model.json new.csv --out out.parquet")
    out = pq.read_table("out.parquet").drop_columns("score")
    assert [str(kind) for kind in out.schema.types][:4] == ["string", "double", "double", "string"]
    row = {"id": "007", "amount": 50, "km": 90, "shop": "web", "noise": None, "flag": 1}
    assert out.to_pylist() == [row] * bool(lines)


def test_a_large_files_lines_pass_through_as_a_small_ones_cells(predict, monkeypatch):
    notes = [
        "=1+1",
        "-2+3",
        " +A1",
        "-5.5",
        "-1e-05",
        '"a,b"',
        '"@x,y"',
        "\u2003=1",
        "\tx",
        "é",
        "",
    ]
    text = f"note,{HEADER}" + "".join(f"{note},50,90,web,0\r\n" for note in notes * 3)
    predict(text)
    expected = rows()
    monkeypatch.setattr(compression, "PIECE", 1)
    predict(text.replace("é", '"é"'))
    assert rows() == expected
    assert '"é"' in Path("out.csv").read_text()


KILLED_WHILE_WRITING = """
import os, sys
from adacost_bench.base.destination import whole_file
from adacost_bench import cli
from adacost_bench.model.answers import AnswerStream

def findings(self):
    print(sorted({"sklearn", "scipy", "numba", "matplotlib"} & set(sys.modules)), flush=True)
    os._exit(9)

AnswerStream.findings = findings
cli.main("predict model.json cards.csv --out out.csv".split())
"""


def test_it_loads_no_heavy_library_and_a_kill_leaves_nothing(predict):
    before = set(Path().iterdir())
    done = subprocess.run([sys.executable, "-c", KILLED_WHILE_WRITING], capture_output=True)
    assert (done.returncode, done.stdout.strip()) == (9, b"[]")
    assert set(Path().iterdir()) == before


def test_what_a_killed_write_left_is_removed(predict):
    Path(".out.csv.123.partial").write_text("rows")
    predict(HEADER)
    assert not list(Path().glob(".*"))


def test_a_second_writer_leaves_the_first_ones_partial_file_alone(monkeypatch, tmp_path):
    out, copy, seen = tmp_path / "out.csv", shutil.copyfileobj, []

    def write(text):
        with whole_file(out) as file:
            file.write(text)

    def copy_while_another_starts(source, target):
        monkeypatch.setattr(shutil, "copyfileobj", copy)
        second.start()
        second.join(0.2)
        seen.append(Path(target.name).exists())
        copy(source, target)

    second = threading.Thread(target=write, args=[b"second"])
    monkeypatch.setattr(shutil, "copyfileobj", copy_while_another_starts)
    write(b"first")
    second.join()
    assert (seen, out.read_bytes()) == ([True], b"second")


def test_a_repeated_option_is_not_ignored_in_silence(predict):
    said = predict(HEADER, "--encoding cp1252 --encoding utf-8").stderr
    assert "--encoding is given 2 times" in said


def test_a_model_keeps_no_free_text(train, command, cards):
    notes = [f"called {row} times" for row in range(800)]
    pd.concat([cards] * 2).assign(note=notes).to_csv("cards.csv", index=False)
    train()
    assert "called" not in Path("model.json").read_text()
    cards.assign(note="new").to_csv("new.csv", index=False)
    command("predict model.json new.csv --out out.csv --strict")
    assert flags() == [str(int(it)) for it in (cards.fraud == "Yes") & (cards.amount > 10)]


@pytest.mark.parametrize("out", ["alerts.zip", "alerts.JSONL", "-", "cards.csv/alerts.csv"])
def test_an_output_that_could_not_be_what_its_name_says_is_refused(train, command, out):
    train()
    assert "Give --out" in command(f"predict model.json cards.csv --out {out}", 2).stderr
    assert not Path(out).exists()


def test_a_runs_predictions_never_replace_a_model(train, command):
    train()
    model = Path("model.json").rename("model").read_bytes()
    run = Path(__file__).parents[1] / "compat" / "folder-format-2"
    assert "is a model file" in command(f"predictions {run} --out model", 2).stderr
    assert Path("model").read_bytes() == model


def test_advice_in_python_names_no_config_key(train, cards):
    train()
    model = model_file.load("model.json")
    for call in model.predict, model.contributions:
        with pytest.raises(InputError, match=r"'far' is not a number.*pandas\.to_numeric"):
            call(cards.assign(km="far"))
    assert repr(model) == "<Model: cripper on cards>"


def test_a_shop_called_total_is_no_totals_row(train, cards, command):
    cards.replace({"web": "Total"}).to_csv("cards.csv", index=False)
    train()
    Path("new.csv").write_text(f"{HEADER}50,90,TOTAL,0\n")
    assert "1 row, 1 flagged" in command("predict model.json new.csv --out out.csv").stderr
