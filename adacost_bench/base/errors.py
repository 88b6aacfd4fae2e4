"""The one error that means "the input is wrong"."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from string import Formatter
from typing import Any, Self

_MAX_NAMES_SHOWN = 25


class InputError(ValueError):
    """What is wrong, what to do about it, and where it is (such as "cards.csv, line 7")."""

    def __init__(self, problem: str, fix: str = "", where: str = "") -> None:
        super().__init__(problem, fix, where)
        self.problem, self.fix, self.where = problem, fix, where

    def __str__(self) -> str:
        place = f"{self.where}: " if self.where else ""
        return f"{place}{self.problem} {self.fix}".rstrip()


class Hint(str):
    """A part of a message that names config keys, which a command may have as options instead.

    A named field of the template is a key, with any value after a colon. `{}` takes the next
    argument, which may be a hint too. The string itself is worded for a config.

    >>> hint = Hint("Set {totals_row:true}, or list '{}' {missing.under}.", "n/a")
    >>> print(hint)
    Set `totals_row: true`, or list 'n/a' under `missing`.
    >>> print(hint.worded(options=["totals_row", "missing"]))
    Set --totals-row true, or list 'n/a' with --missing.
    """

    template: str
    arguments: tuple[Any, ...]

    def __new__(cls, template: str, *arguments: Any) -> Self:
        hint = super().__new__(cls, _KeyFormatter(()).format(template, *arguments))
        hint.template, hint.arguments = template, arguments
        return hint

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.template, *self.arguments

    @classmethod
    def key(cls, name: str) -> Self:
        return cls("{" + name + "}")

    def worded(self, options: Collection[str]) -> str:
        """For a command that has these keys as options."""
        return _KeyFormatter(options).format(self.template, *self.arguments)


class _KeyFormatter(Formatter):
    def __init__(self, options: Collection[str]) -> None:
        self._options = options

    def get_value(self, key: int | str, args: Any, kwargs: Any) -> Any:
        if isinstance(key, str):
            return _Key(key, key in self._options)
        return args[key].worded(self._options) if isinstance(args[key], Hint) else args[key]


@dataclass(frozen=True)
class _Key:
    name: str
    is_option: bool

    def __format__(self, value: str) -> str:
        if not self.is_option:
            return f"`{self.name}: {value}`" if value else f"`{self.name}`"
        if self.name == "header":  # The one reading option that is a switch.
            return "--no-header" if value == "false" else "--header"
        return f"--{self.name.replace('_', '-')} {value}".rstrip()

    @property
    def under(self) -> str:
        return f"{'with' if self.is_option else 'under'} {self}"


class DataWarning(UserWarning):
    """Rows were scored, but they look unlike the training rows, so the answers may be wrong."""


def suggest(name: str, known: Iterable[str]) -> str:
    """The likely fix for a name that is not among the known ones."""
    names = list(known)
    by_folded = {candidate.casefold(): candidate for candidate in names}
    if close := get_close_matches(name.casefold(), by_folded, n=1):
        return f"Did you mean '{by_folded[close[0]]}'?"
    more = ", ..." if len(names) > _MAX_NAMES_SHOWN else "."
    return f"Choose from: {', '.join(names[:_MAX_NAMES_SHOWN])}{more}"
