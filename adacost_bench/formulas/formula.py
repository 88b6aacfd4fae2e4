"""Formulas as a config gives them and a model file keeps them: as their text."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from graphlib import CycleError, TopologicalSorter
from typing import ClassVar

from adacost_bench.base.errors import InputError
from adacost_bench.base.stored import stored
from adacost_bench.formulas import kinds
from adacost_bench.formulas.expression import ARITHMETIC, Column, Expression, Operation, columns_in
from adacost_bench.formulas.kinds import Kinds, TypeCheck
from adacost_bench.formulas.parser import NAME, NUMBER, QUOTED_NAME, parse


@stored("cost.formula")
@dataclass(frozen=True)
class Formula:
    """A formula that gives a number. It is parsed and type-checked when it is made.

    >>> Formula("if(shop == 'web', 0.02 * `credit line`, 10)").columns
    ('shop', 'credit line')
    """

    text: str
    gives: ClassVar[Kinds] = kinds.NUMBER

    def __post_init__(self) -> None:
        column_kinds([self])

    @property
    def expression(self) -> Expression:
        return parse(self.text)

    @property
    def columns(self) -> tuple[str, ...]:
        return columns_in(self.expression)

    def check(self, types: TypeCheck) -> Kinds:
        return types.check(self.text, self.expression, self.gives)


@stored("formula.condition")
class Condition(Formula):
    """The `when` of a rule."""

    def check(self, types: TypeCheck) -> Kinds:
        types.check_condition(self.text, self.expression)
        return self.gives


@stored("formula.derivation")
class Derivation(Formula):
    """A derived column, which may hold text."""

    gives = kinds.NUMBER | kinds.TEXT


def in_working_order(derive: Mapping[str, Derivation]) -> list[str]:
    """The names of derived columns, each after those that it reads."""
    reads = {name: formula.columns for name, formula in derive.items()}
    try:
        return [name for name in TopologicalSorter(reads).static_order() if name in derive]
    except CycleError as error:
        circle = ", which reads ".join(f"'{name}'" for name in reversed(error.args[1][:-1]))
        raise InputError(
            f"The derived column '{error.args[1][-1]}' reads {circle}.",
            "Give a derived column a name of its own, and work it out from other columns.",
        ) from None


def column_kinds(
    formulas: Iterable[Formula],
    known: Mapping[str, Kinds] | None = None,
    derive: Mapping[str, Derivation] | None = None,
) -> dict[str, Kinds]:
    """What each column may be, if all these formulas are to read it."""
    types, formulas, derive = TypeCheck(known), list(formulas), derive or {}
    order = in_working_order(derive)
    before = None
    while types.columns != before:  # In `a == b`, a later formula's use of b also settles a.
        before = dict(types.columns)
        for name in order:
            derived = derive[name]
            wanted = types.columns.get(name, derived.gives)
            types.columns[name] = types.check(derived.text, derived.expression, wanted)
        for formula in formulas:
            formula.check(types)
    return types.columns


def columns_of(
    text: str, has_column: Callable[[str], bool], known: Iterable[str] = ()
) -> tuple[str, ...]:
    """The numbers that a config's cost text needs in every row: the column that it names, or
    those that its formula does arithmetic on, outside any condition.

    The caller checks that a formula's columns exist. `known` names are offered as corrections.
    """
    if has_column(text):
        return (text,)
    try:
        return tuple(dict.fromkeys(_terms(parse(text))))
    except InputError as error:
        fix = _about_names(text, list(known)) or error.fix
        raise InputError(f"The cost is not a column's name. {error.problem}", fix) from error


def _terms(expression: Expression) -> list[str]:
    if isinstance(expression, Operation) and expression.operator in ARITHMETIC:
        return [name for operand in expression.operands for name in _terms(operand)]
    return [expression.name] if isinstance(expression, Column) else []


def _about_names(text: str, known: list[str]) -> str:
    """The fix for a name that lacks its backticks, or is misspelt."""
    unquoted = re.sub(QUOTED_NAME, "", text).casefold()
    for name in known:
        if name.casefold() in unquoted and not re.fullmatch(f"{NAME}|{NUMBER}|", name):
            return f"Write that column as {quote(name)}."
    close = get_close_matches(text, known, n=1, cutoff=0.8)
    return f"Did you mean '{close[0]}'?" if close else ""


def quote(name: str) -> str:
    """A formula that is just this column."""
    return "`" + name.replace("`", "``") + "`"
