"""Which of a target's labels are probably the ones to flag."""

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
_MOST_LISTED = 10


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
    elif set() < set(alarming).intersection(usual) < set(usual):
        positive, why = sorted(alarming), "it sounds like what should be flagged"
    else:
        repeated = [label for label in usual if counts[label] > 1]
        pending, rivals = pending_labels(usual), repeated if len(repeated) > 1 else usual
        positive = [label for label in rivals if label not in pending][:1] or rivals[:1]
        why = "the rarest label" + " of more than one row" * (len(rivals) < len(counts))
    listed = ", ".join(f"'{label[:60]}' {n:,}" for label, n in counts[::-1][:_MOST_LISTED].items())
    more = ", ..." if len(counts) > _MOST_LISTED else "."
    share = counts[positive].sum() / counts.sum()
    why += ", but it is the majority, so check it" * bool(share > 0.5)
    guesses.set("positive", tuple(positive), f"{why}. Rows of each label: {listed}{more}")
    warn_of_majority(name, share, positive, [label for label in usual if label not in positive])
