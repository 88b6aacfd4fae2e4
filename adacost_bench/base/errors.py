"""The one error that means "the input is wrong"."""

from collections.abc import Iterable
from difflib import get_close_matches

_MOST_NAMES_SHOWN = 25


class InputError(ValueError):
    """What is wrong, what to do about it, and where it is (such as "cards.csv, line 7")."""

    def __init__(self, problem: str, fix: str = "", where: str = "") -> None:
        super().__init__(problem, fix, where)
        self.problem, self.fix, self.where = problem, fix, where

    def __str__(self) -> str:
        place = f"{self.where}: " if self.where else ""
        return f"{place}{self.problem} {self.fix}".rstrip()


class DataWarning(UserWarning):
    """Rows were scored, but they look unlike the training rows, so the answers may be wrong."""


def suggest(name: str, known: Iterable[str]) -> str:
    """The likely fix for a name that is not among the known ones."""
    names = list(known)
    by_folded = {candidate.casefold(): candidate for candidate in names}
    if close := get_close_matches(name.casefold(), by_folded, n=1):
        return f"Did you mean '{by_folded[close[0]]}'?"
    more = ", ..." if len(names) > _MOST_NAMES_SHOWN else "."
    return f"Choose from: {', '.join(names[:_MOST_NAMES_SHOWN])}{more}"
