"""Our own estimators inside an embedded one, such as RIPPER in scikit-learn's bagging.

skops restores them with the first release's attributes, from which today's are worked out here.
"""

from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np

from adacost_bench.base.arrays import Floats
from adacost_bench.learners import preparation
from adacost_bench.learners.auto import AutoClassifier
from adacost_bench.learners.constant import ConstantFlag
from adacost_bench.learners.freezing import scorer_of
from adacost_bench.learners.minimum_risk import MinimumRiskClassifier
from adacost_bench.model_file.embedded import inside
from adacost_bench.model_file.format_1.conversions import blended, input_of
from adacost_bench.scorers.links import Linked


class Preparation(preparation.Preparation):
    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__init__(*input_of(state["columns"], state["transformer"]))


class Blend(SimpleNamespace):
    pass


class Member(SimpleNamespace):
    pass


@dataclass(frozen=True, eq=False)
class _ZeroOrOne(Linked):
    """The probability that `auto` gave where it had chosen AdaCost or a constant answer."""

    def link(self, scores: Floats) -> Floats:
        return (scores > 0).astype(np.float64)


def upgrade(part: Any, seen: set[int]) -> None:
    """The innermost first, since an estimator's scorer is made of its learner's."""
    if id(part) in seen:
        return
    seen.add(id(part))
    for inner in inside(part):
        upgrade(inner, seen)
    if isinstance(part, MinimumRiskClassifier) and "sigmoid_" in vars(part):
        part.scorer_ = part._calibrated()
    elif isinstance(part, AutoClassifier):
        _upgrade_auto(part)


def _upgrade_auto(auto: Any) -> None:
    auto.effort = "default"
    match chosen := vars(auto).get("chosen_"):
        case None:  # It is an unfitted template.
            pass
        case Blend():
            auto.columns_ = next(iter(chosen.members.values())).preparation.columns
            auto.chosen_, auto.shares_ = blended(chosen, scorer_of), chosen.shares
        case ConstantFlag():
            auto.columns_, auto.shares_ = _Unread(), {}
            auto.chosen_ = _ZeroOrOne(chosen.scorer())
        case _:
            auto.columns_, auto.shares_ = chosen.input_.columns, {}
            auto.chosen_ = _ZeroOrOne(chosen.scorer())


class _Unread:
    """In place of the `Columns` that a constant answer did not keep."""

    def encode(self, frame: Any) -> Floats:
        return np.empty((len(frame), 0))
