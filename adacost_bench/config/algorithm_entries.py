"""A config's `algorithms`: each entry by name or by class, with its grid and its tuning."""

from collections import Counter

from pydantic import BaseModel, Field

from adacost_bench.algorithms import ALGORITHMS
from adacost_bench.algorithms.base import Algorithm
from adacost_bench.algorithms.own_class import OwnClass, OwnClassOptions
from adacost_bench.algorithms.tuned import Tuned
from adacost_bench.base.errors import suggest
from adacost_bench.config.document import Node
from adacost_bench.config.experiment import AlgorithmSpec
from adacost_bench.config.validation import build, check_labels, chosen, keyed
from adacost_bench.config.variants import variants

_ENTRY_KEYS = ("name", "label", "grid", "tune")


class _Label(BaseModel):
    label: str | None = Field(default=None, min_length=1, max_length=200)


def read_algorithms(entries: list[Node], regression: bool) -> tuple[AlgorithmSpec, ...]:
    nodes = [keyed(entry, "name") for entry in entries]
    uses = Counter(_label(node) for node in nodes if "grid" not in node.value)
    specs, places = [], []
    for node in nodes:
        label = _label(node)
        if uses[label] > ("grid" not in node.value) and "label" not in node.value:
            label = _telling_label(node)
        grid = variants(node, "grid", _defaults(node)) if "grid" in node.value else [("", node)]
        for values, variant in grid:
            own = "-".join([label, *filter(None, values.split(", "))])
            specs.append(AlgorithmSpec(own, _name(node), _tuned(variant, regression)))
            places.append(node)
    check_labels([spec.label for spec in specs], places, "algorithm")
    return tuple(specs)


def _is_class(node: Node) -> bool:
    return "class" in node.value


def _name(node: Node) -> str:
    if _is_class(node):
        return str(node.value["class"].text)
    hint = "For a class of your own, write {class: MODULE.CLASS}."
    given = node.value.get("name")
    chosen(node, "name", ALGORITHMS, "algorithm", hint if given and "." in given.text else "")
    return str(node.value["name"].text)


def _label(node: Node) -> str:
    given = build(node, _Label, _Label.model_validate, beside=node.value.keys() - {"label"})
    return given.label or _name(node).rpartition(".")[2]


def _telling_label(node: Node) -> str:
    """The name with the options that the entry sets, such as `min-risk-logistic`."""
    words = [_label(node)]
    for key, item in node.value.items():
        if key == "tune":
            words.append("tuned")
        elif isinstance(item.value, dict) and "class" in item.value:
            words.append(item.value["class"].text.rpartition(".")[2])
        elif key not in ("name", "class") and item.is_scalar:
            words.append(item.text if isinstance(item.value, str) else f"{key}={item.text}")
    return "-".join(words)


def _defaults(node: Node) -> dict[str, object]:
    return {} if _is_class(node) else dict(ALGORITHMS[_name(node)].options)


def _tuned(node: Node, regression: bool) -> Algorithm:
    if "tune" not in node.value:
        return _algorithm(node, regression)
    entries = variants(node, "tune", _defaults(node))
    candidates = {values: _algorithm(entry, regression) for values, entry in entries}
    first = next(iter(candidates.values()))
    values = {
        key: [it.plain() for it in item.items()] for key, item in node.value["tune"].value.items()
    }
    others = {key: item.plain() for key, item in node.value.items() if key not in _ENTRY_KEYS}
    return Tuned(first.about, first.options, candidates, values, others)


def _algorithm(node: Node, regression: bool) -> Algorithm:
    algorithm = _own_class(node) if _is_class(node) else _named(node)
    if regression and not algorithm.regresses:
        able = [other for other, entry in ALGORITHMS.items() if entry.regresses]
        problem = f"{_name(node)} classifies, and squared-error is regression."
        raise node.error(problem, suggest("", able))
    return algorithm


def _named(node: Node) -> Algorithm:
    algorithm = ALGORITHMS[_name(node)]
    return build(node, type(algorithm.options), algorithm.with_options, beside=_ENTRY_KEYS)


def _own_class(node: Node) -> Algorithm:
    """Every key that is not ours is an argument of the class's constructor."""
    ours = {"class", "fit_costs", "decide"}
    theirs = node.value.keys() - ours - {"label"}
    arguments = {key: item.plain() for key, item in node.value.items() if key in theirs}
    options = build(
        node,
        OwnClassOptions,
        lambda given: OwnClassOptions.model_validate(given | {"arguments": arguments}),
        beside={*theirs, "label"},
    )
    return OwnClass("A class of your own", options)
