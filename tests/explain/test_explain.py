from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from model.test_reasons import rule_list, vote_of

from adacost_bench import model_file
from adacost_bench.datasets.rows import Rows
from adacost_bench.explain import importance, text
from adacost_bench.explain.rules import rule_evidence
from adacost_bench.scorers.rules import AT_LEAST, EQUAL

RATIO = "{model: ratio, ratio: 2}"


def test_ensemble_rules_that_differ_in_their_limits_count_as_one():
    lists = [([(0, AT_LEAST, 50)], 1), ([(0, AT_LEAST, 70)], 1), ([(1, EQUAL, 1)], 2)]
    scorer = vote_of([(rule_list(rule), weight) for rule, weight in lists])
    X = pd.DataFrame({"km": [60, 80, 0], "shop": ["store", "store", "web"]})
    far, web = rule_evidence(scorer, Rows(X=X, y=np.array([False, True, True]), cost_columns=X[[]]))
    assert (far.conditions, far.rounds, far.rows, far.positives) == ("km >= 50", 2, 2, 1)
    assert (far.share, web.share) == (3 / 5, 2 / 5)


def test_a_rule_list_with_its_cover_confidence_and_reasons(train, command, cards):
    train(cost=RATIO)
    frauds = (cards.fraud == "Yes").sum()
    assert (
        f"  1. flag if km >= 60 and shop = web\n     cover {frauds} rows, confidence 100.0%\n"
        f"  2. otherwise pass\n     cover {400 - frauds} rows, confidence 100.0%\n"
    ) in command("explain model.json").stdout
    command("predict model.json cards.csv --out out.csv --reasons")
    expected = np.where(cards.fraud == "Yes", "km >= 60 and shop = web", "")
    assert pd.read_csv("out.csv").reason.fillna("").tolist() == expected.tolist()


def test_noise_that_a_forest_has_learnt_by_heart_is_not_important(train, cards):
    random = np.random.default_rng(1)
    noisy = np.where(random.random(len(cards)) < 0.15, "Yes", cards.fraud)
    cards.assign(fraud=noisy, noise=random.random(len(cards))).to_csv("cards.csv", index=False)
    train("{name: min-risk, cv: 2, learner: {name: random-forest, n_estimators: 15}}", RATIO)
    evidence = model_file.load(Path("model.json")).evidence
    assert abs(evidence.importances["noise"]) < 3 * evidence.importance_errors["noise"]
    assert evidence.importances["km"] > 4 * evidence.importance_errors["km"]


def test_importance_is_the_expected_extra_loss(train, cards):
    train(cost=RATIO)
    rises = model_file.load(Path("model.json")).evidence.importances
    far, web = cards.km >= 60, cards.shop == "web"
    misses, alarms = (far & web).sum() * (1 - far.mean()), (~far & web).sum() * far.mean()
    assert rises["km"] == pytest.approx(2 * misses + alarms, rel=0.06)
    assert rises["amount"] == rises["noise"] == 0


def test_a_very_wide_table_has_its_likeliest_columns_tried(train, command, monkeypatch):
    monkeypatch.setattr(importance, "MAX_COLUMNS", 2)
    monkeypatch.setattr(text, "MAX_COLUMNS", 2)
    train(cost=RATIO)
    assert set(model_file.load(Path("model.json")).evidence.importances) == {"km", "shop"}
    assert "most correlated with the" in " ".join(command("explain model.json").stdout.split())


def test_the_folder_holds_this_model_and_other_people_s_files(train, command):
    train("cwb")
    said = command("explain model.json --out why").stdout
    assert "log-odds of fraud = Yes" in said
    assert Path("why/explanation.txt").read_text().startswith(said)
    drawn = {path.stem for path in Path("why").glob("*.png")}
    assert drawn == {"features", "selection", "risk", "paths", "effects"}
    Path("why/mine.png").touch()
    train()
    command("explain model.json --out why")
    left = {path.name for path in Path("why").iterdir()}
    assert left == {"explanation.txt", "features.png", "features.pdf", "mine.png"}


@pytest.mark.parametrize(
    "algorithm", ["adacost", "csb2", "{name: min-risk, learner: {name: adaboost, n_estimators: 2}}"]
)
def test_every_kind_of_booster_shows_rules_and_gives_reasons(algorithm, train, command):
    train(algorithm, RATIO)
    assert "flag if km >= 60 and shop = web" in command("explain model.json").stdout
    command("predict model.json cards.csv --out out.csv --reasons")
    assert set(pd.read_csv("out.csv").reason.dropna()) == {"km >= 60 and shop = web"}
