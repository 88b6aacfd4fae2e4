"""The paper's Figure 1."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from adacost_bench.base.arrays import Floats
from adacost_bench.learners.boosting.alpha import AlphaRule
from adacost_bench.learners.boosting.updates import AdaBoost, Examples


class Hypothesis(Protocol):
    def votes(self, rows: Any) -> Floats:
        """h(x): the predicted sign times the confidence."""


# From a distribution to a hypothesis h and its margins y h(x) on the training examples.
WeakLearner = Callable[[Floats], tuple[Hypothesis, Floats]]


@dataclass(frozen=True, eq=False)
class Round:
    hypothesis: Hypothesis
    sign: int  # −1 if the hypothesis was reversed, which `margin` and `u` already allow for.
    margin: Floats
    u: Floats
    alpha: float = 0.0
    r: float = 0.0
    Z: float = 1.0


def boost(
    learn: WeakLearner,
    start: Floats,
    examples: Examples,
    update: AdaBoost,
    rule: AlphaRule,
    reverse: bool,
) -> Iterator[Round]:
    """One round after another, for as long as the caller asks."""
    D = start / start.sum()
    while True:
        # 1, 2. Train the weak learner on D, and compute its hypothesis h. The margin is y h(x).
        hypothesis, margin = learn(D)

        # 3. Choose α and β. If α is negative, reverse the hypothesis (§2.3) or skip it.
        alpha, sign = update.alpha(rule, D, margin, examples), 1
        if alpha < 0 and reverse:
            alpha, sign, margin = -alpha, -1, -margin
        u = update.exponent(margin, examples)  # For AdaCost, y h(x) β.
        if alpha <= 0:
            yield Round(hypothesis, sign, margin, u)
            continue
        r = np.average(u, weights=update.scaled(D, examples))

        # 4. Update D. For AdaCost, it becomes D exp(−αu) / Z.
        weights = update.reweighted(D, alpha, margin, examples)
        Z = weights.sum()
        D = weights / Z
        yield Round(hypothesis, sign, margin, u, alpha, r, Z)
