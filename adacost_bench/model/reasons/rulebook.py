"""The rules of a rule list, or of an ensemble of them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from adacost_bench.base.arrays import Floats
from adacost_bench.model.reasons.conditions import Rule
from adacost_bench.scorers.base import Scorer
from adacost_bench.scorers.rules import Ints, RuleList
from adacost_bench.scorers.votes import rule_lists
from adacost_bench.tables.features import Columns


@dataclass(frozen=True, eq=False)
class Voter:
    """One rule list. Each array has an entry for each rule, and a last one for the default."""

    rules: RuleList
    votes: Floats  # With the list's weight in them.
    indices: Ints  # Among the rulebook's distinct rules.


@dataclass(frozen=True, eq=False)
class Rulebook:
    """The rule lists that have a vote in a model."""

    columns: Columns
    voters: tuple[Voter, ...]
    distinct: tuple[Rule, ...]

    @classmethod
    def of(cls, scorer: Scorer) -> Self | None:
        """None unless the scores come from rules alone."""
        if (found := rule_lists(scorer)) is None:
            return None
        columns, lists = found
        indices: dict[Rule, int] = {}
        voters = []
        for rules, weight in lists:
            votes = weight * rules.vote
            own = (Rule.of(rules, index, bool(vote > 0)) for index, vote in enumerate(votes))
            numbers = [indices.setdefault(rule, len(indices)) for rule in own]
            voters.append(Voter(rules, votes, np.array(numbers)))
        return cls(columns, tuple(voters), tuple(indices))
