"""`reproduce` on experiments cut down to seconds."""

from dataclasses import replace

import pytest

from adacost_bench.config.cost_settings import Overheads, Ratios
from adacost_bench.datasets.builtin import BUILTIN
from adacost_bench.datasets.download import DataUnavailable
from adacost_bench.paper import example
from adacost_bench.paper import reproduce as paper
from adacost_bench.splits import CrossValidation

shipped = paper._shipped


def small(name):
    experiment = replace(shipped(name), rounds=10)
    if isinstance(experiment.cost, Overheads):
        fraud = BUILTIN["synthetic-fraud"](name="synthetic-fraud", rows=300, months=4)
        kept = [it for it in experiment.algorithms if it.name not in ("auto", "min-risk")]
        return replace(experiment, datasets=(fraud,), algorithms=kept, cost=Overheads(overhead=60))
    dataset = "wpbc" if name == "rivals" else "breast-cancer"
    datasets = [dataset, "wpbc"] if name == "table2" else [dataset]
    experiment = experiment.only(datasets)
    return replace(experiment, cost=Ratios(ratio=2), split=CrossValidation(folds=2))


@pytest.fixture
def reproduce(monkeypatch, tmp_path):
    monkeypatch.setattr(paper, "_shipped", small)
    monkeypatch.setattr(paper, "REPORTED", paper.REPORTED[:-1])  # The last is a download.
    monkeypatch.setattr(paper, "CHECKS", ["check-uci"])
    monkeypatch.setattr(paper, "SEEDS", paper.SEEDS[:2])
    for part in paper.lecture, paper.multiclass:  # They have tests of their own.
        monkeypatch.setattr(part, "write", lambda folder: None)
    return lambda: paper.reproduce(tmp_path, 1, lambda done, total: None)


def test_it_writes_every_page_and_an_incomplete_run_replaces_none(reproduce, tmp_path, monkeypatch):
    assert reproduce() == []
    pages = ["table1.md", "table2.md", "table2.tex", "claims.md", "audit.md", "rivals.md"]
    pages += ["figure2.png", "figure3.png", "figure4.pdf", "table2/summary.csv"]
    before = {page: (tmp_path / page).read_bytes() for page in pages}
    assert "| breast-cancer | 699 (699) | CV (CV) | 34.48 (34.50) |" in " ".join(
        before["table1.md"].decode().split()
    )

    def unavailable(*_):
        raise DataUnavailable("wpbc is not at hand.")

    monkeypatch.setattr(BUILTIN["wpbc"], "load", unavailable)
    monkeypatch.setattr(paper, "REPORTED", ["table2", "rivals"])
    monkeypatch.setattr(paper, "SEEDS", [])
    assert reproduce() == ["table2", "rivals"]
    assert {page: (tmp_path / page).read_bytes() for page in pages} == before


def test_the_worked_example_starts_from_the_papers_weight():
    folds = example.rerun(shipped("table2"))
    assert len(folds) == 9
    # 217 malignant and 412 benign rows, give or take one.
    assert folds["Weight at the start"].to_numpy() == pytest.approx(
        1 / (217 + 0.33 * 412), rel=4e-3
    )
