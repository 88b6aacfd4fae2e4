import pytest
from click.testing import CliRunner

from adacost_bench import cli, report
from adacost_bench.report.spreadsheet import write_csv
from adacost_bench.report.summary import summarise


@pytest.fixture
def orders(tmp_path):
    (tmp_path / "orders").mkdir()
    return tmp_path / "orders"


@pytest.fixture
def short_report(monkeypatch):
    """Figures take seconds, so the report is the summary and a file for each algorithm."""

    def write(run, folder):
        write_csv(folder / "summary.csv", summarise(run))
        for label in run.algorithms:
            (folder / f"{label}.md").write_text(label)
        return [folder / "summary.csv", *(folder / f"{label}.md" for label in run.algorithms)]

    monkeypatch.setattr(report, "write", write)


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(
        cli.main, list(map(str, words)), catch_exceptions=False
    )
