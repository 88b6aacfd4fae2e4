"""An evaluation as sentences and tables, for the terminal and for the page."""

from collections.abc import Callable
from math import nan

import pandas as pd

from adacost_bench.base.task import Task
from adacost_bench.formatting.text import ABSENT, amount, counted, fixed
from adacost_bench.losses.outcomes import is_budgeted
from adacost_bench.model.model import Model
from adacost_bench.model.records import Evidence, Outcomes
from adacost_bench.policies import Policy
from adacost_bench.report.summary import summarise
from adacost_bench.report.table import Bold, Table, to_terminal, wrapped
from adacost_bench.report.tables.segments import groups_table
from adacost_bench.service.evaluation.advice import advice
from adacost_bench.service.evaluation.drift import LARGE, MODERATE
from adacost_bench.service.evaluation.measure import Evaluation

_MAX_PRINTED = 8  # Features or changes, in the terminal. The page has them all.

# It takes some outcomes, and the factor that brings their sums to this table's size.
Measure = Callable[[Outcomes, float], str]


def _percent(part: float | None, whole: float = 1) -> str:
    return ABSENT if part is None or whole <= 0 else f"{fixed(100 * part / whole)}%"


def _rivals(model: Model) -> tuple[str, str]:
    """What `loss_flag_none` and `loss_flag_all` are the losses of."""
    if not model.cost_model.names_actions:
        return "flagging none", "flagging all"
    actions = list(model.cost_model.actions)
    limited = {budget.index_in(tuple(actions)) for budget in (model.policy or Policy()).budgets}
    free = min(set(range(len(actions))) - limited)
    other = f"always '{actions[1]}'" if len(actions) == 2 else "the best other action"
    return f"always '{actions[free]}'", other


def _measures(model: Model) -> dict[str, Measure]:
    """Those that mean something for this model. A flag is any action but the default."""
    none, every = _rivals(model)
    measures: dict[str, Measure] = {
        "Money lost": lambda sums, scale: amount(sums.loss * scale),
        f"Saved against {none}": lambda sums, scale: amount(
            (sums.loss_flag_none - sums.loss) * scale
        ),
        f"Saved against {every}": lambda sums, scale: amount(
            (sums.loss_flag_all - sums.loss) * scale
        ),
        "Savings": lambda sums, _: _percent(sums.savings),
    }
    if model.cost_model.default is not None:
        measures["Flags"] = lambda sums, scale: fixed(sums.flags * scale, 0)
        measures["Precision"] = lambda sums, _: _percent(sums.true_flags, sums.flags)
        measures["Recall"] = lambda sums, _: _percent(sums.true_flags, sums.positives)
    if model.task is Task.TWO_CLASSES:
        measures["Positives"] = lambda sums, scale: fixed(sums.positives * scale, 0)
        measures["Predicted positives"] = lambda sums, scale: fixed(
            (sums.predicted_positives or nan) * scale, 0
        )
    return measures


def terminal(found: Evaluation, bold: bool) -> str:
    tables = [outcomes_table(found), actions_table(found), classes_table(found)]
    tables += [segments_table(found, max_actions=0), drift_table(found, _MAX_PRINTED)]
    tables += [changes_table(found, _MAX_PRINTED)]
    parts = [
        wrapped(" ".join(facts(found))),
        *(to_terminal(table, bold).rstrip() for table in tables if table),
        wrapped(advice(found)),
    ]
    if found.comparison:
        parts += map(wrapped, [*found.comparison.notes, found.comparison.in_words()])
    return "\n\n".join(parts)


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
    if (baseline := found.model.evidence.baseline) and not found.comparison:
        said.append(_about_baseline(found.model.evidence, baseline))
    if found.drift.empty:
        said.append("The model file has no profile to measure drift by. Train again to get one.")
    return said


def _about_baseline(evidence: Evidence, label: str) -> str:
    saved = ""
    if evidence.expectation and (theirs := evidence.baseline_loss or 0) > 0:
        saved = f", against which it saved {1 - evidence.expectation.loss / theirs:.1%} in training"
    return (
        f"Its baseline is {label}{saved}. To compare them on this table, train that with"
        " --algorithm and give its file to --against."
    )


def outcomes_table(found: Evaluation) -> Table | None:
    if found.run is None or found.blind_spot:
        return None
    if (now := found.outcomes) is None:
        row = summarise(found.run).iloc[0]
        errors = [["Sum of squared errors", amount(row["loss"])], ["%loss", fixed(row["pct_loss"])]]
        note = "%loss is that sum as a percentage of the sum for predicting this table's own mean."
        return Table("On the labelled rows", ["Measure", "This table"], [errors], [note])
    model, expected = found.model, found.model.evidence.expectation
    sides = [(now, 1.0), *([(expected, now.rows / expected.rows)] if expected else [])]
    rows = [[name, *(show(*side) for side in sides)] for name, show in _measures(model).items()]
    none, every = _rivals(model)
    rival = none if is_budgeted(model) else f"{none} or {every}, whichever loses less"
    notes = [f"Savings are the share of the loss that is saved against {rival}."]
    if not model.cost_model.names_actions:
        notes.append("Flagging all leaves out the rows where a flag cannot pay.")
    elif (default := model.cost_model.default) is not None:
        notes.append(f"A flag is any action but '{default}'.")
        if model.task is Task.MANY_CLASSES:
            notes.append("Precision and recall are of the rows whose cheapest action is a flag.")
    if expected:
        notes.append(
            "Expected comes from training rows that were held out from a fit like this one. Its"
            " sums are scaled to this table's number of labelled rows."
        )
    header = ["Measure", "This table", "Expected"][: len(sides) + 1]
    return Table("On the labelled rows", header, [rows], notes)


def actions_table(found: Evaluation) -> Table | None:
    """For yes or no, it only says what can still be said where the loss cannot be measured."""
    if not (found.blind_spot or found.model.cost_model.names_actions):
        return None
    sums = found.by_action if found.run else found.by_action[["rows"]]
    if found.blind_spot:
        return _sums_table("Where the labels are", "Action", sums.drop(columns="loss"))
    return _sums_table("By action", "Action", sums)


def classes_table(found: Evaluation) -> Table | None:
    if found.by_class.empty or found.blind_spot:
        return None
    return _sums_table("By class", "Class", found.by_class.dropna(axis=1))


def _sums_table(title: str, by: str, sums: pd.DataFrame) -> Table:
    rows = [
        [str(name), *(amount(row[key]) if key == "loss" else fixed(row[key], 0) for key in sums)]
        for name, row in sums.iterrows()
    ]
    note = "Predicted is the sum of the labelled rows' probabilities."
    header = [by, *map(str.capitalize, sums.columns)]
    return Table(title, header, [rows], [note] if "predicted" in sums else [])


def segments_table(found: Evaluation, **limits: int) -> Table | None:
    return None if found.segments is None else groups_table("Segments", found.segments, **limits)


def changes_table(found: Evaluation, max_rows: int | None = None) -> Table | None:
    """The rows on which two models differ, with the widest gaps first."""
    if (comparison := found.comparison) is None or comparison.changes.empty:
        return None
    changes = comparison.changes.sort_values("gap", key=abs, ascending=False)
    money = [] if comparison.blind_spot else ["loss", "other_loss", "gap"]
    rows = [
        [*actions, fixed(sums["rows"], 0), fixed(sums["labelled"], 0), *map(amount, sums[money])]
        for actions, sums in changes.iloc[:max_rows].iterrows()
    ]
    total = ["All that differ", "", *(fixed(changes[key].sum(), 0) for key in ("rows", "labelled"))]
    total += map(amount, changes[money].sum())
    header = [comparison.rival, "This model", "Rows", "Labelled"]
    notes = ["differences.csv has these rows."]
    if money:
        header += ["This one loses", "The other", "Gap"]
        notes.append(
            f"On all labelled rows, this model loses {amount(comparison.loss)} and the other"
            f" {amount(comparison.other_loss)}. The interval resamples {comparison.resampled}."
        )
    return Table("Where the two models differ", header, [rows, [total]], notes, left=(0, 1))


def over_time_table(found: Evaluation) -> Table | None:
    if not found.over_time:
        return None
    measures = _measures(found.model)
    del measures[f"Saved against {_rivals(found.model)[1]}"]
    rows = [
        [f"{start:%Y-%m-%d}", fixed(sums.rows, 0), *(show(sums, 1) for show in measures.values())]
        for start, sums in found.over_time.items()
    ]
    return Table(f"By {found.period}", ["From", "Rows", *measures], [rows])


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
