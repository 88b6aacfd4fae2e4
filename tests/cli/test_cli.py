import logging
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from runner import toy

from adacost_bench.datasets.download import DataUnavailable
from adacost_bench.datasets.uci import Dis
from adacost_bench.runner import notes
from adacost_bench.store import open_run

SAMPLE = Path(__file__).parents[1] / "compat" / "folder-format-1"


def test_run_report_and_check(invoke, tmp_path):
    result = invoke("run", toy.write_config(tmp_path), "--jobs", 1)
    assert result.exit_code == 0
    assert "toy" in result.stdout
    assert "6/6 jobs" in result.stderr
    assert "jobs" not in result.stdout
    out = tmp_path / "results" / "toy"
    summary = (out / "summary.csv").read_bytes()
    (tmp_path / "expected.csv").write_bytes(summary)
    for gone in (tmp_path / "cards.csv", tmp_path / "toy.yaml", out / "summary.csv"):
        gone.unlink()
    assert invoke("report", out).stdout == result.stdout
    assert (out / "summary.csv").read_bytes() == summary
    assert (out / "report.html").is_file()
    assert invoke("check", out, "--against", "expected.csv").exit_code == 0
    assert invoke("check", SAMPLE, "--against", "expected.csv").exit_code == 1


@pytest.mark.usefixtures("short_report")
def test_the_resolved_config_runs_and_finds_nothing_to_do(invoke, tmp_path):
    invoke("run", toy.write_config(tmp_path).name, "--jobs", 1)
    again = invoke("run", "results/toy/resolved-config.yaml")
    assert again.exit_code == 0
    assert "0 of 6 jobs to run" in again.stderr
    assert "numpy " in (tmp_path / "results" / "toy" / "versions.txt").read_text()


def test_a_dry_run_counts_and_writes_nothing(invoke, tmp_path):
    result = invoke("run", toy.write_config(tmp_path), "--dry-run")
    assert (result.exit_code, (tmp_path / "results").exists()) == (0, False)
    assert "6 jobs, of which 6 to run and 0 done" in result.stdout
    toy.run(tmp_path)
    assert "0 to run" in invoke("run", "toy.yaml", "--dry-run", "--out", "out").stdout
    assert "6 to run" in invoke("run", "toy.yaml", "--dry-run", "--out", "out", "--fresh").stdout
    assert len(toy.job_files(tmp_path / "out")) == 6


@pytest.mark.parametrize(
    "words",
    [
        ["run", "absent"],
        ["run", "."],
        ["run", "toy.yaml", "--jobs", "0"],
        ["run", "toy.yaml", "--out", "cards.csv"],
        ["report", "absent"],
        ["report", "cards.csv"],
        ["check", ".", "--against", "cards.csv"],
        ["check", SAMPLE, "--against", "absent.csv"],
        ["init", "absent.csv", "--target", "fraud"],
    ],
)
def test_bad_input_exits_with_2_and_makes_nothing(invoke, tmp_path, words):
    toy.write_config(tmp_path)
    result = invoke(*words)
    assert (result.exit_code, result.stdout) == (2, "")
    assert "Error: " in result.stderr
    assert {path.name for path in tmp_path.iterdir()} == {"toy.yaml", "cards.csv"}


@pytest.mark.usefixtures("short_report")
def test_a_run_in_which_every_job_fails(invoke, tmp_path, orders):
    (orders / "fail").touch()
    result = invoke("run", toy.write_config(tmp_path, algorithms=toy.entry(orders)), "--jobs", 1)
    assert result.exit_code == 1
    assert "toy on cards, ratio 2, fold 1" in result.stderr
    assert "Traceback" not in result.stderr
    assert invoke("check", "results/toy", "--against", SAMPLE / "summary.csv").exit_code == 1


@pytest.mark.usefixtures("short_report")
def test_a_set_that_is_not_at_hand_stops_no_other(invoke, tmp_path, monkeypatch):
    def offline(*arguments, **named):
        raise DataUnavailable("There is no dis.data.", "Save it here.", "dis")

    monkeypatch.setattr(Dis, "load", offline)
    path = toy.write_config(tmp_path, datasets=["dis", toy.CARDS])
    assert invoke("run", path, "--dry-run").exit_code == 1
    result = invoke("run", path, "--jobs", 1)
    assert result.exit_code == 1
    assert "Save it here." in result.stderr
    assert "cards,5,toy" in (tmp_path / "results" / "toy" / "summary.csv").read_text()


def test_a_run_tells_of_skipped_rounds_and_leaves_choices_to_the_report(caplog):
    run = open_run(SAMPLE)
    caplog.set_level(logging.INFO)
    notes.tell_of_fits(replace(run, table=run.table.assign(skipped_rounds=0)))
    assert not caplog.text
    table = run.table.assign(skipped_rounds=[2, 2, 1, 1, 0, 0], choice=[""] * 4 + ["this"] * 2)
    notes.tell_of_fits(replace(run, table=table))
    assert "adacost on wpbc skipped every round in 1 of 2 fits" in caplog.text
    assert "chose" not in caplog.text


def test_init_writes_a_config_that_runs(invoke, tmp_path):
    toy.write_config(tmp_path)
    assert invoke("init", "cards.csv", "--target", "fraud").exit_code == 0
    assert invoke("run", "cards.yaml", "--dry-run").exit_code == 0
    assert invoke("init", "cards.csv", "--target", "fraud").exit_code == 2


def test_list(invoke):
    listed = invoke("list").stdout
    assert all(word in listed for word in ("hypothyroid", "min-risk", "Configs:"))


@pytest.mark.parametrize(
    ("words", "unwanted"),
    [
        (["run", "--help"], {"numpy", "pydantic"}),
        (["check", SAMPLE, "--against", SAMPLE / "summary.csv"], {"numba", "matplotlib"}),
    ],
)
def test_a_command_loads_only_what_it_needs(words, unwanted):
    python = [sys.executable, "-X", "importtime", "-m", "adacost_bench"]
    trace = subprocess.run([*python, *words], capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in trace.splitlines()}
    assert "click" in loaded
    assert not loaded & unwanted


def test_init_says_to_quote_a_pattern_that_the_shell_expanded(invoke):
    assert "in quotation marks" in invoke("init", "a.dat", "b.dat").stderr
