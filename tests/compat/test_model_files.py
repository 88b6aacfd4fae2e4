"""Every stored sample opens, and gives the answers of the release that wrote it.

Never write a sample again: a new format gets samples of its own.
"""

from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

from adacost_bench import cli, model_file

FOLDER = Path(__file__).parent / "models"
SAMPLES = sorted(FOLDER.glob("format-*/*.json"))
each_sample = pytest.mark.parametrize(
    "sample", SAMPLES, ids=lambda it: f"{it.parent.name}/{it.stem}"
)


def rows_for(sample):
    return FOLDER / ("first-rows.csv" if sample.stem.startswith("first-") else "rows.csv")


def assert_same_answers(found, sample):
    expected = pd.read_csv(sample.with_suffix(".csv"))
    found = found[list(expected)].astype(expected.dtypes)
    pd.testing.assert_frame_equal(found, expected, rtol=1e-10, atol=1e-300)


def command(*words):
    result = CliRunner().invoke(cli.main, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@each_sample
def test_the_command_gives_the_stored_answers(sample, tmp_path):
    command("predict", sample, rows_for(sample), "--out", tmp_path / "out.csv")
    assert_same_answers(pd.read_csv(tmp_path / "out.csv"), sample)


@each_sample
def test_answers_gives_the_stored_answers(sample):
    rows = pd.read_csv(rows_for(sample), dtype={"abroad": str})
    assert_same_answers(pd.DataFrame(model_file.load(sample).answers(rows)), sample)


@each_sample
def test_it_is_explained(sample):
    assert "trained on" in command("explain", sample)
