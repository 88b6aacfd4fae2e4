"""The text of a first config, section by section."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from adacost_bench.base.errors import InputError
from adacost_bench.config.init.candidates import USUAL_WINDOWS, Candidate, Key
from adacost_bench.config.init.choosing import Entry
from adacost_bench.config.init.guesses import Guesses
from adacost_bench.config.init.related import RelatedTable
from adacost_bench.config.init.text import comment, printable, rounded, spelt, to_yaml
from adacost_bench.config.init.trials import TO_STAY
from adacost_bench.config.paths import relative_path
from adacost_bench.datasets.dataset import Dataset

_CLASSIFIERS = {
    "auto": "Chooses or blends models by the money that they lose.",
    "additive": "A curve for each column, which you can read and plot.",
    "adacost": "Boosted rules that you can read.",
    "flag-none": "A model is worth having only if it beats flagging no row",
    "flag-all": "and flagging every row.",
}
_REGRESSORS = {
    "{name: cwb, n_estimators: 1000, learning_rate: 0.1, stopping: cv}": "A line for each number.",
    "{name: cwb, label: cwb-spline, numeric: spline, n_estimators: 1000, learning_rate: 0.1,"
    " stopping: cv}": "A curve for each.",
}
_MANY_ROWS = 200_000  # From here on, boosting rules takes too long for a first run.
_MANY_WITH_HISTORY = 40_000  # It adds some twenty features for each id.
_FOLDS = 5
_MAX_CLASSES = 50
_OWN_SECTIONS = {"file", "drop", "derive", "history", "calendar", "related"}
_HISTORY_LISTS = {
    "entities": Key.ENTITY,
    "categories": Key.CATEGORY,
    "measure": Key.MEASURE,
    "distinct": Key.DISTINCT,
}


def config_text(entries: Sequence[Entry], title: str, folder: Path) -> str:
    guesses, several = entries[0].guesses, len(entries) > 1
    if len({entry.guesses.regression for entry in entries}) > 1:
        problem = "Some of these files have classes to predict, and others a number."
        raise InputError(problem, "Give a pattern for each kind.", title)
    lines = [
        f"# A first experiment on {printable(title)}.",
        '# Check each line marked "guess", above all the costs: they decide which model wins.',
        *_about_trials(entries[0]),
        "datasets:",
    ]
    for entry in entries:
        file = to_yaml(relative_path(entry.guesses.source.file, folder))
        more = _cost_lines(entry.guesses, entry.log) if several else _hints(entry.guesses)
        lines.append(f"  - file: {file}  # Relative to this config.")
        lines += _indented([*_source_lines(entry, folder), *more], 4)
    if not several:
        lines += ["", *_cost_lines(guesses, entries[0].log), *_other_costs(guesses)]
    lines += ["", *_split_lines(entries), "", "algorithms:", *_indented(_algorithm_lines(entries))]
    return "\n".join(lines) + "\n"


def _algorithm_lines(entries: Sequence[Entry]) -> Iterator[str]:
    is_large = any(entry.sample or len(entry.log) > _MANY_ROWS for entry in entries)
    is_wide = any(entry.design.history and len(entry.log) > _MANY_WITH_HISTORY for entry in entries)
    for name, about in (_REGRESSORS if entries[0].guesses.regression else _CLASSIFIERS).items():
        if name == "adacost" and is_large:
            yield f"# - {name}  # {about} Slow on so many rows."
        elif name == "adacost" and is_wide:
            yield f"- {{name: {name}, rounds: 10}}  # {about} The usual 50 are slow here."
        else:
            yield f"- {name}  # {about}"


def _about_trials(entry: Entry) -> list[str]:
    text = f"The guesses rest on {entry.sample}. " if entry.sample else ""
    if entry.gains:
        text += (
            'A line marked "trial" gives the share of the log loss that it saved in quick fits,'
            f" with a standard error. They used only rows before {entry.trials_end}, so a test"
            " period that starts earlier may flatter these lines."
        )
    return comment(text)


def _source_lines(entry: Entry, folder: Path) -> Iterator[str]:
    guesses, design, source = entry.guesses, entry.design, entry.guesses.source
    keys = source.model_dump(exclude_defaults=True, exclude=_OWN_SECTIONS)
    if source.test_file:
        keys["test_file"] = relative_path(source.test_file, folder)
    for key in sorted(keys, key=lambda key: key != "target"):
        yield f"{key}: {to_yaml(keys[key])}{_why(guesses.reasons, key)}"
    yield from _derive_lines(entry)
    for calendar in design.of(Key.CALENDAR):
        yield f"calendar: true{_worth(entry, calendar)}"
    if source.calendar is False:
        yield "calendar: false  # The hour and the weekday, which otherwise come with `history`."
    yield from _section("history", _history_lines(entry))
    kept, others = [], []
    for table in entry.evidence.related:
        lines = _related_lines(entry, table, folder)
        if table.name in source.related:
            kept += lines
        else:
            others += [f"# {line}" for line in lines]
    if kept:
        yield from _section("related", kept + others)
    elif others:
        yield from ["# related:", *(f"#   {line[2:]}" for line in others)]
    yield from _drop_lines(source.drop, guesses.drops)
    rejected = [
        f"#   {printable(candidate.words)}: {gain}"
        for candidate, gain in entry.gains.items()
        if candidate not in design.candidates and candidate.key is not Key.RELATED
    ]
    yield from ["# Tried, and not worth keeping:", *rejected] if rejected else []


def _derive_lines(entry: Entry, table: str = "") -> list[str]:
    lines = (
        f"{to_yaml(candidate.name)}: {to_yaml(candidate.formula)}"
        + (_worth(entry, candidate) if candidate.key is Key.DERIVE else "")
        for candidate in entry.design.candidates
        if candidate.formula and candidate.table == table
    )
    return _section("derive", lines)


def _history_lines(entry: Entry) -> Iterator[str]:
    for name, key in _HISTORY_LISTS.items():
        lines = (f"- {to_yaml(each.name)}{_worth(entry, each)}" for each in entry.design.of(key))
        yield from _section(name, lines)
    yield from _window_lines(entry)
    design = entry.design
    if design.history and not design.windows() and design.usual_windows != USUAL_WINDOWS:
        yield f"windows: [{', '.join(design.usual_windows)}]  # guess: they suit the log's pace."


def _window_lines(entry: Entry, table: str = "") -> Iterator[str]:
    for windows in entry.design.of(Key.WINDOWS, table):
        yield f"windows: [{', '.join(windows.lengths)}]{_worth(entry, windows)}"


def _related_lines(entry: Entry, table: RelatedTable, folder: Path) -> list[str]:
    options = table.options
    ((ours, theirs),) = options.key.items()
    key = to_yaml(ours) if ours == theirs else f"{{{to_yaml(ours)}: {to_yaml(theirs)}}}"
    others = options.model_dump(exclude_defaults=True, exclude={"file", "key", "drop"})
    lines = [
        f"file: {to_yaml(relative_path(options.file, folder))}",
        f"key: {key}{_why(table.reasons, 'key')}",
        *(f"{name}: {to_yaml(value)}{_why(table.reasons, name)}" for name, value in others.items()),
        *_derive_lines(entry, table.name),
        *_window_lines(entry, table.name),
        *_drop_lines(options.drop, table.drops),
    ]
    worth = _worth(entry, Candidate(Key.RELATED, table=table.name))
    about = f"  # guess: {table.leak}" if table.leak else worth
    return [f"{to_yaml(table.name)}:{about}", *_indented(lines)]


def _drop_lines(names: Sequence[str], reasons: dict[str, str]) -> list[str]:
    return _section("drop", (f"- {to_yaml(name)}{_why(reasons, name)}" for name in names))


def _hints(guesses: Guesses) -> Iterator[str]:
    source = guesses.source
    if not source.drop:
        yield "# drop: [COLUMN]  # Ids, and whatever is not known when the decision is made."
    if source.date and not source.label_delay:
        yield "# label_delay: 7d  # If a label comes in only some time after its row."
    if not (guesses.regression or source.amount or guesses.cost_columns):
        yield "# amount: COLUMN  # The money at stake in a row, for the cost model fraud."
    if not guesses.regression:
        yield "# negatives_kept: 0.05  # If the file has only this share of the real negatives."


def _section(key: str, lines: Iterable[str]) -> list[str]:
    inner = _indented(lines)
    return [f"{key}:", *inner] if inner else []


def _indented(lines: Iterable[str], spaces: int = 2) -> list[str]:
    return [" " * spaces + line for line in lines]


def _why(reasons: dict[str, str], key: str) -> str:
    return f"  # guess: {printable(reasons[key])}" if key in reasons else ""


def _worth(entry: Entry, candidate: Candidate) -> str:
    if gain := entry.gains.get(candidate):
        on_trust = candidate in entry.design.candidates and not gain.passes(TO_STAY)
        return f"  # trial: {gain}" + ". Kept, since ids that come back usually pay." * on_trust
    return "  # guess: such evidence usually pays. It was not tried."


def _cost_lines(guesses: Guesses, log: Dataset) -> list[str]:
    if guesses.regression:
        return [
            *comment("guess: the target is a number with many values, so it is predicted as one."),
            "cost: {model: squared-error}",
        ]
    if guesses.cost_columns:
        pairs = (f"{outcome}: {to_yaml(name)}" for outcome, name in guesses.cost_columns.items())
        return [
            *comment("guess: by their names, these columns are costs. They are not features."),
            f"cost: {{model: matrix, {', '.join(pairs)}}}",
        ]
    y = log.y
    amounts = log.cost_columns[log.amount].to_numpy()[y] if log.amount else np.zeros(0)
    if (amounts > 0).any():
        typical = float(np.median(amounts[amounts > 0]))
        return [
            *comment(
                "guess: a missed positive costs its amount, and each flag costs the overhead. This"
                f" one is about a quarter of a positive's median amount, {typical:,.2f}. Put in"
                " what checking one flag costs you."
            ),
            f"cost: {{model: fraud, overhead: {rounded(typical / 4)}}}",
        ]
    return [
        *comment(
            "guess: a missed positive costs this many false alarms, which gives both classes about"
            " the same weight. Put in your own figure, or a list of them."
        ),
        f"cost: {{model: ratio, ratio: {rounded(float((~y).sum() / max(y.sum(), 1)))}}}",
    ]


def _other_costs(guesses: Guesses) -> Iterator[str]:
    """The values cannot tell loans from payments, or what a team can do about a row."""
    if guesses.regression:
        return
    if amount := guesses.source.amount:
        line = printable(to_yaml(spelt(amount)))
        yield f"# cost: {{model: credit, line: {line}}}  # Or this, if the rows are loans."
    if not guesses.cost_columns:
        yield "# cost: {model: matrix, fn: COLUMN, fp: 5}  # Or numbers, columns or formulas."
    if 2 < len(guesses.classes) <= _MAX_CLASSES:
        yield from comment(
            f"Or tell all {len(guesses.classes)} classes apart. Keep only `auto` and `additive`,"
            " remove `positive`, and give each action's cost for each class. These count errors."
        )
        yield from ["# cost:", "#   model: actions", "#   actions:"]
        labels = list(map(to_yaml, guesses.classes))
        for action in labels:
            # `other` stands for the remaining labels, unless it is a label itself.
            wrong = (
                [label for label in labels if label != action] if "other" in labels else ["other"]
            )
            yield f"#     {action}: {{{action}: 0, {', '.join(f'{label}: 1' for label in wrong)}}}"
    budget = "{flags: 20, per: day}" if guesses.source.date else "{share: 0.01}"
    yield f"# budget: {budget}  # If your team can review only so many flags."


def _split_lines(entries: Sequence[Entry]) -> list[str]:
    """One split serves every data set."""
    entry = entries[0]
    if rolling := entry.guesses.rolling:
        window = "all earlier rows" if rolling.train == "all" else f"the last {rolling.train}"
        first = f" first_test: {rolling.first_test}," if rolling.first_test else ""
        periods = f"{rolling.folds} periods of {rolling.test}"
        return [
            *comment(
                f"guess: test {periods if first else f'the last {periods}'}. Each is scored by a"
                f" model trained on {window} whose labels had come in. `train` does the same."
            ),
            f"split: {{kind: rolling, train: {rolling.train}, test: {rolling.test},{first}"
            f" folds: {rolling.folds}}}"
            + "".join(_worth(entry, train) for train in entry.design.of(Key.TRAIN)),
        ]
    targets = [other.log.y for other in entries]
    rarer = min(min(y.sum(), (~y).sum()) if y.dtype == bool else len(y) for y in targets)
    has_dates = all(other.log.dates is not None for other in entries)
    why = "the periods have too few rows to test in time" if has_dates else "there are no dates"
    return [
        *comment(f"guess: cross-validation, since {why}."),
        f"split: {{kind: cv, folds: {np.clip(rarer, 2, _FOLDS)}}}",
    ]
