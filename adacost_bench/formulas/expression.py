"""Arithmetic on a table's columns, as a tree that numpy evaluates and that translates to SQL."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import TypeAlias

import numpy as np
import pandas as pd

from adacost_bench.base.arrays import Floats

# Plain arrays are quicker than a frame for a few rows.
CostColumns: TypeAlias = pd.DataFrame | Mapping[str, Floats]

OPERATORS: dict[str, Callable[..., Floats]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "**": np.power,
    "min": np.minimum,
    "max": np.maximum,
    "abs": np.abs,
    "negative": np.negative,
    ">": lambda left, right: np.heaviside(left - right, 0),  # 1 or 0. Formulas cannot use it.
}


@dataclass(frozen=True)
class Column:
    name: str


@dataclass(frozen=True)
class Operation:
    """`abs` and `negative` have one operand, and the other operators have two."""

    operator: str
    operands: tuple["Expression", ...]


Expression = float | Column | Operation


def apply(operator: str, *operands: Expression) -> Operation:
    """An operation. More than two operands are combined from the left."""
    first = Operation(operator, operands[:2])
    return reduce(lambda left, right: Operation(operator, (left, right)), operands[2:], first)


def evaluate(expression: Expression, table: CostColumns) -> Floats:
    """One number, or one for each row. A result that is undefined or too large is not finite."""
    match expression:
        case Column(name):
            return np.asarray(table[name], np.float64)
        case Operation(operator, operands):
            with np.errstate(all="ignore"):
                return OPERATORS[operator](*(evaluate(operand, table) for operand in operands))
    return np.asarray(expression, np.float64)


def columns_in(*expressions: Expression) -> tuple[str, ...]:
    """The columns that are read, each once, in order of appearance."""
    names: list[str] = []
    for expression in expressions:
        match expression:
            case Column(name):
                names.append(name)
            case Operation(_, operands):
                names.extend(columns_in(*operands))
    return tuple(dict.fromkeys(names))
