"""`reproduce` on experiments cut down to seconds."""

from dataclasses import replace

import pytest

from adacost_bench.config import load
from adacost_bench.datasets.builtin import BUILTIN
from adacost_bench.datasets.download import DataUnavailable
from adacost_bench.paper import example
from adacost_bench.paper import reproduce as paper
from adacost_bench.paper.contests import PUBLISHED

shipped = paper._shipped

RATIO = "cost: {model: ratio, ratio: 2}\nsplit: {folds: 2}"
SMALL = {
    "fraud": "datasets: {name: synthetic-fraud, rows: 300, months: 5}\n"
    "cost: {model: fraud, overhead: 60}\nsplit: {gap: 2}",
    "real-costs": "datasets: [{name: crx, label: bank}, {name: crx, label: gmsc}]\n"
    "cost: {model: credit, line: 1 + A3}\nsplit: {kind: holdout, repeats: 2}",
    "table2": f"datasets: [breast-cancer, wpbc]\n{RATIO}",
    "multiclass": "datasets: iris\ncost: {model: random-matrix, draws: 2}\nsplit: {folds: 2}",
    "rivals": f"datasets: wpbc\n{RATIO}",
}
SMALL["audit-fraud"] = SMALL["fraud"]
SMALL["multiclass-free"] = SMALL["multiclass"]
WITH_ROUNDS = [entry.label for entry in shipped("table2").algorithms]
PAGES = [
    *("table1.md", "table2.md", "table2.tex", "claims.md", "audit.md", "methods.md"),
    *("real-costs.md", "findings.md", "figure2.png", "figure3.png", "figure4.pdf"),
    *("figure2-published.png", "verdict.png", "multiclass.md", "rivals/summary.csv"),
]


@pytest.fixture
def reproduce(monkeypatch, tmp_path):
    def small(name):
        """The config's own labels on little data, with one quick learner for all the slow ones."""
        path = tmp_path / f"{name}.yaml"
        keys = SMALL.get(name, f"datasets: breast-cancer\n{RATIO}")
        learner = "adaboost-mh" if name in paper.MANY_CLASSES else "cripper"
        path.write_text(f"{keys}\nrounds: 10\nalgorithms: [{learner}]")
        experiment = load(path)
        quick = experiment.algorithms[0].algorithm
        algorithms = [
            entry if entry.label in WITH_ROUNDS else replace(entry, algorithm=quick)
            for entry in shipped(name).algorithms
        ]
        return replace(experiment, algorithms=algorithms)

    left_out = ["life-expectancy", *paper.CHECKS[1:], *paper.SEEDS[2:]]
    monkeypatch.setattr(paper, "_shipped", small)
    # Reports take seconds each, and have tests of their own.
    monkeypatch.setattr(paper, "SUMMARY_ONLY", paper.PARTS)
    monkeypatch.setattr(paper, "PARTS", [part for part in paper.PARTS if part not in left_out])
    monkeypatch.setattr(paper, "SEEDS", paper.SEEDS[:2])
    monkeypatch.setattr(paper.lecture, "write", lambda folder: None)  # It has tests of its own.
    return lambda progress=lambda done, total: None: paper.reproduce(tmp_path, 1, progress)


def test_it_writes_every_page_and_an_incomplete_run_replaces_none(reproduce, tmp_path, monkeypatch):
    started = []
    assert reproduce(lambda done, total: done or started.append(total)) == []
    assert len(started) < len(paper.PARTS) - 3  # Some parts find all their jobs in earlier ones.
    before = {page: (tmp_path / page).read_bytes() for page in PAGES}
    assert "| breast-cancer | 699 (699) | CV (CV) | 34.48 (34.50) |" in " ".join(
        before["table1.md"].decode().split()
    )

    def unavailable(*_, **__):
        raise DataUnavailable("wpbc is not at hand.")

    monkeypatch.setattr(BUILTIN["wpbc"], "load", unavailable)
    monkeypatch.setattr(paper, "PARTS", ["table2", "rivals"])
    assert reproduce() == ["table2", "rivals"]
    assert {page: (tmp_path / page).read_bytes() for page in PAGES} == before


def test_the_worked_example_starts_from_the_papers_weight():
    folds = example.rerun(shipped("table2"), PUBLISHED)
    assert len(folds) == 9
    # 217 malignant and 412 benign rows, give or take one.
    assert folds["Weight at the start"].to_numpy() == pytest.approx(
        1 / (217 + 0.33 * 412), rel=4e-3
    )
    assert folds["Round 1's vote for malignant"].abs().between(0.5, 1).all()
