"""The rules inside a scorer, for those who put them into words."""

from adacost_bench.scorers.base import Scorer
from adacost_bench.scorers.calibrated import Calibrated
from adacost_bench.scorers.encoding import Encoded
from adacost_bench.scorers.rules import RuleList
from adacost_bench.scorers.votes import WeightedVote
from adacost_bench.tables.features import Columns


def rule_lists(scorer: Scorer) -> tuple[Columns, list[tuple[RuleList, float]]] | None:
    """The lists that have a vote, with their weights. None unless rules alone give the scores."""
    match scorer:
        case Calibrated(members=[member]):
            return rule_lists(member)
        case Encoded(encoding, RuleList() as rules):
            return encoding.columns, [(rules, 1.0)]
        case Encoded(encoding, WeightedVote() as vote):
            lists = [(it, weight) for weight, it in vote.voters() if isinstance(it, RuleList)]
            return (encoding.columns, lists) if lists else None
    return None
