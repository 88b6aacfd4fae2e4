"""The type check: which of a formula's columns must be numbers, which text, and which dates.

Use settles most of them: `hour(time)` needs dates, and `shop == 'web'` needs text. It leaves some
open, as in `missing(email)` or `billed == shipped`, and those are what the table makes them.
"""

import re
from collections.abc import Mapping
from typing import Literal

import numpy as np

from adacost_bench.base.errors import InputError
from adacost_bench.formatting.text import one_line
from adacost_bench.formulas.expression import (
    ARITHMETIC,
    SECONDS_IN,
    Column,
    Expression,
    Operation,
    Text,
)

Kind = Literal["a number", "text", "a date"]
Kinds = frozenset[Kind]

NUMBER: Kinds = frozenset(["a number"])
TEXT: Kinds = frozenset(["text"])
DATE: Kinds = frozenset(["a date"])
ANY = NUMBER | TEXT | DATE

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d)?)?", re.ASCII)
_FIX = (
    "Arithmetic takes numbers. Text goes in quotes, and is compared with ==, != or in. Dates are "
    "compared with each other or with '2025-01-31', or go into days(a - b), hours, hour or weekday."
)


class TypeCheck:
    """What each column may still be, after the formulas that have been checked."""

    def __init__(self, known: Mapping[str, Kinds] | None = None) -> None:
        self.columns = dict(known or {})
        self._text = ""
        self._settled_by: dict[str, str] = {}  # For a column, the formula that last narrowed it.

    def check(self, text: str, expression: Expression, wanted: Kinds) -> Kinds:
        """What the formula may give. `text` is how a message shows it."""
        self._text = text
        return self._narrowed(expression, wanted)

    def check_condition(self, text: str, expression: Expression) -> None:
        self._text = text
        self._condition(expression)

    def _narrowed(self, expression: Expression, wanted: Kinds) -> Kinds:
        found = self._kinds(expression, wanted)
        if not found & wanted:
            shown = "text" if isinstance(expression, Text) else _in_words(found)
            other = isinstance(expression, Column) and self._settled_by.get(expression.name)
            if other and other != self._text:
                shown += f" in '{one_line(other)}'"
            raise InputError(
                f"In the formula '{one_line(self._text)}', {_described(expression)} is {shown}, "
                f"where {_in_words(wanted)} is needed.",
                _FIX,
            )
        if isinstance(expression, Column):
            self.columns[expression.name] = found & wanted
            if found - wanted:
                self._settled_by[expression.name] = self._text
        return found & wanted

    def _kinds(self, expression: Expression, wanted: Kinds) -> Kinds:
        match expression:
            case Column(name):
                return self.columns.get(name, ANY)
            case Text(text):
                return TEXT | DATE if _is_date(text) else TEXT
            case Operation("if", (condition, *values)):
                self._condition(condition)
                return self._alike(values, wanted - DATE or NUMBER | TEXT)
            case Operation(operator, operands):
                self._operands(operator, list(operands))
        return NUMBER

    def _operands(self, operator: str, operands: list[Expression]) -> None:
        if operator in ("and", "or", "not", "truth"):
            for operand in operands:
                self._condition(operand)
        elif operator in ARITHMETIC:
            self._alike(operands, NUMBER)
        elif operator in (*SECONDS_IN, "hour", "weekday"):
            self._alike(operands, DATE)
        elif operator in ("==", "!=", "in", "missing"):
            self._alike(operands, ANY)
        elif all(isinstance(operand, Text) for operand in operands):
            self._alike(operands, NUMBER)  # Nothing would say that these two are dates.
        else:
            self._alike(operands, NUMBER | DATE)

    def _condition(self, expression: Expression) -> None:
        """A column of yes and no is a condition by itself."""
        self._narrowed(expression, NUMBER | TEXT if isinstance(expression, Column) else NUMBER)

    def _alike(self, operands: list[Expression], wanted: Kinds) -> Kinds:
        """Each narrows what the others may be. Columns come last, since they can be anything."""
        ordered = sorted(operands, key=lambda operand: isinstance(operand, Column))
        for operand in ordered:
            wanted = self._narrowed(operand, wanted)
        for operand in ordered:
            if isinstance(operand, Column):
                self._narrowed(operand, wanted)
        return wanted


def _is_date(text: str) -> bool:
    try:
        return bool(_ISO_DATE.fullmatch(text)) and not np.isnat(np.datetime64(text))
    except ValueError:
        return False


def _in_words(kinds: Kinds) -> str:
    return " or ".join(sorted(kinds))


def _described(expression: Expression) -> str:
    match expression:
        case Column(name):
            return f"the column '{name}'"
        case Text(text):
            return f"'{one_line(text)}'"
        case Operation(operator):
            return f"the result of {'-' if operator == 'negative' else operator}"
    return f"{expression:g}"
