"""The final hypothesis f(x) = Σ α h(x), and the record of the rounds that made it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import softmax

from adacost_bench.base.arrays import Floats
from adacost_bench.learners.boosting.alpha import AlphaRule
from adacost_bench.learners.boosting.loop import Hypothesis, Round
from adacost_bench.scorers.votes import Tally, running_sums

_LARGEST_EXPONENT = 600  # Beyond it a bound says nothing, and would overflow.


@dataclass(frozen=True, eq=False)
class Ensemble:
    """Each array has an entry for each round."""

    hypotheses: tuple[Hypothesis, ...]
    weights: Floats  # α, negative for a reversed hypothesis and 0 for a skipped one.
    closing_weights: Floats  # What takes α's place if the round is the last. Only §2.6 differs.
    r: Floats
    Z: Floats
    training_costs: Floats  # Of the examples that the vote gets wrong, or ties on.
    bounds: Floats

    @classmethod
    def of(
        cls,
        rounds: Iterable[Round],
        cost: Floats,
        start: Floats,
        closing_rule: AlphaRule | None,
        reverse: bool,
    ) -> Self:
        # The bound is d Σ D₁ exp(−Σ αu). Unravelling the update, as the proof of Theorem 1 does,
        # shows that to be d Π Z where β is in the exponent, and §2.6's bound where it is outside.
        # This form needs no β^(T−1), which would underflow.
        d_times_start = start * (cost / start).max()
        lead = np.zeros(len(cost))
        tally, hypotheses, records = Tally(), [], []
        for step in rounds:
            closing = step.alpha
            if closing_rule:
                closing = closing_rule(softmax(np.log(start) - lead), step.margin)
                closing = closing if reverse else max(closing, 0.0)
            wrong = tally.add(step.margin, step.alpha, closing) <= 0
            exponent = np.minimum(-lead - closing * step.u, _LARGEST_EXPONENT)
            bound = (d_times_start * np.exp(exponent)).sum()
            lead += step.alpha * step.u
            hypotheses.append(step.hypothesis)
            weights = step.sign * step.alpha, step.sign * closing
            records.append((*weights, step.r, step.Z, (cost * wrong).sum(), bound))
        return cls(tuple(hypotheses), *np.array(records).T.copy())

    @property
    def final_weights(self) -> Floats:
        return np.append(self.weights[:-1], self.closing_weights[-1])

    def votes(self, rows: Any) -> Iterator[Floats]:
        """h(x) of each round."""
        return (hypothesis.votes(rows) for hypothesis in self.hypotheses)

    def staged_scores(self, rows: Any) -> Iterator[Floats]:
        """f(x) after each round."""
        return running_sums(self.votes(rows), self.weights, self.closing_weights)
