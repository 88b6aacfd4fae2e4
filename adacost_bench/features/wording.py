"""A feature's value in the words of someone who reviews a row."""

from dataclasses import dataclass
from typing import Literal

from adacost_bench.base.durations import length_in_words
from adacost_bench.formatting.text import counted


@dataclass(frozen=True)
class Wording:
    """The words before and after a value, and a whole phrase for there being none.

    >>> rows = Wording("card had ", " today", "card had no payment today", "count", "payment")
    >>> rows.of(3), rows.of(0)
    ('card had 3 payments today', 'card had no payment today')
    """

    before: str
    after: str
    nothing: str
    style: Literal["number", "exact", "count", "share", "days", "yes"] = "number"
    noun: str = ""  # What a count counts.

    def of(self, value: float | str | None) -> str:
        if value is None or (value == 0 and self.style in ("count", "yes")):
            return self.nothing
        return f"{self.before}{value if isinstance(value, str) else self._shown(value)}{self.after}"

    def _shown(self, value: float) -> str:
        match self.style:
            case "count":
                return counted(int(value), self.noun)
            case "share":
                return f"{100 * value:.3g}%"
            case "days":
                return _time_span(value)
            case "exact":
                return f"{value:z.12g}" if float(f"{value:.12g}") == value else f"{value:z.6g}"
            case "yes":
                return ""
        return f"{value:z,.0f}" if abs(value) >= 1_000 else f"{value:z.3g}"


def in_the_last(seconds: int) -> str:
    """Such as "in the last day" or "in the last 7 days"."""
    return f"in the last {length_in_words(seconds).removeprefix('1 ')}"


def _time_span(days: float) -> str:
    for unit, in_a_day in ("day", 1), ("hour", 24), ("minute", 24 * 60):
        if days * in_a_day >= 2 or (days * in_a_day).is_integer():
            return counted(round(days * in_a_day), unit)
    return counted(round(days * 86_400), "second")
