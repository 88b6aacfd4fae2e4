"""A fitted model, with how it reads a table and how it decides."""

import logging
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from adacost_bench.base.arrays import BoolArray, Floats
from adacost_bench.base.errors import DataWarning, Hint, InputError
from adacost_bench.base.task import Task
from adacost_bench.costs import CostModel, CostTable
from adacost_bench.datasets.rows import Rows
from adacost_bench.features import History, Recipe
from adacost_bench.model.answers import AnswerColumns, AnswerStream
from adacost_bench.model.batches import BatchReader
from adacost_bench.model.inputs import Inputs, OtherTables, cost_columns
from adacost_bench.model.profile import Profile
from adacost_bench.model.records import Evidence, Origin
from adacost_bench.policies import Policy, ScoredRows
from adacost_bench.scorers.base import Scorer
from adacost_bench.tables.features import Features
from adacost_bench.tables.frames import FrameTable
from adacost_bench.tables.schema import Schema
from adacost_bench.tables.stream import Batch

logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Model:
    schema: Schema
    scorer: Scorer
    policy: Policy | None  # None for regression.
    cost_model: CostModel
    origin: Origin | None = None  # Only `train` records it, the evidence and the profile.
    evidence: Evidence = field(default_factory=Evidence)
    recipe: Recipe = field(default_factory=Recipe)
    profile: Profile | None = None

    def __repr__(self) -> str:
        """Short, since the fields hold every tree and curve."""
        origin = self.origin
        return f"<Model: {origin.algorithm} on {origin.dataset}>" if origin else "<Model>"

    def predict(
        self,
        frame: Any,
        history: Any = None,
        reasons: bool = False,
        saving: bool = False,
        *,
        related: Mapping[str, Any] | None = None,
    ) -> pd.DataFrame:
        """The columns that the `predict` command adds, on the index of a pandas or polars frame.

        `history` is a frame of earlier rows, or a list of them. `related` has a frame for each
        related table, by name. What the command warns of is a `DataWarning` here.
        """
        table, others = self._tables(frame, history, related)
        columns = self._all(table, others, reasons=reasons, saving=saving)
        return pd.DataFrame(columns, table.index, copy=False)

    def answers(self, table: Any) -> AnswerColumns:
        """As `predict`, in arrays: `score` and a boolean `flag`, or `prediction`."""
        columns = self._all(*self._tables(table, None, None))
        return {name: each == 1 if name == "flag" else each for name, each in columns.items()}

    def contributions(
        self, frame: Any, history: Any = None, *, related: Mapping[str, Any] | None = None
    ) -> pd.DataFrame:
        """`baseline` and a column for each term. A row sums to the log-odds, vote or prediction."""
        table, others = self._tables(frame, history, related)
        columns: dict[str, Any] = {"baseline": np.empty(0)}
        if features := self._features(table, others):
            parts = self.scorer.contributions(features)
            columns["baseline"] = np.full(len(features), parts.baseline)
            for names, values in parts.terms.items():
                name = " × ".join(names)
                columns[f"{name} (feature)" if name == "baseline" else name] = values
        return pd.DataFrame(columns, table.index)

    def features(
        self, frame: Any, history: Any = None, *, related: Mapping[str, Any] | None = None
    ) -> pd.DataFrame:
        """What the scorer sees: the frame's own features as they were read, and then the rest."""
        table, others = self._tables(frame, history, related)
        if features := self._features(table, others):
            return features.frame().set_axis(table.index)
        return pd.DataFrame(columns=[*self.schema.columns.names, *self.recipe.names])

    @property
    def task(self) -> Task:
        return self.cost_model.task

    @property
    def regression(self) -> bool:
        return self.task is Task.REGRESSION

    @cached_property
    def unused_features(self) -> frozenset[str]:
        """The table's columns that no score depends on."""
        used = self.scorer.used_features()
        names = frozenset(column.name for column in self.schema.features)
        in_formulas = (*self.schema_for_answers.costs, *self.schema.inputs)
        read = {*self.recipe.log_columns, *(column.name for column in in_formulas)}
        return frozenset() if used is None else names - used - read

    @property
    def history(self) -> History | None:
        return self.recipe.history

    @cached_property
    def inputs(self) -> Inputs:
        return Inputs(self.schema, self.recipe, self.cost_model, self.profile, self.unused_features)

    @cached_property
    def schema_for_answers(self) -> Schema:
        """The features, the costs that the model reads, and what its budget counts by."""
        schema, policy = self.schema, self.policy or Policy()
        read = self.cost_model.columns + policy.columns
        return replace(
            schema,
            costs=cost_columns(schema, self.recipe.derive.not_among(dict.fromkeys(read))),
            date=schema.date if any(budget.needs_dates for budget in policy.budgets) else None,
            entities=(),
            target=None,
            weight=schema.weight if policy.budgets else None,
        )

    def with_profile(self, training_rows: Rows) -> "Model":
        def answer(rows: Rows) -> tuple[Floats, BoolArray | None]:
            if self.policy is None:
                return self.scorer.scores(Features.of(rows.X)), None
            scored = self.score(rows)
            return scored.top_scores, self.policy.without_budget.flags(scored)

        return replace(self, profile=Profile.of(training_rows, answer))

    def score(self, rows: Rows) -> ScoredRows:
        """A classifier's scores for rows that have been read, ready for its policy."""
        features, costs = Features.of(rows.X), self.cost_model.costs(rows.cost_columns)
        return self.score_features(features, costs, rows)

    def score_features(
        self, features: Features, costs: CostTable, rows: Rows | Batch
    ) -> ScoredRows:
        return self._scored(self.scorer.scores(features), features, costs, rows)

    def score_by_round(self, rows: Rows) -> Iterator[ScoredRows]:
        """As `score` would give them after each round. A learner without rounds has one."""
        features, costs = Features.of(rows.X), self.cost_model.costs(rows.cost_columns)
        for scores in self.scorer.staged_scores(features):
            yield self._scored(scores, features, costs, rows)

    def _scored(
        self, scores: Floats, features: Features, costs: CostTable, rows: Rows | Batch
    ) -> ScoredRows:
        return ScoredRows(
            scores,
            self.scorer.gives_probabilities,
            costs,
            own_flags=self.scorer.own_flags(features, costs),
            dates=rows.dates,
            weights=rows.weights,
            columns=rows.cost_columns,
        )

    def _tables(
        self, frame: Any, history: Any, related: Mapping[str, Any] | None
    ) -> tuple[FrameTable, OtherTables]:
        return FrameTable(frame, self.inputs.options), OtherTables.of_frames(
            self.inputs, history, related
        )

    def _features(self, table: FrameTable, others: OtherTables) -> Features | None:
        schema = Schema(self.schema.features, inputs=self.schema.inputs)
        with _advice_for_frames():
            reader = BatchReader(self.inputs, schema, table, others)
            batches = list(reader)  # A frame is one batch, or none.
        _tell(*reader.findings(), depth=4)
        return batches[0].features if batches else None

    def _all(self, table: FrameTable, others: OtherTables, **added: bool) -> AnswerColumns:
        with _advice_for_frames():
            answers = AnswerStream(self, table, others, **added)
            parts = [columns for _, columns in answers]  # A frame is one batch, or none.
        _tell(*answers.findings(), depth=4)
        return parts[0] if parts else answers.empty


@contextmanager
def _advice_for_frames() -> Iterator[None]:
    """The reader's advice names a config's keys, which a call from Python does not have."""
    try:
        yield
    except InputError as error:
        if not isinstance(error.fix, Hint):
            raise
        fix = "Correct it, or convert the column, as with pandas.to_numeric or to_datetime."
        raise InputError(error.problem, fix, error.where) from error


def _tell(doubts: list[str], notes: list[str], depth: int = 3) -> None:
    for note in notes:
        logger.info("%s", note)
    for doubt in doubts:
        warnings.warn(doubt, DataWarning, stacklevel=depth)
