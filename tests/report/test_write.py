import re
import subprocess
import sys
from dataclasses import replace

import pandas as pd
import pytest
from report.made_up_runs import PAPER, info, random_run, result, run_of

from adacost_bench import report
from adacost_bench.formatting import style

NAME = "=<b>$a_b$ 卡"
FULL = random_run(
    PAPER | {"<script>": 1},
    datasets=[NAME, "b"],
    infos=[info(NAME, split="3 pairs of months", synthetic=True, caveat="Dates are invented.")],
    missing=["dis was not found."],
    config={"name": "</pre>", "ratio": (2, 3)},
)


def without(run, query):
    return replace(run, table=run.table.query(f"not ({query})"))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("report")
    assert sorted(report.write(FULL, path)) == sorted(path.iterdir())
    return path


def test_a_full_run_has_every_file(folder):
    assert {path.name for path in folder.iterdir()} == set(report.FILES)


def test_the_summary_file(folder):
    header, first, *_ = (folder / "summary.csv").read_text(encoding="utf-8").splitlines()
    assert header.startswith("dataset,setting,algorithm,pct_loss,loss,savings,flagged,")
    assert "cpu" not in header
    assert first.startswith(f"'{NAME},2,cripper,")


def test_every_file_says_what_it_rests_on(folder):
    for path in folder.glob("*.csv"):
        assert pd.read_csv(path)["synthetic"].any(), path.name
    for path in [*folder.glob("*.md"), *folder.glob("*.tex"), folder / "report.html"]:
        for note in ("Synthetic data", "Dates are invented.", "dis was not found."):
            assert note in path.read_text(encoding="utf-8"), path.name


def test_the_page_is_offline_escaped_and_opens_with_the_answer(folder):
    page = (folder / "report.html").read_text(encoding="utf-8")
    assert all(link.startswith(("data:", "#")) for link in re.findall('(?:src|href)="(.*?)"', page))
    assert page.count("<img") == 6
    assert "<script" not in page
    assert "&lt;script&gt;" in page
    assert page.count("</pre>") == 1
    assert page.index("lost least") < page.index("<table")


def test_equal_runs_give_equal_bytes_whatever_their_timings(folder, tmp_path):
    slower = replace(FULL, table=FULL.table.assign(cpu_seconds=9.0))
    again = report.write(slower, tmp_path)
    changed = {p.name for p in again if p.read_bytes() != (folder / p.name).read_bytes()}
    assert changed == {"splits.csv", "report.html"}


def test_only_the_reports_own_files_are_removed(tmp_path):
    others = {"notes.md", "mine.png", "manifest.json"}
    for name in [*report.FILES, *others]:
        (tmp_path / name).write_text("old")
    written = {path.name for path in report.write(run_of([]), tmp_path)}
    assert {path.name for path in tmp_path.iterdir()} == written | others
    assert "loss-ratio.png" not in written
    report.clear(tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == others


SMALL = random_run({"cripper": 1, "adacost": 3})
ZEROS = [(name, label, [result([0, 0])] * 2) for name in "ab" for label in "xy"]
ODD_RUNS = {
    "no rows": (replace(SMALL, table=SMALL.table[:0]), "There are no results."),
    "no columns": (run_of([]), "There are no results."),
    "one algorithm": (random_run({"x": 1}, ["a"], [2]), "x ran alone"),
    "one split": (random_run(datasets=["a"], splits=1), "With one split"),
    "no setting": (random_run(datasets=["a"], settings=[None], cost_model="matrix"), "cost matrix"),
    "regression": (
        random_run({"x": 4, "y": 9}, ["a"], [None], cost_model="squared-error"),
        "training mean",
    ),
    "only trivial": (random_run({"flag-none": 1, "flag-all": 1}, ["a"]), "flag-all"),
    "no subject": (without(SMALL, "algorithm == 'adacost'"), "n/a"),
    "a missing cell": (without(SMALL, "algorithm == 'adacost' and setting == 3"), "n/a"),
    "no full mean": (without(SMALL, "(algorithm == 'adacost') == (setting == 3)"), "n/a"),
    "nothing shared": (without(SMALL, "(algorithm == 'adacost') == (dataset == 'a')"), "n/a"),
    "nothing lost": (run_of(ZEROS), "tied"),
    "nothing to lose": (replace(SMALL, table=SMALL.table.assign(reference_excess=0)), "No %loss"),
}


@pytest.mark.parametrize(("run", "expected"), ODD_RUNS.values(), ids=ODD_RUNS)
def test_odd_runs(run, expected, tmp_path, monkeypatch):
    # Laying a figure out meets the same faults as saving it twice, in a third of the time.
    monkeypatch.setattr(style, "save", lambda figure, _: figure.draw_without_rendering() or [])
    report.write(run, tmp_path)
    page = re.sub(r'src=".*?"', "", (tmp_path / "report.html").read_text(encoding="utf-8"))
    for text in (report.terminal(run, bold=False), page):
        assert expected in " ".join(text.split())
        assert not re.search(r"\b(nan|inf|None)\b", text)
    assert "pct_loss" in pd.read_csv(tmp_path / "summary.csv")


def test_importing_loads_no_plotting():
    code = "import sys, adacost_bench.report.summary; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_page_says_what_auto_chose(tmp_path):
    report.write(run_of([("a", "auto", [result(1, choice="a blend of <two>")])]), tmp_path)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "a blend of &lt;two&gt;" in page.partition('id="choices"')[2]
