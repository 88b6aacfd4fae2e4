"""A booster's final hypothesis f(x) = Σ α h(x), as a vote or as a share of the votes."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Self, TypeVar

import numpy as np

from adacost_bench.base.arrays import Floats
from adacost_bench.base.stored import require, stored
from adacost_bench.scorers.base import Contributions, Scorer, used_by_any
from adacost_bench.scorers.calibrated import Calibrated
from adacost_bench.scorers.constant import Constant
from adacost_bench.scorers.encoding import Encoded
from adacost_bench.scorers.rules import RuleList
from adacost_bench.tables.features import Columns, Features

Stage = TypeVar("Stage")


class Tally:
    """Adds up votes round by round. Until some round has earned a vote, all vote equally."""

    def __init__(self) -> None:
        self.weighted: Any = 0.0
        self.equal: Any = 0.0
        self.earned = False

    def add(self, votes: Floats, weight: float, closing_weight: float) -> Floats:
        """The score if this round is the last."""
        if not self.earned:
            self.equal = self.equal + votes
        has_vote = self.earned or closing_weight
        score = self.weighted + closing_weight * votes if has_vote else self.equal
        self.weighted = self.weighted + weight * votes
        self.earned = self.earned or bool(weight)
        return score


def running_sums(votes: Iterable[Floats], weights: Floats, closing: Floats) -> Iterator[Floats]:
    """f(x) after each round, from each round's h(x)."""
    tally = Tally()
    return (tally.add(*step) for step in zip(votes, weights, closing, strict=True))


def last(stages: Iterable[Stage]) -> Stage:
    return deque(stages, maxlen=1)[0]


@stored("vote")
@dataclass(frozen=True, eq=False)
class WeightedVote(Scorer):
    """Each member's score is a round's h(x): the predicted sign times the confidence."""

    members: tuple[Scorer, ...]
    weights: Floats  # α, negative for a reversed hypothesis and 0 for a skipped one.
    closing_weights: Floats  # What takes α's place if the round is the last.
    tie: float  # The score of a tied vote: the least number of the sign that wins ties.

    def __post_init__(self) -> None:
        shapes = {self.weights.shape, self.closing_weights.shape}
        require(self.members and shapes == {(len(self.members),)}, "a round has no weight")

    @staticmethod
    def stages(
        votes: Iterable[Floats], weights: Floats, closing: Floats, tie: float
    ) -> Iterator[Floats]:
        """The scores after each round, from each round's h(x)."""
        return (np.where(sums == 0, tie, sums) for sums in running_sums(votes, weights, closing))

    @property
    def final_weights(self) -> Floats:
        """Each member's weight in the final vote. If none has earned one, all vote equally."""
        weights = np.append(self.weights[:-1], self.closing_weights[-1])
        return weights if weights.any() else np.ones(len(weights))

    def voters(self) -> list[tuple[float, Scorer]]:
        """The members that count in the final vote, with their weights."""
        pairs = zip(self.final_weights.tolist(), self.members, strict=True)
        return [(weight, member) for weight, member in pairs if weight]

    def scores(self, features: Features) -> Floats:
        sums = np.zeros(len(features))
        for weight, member in self.voters():
            sums += weight * member.scores(features)
        return np.where(sums == 0, self.tie, sums)

    def staged_scores(self, features: Features) -> Iterator[Floats]:
        votes = (member.scores(features) for member in self.members)
        return self.stages(votes, self.weights, self.closing_weights, self.tie)

    def contributions(self, features: Features) -> Contributions:
        """They add up to the vote Σ α h(x), also where the score is a share of the votes."""
        parts = ((weight, member.contributions(features)) for weight, member in self.voters())
        return Contributions.weighted_sum(parts)

    def used_columns(self) -> set[int] | None:
        return used_by_any([member.used_columns() for _, member in self.voters()])

    def encoded_once(self) -> Scorer:
        """The same vote, with an encoding that all its members share done once for them."""
        readers = [member for member in self.members if not isinstance(member, Constant)]
        encodings = {member.encoding if isinstance(member, Encoded) else None for member in readers}
        if len(encodings) != 1 or (shared := encodings.pop()) is None:
            return self
        members = tuple(
            member.scorer if isinstance(member, Encoded) else member for member in self.members
        )
        return Encoded(shared, replace(self, members=members))

    def negated(self) -> Self:
        """For a fit on rows of one class, whose members can only be rule lists or constants."""
        members = [member for member in self.members if isinstance(member, RuleList | Constant)]
        return replace(self, members=tuple(member.negated() for member in members), tie=-self.tie)


@stored("vote-share")
@dataclass(frozen=True, eq=False)
class VoteShare(WeightedVote):
    """The positive class's share of all votes, weighted by α and by confidence."""

    @staticmethod
    def stages(
        votes: Iterable[Floats], weights: Floats, closing: Floats, tie: float
    ) -> Iterator[Floats]:
        signed, unsigned = Tally(), Tally()
        tied = 0.5 + np.sign(tie) * np.finfo(float).eps
        for vote, weight, if_last in zip(votes, weights, closing, strict=True):
            cast = unsigned.add(np.abs(vote), abs(weight), abs(if_last))
            shares = 0.5 + 0.5 * signed.add(vote, weight, if_last) / cast
            yield np.where(shares == 0.5, tied, shares)

    @property
    def gives_probabilities(self) -> bool:
        return True

    def scores(self, features: Features) -> Floats:
        return last(self.staged_scores(features))


def rule_lists(scorer: Scorer) -> tuple[Columns, list[tuple[RuleList, float]]] | None:
    """The lists that have a vote, with their weights. None unless rules alone give the scores."""
    match scorer:
        case Calibrated(members=[member]):
            return rule_lists(member)
        case Encoded(encoding, RuleList() as rules):
            return encoding.columns, [(rules, 1.0)]
        case Encoded(encoding, WeightedVote() as vote):
            lists = [
                (voter, weight) for weight, voter in vote.voters() if isinstance(voter, RuleList)
            ]
            return (encoding.columns, lists) if lists else None
    return None
