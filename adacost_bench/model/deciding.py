"""A model's decisions for a table, batch by batch, as `predict` and `evaluate` both need them."""

from collections.abc import Iterator

import numpy as np

from adacost_bench.base.arrays import Indices
from adacost_bench.formatting.text import counted
from adacost_bench.model.batches import BatchReader
from adacost_bench.model.feed_check import flag_rate_warning
from adacost_bench.model.fitted import FittedModel
from adacost_bench.policies import Policy, ScoredRows
from adacost_bench.policies.budget import Bids
from adacost_bench.tables.stream import Batch


class DecisionStream:
    """Iterate once, and then ask for the counts and the findings."""

    def __init__(self, model: FittedModel, reader: BatchReader) -> None:
        self.reader, self._model = reader, model
        self.rows = self._worth_a_flag = self._refunds = 0
        self.action_counts = np.zeros(len(model.cost_model.actions), np.int64)

    def decided(self) -> Iterator[tuple[Batch, ScoredRows | None, np.ndarray]]:
        """With each row's action or, for regression, with None and each row's prediction."""
        policy = self._model.policy
        if policy is None:
            for batch in self.reader:
                self.rows += len(batch)
                yield batch, None, self._model.scorer.scores(batch.features)
            return
        each = self._within_budget if policy.budgets else self._without_budget
        for batch, scored, actions in each(policy):
            self.action_counts += np.bincount(actions, minlength=len(self.action_counts))
            yield batch, scored, actions

    @property
    def flagged(self) -> int:
        return int(self.action_counts[1:].sum())

    def findings(self) -> tuple[list[str], list[str]]:
        """Warnings that the answers may be wrong, and notes on what is ordinary."""
        warnings, notes = self.reader.findings()
        if self._model.cost_model.default is None:
            return warnings, notes
        if flag_rate := flag_rate_warning(self._model.profile, self._worth_a_flag, self.rows):
            warnings.append(flag_rate)
        if self._refunds:
            rows = counted(self._refunds, "row")
            notes.append(f"The amount is negative in {rows}. A refund is never flagged.")
        if self._worth_a_flag > self.flagged:
            rows = counted(self._worth_a_flag, "row")
            notes.append(f"Without the budget, the model would flag {rows}.")
        return warnings, notes

    def _without_budget(self, policy: Policy) -> Iterator[tuple[Batch, ScoredRows, Indices]]:
        for batch in self.reader:
            scored = self._model.score_features(batch.features, self.reader.costs(batch), batch)
            actions = policy.without_budget.actions(scored)
            self.rows += len(batch)
            self._worth_a_flag += int(np.count_nonzero(actions))
            self._refunds += self._model.cost_model.refunds(batch.cost_columns)
            yield batch, scored, actions

    def _within_budget(self, policy: Policy) -> Iterator[tuple[Batch, ScoredRows, Indices]]:
        """A period's rows may lie anywhere in the table, so it is read twice.

        In between, only the rows that bid for a place are kept whole. The rest keep their scores.
        """
        counts_rows = any(budget.share is not None for budget in policy.budgets)
        kept, bidders = [], []
        for _, scored, _ in self._without_budget(policy):
            bids = Bids.of(policy, scored)
            bidding = np.flatnonzero((bids.gains > 0).any(axis=1) | counts_rows)
            kept.append((scored.scores, bids.fallback.astype(np.uint8), bidding))
            bidders.append(scored.take(bidding, policy.columns))
        if not kept:
            return
        won = policy.actions(ScoredRows.joined(bidders, policy.columns))
        shares = np.split(won, np.cumsum([len(part) for part in bidders])[:-1])
        for batch, (scores, fallback, bidding), own in zip(self.reader, kept, shares, strict=True):
            actions = fallback.astype(np.intp)
            actions[bidding] = own
            costs = self.reader.costs(batch)
            yield batch, self._model.with_scores(scores, batch.features, costs, batch), actions
