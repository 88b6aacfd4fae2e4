"""What a model asks of a fitted learner."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self, TypeVar

import numpy as np

from adacost_bench.base.arrays import Floats
from adacost_bench.costs import CostTable
from adacost_bench.tables.features import Features

Column = TypeVar("Column", str, int)


@dataclass(frozen=True, eq=False)
class Contributions:
    """In each row, the baseline and the terms add up to the log-odds, the vote or the number."""

    baseline: float
    terms: dict[tuple[str, ...], Floats]  # By the names of the features that a term reads.
    approximate: bool = False  # True where a user's own class had to be probed from outside.

    @classmethod
    def by_column(cls, baseline: float, matrix: Floats, features: Features) -> Self:
        """From a matrix with a column for each feature. Columns of one name are added up."""
        terms: dict[tuple[str, ...], Floats] = {}
        for name, values in zip(features.columns.names, matrix.T, strict=True):
            terms[name,] = terms[name,] + values if (name,) in terms else values
        return cls(float(baseline), terms)

    @classmethod
    def weighted_sum(
        cls, parts: Iterable[tuple[float, "Contributions"]], offset: float = 0
    ) -> Self:
        terms: dict[tuple[str, ...], Floats] = {}
        approximate = False
        for weight, part in parts:
            offset += weight * part.baseline
            approximate |= part.approximate
            for names, values in part.terms.items():
                terms[names] = terms.get(names, 0.0) + weight * values
        return cls(float(offset), terms, approximate)

    def named(self) -> dict[str, Floats | float]:
        """The baseline and the terms, as the columns of a table."""
        columns: dict[str, Floats | float] = {"baseline": self.baseline}
        for names, values in self.terms.items():
            name = " × ".join(names)
            columns[f"{name} (feature)" if name == "baseline" else name] = values
        return columns

    def totals(self) -> Floats:
        return np.asarray(self.baseline + sum(self.terms.values()))

    def adding_up_to(self, totals: Floats) -> "Contributions":
        """With what the terms leave unexplained shared among them, in proportion to their size."""
        if not self.terms:
            return self
        values = np.array(list(self.terms.values()))
        sizes = np.where(values.any(axis=0), np.abs(values), 1.0)
        values += (totals - self.totals()) * (sizes / sizes.sum(axis=0))
        terms = dict(zip(self.terms, values, strict=True))
        return Contributions(self.baseline, terms, self.approximate)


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

    def own_flags(self, features: Features, costs: CostTable) -> np.ndarray | None:
        """What the `predict` of a user's own class says. Built-in learners only give scores."""
        return None

    def contributions(self, features: Features) -> Contributions:
        raise NotImplementedError

    def of_class(self, index: int) -> "Scorer":
        """For many classes: what speaks for this one against the rest. It has the contributions."""
        raise NotImplementedError

    def used_features(self) -> set[str] | None:
        """The features that its scores depend on. None stands for all."""
        return None

    def used_columns(self) -> set[int] | None:
        """The same by position, for a scorer inside `Encoded`, which knows no names."""
        return None


def used_by_any(used: list[set[Column] | None]) -> set[Column] | None:
    return None if None in used else {column for own in used for column in own or ()}
