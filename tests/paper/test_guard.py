"""`make check`: its committed figures are Table 2's, and a broken AdaCost misses them."""

from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

from adacost_bench import runner
from adacost_bench.cli import main
from adacost_bench.config import load
from adacost_bench.learners.boosting import updates

RESULTS = Path(__file__).parents[2] / "results"


def committed(name):
    return pd.read_csv(RESULTS / name / "summary.csv")


@pytest.mark.parametrize("name", ["check-uci", "check-dis"])
def test_the_guarded_cells_are_table_2s_own(name):
    guarded = committed(f"checks/{name}")
    assert len(guarded.merge(committed("table2"))) == len(guarded) > 0


@pytest.mark.parametrize(("swapped", "status"), [(False, 0), (True, 1)])
def test_the_check_fails_when_the_halves_of_beta_are_swapped(
    swapped, status, tmp_path, monkeypatch
):
    if swapped:
        monkeypatch.setattr(updates, "paper_beta", lambda sign, cost: 0.5 + 0.5 * sign * cost)
    experiment = load("check-uci").only(["breast-cancer"], ["adacost"])
    runner.run(experiment, tmp_path / "run", jobs=1, report=False)
    expected = committed("checks/check-uci").query(
        "dataset == 'breast-cancer' and algorithm == 'adacost'"
    )
    expected.to_csv(tmp_path / "expected.csv", index=False)
    arguments = ["check", str(tmp_path / "run"), "--against", str(tmp_path / "expected.csv")]
    outcome = CliRunner().invoke(main, arguments)
    assert outcome.exit_code == status
    assert ("0 of 3 rows agree" if swapped else "3 of 3 rows agree") in outcome.output
