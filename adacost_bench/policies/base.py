"""What a policy is given, and what it answers."""

from dataclasses import dataclass

import numpy as np

from adacost_bench.base.arrays import BoolArray, Floats
from adacost_bench.costs import Costs
from adacost_bench.scorers.calibrated import probabilities


@dataclass(frozen=True, eq=False)
class ScoredRows:
    """All that is known about some rows when they are decided."""

    scores: Floats
    are_probabilities: bool
    costs: Costs  # Of one real row, whatever its weight.
    own_flags: BoolArray | None = None  # From the `predict` of a user's own class.
    dates: np.ndarray | None = None
    weights: Floats | None = None

    @property
    def expected_savings(self) -> Floats:
        """What a flag is expected to save on each row. A vote is taken for log-odds."""
        p = self.scores if self.are_probabilities else probabilities(self.scores)
        costs = self.costs
        return p * (costs.fn - costs.tp) - (1 - p) * (costs.fp - costs.tn)


class Policy:
    """A frozen, `stored` dataclass. No policy flags a row where a flag cannot pay."""

    def flags(self, rows: ScoredRows) -> BoolArray:
        raise NotImplementedError

    def describe(self) -> str:
        """How it decides, as a sentence for a report."""
        raise NotImplementedError

    @property
    def without_budget(self) -> "Policy":
        """The part that decides each row on its own."""
        return self
