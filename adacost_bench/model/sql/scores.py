"""A scorer as one expression or, with many classes, as one for each."""

from itertools import pairwise

import numpy as np

from adacost_bench.base.errors import InputError
from adacost_bench.model.sql import additive, syntax
from adacost_bench.model.sql.formulas import Formulas
from adacost_bench.model.sql.inputs import ScorerColumns
from adacost_bench.model.sql.steps import Steps
from adacost_bench.scorers.additive import AdditiveScorer
from adacost_bench.scorers.base import Scorer
from adacost_bench.scorers.by_class import ByClass, Softmax
from adacost_bench.scorers.calibrated import Calibrated
from adacost_bench.scorers.componentwise import ComponentwiseScorer
from adacost_bench.scorers.constant import Constant
from adacost_bench.scorers.encoding import Encoded
from adacost_bench.scorers.isotonic import Isotonic
from adacost_bench.scorers.links import MIN_PROBABILITY, LogOdds, Margin
from adacost_bench.scorers.rules import AT_LEAST, AT_MOST, RuleList
from adacost_bench.scorers.votes import VoteShare, WeightedVote, rule_lists

MAX_LOG_ODDS = 500  # PostgreSQL stops the query where EXP overflows or underflows.


def scores(scorer: Scorer, formulas: Formulas) -> list[str]:
    match scorer:
        case ByClass(members):
            return [sql for member in members for sql in _unnormalised(member, formulas)]
        case Softmax(inner, slope, intercepts):
            pairs = zip(_unnormalised(inner, formulas), intercepts, strict=True)
            lines = [f"{syntax.number(slope)} * {sql} + {syntax.number(own)}" for sql, own in pairs]
            return softmax(lines, formulas.steps)
        case Encoded(encoding, ByClass(members)):
            return scores(ByClass(tuple(Encoded(encoding, one) for one in members)), formulas)
    return [score(scorer, formulas)]


def _unnormalised(scorer: Scorer, formulas: Formulas) -> list[str]:
    values = scores(scorer, formulas)
    if not scorer.gives_probabilities:
        return values
    return [f"LN({syntax.double(value)} + {syntax.number(MIN_PROBABILITY)})" for value in values]


def score(scorer: Scorer, formulas: Formulas) -> str:
    match scorer:
        case Constant():
            return syntax.number(scorer.score)
        case Calibrated(members, slopes, intercept):
            pairs = zip(slopes, members, strict=True)
            terms = [
                f"{syntax.number(slope)} * {score(member, formulas)}" for slope, member in pairs
            ]
            return probability(syntax.total([syntax.number(intercept), *terms]), formulas.steps)
        case Margin(inner):
            return f"(2 * {score(inner, formulas)} - 1)"
        case LogOdds(inner, least):
            return _log_odds(score(inner, formulas), least, formulas.steps)
        case Isotonic():
            chance = _interpolated(scorer, score(scorer.scorer, formulas), formulas.steps)
            return _log_odds(chance, MIN_PROBABILITY, formulas.steps)
        case Encoded(_, Constant() as constant):
            return score(constant, formulas)
        case Encoded(encoding, RuleList() as only):
            return _rule_list(only, ScorerColumns(formulas.feature, encoding.columns))
        case Encoded(_, WeightedVote() as vote) if found := rule_lists(scorer):
            return _vote(vote, found[1], ScorerColumns(formulas.feature, found[0]))
        case ComponentwiseScorer():
            return additive.componentwise(scorer, ScorerColumns(formulas.feature, scorer.columns))
        case AdditiveScorer():
            log_odds = additive.log_odds(scorer, ScorerColumns(formulas.feature, scorer.columns))
            return probability(log_odds, formulas.steps) if scorer.calibrated else log_odds
    raise InputError(
        "This kind of model cannot be exported as SQL.",
        "Those that can are additive, cwb and models of rules (fixed-rules, cripper, adacost and "
        "the other boosters on a rule learner), alone or inside min-risk. Train one of them.",
    )


def probability(log_odds: str, steps: Steps) -> str:
    value = steps.named("log-odds", log_odds)
    bounded = syntax.case(
        [(f"ABS({value}) < {MAX_LOG_ODDS}", value)], f"SIGN({value}) * {MAX_LOG_ODDS}"
    )
    return steps.named("probability", f"1 / (1 + EXP(-{bounded}))")


def softmax(values: list[str], steps: Steps) -> list[str]:
    """The greatest is taken off each first, so that EXP cannot overflow."""
    values = [steps.named("log-odds", syntax.double(value)) for value in values]
    top = steps.named("greatest log-odds", syntax.at_greatest(values, values))
    lowest = f"{top} - {MAX_LOG_ODDS}"
    bounded = (syntax.case([(f"{value} > {lowest}", value)], lowest) for value in values)
    odds = [steps.named("odds", f"EXP({value} - {top})") for value in bounded]
    total = steps.named("total odds", syntax.total(odds))
    return [steps.named("probability", f"{own} / {total}") for own in odds]


def _log_odds(share: str, least: float, steps: Steps) -> str:
    chance, floor = steps.named("chance", syntax.double(share)), syntax.number(least)
    return f"(LN({chance} + {floor}) - LN(1 - {chance} + {floor}))"


def _interpolated(curve: Isotonic, inner: str, steps: Steps) -> str:
    value, number = steps.named("uncalibrated", syntax.double(inner)), syntax.number
    branches = [(f"{value} < {number(curve.knots[0])}", number(curve.probabilities[0]))]
    for (start, low), (end, high) in pairwise(zip(curve.knots, curve.probabilities, strict=True)):
        if end > start:
            line = f"{number((high - low) / (end - start))} * ({value} - {number(start)})"
            branches.append((f"{value} < {number(end)}", f"{line} + {number(low)}"))
    return syntax.case(branches, number(curve.probabilities[-1]))


def _rule_list(rules: RuleList, columns: ScorerColumns) -> str:
    """A comparison with NULL is not true, just as a missing value passes no test."""
    branches = []
    for rule in range(len(rules)):
        tests = range(rules.first_test[rule], rules.first_test[rule + 1])
        condition = " AND ".join(_test(rules, test, columns) for test in tests)
        branches.append((condition or "1 = 1", syntax.number(rules.vote[rule])))
    return syntax.case(branches, syntax.number(rules.vote[-1]))


def _vote(scorer: WeightedVote, lists: list[tuple[RuleList, float]], columns: ScorerColumns) -> str:
    votes = [(weight, _rule_list(rules, columns)) for rules, weight in lists]
    signed = syntax.total([f"{syntax.number(weight)} * {own}" for weight, own in votes])
    if not isinstance(scorer, VoteShare):
        return f"COALESCE(NULLIF({signed}, 0), {syntax.number(scorer.tie)})"
    cast = syntax.total([f"{syntax.number(abs(weight))} * ABS({own})" for weight, own in votes])
    tied = syntax.number(0.5 + np.sign(scorer.tie) * np.finfo(float).eps)
    return f"COALESCE(NULLIF(0.5e0 + 0.5e0 * {signed} / NULLIF({cast}, 0), 0.5e0), {tied})"


def _test(rules: RuleList, test: int, columns: ScorerColumns) -> str:
    column, value = rules.column[test], rules.value[test]
    if columns.is_text(column):
        return columns.is_among(column, [int(value)])
    if np.isinf(value):
        return f"{columns.value(column)} IS NOT NULL"
    symbol = {AT_MOST: "<=", AT_LEAST: ">="}.get(rules.operator[test], "=")
    return f"{columns.value(column)} {symbol} {syntax.number(value)}"
