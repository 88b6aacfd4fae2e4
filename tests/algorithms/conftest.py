import numpy as np
import pytest
from algorithms import spies
from runner import toy

from adacost_bench import config, runner

CARDS = toy.cards().assign(customer=np.arange(120) // 4, stands_for=1 + np.arange(120) % 3)
CARDS.insert(0, "row", range(120))
FILE = toy.CARDS | {"numeric": "row", "drop": ["customer", "stands_for"]}
MATRIX = {"model": "matrix", "fn": "2 * amount", "fp": 7, "tp": 1}
AMOUNT, FRAUD = CARDS.amount.to_numpy(), CARDS.fraud.to_numpy()


def spy(name, **keys):
    return {"class": f"algorithms.spies.{name}", **keys}


@pytest.fixture
def experiment(tmp_path):
    CARDS.to_csv(tmp_path / "cards.csv", index=False)
    spies.FITS.clear()

    def experiment(*algorithms, **keys):
        keys = {"datasets": FILE, "cost": MATRIX, "algorithms": list(algorithms)} | keys
        return config.load(toy.write_config(tmp_path, **keys))

    return experiment


@pytest.fixture
def run(experiment, tmp_path):
    def run(*algorithms, **keys):
        outcome = runner.run(experiment(*algorithms, **keys), tmp_path / "o", jobs=1, report=False)
        assert outcome.failures == {}
        return outcome.run

    return run
