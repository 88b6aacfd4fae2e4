"""What every built-in data set has in common: its options, and how they apply to its table."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, model_validator

from adacost_bench.base.errors import InputError, suggest
from adacost_bench.base.one_or_more import OneOrMore
from adacost_bench.base.task import Task
from adacost_bench.costs import CostSettings
from adacost_bench.datasets import download
from adacost_bench.datasets.dataset import Dataset
from adacost_bench.datasets.formula_columns import FormulaColumns, cost_formulas
from adacost_bench.formulas.formula import Formula, columns_of
from adacost_bench.tables.schema import (
    ClassColumn,
    Column,
    DateColumn,
    LabelColumn,
    NumberColumn,
    Schema,
    TextColumn,
)


class BuiltinSet(BaseModel):
    """A built-in data set as a config names it. Nothing is read or generated until `load`."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    about: ClassVar[str]
    # As the set's file has it, so that a model can be evaluated on a table of that form.
    target: ClassVar[LabelColumn | ClassColumn | NumberColumn] = LabelColumn(
        "class", ("positive",), ("negative",)
    )
    downloads: ClassVar[tuple[download.RemoteFile, ...]] = ()
    own_cost: ClassVar[CostSettings | None] = None  # Used where a config gives no `cost`.
    never_features: ClassVar[tuple[str, ...]] = ()  # Columns that only a cost may read.

    name: str
    label: str = ""
    drop: OneOrMore[str] = ()

    @model_validator(mode="before")
    @classmethod
    def _label_defaults_to_name(cls, given: Any) -> Any:
        if isinstance(given, dict) and given.get("label") in (None, ""):
            return {**given, "label": cls.model_fields["name"].default}
        return given

    @property
    def is_regression(self) -> bool:
        return isinstance(self.target, NumberColumn)

    def at_hand(self) -> bool:
        """Whether `load` can do without the network."""
        return download.at_hand(self.downloads)

    def load(
        self,
        cost_columns: Sequence[str] = (),
        regression: bool = False,
        *,
        task: Task | None = None,
        conditions: Sequence[Formula] = (),
    ) -> Dataset:
        """The set without `drop`. `cost_columns` are cost texts, and `conditions` those of rules.

        A column that a text names stops being a feature, except for the amount. The columns of a
        formula stay features.
        """
        task = task or (Task.REGRESSION if regression else Task.TWO_CLASSES)
        self._check_task(task)
        whole = self._whole()
        names = whole.X.columns
        read = [
            name for text in cost_columns for name in columns_of(text, names.__contains__, names)
        ]
        self._check_names([*self.drop, *read], whole.X)
        amount = [whole.amount] if whole.amount else []
        costs = whole.X[list(dict.fromkeys([*amount, *read]))]
        self._check_costs(costs)
        named = names.intersection(cost_columns).difference(amount)
        X = whole.X.drop(columns=[*self.drop, *self.never_features, *named])
        if X.columns.empty:
            raise InputError("No feature is left.", "Drop fewer columns.", self.label)
        date = None if whole.dates is None else DateColumn("time")
        target = self.target
        if task is Task.MANY_CLASSES and isinstance(target, LabelColumn):
            target = ClassColumn(target.name, (target.negative[0], target.positive[0]))
        if isinstance(target, ClassColumn):
            whole = replace(whole, y=whole.y.astype(np.intp), classes=target.labels)
        schema = replace(Schema.of(X, costs), target=target, amount=whole.amount, date=date)
        formulas = [*cost_formulas(cost_columns, names.__contains__, names), *conditions]
        return _for_formulas(
            replace(whole, X=X, cost_columns=costs, schema=schema), whole.X, formulas
        )

    def _whole(self) -> Dataset:
        """The set with every column as a feature."""
        raise NotImplementedError

    def _dataset(self, X: pd.DataFrame, y: Any, **facts: Any) -> Dataset:
        return Dataset(name=self.label, X=X, y=y, cost_columns=X[[]], **facts)

    def _check_task(self, task: Task) -> None:
        regression = task is Task.REGRESSION
        if task is Task.TWO_CLASSES and isinstance(self.target, ClassColumn):
            raise InputError(
                "The target has many classes, and this cost model needs two.",
                "Use the cost model random-matrix, or actions with a cost for each label.",
                self.label,
            )
        if regression and not self.is_regression:
            raise InputError(
                "The target is a class, and squared-error needs a number.",
                "Use the cost model ratio, fraud or matrix.",
                self.label,
            )
        if self.is_regression and not regression:
            raise InputError(
                "The target is a number, and this cost model needs two classes.",
                "Use cost: {model: squared-error}.",
                self.label,
            )

    def _check_names(self, names: Sequence[str], X: pd.DataFrame) -> None:
        for name in names:
            if name not in X:
                raise InputError(f"There is no column '{name}'.", suggest(name, X), self.label)

    def _check_costs(self, costs: pd.DataFrame) -> None:
        for name, column in costs.items():
            if column.dtype != float or column.hasnans:
                fault = "has missing values" if column.dtype == float else "holds categories"
                raise InputError(
                    f"Column '{name}' {fault}, so it cannot be a cost.",
                    "Name a column with a number in every row, or give a number.",
                    self.label,
                )


def _for_formulas(dataset: Dataset, table: pd.DataFrame, deciding: list[Formula]) -> Dataset:
    """With the columns that conditions read, which may be text, dates or incomplete."""
    schema, formulas = dataset.schema, FormulaColumns(deciding, {})
    assert schema is not None
    assert schema.target is not None
    columns: dict[str, Column] = {
        name: NumberColumn(name, unit="") if dtype.kind == "f" else TextColumn(name)
        for name, dtype in table.dtypes.items()
    }
    if schema.date:
        columns[schema.date.name] = schema.date
        table = table.assign(**{schema.date.name: dataset.dates})
    formulas.check_against(dict(table.items()), schema.target.name)
    added = [name for name in formulas.for_decisions if name not in dataset.cost_columns]
    return replace(
        dataset,
        cost_columns=pd.concat([dataset.cost_columns, table[added]], axis=1),
        schema=replace(schema, costs=(*schema.costs, *(columns[name] for name in added))),
    )


def as_features(table: pd.DataFrame) -> pd.DataFrame:
    """Numbers as float64, and text as categories."""
    numbers = table.select_dtypes("number")
    return table.astype({name: float if name in numbers else "category" for name in table})
