"""The answers for single rows: what is stored, how large it is, and `predictions`."""

from dataclasses import fields, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from metrics.given_scores import payments, scored
from report.made_up_runs import stored_run

from adacost_bench.base.errors import InputError
from adacost_bench.cli.predictions import predictions
from adacost_bench.costs import FraudCost, MatrixCost, SquaredError
from adacost_bench.report.summary import summarise
from adacost_bench.store import Folder, open_run
from adacost_bench.store.answers import from_bytes, to_bytes

COMPAT = Path(__file__).parents[1] / "compat"
ROWS, CHANCE = payments(days=5, weights=np.random.default_rng(0).uniform(1, 1e6, 300))
KEY = f"{0:032x}"


@pytest.fixture
def folder(tmp_path):
    stored_run(tmp_path / "out", [("a", "x", [scored(ROWS, CHANCE)])])
    return Folder(tmp_path / "out")


def bytes_in(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def archive_in(folder):
    (path,) = folder.path.rglob("*.zip")
    return path


def test_answers_come_back_in_single_precision():
    answers = scored(ROWS, CHANCE, places=np.random.default_rng(0).permutation(10**6)[:300]).answers
    back = from_bytes(to_bytes(answers))
    for name in (field.name for field in fields(answers)):
        ours, stored = np.asarray(getattr(answers, name)), np.asarray(getattr(back, name))
        assert stored.dtype == ours.dtype, name
        if ours.dtype.kind == "f":
            np.testing.assert_allclose(stored, ours, rtol=1e-3 if name == "weights" else 1e-7)
        else:
            np.testing.assert_array_equal(stored, ours)


@pytest.mark.parametrize("weighted", [False, True])
def test_a_row_takes_under_10_bytes_even_with_a_day_and_costs_of_its_own(weighted, tmp_path):
    rng, count = np.random.default_rng(0), 5000
    costs = pd.DataFrame({"fn": rng.lognormal(3, 1, count), "fp": rng.lognormal(2, 1, count)})
    weights = rng.uniform(1, 50, count) if weighted else None
    rows, chance = payments(count, days=30, cost_columns=costs, weights=weights)
    places = np.sort(rng.choice(10 * count, count, replace=False))
    result = scored(rows, chance, cost_model=MatrixCost("fn", "fp"), places=places)
    stored_run(tmp_path, [("a", "x", [result])], "matrix")
    assert bytes_in(tmp_path) < 10 * count


def test_a_row_of_a_regression_takes_under_8_bytes(tmp_path):
    target, error = np.random.default_rng(0).normal(size=(2, 5000))
    rows, _ = payments(5000, y=target)
    result = scored(rows, target + error, False, SquaredError(), policy=None)
    stored_run(tmp_path, [("a", "x", [result])], "squared-error")
    assert bytes_in(tmp_path) < 8 * 5000


def test_results_are_matched_to_settings_by_value(folder):
    folder.save_results(KEY, [scored(ROWS, CHANCE, cost_model=FraudCost(it)) for it in (5, 90)])
    manifest = folder.manifest()
    folder.save_manifest(replace(manifest, jobs=[replace(manifest.jobs[0], settings=[90, 5])]))
    run = open_run(folder.path)
    assert run.table["setting"].tolist() == [90, 5]
    flags = [answers.flags.sum() for cell in run.readers for _, answers in run.answers(cell)]
    assert flags == [(CHANCE * ROWS.X["amount"] > overhead).sum() for overhead in (90, 5)]


def test_a_job_whose_answers_are_gone_or_cut_short_is_not_done(folder, caplog):
    archive = archive_in(folder)
    archive.write_bytes(archive.read_bytes()[:-1])
    assert folder.results(KEY) is None
    assert f"{archive} is damaged" in caplog.text
    archive.unlink()
    assert folder.results(KEY) is None


def test_answers_that_are_altered_under_an_open_run_are_named_when_they_are_read(folder):
    run = open_run(folder.path)
    content = bytearray(archive_in(folder).read_bytes())
    content[500] ^= 1
    archive_in(folder).write_bytes(content)
    with pytest.raises(InputError, match=r"\.zip: It is damaged.*Delete it"):
        list(run.answers(("a", 10, "x")))


def test_a_job_is_copied_with_its_answers_and_cleared_with_them(folder, tmp_path):
    other = Folder(tmp_path / "other")
    with other.writing():
        assert (other.copy_job(KEY, folder), other.copy_job("absent", folder)) == (True, False)
    assert other.results(KEY) == folder.results(KEY)
    assert len(other.job(KEY).answers(10).scores) == 300
    other.clear()
    assert not list(other.path.rglob(f"{KEY}*"))


def write(folder, out):
    CliRunner().invoke(predictions, [str(folder), "--out", str(out)], catch_exceptions=False)


@pytest.mark.parametrize(("name", "read"), [("p.csv", pd.read_csv), ("p.parquet", pd.read_parquet)])
def test_predictions(name, read, tmp_path):
    halves = [np.arange(start, 300, 2) for start in (0, 1)]
    stored_run(
        tmp_path, [("a", "x", [scored(ROWS.take(it), CHANCE[it], places=it) for it in halves])]
    )
    write(tmp_path, tmp_path / name)
    table = read(tmp_path / name).sort_values("row")
    assert " ".join(table) == "dataset setting algorithm split row target score flag"
    assert table.iloc[1, :5].tolist() == ["a", 10, "x", "fold 2", 1]
    np.testing.assert_array_equal(table["target"], ROWS.y)
    np.testing.assert_allclose(table["score"], CHANCE, rtol=1e-7)
    np.testing.assert_array_equal(table["flag"], CHANCE * ROWS.X["amount"] > 10)


def test_predictions_of_numbers_have_no_flag_and_labels_stay_text(tmp_path):
    rows, _ = payments(1, y=np.array([72.3]))
    result = scored(rows, [70.5], False, SquaredError(), policy=None)
    stored_run(tmp_path, [("a", "=x()", [result])], "squared-error")
    write(tmp_path, tmp_path / "p.csv")
    assert (tmp_path / "p.csv").read_text().splitlines()[1] == "a,,'=x(),fold 1,0,72.3,70.5,"


def test_the_sample_of_format_2_gives_its_predictions(tmp_path):
    write(COMPAT / "folder-format-2", tmp_path / "p.csv")
    expected = pd.read_csv(COMPAT / "folder-format-2" / "every-20th-prediction.csv")
    written = pd.read_csv(tmp_path / "p.csv").iloc[::20].reset_index(drop=True)
    pd.testing.assert_frame_equal(written, expected)


@pytest.mark.parametrize("folder", sorted(COMPAT.glob("folder-format-[2-9]")), ids=lambda f: f.name)
def test_a_sample_folder_gives_its_summary(folder):
    expected = pd.read_csv(folder / "summary.csv")
    assert summarise(open_run(folder))["loss"].tolist() == pytest.approx(expected["loss"].tolist())


def test_format_1_has_no_predictions(tmp_path):
    with pytest.raises(InputError, match=r"format 1.*Run its config again"):
        write(COMPAT / "folder-format-1", tmp_path / "p.csv")
    assert not list(tmp_path.iterdir())


def test_format_1_learns_its_cost_model_and_its_kind_of_split():
    (info,) = open_run(COMPAT / "folder-format-1-fraud").datasets.values()
    assert (info.cost_model, info.split_kind, info.warnings) == ("fraud", "month-pairs", ())
