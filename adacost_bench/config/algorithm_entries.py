"""A config's `algorithms`: each entry by name or by class, with its grid and its tuning."""

import logging
from collections import Counter
from inspect import signature

from pydantic import BaseModel, Field

from adacost_bench.algorithms import ALGORITHMS
from adacost_bench.algorithms.base import Algorithm, Options
from adacost_bench.algorithms.before import Before, BeforeOptions
from adacost_bench.algorithms.calibrate import Calibrate, CalibrateOptions
from adacost_bench.algorithms.learners import import_class
from adacost_bench.algorithms.own_class import OwnClass, OwnClassOptions
from adacost_bench.algorithms.threshold import ThresholdOptions, TunedThreshold
from adacost_bench.algorithms.tuned import Tuned
from adacost_bench.algorithms.wrapper import Wrapper
from adacost_bench.base.errors import InputError, suggest
from adacost_bench.config.comparison import read_comparison
from adacost_bench.config.document import Node
from adacost_bench.config.experiment import AlgorithmSpec
from adacost_bench.config.validation import build, check_labels, chosen, keyed
from adacost_bench.config.variants import variants
from adacost_bench.metrics.metric import Metric

logger = logging.getLogger(__name__)

_ENTRY_KEYS = ("name", "label", "grid", "tune")
# The keys that any entry may have, from the innermost: a sampler never sees a held-out row.
_WRAPPERS: dict[str, tuple[type[Wrapper], type[Options]]] = {
    "before": (Before, BeforeOptions),
    "calibrate": (Calibrate, CalibrateOptions),
    "decide": (TunedThreshold, ThresholdOptions),
}


class _Label(BaseModel):
    label: str | None = Field(default=None, min_length=1, max_length=200)


def read_algorithms(
    entries: list[Node], regression: bool, metrics: Node | None = None
) -> tuple[AlgorithmSpec, ...]:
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
            specs.append(AlgorithmSpec(own, _name(node), _tuned(variant, regression, metrics)))
            places.append(node)
    check_labels([spec.label for spec in specs], places, "algorithm")
    for spec in specs:
        if spec.algorithm.caution:
            logger.warning("In %s, %s", spec.label, spec.algorithm.caution)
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
        elif key == "before":
            steps = (keyed(step, "class").value.get("class") for step in item.items())
            words += [step.text.rpartition(".")[2] for step in steps if step]
        elif isinstance(item.value, dict) and "class" in item.value:
            words.append(item.value["class"].text.rpartition(".")[2])
        elif key not in ("name", "class") and item.is_scalar:
            words.append(item.text if isinstance(item.value, str) else f"{key}={item.text}")
    return "-".join(words)


def _defaults(node: Node) -> dict[str, object]:
    return {} if _is_class(node) else dict(ALGORITHMS[_name(node)].options)


def _tuned(node: Node, regression: bool, metrics: Node | None) -> Algorithm:
    if "tune" not in node.value:
        if "tune_by" in _shared_keys(node):
            fix = "Add tune, as in tune: {rounds: [10, 50]}. To rank the algorithms, use rank_by."
            raise node.value["tune_by"].error("tune_by has nothing to tune.", fix)
        return _algorithm(node, regression)
    entries = variants(node, "tune", _defaults(node))
    candidates = {values: _algorithm(entry, regression) for values, entry in entries}
    first = next(iter(candidates.values()))
    values = {
        key: [choice.plain() for choice in item.items()]
        for key, item in node.value["tune"].value.items()
    }
    others = {key: item.plain() for key, item in node.value.items() if key not in _ENTRY_KEYS}
    others.pop("tune_by", None)
    metric = _tune_by(node, regression, metrics)
    return Tuned(first.about, first.options, candidates, values, others, metric)


def _tune_by(node: Node, regression: bool, metrics: Node | None) -> Metric | None:
    """None for the loss, and for any metric that puts the variants in the same order."""
    if "tune_by" not in _shared_keys(node):
        return None
    keys = {"rank_by": node.value["tune_by"]} | ({"metrics": metrics} if metrics else {})
    read = read_comparison(keys, (), regression)
    return next((one for one in read.metrics if one.name == read.rank_by and one.measure), None)


def _shared_keys(node: Node) -> set[str]:
    """Those of the keys for any entry that this one has. A class's own arguments come first."""
    keys: set[str] = node.value.keys() & {*_WRAPPERS, "tune_by"}
    if not (keys and _is_class(node)):
        return keys
    try:
        theirs = signature(import_class(_name(node))).parameters
    except InputError as error:
        raise node.error(error.problem, error.fix) from error
    # A class has its own ways to decide, besides the threshold.
    tuned = "decide" in keys and node.value["decide"].value == "tuned-threshold"
    return keys - {*theirs, "decide"} | ({"decide"} if tuned else set())


def _algorithm(node: Node, regression: bool) -> Algorithm:
    algorithm = _own_class(node) if _is_class(node) else _named(node)
    shared = _shared_keys(node)
    for key, (wrapper, options) in _WRAPPERS.items():
        if key in shared:
            if regression:
                raise node.value[key].error(
                    f"{key} is for classes, and squared-error is regression.", "Remove it."
                )
            if algorithm.rules:
                problem = f"{key} is for an algorithm that learns, and fixed-rules does not."
                raise node.value[key].error(problem, "Remove it.")
            given = build(node, options, options.model_validate, beside=node.value.keys() - {key})
            algorithm = wrapper.of(algorithm, given)
    if regression and not algorithm.regresses:
        able = [other for other, entry in ALGORITHMS.items() if entry.regresses]
        problem = f"{_name(node)} classifies, and squared-error is regression."
        raise node.error(problem, suggest("", able))
    return algorithm


def _named(node: Node) -> Algorithm:
    algorithm, beside = ALGORITHMS[_name(node)], (*_ENTRY_KEYS, *_WRAPPERS, "tune_by")
    if (decide := node.value.get("decide")) and decide.value == "min-risk":
        fix = "For the decision of least expected cost, write calibrate: sigmoid."
        raise decide.error("decide: min-risk is for a class of your own.", fix)
    return build(node, type(algorithm.options), algorithm.with_options, beside=beside)


def _own_class(node: Node) -> Algorithm:
    """Every key that is not ours is an argument of the class's constructor."""
    ours = {"class", "fit_costs", "decide"}
    beside = {"label", *_shared_keys(node)} - ours
    theirs = node.value.keys() - ours - beside
    arguments = {key: item.plain() for key, item in node.value.items() if key in theirs}
    options = build(
        node,
        OwnClassOptions,
        lambda given: OwnClassOptions.model_validate(given | {"arguments": arguments}),
        beside={*theirs, *beside},
    )
    return OwnClass("A class of your own", options)
