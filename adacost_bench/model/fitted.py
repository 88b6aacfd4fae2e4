"""A fitted model's parts, and how they score rows that have been read."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

from adacost_bench.base.arrays import BoolArray, Floats
from adacost_bench.base.task import Task
from adacost_bench.costs import CostModel, CostTable
from adacost_bench.datasets.rows import Rows
from adacost_bench.features import History, Recipe
from adacost_bench.model.inputs import Inputs, cost_columns
from adacost_bench.model.profile import Profile
from adacost_bench.model.records import Evidence, Origin
from adacost_bench.policies import Policy, ScoredRows
from adacost_bench.scorers.base import Scorer
from adacost_bench.tables.features import Features
from adacost_bench.tables.schema import Schema
from adacost_bench.tables.stream import Batch


@dataclass(frozen=True, eq=False)
class FittedModel:
    """What the rest of this folder works with. `Model` adds the calls for data frames."""

    schema: Schema
    scorer: Scorer
    policy: Policy | None  # None for regression.
    cost_model: CostModel
    origin: Origin | None = None  # Only `train` records it, the evidence and the profile.
    evidence: Evidence = field(default_factory=Evidence)
    recipe: Recipe = field(default_factory=Recipe)
    profile: Profile | None = None

    @property
    def task(self) -> Task:
        return self.cost_model.task

    @property
    def regression(self) -> bool:
        return self.task is Task.REGRESSION

    @cached_property
    def unused_features(self) -> frozenset[str]:
        """The table's columns that no score depends on."""
        used = self.scorer.used_features()
        names = frozenset(column.name for column in self.schema.features)
        in_formulas = (*self.schema_for_answers.costs, *self.schema.inputs)
        read = {*self.recipe.log_columns, *(column.name for column in in_formulas)}
        return frozenset() if used is None else names - used - read

    @property
    def history(self) -> History | None:
        return self.recipe.history

    @cached_property
    def inputs(self) -> Inputs:
        return Inputs(self.schema, self.recipe, self.cost_model, self.profile, self.unused_features)

    @cached_property
    def schema_for_answers(self) -> Schema:
        """The features, the costs that the model reads, and what its budget counts by."""
        schema, policy = self.schema, self.policy or Policy()
        ruled = (name for name in policy.columns if name not in self.recipe.columns.names)
        read = (*self.cost_model.columns, *ruled)
        return replace(
            schema,
            costs=cost_columns(schema, self.recipe.derive.not_among(dict.fromkeys(read))),
            date=schema.date if any(budget.needs_dates for budget in policy.budgets) else None,
            entities=(),
            target=None,
            weight=schema.weight if policy.budgets else None,
        )

    def with_profile(self, training_rows: Rows) -> Self:
        def answer(rows: Rows) -> tuple[Floats, BoolArray | None]:
            if self.policy is None:
                return self.scorer.scores(Features.of(rows.X)), None
            scored = self.score(rows)
            return scored.top_scores, self.policy.without_budget.flags(scored)

        return replace(self, profile=Profile.of(training_rows, answer))

    def score(self, rows: Rows) -> ScoredRows:
        """A classifier's scores for rows that have been read, ready for its policy."""
        features, costs = Features.of(rows.X), self.cost_model.costs(rows.cost_columns)
        return self.score_features(features, costs, rows)

    def score_features(
        self, features: Features, costs: CostTable, rows: Rows | Batch
    ) -> ScoredRows:
        return self.with_scores(self.scorer.scores(features), features, costs, rows)

    def score_by_round(self, rows: Rows) -> Iterator[ScoredRows]:
        """As `score` would give them after each round. A learner without rounds has one."""
        features, costs = Features.of(rows.X), self.cost_model.costs(rows.cost_columns)
        for scores in self.scorer.staged_scores(features):
            yield self.with_scores(scores, features, costs, rows)

    def with_scores(
        self, scores: Floats, features: Features, costs: CostTable, rows: Rows | Batch
    ) -> ScoredRows:
        return ScoredRows(
            scores,
            self.scorer.gives_probabilities,
            costs,
            own_flags=self.scorer.own_flags(features, costs),
            dates=rows.dates,
            weights=rows.weights,
            columns=(self.policy or Policy()).columns_from(rows.cost_columns, features),
        )
