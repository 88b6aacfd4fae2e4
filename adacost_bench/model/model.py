"""A fitted model, with how it reads a table and how it decides."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from adacost_bench.base.arrays import BoolArray
from adacost_bench.costs import CostModel
from adacost_bench.datasets.rows import Rows
from adacost_bench.model.records import Evidence, Origin
from adacost_bench.policies import Policy, ScoredRows
from adacost_bench.scorers.base import Scorer
from adacost_bench.tables.features import Features
from adacost_bench.tables.schema import Schema

if TYPE_CHECKING:
    from adacost_bench.history import History
    from adacost_bench.model.profile import Profile


@dataclass(frozen=True, eq=False)
class Model:
    schema: Schema
    scorer: Scorer
    policy: Policy | None  # None for regression.
    cost_model: CostModel
    origin: Origin | None = None  # Only `train` records it, and the evidence.
    evidence: Evidence = field(default_factory=Evidence)
    history: "History | None" = None
    profile: "Profile | None" = None  # Only `train` records it.

    def score(self, rows: Rows) -> ScoredRows:
        """A classifier's scores for rows that have been read, ready for its policy."""
        features, costs = Features.of(rows.X), self.cost_model.costs(rows.cost_columns)
        return ScoredRows(
            self.scorer.scores(features),
            self.scorer.gives_probabilities,
            costs,
            self.scorer.own_flags(features, costs),
            rows.dates,
            rows.weights,
        )

    def staged_flags(self, rows: Rows, scored: ScoredRows) -> Iterator[BoolArray]:
        """The flags after each round, for rows and what `score` gave for them."""
        assert self.policy is not None
        for scores in self.scorer.staged_scores(Features.of(rows.X)):
            yield self.policy.flags(replace(scored, scores=scores))
