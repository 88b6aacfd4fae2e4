"""Everything that a config says, checked and frozen."""

import os
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self, TypeVar

from sklearn.base import BaseEstimator

from adacost_bench.algorithms.base import Algorithm
from adacost_bench.base.errors import InputError, suggest
from adacost_bench.config.cost_settings import CostSettings, Regression
from adacost_bench.datasets.builtin import BuiltinSet
from adacost_bench.datasets.dataset import Dataset
from adacost_bench.datasets.user_file import FileSource
from adacost_bench.splits import Scheme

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
    cost: CostSettings
    split: Scheme
    rounds: int
    algorithms: tuple[AlgorithmSpec, ...]
    # Each data set's file and line, by label, for errors that only its data brings to light.
    places: Mapping[str, str] = field(default_factory=dict, compare=False, repr=False)

    @property
    def regression(self) -> bool:
        return isinstance(self.cost, Regression)

    def load(self, source: Source) -> Dataset:
        return source.load(self.cost.columns, self.regression)

    def estimator(self, spec: AlgorithmSpec, seed: int) -> BaseEstimator:
        return spec.algorithm.estimator(self.rounds, seed, self.regression)

    def only(
        self, datasets: Collection[str] | None = None, algorithms: Collection[str] | None = None
    ) -> Self:
        """A part of this experiment, by labels. Its results are those of the whole."""
        return replace(
            self,
            datasets=_select(self.datasets, datasets, "data set"),
            algorithms=_select(self.algorithms, algorithms, "algorithm"),
        )

    def resolved(self, folder: Path) -> dict[str, Any]:
        """A config with every default spelt out, which runs from `folder`."""
        return {
            "name": self.name,
            "seed": self.seed,
            "datasets": [_source_keys(source, folder) for source in self.datasets],
            "cost": self.cost.model_dump(mode="json"),
            "split": self.split.model_dump(mode="json"),
            "rounds": self.rounds,
            "algorithms": [
                {"name": spec.name, "label": spec.label}
                | spec.algorithm.options.model_dump(mode="json", by_alias=True)
                for spec in self.algorithms
            ],
        }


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


def _source_keys(source: Source, folder: Path) -> dict[str, Any]:
    paths = {key: _seen_from(folder, value) for key, value in source if isinstance(value, Path)}
    return source.model_dump(mode="json", by_alias=True, exclude_none=True) | paths


def _seen_from(folder: Path, path: Path) -> str:
    path = path.parent.resolve() / path.name
    with suppress(ValueError):  # No relative path leads to another drive.
        path = Path(os.path.relpath(path, folder.resolve()))
    return path.as_posix()
