"""The tutorial's own commands, run in order from an empty folder."""

import re
import shlex
from pathlib import Path

import pandas as pd
from click.testing import CliRunner

from adacost_bench import cli

PAGE = (Path(__file__).parents[1] / "docs" / "tutorial.md").read_text("utf-8")


def lines_in(language):
    return "".join(re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)).splitlines()


def test_the_tutorial(tmp_path, monkeypatch, real_figures):
    monkeypatch.chdir(tmp_path)
    seen, commands = "", set()
    for program, *words in map(shlex.split, lines_in("sh")):
        assert program == "adacost-bench"
        result = CliRunner().invoke(cli.main, words, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        seen += result.stdout
        commands.add(words[0])
    assert commands == {"example", "init", "run", "train", "predict", "explain", "evaluate"}

    for name in re.findall(r"`([\w/-]+\.(?:csv|yaml|json|html|png))`", PAGE):
        assert Path(name).is_file()
    seen += "".join(path.read_text() for path in [Path("cards.yaml"), *Path().glob("*.csv")])
    assert [line for line in lines_in("text") if line not in seen] == []

    loss = pd.read_csv("results/cards/summary.csv").set_index("algorithm").pct_loss
    assert loss["auto"] < min(loss["flag-none"], loss["flag-all"]) / 2
    given, alerts = pd.read_csv("example-tomorrow.csv"), pd.read_csv("alerts.csv")
    pd.testing.assert_frame_equal(alerts[list(given)], given)
    assert alerts.flag.any()
    assert not alerts.flag[given.amount <= 20].any()
    assert (alerts.reason.notna() == alerts.flag).all()
    assert ((alerts.expected_saving > 0) == alerts.flag).all()
    assert pd.read_csv("june/summary.csv").savings[0] > 0.3
