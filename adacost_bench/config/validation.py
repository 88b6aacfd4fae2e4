"""A config's nodes checked by pydantic models, with one message for each fault."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from types import NoneType
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from adacost_bench.base.errors import InputError, suggest
from adacost_bench.config.document import Node

Built = TypeVar("Built")
Model = TypeVar("Model", bound=BaseModel)

_LONGEST_SHOWN = 60


def build(
    node: Node,
    model: type[BaseModel],
    validate: Callable[[dict[str, Any]], Built],
    beside: Collection[str] = (),
) -> Built:
    """Validate a mapping's values as `model`'s. The keys `beside` are read elsewhere."""
    fields = {info.alias or name: info for name, info in model.model_fields.items()}
    given = {key: item for key, item in node.value.items() if key not in beside}
    for key, item in given.items():
        if key not in fields:
            raise _unknown_key(key, item, [*beside, *fields])
    values = {key: item.plain(_keeps_text(fields[key].annotation)) for key, item in given.items()}
    try:
        return validate(values)
    except ValidationError as error:
        raise _explain(error.errors(), node) from error
    except InputError as error:
        raise node.error(error.problem, error.fix) from error


def _unknown_key(key: str, node: Node, known: Collection[str]) -> InputError:
    if ":" in key:
        fix = "Put a space after the colon."
    elif node.value is None and ")" in key:
        fix = "Put a formula that has a comma in quotes."
    elif node.value is None and key[:1].isdigit():
        fix = "Put several values in square brackets, and write decimals with a point."
    else:
        fix = suggest(key, known)
    return node.error(f"The key {shown(key)} is not known here.", fix)


def _look_up(node: Node, choices: Mapping[str, Built], kind: str, hint: str) -> Built:
    if not node.is_scalar or node.value is None:
        raise node.error(f"This must name one {kind}.", suggest("", choices))
    if node.text not in choices:
        if "," in node.text:
            hint = "Put several in square brackets, such as [one, two]."
        fix = hint or suggest(node.text, choices)
        raise node.error(f"There is no {kind} {shown(node.text)}.", fix)
    return choices[node.text]


def keyed(node: Node, key: str) -> Node:
    """A mapping. A bare word, such as `adacost`, is short for {key: word}."""
    return node if isinstance(node.value, dict) else replace(node, value={key: node})


def chosen(node: Node, key: str, choices: Mapping[str, Any], kind: str, hint: str = "") -> Any:
    """The one of the choices that a mapping names under `key`."""
    if key in node.value:
        return _look_up(node.value[key], choices, kind, hint)
    for given, item in node.value.items():
        if given in choices:
            raise item.error(f"The key '{key}' is missing.", f"Write {{{key}: {given}, ...}}.")
        if given.startswith(f"{key}:"):
            raise item.error(f"{shown(given)} is read as one word.", "Put a space after the colon.")
    raise node.error(f"The key '{key}', which names the {kind}, is missing.", suggest("", choices))


def tagged(node: Node, key: str, models: Mapping[str, type[Model]], kind: str) -> Model:
    """A mapping in which one key says which model reads the rest."""
    node = keyed(node, key)
    model = chosen(node, key, models, kind)
    return build(node, model, model.model_validate)


def check_labels(labels: Sequence[str], entries: list[Node], kind: str) -> None:
    lines: dict[str, int] = {}
    for label, entry in zip(labels, entries, strict=True):
        if label in lines:
            raise entry.error(
                f"The {kind} on line {lines[label]} is called {shown(label)} too.",
                "Remove one, or tell them apart with label: NAME.",
            )
        lines[label] = entry.line


def shown(text: str) -> str:
    return repr(text if len(text) <= _LONGEST_SHOWN else text[:_LONGEST_SHOWN] + "...")


def _keeps_text(annotation: Any) -> Callable[[Any], bool]:
    """Which scalars a field gets as they were typed: `positive: 01` is not the number 1."""
    kinds = _kinds(annotation)
    if kinds <= {str, Path, NoneType}:
        return lambda value: value is not None
    # pydantic would take `true` for the number 1.
    return lambda value: isinstance(value, bool) and not kinds & {bool, Any}


def _kinds(annotation: Any) -> set[Any]:
    """The types at the leaves of an annotation."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Literal:
        return set(map(type, arguments))
    if origin is Annotated:
        return _kinds(arguments[0])
    if not arguments:
        return {annotation}
    return {kind for argument in arguments if argument is not ... for kind in _kinds(argument)}


def _explain(errors: list[ErrorDetails], parent: Node) -> InputError:
    first = errors[0]
    key, node = _locate(first, parent)
    if first["type"] == "missing":
        return node.error(f"The key '{first['loc'][-1]}' is missing.", "Add it.")
    if first["type"] == "extra_forbidden":
        return node.error(f"The key {shown(key)} is not known here.", "Check its spelling.")
    if isinstance(cause := first.get("ctx", {}).get("error"), InputError):
        return node.error(cause.problem, cause.fix)
    if first["loc"][-1:] == ("[key]",):
        return node.error(f"The key {shown(key)} is not known here.", _sentence(first["msg"]))
    if node is parent:
        return node.error(_sentence(first["msg"]))
    # A field that takes several types has an error for each.
    needs = [_sentence(error["msg"]) for error in errors if _locate(error, parent)[1] is node]
    return node.error(f"{key} {_as_given(node)}.", " Or: ".join(dict.fromkeys(needs)) + _hint(node))


def _locate(error: ErrorDetails, node: Node) -> tuple[str, Node]:
    """The innermost key and value of an error. Its path may also name the members of a union."""
    key = ""
    for step in error["loc"]:
        if isinstance(node.value, dict) and step in node.value:
            key, node = str(step), node.value[step]
        elif isinstance(node.value, list) and isinstance(step, int) and step < len(node.value):
            node = node.value[step]
    return key, node


def _as_given(node: Node) -> str:
    if node.value is None:
        return "has no value"
    return f"cannot be {shown(node.text)}" if node.is_scalar else "cannot be what is given"


def _sentence(message: str) -> str:
    message = message.removeprefix("Value error, ").partition(", unable to ")[0]
    message = re.sub(r"^(Input|String|Tuple) should", "It should", message)
    for theirs, ours in (("valid string", "single text"), ("valid integer", "whole number")):
        message = message.replace(theirs, ours)
    return message.replace("a valid ", "a ").rstrip(".") + "."


def _hint(node: Node) -> str:
    if re.fullmatch(r"[\d.]+([ ,;:-]+[\d.]+)+", node.text):
        return " Write a number as 1234.5, and a list as [2, 5]."
    return ""
