"""Formulas as a config gives them and a model file keeps them: as their text."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import ClassVar

from adacost_bench.base.errors import InputError
from adacost_bench.base.stored import stored
from adacost_bench.formulas import kinds
from adacost_bench.formulas.expression import Expression, columns_in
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


def column_kinds(
    formulas: Iterable[Formula], known: Mapping[str, Kinds] | None = None
) -> dict[str, Kinds]:
    """What each column may be, if all these formulas are to read it."""
    types, formulas = TypeCheck(known), list(formulas)
    before = None
    while types.columns != before:  # In `a == b`, a later formula's use of b also settles a.
        before = dict(types.columns)
        for formula in formulas:
            formula.check(types)
    return types.columns


def columns_of(
    text: str, has_column: Callable[[str], bool], known: Iterable[str] = ()
) -> tuple[str, ...]:
    """The columns that a config's cost text reads: the one that it names, or else its formula's.

    The caller checks that a formula's columns exist. `known` names are offered as corrections.
    """
    if has_column(text):
        return (text,)
    try:
        return columns_in(parse(text))
    except InputError as error:
        fix = _about_names(text, list(known)) or error.fix
        raise InputError(f"The cost is not a column's name. {error.problem}", fix) from error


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
