"""A model's answers for a table, batch by batch. The command and Python both get them here."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from adacost_bench.base.arrays import BoolArray
from adacost_bench.base.errors import InputError
from adacost_bench.costs import Costs
from adacost_bench.costs.outcomes import OUTCOMES
from adacost_bench.formatting.text import counted
from adacost_bench.model.batches import BatchReader, end_to_end, feature_columns
from adacost_bench.model.feed_check import flag_rate_warning
from adacost_bench.model.inputs import OtherTables
from adacost_bench.policies import Policy, ScoredRows
from adacost_bench.tables.chunk import ChunkSource
from adacost_bench.tables.stream import Batch
from adacost_bench.tables.text import fold

if TYPE_CHECKING:
    from adacost_bench.model.model import Model

AnswerColumns = dict[str, np.ndarray]

_TYPES = {"flag": np.int64, "reason": object}


class AnswerStream:
    """Iterate once, and then ask for the counts and the findings."""

    def __init__(
        self,
        model: "Model",
        table: ChunkSource,
        others: OtherTables,
        *,
        reasons: bool = False,
        saving: bool = False,
        features: bool = False,
    ) -> None:
        if model.regression and (reasons or saving):
            raise InputError(
                "This model predicts a number, so it has no flags to give reasons or savings for.",
                "Leave that option out. `contributions` in Python splits a prediction by feature.",
            )
        flag_columns = ["score", "flag", *["reason"] * reasons, *["expected_saving"] * saving]
        self.names = ["prediction"] if model.regression else flag_columns
        self._shown = model.recipe.columns.names if features else ()
        self.names += self._shown
        self.rows = self.flagged = self._worth_a_flag = self._refunds = 0
        self.reader = BatchReader(model.inputs, model.schema_for_answers, table, others)
        self._model = model

    def __iter__(self) -> Iterator[tuple[Batch, AnswerColumns]]:
        for batch, columns in self._answered():
            yield batch, columns | feature_columns(batch.features, self._shown)

    def _answered(self) -> Iterator[tuple[Batch, AnswerColumns]]:
        policy = self._model.policy
        if policy is None:
            for batch in self.reader:
                self.rows += len(batch)
                yield batch, {"prediction": self._model.scorer.scores(batch.features)}
        elif policy.without_budget is policy:
            for batch in self.reader:
                scored, flags = self._decided(batch, policy)
                yield batch, self._columns(batch, scored, flags)
        else:
            yield from self._within_budget(policy)

    @property
    def empty(self) -> AnswerColumns:
        """The columns for a table without rows."""
        return {name: np.empty(0, _TYPES.get(name, np.float64)) for name in self.names}

    def findings(self) -> tuple[list[str], list[str]]:
        """Warnings that the answers may be wrong, and notes on what is ordinary."""
        warnings, notes = self.reader.findings()
        if flag_rate := flag_rate_warning(self._model.profile, self._worth_a_flag, self.rows):
            warnings.append(flag_rate)
        if self._refunds:
            rows = counted(self._refunds, "row")
            notes.append(f"The amount is negative in {rows}. A refund is never flagged.")
        if self._worth_a_flag > self.flagged:
            rows = counted(self._worth_a_flag, "row")
            notes.append(f"Without the budget, the model would flag {rows}.")
        return warnings, notes

    def _within_budget(self, budget: Policy) -> Iterator[tuple[Batch, AnswerColumns]]:
        """A period's rows may lie anywhere in the table, so it is read twice."""
        parts = [self._decided(batch, budget.without_budget)[0] for batch in self.reader]
        if parts:
            ends = np.cumsum([len(part.scores) for part in parts])
            each = np.split(budget.flags(_joined(parts)), ends[:-1])
            for batch, scored, flags in zip(self.reader, parts, each, strict=True):
                yield batch, self._columns(batch, scored, flags)

    def _decided(self, batch: Batch, policy: Policy) -> tuple[ScoredRows, BoolArray]:
        scored = self._model.score_features(batch.features, self.reader.costs(batch))
        scored = replace(scored, dates=batch.dates, weights=batch.weights)
        flags = policy.flags(scored)
        self.rows += len(batch)
        self._worth_a_flag += int(flags.sum())
        self._refunds += self._model.cost_model.refunds(batch.cost_columns)
        return scored, flags

    def _columns(self, batch: Batch, scored: ScoredRows, flags: BoolArray) -> AnswerColumns:
        self.flagged += int(flags.sum())
        columns: AnswerColumns = {"score": scored.scores, "flag": flags.astype(np.int64)}
        if "reason" in self.names:
            from adacost_bench.model.reasons import reasons

            columns["reason"] = np.array(reasons(self._model, batch.features, flags), object)
        if "expected_saving" in self.names:
            columns["expected_saving"] = scored.expected_savings + 0.0  # No "-0.0" for a refund.
        return columns


def free_name(answer: str, columns: Iterable[str]) -> str:
    """The name of an answer's column, beside a table that may have one of that name already."""
    taken = set(map(fold, columns))
    while answer in taken:
        answer = f"model_{answer}"
    return answer


def _joined(parts: list[ScoredRows]) -> ScoredRows:
    costs = (
        np.concatenate([np.broadcast_to(vars(it.costs)[name], it.scores.shape) for it in parts])
        for name in OUTCOMES
    )
    return ScoredRows(
        np.concatenate([part.scores for part in parts]),
        parts[0].are_probabilities,
        Costs(*costs),
        end_to_end([part.own_flags for part in parts]),
        end_to_end([part.dates for part in parts]),
        end_to_end([part.weights for part in parts]),
    )
