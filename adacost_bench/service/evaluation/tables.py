"""An evaluation as sentences and tables, for the terminal and for the page."""

from collections.abc import Callable
from math import nan

from adacost_bench.formatting.text import ABSENT, amount, counted, fixed
from adacost_bench.metrics.outcomes import is_budgeted
from adacost_bench.model.records import Outcomes
from adacost_bench.report.summary import summarise
from adacost_bench.report.table import Bold, Table, to_terminal, wrapped
from adacost_bench.service.evaluation.advice import advice
from adacost_bench.service.evaluation.drift import LARGE, MODERATE
from adacost_bench.service.evaluation.measure import Evaluation

_MAX_PRINTED = 8  # Features, in the terminal. The page and drift.csv have them all.


def _percent(part: float | None, whole: float = 1) -> str:
    return ABSENT if part is None or whole <= 0 else f"{fixed(100 * part / whole)}%"


# Each takes some outcomes, and the factor that brings their sums to this table's size.
_MEASURES: dict[str, Callable[[Outcomes, float], str]] = {
    "Money lost": lambda sums, scale: amount(sums.loss * scale),
    "Saved against flagging none": lambda sums, scale: amount(
        (sums.loss_flag_none - sums.loss) * scale
    ),
    "Saved against flagging all": lambda sums, scale: amount(
        (sums.loss_flag_all - sums.loss) * scale
    ),
    "Savings": lambda sums, _: _percent(sums.savings),
    "Flags": lambda sums, scale: fixed(sums.flags * scale, 0),
    "Precision": lambda sums, _: _percent(sums.true_flags, sums.flags),
    "Recall": lambda sums, _: _percent(sums.true_flags, sums.positives),
    "Positives": lambda sums, scale: fixed(sums.positives * scale, 0),
    "Positives that the scores predict": lambda sums, scale: fixed(
        (sums.predicted_positives or nan) * scale, 0
    ),
}
_OVER_TIME = {
    "Lost": "Money lost",
    "Saved": "Saved against flagging none",
    **{name: name for name in ("Savings", "Flags", "Precision", "Recall", "Positives")},
    "Predicted": "Positives that the scores predict",
}


def terminal(found: Evaluation, bold: bool) -> str:
    tables = filter(
        None, [outcomes_table(found), labels_table(found), drift_table(found, _MAX_PRINTED)]
    )
    parts = [
        wrapped(" ".join(facts(found))),
        *(to_terminal(table, bold).rstrip() for table in tables),
    ]
    return "\n\n".join([*parts, wrapped(advice(found))])


def facts(found: Evaluation) -> list[str]:
    origin = found.model.origin
    assert origin is not None
    period = " from {} to {}".format(*origin.period) if origin.period else ""
    flagged = "" if found.flagged is None else f", of which it flags {found.flagged:,}"
    said = [
        f"{origin.algorithm} was trained on {counted(origin.rows, 'row')} of {origin.dataset}"
        f"{' (synthetic)' if origin.synthetic else ''}{period}.",
        f"{found.table} has {counted(found.rows, 'row')}{flagged}.",
    ]
    if found.unlabelled == found.rows:
        column = f" in a column '{target.name}'" if (target := found.model.schema.target) else ""
        said.append(f"It has no labels{column}, so only the drift is measured.")
    elif found.unlabelled and not found.blind_spot:
        said.append(f"Rows with no label yet count only for the drift: {found.unlabelled:,}.")
    if found.drift.empty:
        said.append("The model file has no profile to measure drift by. Train again to get one.")
    return said


def outcomes_table(found: Evaluation) -> Table | None:
    if found.run is None or found.blind_spot:
        return None
    if (now := found.outcomes) is None:
        row = summarise(found.run).iloc[0]
        errors = [["Sum of squared errors", amount(row["loss"])], ["%loss", fixed(row["pct_loss"])]]
        note = "%loss is that sum as a percentage of the sum for predicting this table's own mean."
        return Table("On the labelled rows", ["Measure", "This table"], [errors], [note])
    expected = found.model.evidence.expectation
    sides = [(now, 1.0), *([(expected, now.rows / expected.rows)] if expected else [])]
    rows = [[name, *(show(*side) for side in sides)] for name, show in _MEASURES.items()]
    rival = (
        "flagging none"
        if is_budgeted(found.model)
        else "flagging none or all, whichever loses less"
    )
    notes = [
        f"Savings are the share of the loss that is saved against {rival}. Flagging all leaves out"
        " the rows where a flag cannot pay."
    ]
    if expected:
        notes.append(
            "Expected comes from training rows that were held out from a fit like this one. Its"
            " sums are scaled to this table's number of labelled rows."
        )
    header = ["Measure", "This table", "Expected"][: len(sides) + 1]
    return Table("On the labelled rows", header, [rows], notes)


def labels_table(found: Evaluation) -> Table | None:
    """What can still be said where the loss cannot be measured."""
    if not found.blind_spot or found.labels is None:
        return None
    rows = [
        [str(action), *(fixed(count, 0) for count in counts)]
        for action, counts in found.labels.iterrows()
    ]
    header = ["Action", "Rows", "Labelled", "Positives", "Predicted"]
    note = "Predicted is the sum of the labelled rows' probabilities."
    return Table("Where the labels are", header, [rows], [note])


def over_time_table(found: Evaluation) -> Table | None:
    if not found.over_time:
        return None
    rows = [
        [
            f"{start:%Y-%m-%d}",
            fixed(sums.rows, 0),
            *(_MEASURES[name](sums, 1) for name in _OVER_TIME.values()),
        ]
        for start, sums in found.over_time.items()
    ]
    note = "Saved is against flagging none. Predicted is the sum of the rows' probabilities."
    return Table(f"By {found.period}", ["From", "Rows", *_OVER_TIME], [rows], [note])


def drift_table(found: Evaluation, max_rows: int | None = None) -> Table | None:
    if found.drift.empty:
        return None
    rows = [
        [
            "The score" if kind == "score" else name,
            fixed(psi, 3),
            Bold(shift) if shift == "large" else shift,
        ]
        for name, psi, shift, kind in found.drift.iloc[:max_rows].itertuples(index=False)
    ]
    notes = [
        f"PSI is the population stability index against the training rows. From {MODERATE} a shift"
        f" is moderate and from {LARGE} large, unless so few rows could give that much by chance."
    ]
    if len(rows) < len(found.drift):
        notes.append(f"{counted(len(found.drift) - len(rows), 'more feature')} moved less.")
    return Table("Drift", ["Column", "PSI", "Shift"], [rows[:1], rows[1:]], notes, left=(0, 2))
