import os

# On tables this small, the libraries' threads only wait for each other. They read this on import.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import settings
from matplotlib.figure import Figure

from adacost_bench import cli, report
from adacost_bench.datasets.user_file import FileSource
from adacost_bench.formatting.spreadsheet import write_csv
from adacost_bench.report.summary import summarise

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


_SAVE_FIGURE = Figure.savefig


@pytest.fixture(scope="session", autouse=True)
def _blank_figures():
    """Rendering is slow and few tests look at it, so figures are laid out but saved empty."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Figure, "savefig", lambda figure, path, **_: Path(path).write_bytes(b""))
        yield


@pytest.fixture(scope="module")
def real_figures():
    """From the first test of a module that asks for this, figures are rendered."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Figure, "savefig", _SAVE_FIGURE)
        yield


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def invoke(line, status=0):
        result = CliRunner().invoke(cli.main, line.split(), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return invoke


@pytest.fixture
def cards(tmp_path):
    """Synthetic: a fraud is a payment from afar on the web, and nothing else matters."""
    random, rows = np.random.default_rng(0), 400
    table = pd.DataFrame(
        {
            "id": [f"T{row}" for row in range(rows)],
            "amount": random.integers(1, 100, rows),
            "km": random.integers(0, 10, rows) * 10,
            "shop": random.choice(["web", "store", "phone"], rows),
            "noise": np.where(random.random(rows) < 0.1, np.nan, random.random(rows).round(2)),
        }
    )
    table["fraud"] = np.where((table.km >= 60) & (table.shop == "web"), "Yes", "No")
    table.to_csv(tmp_path / "cards.csv", index=False)
    return table


@pytest.fixture
def train(command, cards, tmp_path):
    """Trains on cards.csv, and writes model.json."""

    def run(algorithm="cripper", cost="{model: fraud, overhead: 10}", keys="", more="", status=0):
        (tmp_path / "cards.yaml").write_text(
            f"datasets: [{{file: cards.csv, target: fraud, amount: amount, drop: id, {keys}}}]\n"
            f"cost: {cost}\nrounds: 4\nalgorithms: [{algorithm}]\n"
        )
        return command(f"train cards.yaml --out model.json {more}", status)

    return run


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
def invoke(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(
        cli.main, list(map(str, words)), catch_exceptions=False
    )


@pytest.fixture
def save(tmp_path):
    def save(content, name="cards.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def load(save):
    def load(content, cost_columns=(), regression=False, **keys):
        source = FileSource(file=save(content), **{"target": "y"} | keys)
        return source.load(cost_columns, regression)

    return load


@pytest.fixture
def load_column(load):
    """Loads cells as the column x, beside a target and another feature."""

    def load_column(cells, separator=",", **keys):
        rows = [
            ("x", "z", "y"),
            *((f'"{cell}"', "a", str(at % 2)) for at, cell in enumerate(cells)),
        ]
        return load("".join(separator.join(row) + "\n" for row in rows), **keys)

    return load_column
