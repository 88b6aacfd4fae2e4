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


def test_the_tutorial(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    seen, commands = "", set()
    for program, *words in map(shlex.split, lines_in("sh")):
        assert program == "adacost-bench"
        result = CliRunner().invoke(cli.main, words, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        seen += result.stdout
        commands.add(words[0])
    assert commands == {"example", "init", "run", "train", "predict", "explain"}

    for name in re.findall(r"`([\w/-]+\.(?:csv|yaml|json|html|png))`", PAGE):
        assert Path(name).is_file()
    seen += "".join(path.read_text() for path in [Path("cards.yaml"), *Path().glob("*.csv")])
    assert [line for line in lines_in("text") if line not in seen] == []

    loss = pd.read_csv("results/cards/summary.csv").set_index("algorithm").pct_loss
    assert loss["auto"] < min(loss["flag-none"], loss["flag-all"])
    given, flagged = pd.read_csv("example-transactions.csv"), pd.read_csv("flagged.csv")
    pd.testing.assert_frame_equal(flagged[list(given)], given)
    assert flagged.flag.any()
    assert not flagged.flag[given.amount <= 20].any()
    reasons = pd.read_csv("reasons.csv")
    assert (reasons.reason.notna() == reasons.flag).all()
