"""A config's `datasets`: built-in sets and files, each with the costs that apply to it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from adacost_bench.base.errors import InputError
from adacost_bench.base.task import BINARY_CLASSES, Task
from adacost_bench.config.cost_file import read_actions
from adacost_bench.config.document import Node
from adacost_bench.config.experiment import Source
from adacost_bench.config.validation import build, check_labels, chosen, keyed, tagged
from adacost_bench.costs import COST_MODELS, ActionsSettings, CostSettings
from adacost_bench.datasets.builtin import BUILTIN, BuiltinSet
from adacost_bench.datasets.user_file import FileSource
from adacost_bench.tables.text import quoted

COST_EXAMPLE = "cost: {model: ratio, ratio: 5}"


@dataclass(frozen=True)
class DatasetEntry:
    source: Source
    cost: CostSettings
    node: Node


def read_cost(node: Node, folder: Path) -> CostSettings:
    file = node.value.get("actions") if isinstance(node.value, dict) else None
    if file and isinstance(file.value, str):
        actions = replace(file, value=read_actions(folder / Path(file.value).expanduser()))
        node = replace(node, value=node.value | {"actions": actions})
    return tagged(node, "model", COST_MODELS, "cost model")


def read_datasets(nodes: list[Node], folder: Path, cost: CostSettings | None) -> list[DatasetEntry]:
    """`cost` is the config's own, for the entries that have none."""
    entries = [
        DatasetEntry(source, _cost(node, source, cost, folder), node)
        for node in (keyed(node, "name") for node in nodes)
        for source in _sources(node, folder)
    ]
    check_labels(
        [entry.source.label for entry in entries], [entry.node for entry in entries], "data set"
    )
    for entry in entries:
        if entry.cost.regression != entries[0].cost.regression:
            problem = "One config cannot have both classes to flag and numbers to predict."
            raise entry.node.error(problem, "Give the squared-error data sets their own config.")
        if entry.cost.task is Task.MANY_CLASSES and getattr(entry.source, "positive", None):
            raise entry.node.error(
                f"`positive` makes two classes of the target, and {_labels_in(entry.cost)}.",
                "Remove `positive`, or give each action a cost for `positive` and for `negative`.",
            )
    return entries


def _labels_in(cost: CostSettings) -> str:
    if not isinstance(cost, ActionsSettings):
        return f"{cost.model} is for all of its labels"
    return f"the costs name {quoted(sorted(cost.named_classes - set(BINARY_CLASSES)))}"


def _sources(node: Node, folder: Path) -> Iterator[Source]:
    if not node.value.keys() & {"file", "target"}:
        name = node.value.get("name")
        hint = (
            "For a file, write {file: PATH, target: COLUMN}." if name and "." in name.text else ""
        )
        model = chosen(node, "name", BUILTIN, "data set", hint)
        yield build(node, model, model.model_validate, beside=["cost"])
        return
    if "label" in node.value and "name" not in node.value:  # A file's name is its label.
        node.value["name"] = node.value.pop("label")
    validate = partial(FileSource.model_validate, context={"folder": folder})
    try:
        yield from build(node, FileSource, validate, beside=["cost"]).expanded()
    except InputError as error:
        raise InputError(error.problem, error.fix, error.where or node.where) from error


def _cost(node: Node, source: Source, of_config: CostSettings | None, folder: Path) -> CostSettings:
    if "cost" in node.value:
        return read_cost(node.value["cost"], folder)
    built_in = source.own_cost if isinstance(source, BuiltinSet) else None
    if cost := of_config or built_in:
        return cost
    raise node.error(
        f"The key 'cost' is missing, and {source.label} has no costs of its own.",
        f"Add it to the config or to this data set, such as {COST_EXAMPLE}",
    )
