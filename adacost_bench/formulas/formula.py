"""Cost formulas, such as `max(10, 0.02 * credit_line)`.

Python's own parser reads the grammar, and its tree is translated to an `Expression`. Nothing is
compiled or executed, and all arithmetic is in float64, so no formula can run code or take long.
"""

import ast
import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache

from adacost_bench.base.errors import InputError
from adacost_bench.base.stored import stored
from adacost_bench.formatting.text import one_line
from adacost_bench.formulas.expression import Column, Expression, apply, columns_in

MOST_CHARACTERS = 1000
MOST_OPERATIONS = 100  # This also bounds the depth of the tree.

_NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_NAME = r"[^\W\d]\w*"
_QUOTED_NAME = r"`(?:[^`]|``)+`"
_BINARY = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "**"}
_GRAMMAR = (
    "A formula may have numbers, columns, + - * / **, brackets, min, max and abs. "
    "Put a column's name in backticks if it has spaces or signs."
)
_FIXES = {
    "^": "Write a power as **.",
    "%": "Write a percentage as a fraction, such as 0.75.",
    "`": "Put one backtick before a column's name and one after it.",
}


@stored("cost.formula")
@dataclass(frozen=True)
class Formula:
    text: str

    def __post_init__(self) -> None:
        parse(self.text)

    @property
    def expression(self) -> Expression:
        return parse(self.text)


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
    unquoted = re.sub(_QUOTED_NAME, "", text).casefold()
    for name in known:
        if name.casefold() in unquoted and not re.fullmatch(f"{_NAME}|{_NUMBER}|", name):
            return f"Write that column as {quote(name)}."
    close = get_close_matches(text, known, n=1, cutoff=0.8)
    return f"Did you mean '{close[0]}'?" if close else ""


def quote(name: str) -> str:
    """A formula that is just this column."""
    return "`" + name.replace("`", "``") + "`"


@lru_cache(maxsize=256)
def parse(text: str) -> Expression:
    if len(text) > MOST_CHARACTERS:
        raise InputError(
            f"The formula has {len(text):,} characters, and the limit is {MOST_CHARACTERS:,}.",
            "Work the cost out in a column of the table, and name that column.",
        )
    return _Parser(text.strip()).parse()


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text

    def parse(self) -> Expression:
        # Python sees only operators and placeholders of the same lengths as the words, so its
        # keywords and literals mean nothing here, and its offsets are places in the text.
        words = f"{_QUOTED_NAME}|{_NAME}|{_NUMBER}"
        masked = re.sub(r"\s", " ", re.sub(words, lambda word: "_" * len(word[0]), self.text))
        if stray := re.search(r"[^-+*/(),_ ]", masked):
            fix = _FIXES.get(stray[0], _GRAMMAR)
            raise self._error(stray.start(), f"{stray[0]!r} is not allowed", fix)
        if len(re.findall(r"\*\*|[-+*/(,]", masked)) > MOST_OPERATIONS:
            raise InputError(
                f"The formula has more than {MOST_OPERATIONS} operators and brackets.",
                "Work the cost out in a column of the table, and name that column.",
            )
        try:
            return self._translate(ast.parse(masked, mode="eval").body)
        except SyntaxError as error:
            place = error.offset - 1 if error.offset else len(masked)
            if masked.count("(") != masked.count(")"):
                raise self._error(place, "a bracket has no partner") from error
            raise self._error(place, "an operator or a value is missing") from error

    def _translate(self, node: ast.expr) -> Expression:
        match node:
            case ast.Name():
                return self._word(node)
            case ast.BinOp(left, operator, right) if type(operator) in _BINARY:
                return apply(_BINARY[type(operator)], self._translate(left), self._translate(right))
            case ast.UnaryOp(ast.USub(), operand):
                return apply("negative", self._translate(operand))
            case ast.UnaryOp(ast.UAdd(), operand):
                return self._translate(operand)
            case ast.Call(ast.Name() as function, arguments, []):
                return self._call(function, arguments)
            case ast.Tuple([first, *_]):
                fix = "Write decimals with a point, and no separators between thousands."
                raise self._error(first.end_col_offset or 0, "a comma is outside min or max", fix)
        raise self._error(node.col_offset, f"{self._source(node)!r} is not allowed")

    def _word(self, node: ast.Name) -> Expression:
        word = self._source(node)
        if re.fullmatch(_NUMBER, word):
            if not math.isfinite(float(word)):
                raise self._error(node.col_offset, "the number is too large", "Use a smaller one.")
            return float(word)
        if re.fullmatch(_QUOTED_NAME, word):
            return Column(word[1:-1].replace("``", "`"))
        if re.fullmatch(_NAME, word):
            return Column(word)
        raise self._error(node.col_offset, f"{word!r} is neither a number nor a name")

    def _call(self, function: ast.Name, arguments: list[ast.expr]) -> Expression:
        name, place = self._source(function), function.col_offset
        operator = name.lower()
        if operator not in ("min", "max", "abs"):
            raise self._error(place, f"there is no function {name!r}")
        if operator == "abs" and len(arguments) != 1:
            raise self._error(place, "abs takes one value", "Write it as abs(balance).")
        if operator != "abs" and len(arguments) < 2:
            fix = f"It compares values within a row, as in {operator}(10, amount)."
            raise self._error(place, f"{operator} takes two or more values", fix)
        return apply(operator, *map(self._translate, arguments))

    def _source(self, node: ast.expr) -> str:
        return self.text[node.col_offset : node.end_col_offset]

    def _error(self, place: int, problem: str, fix: str = _GRAMMAR) -> InputError:
        at = f"at character {place + 1}" if place < len(self.text) else "at its end"
        return InputError(f"In the formula '{one_line(self.text)}', {problem} {at}.", fix)
