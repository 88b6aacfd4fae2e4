import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from metrics.given_scores import payments, scored
from report.made_up_runs import PAPER, info, random_run, result, run_of, scored_run

from adacost_bench import report
from adacost_bench.formatting import style
from adacost_bench.report import figures, publish
from adacost_bench.store import Folder

NAME = "=<b>$a_b$ 卡"
CAVEATS = {"synthetic": True, "caveat": "Dates are invented.", "warnings": ("Row <7> repeats.",)}


def full_run():
    """Made-up rounds for the paper's figures, beside algorithms with answers for each row."""
    infos = [info(NAME, split_kind="month-pairs", cost_model="fraud", **CAVEATS)]
    rounds = random_run(PAPER | {"<script>": 1}, [NAME, "b"], [10], cost_model="fraud", infos=infos)
    rows = scored_run([NAME, "b"])
    settings = random_run({"cripper": 1}, ["c"], [10, 20], cost_model="fraud")
    return replace(
        rounds,
        datasets=rounds.datasets | settings.datasets,
        algorithms=rounds.algorithms | rows.algorithms,
        table=pd.concat([rounds.table, rows.table, settings.table]),
        readers=rows.readers,
        missing=["dis was not found."],
        config={"name": "</pre>", "ratio": (2, 3), "budget": {"flags": 5, "per": "day"}},
        cost_blind=["blunt"],
        policies={"sharp": "It flags <wisely>."},
    )


FULL = full_run()


def files_in(folder):
    return sorted(filter(Path.is_file, folder.rglob("*")))


def without(run, query):
    return replace(run, table=run.table.query(f"not ({query})"))


@pytest.fixture(scope="module")
def folder(tmp_path_factory, real_figures):
    path = tmp_path_factory.mktemp("report")
    assert sorted(report.write(FULL, path)) == files_in(path)
    return path


def names_in(folder):
    return {path.relative_to(folder).as_posix() for path in files_in(folder)}


def test_a_full_run_has_every_file_but_those_of_keys_that_it_lacks(folder):
    lacking = {"actions", "action-map", "confusion", "budgets", "segments", "overrides"}
    assert names_in(folder) == {name for name in report.FILES if Path(name).stem not in lacking}


def test_the_summary_file(folder):
    header, first, *_ = (folder / "summary.csv").read_text(encoding="utf-8").splitlines()
    assert header.startswith("dataset,setting,algorithm,pct_loss,loss,savings,flagged,")
    assert "cpu" not in header
    assert first.startswith(f"'{NAME},10,cripper,")


def test_every_file_says_what_it_rests_on(folder):
    for path in folder.glob("*.csv"):
        assert pd.read_csv(path)["synthetic"].any(), path.name
    for path in [*folder.rglob("*.md"), *folder.rglob("*.tex"), folder / "report.html"]:
        for note in ("Synthetic data", "Dates are invented.", "dis was not found.", "Cost-blind"):
            assert note in path.read_text(encoding="utf-8"), path.name


def test_the_page_gives_each_note_once(folder):
    page = (folder / "report.html").read_text(encoding="utf-8")
    for note in ("Synthetic data", "Dates are invented.", "dis was not found.", "Cost-blind"):
        assert page.count(note) == 1
    notes = re.findall('<p class="note">(.*?)</p>', page)
    assert len(notes) == len(set(notes))


def test_the_page_links_to_every_other_file(folder):
    links = re.findall('<a href="(.*?)"', (folder / "report.html").read_text(encoding="utf-8"))
    assert sorted([*links, "report.html"]) == sorted(names_in(folder))


def test_a_run_prints_its_table_and_its_answer_and_no_notes():
    title, table, answer = report.terminal(scored_run(), bold=False).split("\n\n")
    assert title.startswith("Leaderboard")
    assert table.endswith("---")
    assert answer.startswith("cards, overhead 10: sharp lost least")


def test_the_page_is_offline_escaped_and_opens_with_the_answer(folder):
    page = (folder / "report.html").read_text(encoding="utf-8")
    links = re.findall('(?:src|href)="(.*?)"', page)
    assert all(link.startswith("data:") or link in report.FILES for link in links)
    assert page.count("<img") == 13
    assert "<script" not in page
    assert "&lt;script&gt;" in page
    assert page.count("</pre>") == 1
    assert page.index("lost least") < page.index("Behind") < page.index("<details")
    assert page.index("<details") < page.index("<img")
    assert "Row &lt;7&gt; repeats." in page
    assert "It flags &lt;wisely&gt;." in page


def test_equal_runs_give_equal_bytes_whatever_their_timings(folder, tmp_path, monkeypatch):
    # All figures are saved in the same way, and this kind alone draws random numbers.
    monkeypatch.setattr(figures, "PAINTERS", {"loss-ratio": figures.PAINTERS["loss-ratio"]})
    slower = replace(FULL, table=FULL.table.assign(cpu_seconds=9.0))
    again = report.write(slower, tmp_path)
    changed = {
        path.name
        for path in again
        if path.read_bytes() != (folder / path.relative_to(tmp_path)).read_bytes()
    }
    assert changed == {"splits.csv", "report.html", "leaderboard.md", "leaderboard.tex"}


def test_only_the_reports_own_files_are_removed(tmp_path):
    others = {"notes.md", "mine.png", "manifest.json"}
    (tmp_path / "spread").mkdir()
    for name in [*report.FILES, *others]:
        (tmp_path / name).write_text("old")
    written = {path.name for path in report.write(run_of([]), tmp_path)}
    assert {path.name for path in tmp_path.iterdir()} == written | others
    assert "loss-ratio.png" not in written
    report.clear(tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == others


SMALL = random_run({"adaboost": 1, "adacost": 3})
ZEROS = [(name, label, [result([0, 0])] * 2) for name in "ab" for label in "xy"]
ROWS, CHANCE = payments(days=1)
CLEAN = replace(ROWS, y=ROWS.y & False)
ONE_DAY = info("a", split_kind="test-file")
ODD_RUNS = {
    "no rows": (replace(SMALL, table=SMALL.table[:0]), "There are no results."),
    "no columns": (run_of([]), "There are no results."),
    "one algorithm": (random_run({"x": 1}, ["a"], [2]), "x ran alone"),
    "one split": (random_run(datasets=["a"], splits=1), "With one split"),
    "no setting": (random_run({"x": 1}, ["a"], [None], cost_model="matrix"), "cost matrix"),
    "no flags": (run_of([("a", "x", [scored(ROWS, 0 * CHANCE)])], "fraud", [ONE_DAY]), "saves 0 a"),
    "no positives": (run_of([("a", "x", [scored(CLEAN, CHANCE)])], "fraud", [ONE_DAY]), "x ran"),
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
    assert expected in " ".join(page.split())
    for text in (report.terminal(run, bold=False), page):
        assert not re.search(r"\b(nan|inf|None)\b", text)
    assert "pct_loss" in pd.read_csv(tmp_path / "summary.csv")


def test_importing_loads_no_plotting():
    code = "import sys, adacost_bench.report.summary; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_page_says_what_auto_chose(tmp_path, monkeypatch):
    monkeypatch.setattr(figures, "PAINTERS", {})
    report.write(run_of([("a", "auto", [result(1, choice="a blend of <two>")])]), tmp_path)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "a blend of &lt;two&gt;" in page.partition('id="choices"')[2]


def test_an_edit_in_a_subfolder_makes_a_published_report_out_of_date(tmp_path, monkeypatch):
    source = tmp_path / "package" / "report" / "figures" / "new.py"
    source.parent.mkdir(parents=True)
    source.write_text("SIZE = 1")
    monkeypatch.setattr(publish, "_PACKAGE", tmp_path / "package")
    folder, run = Folder(tmp_path / "out"), run_of([])
    with folder.writing():
        publish.publish(run, folder)
    assert publish.is_published(run, folder)
    source.write_text("SIZE = 2")
    assert not publish.is_published(run, folder)
