import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from adacost_bench import cli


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
