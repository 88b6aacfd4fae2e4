"""What an algorithm is given to fit, and what it gives back."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from adacost_bench.base.arrays import Floats, Indices
from adacost_bench.costs import CostTable
from adacost_bench.datasets.rows import Rows
from adacost_bench.learners.estimator import FitFacts, TableEstimator
from adacost_bench.learners.inner_folds import Folds, first_folds, inner_folds
from adacost_bench.policies import Budgets, Policy, ScoredRows
from adacost_bench.policies.budget_options import Allowances
from adacost_bench.policies.rules import Rule, overridden
from adacost_bench.scorers.base import Scorer
from adacost_bench.scorers.by_class import ByClass, normalised
from adacost_bench.scorers.constant import Constant
from adacost_bench.tables.features import Features

FOLDS = 3
ENOUGH_HELD_OUT = 500  # Rows of the rarer class. More would cost time and change little.


@dataclass(frozen=True, eq=False)
class Fit:
    scorer: Scorer
    policy: Policy | None  # None for regression.
    facts: FitFacts = field(default_factory=FitFacts)

    def score(self, rows: Rows, costs: CostTable) -> ScoredRows:
        features = Features.of(rows.X)
        return self.with_scores(self.scorer.scores(features), features, rows, costs)

    def with_scores(
        self, scores: Floats, features: Features, rows: Rows, costs: CostTable
    ) -> ScoredRows:
        return ScoredRows(
            *(scores, self.scorer.gives_probabilities, costs),
            *(self.scorer.own_flags(features, costs), rows.dates, rows.weights),
            (self.policy or Policy()).columns_from(rows.cost_columns, features),
        )


@dataclass(frozen=True, eq=False)
class Training:
    """Training rows, with their costs under each setting that a fit serves."""

    rows: Rows
    costs: Sequence[CostTable]  # Empty for regression.
    budget: Budgets | None = None
    allowances: Allowances = ()  # For the periods that the test rows cover only in part.
    progress: Callable[[str], None] | None = None
    overrides: tuple[Rule, ...] = ()

    def inner_splits(self, seed: int) -> Iterator[tuple["Training", "Training"]]:
        """The rows to fit on, with the held-out rows' part of any budget, and the held-out rows."""
        folds = self.inner_folds(seed)
        for (fitted, held_out), allowances in zip(folds, self.allowances_of(folds), strict=True):
            yield self._take(fitted, allowances), self._take(held_out, ())

    def allowances_of(self, folds: Folds) -> list[Allowances]:
        return allowances_for(self.budget, self.rows, [held_out for _, held_out in folds])

    def _take(self, indices: Indices, allowances: Allowances) -> "Training":
        costs = [costs[indices] for costs in self.costs]
        return Training(
            self.rows.take(indices), costs, self.budget, allowances, overrides=self.overrides
        )

    def inner_folds(self, seed: int) -> Folds:
        """Rows to fit on and rows to hold out, by date and by group, and no more than needed."""
        rows = self.rows
        classes = rows.y if self.costs else rows.y > np.median(rows.y)
        folds = inner_folds(classes, FOLDS, seed, rows.dates, rows.groups, rows.label_delay)
        return first_folds(folds, classes, ENOUGH_HELD_OUT)

    def fit_of(self, fitted: TableEstimator, policy: Policy) -> Fit:
        return Fit(
            fitted.scorer(), self.within_budget(policy) if self.costs else None, fitted.facts()
        )

    def class_shares(self) -> Scorer:
        """The probabilities of a model that learns nothing else."""
        rows = self.rows
        totals = np.bincount(rows.y, rows.weights, len(rows.classes) or 2)
        shares = [Constant(float(share), is_probability=True) for share in totals / totals.sum()]
        return normalised(ByClass(tuple(shares))) if rows.classes else shares[1]

    def within_budget(self, policy: Policy) -> Policy:
        """The overrides lie inside the budgets, whose places they use up first."""
        policy = overridden(policy, self.overrides)
        return self.budget.around(policy, self.allowances) if self.budget else policy


def allowances_for(budget: Budgets | None, rows: Rows, tests: list[Indices]) -> list[Allowances]:
    return budget.allowances(rows, tests) if budget else [()] * len(tests)
