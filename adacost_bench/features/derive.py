"""Columns that formulas work out from the other columns of their row."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from adacost_bench.base.stored import require, stored
from adacost_bench.formulas.expression import evaluate
from adacost_bench.formulas.formula import Derivation, in_working_order
from adacost_bench.tables.features import Columns, Features
from adacost_bench.tables.schema import FeatureColumn, NumberColumn, Schema, TextColumn
from adacost_bench.tables.stream import Batch, Values


@stored("derive")
@dataclass(frozen=True)
class Derive:
    """A data set's `derive`. Each formula reads the table's columns, and other derived ones.

    >>> derive = Derive.of({"share": Derivation("paid / due"), "late": Derivation("share < 1")})
    >>> derive.values({"paid": np.array([5.0, 1]), "due": np.array([10.0, 0])}, 2)
    {'share': array([0.5, nan]), 'late': array([ 1., nan])}
    """

    names: tuple[str, ...] = ()
    formulas: tuple[Derivation, ...] = ()
    texts: tuple[TextColumn, ...] = ()  # Those that held categories in training.
    dropped: tuple[str, ...] = ()  # Those that are no features, and that only formulas read.

    def __post_init__(self) -> None:
        require(len(set(self.names)) == len(self.formulas), "its derived columns are unusable")
        in_working_order(self.by_name)

    @classmethod
    def of(cls, formulas: Mapping[str, Derivation], drop: Iterable[str] = ()) -> Self:
        dropped = tuple(name for name in drop if name in formulas)
        return cls(tuple(formulas), tuple(formulas.values()), dropped=dropped)

    @cached_property
    def by_name(self) -> dict[str, Derivation]:
        return dict(zip(self.names, self.formulas, strict=True))

    @cached_property
    def features(self) -> tuple[FeatureColumn, ...]:
        texts = {text.name: text for text in self.texts}
        kept = (name for name in self.names if name not in self.dropped)
        return tuple(texts.get(name) or NumberColumn(name) for name in kept)

    @cached_property
    def columns(self) -> Columns:
        return Schema(self.features).columns

    def trained_on(self, values: Mapping[str, Any] | pd.DataFrame) -> Self:
        texts = (name for name in self.names if values[name].dtype == "category")
        learnt = (TextColumn(name).trained_on(pd.Series(values[name])) for name in texts)
        return replace(self, texts=tuple(learnt))

    def only(self, wanted: Iterable[str]) -> Self:
        """Those of these columns that are derived, and the derived ones that they read."""
        needed = set(wanted)
        for name in reversed(self._order):
            if name in needed:
                needed.update(self.by_name[name].columns)
        return self.of({name: self.by_name[name] for name in self.names if name in needed})

    def sources(self, wanted: Collection[str]) -> tuple[str, ...]:
        """The table's own columns that give these, whether they are derived or not."""
        read = (name for formula in self.only(wanted).formulas for name in formula.columns)
        return self.not_among(dict.fromkeys([*wanted, *read]))

    def not_among(self, names: Iterable[str]) -> tuple[str, ...]:
        return tuple(name for name in names if name not in self.names)

    def values(self, columns: Mapping[str, Any] | pd.DataFrame, rows: int) -> dict[str, Values]:
        """Floats or categories. A number that is undefined or infinite is missing."""
        trained = {text.name: text.categories for text in self.texts}
        known = dict(columns.items())
        for name in self._order:
            value = np.broadcast_to(evaluate(self.by_name[name].expression, known), rows)
            if value.dtype == object:
                texts = pd.Categorical(pd.array(value, dtype="str"))
                # As in a table's own column, a new category has a code after training's.
                order = dict.fromkeys([*trained.get(name, ()), *texts.categories])
                known[name] = texts.set_categories(list(order))
            else:
                known[name] = np.where(np.isfinite(value), value + 0.0, np.nan)  # No -0.0.
        return {name: known[name] for name in self.names}

    def added_to(self, batch: Batch) -> Batch:
        """With these among its inputs and its cost columns, and after its own features."""
        if not self.names:
            return batch
        values = self.values(batch.inputs, len(batch))
        added = {name: values[name] for name in self.columns.names}
        return replace(
            batch,
            features=batch.features.followed_by(Features.of_columns(added, len(batch))),
            inputs=batch.inputs | values,
            cost_columns=batch.cost_columns | values,
        )

    @cached_property
    def _order(self) -> list[str]:
        return in_working_order(self.by_name)


def as_ids(values: Any) -> pd.Categorical:
    """A derived column where the history or a related table takes it for an id."""
    ids = pd.Categorical(values)
    if ids.categories.dtype.kind != "f":
        return ids
    texts = [repr(number).removesuffix(".0") for number in ids.categories.tolist()]
    return ids.rename_categories(pd.Index(texts, dtype="str"))
