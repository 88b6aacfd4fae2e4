"""The rules of a rule list or of an ensemble of them, and how they fare on the training rows."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from adacost_bench.base.arrays import BoolArray, Floats
from adacost_bench.explain.conditions import Rule
from adacost_bench.explain.parts import learners_in
from adacost_bench.learners.boosting.classifiers import BinaryBooster
from adacost_bench.learners.rules import RuleClassifier
from adacost_bench.model_file import RuleEvidence
from adacost_bench.scorers.rules import Ints, RuleList
from adacost_bench.tables.features import Columns

_MOST_KEPT = 10  # Of an ensemble's rules for a flag, and of those against one.


@dataclass(frozen=True, eq=False)
class Voter:
    """One rule list. Each array has an entry for each rule, and a last one for the default."""

    rules: RuleList
    votes: Floats  # With the list's weight in them.
    places: Ints  # Among the rulebook's distinct rules.


@dataclass(frozen=True, eq=False)
class Rulebook:
    """The rule lists that have a vote in a model."""

    columns: Columns
    voters: tuple[Voter, ...]
    distinct: tuple[Rule, ...]

    @classmethod
    def of(cls, estimator: BaseEstimator) -> Self | None:
        """None unless the model's answers come from rules alone."""
        match learners_in(estimator):
            case [RuleClassifier() as one]:
                return cls._merged(one.columns_, [(one.rules_, 1.0)])
            case [BinaryBooster() as one] if not one.input_.preparation:
                weights = one.ensemble_.final_weights
                weights = weights if weights.any() else np.ones(len(weights))  # As `Tally` does.
                pairs = zip(one.ensemble_.hypotheses, weights, strict=True)
                lists = [
                    (it, weight) for it, weight in pairs if isinstance(it, RuleList) and weight
                ]
                return cls._merged(one.input_.columns, lists)
        return None

    @classmethod
    def _merged(cls, columns: Columns, lists: list[tuple[RuleList, float]]) -> Self:
        places: dict[Rule, int] = {}
        voters = []
        for rules, weight in lists:
            votes = weight * rules.vote
            own = (Rule.of(rules, at, bool(vote > 0)) for at, vote in enumerate(votes))
            numbers = [places.setdefault(rule, len(places)) for rule in own]
            voters.append(Voter(rules, votes, np.array(numbers)))
        return cls(columns, tuple(voters), tuple(places))

    def evidence(self, X: pd.DataFrame, positive: BoolArray) -> tuple[RuleEvidence, ...]:
        """A single list in its order, or an ensemble's rules that cast the most votes."""
        matrix = self.columns.encode(X)
        if len(self.voters) > 1:
            return self._leading(matrix, positive)
        deciding = self.voters[0].rules.first_matches(matrix)
        return tuple(
            self._record(self.distinct[place], deciding == at, positive)
            for at, place in enumerate(self.voters[0].places)
        )

    def _leading(self, matrix: Floats, positive: BoolArray) -> tuple[RuleEvidence, ...]:
        cast = np.zeros(len(self.distinct))
        for voter in self.voters:
            decided = np.bincount(voter.rules.first_matches(matrix), minlength=len(voter.places))
            np.add.at(cast, voter.places, np.abs(voter.votes) * decided)
        records = []
        for side in True, False:
            families = sorted(self._families(side), key=lambda family: -cast[family].sum())
            total = sum(cast[family].sum() for family in families) or 1.0
            for family in families[:_MOST_KEPT]:
                rule = self.distinct[family[cast[family].argmax()]]
                rounds = sum(bool(np.isin(it.places, family).any()) for it in self.voters)
                more = {"rounds": rounds, "share": cast[family].sum() / total}
                records.append(self._record(rule, rule.matches(matrix), positive, **more))
        return tuple(records)

    def _families(self, flags: bool) -> list[list[int]]:
        """One side's rules, with those together that differ only in their limits."""
        families = defaultdict(list)
        for place, rule in enumerate(self.distinct):
            if rule.ranges and rule.flags == flags:
                families[rule.pattern].append(place)
        return list(families.values())

    def _record(
        self, rule: Rule, rows: BoolArray, positive: BoolArray, **more: float
    ) -> RuleEvidence:
        counts = {"rows": int(rows.sum()), "positives": int(positive[rows].sum())}
        words = {"conditions": rule.words(self.columns), "flags": rule.flags}
        return RuleEvidence.model_validate(words | counts | more)
