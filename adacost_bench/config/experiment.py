"""Everything that a config says, checked and frozen."""

import logging
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self, TypeVar

from pydantic import BaseModel
from sklearn.base import BaseEstimator

from adacost_bench.algorithms.base import Algorithm
from adacost_bench.base.errors import InputError, suggest
from adacost_bench.config.comparison import Comparison
from adacost_bench.config.paths import relative_path
from adacost_bench.costs import CostSettings
from adacost_bench.datasets.builtin import BuiltinSet
from adacost_bench.datasets.dataset import Dataset
from adacost_bench.datasets.user_file import FileSource
from adacost_bench.formulas.formula import Condition
from adacost_bench.policies import Budgets
from adacost_bench.policies.rules import Rule
from adacost_bench.splits import Scheme

logger = logging.getLogger(__name__)

Source = BuiltinSet | FileSource


@dataclass(frozen=True)
class AlgorithmSpec:
    """An algorithm with its options, under the label that results give it."""

    label: str
    name: str
    algorithm: Algorithm


Labelled = TypeVar("Labelled", bound=Source | AlgorithmSpec)


@dataclass(frozen=True)
class Experiment:
    """Make a variant with `dataclasses.replace(experiment, seed=1)`, or with `only`."""

    name: str
    seed: int
    datasets: tuple[Source, ...]
    cost: CostSettings | None  # None if every data set has its own.
    split: Scheme
    rounds: int
    algorithms: tuple[AlgorithmSpec, ...]
    # Each data set's file and line, by label, for errors that only its data brings to light.
    places: Mapping[str, str] = field(default_factory=dict, compare=False, repr=False)
    own_costs: Mapping[str, CostSettings] = field(default_factory=dict)  # By the data set's label.
    budget: Budgets | None = None
    comparison: Comparison = field(default_factory=Comparison, kw_only=True)
    overrides: tuple[Rule, ...] = field(default=(), kw_only=True)

    @property
    def regression(self) -> bool:
        return self.cost_of(self.datasets[0]).regression

    @property
    def conditions(self) -> list[Condition]:
        """Those of the overrides, and of every algorithm's rules."""
        own = (rule for entry in self.algorithms for rule in entry.algorithm.rules)
        return list(dict.fromkeys(rule.when for rule in (*self.overrides, *own) if rule.when))

    def cost_of(self, source: Source) -> CostSettings:
        cost = self.own_costs.get(source.label, self.cost)
        assert cost is not None
        return cost

    def load(self, source: Source) -> Dataset:
        cost = self.cost_of(source)
        conditions = self.conditions
        if isinstance(source, FileSource):
            source = source if self.split.shuffles else source.split_in_time()
            return source.load(
                cost.texts,
                needs_amount=cost.reads_amount,
                task=cost.task,
                conditions=conditions,
                segments=self.comparison.segments,
            )
        if source.own_cost and source.label not in self.own_costs:
            logger.warning(
                "%s has costs of its own, and the config's `cost` replaces them. To use its own,"
                " move that `cost` into the entries of the data sets that need it.",
                source.label,
            )
        return source.load(cost.texts, task=cost.task, conditions=conditions)

    def estimator(self, spec: AlgorithmSpec, seed: int) -> BaseEstimator:
        return spec.algorithm.estimator(self.rounds, seed, self.regression)

    def only(
        self, datasets: Collection[str] | None = None, algorithms: Collection[str] | None = None
    ) -> Self:
        """A part of this experiment, by labels. Its results are those of the whole."""
        comparison = self.comparison
        if algorithms is not None and comparison.baseline not in algorithms:
            comparison = replace(comparison, baseline=None)
        return replace(
            self,
            datasets=_select(self.datasets, datasets, "data set"),
            algorithms=_select(self.algorithms, algorithms, "algorithm"),
            comparison=comparison,
        )

    def resolved(self, folder: Path) -> dict[str, Any]:
        """A config with every default spelt out, which runs from `folder`."""
        keys = {
            "name": self.name,
            "seed": self.seed,
            "datasets": [self._source_keys(source, folder) for source in self.datasets],
            "cost": _keys(self.cost),
            "budget": self.budget and self.budget.config_keys(),
            "overrides": [rule.config_keys() for rule in self.overrides] or None,
            "split": _keys(self.split),
            "rounds": self.rounds,
            "algorithms": [_algorithm_keys(spec) for spec in self.algorithms],
            **self.comparison.config_keys(),
        }
        return {key: value for key, value in keys.items() if value is not None}

    def _source_keys(self, source: Source, folder: Path) -> dict[str, Any]:
        paths = {
            key: relative_path(value, folder) for key, value in source if isinstance(value, Path)
        }
        cost = {"cost": _keys(own)} if (own := self.own_costs.get(source.label)) else {}
        return source.model_dump(mode="json", by_alias=True, exclude_none=True) | paths | cost


def _select(
    entries: tuple[Labelled, ...], labels: Collection[str] | None, kind: str
) -> tuple[Labelled, ...]:
    if labels is None:
        return entries
    known = [entry.label for entry in entries]
    for label in labels:
        if label not in known:
            raise InputError(f"The config has no {kind} '{label}'.", suggest(label, known))
    return tuple(entry for entry in entries if entry.label in labels)


def _keys(settings: BaseModel | None) -> dict[str, Any] | None:
    return settings.model_dump(mode="json", exclude_none=True) if settings else None


def _algorithm_keys(spec: AlgorithmSpec) -> dict[str, Any]:
    keys = spec.algorithm.config_keys()
    return ({} if "class" in keys else {"name": spec.name}) | {"label": spec.label} | keys
