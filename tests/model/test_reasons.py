from math import inf, nextafter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from adacost_bench import load_model
from adacost_bench.model.reasons.by_contributions import NO_CAUSE, leading_causes
from adacost_bench.model.reasons.by_rules import NO_RULE, RuleReasons
from adacost_bench.model.reasons.conditions import Rule
from adacost_bench.model.reasons.rulebook import Rulebook
from adacost_bench.scorers.base import Contributions
from adacost_bench.scorers.encoding import Encoded, Recoding
from adacost_bench.scorers.rules import AT_LEAST, AT_MOST, EQUAL, RuleList
from adacost_bench.scorers.votes import WeightedVote
from adacost_bench.tables.features import Columns, Features

COLUMNS = Columns(("km", "shop"), (None, ("store", "web")))


def rule_list(*rules, vote=1.0):
    column, operator, value = map(np.array, zip(*(t for r in rules for t in r), strict=True))
    votes = np.array([vote] * len(rules) + [-vote])
    bounds = np.cumsum([0, *map(len, rules)])
    return RuleList(column, operator, value.astype(float), bounds, votes, np.ones(len(votes)))


def vote_of(lists):
    members, weights = zip(*lists, strict=True)
    weights = np.array(weights, float)
    return Encoded(Recoding(COLUMNS), WeightedVote(members, weights, weights, -1e-300))


def reasons(lists, km, shop):
    features = Features.of(pd.DataFrame({"km": km, "shop": shop}))
    return RuleReasons(Rulebook.of(vote_of(lists))).of(features, lambda row, name: None)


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
        ([(0, AT_MOST, 100 / 3)], "km <= 33.333333333333336"),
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


@given(st.floats(-1e12, 1e12), st.sampled_from([AT_LEAST, AT_MOST]))
def test_a_printed_limit_picks_the_same_rows(limit, operator):
    rule = Rule.of(rule_list([(0, operator, limit)]), 0, True)
    km = np.array([nextafter(limit, -inf), limit, nextafter(limit, inf)])
    assert eval(rule.words(COLUMNS), {"km": km}).tolist() == rule.matches(km[:, None]).tolist()


def test_the_leading_causes_come_first_with_their_values():
    frame = pd.DataFrame({"km": [90, np.nan, 1], "shop": ["web", "store", "web"]})
    terms = {("km",): [0.5, 2, -1], ("shop",): [1.25, 0.1, 0], ("km", "shop"): [0.25, -1, -1]}
    found = Contributions(0, {names: np.array(it, float) for names, it in terms.items()})
    assert leading_causes(found, Features.of(frame), lambda row, name: None) == [
        "shop = web (+1.25); km = 90 (+0.5); km = 90 and shop = web (+0.25)",
        "km is missing (+2)",
        NO_CAUSE,
    ]


@pytest.mark.parametrize(
    "algorithm",
    [
        "auto",
        "additive",
        "cwb",
        "{name: min-risk, cv: 2, learner: logistic}",
        "{name: min-risk, cv: 2, learner: {name: hist-gradient-boosting, max_iter: 20}}",
        "{name: min-risk, cv: 2, learner: {name: random-forest, n_estimators: 10}}",
        "{name: adaboost, learner: stump}",
        "{class: sklearn.naive_bayes.GaussianNB, decide: min-risk}",
    ],
)
def test_a_planted_cause_leads_the_reasons(algorithm, train, cards):
    planted = cards.assign(fraud=np.where(cards.km >= 70, "Yes", "No"))
    planted.to_csv("cards.csv", index=False)
    train(algorithm, "{model: ratio, ratio: 2}")
    answers = load_model("model.json").predict(planted, reasons=True)
    given = answers.reason[(answers.flag == 1) & (planted.km >= 70)]
    prefix = "approximately: " * algorithm.startswith("{class")
    assert len(given) > 100
    assert given.str.startswith(f"{prefix}km = ").all()
