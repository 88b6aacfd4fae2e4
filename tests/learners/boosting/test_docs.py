"""The examples of docs/boosters.md, run as they are printed."""

import re
import runpy
from pathlib import Path

import pandas as pd
from click.testing import CliRunner
from learners.boosting.helpers import BOOSTERS

from adacost_bench import algorithms, cli

PAGE = (Path(__file__).parents[3] / "docs" / "boosters.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


def test_the_examples_run_and_the_new_booster_works_in_a_config(tmp_path, monkeypatch):
    script, config, out = tmp_path / "examples.py", tmp_path / "new.yaml", tmp_path / "out"
    script.write_text("\n".join(blocks("python")), encoding="utf-8")
    defined = runpy.run_path(str(script), run_name="__main__")
    (line,), (text,) = blocks("py"), blocks("yaml")
    ((name, entry),) = eval(f"{{{line}}}", {**vars(algorithms), **defined}).items()
    monkeypatch.setitem(algorithms.ALGORITHMS, name, entry)
    config.write_text(text, encoding="utf-8")

    result = CliRunner().invoke(cli.main, ["run", str(config), "--out", str(out), "--jobs", "1"])

    assert result.exit_code == 0, (result.output, result.exception)
    losses = pd.read_csv(out / "summary.csv", index_col="algorithm")["pct_loss"]
    assert losses.index.tolist() == ["adaboost", "root-cost", "searched"]
    assert losses["root-cost"] != losses["adaboost"]
    assert losses.between(0, 15).all()


def test_every_booster_is_in_the_table_of_variants():
    assert re.findall(r"^\| `([\w-]+)` \| `\w+\(\w*\)` \|", PAGE, re.MULTILINE) == BOOSTERS
