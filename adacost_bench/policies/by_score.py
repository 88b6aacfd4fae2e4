"""The policies that decide a row from the learner's answer for it."""

from dataclasses import dataclass

from adacost_bench.base.arrays import Floats, Indices
from adacost_bench.base.stored import stored
from adacost_bench.policies.base import Policy, ScoredRows


@stored("policy.expected-cost")
@dataclass(frozen=True)
class ExpectedCost(Policy):
    def actions(self, rows: ScoredRows) -> Indices:
        return rows.savings.argmax(axis=1)

    def options(self, rows: ScoredRows) -> Floats:
        return rows.savings

    def describe(self) -> str:
        return "It makes the choice of least expected cost, given the row's probabilities."


@stored("policy.vote")
@dataclass(frozen=True)
class Vote(Policy):
    names_a_class = True

    def actions(self, rows: ScoredRows) -> Indices:
        votes = rows.scores
        return rows.costs.actions_for(votes > 0 if votes.ndim == 1 else votes.argmax(axis=1))

    def describe(self) -> str:
        return "It flags a row whose score is above 0, if a flag can pay."


@stored("policy.own-predict")
@dataclass(frozen=True)
class OwnPredict(Policy):
    names_a_class = True

    def actions(self, rows: ScoredRows) -> Indices:
        assert rows.own_flags is not None
        return rows.costs.actions_for(rows.own_flags)

    def describe(self) -> str:
        return "It flags the rows that its own predict method calls positive, if a flag can pay."
