"""`init`: a first config for a table, which runs as it is and marks each guess as one."""

import os
import re
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from pydantic import ValidationError

from adacost_bench.base.errors import InputError
from adacost_bench.base.files import write_text
from adacost_bench.config.guesses import Guesses, guess
from adacost_bench.datasets.dataset import Dataset
from adacost_bench.datasets.user_file import FileSource
from adacost_bench.tables.formats import table_stem

_CLASSIFIERS = {
    "auto": "Chooses or blends by money lost on the training rows.",
    "adacost": "Boosted rules that you can read.",
    "{name: min-risk, learner: hist-gradient-boosting}": "Decides by expected cost.",
    "flag-none": "A model is worth having only if it beats this",
    "flag-all": "and this.",
}
_REGRESSORS = {
    "{name: cwb, n_estimators: 1000, learning_rate: 0.1, stopping: cv}": "A line for each number.",
    "{name: cwb, label: cwb-spline, numeric: spline, n_estimators: 1000, learning_rate: 0.1,"
    " stopping: cv}": "A curve for each.",
}
_FOLDS = 5
_LEAST_IN_A_MONTH = 10  # Rows of each class.
_YAML_WORDS = {"null", "true", "false", "yes", "no", "on", "off", "y", "n"}


def write_config(table: Path, target: str, out: Path | None = None, **options: Any) -> Path:
    """Write a config for a table, by default <stem>.yaml in the current folder.

    `options` are keys of `FileSource`, such as encoding, decimal, sheet, date_format or positive.
    They are written down as given, and those that are None are passed over.
    """
    out = out or Path(f"{table_stem(table)}.yaml")
    if os.path.lexists(out):
        fix = "Choose another name with --out."
        raise InputError("It exists, and init overwrites nothing.", fix, str(out))
    given = {key: value for key, value in options.items() if value not in (None, (), [])}
    try:
        source = FileSource(file=table, target=target, **given)
    except ValidationError as error:
        fault = error.errors()[0]
        need = fault["msg"].removeprefix("Value error, ")
        raise InputError(f"`{fault['loc'][0]}` cannot be used: {need}.") from error
    guesses = guess(source)
    dataset = guesses.source.load(regression=guesses.regression)
    lines = [
        f"# A first experiment on {_one_line(table.name)}.",
        '# Check each line marked "guess", above all the costs: they decide which model wins.',
        "datasets:",
        *_source_lines(guesses, out.parent),
        "",
        *_cost_lines(dataset),
        "",
        *_split_lines(dataset),
        "",
        "algorithms:",
        *(
            f"  - {entry}  # {about}"
            for entry, about in (_REGRESSORS if guesses.regression else _CLASSIFIERS).items()
        ),
    ]
    _create(out, "\n".join(lines) + "\n")
    return out


def _source_lines(guesses: Guesses, folder: Path) -> Iterator[str]:
    source = guesses.source
    yield f"  - file: {_yaml(_relative(source.file, folder))}  # Relative to this config."
    keys = source.model_dump(exclude_defaults=True, exclude={"file", "drop"})
    if source.test_file:
        keys["test_file"] = _relative(source.test_file, folder)
    for key in sorted(keys, key=lambda key: key != "target"):
        why = f"  # guess: {_one_line(guesses.reasons[key])}" if key in guesses.reasons else ""
        yield f"    {key}: {_yaml(keys[key])}{why}"
    if not source.drop:
        yield "    # drop: [COLUMN]  # Ids, and whatever is not known when the decision is made."
        return
    yield "    drop:"
    for name in source.drop:
        why = f"  # guess: {_one_line(guesses.drops[name])}" if name in guesses.drops else ""
        yield f"      - {_yaml(name)}{why}"


def _cost_lines(dataset: Dataset) -> list[str]:
    y = dataset.y
    if y.dtype != bool:
        return [
            *_comment("guess: the target is a number with many values, so it is predicted as one."),
            "cost: {model: squared-error}",
        ]
    other = "# Or give each cost as a number or a column: {model: matrix, fn: COLUMN, fp: 5}"
    amounts = dataset.cost_columns[dataset.amount].to_numpy()[y] if dataset.amount else np.zeros(0)
    if amounts.any():
        typical = float(np.median(amounts[amounts > 0]))
        return [
            *_comment(
                "guess: a missed positive costs its amount, and each flag costs the overhead. This"
                f" one is about a quarter of a positive's median amount, {typical:,.2f}. Put in"
                " what checking one flag costs you."
            ),
            f"cost: {{model: fraud, overhead: {_round(typical / 4)}}}",
            other,
        ]
    return [
        *_comment(
            "guess: a missed positive costs this many false alarms, which gives both classes about"
            " the same weight. Put in your own figure, or a list of them."
        ),
        f"cost: {{model: ratio, ratio: {_round(float((~y).sum() / y.sum()))}}}",
        other,
    ]


def _split_lines(dataset: Dataset) -> list[str]:
    y = dataset.y
    if gap := _month_gap(dataset):
        return [
            *_comment(
                "guess: train on each month, and test on the month that is `gap` months later."
                " Make the gap as long as your labels take to come in."
            ),
            f"split: {{kind: month-pairs, gap: {gap}}}",
        ]
    rarer = min(y.sum(), (~y).sum()) if y.dtype == bool else len(y)
    why = "there are no dates" if dataset.dates is None else "the months are too few or too thin"
    return [
        *_comment(f"guess: cross-validation, since {why} for month pairs."),
        f"split: {{kind: cv, folds: {np.clip(rarer, 2, _FOLDS)}}}",
    ]


def _month_gap(dataset: Dataset) -> int | None:
    """A gap under which there are pairs, and each month that trains has enough to learn from."""
    if dataset.dates is None:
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


def _round(number: float) -> str:
    """To one significant digit, as befits a guess."""
    return np.format_float_positional(number, precision=1, fractional=False, trim="-")


def _relative(path: Path, folder: Path) -> str:
    try:
        relative = Path(os.path.relpath(path.parent.resolve() / path.name, folder.resolve()))
    except ValueError:  # They are on different drives.
        return path.resolve().as_posix()
    return re.sub("^~", "./~", relative.as_posix())


def _yaml(value: str | int | Sequence[str]) -> str:
    """A value on one line. Text is quoted unless every version of YAML reads it as text."""
    if isinstance(value, int):
        return str(value).lower()
    if not isinstance(value, str):
        return _yaml(value[0]) if len(value) == 1 else f"[{', '.join(map(_yaml, value))}]"
    if re.fullmatch(r"(\.\./)*[A-Za-z_][\w./-]*", value) and value.lower() not in _YAML_WORDS:
        return value
    return yaml.safe_dump(value, default_style='"', allow_unicode=True, width=10**9).rstrip("\n")


def _one_line(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)


def _comment(text: str) -> list[str]:
    return textwrap.wrap(text, 100, initial_indent="# ", subsequent_indent="# ")


def _create(out: Path, text: str) -> None:
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        out.touch(exist_ok=False)  # Claims the name, in case it was taken while the table was read.
        try:
            write_text(out, text)
        except OSError:
            out.unlink()
            raise
    except OSError as error:
        problem = f"The config cannot be written: {error.strerror}."
        raise InputError(problem, "Choose another place with --out.", str(out)) from error
