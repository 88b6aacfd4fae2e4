"""What a later table cannot show, because the model's own decisions shaped its labels.

A blocked payment never gets a chargeback, and a row that no one reviews may never get a label.
The labelled rows are then no fair sample, and savings measured on them mean nothing. The `labels`
here are those of `labels_by_action`.
"""

import pandas as pd
from scipy.stats import hypergeom

from adacost_bench.base.task import Task
from adacost_bench.losses.outcomes import is_budgeted
from adacost_bench.model.model import Model

_MIN_RELATIVE_SHARE = 0.9  # An action's share of labelled rows, over that of the other actions.
_FALSE_ALARM = 0.001
_MIN_EXPECTED = 20  # Where fewer rows were expected, their absence says little.
_NEXT_TO_NONE = 0.02  # Of the rows that were expected.


def blind_spot(model: Model, labels: pd.DataFrame, decider: str = "the model") -> str:
    """Why the loss cannot be measured and what to do, to follow "because". Empty if it can be."""
    if has_positives_alone(labels):  # They have their own warning.
        return ""
    return missing_labels(model, labels, decider) or _missing_rows(model, labels, decider)


def missing_labels(model: Model, labels: pd.DataFrame, decider: str) -> str:
    rows, labelled = labels["rows"].sum(), labels["labelled"].sum()
    for action, own, known in labels.loc[labels["rows"] > 0, ["rows", "labelled"]].itertuples():
        # Among several actions, a rare one may lack its few labels by chance.
        is_unseen = known == 0 and len(labels) == 2
        if is_unseen or _is_short_of_labels(known, own, labelled, rows):
            did = "did not act" if action == model.cost_model.default else "acted"
            return (
                f"labels are missing where {decider} {did}: {known:,} of the {own:,} rows that"
                f" get '{action}' have one, against {labelled - known:,} of the other"
                f" {rows - own:,}. To measure them, get the labels of a random sample of all rows,"
                " for example by letting it through, and evaluate on that sample."
            )
    return ""


def has_positives_alone(labels: pd.DataFrame) -> bool:
    """Whether blanks seem to stand for the negatives."""
    total = labels.sum()
    return bool(total.get("positives") == total["labelled"] < total["rows"])


def _is_short_of_labels(known: int, own: int, labelled: int, rows: int) -> bool:
    """Whether an action's `own` rows have fewer labels than the others, and not by chance."""
    is_scarce = known / own * (rows - own) < _MIN_RELATIVE_SHARE * (labelled - known)
    return bool(is_scarce and hypergeom.cdf(known, rows, labelled, own) < _FALSE_ALARM)


def _missing_rows(model: Model, labels: pd.DataFrame, decider: str) -> str:
    if not (expected := model.evidence.expectation) or model.cost_model.default is None:
        return ""
    flags, usual = (
        labels["rows"].iloc[1:].sum(),
        labels["rows"].sum() * expected.flags / expected.rows,
    )
    # Under a budget, more rows bring no more flags.
    if usual < _MIN_EXPECTED or flags > (0 if is_budgeted(model) else _NEXT_TO_NONE * usual):
        return ""
    return (
        f"{decider} flags {flags:,} of these rows, where training led us to expect about"
        f" {usual:,.0f}. If the rows that it acted on were left out of the table, put them back."
        " If none were, check the feed, and then train again."
    )


def erased_positives(model: Model, labels: pd.DataFrame) -> str:
    """A warning. The labels alone cannot tell this from a model that has stopped working."""
    expected, acted = model.evidence.expectation, labels.iloc[1:]
    has_flags = model.task is Task.TWO_CLASSES and model.cost_model.default is not None
    if not (has_flags and expected and expected.flags):
        return ""
    usual = acted.get("predicted", acted["labelled"] * expected.true_flags / expected.flags)
    for action, flagged, positives in acted[["labelled", "positives"]].itertuples():
        if usual[action] >= _MIN_EXPECTED and positives <= _NEXT_TO_NONE * usual[action]:
            return (
                f"Of the {flagged:,.0f} rows that get '{action}', {positives:,.0f} are positive,"
                f" where training led us to expect about {usual[action]:,.0f}. If a blocked row is"
                " recorded as a negative, savings cannot be measured and the advice is wrong:"
                " leave those labels blank."
            )
    return ""
