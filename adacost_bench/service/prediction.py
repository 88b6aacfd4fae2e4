"""A table of any length written out again, with a model's answers beside each row."""

import codecs
import csv
import gzip
import logging
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
from pydantic import ValidationError

from adacost_bench import model_file
from adacost_bench.base.destination import check_destination, writing
from adacost_bench.base.errors import InputError
from adacost_bench.base.files import atomic
from adacost_bench.costs import FraudCost
from adacost_bench.explain.reasons import Reasons
from adacost_bench.explain.rules import Rulebook
from adacost_bench.formatting.spreadsheet import safe_text
from adacost_bench.formatting.text import one_line
from adacost_bench.model_file import Model
from adacost_bench.tables import ReadOptions, TableStream, TypedChunk
from adacost_bench.tables.formats import format_of
from adacost_bench.tables.text import fold, quoted

logger = logging.getLogger(__name__)

_CONFIG_KEY = re.compile(rf"`({'|'.join(ReadOptions.model_fields)})(?:: ([^`]+))?`")
_CONFIG_ONLY = re.compile(r"(, or list it| If it holds codes, list it) under `categorical`[^.]*")


@dataclass
class Tally:
    """What went by."""

    rows: int = 0
    flagged: int = 0
    unseen: Counter[str] = field(default_factory=Counter)  # Rows with a new category, by column.
    examples: dict[str, str] = field(default_factory=dict)


def predict(
    model: Model,
    table: Path,
    out: Path,
    *,
    reasons: bool = False,
    reading: Mapping[str, Any] | None = None,
) -> Tally:
    """Write `out` whole or not at all. `reading` lays options over those that the model keeps."""
    why = _reasons(model) if reasons else None
    _check_out(out, table)
    wanted: dict[str, Sequence[str] | None] = dict.fromkeys(model.cost_model.columns)
    wanted |= dict(zip(model.columns.names, model.columns.categories, strict=True))
    added = ["prediction"] if model.regression else ["score", "flag", *["reason"] * reasons]
    options, tally = _options(model, reading or {}), Tally()
    with _in_command_line_terms():
        stream = TableStream(table, wanted, options)
        is_text = format_of(table) in ("text", "gzip")
        encoding = _encoding(table, options) if is_text else "utf-8"
        with writing(out), _rows_to(out, stream.separator, encoding) as writer:
            writer.writerow(map(_defused, [*stream.header, *_free_names(added, stream.header)]))
            for chunk in stream:
                _check_costs(model, chunk, stream)
                answers = model.answers(chunk.values)
                cells = [_cells(it, stream.decimal if is_text else ".") for it in answers.values()]
                if why:
                    texts = why.of(model.features(chunk.values), answers["flag"] != 0)
                    cells.append(list(map(safe_text, texts)))
                for row, *more in zip(chunk.rows, *cells, strict=True):
                    writer.writerow([*map(_defused, row), *more])
                _count(tally, model, chunk, answers)
    for name, rows in (+tally.unseen).items():
        logger.warning(
            "Column '%s' has categories that training did not have, such as %s, in %s of %s rows.",
            *(name, quoted([tally.examples[name]]), f"{rows:,}", f"{tally.rows:,}"),
        )
    return tally


def _reasons(model: Model) -> Reasons:
    if rulebook := Rulebook.of(model.estimator):
        return Reasons(rulebook)
    raise InputError(
        f"--reasons needs a model of rules, and this one ({model.origin.algorithm}) is not.",
        "Drop --reasons, or train cripper or adacost. `explain` shows which features matter.",
    )


def _check_out(out: Path, table: Path) -> None:
    if out.suffix.lower() in (".xlsx", ".xls", ".parquet"):
        raise InputError("The output is CSV.", "Give --out a name that ends in .csv.", str(out))
    check_destination(out, [table])
    with writing(out):
        if out.exists() and model_file.is_model_file(out):
            problem = "This file is a model, so it is left alone."
            raise InputError(problem, "Give --out another name.", str(out))


def _options(model: Model, given: Mapping[str, Any]) -> ReadOptions:
    # The columns' names find the header, and a title is seldom as long as the last file's.
    kept = model.reading.model_dump(exclude_defaults=True, exclude={"header_line"})
    if used := [f"{key} {value!r}" for key, value in kept.items() if key not in given]:
        logger.info("Reading as in training: %s.", ", ".join(used))
    try:
        return ReadOptions.model_validate({**kept, **given})
    except ValidationError as error:
        first = error.errors()[0]
        problem = first["msg"].removeprefix("Value error, ")
        raise InputError(f"{problem}.", where=f"--{first['loc'][0]}") from error


@contextmanager
def _in_command_line_terms() -> Iterator[None]:
    """The reader's advice names a config's keys, and here there are only options."""

    def option(key: re.Match[str]) -> str:
        return f"--{key[1].replace('_', '-')} {key[2] or ''}".rstrip()

    try:
        yield
    except InputError as error:
        fix = _CONFIG_ONLY.sub("", error.fix).replace("..", ".").replace("under `", "with `")
        problem, fix = (_CONFIG_KEY.sub(option, text) for text in (error.problem, fix))
        raise InputError(problem, fix, error.where) from error


def _encoding(table: Path, options: ReadOptions) -> str:
    """The input's own. Excel needs the byte order mark to know UTF-8."""
    with table.open("rb") as file:
        return "utf-8-sig" if file.read(3) == codecs.BOM_UTF8 else options.encoding


@contextmanager
def _rows_to(out: Path, separator: str, encoding: str) -> Iterator[Any]:
    opener: Any = gzip.open if out.suffix.lower() == ".gz" else open
    with (
        atomic(out.resolve()) as partial,
        opener(partial, "wt", encoding=encoding, errors="replace", newline="") as file,
    ):
        # Before Python 3.13, a cell is quoted for a line break only if the terminator has it.
        lines = SimpleNamespace(write=lambda line: file.write(line[:-2] + "\n"))
        yield csv.writer(lines, delimiter=separator, lineterminator="\r\n")


def _free_names(names: list[str], header: Sequence[str]) -> Iterator[str]:
    taken = set(map(fold, header))
    for name in names:
        free = name
        while free in taken:
            free = f"model_{free}"
        if free != name:
            logger.warning("The table has a column '%s', so the model's is '%s'.", name, free)
        yield free


def _defused(cell: str) -> str:
    """Most cells start with a letter or digit, and one behind an apostrophe is text already."""
    return cell if cell[:1].isalnum() or cell[:1] == "'" else safe_text(cell)


def _cells(answers: np.ndarray, decimal: str) -> list[str]:
    if answers.dtype == bool:
        return np.where(answers, "1", "0").tolist()
    return [repr(number).replace(".", decimal) for number in answers.tolist()]


def _check_costs(model: Model, chunk: TypedChunk, stream: TableStream) -> None:
    is_amount = isinstance(model.cost_model, FraudCost)
    for name in model.cost_model.columns:
        costs = chunk.values[name].to_numpy()
        if (bad := np.isnan(costs) | (is_amount & (costs < 0))).any():
            row = int(bad.argmax())
            fault = "negative" if costs[row] < 0 else "missing"
            raise InputError(
                f"The {'amount' if is_amount else 'cost'} is {fault}, and the decision needs it.",
                "Mend or remove such rows.",
                stream.at(chunk.lines[row], name),
            )


def _count(tally: Tally, model: Model, chunk: TypedChunk, answers: Mapping[str, Any]) -> None:
    tally.rows += len(chunk.rows)
    tally.flagged += int(np.sum(answers.get("flag", 0)))
    for name, known in zip(model.columns.names, model.columns.categories, strict=True):
        if known is not None:
            column = chunk.values[name].dropna()
            if len(new := column[~column.isin(known)]):
                tally.unseen[name] += len(new)
                tally.examples.setdefault(name, one_line(new.iloc[0]))
