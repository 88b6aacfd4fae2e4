"""Reads a user's file into a data set, with the schema that a model keeps."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from adacost_bench.base.arrays import BoolArray, Floats, Indices
from adacost_bench.base.errors import Hint, InputError
from adacost_bench.base.task import Task
from adacost_bench.datasets.dataset import Dataset
from adacost_bench.datasets.formula_columns import FormulaColumns, cost_formulas
from adacost_bench.datasets.user_file import labels, repeats
from adacost_bench.datasets.user_file.keys import FileKeys
from adacost_bench.datasets.user_file.roles import ColumnRoles, target_of
from adacost_bench.datasets.user_file.size import require_room
from adacost_bench.datasets.user_file.summary import log_summary
from adacost_bench.formulas.formula import Formula, quote
from adacost_bench.tables.cells import TableFile
from adacost_bench.tables.chunk import ChunkSource
from adacost_bench.tables.dates import stray_dates
from adacost_bench.tables.inference import Inference, Kind, Request
from adacost_bench.tables.schema import (
    ClassColumn,
    Column,
    DateColumn,
    LabelColumn,
    NumberColumn,
    Schema,
    TextColumn,
)
from adacost_bench.tables.stream import WholeTable

logger = logging.getLogger(__name__)

_READ_ALIKE = {(Kind.TEXT, Kind.ID), (Kind.DATE, Kind.ROW_DATE)}


@dataclass(frozen=True)
class Needs:
    """What an experiment asks of a file, besides the columns that the file's own keys name."""

    costs: Sequence[str] = ()  # Names or formulas, of numbers that every row must have.
    task: Task = Task.TWO_CLASSES
    amount: bool = True  # Whether every row must have one.
    conditions: Sequence[Formula] = ()  # Of rules and overrides.
    segments: Sequence[str] = ()  # Those that the file lacks may be worked out later.


def load_dataset(keys: FileKeys, needs: Needs) -> Dataset:
    if needs.task is not Task.TWO_CLASSES and keys.negatives_kept:
        fix = "Give a `weight` column instead."
        raise InputError("`negatives_kept` needs a target with two classes.", fix, keys.file.name)
    tables = keys.open_tables()
    require_room(keys, tables[0])
    formulas = _formulas(keys, tables[0], needs)
    roles = ColumnRoles(keys, tables[0], needs.costs, needs.amount)
    schema = _infer_schema(keys, roles, tables, needs, formulas)
    formulas.check_kinds([*schema.costs, *schema.inputs])
    dataset = _Loader(keys, roles, tables, schema).dataset(needs.task)
    if keys.group_repeats:
        dataset = replace(dataset, groups=repeats.groups_with_repeats(dataset))
    log_summary(dataset)
    # With history, splits follow the dates, and copies share their date.
    if keys.group_repeats is None and not keys.history:
        repeats.warn_of_repeats(dataset, dataset.name)
    return dataset


def _formulas(keys: FileKeys, table: TableFile, needs: Needs) -> FormulaColumns:
    def has_column(name: str) -> bool:
        return name in keys.derive or bool(table.matches(name))

    costs = cost_formulas(needs.costs, has_column, table.names)
    numbers = [keys.amount, *needs.costs, *(keys.history.measure if keys.history else ())]
    costs += [Formula(quote(name)) for name in numbers if name and name in keys.derive]
    later = set()
    if keys.history or keys.related or keys.calendar:  # Only rules may read their features.
        later = {name for rule in needs.conditions for name in rule.columns if not has_column(name)}
        later -= {
            name for formula in (*costs, *keys.derivations.values()) for name in formula.columns
        }
    formulas = FormulaColumns([*costs, *needs.conditions], keys.derivations, later)
    formulas.check_names(table, target_of(keys, table))
    return formulas


def _infer_schema(
    keys: FileKeys,
    roles: ColumnRoles,
    tables: list[TableFile],
    needs: Needs,
    formulas: FormulaColumns,
) -> Schema:
    """A target of labels is still a column of text here, since no label is positive yet."""
    kinds, table = roles.kinds(needs.task is Task.REGRESSION), tables[0]

    def request(asked: str, kind: Kind) -> Request:
        name = table.names[table.find(asked, "formula")]
        known = kinds.get(name, kind)
        return name, known if kind is Kind.GUESS or (kind, known) in _READ_ALIKE else kind

    costs = {asked: (name, Kind.NUMBER) for asked, name in roles.costs.items()}
    for asked, kind in formulas.for_decisions.items():
        costs.setdefault(asked, request(asked, kind))
    inputs = {asked: request(asked, kind) for asked, kind in formulas.for_derive.items()}
    inputs |= {asked: (name, Kind.NUMBER) for asked, name in roles.measures.items()}
    segments = {
        asked: (table.names[table.find(asked, "segments")], Kind.TEXT)
        for asked in needs.segments
        if asked not in keys.derive
        and (table.matches(asked) or not (keys.related or keys.calendar))
    }
    asked_for = (*costs.values(), *inputs.values(), *segments.values())
    inference = Inference(tables, [*kinds.items(), *asked_for])
    names = _features(keys, roles, inference, {name for name, _ in (costs | inputs).values()})
    features = [
        inference.column(name, kinds[name], keep_case=name in roles.keep_case) for name in names
    ]
    date = inference.date(roles.date, roles.time) if roles.date else None

    def column(asked: str, name: str, kind: Kind) -> Column:
        if kind is Kind.ROW_DATE and date:
            return replace(date, name=asked, time_column=roles.time)
        kind = Kind.TEXT if kind is Kind.TIME else kind
        found = inference.column(name, kind, keep_case=name in roles.keep_case)
        if isinstance(found, DateColumn) and date and date.clock:
            found = replace(found, clock=date.clock)
        return replace(found, name=asked)

    keep_case = roles.target in roles.keep_case
    return Schema(
        features=tuple(column for column in features if not isinstance(column, DateColumn)),
        costs=tuple(column(asked, *wanted) for asked, wanted in costs.items()),
        inputs=tuple(column(asked, *wanted) for asked, wanted in inputs.items()),
        segments=tuple(
            replace(inference.text(name, keep_case=name in roles.keep_case), name=asked)
            for asked, (name, _) in segments.items()
        ),
        group=roles.group,
        amount=roles.amount,
        date=date,
        entities=tuple(TextColumn(asked, keep_case=True) for asked in roles.entities),
        target=inference.number(roles.target)
        if needs.task is Task.REGRESSION
        else inference.text(roles.target, keep_case=keep_case, labels=keys.positive),
        weight=inference.number(roles.weight) if roles.weight else None,
        negatives_kept=keys.negatives_kept,
        label_delay_seconds=keys.label_delay.seconds if keys.label_delay else None,
    ).with_options(keys)


def _features(
    keys: FileKeys, roles: ColumnRoles, inference: Inference, in_formulas: set[str]
) -> list[str]:
    left_out = [name for name in inference.date_like if name in roles.features]
    for name in (name for name in left_out if name not in in_formulas):
        logger.warning(
            "Column '%s' holds dates or times, and is left out. Name it under `%s`, `drop` or"
            " `categorical`, or turn it into plain numbers under `derive`.",
            *(name, "time_of_day" if name in inference.time_like else "date"),
        )
    if len(left_out) == len(roles.features) and not (
        roles.entities or keys.calendar or keys.derive
    ):
        fix = Hint("Keep a column besides the target, the date and the costs: check {drop}.")
        raise InputError("No column is left to learn from.", fix, keys.file.name)
    return [name for name in roles.features if name not in left_out]


class _Loader:
    """Reads the rows by their schema, and checks what only training asks of them."""

    def __init__(
        self, keys: FileKeys, roles: ColumnRoles, tables: Sequence[ChunkSource], schema: Schema
    ) -> None:
        self.keys, self.roles, self.schema = keys, roles, schema
        groups = (TextColumn(roles.group, keep_case=True),) if roles.group else ()
        weights = (schema.weight,) if schema.weight else ()  # Training has its own rule for them.
        # A segment that is read for another reason too keeps that reading.
        inputs = {column.name: column for column in schema.segments + schema.inputs + weights}
        wanted = replace(
            schema, entities=schema.entities + groups, inputs=tuple(inputs.values()), weight=None
        )
        self.table = WholeTable(tables, wanted)

    def dataset(self, task: Task) -> Dataset:
        keys, roles, table, schema = self.keys, self.roles, self.table, self.schema
        for stream in table.streams[1:]:
            for name, clause in stream.warnings():
                logger.warning("%s %s", stream.table.at(0, name), clause)
        for asked, name in roles.costs.items():
            if name in roles.read_by_costs:
                role = "amount" if name == roles.amount else "cost"
                self._refuse(name, table.cost_columns[asked].isna(), f"The {role} is missing")
        if roles.date:
            self._warn_of_stray_dates(roles.date)
        labelled = self._labelled(pd.isna(table.target), table.dates)
        y, target = self._target(task, labelled)
        schema = replace(schema, target=target)
        entities = {asked: self._ids(asked, name) for asked, name in roles.entities.items()}
        return Dataset(
            name=keys.label,
            X=table.X,
            y=y,
            classes=target.labels if isinstance(target, ClassColumn) else (),
            cost_columns=table.cost_columns,
            amount=roles.amount,
            dates=table.dates,
            instants=table.instants,
            groups=self._groups(roles.group) if roles.group else None,
            weights=self._weights(y, labelled),
            labelled=None if labelled.all() else labelled,
            label_delay=keys.label_delay.delta if keys.label_delay else None,
            is_test=np.arange(len(table)) >= table.starts[1] if keys.test_file else None,
            entities=pd.DataFrame(entities) if entities else None,
            inputs=self._columns(schema.inputs),
            segments=self._columns(schema.segments),
            schema=schema,
        )

    def _columns(self, columns: Sequence[Column]) -> pd.DataFrame | None:
        return self.table.inputs[[column.name for column in columns]] if columns else None

    def _warn_of_stray_dates(self, name: str) -> None:
        if len(strays := stray_dates(self.table.dates)):
            logger.warning(
                "%s: the date, %s, lies far from all the rest%s. Correct it if it is a typo or"
                " stands for no date, since splits in time go by the first and last dates.",
                self.table.at(strays[0], name),
                *(self.table.dates[strays[0]].astype("datetime64[D]"), _and_others(strays)),
            )

    def _target(
        self, task: Task, labelled: BoolArray
    ) -> tuple[np.ndarray, NumberColumn | LabelColumn | ClassColumn]:
        column, target = self.schema.target, self.table.target
        if isinstance(column, NumberColumn):
            return np.nan_to_num(target), column
        assert isinstance(column, TextColumn)
        name = column.name
        if task is Task.MANY_CLASSES:
            return labels.many_classes(target, name, self.table, self.keys, column.keep_case)
        classes = labels.classes_of(target, name, self.table, self.keys, column.keep_case)
        y = np.asarray(target.isin(classes.positive))
        if not (self.keys.positive or self.keys.negatives_kept or self.keys.weight):
            labels.warn_of_majority(name, y[labelled].mean(), classes.positive, classes.negative)
        return y, classes

    def _labelled(self, missing: BoolArray, dates: np.ndarray | None) -> BoolArray:
        name, delay = self.roles.target, self.keys.label_delay
        if delay is None or dates is None or missing.all():
            late = " If labels come in late, set `label_delay`." if self.keys.date else ""
            advice = f" If a blank means a negative, fill it in.{'' if delay else late}"
            self._refuse(name, missing, "The target is missing", advice)
        elif len(overdue := np.flatnonzero(missing & (dates + delay.delta < dates.max()))):
            logger.warning(
                "%s: the target is missing%s, though `label_delay` (%s) has passed. Such rows are"
                " neither trained on nor tested. If a blank means a negative, fill it in.",
                *(self.table.at(overdue[0], name), _and_others(overdue), delay),
            )
        return ~missing

    def _ids(self, asked: str, name: str) -> pd.Categorical:
        ids = self.table.entities[asked].array
        rounded = ids.categories[ids.categories.str.fullmatch(r"\d[.,]\d{1,6}E\+\d\d")]
        if len(rounded):
            logger.warning(
                "%s: the id '%s' has been rounded by a spreadsheet, so different ids may now be the"
                " same. Export the column as text.",
                *(self.table.at(int(np.argmax(ids == rounded[0])), name), rounded[0]),
            )
        return ids

    def _groups(self, name: str) -> Indices:
        codes = self._ids(name, name).codes.astype(np.intp)
        if len(blank := np.flatnonzero(codes < 0)):
            logger.warning(
                "%s: the group is missing%s. Each such row is a group of its own.",
                *(self.table.at(blank[0], name), _and_others(blank)),
            )
            codes[blank] = codes.max() + 1 + np.arange(len(blank))
        return codes

    def _weights(self, y: np.ndarray, labelled: BoolArray) -> Floats | None:
        if self.keys.negatives_kept:
            # A row with no label yet cannot have been left out for being a negative.
            return np.where(y | ~labelled, 1.0, 1 / self.keys.negatives_kept)
        if not self.roles.weight:
            return None
        weights: Floats = self.table.inputs[self.roles.weight].to_numpy()
        self._refuse(self.roles.weight, np.isnan(weights), "The weight is missing")
        self._refuse(self.roles.weight, weights <= 0, "The weight is 0 or negative")
        return weights

    def _refuse(self, name: str, bad: BoolArray, problem: str, advice: str = "") -> None:
        if len(rows := np.flatnonzero(bad)):
            if rows[0] + 1 in (*self.table.starts, len(self.table)):
                advice += " If this last row holds totals, set `totals_row: true`."
            fix = f"Correct or remove such rows.{advice}"
            raise InputError(f"{problem}{_and_others(rows)}.", fix, self.table.at(rows[0], name))


def _and_others(rows: Indices) -> str:
    return f", here and in {len(rows) - 1:,} more of the rows" if len(rows) > 1 else ""
