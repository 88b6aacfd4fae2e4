"""What a model asks of a fitted learner."""

from collections.abc import Iterator
from dataclasses import dataclass

from adacost_bench.base.arrays import BoolArray, Floats
from adacost_bench.costs import Costs
from adacost_bench.tables.features import Features


@dataclass(frozen=True, eq=False)
class Contributions:
    """In each row, the baseline and the terms add up to the log-odds, the vote or the number."""

    baseline: float
    terms: dict[tuple[str, ...], Floats]  # By the names of the features that a term reads.


class Scorer:
    """A frozen, `stored` dataclass. A row's score depends on that row alone."""

    @property
    def gives_probabilities(self) -> bool:
        """If not, a classifier's score is a vote or log-odds, above 0 for a positive."""
        return False

    def scores(self, features: Features) -> Floats:
        raise NotImplementedError

    def staged_scores(self, features: Features) -> Iterator[Floats]:
        """The scores after each round; just the final ones from a learner without rounds."""
        yield self.scores(features)

    def own_flags(self, features: Features, costs: Costs) -> BoolArray | None:
        """What the `predict` of a user's own class says. Built-in learners only give scores."""
        return None

    def contributions(self, features: Features) -> Contributions:
        raise NotImplementedError
