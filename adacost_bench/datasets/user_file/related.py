"""Reads a related table, with the schema that a model keeps."""

import logging
from dataclasses import replace

import numpy as np
import pandas as pd

from adacost_bench.datasets.feature_options import RelatedOptions
from adacost_bench.datasets.formula_columns import FormulaColumns
from adacost_bench.formatting.text import counted
from adacost_bench.tables.cells import TableFile
from adacost_bench.tables.inference import Inference, Kind
from adacost_bench.tables.schema import Column, DateColumn, Schema, TextColumn
from adacost_bench.tables.stream import WholeTable
from adacost_bench.tables.text import quoted, tidy

logger = logging.getLogger(__name__)


def read_related(
    name: str, options: RelatedOptions, row_date: DateColumn | None
) -> tuple[Schema, tuple[str, ...], WholeTable]:
    """The schema, the dates that become features, and the rows.

    `row_date` is the main table's. Every date here is put on its clock.
    """
    expected = [*options.key.values(), *filter(None, [options.known_at])]
    table = TableFile(options.file, options, expected)

    def spelt(given: str, key: str) -> str:
        return table.names[table.find(given, key)]

    key = [spelt(theirs, "key") for theirs in options.key.values()]
    known_at = options.known_at and spelt(options.known_at, "known_at")
    time = options.time_of_day and spelt(options.time_of_day, "time_of_day")
    keep_case = [spelt(given, "keep_case") for given in options.keep_case]
    keep_case += table.declared.keep_case
    kinds = _kinds(table, options, taken=[*key, known_at, time])
    formulas = FormulaColumns((), options.derivations)
    formulas.check_names(table)
    requests = [*kinds.items(), *([(known_at, Kind.DATE)] if known_at else [])]
    inference = Inference([table], requests)
    if inference.time_like:
        logger.info(
            "%s: %s holds times with no date, and is left out.", name, quoted(inference.time_like)
        )
    columns = [
        inference.column(column, kind, keep_case=column in keep_case)
        for column, kind in kinds.items()
        if column not in inference.time_like and (row_date or column not in inference.date_like)
    ]
    clock = row_date.clock if row_date else None
    dates = [replace(column, clock=clock) for column in columns if isinstance(column, DateColumn)]
    date = None
    if known_at:
        date = inference.date(known_at, time, options.time_zone or clock, optional=True)
        date = replace(date, optional=True)
    if date and row_date:
        _warn_of_one_sided_offsets(name, date, row_date, options)
    if date and dates and not options.derive:
        logger.info(
            "%s: %s holds dates, which are no features of an event. Use them under `derive`.",
            *(name, quoted([column.name for column in dates])),
        )

    def read_by_formula(asked: str, kind: Kind) -> Column:
        own = spelt(asked, "derive")
        if date and own == known_at:
            return replace(date, name=asked, time_column=time)
        kind = kinds.get(own, kind) if kind is Kind.GUESS else kind
        found = replace(inference.column(own, kind, keep_case=own in keep_case), name=asked)
        return replace(found, clock=clock) if clock and isinstance(found, DateColumn) else found

    inputs: dict[str, Column] = {} if date else {column.name: column for column in dates}
    other_dates = tuple(inputs)
    for asked, kind in formulas.for_derive.items():
        inputs.setdefault(asked, read_by_formula(asked, kind))
    formulas.check_kinds(inputs.values())
    schema = Schema(
        features=tuple(column for column in columns if not isinstance(column, DateColumn)),
        date=date,
        entities=tuple(TextColumn(column, keep_case=True) for column in key),
        inputs=tuple(inputs.values()),
    ).with_options(options)
    rows = WholeTable([table], schema)
    if date and (pending := int(np.isnat(rows.dates).sum())):
        logger.info(
            "%s: '%s' is blank in %s, which are left out as not known yet.",
            name,
            known_at,
            counted(pending, "row"),
        )
    _log_columns(name, rows.X)
    return schema.trained_on(rows.X), other_dates, rows


def _log_columns(name: str, X: pd.DataFrame) -> None:
    numbers = [column for column in X if X[column].dtype == np.float64]
    for kind, names in ("numbers", numbers), ("categories", list(X.columns.difference(numbers))):
        if names:
            logger.info("%s: columns of %s: %s.", name, kind, quoted(names, 40))


def _kinds(table: TableFile, options: RelatedOptions, taken: list[str | None]) -> dict[str, Kind]:
    """How to read each column that has a name and no other role."""
    given = dict.fromkeys(table.declared.numeric, Kind.NUMBER)
    given |= dict.fromkeys(table.declared.categories, Kind.TEXT)
    for key, kind in ("categorical", Kind.TEXT), ("numeric", Kind.NUMBER):
        given |= {table.names[table.find(name, key)]: kind for name in getattr(options, key)}
    dropped = {
        index
        for name in options.drop
        if name not in options.derive
        for index in table.matches(name) or [table.find(name, "drop")]
    }
    return {
        name: given.get(name, Kind.GUESS)
        for index, name in enumerate(table.names)
        if index not in dropped and name not in taken and tidy(table.header[index])
    }


def _warn_of_one_sided_offsets(
    name: str, known_at: DateColumn, row_date: DateColumn, options: RelatedOptions
) -> None:
    ours = bool(row_date.has_offsets or row_date.clock)
    if ours != bool(known_at.has_offsets or options.time_zone) and (
        row_date.has_offsets or not ours
    ):
        logger.warning(
            "Only one of '%s' and %s's '%s' has offsets from UTC, so both are taken to be written"
            " on one clock. Set `time_zone` for the table that has none.",
            *(row_date.name, name, known_at.name),
        )
