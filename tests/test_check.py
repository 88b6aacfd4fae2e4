from pathlib import Path

import pytest
from runner import toy

from adacost_bench.base.errors import InputError
from adacost_bench.check import compare
from adacost_bench.formatting.spreadsheet import write_csv
from adacost_bench.report.summary import summarise
from adacost_bench.store import open_run

RUN = open_run(Path(__file__).parent / "compat" / "folder-format-1")
HEADER = "dataset,setting,algorithm,pct_loss\n"  # flag-none loses 141 / 292, or 48.2877%.


@pytest.fixture
def check(tmp_path):
    def check(text, **options):
        (tmp_path / "expected.csv").write_text(text, "utf-8", newline="")
        return compare(RUN, tmp_path / "expected.csv", **options)

    return check


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "wpbc,3,flag-none,48.29\n",
        HEADER + "wpbc,3.0,flag-none,48.288%\n\n,,,\n",
        "\ufeffdataset;setting;algorithm;pct_loss\r\nwpbc;3,0;flag-none;48,288\r\n",
        "Expected\n\nAlgorithm\t PCT_LOSS\tsetting\tdataset\tnote\nFlag-None \t48.3\t3\tWPBC\tx\n",
    ],
)
def test_a_summary_as_people_save_it(check, text):
    comparison = check(text)
    assert (comparison.passed, comparison.rows) == (True, 1)


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("wpbc,3,flag-none,48.34", "%loss is 48.28767123, and should be 48.34"),
        ("wpbc,3,flag-none,48.23", "should be 48.23"),
        ("wpbc,3,flag-none,", "should be empty"),
        ("wpbc,4,flag-none,48.29", "flag-none on wpbc at 4: the run has no such result"),
        ("wpbc,,flag-none,48.29", "no such result"),
        ("crx,3,flag-none,48.29", "no such result"),
    ],
)
def test_a_row_that_fails(check, row, words):
    comparison = check(f"{HEADER}wpbc,3,flag-none,48.29\n{row}\n")
    assert (comparison.passed, len(comparison.faults)) == (False, 1)
    assert words in str(comparison)
    assert "1 of 2 rows agree within 0.05 points" in str(comparison)


def test_the_tolerance(check):
    text = HEADER + "wpbc,3,flag-none,49\n"
    assert check(text, tolerance=0.72).passed
    assert not check(text, tolerance=0.71).passed
    for wrong in (-1, float("nan"), float("inf")):
        with pytest.raises(InputError, match="tolerance"):
            check(text, tolerance=wrong)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "no rows"),
        (HEADER, "no rows"),
        ("dataset,setting,algorithm,loss\nwpbc,3,flag-none,141\n", "pct_loss"),
        (HEADER + "wpbc,3,flag-none,high\n", "line 2: pct_loss is 'high'"),
    ],
)
def test_a_file_that_checks_nothing_is_refused(check, text, words):
    with pytest.raises(InputError, match=words):
        check(text)


@pytest.mark.parametrize(
    "cost", [{"model": "ratio", "ratio": 1 / 3}, {"model": "matrix", "fn": 0, "fp": 0}]
)
def test_a_run_agrees_exactly_with_its_own_summary(tmp_path, cost):
    labels = ["=1+1", "NA", "a, b", "Total", "total"]
    algorithms = [{"name": "flag-all", "label": label} for label in labels]
    run = toy.run(tmp_path, algorithms=algorithms, cost=cost).run
    write_csv(tmp_path / "summary.csv", summarise(run))
    comparison = compare(run, tmp_path / "summary.csv", tolerance=0)
    assert (comparison.passed, comparison.rows) == (True, 5)
