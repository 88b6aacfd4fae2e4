"""Many classes and several actions, from `train` to the reasons and the explanation."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

from adacost_bench import load_model

CAUSES = {"late": "debt", "lost": "km"}
LOANS = "{approve: {paid: 0, late: 10, lost: 20}, chase: {late: 2, lost: 20, paid: 2}, refuse: 4}"
RANDOM_MATRIX = "{model: random-matrix, draws: 1, right_answers: free}"


@pytest.fixture
def loans(tmp_path):
    """Synthetic: a high `debt` makes a loan late, and a high `km` loses it."""
    table = pd.DataFrame(np.random.default_rng(0).integers(0, 10, (300, 3)))
    table.columns = ["debt", "km", "noise"]
    table["status"] = np.select([table.km > 7, table.debt > 6], ["lost", "late"], "paid")
    table.to_csv(tmp_path / "loans.csv", index=False)
    return table


@pytest.fixture
def trained(command, loans, tmp_path):
    def train(algorithm, cost, keys=""):
        (tmp_path / "c.yaml").write_text(
            f"datasets: [{{file: loans.csv, target: status, {keys}}}]\n"
            f"cost: {cost}\nalgorithms: [{algorithm}]\nrounds: 2\n"
        )
        command("train c.yaml --out m.json")
        return load_model(tmp_path / "m.json"), command("explain m.json").stdout

    return train


def test_a_reason_names_the_class_that_the_action_is_meant_for(trained, loans):
    cost = f"{{model: actions, default: approve, actions: {LOANS}}}"
    model, text = trained("{name: auto, effort: quick}", cost)
    answers = model.predict(loans, reasons=True)
    assert answers.action.equals(
        loans.status.map({"paid": "approve", "late": "chase", "lost": "refuse"})
    )
    assert (answers.reason[loans.status == "paid"] == "").all()
    for label, cause in CAUSES.items():
        assert answers.reason[loans.status == label].str.startswith(f"{label}: {cause} = ").all()
        assert f"\n{label}: {cause} (+" in text
    assert model.evidence.importances["km"] > 0 == model.evidence.importances["noise"]
    assert "where choosing approve for every row loses" in " ".join(text.split())


def test_the_points_of_each_class_give_the_probabilities(trained, loans, command, tmp_path):
    model, text = trained("{name: additive, pairs: 0, cv: 2}", RANDOM_MATRIX)
    command("explain m.json --out why")
    points, row = pd.read_csv(tmp_path / "why" / "points.csv"), loans.iloc[0]
    value = points.feature.map(row.drop("status").astype(float))
    met = ~(value <= points.above) & ~(value > points.up_to) & (points.value != "(missing)")
    scores = points[met].groupby("class").points.sum() / 100
    answer = model.predict(loans[:1]).iloc[0]
    assert answer["score_" + scores.index].tolist() == pytest.approx(softmax(scores))
    assert model.contributions(loans[:1])["late"].sum(axis=1).item() == pytest.approx(
        scores["late"]
    )
    assert (tmp_path / "why" / "class-3-curves.png").exists()
    assert "Class 3: " in text


@pytest.mark.parametrize("booster", ["adacost-mh", "adacost-mr"])
def test_a_booster_has_rules_for_each_class(trained, loans, booster):
    actions = ", ".join(f"{name}: {{{name}: 0, other: 1}}" for name in ("paid", "lost", "late"))
    model, text = trained(booster, f"{{model: actions, actions: {{{actions}}}}}")
    answers = model.predict(loans, reasons=True)
    assert answers.action.equals(loans.status)
    assert answers.reason[loans.status == "lost"].str.fullmatch("lost: km (>= 8|> 7)").all()
    assert "lost if km " in text


def test_two_classes_with_several_actions_are_priced_by_those_actions(trained, loans):
    actions = "{pass: {positive: 20, negative: 0}, look: 3, block: {positive: 1, negative: 9}}"
    cost = f"{{model: actions, actions: {actions}}}"
    model, _ = trained("{name: auto, effort: quick}", cost, "positive: lost")
    answers = model.predict(loans, reasons=True)
    assert answers.reason[answers.action == "block"].str.startswith("km = ").all()
    assert (answers.action == "block").equals(loans.status == "lost")
    assert model.evidence.trials["always look"] == 3 * 300
    # A shuffled km blocks a share q of the others, at 9 each, and passes 1 − q of the lost, at 19.
    q = (loans.status == "lost").mean()
    assert model.evidence.importances["km"] == pytest.approx(300 * q * (1 - q) * 28, rel=0.1)
