"""The tutorial's own commands, run in order from an empty folder."""

import re
import shlex
from pathlib import Path

import pandas as pd
import yaml
from click.testing import CliRunner

from adacost_bench import cli

PAGE = (Path(__file__).parents[1] / "docs" / "tutorial.md").read_text("utf-8")


def text_in(language):
    return "".join(re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)).replace("\\\n", "")


def edit_the_configs():
    """As the page asks. To save time, only the last of the four weeks is tested."""
    written = Path("cards.yaml").read_text()
    quoted = re.findall(r"^\| `(.*?)` \|", PAGE, re.MULTILINE)
    assert len(quoted) == 6
    assert [line for line in quoted if line not in written] == []
    shorter = written.replace("train: all, test: 7d, folds: 4", "train: 28d, test: 7d, folds: 1")
    Path("cards.yaml").write_text(shorter)
    actions = yaml.safe_load(shorter) | yaml.safe_load(text_in("yaml"))
    Path("actions.yaml").write_text(yaml.safe_dump(actions))


def test_the_tutorial(tmp_path, monkeypatch, real_figures):
    monkeypatch.chdir(tmp_path)
    commands = set()
    for program, *words in map(shlex.split, text_in("sh").splitlines()):
        assert program == "adacost-bench"
        one_process = ["--jobs", "1"] * (words[0] == "run")
        result = CliRunner().invoke(cli.main, words + one_process, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        commands.add(words[0])
        if words[0] == "init":
            edit_the_configs()
    assert commands == {"example", "init", "run", "train", "predict", "explain", "evaluate"}

    for name in re.findall(r"`([\w/-]+\.(?:csv|yaml|json|html|png))`", PAGE):
        assert Path(name).stat().st_size
    assert Path("example-log.csv").read_text().startswith(text_in("text"))

    loss = pd.read_csv("results/cards/summary.csv").set_index("algorithm").pct_loss
    assert loss["auto"] < min(loss["flag-none"], loss["flag-all"]) / 2
    given, alerts = pd.read_csv("example-tomorrow.csv"), pd.read_csv("alerts.csv")
    pd.testing.assert_frame_equal(alerts[list(given)], given)
    assert alerts.flag.any()
    assert not alerts.flag[given.amount <= 20].any()
    assert (alerts.reason.notna() == alerts.flag).all()
    assert ((alerts.expected_saving > 0) == alerts.flag).all()
    assert pd.read_csv("june/summary.csv").savings[0] > 0.3

    summary = pd.read_csv("results/actions/summary.csv").set_index("algorithm")
    assert summary.savings_baseline["additive"] > 0.2
    taken = pd.read_csv("results/actions/actions.csv").groupby(["algorithm", "action"]).sum()
    assert set(taken.loc["additive"].index) == {"pass", "step_up", "review", "block"}
    assert taken.rows[:, "review"].max() <= 7 * 10
    assert taken.loss.min() >= 0
