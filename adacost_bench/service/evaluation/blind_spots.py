"""What a later table cannot show, because the model's own decisions shaped its labels.

A blocked payment never gets a chargeback, and a row that no one reviews may never get a label.
The labelled rows are then no fair sample, and savings measured on them mean nothing.
"""

import numpy as np
import pandas as pd
from scipy.stats import hypergeom

from adacost_bench.base.arrays import BoolArray
from adacost_bench.datasets.rows import Rows
from adacost_bench.model.model import Model
from adacost_bench.policies import ScoredRows

_MIN_RELATIVE_SHARE = 0.9  # An action's share of labelled rows, over that of the other actions.
_FALSE_ALARM = 0.001
_MIN_EXPECTED = 20  # Where fewer rows were expected, their absence says little.
_NEXT_TO_NONE = 0.02  # Of the rows that were expected.

_SAMPLE = (
    "To measure them, get the labels of a random sample of all rows, for example by letting it"
    " through, and evaluate on that sample."
)


def labels_by_action(rows: Rows, scored: ScoredRows, flags: BoolArray) -> pd.DataFrame:
    """For each action: its rows, those with a label, their positives and the predicted ones."""
    assert rows.labelled is not None
    counts = pd.DataFrame(
        {
            "rows": 1,
            "labelled": rows.labelled,
            "positives": rows.labelled & rows.y,
            "predicted": rows.labelled * (scored.scores if scored.are_probabilities else np.nan),
        }
    )
    return counts.groupby(np.where(flags, "flag", "pass")).sum(min_count=1)


def blind_spot(model: Model, labels: pd.DataFrame) -> str:
    """Why the loss cannot be measured and what to do, to follow "because". Empty if it can be."""
    rows, labelled = labels["rows"].sum(), labels["labelled"].sum()
    if labels["positives"].sum() == labelled:  # Labels of positives alone have their own warning.
        return ""
    for action, own, known in labels[["rows", "labelled"]].itertuples():
        if _is_short_of_labels(known, own, labelled, rows):
            where = "did not act" if action == "pass" else "acted"
            return (
                f"labels are missing where the model {where}: {known:,} of the {own:,} rows that"
                f" get '{action}' have one, against {labelled - known:,} of the other"
                f" {rows - own:,}. {_SAMPLE}"
            )
    if expected := model.evidence.expectation:
        flags, usual = labels["rows"].get("flag", 0), rows * expected.flags / expected.rows
        if usual >= _MIN_EXPECTED and flags <= _NEXT_TO_NONE * usual:
            return (
                f"the model flags {flags:,} of these rows, where training led us to expect about"
                f" {usual:,.0f}. If the rows that it acted on were left out of the table, put"
                " them back. If none were, check the feed, and then train again."
            )
    return ""


def _is_short_of_labels(known: int, own: int, labelled: int, rows: int) -> bool:
    """Whether an action's `own` rows have fewer labels than the others, and not by chance."""
    if known == 0:
        return True
    is_scarce = known * (rows - own) < _MIN_RELATIVE_SHARE * own * (labelled - known)
    return bool(is_scarce and hypergeom.cdf(known, rows, labelled, own) < _FALSE_ALARM)


def erased_positives(model: Model, labels: pd.DataFrame) -> str:
    """A warning. The labels alone cannot tell this from a model that has stopped working."""
    expected = model.evidence.expectation
    if "flag" not in labels.index or not (expected and expected.flags):
        return ""
    flagged, positives = labels.loc["flag", ["labelled", "positives"]]
    usual = flagged * expected.true_flags / expected.flags
    if usual < _MIN_EXPECTED or positives > _NEXT_TO_NONE * usual:
        return ""
    return (
        f"Of the {flagged:,.0f} flagged rows, {positives:,.0f} are positive, where training led us"
        f" to expect about {usual:,.0f}. If a blocked row is recorded as a negative, savings cannot"
        " be measured and the advice is wrong: leave those labels blank."
    )
