"""Which of a target's labels are probably the ones to flag."""

import logging
import re

import pandas as pd

from adacost_bench.base.errors import Hint, InputError
from adacost_bench.config.init.guesses import Guesses
from adacost_bench.datasets.user_file.labels import warn_of_majority
from adacost_bench.tables.labels import (
    obvious_positives,
    pending_labels,
    positives_among_others,
    stray_labels,
)
from adacost_bench.tables.names import words_of
from adacost_bench.tables.text import quoted

_ALARMING = re.compile(
    r"(?<!\bno )(?<!\bnot )(?<!\bnon )(?<!\bnever )\b("
    r"fraud(ulent)?|bad|default(ed|er)?|charge ?back|(charged?|writ(e|ten)) ?off|delinquent|late"
    r"|overdue|unpaid|bankrupt(cy)?|churn(ed)?|attrited|spam|malignant|anomaly|positive|yes"
    r"|true)\b"
)
_NEGATION = re.compile(r"(not?|non|un)[ _-]?")
_MAX_LISTED = 10
_NEARLY_ALL = 0.85  # A label with this share of the rows is the normal case.

logger = logging.getLogger(__name__)


def guess_positive(guesses: Guesses, target: pd.Categorical, name: str, where: str) -> None:
    counts = target.value_counts().sort_values(kind="stable")
    strays = stray_labels(target)
    usual = [label for label in counts.index if label not in strays]
    if len(usual) == 1:
        raise InputError(
            f"Every row has the label {quoted(usual)}, but for one row of {quoted(strays)}.",
            Hint("Check {target}. If that row is a real positive, set {positive} to its label."),
            where,
        )
    alarming = [label for label in counts.index if _ALARMING.search(" ".join(words_of(label)))]
    if positive := obvious_positives(usual):
        why = "the usual label for a positive"
    elif positive := positives_among_others(counts[usual]):
        positive, why = sorted({*positive, *alarming}), "the usual label for a positive"
    elif others := _beside_the_normal_case(counts[usual], alarming):
        positive, why = others, f"every label but '{usual[-1]}', which nearly all rows have"
    elif set() < set(alarming).intersection(usual) < set(usual):
        positive, why = sorted(alarming), "it sounds like what should be flagged"
    else:
        repeated = [label for label in usual if counts[label] > 1]
        pending, rivals = pending_labels(usual), repeated if len(repeated) > 1 else usual
        positive = [label for label in rivals if label not in pending][:1] or rivals[:1]
        why = "the rarest label" + " of more than one row" * (len(rivals) < len(counts))
        _warn_of_negation(name, positive[0], usual)
    listed = ", ".join(f"'{label[:60]}' {n:,}" for label, n in counts[::-1][:_MAX_LISTED].items())
    more = ", ..." if len(counts) > _MAX_LISTED else "."
    share = counts[positive].sum() / counts.sum()
    why += ", but it is the majority, so check it" * bool(share > 0.5)
    guesses.set("positive", tuple(positive), f"{why}. Rows of each label: {listed}{more}")
    warn_of_majority(name, share, positive, [label for label in usual if label not in positive])


def _beside_the_normal_case(counts: pd.Series, alarming: list[str]) -> list[str]:
    """Where one of several labels has nearly all the rows, the others are kinds of trouble."""
    *others, commonest = counts.index
    if len(others) < 2 or counts[commonest] < _NEARLY_ALL * counts.sum() or commonest in alarming:
        return []
    return sorted(set(others) - set(pending_labels(list(counts.index))))


def _warn_of_negation(name: str, positive: str, labels: list[str]) -> None:
    """Of "show" and "no-show" the second is the trouble, and of "ill" and "not ill" the first."""
    for label in labels:
        if _NEGATION.fullmatch(positive.casefold().removesuffix(label.casefold())):
            logger.warning(
                "Column '%s': the positive label '%s' is a guess, as the rarest. It only says that"
                " a row is not '%s'. If those are the rows to flag, set `positive` to '%s'.",
                *(name, positive, label, label),
            )
