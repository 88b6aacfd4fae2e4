"""A target column as positives and negatives, or as many classes."""

import logging
import re
from collections.abc import Sequence
from difflib import get_close_matches

import numpy as np
import pandas as pd

from adacost_bench.base.arrays import Indices
from adacost_bench.base.errors import Hint, InputError, suggest
from adacost_bench.base.task import MAX_CLASSES
from adacost_bench.datasets.user_file.keys import FileKeys
from adacost_bench.tables.labels import (
    label_key,
    matching,
    obvious_positives,
    pending_labels,
    stray_labels,
)
from adacost_bench.tables.schema import ClassColumn, LabelColumn
from adacost_bench.tables.stream import WholeTable
from adacost_bench.tables.text import fold, quoted

logger = logging.getLogger(__name__)


def classes_of(
    target: pd.Categorical, name: str, table: WholeTable, keys: FileKeys, keep_case: bool
) -> LabelColumn:
    """Which labels are positive and which negative."""
    labels, where = list(target.categories), f"{keys.file.name}, column '{name}'"
    positives = _named_positives(keys.positive, labels, where) or obvious_positives(labels)
    negatives = [label for label in labels if label not in positives]
    if keys.test_file:
        _check_test_labels(target, name, table, positives)
    if len(labels) == 1 or not negatives:
        fix = Hint("A model needs rows of both classes: check {target} and {positive}.")
        raise InputError(f"Every row is of one class: {quoted(labels)}.", fix, where)
    strays = {
        label: table.at(int(np.argmax(target == label)), name) for label in stray_labels(target)
    }
    if not positives:
        rare = "".join(f" Only one row has '{label}' ({at})." for label, at in strays.items())
        raise InputError(
            f"It is not clear which label is the positive one: {quoted(labels)}.{rare}",
            Hint(
                "Set {positive} to the label that should be flagged. To predict a number, use"
                " `cost: {{model: squared-error}}`."
            ),
            where,
        )
    logger.log(
        logging.WARNING if len(set(map(label_key, negatives))) > 1 else logging.INFO,
        "%s: positive is %s; negative is %s.",
        *(where, quoted(positives), quoted(negatives, 20)),
    )
    for label, at in strays.items():
        logger.warning(
            "%s: only this row has the label '%s', which counts as %s. Correct it if it is a typo.",
            *(at, label, "positive" if label in positives else "negative"),
        )
    if pending := [label for label in pending_labels(labels) if label in negatives]:
        logger.warning(
            "%s: rows labelled %s count as negatives. If their outcome is not known yet, remove"
            " them, or list the label under `missing` and set `label_delay`.",
            *(where, quoted(pending)),
        )
    return LabelColumn(name, tuple(positives), tuple(negatives), keep_case)


def many_classes(
    target: pd.Categorical, name: str, table: WholeTable, keys: FileKeys, keep_case: bool
) -> tuple[Indices, ClassColumn]:
    """Each row's class, and the classes in the order of their labels. A row with none has 0."""
    where, key = f"{keys.file.name}, column '{name}'", str if keep_case else label_key
    spelt = {key(label): label for label in target.value_counts().sort_values(kind="stable").index}
    labels = sorted(spelt.values(), key=_numbers_by_size)
    if not 2 <= len(labels) <= MAX_CLASSES:
        raise InputError(
            f"A target needs 2 to {MAX_CLASSES} classes, and this has {len(labels):,}:"
            f" {quoted(labels)}.",
            Hint("Check {target}. To predict a number, use `cost: {{model: squared-error}}`."),
            where,
        )
    logger.info("%s: the classes are %s.", where, quoted(labels, MAX_CLASSES))
    for label in stray_labels(target):
        logger.warning(
            "%s: only this row has the label '%s', which is a class of its own. Correct it if it"
            " is a typo.",
            *(table.at(int(np.argmax(target == label)), name), label),
        )
    classes = [labels.index(spelt[key(label)]) for label in target.categories]
    return np.array([*classes, 0])[target.codes], ClassColumn(name, tuple(labels), keep_case)


def _numbers_by_size(label: str) -> tuple[float, str]:
    return float(label) if re.fullmatch(r"-?\d+(\.\d+)?", label) else np.inf, fold(label)


def warn_of_majority(
    name: str, share: float, positive: Sequence[str], negative: Sequence[str]
) -> None:
    """For a positive class that was guessed."""
    if share > 0.5:
        logger.warning(
            "Column '%s': the positive label %s is a guess, and is the majority (%.0f%% of rows)."
            " Positives are the rows to flag, such as bad loans. If those are the other rows, set"
            " `positive` to %s.",
            *(name, quoted(positive), 100 * share, quoted(negative)),
        )


def _named_positives(named: Sequence[str], labels: list[str], where: str) -> list[str]:
    """A label that this file happens to lack stops nothing, unless it looks misspelt."""
    positives = list(dict.fromkeys(label for wanted in named for label in matching(wanted, labels)))
    others = [fold(label) for label in labels if label not in positives]
    for wanted in named:
        if not matching(wanted, labels):
            problem = Hint("{positive} names '{}', and no row has that label.", wanted)
            if not positives or get_close_matches(fold(wanted), others):
                raise InputError(problem, suggest(wanted, labels), where)
            logger.warning("%s: %s", where, problem)
    return positives


def _check_test_labels(
    target: pd.Categorical, name: str, table: WholeTable, positives: list[str]
) -> None:
    """A test file that spells its labels differently would seem to have no positives."""
    start = table.starts[1]
    trained, tested = (list(rows.dropna().unique()) for rows in (target[:start], target[start:]))
    known = set(map(label_key, trained))
    new = [label for label in tested if label_key(label) not in known]
    if not new:
        return
    where = table.at(int(np.argmax(target.isin(new))), name)
    which = "No label of the test file occurs" if new == tested else "Some test labels never occur"
    problem = f"{which} in training: {quoted(new)}. Training has {quoted(trained)}."
    is_positive = [label in positives for label in tested]
    is_accounted_for = (any(is_positive) and not all(is_positive)) or set(new) <= set(positives)
    if is_accounted_for and set(trained) & set(positives):
        logger.warning("%s: %s", where, problem)
    else:
        fix = "Spell the labels alike in both files, or list both spellings under `positive`."
        raise InputError(problem, fix, where)
