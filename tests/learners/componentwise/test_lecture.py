import json
from pathlib import Path

import pytest

from adacost_bench.learners.componentwise import ComponentwiseRegressor
from adacost_bench.paper import lecture


def test_printed_sums_of_squares(life_expectancy):
    printed = json.loads((Path(__file__).parent / "reference/lecture_figure_sse.json").read_text())
    model = ComponentwiseRegressor().fit(life_expectancy.X, life_expectancy.y)
    for iteration, sums in printed["sse"].items():
        ours = lecture.sums_of_squares(model, life_expectancy, int(iteration))
        assert [round(value, 4) for value in ours] == list(sums.values())


@pytest.mark.usefixtures("life_expectancy")
def test_writes_tables_and_figures(tmp_path, monkeypatch):
    monkeypatch.setattr(lecture, "_SEEDS", 1)
    lecture.write(folder := tmp_path / "results" / "lecture")
    assert "16 of 16 values" in (folder / "sums-of-squares.md").read_text()
    assert "| 1000 | binary |" in (folder / "categories.md").read_text()
    assert {path.stem for path in folder.glob("*.png")} == {"selection", "risk", "paths", "effects"}


def test_joint_learners_admit_whole_columns():
    rows = [line.split(" | ") for line in lecture.categories_table(1).splitlines()[-4:]]
    useless = {(row[0], row[1]): int(row[4].split()[0]) for row in rows}
    assert useless["| 100", "joint"] in (90, 140, 190)  # 45 + 45, and 50 for each idle column.
    assert useless["| 100", "binary"] < useless["| 1000", "binary"] < 190
