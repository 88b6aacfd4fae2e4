"""docs/your-method.md, run as it is written but on data that needs no download."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import sklearn

from adacost_bench import Costs
from adacost_bench.datasets.builtin import BUILTIN

PAGE = (Path(__file__).parents[2] / "docs" / "your-method.md").read_text("utf-8")
SHIPPED_SETS = """\
datasets:
  - {name: crx, cost: {model: credit, line: 1000 * (1 + A3)}}
  - {name: breast-cancer, cost: {model: ratio, ratio: balanced}}
split: {kind: holdout, test: 0.25, repeats: 2}
"""


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


def compiles(folder, *tables):
    """Where LaTeX is not installed, the tables are only checked to be whole."""
    for name in tables:
        text = (folder / name).read_text()
        assert text.count(r"\begin{") == text.count(r"\end{") > 0
    if shutil.which("pdflatex"):
        body = "".join(rf"\input{{{name}}}" for name in tables)
        (folder / "paper.tex").write_text(
            rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{body}\end{{document}}"
        )
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        assert (folder / "paper.pdf").stat().st_size


@pytest.fixture
def own_module(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    sys.modules.pop("mine", None)


@pytest.mark.usefixtures("own_module")
def test_from_an_estimator_to_a_table_and_a_diagram(command, tmp_path):
    config = blocks("yaml")[0]
    (tmp_path / "mine.py").write_text(blocks("python")[0])
    (tmp_path / "mine.yaml").write_text(SHIPPED_SETS + config[config.index("algorithms:") :])
    for line in blocks("sh")[0].splitlines():
        command(line.removeprefix("adacost-bench ") + " --jobs 1")

    folder = tmp_path / "results" / "mine"
    promised = re.findall(r"^\| `([\w/-]+\.\w+)` \|", PAGE, re.MULTILINE)
    assert {"spread/savings_bahnsen.tex", "critical-difference.pdf"} <= set(promised)
    assert [name for name in promised if not (folder / name).exists()] == []
    assert all(
        it in (folder / "spread/savings_bahnsen.tex").read_text()
        for it in ("mine", r"\caption", r"\label")
    )
    compiles(folder, "spread/g_mean.tex", "spread/savings_bahnsen.tex")
    summary = pd.read_csv(folder / "summary.csv")
    assert summary["algorithm"].nunique() == 6
    assert {"metacost", "smote", "calibrated"} < set(summary["algorithm"])
    assert summary["g_mean"].between(0.3, 1).all()
    assert (summary.query("algorithm == 'mine'")["savings_bahnsen"] > 0.3).all()


def test_model_selection_in_python(monkeypatch):
    crx = BUILTIN["crx"]().load()
    costs = Costs(fn=1 + crx.X["A3"], fp=2)
    monkeypatch.setattr(BUILTIN["german"], "load_with_costs", lambda self: (crx, costs))
    names = {}
    with sklearn.config_context():
        exec(blocks("python")[1], names)
    assert names["scores"]["test_score"].mean() > 0.3
    assert names["search"].best_score_ > 0.3
