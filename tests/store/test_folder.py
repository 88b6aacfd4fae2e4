"""The result folder: whose files are whose, the lock, a full disk and the stored format."""

import errno
import os
import shutil
from pathlib import Path

import pytest
from runner import toy

from adacost_bench import report
from adacost_bench.base.errors import InputError
from adacost_bench.report.publish import republish
from adacost_bench.report.summary import summarise
from adacost_bench.store import Folder, open_run, records

pytestmark = pytest.mark.usefixtures("short_report")

SAMPLE = Path(__file__).parents[1] / "compat" / "folder-format-1"


def visible(folder):
    files = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {file.as_posix() for file in files if file.parts[0] != "adacost-store"}


OURS = {"summary.csv", "toy.md", "resolved-config.yaml", "versions.txt"}


def test_removed_and_reordered_algorithms_leave_no_stale_rows_or_files(tmp_path):
    toy.run(tmp_path, report=True, algorithms=[toy.entry(), "flag-none", "flag-all"])
    again = toy.run(tmp_path, report=True, algorithms=["flag-all", toy.entry()])
    assert again.ran == 0
    assert summarise(again.run)["algorithm"].tolist() == ["flag-all", "toy"] * 2
    assert "flag-none" not in (tmp_path / "out" / "summary.csv").read_text()
    assert visible(tmp_path / "out") == OURS | {"flag-all.md"}


def test_a_report_is_written_again_only_if_it_is_out_of_date(tmp_path):
    summary = tmp_path / "out" / "summary.csv"
    toy.run(tmp_path, report=True)
    os.utime(summary, (0, 0))
    toy.run(tmp_path, report=True)
    assert summary.stat().st_mtime == 0
    (tmp_path / "out" / "toy.md").unlink()
    toy.run(tmp_path, report=True)
    assert visible(tmp_path / "out") == OURS
    renamed = {"algorithms": toy.entry(label="renamed")}
    toy.run(tmp_path, report=False, **renamed)
    toy.run(tmp_path, report=True, **renamed)
    assert "renamed" in summary.read_text()


def test_fresh_removes_only_ours(tmp_path):
    out = tmp_path / "out"
    toy.run(tmp_path, report=True, algorithms=["flag-all", "flag-none"])
    theirs = ["notes.txt", "table.md", "flag-all.md", "adacost-store/jobs/mine.json"]
    for name in theirs:
        (out / name).write_text("mine")
    toy.run(tmp_path, report=True)
    assert toy.run(tmp_path, report=True, fresh=True).ran == 6
    assert [(out / name).read_text() for name in theirs] == ["mine"] * 4
    assert len(toy.job_files(out)) == 6 + 1


def test_a_file_in_the_way_is_moved_aside_with_a_note(tmp_path, caplog):
    out = tmp_path / "out"
    out.mkdir()
    for number in (1, 2):
        (out / "summary.csv").write_text(f"mine {number}")
        toy.run(tmp_path, report=True)
        assert (out / f"replaced-{number}" / "summary.csv").read_text() == f"mine {number}"
        assert f"replaced-{number}" in caplog.text
    assert (out / "summary.csv").read_text().startswith("dataset,")


def test_committed_tables_with_no_store_are_taken_up(tmp_path):
    toy.run(tmp_path, report=True)
    shutil.rmtree(tmp_path / "out" / "adacost-store")
    assert toy.run(tmp_path, report=True).ran == 6
    assert visible(tmp_path / "out") == OURS


def test_fresh_with_a_wrong_config_removes_nothing(tmp_path):
    toy.run(tmp_path)
    with pytest.raises(InputError):
        toy.run(tmp_path, fresh=True, datasets=toy.CARDS | {"target": "absent"})
    assert len(toy.job_files(tmp_path / "out")) == 6


def test_a_second_run_on_a_folder_is_refused(tmp_path):
    toy.run(tmp_path)
    with Folder(tmp_path / "out").writing(), pytest.raises(InputError, match="Another run"):
        toy.run(tmp_path, fresh=True)
    assert toy.run(tmp_path).ran == 0


def no_space(*arguments):
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def test_a_disk_that_fills_up_loses_no_finished_job(tmp_path, monkeypatch):
    write = records.write_text
    with monkeypatch.context() as patch:
        patch.setattr(
            records,
            "write_text",
            lambda *it: (no_space if len(toy.job_files(tmp_path / "out")) == 2 else write)(*it),
        )
        with pytest.raises(InputError, match=r"No space left on device.*Finished jobs are kept"):
            toy.run(tmp_path)
    again = toy.run(tmp_path)
    assert (again.ran, toy.numbers(again)) == (4, toy.numbers(toy.run(tmp_path, "clean")))


def test_a_report_that_cannot_be_written_leaves_the_last_one(tmp_path, monkeypatch):
    toy.run(tmp_path, report=True)
    before = (tmp_path / "out" / "summary.csv").read_bytes()
    monkeypatch.setattr(report, "write", no_space)
    with pytest.raises(InputError, match="No space"):
        toy.run(tmp_path, report=True, seed=1)
    assert (tmp_path / "out" / "summary.csv").read_bytes() == before


def test_a_read_only_folder_is_refused_before_any_work(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, mode: False)  # No mode bits would stop root.
    with pytest.raises(InputError, match=r"cannot be written to.*--out"):
        toy.run(tmp_path)


def test_a_file_is_no_folder(tmp_path):
    with pytest.raises(InputError, match="is not a folder"):
        toy.run(tmp_path, "cards.csv/out")


def test_a_damaged_manifest_is_mended_by_the_same_command(tmp_path):
    toy.run(tmp_path)
    (tmp_path / "out" / "adacost-store" / "manifest.json").write_text('{"format": 1, "sha')
    with pytest.raises(InputError, match="damaged"):
        open_run(tmp_path / "out")
    assert toy.run(tmp_path).ran == 0


def test_a_later_versions_folder_is_left_alone(tmp_path):
    toy.run(tmp_path)
    (tmp_path / "out" / "adacost-store" / "manifest.json").write_text('{"format": 4}\n')
    for use in (lambda: open_run(tmp_path / "out"), lambda: toy.run(tmp_path, fresh=True)):
        with pytest.raises(InputError, match=r"format 3.*Upgrade"):
            use()
    assert len(toy.job_files(tmp_path / "out")) == 6


def test_a_cell_that_lacks_a_split_is_left_out_and_named(tmp_path):
    toy.run(tmp_path)
    folder = Folder(tmp_path / "out")
    (folder.path / "adacost-store" / "jobs" / f"{folder.manifest().jobs[0].key}.json").unlink()
    run = open_run(folder.path)
    assert set(run.table["setting"]) == {5}
    assert run.missing[0].startswith("toy on cards, ratio 2: no result for 1 of 3 splits")


def test_a_folder_of_format_1_opens(tmp_path):
    run = republish(shutil.copytree(SAMPLE, tmp_path / "sample"))
    assert (run.name, run.cost_model, run.missing) == ("sample", "ratio", [])
    assert run.datasets["wpbc"].rows == 198
    assert run.table["round"].tolist() == [1, 2, 1, 2, 1, 1]
    assert run.table["final"].tolist() == [False, True, False, True, True, True]
    # Flagging none misses wpbc's 47 positives at 3 each, and every row wrong adds 151.
    assert summarise(run)["pct_loss"].iloc[-1] == pytest.approx(100 * 141 / 292)
