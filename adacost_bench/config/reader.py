"""From a config's file to an `Experiment`, or to one message that says what is wrong and where."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, Field, field_validator

from adacost_bench.algorithms import ALGORITHMS
from adacost_bench.algorithms.kinds import Rounds
from adacost_bench.base.errors import InputError, suggest
from adacost_bench.base.files import shipped
from adacost_bench.config import document
from adacost_bench.config.cost_settings import COST_SETTINGS, Regression
from adacost_bench.config.document import Node
from adacost_bench.config.experiment import AlgorithmSpec, Experiment, Source
from adacost_bench.config.validation import build, choose, shown
from adacost_bench.datasets.builtin import BUILTIN
from adacost_bench.datasets.user_file import FileSource
from adacost_bench.splits import CrossValidation, MonthPairs, Scheme

Model = TypeVar("Model", bound=BaseModel)

_SCHEMES: dict[str, Any] = {"cv": CrossValidation, "month-pairs": MonthPairs}
_NEEDED = {
    "datasets": "datasets: [crx]",
    "cost": "cost: {model: ratio, ratio: 5}",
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
            raise ValueError("It names the result folder, so use words with no slashes")
        return name


class _Label(BaseModel):
    label: str | None = Field(default=None, min_length=1, max_length=200)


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
        beside=[*_NEEDED, "split"],
    )
    _check_needed(root)
    keys = root.value
    entries = keys["datasets"].items()
    sources = [_source(entry, path.parent) for entry in entries]
    _check_labels(sources, entries, "data set")
    cost = _tagged(keys["cost"], "model", COST_SETTINGS, "cost model")
    return Experiment(
        name=scalars.name,
        seed=scalars.seed,
        datasets=tuple(sources),
        cost=cost,
        split=_split(keys["split"]) if "split" in keys else CrossValidation(),
        rounds=scalars.rounds,
        algorithms=_specs(keys["algorithms"].items(), isinstance(cost, Regression)),
        places={source.label: entry.where for source, entry in zip(sources, entries, strict=True)},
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
    for key, example in _NEEDED.items():
        if key not in root.value:
            raise root.error(f"The key '{key}' is missing.", f"Add it, such as {example}")
        if root.value[key].value in (None, []):
            raise root.value[key].error(f"{key} is empty.", f"Fill it in, such as {example}")


def _keyed(node: Node, key: str) -> Node:
    """A mapping. A bare word, such as `adacost`, is short for {key: word}."""
    return node if isinstance(node.value, dict) else replace(node, value={key: node})


def _chosen(node: Node, key: str, choices: Mapping[str, Any], kind: str, hint: str = "") -> Any:
    if key in node.value:
        return choose(node.value[key], choices, kind, hint)
    for given, item in node.value.items():
        if given in choices:
            raise item.error(f"The key '{key}' is missing.", f"Write {{{key}: {given}, ...}}.")
        if given.startswith(f"{key}:"):
            raise item.error(f"{shown(given)} is read as one word.", "Put a space after the colon.")
    raise node.error(f"The key '{key}', which names the {kind}, is missing.", suggest("", choices))


def _tagged(node: Node, key: str, models: Mapping[str, type[Model]], kind: str) -> Model:
    """A mapping in which one key says which model reads the rest."""
    node = _keyed(node, key)
    model = _chosen(node, key, models, kind)
    return build(node, model, model.model_validate)


def _split(node: Node) -> Scheme:
    if isinstance(node.value, dict) and "kind" not in node.value:
        model: Any = MonthPairs if "gap" in node.value else CrossValidation
        return build(node, model, model.model_validate)
    return _tagged(node, "kind", _SCHEMES, "kind of split")


def _source(entry: Node, folder: Path) -> Source:
    node = _keyed(entry, "name")
    if node.value.keys() & {"file", "target"}:
        if "label" in node.value and "name" not in node.value:  # A file's name is its label.
            node.value["name"] = node.value.pop("label")
        validate = partial(FileSource.model_validate, context={"folder": folder})
        return build(node, FileSource, validate)
    hint = "For a file, write {file: PATH, target: COLUMN}." if "." in entry.text else ""
    model = _chosen(node, "name", BUILTIN, "data set", hint)
    return build(node, model, model.model_validate)


def _specs(entries: list[Node], regression: bool) -> tuple[AlgorithmSpec, ...]:
    nodes = [_keyed(entry, "name") for entry in entries]
    specs = [_spec(node, regression) for node in nodes]
    uses = Counter(spec.label for spec in specs)
    for index, (spec, node) in enumerate(zip(specs, nodes, strict=True)):
        if uses[spec.label] > 1 and "label" not in node.value:
            specs[index] = replace(spec, label=_telling_label(spec.name, node))
    _check_labels(specs, entries, "algorithm")
    return tuple(specs)


def _spec(node: Node, regression: bool) -> AlgorithmSpec:
    algorithm = _chosen(node, "name", ALGORITHMS, "algorithm")
    name = node.value["name"].text
    if regression and not algorithm.regresses:
        able = [other for other, entry in ALGORITHMS.items() if entry.regresses]
        raise node.error(f"{name} classifies, and squared-error is regression.", suggest("", able))
    label = build(node, _Label, _Label.model_validate, beside=node.value.keys() - {"label"}).label
    options = type(algorithm.options)
    configured = build(node, options, algorithm.with_options, beside=("name", "label"))
    return AlgorithmSpec(label or name, name, configured)


def _telling_label(name: str, node: Node) -> str:
    """The name with the options that the entry sets, such as `min-risk-logistic`."""
    words = [name]
    for key, item in node.value.items():
        if isinstance(item.value, dict) and "class" in item.value:
            words.append(item.value["class"].text.rpartition(".")[2])
        elif key != "name" and item.is_scalar:
            words.append(item.text if isinstance(item.value, str) else f"{key}={item.text}")
    return "-".join(words)


def _check_labels(
    labelled: Sequence[Source | AlgorithmSpec], entries: list[Node], kind: str
) -> None:
    lines: dict[str, int] = {}
    for item, entry in zip(labelled, entries, strict=True):
        if item.label in lines:
            raise entry.error(
                f"The {kind} on line {lines[item.label]} is called {shown(item.label)} too.",
                "Remove one, or tell them apart with label: NAME.",
            )
        lines[item.label] = entry.line
