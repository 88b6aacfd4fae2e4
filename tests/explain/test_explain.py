from math import inf, nextafter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from adacost_bench import model_file
from adacost_bench.explain import evidence
from adacost_bench.explain.conditions import Rule
from adacost_bench.explain.reasons import NO_RULE, Reasons
from adacost_bench.explain.rules import Rulebook
from adacost_bench.scorers.rules import AT_LEAST, AT_MOST, EQUAL, RuleList
from adacost_bench.tables.features import Columns

COLUMNS = Columns(("km", "shop"), (None, ("store", "web")))
RATIO = "{model: ratio, ratio: 2}"


def rule_list(*rules, vote=1.0):
    column, operator, value = map(np.array, zip(*(t for r in rules for t in r), strict=True))
    votes = np.array([vote] * len(rules) + [-vote])
    bounds = np.cumsum([0, *map(len, rules)])
    return RuleList(column, operator, value.astype(float), bounds, votes, np.ones(len(votes)))


def reasons(lists, km, shop):
    book = Rulebook._merged(COLUMNS, lists)
    return Reasons(book).of(pd.DataFrame({"km": km, "shop": shop}), np.ones(len(km), bool))


@pytest.mark.parametrize(
    ("tests", "words"),
    [
        ([(0, AT_LEAST, 5), (1, EQUAL, 1), (0, AT_LEAST, 7)], "km >= 7 and shop = web"),
        ([(0, AT_MOST, 9), (0, AT_LEAST, 2.5), (0, AT_MOST, 20)], "2.5 <= km <= 9"),
        ([(0, AT_MOST, 3), (0, AT_LEAST, 3)], "km = 3"),
        ([(0, AT_LEAST, nextafter(5, inf)), (0, AT_MOST, 8)], "5 < km <= 8"),
        ([(0, AT_LEAST, nextafter(0, inf))], "km > 0"),
        ([(0, AT_LEAST, nextafter(-inf, inf))], "km is known"),
        ([(0, AT_MOST, 1234567.89)], "km <= 1234567.89"),
        ([(0, AT_MOST, 100 / 3)], "km <= 33.3333"),
    ],
)
def test_tests_on_one_column_are_merged(tests, words):
    assert Rule.of(rule_list(tests), 0, True).words(COLUMNS) == words


def test_the_main_reason_has_the_most_votes_over_all_rounds():
    far, web = rule_list([(0, AT_LEAST, 50)]), rule_list([(1, EQUAL, 1)])
    lists = [(far, 0.4), (web, 0.5), (far, 0.2)]
    found = reasons(lists, [60, 10, 10], ["web", "web", "store"])
    assert found == ["km >= 50", "shop = web", NO_RULE]


def test_where_rules_are_for_passing_the_reason_is_what_broke_them():
    passing = rule_list([(0, AT_MOST, 10)], [(0, AT_MOST, 50), (1, EQUAL, 0)], vote=-1)
    found = reasons([(passing, 1)], [60, 20, np.nan, 20], ["store", "web", "store", "kiosk"])
    assert found == [
        "km > 50",
        "km > 10 and shop = web",
        "km is missing",
        "km > 10 and shop is a new category",
    ]


def test_ensemble_rules_that_differ_in_their_limits_count_as_one():
    lists = [([(0, AT_LEAST, 50)], 1), ([(0, AT_LEAST, 70)], 1), ([(1, EQUAL, 1)], 2)]
    book = Rulebook._merged(COLUMNS, [(rule_list(rule), weight) for rule, weight in lists])
    X = pd.DataFrame({"km": [60, 80, 0], "shop": ["store", "store", "web"]})
    far, web = book.evidence(X, np.array([False, True, True]))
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


def test_reasons_need_rules(train, command):
    train("cwb")
    refusal = command("predict model.json cards.csv --out out.csv --reasons", 2).stderr
    assert "needs a model of rules" in refusal


def test_importance_is_the_expected_extra_loss(train, cards):
    train(cost=RATIO)
    rises = model_file.load(Path("model.json")).evidence.importances
    far, web = cards.km >= 60, cards.shop == "web"
    misses, alarms = (far & web).sum() * (1 - far.mean()), (~far & web).sum() * far.mean()
    assert rises["km"] == pytest.approx(2 * misses + alarms, rel=0.06)
    assert rises["amount"] == rises["noise"] == 0


def test_a_very_wide_table_has_its_likeliest_columns_tried(train, command, monkeypatch):
    monkeypatch.setattr(evidence, "MOST_COLUMNS", 2)
    train(cost=RATIO)
    assert set(model_file.load(Path("model.json")).evidence.importances) == {"km", "shop"}
    assert "that go most with the score" in " ".join(command("explain model.json").stdout.split())


def test_the_folder_holds_this_model_and_other_people_s_files(train, command):
    train("cwb")
    said = command("explain model.json --out why").stdout
    assert "log-odds of class fraud = Yes" in said
    assert Path("why/explanation.txt").read_text().startswith(said)
    drawn = {path.stem for path in Path("why").glob("*.png")}
    assert drawn == {"selection", "risk", "paths", "effects"}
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
