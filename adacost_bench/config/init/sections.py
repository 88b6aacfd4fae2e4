"""The text of a first config, section by section."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from adacost_bench.base.errors import InputError
from adacost_bench.config.init.guesses import Guesses
from adacost_bench.config.init.text import comment, printable, rounded, to_yaml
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
_FOLDS = 5
_LEAST_IN_A_MONTH = 10  # Rows of each class.
_MATRIX_HINT = (
    "# Or give each cost as a number, a column or a formula: {model: matrix, fn: COLUMN, fp: 5}"
)


def config_text(all_guesses: Sequence[Guesses], title: str, folder: Path) -> str:
    """Each entry is loaded as a run will load it, so what is wrong shows now."""
    guesses, several = all_guesses[0], len(all_guesses) > 1
    if len({each.regression for each in all_guesses}) > 1:
        problem = "Some of these files have classes to predict, and others a number."
        raise InputError(problem, "Give a pattern for each kind.", title)
    datasets = [
        each.source.load(list(each.cost_columns.values()), each.regression) for each in all_guesses
    ]
    lines = [
        f"# A first experiment on {printable(title)}.",
        '# Check each line marked "guess", above all the costs: they decide which model wins.',
        "datasets:",
    ]
    for each, dataset in zip(all_guesses, datasets, strict=True):
        lines += _source_lines(each, folder) if several else _single_source_lines(each, folder)
        if several:
            lines += [f"    {line}" for line in _cost_lines(each, dataset) if line != _MATRIX_HINT]
    if not several:
        lines += ["", *_cost_lines(guesses, datasets[0]), *_budget_lines(guesses)]
    lines += ["", *_split_lines(all_guesses, datasets), "", "algorithms:"]
    for entry, about in (_REGRESSORS if guesses.regression else _CLASSIFIERS).items():
        is_slow = entry == "adacost" and max(map(len, datasets)) > _MANY_ROWS
        lines.append(f"  {'# ' * is_slow}- {entry}  # {about}{' Slow on so many rows.' * is_slow}")
    return "\n".join(lines) + "\n"


def _source_lines(guesses: Guesses, folder: Path) -> Iterator[str]:
    source = guesses.source
    yield f"  - file: {to_yaml(relative_path(source.file, folder))}  # Relative to this config."
    keys = source.model_dump(exclude_defaults=True, exclude={"file", "drop"})
    if source.test_file:
        keys["test_file"] = relative_path(source.test_file, folder)
    for key in sorted(keys, key=lambda key: key != "target"):
        value = to_yaml(keys[key]) if key != "history" else to_yaml(source.entities, as_list=True)
        yield f"    {key}: {value}{_why(guesses.reasons, key)}"
    if source.drop:
        yield "    drop:"
        yield from (f"      - {to_yaml(name)}{_why(guesses.drops, name)}" for name in source.drop)


def _single_source_lines(guesses: Guesses, folder: Path) -> Iterator[str]:
    yield from _source_lines(guesses, folder)
    if not guesses.source.drop:
        yield "    # drop: [COLUMN]  # Ids, and whatever is not known when the decision is made."
    if not (guesses.regression or guesses.source.amount or guesses.cost_columns):
        yield "    # amount: COLUMN  # The money at stake in a row, for the cost model fraud."
    if not guesses.regression:
        yield "    # negatives_kept: 0.05  # If the file has only this share of the real negatives."


def _why(reasons: dict[str, str], key: str) -> str:
    return f"  # guess: {printable(reasons[key])}" if key in reasons else ""


def _cost_lines(guesses: Guesses, dataset: Dataset) -> list[str]:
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
    y = dataset.y
    amounts = dataset.cost_columns[dataset.amount].to_numpy()[y] if dataset.amount else np.zeros(0)
    if (amounts > 0).any():
        typical = float(np.median(amounts[amounts > 0]))
        return [
            *comment(
                "guess: a missed positive costs its amount, and each flag costs the overhead. This"
                f" one is about a quarter of a positive's median amount, {typical:,.2f}. Put in"
                " what checking one flag costs you."
            ),
            f"cost: {{model: fraud, overhead: {rounded(typical / 4)}}}",
            _MATRIX_HINT,
        ]
    return [
        *comment(
            "guess: a missed positive costs this many false alarms, which gives both classes about"
            " the same weight. Put in your own figure, or a list of them."
        ),
        f"cost: {{model: ratio, ratio: {rounded(float((~y).sum() / y.sum()))}}}",
        _MATRIX_HINT,
    ]


def _budget_lines(guesses: Guesses) -> list[str]:
    if guesses.regression:
        return []
    budget = "{flags: 20, per: day}" if guesses.source.date else "{share: 0.01}"
    return [f"# budget: {budget}  # If your team can review only so many flags."]


def _split_lines(all_guesses: Sequence[Guesses], datasets: Sequence[Dataset]) -> list[str]:
    """One split serves every data set."""
    if rolling := next((each.rolling for each in all_guesses if each.rolling), None):
        window = "all earlier rows" if rolling.train == "all" else f"the last {rolling.train}"
        return [
            *comment(
                f"guess: test the last {rolling.folds} periods of {rolling.test}. Each is scored by"
                f" a model trained on {window} whose labels had come in. `train` does the same."
            ),
            f"split: {{kind: rolling, train: {rolling.train}, test: {rolling.test},"
            f" folds: {rolling.folds}}}",
        ]
    gaps = set(map(_month_gap, datasets))
    if len(gaps) == 1 and (gap := gaps.pop()):
        return [
            *comment(
                "guess: train on each month, and test on the month that is `gap` months later. A"
                " gap of 1 leaves no time for labels to come in, and 2 guarantees only one month."
                " Make it one more than the months that your labels take."
            ),
            f"split: {{kind: month-pairs, gap: {gap}}}",
        ]
    rarer = min(min(d.y.sum(), (~d.y).sum()) if d.y.dtype == bool else len(d) for d in datasets)
    has_dates = all(dataset.dates is not None for dataset in datasets)
    why = "the dates span too few months, or the months have too few rows, to test in time"
    return [
        *comment(f"guess: cross-validation, since {why if has_dates else 'there are no dates'}."),
        f"split: {{kind: cv, folds: {np.clip(rarer, 2, _FOLDS)}}}",
    ]


def _month_gap(dataset: Dataset) -> int | None:
    """A gap under which there are pairs, and each month that trains has enough to learn from."""
    if dataset.dates is None or dataset.label_delay is not None:
        return None
    months = dataset.dates.astype("datetime64[M]").astype(int)
    months -= months.min()
    rows = np.bincount(months)
    positives = np.bincount(months, dataset.y) if dataset.y.dtype == bool else rows / 2
    enough = np.minimum(positives, rows - positives) >= _LEAST_IN_A_MONTH
    for gap in (2, 1):
        trains = np.flatnonzero((rows[:-gap] > 0) & (rows[gap:] > 0))
        if len(trains) > 1 and enough[trains].all():
            return gap
    return None
