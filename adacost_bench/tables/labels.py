"""Which of a target's labels are the positive ones."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from adacost_bench.tables.spellings import TRUTH_PAIRS
from adacost_bench.tables.text import fold

_PAIRS = (
    *TRUTH_PAIRS,
    ("positive", "negative"),
    *(("ja", "nein"), ("ja", "nee"), ("j", "n"), ("oui", "non"), ("sim", "não")),
    *(("si", "no"), ("sí", "no"), ("sì", "no")),
    *(("wahr", "falsch"), ("vrai", "faux"), ("verdadero", "falso")),  # Excel's TRUE and FALSE.
)
_YES, _NO = map(set, zip(*_PAIRS, strict=True))
_OBVIOUS = (*map(set, _PAIRS), {"1", "-1"})
_PENDING = {"pending", "unknown", "unlabelled", "unlabeled", "tbd", "open", "under review"}
_MAX_STRAYS = 5
_MAX_OTHER_NUMBERS = 0.05


def label_key(label: str) -> str:
    """The same for "Yes" and "yes ", and for "1", "1.0" and "+1". "1.000" may be 1000."""
    whole = re.fullmatch(r"\+?(-?\d+)(?:[.,](?:0{1,2}|0{4,})(?:e\+00)?)?", fold(label))
    return whole[1] if whole else fold(label)


def obvious_positives(labels: Sequence[str]) -> list[str]:
    """The positive ones of a usual pair, such as 0/1 or yes/no, and otherwise none."""
    if set(map(label_key, labels)) not in _OBVIOUS:
        return []
    return [label for label in labels if label_key(label) in _YES]


def positives_among_others(counts: pd.Series) -> list[str]:
    """The labels that say yes, where most rows say yes or no, as in 0, 1, "yes" and "pending"."""
    keys = counts.index.map(label_key)
    yes, no = keys.isin(_YES), keys.isin(_NO)
    # Many rows of 2 or 3 make 0 and 1 two grades among several.
    grades = counts[keys.str.isdecimal() & ~yes & ~no].sum() > _MAX_OTHER_NUMBERS * counts.sum()
    if grades or not no.any() or counts[yes | no].sum() <= counts.sum() / 2:
        return []
    return list(counts.index[yes])


def says_pending(label: str) -> bool:
    return label_key(label) in _PENDING


def pending_labels(labels: Sequence[str]) -> list[str]:
    """Those that probably say that the outcome is not known, such as -1 beside 0 and 1."""
    keys = set(map(label_key, labels))
    pending = _PENDING | ({"-1"} if {"0", "1"} <= keys else set())
    return [label for label in labels if label_key(label) in pending] if len(keys) > 2 else []


def matching(wanted: str, labels: Sequence[str]) -> list[str]:
    """The labels that a config's word means. YAML and spreadsheets turn yes into true or 1."""
    key = label_key(wanted)
    if wanted in labels and sum(fold(label) == fold(wanted) for label in labels) > 1:
        return [wanted]  # They were kept apart on purpose.
    if found := [label for label in labels if label_key(label) == key]:
        return found
    if not (positives := obvious_positives(labels)) or key not in _YES | _NO:
        return []
    return [label for label in labels if (label in positives) == (key in _YES)]


def stray_labels(target: pd.Categorical) -> list[str]:
    """Labels that only one row has, where the other labels are common: probably typos."""
    counts = target.value_counts()
    keys = counts.index.map(label_key)
    counts = counts.groupby(np.asarray(keys)).transform("sum")
    strays = list(counts.index[counts == 1])
    is_plain = set(keys) in _OBVIOUS
    return strays if len(strays) <= _MAX_STRAYS < counts.max() and not is_plain else []
