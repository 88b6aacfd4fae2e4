"""How a model's rules fare on the training rows."""

from collections import defaultdict

import numpy as np
import pandas as pd

from adacost_bench.base.arrays import BoolArray, Floats
from adacost_bench.datasets.rows import Rows
from adacost_bench.model.reasons.conditions import Rule
from adacost_bench.model.reasons.rulebook import Rulebook
from adacost_bench.model.records import RuleEvidence
from adacost_bench.scorers.base import Scorer

_MAX_KEPT = 10  # Of an ensemble's rules for a flag, and of those against one.


def rule_evidence(scorer: Scorer, rows: Rows) -> tuple[RuleEvidence, ...]:
    """A single list in its order, or an ensemble's rules that cast the most votes."""
    if not rows.classes:
        return _of_two_classes(scorer, rows.X, rows.y)
    return tuple(
        rule.model_copy(update={"label": label})
        for index, label in enumerate(rows.classes)
        for rule in _of_two_classes(scorer.of_class(index), rows.X, rows.y == index)
    )


def _of_two_classes(
    scorer: Scorer, X: pd.DataFrame, positive: BoolArray
) -> tuple[RuleEvidence, ...]:
    if (book := Rulebook.of(scorer)) is None:
        return ()
    matrix = book.columns.encode(X)
    if len(book.voters) > 1:
        return _leading(book, matrix, positive)
    deciding = book.voters[0].rules.first_matches(matrix)
    return tuple(
        _record(book, book.distinct[index], deciding == number, positive)
        for number, index in enumerate(book.voters[0].indices)
    )


def _leading(book: Rulebook, matrix: Floats, positive: BoolArray) -> tuple[RuleEvidence, ...]:
    cast = np.zeros(len(book.distinct))
    for voter in book.voters:
        decided = np.bincount(voter.rules.first_matches(matrix), minlength=len(voter.indices))
        np.add.at(cast, voter.indices, np.abs(voter.votes) * decided)
    records = []
    for side in True, False:
        families = sorted(_families(book, side), key=lambda family: -cast[family].sum())
        total = sum(cast[family].sum() for family in families) or 1.0
        for family in families[:_MAX_KEPT]:
            rule = book.distinct[family[cast[family].argmax()]]
            rounds = sum(bool(np.isin(voter.indices, family).any()) for voter in book.voters)
            more = {"rounds": rounds, "share": cast[family].sum() / total}
            records.append(_record(book, rule, rule.matches(matrix), positive, **more))
    return tuple(records)


def _families(book: Rulebook, flags: bool) -> list[list[int]]:
    """One side's rules, with those together that differ only in their limits."""
    families = defaultdict(list)
    for index, rule in enumerate(book.distinct):
        if rule.ranges and rule.flags == flags:
            families[rule.pattern].append(index)
    return list(families.values())


def _record(
    book: Rulebook, rule: Rule, rows: BoolArray, positive: BoolArray, **more: float
) -> RuleEvidence:
    counts = {"rows": int(rows.sum()), "positives": int(positive[rows].sum())}
    words = {"conditions": rule.words(book.columns), "flags": rule.flags}
    return RuleEvidence.model_validate(words | counts | more)
