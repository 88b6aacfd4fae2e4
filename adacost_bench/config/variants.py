"""`grid` and `tune`: an algorithm's entry with each combination of some options' values."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import product
from math import prod
from typing import Any

from adacost_bench.config.document import Node

MAX_VARIANTS = 1000


def variants(entry: Node, key: str, defaults: Mapping[str, Any]) -> Iterator[tuple[str, Node]]:
    """Each variant's name, such as "rounds=10", and the entry with its values in place of `key`.

    A dotted option such as `learner.max_depth` reaches into `learner`, or into its default.
    """
    choices = _choices(entry.value[key], key)
    rest = replace(entry, value={name: node for name, node in entry.value.items() if name != key})
    for values in product(*choices.values()):
        variant, words = rest, []
        for (option, listed), value in zip(choices.items(), values, strict=True):
            variant = _with(variant, option.split("."), value, defaults, key)
            word = value.text if value.is_scalar else f"#{listed.index(value) + 1}"
            words.append(f"{option}={word}")
        yield ", ".join(words), variant


def _choices(node: Node, key: str) -> dict[str, list[Node]]:
    example = f"Write, for example, {key}: {{rounds: [10, 50]}}."
    if not (isinstance(node.value, dict) and node.value):
        raise node.error(f"{key} must list values for one or more options.", example)
    choices = {option: values.items() for option, values in node.value.items()}
    for option, values in choices.items():
        where = node.value[option]
        if option in ("name", "class", "label", "grid", "tune"):
            raise where.error(f"{key} cannot vary {option}.", "Give each its own entry.")
        if not values:
            raise where.error(f"{option} has no values.", example)
        if len({repr(value.plain()) for value in values}) < len(values):
            raise where.error(f"{option} lists a value twice.", "Keep one.")
    if (count := prod(map(len, choices.values()))) > MAX_VARIANTS:
        problem = f"{key} has {count:,} combinations, and the limit is {MAX_VARIANTS:,}."
        raise node.error(problem, "List fewer values.")
    return choices


def _with(node: Node, path: list[str], value: Node, defaults: Mapping[str, Any], key: str) -> Node:
    option, *inner = path
    present = node.value.get(option)
    if not inner:
        if present is not None:
            raise value.error(f"{option} is set both here and beside {key}.", "Keep one.")
        return replace(node, value=node.value | {option: value})
    if present is None and isinstance(default := defaults.get(option), str):
        present = replace(value, value=default, text=default)
    if present is None:
        present = replace(value, value={})
    if not isinstance(present.value, dict):  # A learner's bare name.
        present = replace(present, value={"name": present})
    return replace(node, value=node.value | {option: _with(present, inner, value, {}, key)})
