"""From a config's file to an `Experiment`, or to one message that says what is wrong and where."""

import re
import sys
from itertools import takewhile
from pathlib import Path

from pydantic import BaseModel, Field, field_validator

from adacost_bench.algorithms.base import Rounds
from adacost_bench.base.errors import InputError, suggest
from adacost_bench.base.files import shipped
from adacost_bench.base.task import Task
from adacost_bench.config import comparison, document
from adacost_bench.config.algorithm_entries import read_algorithms
from adacost_bench.config.dataset_entries import (
    COST_EXAMPLE,
    DatasetEntry,
    read_cost,
    read_datasets,
)
from adacost_bench.config.document import Node
from adacost_bench.config.experiment import Experiment
from adacost_bench.config.validation import build, tagged
from adacost_bench.datasets.user_file import FileSource
from adacost_bench.policies import BudgetOptions, Budgets
from adacost_bench.policies.rules import MAX_RULES, Rule, RuleOptions, check_order
from adacost_bench.splits import SPLITS, CrossValidation, Scheme
from adacost_bench.splits.rolling import Rolling

_EXAMPLES = {
    "datasets": "datasets: [crx]",
    "cost": COST_EXAMPLE,
    "algorithms": "algorithms: [adaboost, adacost]",
}


class _Scalars(BaseModel):
    name: str = Field(min_length=1, max_length=200)
    seed: int = Field(default=0, ge=0)
    rounds: Rounds = 50

    @field_validator("name")
    @classmethod
    def _names_a_folder(cls, name: str) -> str:
        if re.search(r"[/\\\x00-\x1f]", name) or not name.strip(". "):
            raise ValueError("It is also the name of the result folder, so use no slashes")
        return name


def shipped_configs() -> dict[str, Path]:
    return {path.stem: path for path in sorted(shipped("configs").glob("*.yaml"))}


def about_config(path: Path) -> str:
    """The first sentence of the comment that opens a config."""
    lines = takewhile(lambda line: line.startswith("#"), path.read_text("utf-8").splitlines())
    return " ".join(line.lstrip("# ") for line in lines).partition(". ")[0].removesuffix(".")


def load(config: str | Path) -> Experiment:
    """Read and check a config: a file, or the name of a shipped one. No data is read."""
    path = _find(config)
    root = document.read(path)
    if not isinstance(root.value, dict):
        raise root.error(
            "This is not a config, which has keys such as datasets, cost and algorithms.",
            "`adacost-bench init TABLE --target COLUMN` writes one for a table.",
        )
    scalars = build(
        root,
        _Scalars,
        lambda given: _Scalars.model_validate({"name": path.stem} | given),
        beside=[*_EXAMPLES, "split", "budget", "overrides", *comparison.KEYS],
    )
    _check_needed(root)
    keys = root.value
    cost = read_cost(keys["cost"], path.parent) if "cost" in keys else None
    entries = read_datasets(keys["datasets"].items(), path.parent, cost)
    regression = entries[0].cost.regression
    _import_from(path.parent)
    algorithms = read_algorithms(keys["algorithms"].items(), regression, keys.get("metrics"))
    weighted = any(
        getattr(e.source, key, None) for e in entries for key in ("weight", "negatives_kept")
    )
    classes = 3 if all(entry.cost.task is Task.MANY_CLASSES for entry in entries) else 2
    labels = [spec.label for spec in algorithms]
    return Experiment(
        name=scalars.name,
        seed=scalars.seed,
        datasets=tuple(entry.source for entry in entries),
        cost=cost,
        split=_split(keys["split"]) if "split" in keys else _default_split(entries),
        rounds=scalars.rounds,
        algorithms=algorithms,
        comparison=comparison.read_comparison(keys, labels, regression, classes, weighted),
        places={entry.source.label: entry.node.where for entry in entries},
        own_costs={entry.source.label: entry.cost for entry in entries if entry.cost is not cost},
        budget=_budget(keys["budget"], regression) if "budget" in keys else None,
        overrides=_overrides(keys["overrides"], regression) if "overrides" in keys else (),
    )


def _find(config: str | Path) -> Path:
    path, named = Path(config), shipped_configs()
    if not path.is_file() and str(config).removesuffix(".yaml") in named:
        return named[str(config).removesuffix(".yaml")]
    if path.exists():
        return path
    nearby = [str(file) for file in sorted(path.parent.glob("*.y*ml"))]
    raise InputError(
        f"There is no config file or shipped config '{config}'.",
        suggest(str(config), [*nearby, *named]),
    )


def _check_needed(root: Node) -> None:
    for key, example in _EXAMPLES.items():
        if key not in root.value and key != "cost":  # Each data set may have its own.
            raise root.error(f"The key '{key}' is missing.", f"Add it, such as {example}")
        if key in root.value and root.value[key].value in (None, []):
            raise root.value[key].error(f"{key} is empty.", f"Fill it in, such as {example}")


def _default_split(entries: list[DatasetEntry]) -> Scheme:
    """The rows of a log with `history` may not be shuffled, unless it has a test file."""
    files = (entry.source for entry in entries if isinstance(entry.source, FileSource))
    needs_order = any(source.history and not source.test_file for source in files)
    return Rolling() if needs_order else CrossValidation()


def _split(node: Node) -> Scheme:
    if isinstance(node.value, dict) and "kind" not in node.value:
        able = (
            split for split in SPLITS.values() if node.value.keys() <= split.model_fields.keys()
        )
        model = next(able, CrossValidation)
        return build(node, model, model.model_validate)
    return tagged(node, "kind", SPLITS, "kind of split")


def _budget(node: Node, regression: bool) -> Budgets:
    if regression:
        raise node.error("A budget limits flags, and squared-error has none.", "Remove it.")
    if not node.items() or not all(isinstance(entry.value, dict) for entry in node.items()):
        raise node.error("budget needs keys.", "Write {flags: 20, per: day} or {share: 0.01}.")
    each = tuple(
        build(entry, BudgetOptions, BudgetOptions.model_validate) for entry in node.items()
    )
    try:
        return Budgets(each)
    except InputError as error:
        raise node.error(error.problem, error.fix) from error


def _overrides(node: Node, regression: bool) -> tuple[Rule, ...]:
    if regression:
        raise node.error("An override gives an action, and squared-error has none.", "Remove it.")
    entries = node.items()
    if len(entries) > MAX_RULES or not all(isinstance(entry.value, dict) for entry in entries):
        raise node.error(
            f"overrides needs a list of at most {MAX_RULES} rules.",
            """Write each as {name: embargo, when: "country in ['XA', 'XB']", action: flag}.""",
        )
    rules = tuple(build(entry, RuleOptions, RuleOptions.model_validate).rule for entry in entries)
    try:
        check_order(rules)
    except InputError as error:
        raise node.error(error.problem, error.fix) from error
    return rules


def _import_from(folder: Path) -> None:
    """So that a class of the user's own can lie beside the config. Installed packages go first."""
    if (place := str(folder.resolve())) not in sys.path:
        sys.path.append(place)
