"""A claim, and the rules that judge it."""

from collections.abc import Iterable
from dataclasses import dataclass

HOLDS, PARTLY, FAILS, UNTESTABLE = "holds", "partly", "does not hold", "cannot be tested"
HOLDS_FROM, PARTLY_FROM = 0.75, 0.25

RULES = f"""\
- **By size**, for a claim with a figure. We measure how far our figure gets on the way from no \
effect to the paper's figure. From {HOLDS_FROM:.0%} of the way the claim *{HOLDS}*, from \
{PARTLY_FROM:.0%} it holds *{PARTLY}*, and below that it *{FAILS}*.
- **By cases**, for a claim of yes or no. It *{HOLDS}* if it is true in every case (each data set, \
overhead or fold), *{PARTLY}* if in some, and *{FAILS}* if in none.
- It *{UNTESTABLE}* where there is no case to try it on."""


@dataclass(frozen=True)
class Verdict:
    word: str
    reason: str


@dataclass(frozen=True)
class Claim:
    words: str
    paper: str
    ours: str
    verdict: Verdict


def by_size(ours: float, paper: float, no_effect: float) -> Verdict:
    reached = (ours - no_effect) / (paper - no_effect)
    word = HOLDS if reached >= HOLDS_FROM else PARTLY if reached >= PARTLY_FROM else FAILS
    return Verdict(word, f"{reached:z.0%} of the way from no effect ({no_effect:g})")


def by_experiment(true: bool) -> Verdict:
    """`by_cases`, where there is one case."""
    return Verdict(HOLDS if true else FAILS, f"{'true' if true else 'false'} in our one experiment")


def by_cases(outcomes: Iterable[bool], cases: str) -> Verdict:
    found = list(outcomes)
    if not found:
        return Verdict(UNTESTABLE, f"no {cases}")
    word = HOLDS if all(found) else PARTLY if any(found) else FAILS
    return Verdict(word, f"true in {sum(found)} of {len(found)} {cases}")
