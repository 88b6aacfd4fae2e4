"""A formula as a tree, and its value on a table's rows.

A condition is the number 1 or 0. Missing values follow SQL: arithmetic and comparisons on one are
missing too, `missing and 0` is 0, `missing or 1` is 1, and `if` takes its last value.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import reduce
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from adacost_bench.base.arrays import BoolArray, Floats
from adacost_bench.formatting.text import one_line
from adacost_bench.tables.spellings import code_key, truth

# A column holds numbers, texts or dates. Plain arrays are quicker than a frame for a few rows.
CostColumns: TypeAlias = pd.DataFrame | Mapping[str, Any]


@dataclass(frozen=True)
class Column:
    name: str


@dataclass(frozen=True)
class Text:
    """Quoted text. Beside a column of dates it is a date."""

    text: str


@dataclass(frozen=True)
class Operation:
    """`in` has a value and then its list. `days` and `hours` have the two dates of a - b."""

    operator: str
    operands: tuple["Expression", ...]


Expression = float | Column | Text | Operation

ARITHMETIC: dict[str, Callable[..., Floats]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "**": np.power,
    "min": np.minimum,
    "max": np.maximum,
    "abs": np.abs,
    "negative": np.negative,
    "log": np.log,
    "sqrt": np.sqrt,
}
COMPARISONS: dict[str, Callable[..., BoolArray]] = {
    "==": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
}
SECONDS_IN = {"days": 86_400, "hours": 3_600}

_DATES = "datetime64[us]"
_A_MONDAY = np.datetime64("2001-01-01")


def apply(operator: str, *operands: Expression) -> Operation:
    """An operation. More than two operands are combined from the left."""
    first = Operation(operator, operands[:2])
    return reduce(lambda left, right: Operation(operator, (left, right)), operands[2:], first)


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


def evaluate(expression: Expression, table: CostColumns) -> np.ndarray:
    """One value, or one for each row: floats, or texts with None for a missing one.

    A number that is missing, undefined or too large is not finite.
    """
    with np.errstate(all="ignore"):
        return np.asarray(_value(expression, table))


def holds(condition: Expression, table: CostColumns) -> BoolArray:
    """Where a condition is true, and so neither false nor missing."""
    return np.asarray(_truth(evaluate(condition, table)) == 1)


def values_in_row(table: CostColumns, names: Iterable[str], row: int) -> dict[str, str | None]:
    """For a message. None stands for a missing value."""

    def shown(value: Any) -> str:
        return f"{value:,.10g}" if isinstance(value, Real) else f"'{one_line(str(value))}'"

    values = {name: pd.Series(table[name]).iloc[row] for name in names}
    return {name: None if pd.isna(value) else shown(value) for name, value in values.items()}


def _value(expression: Expression, table: CostColumns) -> np.ndarray:
    match expression:
        case Column(name):
            return _array(table[name])
        case Text(text):
            return np.array(text, object)
        case Operation(operator, (Column(left), Column(right))) if _have_zones(table, left, right):
            # As instants, so that a clock change does not come between the two.
            instants = (pd.DatetimeIndex(table[name]).tz_convert(None) for name in (left, right))
            return _operation(operator, [dates.to_numpy(_DATES) for dates in instants])
        case Operation(operator, operands):
            return _operation(operator, [_value(operand, table) for operand in operands])
    return np.asarray(expression, np.float64)


def _operation(operator: str, values: list[np.ndarray]) -> np.ndarray:
    if operator in ARITHMETIC:
        return ARITHMETIC[operator](*values)
    match operator, values:
        case "in", [value, *listed]:
            return _among(value, listed)
        case "truth", [only]:
            return _truth(only)
        case "not", [only]:
            return 1 - _truth(only)
        case "and", [left, right]:
            left, right = _truth(left), _truth(right)
            return np.where((left == 0) | (right == 0), 0.0, left * right)
        case "or", [left, right]:
            left, right = _truth(left), _truth(right)
            return np.where((left == 1) | (right == 1), 1.0, left + right)
        case "if", [condition, then, otherwise]:
            return np.where(_truth(condition) == 1, then, otherwise)
        case "missing", [only]:
            return np.asarray(pd.isna(only), np.float64)
        case "days" | "hours", [later, earlier]:
            return _elapsed(_dates(later) - _dates(earlier), operator)
        case "hour", [date]:
            return np.floor(_elapsed(_dates(date) - _days(date), "hours"))
        case "weekday", [date]:
            return _elapsed(_days(date) - _A_MONDAY, "days") % 7 + 1
    return _compared(operator, *values)


def _array(column: Any) -> np.ndarray:
    """Floats, texts, or dates as their clock shows them."""
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        return pd.DatetimeIndex(column).tz_localize(None).to_numpy(_DATES)
    if column.dtype.kind == "M":
        return np.asarray(column, _DATES)
    if column.dtype.kind == "O":
        texts = np.asarray(column, object)
        return np.where(pd.isna(texts), np.array(None), texts)
    return np.asarray(column, np.float64)


def _have_zones(table: CostColumns, *names: str) -> bool:
    return all(isinstance(table[name].dtype, pd.DatetimeTZDtype) for name in names)


def _dates(value: np.ndarray) -> np.ndarray:
    return value.astype(_DATES)


def _days(value: np.ndarray) -> np.ndarray:
    return _dates(value).astype("datetime64[D]")


def _elapsed(time: np.ndarray, unit: str) -> Floats:
    return np.asarray(time / np.timedelta64(SECONDS_IN[unit], "s"))


def _compared(operator: str, left: np.ndarray, right: np.ndarray) -> Floats:
    unknown = pd.isna(left) | pd.isna(right)
    if "M" in (left.dtype.kind, right.dtype.kind):
        left, right = _dates(left), _dates(right)
    elif left.dtype == object:
        left, right = _each(code_key, left), _each(code_key, right)
    return np.where(unknown, np.nan, COMPARISONS[operator](left, right))


def _among(value: np.ndarray, listed: list[np.ndarray]) -> Floats:
    if value.dtype == object:
        keys = {code_key(text.item()) for text in listed}
        return _each(lambda text: code_key(text) in keys, value).astype(np.float64)
    found = np.isin(value, np.array(listed).astype(value.dtype))
    return np.where(pd.isna(value), np.nan, found)


def _truth(value: np.ndarray) -> Floats:
    """1, 0 or NaN. Any number but 0 is true, and so is a text such as "yes"."""
    if value.dtype == object:
        return _each(truth, value).astype(np.float64)
    return np.abs(np.sign(value))


def _each(function: Callable[[str], object], texts: np.ndarray) -> np.ndarray:
    """Called once for each different text. None stays None."""
    codes, distinct = pd.factorize(texts.ravel())
    results = np.array([*map(function, distinct), None], object)
    return results[codes].reshape(texts.shape)
