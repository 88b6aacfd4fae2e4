"""A table of any length written out again, with a model's answers beside each row."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from adacost_bench.model.answers import AnswerColumns, AnswerStream, free_name
from adacost_bench.model.model import Model
from adacost_bench.service.destination import refuse_model_file
from adacost_bench.service.prediction.as_csv import write_csv
from adacost_bench.service.prediction.inputs import OtherFiles, open_tables
from adacost_bench.tables.options import keys_as_options
from adacost_bench.tables.output import check_table_destination, is_parquet
from adacost_bench.tables.stream import Batch

logger = logging.getLogger(__name__)


class StrictFailure(Exception):
    """There were warnings under `strict`, so nothing was written."""


@dataclass(frozen=True)
class Counts:
    rows: int
    flagged: int


def predict(
    model: Model,
    table: Path,
    out: Path,
    *,
    reasons: bool = False,
    reading: Mapping[str, Any] | None = None,
    others: OtherFiles | None = None,
    saving: bool = False,
    features: bool = False,
    strict: bool = False,
) -> Counts:
    """Write `out` whole or not at all. `reading` overrides the reading options in the model."""
    others = others or OtherFiles()
    check_table_destination(out, [table, *others.paths])
    refuse_model_file(out)
    with keys_as_options():
        source, tables = open_tables(model, table, others, reading or {})
        answers = AnswerStream(
            model, source, tables, reasons=reasons, saving=saving, features=features
        )
        added = list(_free_names(answers.names, source.header))
        if is_parquet(out):
            from adacost_bench.service.prediction.as_parquet import write_parquet

            write_parquet(out, source, added, _checked(answers, strict), answers)
        else:
            mark = answers.reader.stream.numbers.output_mark() if source.is_text else "."
            write_csv(out, source, added, _checked(answers, strict), mark)
    return Counts(answers.rows, answers.flagged)


def _checked(answers: AnswerStream, strict: bool) -> Iterator[tuple[Batch, AnswerColumns]]:
    """The batches, and then the findings, which come before the output is kept."""
    yield from answers
    warnings, notes = answers.findings()
    for note in notes:
        logger.info("%s", note)
    for warning in warnings:
        logger.warning("%s", warning)
    if strict and warnings:
        raise StrictFailure


def _free_names(names: list[str], header: Sequence[str]) -> Iterator[str]:
    for name in names:
        free = free_name(name, header)
        if free != name:
            logger.warning("The table has a column '%s', so the model's is '%s'.", name, free)
        yield free
