"""A scorer as one expression."""

from adacost_bench.base.errors import InputError
from adacost_bench.model.sql import additive, rules, syntax
from adacost_bench.model.sql.columns import ScorerColumns
from adacost_bench.model.sql.inputs import Inputs
from adacost_bench.scorers.additive import AdditiveScorer
from adacost_bench.scorers.base import Scorer
from adacost_bench.scorers.calibrated import Calibrated
from adacost_bench.scorers.componentwise import ComponentwiseScorer
from adacost_bench.scorers.constant import Constant
from adacost_bench.scorers.encoding import Encoded
from adacost_bench.scorers.links import LogOdds, Margin
from adacost_bench.scorers.rule_lists import rule_lists
from adacost_bench.scorers.rules import RuleList
from adacost_bench.scorers.votes import WeightedVote


def score(scorer: Scorer, inputs: Inputs) -> str:
    match scorer:
        case Constant():
            return syntax.number(scorer.score)
        case Calibrated(members, slopes, intercept):
            pairs = zip(slopes, members, strict=True)
            terms = [f"{syntax.number(slope)} * {score(it, inputs)}" for slope, it in pairs]
            return probability(syntax.total([syntax.number(intercept), *terms]))
        case Margin(inner):
            return f"(2 * {score(inner, inputs)} - 1)"
        case LogOdds(inner, least):
            chance, floor = score(inner, inputs), syntax.number(least)
            return f"(LN({chance} + {floor}) - LN(1 - {chance} + {floor}))"
        case Encoded(encoding, RuleList() as only):
            return rules.rule_list(only, ScorerColumns(inputs, encoding.columns))
        case Encoded(_, WeightedVote() as vote) if found := rule_lists(scorer):
            return rules.vote(vote, found[1], ScorerColumns(inputs, found[0]))
        case ComponentwiseScorer():
            return additive.componentwise(scorer, ScorerColumns(inputs, scorer.columns))
        case AdditiveScorer():
            log_odds = additive.log_odds(scorer, ScorerColumns(inputs, scorer.columns))
            return probability(log_odds) if scorer.calibrated else log_odds
    raise InputError(
        "This kind of model cannot be exported as SQL.",
        "Those that can are additive, cwb and models of rules (cripper, adacost and the other "
        "boosters on a rule learner), alone or inside min-risk. Train one of them.",
    )


def probability(log_odds: str) -> str:
    return f"(1 / (1 + EXP(-{log_odds})))"
