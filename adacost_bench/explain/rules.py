"""How a model's rules fare on the training rows."""

from collections import defaultdict

import numpy as np

from adacost_bench.base.arrays import BoolArray, Floats
from adacost_bench.datasets.rows import Rows
from adacost_bench.model.reasons.conditions import Rule
from adacost_bench.model.reasons.rulebook import Rulebook
from adacost_bench.model.records import RuleEvidence
from adacost_bench.scorers.base import Scorer

_MAX_KEPT = 10  # Of an ensemble's rules for a flag, and of those against one.


def rule_evidence(scorer: Scorer, rows: Rows) -> tuple[RuleEvidence, ...]:
    """A single list in its order, or an ensemble's rules that cast the most votes."""
    if (book := Rulebook.of(scorer)) is None:
        return ()
    matrix = book.columns.encode(rows.X)
    if len(book.voters) > 1:
        return _leading(book, matrix, rows.y)
    deciding = book.voters[0].rules.first_matches(matrix)
    return tuple(
        _record(book, book.distinct[place], deciding == at, rows.y)
        for at, place in enumerate(book.voters[0].places)
    )


def _leading(book: Rulebook, matrix: Floats, positive: BoolArray) -> tuple[RuleEvidence, ...]:
    cast = np.zeros(len(book.distinct))
    for voter in book.voters:
        decided = np.bincount(voter.rules.first_matches(matrix), minlength=len(voter.places))
        np.add.at(cast, voter.places, np.abs(voter.votes) * decided)
    records = []
    for side in True, False:
        families = sorted(_families(book, side), key=lambda family: -cast[family].sum())
        total = sum(cast[family].sum() for family in families) or 1.0
        for family in families[:_MAX_KEPT]:
            rule = book.distinct[family[cast[family].argmax()]]
            rounds = sum(bool(np.isin(it.places, family).any()) for it in book.voters)
            more = {"rounds": rounds, "share": cast[family].sum() / total}
            records.append(_record(book, rule, rule.matches(matrix), positive, **more))
    return tuple(records)


def _families(book: Rulebook, flags: bool) -> list[list[int]]:
    """One side's rules, with those together that differ only in their limits."""
    families = defaultdict(list)
    for place, rule in enumerate(book.distinct):
        if rule.ranges and rule.flags == flags:
            families[rule.pattern].append(place)
    return list(families.values())


def _record(
    book: Rulebook, rule: Rule, rows: BoolArray, positive: BoolArray, **more: float
) -> RuleEvidence:
    counts = {"rows": int(rows.sum()), "positives": int(positive[rows].sum())}
    words = {"conditions": rule.words(book.columns), "flags": rule.flags}
    return RuleEvidence.model_validate(words | counts | more)
