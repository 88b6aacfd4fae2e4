"""A model's answers for a table, batch by batch. The command and Python both get them here."""

from collections.abc import Iterable, Iterator

import numpy as np

from adacost_bench.base.arrays import Indices
from adacost_bench.base.errors import InputError
from adacost_bench.base.task import Task, score_columns
from adacost_bench.costs import CostModel
from adacost_bench.model.batches import BatchReader, feature_columns
from adacost_bench.model.deciding import DecisionStream
from adacost_bench.model.fitted import FittedModel
from adacost_bench.model.inputs import OtherTables
from adacost_bench.policies import ScoredRows
from adacost_bench.tables.chunk import ChunkSource
from adacost_bench.tables.features import Features
from adacost_bench.tables.stream import Batch
from adacost_bench.tables.text import fold

AnswerColumns = dict[str, np.ndarray]

_TYPES = {"flag": np.int64, "action": object, "reason": object}


class AnswerStream(DecisionStream):
    """The decisions as the columns that `predict` adds."""

    def __init__(
        self,
        model: FittedModel,
        table: ChunkSource,
        others: OtherTables,
        *,
        reasons: bool = False,
        saving: bool = False,
        features: bool = False,
    ) -> None:
        self._shown = model.recipe.names if features else ()
        self.names = [*answer_names(model.cost_model, reasons, saving), *self._shown]
        super().__init__(model, BatchReader(model.inputs, model.schema_for_answers, table, others))

    def __iter__(self) -> Iterator[tuple[Batch, AnswerColumns]]:
        for batch, scored, choices in self.decided():
            if scored is None:
                columns = {"prediction": choices}
            else:
                columns = answer_columns(self._model, self.names, batch.features, scored, choices)
            yield batch, columns | feature_columns(batch.features, self._shown)

    @property
    def empty(self) -> AnswerColumns:
        """The columns for a table without rows."""
        return {name: np.empty(0, _TYPES.get(name, np.float64)) for name in self.names}


def answer_names(costs: CostModel, reasons: bool = False, saving: bool = False) -> list[str]:
    """The columns that a model with these costs adds to a table."""
    if costs.task is Task.REGRESSION:
        if reasons or saving:
            raise InputError(
                "This model predicts a number, so it has no flags to give reasons or savings for.",
                "Leave that option out. `contributions` in Python splits a prediction by feature.",
            )
        return ["prediction"]
    wanted = {
        "flag": costs.default is not None,
        "action": costs.names_actions,
        "reason": reasons,
        "expected_saving": saving,
    }
    return [*score_columns(costs.class_labels), *(name for name in wanted if wanted[name])]


def answer_columns(
    model: FittedModel, names: list[str], features: Features, scored: ScoredRows, actions: Indices
) -> AnswerColumns:
    """Those of `answer_names`, for rows that have been decided."""
    costs, acted = model.cost_model, actions != 0
    scores = np.atleast_2d(scored.scores.T)
    columns: AnswerColumns = dict(zip(score_columns(costs.class_labels), scores, strict=True))
    if "flag" in names:
        columns["flag"] = acted.astype(np.int64)
    if "action" in names:
        columns["action"] = np.array(costs.actions, object)[actions]
    if "reason" in names:
        from adacost_bench.model.reasons import reasons

        assert model.policy is not None
        rules = model.policy.without_budget.reasons(scored, actions)
        columns["reason"] = np.where(rules == "", reasons(model, features, scored, actions), rules)
    if "expected_saving" in names:  # Of the row's action or, if it has the first, of the next best.
        own = scored.savings[np.arange(len(actions)), actions]
        columns["expected_saving"] = np.where(acted, own, scored.expected_savings) + 0.0  # No -0.0.
    return columns


def free_name(answer: str, columns: Iterable[str]) -> str:
    """The name of an answer's column, beside a table that may have one of that name already."""
    taken = set(map(fold, columns))
    while answer in taken:
        answer = f"model_{answer}"
    return answer
