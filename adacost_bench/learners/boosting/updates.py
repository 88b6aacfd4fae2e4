"""What sets one booster apart from the next: how it reweights the examples after a round.

`margin` is y h(x): the hypothesis's confidence, positive where it is right. D is the distribution.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from adacost_bench.base.arrays import BoolArray, Floats
from adacost_bench.base.errors import InputError
from adacost_bench.learners.boosting.alpha import AlphaRule, estimate

Beta = Callable[[Floats, Floats], Floats]  # From sign(y h(x)) and the cost c, as in the paper.

_HOW_BETA_IS_CALLED = (
    "It is called as beta(sign, c) with two arrays: sign is +1 for a right example and −1 for a "
    "wrong one, and c is the cost over the largest training cost. Use np.where in place of if."
)


@dataclass(frozen=True, eq=False)
class Examples:
    """The costs of the training examples, in the forms that updates use."""

    cost: Floats  # The paper's c: each cost over the largest.
    ratio: Floats  # Each cost over the mean cost of the cheaper class: R and 1 under a cost ratio.
    costlier: (
        BoolArray  # In the class of the higher mean cost or, if they are level, the rarer one.
    )

    @classmethod
    def of(cls, cost: Floats, is_class_1: BoolArray) -> Self:
        c = cost / cost.max()
        # The first row's class comes first, so that the spelling of the labels settles no tie.
        classes = [
            rows
            for rows in (is_class_1 == is_class_1[0], is_class_1 != is_class_1[0])
            if rows.any()
        ]
        costlier = max(classes, key=lambda rows: (c[rows].mean(), -rows.sum()))
        return cls(c, c / min(c[rows].mean() for rows in classes), costlier)


@dataclass(frozen=True)
class AdaBoost:
    """D is multiplied by exp(−α y h). Every other update changes one or two of these methods."""

    has_closing_alpha: ClassVar[bool] = False

    def exponent(self, margin: Floats, examples: Examples) -> Floats:
        """The paper's u: D is multiplied by exp(−αu)."""
        return margin

    def scaled(self, D: Floats, examples: Examples) -> Floats:
        """D times whatever stands before the exponential and is known before α."""
        return D

    def alpha(self, rule: AlphaRule, D: Floats, margin: Floats, examples: Examples) -> float:
        weights = self.scaled(D, examples)
        return rule(weights / weights.sum(), self.exponent(margin, examples))

    def reweighted(self, D: Floats, alpha: float, margin: Floats, examples: Examples) -> Floats:
        """The next round's weights, before they are divided by their sum Z."""
        return self.scaled(D, examples) * np.exp(-alpha * self.exponent(margin, examples))

    def check(self, examples: Examples, rule: AlphaRule) -> None:
        """Refuse settings that do not suit these costs."""


def paper_beta(sign: Floats, cost: Floats) -> Floats:
    """§3.1: β₊ = 0.5 − 0.5c for an example that is right, and β₋ = 0.5 + 0.5c otherwise."""
    return 0.5 - 0.5 * sign * cost


@dataclass(frozen=True)
class AdaCost(AdaBoost):
    """Figure 1: a costly example gains more weight when wrong, and loses less when right."""

    beta: Beta | None = None  # None for the paper's.

    def exponent(self, margin: Floats, examples: Examples) -> Floats:
        if examples.cost.min() == 1:  # With equal costs, the paper's β leaves no α above 0.
            return margin
        return margin * (self.beta or paper_beta)(np.where(margin > 0, 1.0, -1.0), examples.cost)

    def check(self, examples: Examples, rule: AlphaRule) -> None:
        if self.beta is None:
            return
        c = np.unique(examples.cost)
        try:
            right, wrong = (self.beta(np.full_like(c, sign), c) + 0 * c for sign in (1, -1))
        except (TypeError, ValueError) as error:
            raise InputError(f"beta fails on arrays ({error}).", _HOW_BETA_IS_CALLED) from error
        conditions = {
            "be finite": np.isfinite(right) & np.isfinite(wrong),
            "not be negative (§2.1)": (right >= 0) & (wrong >= 0),
            "not rise with the cost for a right example (§2.1)": right[1:] <= right[:-1],
            "not fall with the cost for a wrong example (§2.1)": wrong[1:] >= wrong[:-1],
            "be no smaller for a wrong example than for a right one (Lemma 1)": wrong >= right,
            "be at most 1 for formula (9), unless alpha='search'": (wrong <= 1)
            | (rule is not estimate),
        }
        for condition, holds in conditions.items():
            if not holds.all():
                raise InputError(
                    f"beta must {condition}, and fails that at c = {c[holds.argmin()]:g}.",
                    _HOW_BETA_IS_CALLED,
                )


@dataclass(frozen=True)
class AdaCostPlainAlpha(AdaCost):
    """AdaBoost's α with AdaCost's update, which is what the figures of §2.4 suggest."""

    def alpha(self, rule: AlphaRule, D: Floats, margin: Floats, examples: Examples) -> float:
        return rule(D, margin)


@dataclass(frozen=True)
class AdaUBoost(AdaBoost):
    """Karakoulas and Shawe-Taylor: β is 1 for the costlier class and v for the other."""

    v: float | None = None  # None for the ratio of the classes' mean costs.

    def exponent(self, margin: Floats, examples: Examples) -> Floats:
        v = self.v or 1 / examples.ratio[examples.costlier].mean()
        return margin * np.where(examples.costlier, 1, v)

    def check(self, examples: Examples, rule: AlphaRule) -> None:
        if self.v is not None and not 0 < self.v <= 1:
            raise InputError(f"v is {self.v}.", "Give a number above 0 and up to 1.")


@dataclass(frozen=True)
class AdaC1(AdaBoost):
    """Sun et al.: the cost inside the exponent."""

    def exponent(self, margin: Floats, examples: Examples) -> Floats:
        return examples.cost * margin


@dataclass(frozen=True)
class AdaC2(AdaBoost):
    """Sun et al.: the cost outside the exponent."""

    def scaled(self, D: Floats, examples: Examples) -> Floats:
        return examples.cost * D


@dataclass(frozen=True)
class AdaC3(AdaC1, AdaC2):
    """Sun et al.: the cost both inside and outside the exponent."""


@dataclass(frozen=True)
class AdaCostOutside(AdaC2):
    """§2.6, with β(c) = c: the last round's α minimises the bound itself, and not Z."""

    has_closing_alpha = True


@dataclass(frozen=True)
class CSB2(AdaBoost):
    """Ting: AdaBoost's update, times the cost ratio where the hypothesis is wrong."""

    def reweighted(self, D: Floats, alpha: float, margin: Floats, examples: Examples) -> Floats:
        return D * np.exp(-alpha * margin) * np.where(margin > 0, 1, examples.ratio)


@dataclass(frozen=True)
class TingZhengWeights(AdaBoost):
    """Ting and Zheng: a wrong example's weight becomes its cost, where weights average 1."""

    def reweighted(self, D: Floats, alpha: float, margin: Floats, examples: Examples) -> Floats:
        return np.where(margin > 0, D, examples.ratio / len(D))


@dataclass(frozen=True)
class Bagging(AdaBoost):
    """The control: equal votes, and weights that never change."""

    def alpha(self, rule: AlphaRule, D: Floats, margin: Floats, examples: Examples) -> float:
        return 1.0

    def reweighted(self, D: Floats, alpha: float, margin: Floats, examples: Examples) -> Floats:
        return D
