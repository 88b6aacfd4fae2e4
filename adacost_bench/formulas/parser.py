"""From a formula's text to its tree. Nothing is compiled or executed.

No word is reserved. `and`, `or` and `in` are operators only after a value, `not` only before one,
and `if` is a function only before a bracket, so a column may have any of these names.
"""

import math
import re
from dataclasses import dataclass
from functools import lru_cache

from adacost_bench.base.errors import InputError
from adacost_bench.formatting.text import one_line
from adacost_bench.formulas.expression import (
    COMPARISONS,
    SECONDS_IN,
    Column,
    Expression,
    Operation,
    Text,
    apply,
)

MAX_CHARACTERS = 1000  # Outside lists.
MAX_CHARACTERS_WITH_LISTS = 100_000
MAX_OPERATIONS = 100  # This also bounds the depth of the tree.

NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
NAME = r"[^\W\d]\w*"
QUOTED_NAME = r"`(?:[^`]|``)+`"
_TOKEN = re.compile(
    rf"(?P<number>{NUMBER})|(?P<name>{NAME})|(?P<quoted>{QUOTED_NAME})"
    r"""|(?P<text>'(?:[^']|'')*'|"(?:[^"]|"")*")"""
    r"|(?P<sign>\*\*|[=!<>]=|(?!//|<>)[-+*/(),<>\[\]])|(?P<stray>//|<>|\S)"
)

# How tightly each operator holds its operands. The order is Python's.
_NOT, _COMPARISON, _SIGN = 3, 4, 7
_BINDING = {"or": 1, "and": 2, "+": 5, "-": 5, "*": 6, "/": 6, "**": 8}
_BINDING |= dict.fromkeys([*COMPARISONS, "in", "not"], _COMPARISON)

# Each function's number of values, or None for two or more, and an example.
_FUNCTIONS = {
    "min": (None, "min(10, amount), which compares values within a row"),
    "max": (None, "max(10, amount), which compares values within a row"),
    "abs": (1, "abs(balance)"),
    "log": (1, "log(1 + amount)"),
    "sqrt": (1, "sqrt(amount)"),
    "if": (3, "if(amount > 100, 5, 1)"),
    "missing": (1, "missing(email)"),
    "days": (1, "days(time - opened)"),
    "hours": (1, "hours(time - opened)"),
    "hour": (1, "hour(time)"),
    "weekday": (1, "weekday(time)"),
}
_COUNTS = {None: "two or more values", 1: "one value", 3: "three values"}
_GRAMMAR = (
    "A formula may have numbers, columns, quoted text, + - * / **, comparisons, and, or, not, in, "
    f"brackets and the functions {', '.join(_FUNCTIONS)}. "
    "Put a column's name in backticks if it has spaces or signs."
)
_FIXES = {
    "^": "Write a power as **.",
    "%": "Write a percentage as a fraction, such as 0.75.",
    "`": "Put one backtick before a column's name and one after it.",
    "=": "Write == to compare two values.",
    "<>": "Write != instead.",
    "&": "Write and instead.",
    "|": "Write or instead.",
    "!": "Write not instead.",
    **dict.fromkeys("'\"\u2018\u2019\u201c\u201d", "Put text between two straight quotes: 'web'."),
}
_SHORTER = "Work part of it out under `derive` or in a column of the table, and name that column."


@lru_cache(maxsize=1024)
def parse(text: str) -> Expression:
    for length, limit in (
        (len(re.sub(r"\[[^][]*\]", "", text)), MAX_CHARACTERS),
        (len(text), MAX_CHARACTERS_WITH_LISTS),
    ):
        if length > limit:
            problem = f"The formula has {length:,} characters, and the limit is {limit:,}."
            raise InputError(problem, _SHORTER)
    return _Parser(text.strip()).formula()


@dataclass(frozen=True)
class _Token:
    kind: str  # A group of `_TOKEN`, or "end".
    text: str
    start: int

    @property
    def word(self) -> str:
        """What it is as an operator, a bracket or a function."""
        return self.text.lower() if self.kind in ("name", "sign") else ""


class _Parser:
    def __init__(self, text: str) -> None:
        self._text = text
        found = [_Token(str(m.lastgroup), m[0], m.start()) for m in _TOKEN.finditer(text)]
        self._tokens = [*found, _Token("end", "", len(text))]
        self._index = 0

    def formula(self) -> Expression:
        self._check_tokens()
        expression = self._expression()
        self._close("")
        return expression

    def _check_tokens(self) -> None:
        operations, in_list = 0, False
        open_brackets: list[_Token] = []
        for token, following in zip(self._tokens, self._tokens[1:], strict=False):
            if token.kind == "stray":
                fix = _FIXES.get(token.text, _GRAMMAR)
                raise self._error(token, f"{token.text!r} is not allowed", fix)
            touches = following.start == token.start + len(token.text)
            if token.kind == "number" and following.kind == "name" and touches:
                word = token.text + following.text
                raise self._error(token, f"{word!r} is neither a number nor a name")
            if token.word in ("(", "["):
                open_brackets.append(token)
            elif token.word in (")", "]"):
                opening = open_brackets.pop().word if open_brackets else ""
                if opening + token.word not in ("()", "[]"):
                    raise self._error(token, "a bracket has no partner")
            in_list = token.word == "[" or (in_list and token.word != "]")
            if not in_list and token.word in (*_BINDING, "(", ","):
                operations += token.kind == "sign" or self._starts_value(following)
        if open_brackets:
            raise self._error(open_brackets[-1], "a bracket has no partner")
        if operations > MAX_OPERATIONS:
            problem = f"The formula has more than {MAX_OPERATIONS} operators and brackets."
            raise InputError(problem, _SHORTER)

    @property
    def _next(self) -> _Token:
        return self._tokens[self._index]

    def _take(self) -> _Token:
        token = self._next
        self._index += token.kind != "end"
        return token

    def _skip(self, word: str) -> bool:
        found = self._next.word == word
        self._index += found
        return found

    def _close(self, bracket: str) -> None:
        """Take this bracket, or with "" the end of the text."""
        token = self._take()
        if token.text == ",":
            fix = "Write decimals with a point, and no separators between thousands."
            raise self._error(token, "a comma is outside a function or a list", fix)
        if token.word in ("is", "isnull"):
            raise self._error(token, f"{token.text!r} is no operator", "Write missing(email).")
        if token.text != bracket:
            raise self._error(token, "an operator or a value is missing")

    def _expression(self, tighter_than: int = 0) -> Expression:
        left = self._operand()
        while (binding := _BINDING.get(self._next.word, 0)) > tighter_than:
            if binding == _COMPARISON:
                left = self._comparisons(left)
            else:
                operator = self._take().word
                # A power groups from the right, and its exponent may have a sign.
                left = apply(
                    operator, left, self._expression(_SIGN if operator == "**" else binding)
                )
        return left

    def _comparisons(self, left: Expression) -> Expression:
        """1 < x < 5 means 1 < x and x < 5."""
        tests: list[Expression] = []
        while _BINDING.get(self._next.word) == _COMPARISON:
            token = self._take()
            if token.word == "not" and not self._skip("in"):
                raise self._error(token, "an operator or a value is missing")
            if token.word in ("in", "not"):
                among = Operation("in", (left, *self._list()))
                tests.append(among if token.word == "in" else apply("not", among))
            elif token.word in ("==", "!=") and self._next.word in ("true", "false"):
                value = float(self._take().word == "true")
                tests.append(apply(token.word, apply("truth", left), value))
            else:
                right = self._expression(_COMPARISON)
                tests.append(apply(token.word, left, right))
                left = right
        return apply("and", *tests) if len(tests) > 1 else tests[0]

    def _list(self) -> list[Expression]:
        fix = "Write it as country in ['FR', 'DE'] or as code in [5411, 5812]."
        opening = self._take()
        if opening.word not in ("[", "("):
            raise self._error(opening, "in needs a list", fix)
        closing = "]" if opening.word == "[" else ")"
        items: list[Expression] = []
        while not items or (self._skip(",") and self._next.word != closing):
            is_negative, token = self._skip("-"), self._take()
            if token.kind == "number":
                items.append(-self._number(token) if is_negative else self._number(token))
            elif token.kind == "text" and not is_negative:
                items.append(self._quoted_text(token))
            else:
                raise self._error(token, "a list takes numbers or quoted texts", fix)
        self._close(closing)
        return items

    def _operand(self) -> Expression:
        token = self._take()
        if token.word in ("-", "+"):
            operand = self._expression(_SIGN)
            return apply("negative", operand) if token.word == "-" else operand
        if token.word == "(":
            inner = self._expression()
            self._close(")")
            return inner
        if token.word == "not" and self._starts_value(self._next):
            return apply("not", self._expression(_NOT))
        match token.kind:
            case "number":
                return self._number(token)
            case "text":
                return self._quoted_text(token)
            case "quoted":
                return Column(token.text[1:-1].replace("``", "`"))
            case "name":
                return self._call(token) if self._skip("(") else Column(token.text)
        raise self._error(token, "an operator or a value is missing")

    @staticmethod
    def _starts_value(token: _Token) -> bool:
        """A sign does not count: `not - 1` takes 1 from a column."""
        return token.kind in ("number", "name", "quoted", "text") or token.word == "("

    def _call(self, function: _Token) -> Expression:
        name = function.word
        if name not in _FUNCTIONS:
            raise self._error(function, f"there is no function {function.text!r}")
        values: list[Expression] = []
        while self._next.word != ")" and (not values or self._skip(",")):
            if self._next.word != ")":
                values.append(self._expression())
        self._close(")")

        count, example = _FUNCTIONS[name]
        fix = f"Write it as {example}."
        if len(values) != count and (count or len(values) < 2):
            raise self._error(function, f"{name} takes {_COUNTS[count]}", fix)
        if name in SECONDS_IN:
            if not isinstance(difference := values[0], Operation) or difference.operator != "-":
                raise self._error(function, f"{name} takes one date less another", fix)
            return Operation(name, difference.operands)
        return Operation(name, tuple(values)) if count else apply(name, *values)

    def _number(self, token: _Token) -> float:
        if not math.isfinite(number := float(token.text)):
            raise self._error(token, "the number is too large", "Use a smaller one.")
        return number

    def _quoted_text(self, token: _Token) -> Text:
        quote = token.text[0]
        if not (text := token.text[1:-1].replace(2 * quote, quote).strip()):
            raise self._error(token, "the text is empty", "Test for a gap with missing(email).")
        return Text(text)

    def _error(self, token: _Token, problem: str, fix: str = _GRAMMAR) -> InputError:
        where = "at its end" if token.kind == "end" else f"at character {token.start + 1}"
        return InputError(f"In the formula '{one_line(self._text)}', {problem} {where}.", fix)
