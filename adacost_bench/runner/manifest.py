"""What a result folder records about a run, besides its jobs' results."""

import platform
import sys
from contextlib import suppress
from dataclasses import replace
from importlib import metadata
from pathlib import Path

from adacost_bench.config import Experiment
from adacost_bench.policies.rules import overridden
from adacost_bench.runner import fingerprint
from adacost_bench.runner.code_digest import PACKAGE, distributions
from adacost_bench.runner.cost_grid import cost_grid
from adacost_bench.runner.plan import Plan
from adacost_bench.runner.split_data import Data
from adacost_bench.store import Entry, Manifest
from adacost_bench.store.results import DatasetInfo

_PACKAGES = (
    *("adacost-bench", "joblib", "matplotlib", "numba", "numpy", "pandas"),
    *("scikit-learn", "scipy", "wittgenstein"),
)


def manifest_of(experiment: Experiment, plan: Plan, out: Path) -> Manifest:
    entries = experiment.algorithms
    costs = {source.label: experiment.cost_of(source).model for source in experiment.datasets}
    return Manifest(
        name=experiment.name,
        cost_model=next(iter(costs.values())),
        datasets={name: _info(name, data, costs[name]) for name, data in plan.data.items()},
        algorithms={entry.label: entry.name for entry in entries},
        config=experiment.resolved(out),
        versions=_versions(experiment),
        jobs=[Entry(job.key, job.dataset, job.label, job.split, job.settings) for job in plan.jobs],
        unavailable=plan.unavailable,
        cost_blind=[entry.label for entry in entries if entry.algorithm.cost_blind],
        policies={} if experiment.regression else _policies(experiment),
    )


def _policies(experiment: Experiment) -> dict[str, str]:
    policies = {
        entry.label: overridden(entry.algorithm.policy, experiment.overrides)
        for entry in experiment.algorithms
    }
    budget = experiment.budget
    return {
        label: (budget.around(policy) if budget else policy).describe()
        for label, policy in policies.items()
    }


def _info(name: str, data: Data, cost_model: str) -> DatasetInfo:
    dataset, splitting, costs = data.dataset, data.splitting, data.cost_models[0]
    sizes, y = data.all_rows.sizes, data.all_rows.y
    info = DatasetInfo(
        name=name,
        rows=int(sizes.sum()),
        positives=int(sizes[y].sum()) if y.dtype == bool else None,
        features=dataset.X.shape[1],
        split=splitting.description,
        repeats=splitting.repeats,
        synthetic=dataset.synthetic,
        caveat=dataset.caveat,
        cost_model=cost_model,
        split_kind=splitting.kind,
        warnings=data.warnings,
    )
    if not costs.names_actions:
        return info
    grid = None if dataset.classes else cost_grid(costs, dataset)
    return replace(
        info, classes=dataset.classes, actions=costs.actions, default=costs.default, cost_grid=grid
    )


def _versions(experiment: Experiment) -> dict[str, str]:
    """Of what every run uses, and of the packages that its own estimators come from."""
    estimators = (experiment.estimator(entry, seed=0) for entry in experiment.algorithms)
    tops = {top for estimator in estimators for top in fingerprint.packages_of(estimator)}
    # Finding a package's distribution takes a second, so it is done only where it can add one.
    tops -= {PACKAGE, *_PACKAGES, *sys.stdlib_module_names}
    versions = {"python": platform.python_version()}
    for package in *_PACKAGES, *(name for top in sorted(tops) for name in distributions(top)):
        with suppress(metadata.PackageNotFoundError):
            versions[package] = metadata.version(package)
    return versions
