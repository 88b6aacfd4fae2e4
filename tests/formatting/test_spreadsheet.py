import csv

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from adacost_bench.formatting.spreadsheet import original_text, safe_text, write_csv


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t1", "\r1", "-e1"])
def test_a_formula_is_guarded(text):
    assert safe_text(text) == f"'{text}"


@pytest.mark.parametrize(
    "text", ["-5", "+3.5", "-1e-3", "-1,234.50", "-$12", "-5,00 €", "-7%", "-", "-inf", "a=b", "'x"]
)
def test_numbers_and_ordinary_text_are_untouched(text):
    assert safe_text(text) == text


@given(st.text("'=+-@\t 1e.a", max_size=6))
def test_the_guard_can_be_undone(text):
    assert original_text(safe_text(text)) == text


@pytest.mark.parametrize("dtype", ["str", "object", "category"])
def test_a_file_has_safe_text_and_plain_numbers(tmp_path, dtype):
    texts = pd.Series(["=x", None, 'a,"b"\nc', "d\r=e"], dtype=dtype)
    write_csv(tmp_path / "t.csv", pd.DataFrame({"@": texts, "n": [-2.0, 1 / 3, None, 0.1 + 0.2]}))
    with (tmp_path / "t.csv").open(encoding="utf-8", newline="") as file:
        assert list(csv.reader(file)) == [
            ["'@", "n"],
            ["'=x", "-2"],
            ["", "0.3333333333"],
            ['a,"b"\nc', ""],
            ["d\r=e", "0.3"],
        ]
