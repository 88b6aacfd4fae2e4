"""The model that loses the least money on inner splits of the training rows."""

from collections.abc import Iterable, Iterator
from copy import copy
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_consistent_length, check_random_state

from adacost_bench.base.arrays import Floats
from adacost_bench.costs import Costs
from adacost_bench.learners.auto.blend import Blend
from adacost_bench.learners.auto.search import CandidateSearch
from adacost_bench.learners.rules import next_seed
from adacost_bench.learners.targets import DecidesByCosts

STANDARD_ERRORS = 2  # By which a candidate must beat the blend. Less is mostly luck.


class AutoClassifier(DecidesByCosts):
    """Blends five calibrated learners, unless another candidate clearly loses less money.

    The other candidates are each learner alone, AdaCost, and flagging none or all. All are tried
    on inner splits of the training rows.

    Parameters
    ----------
    n_estimators : The rounds of AdaCost and AdaBoost.
    pos_label : The label that `Costs` call positive; needed unless the labels are 0/1, -1/1
        or booleans.
    random_state : Seeds the inner splits and every learner.

    Attributes
    ----------
    choice_ : What was chosen, in words.
    chosen_ : The chosen model. Its labels are booleans, true for a positive.
    trials_ : The loss of each candidate on the inner splits.
    """

    def __init__(
        self, n_estimators: int = 50, pos_label: Any = None, random_state: Any = 0
    ) -> None:
        self.n_estimators = n_estimators
        self.pos_label = pos_label
        self.random_state = random_state

    def fit(
        self, X: Any, y: ArrayLike, costs: Costs | None = None, dates: ArrayLike | None = None
    ) -> Self:
        """With `dates`, the inner splits keep time order. Without `costs`, errors are counted."""
        self._choose(self._contest(X, y, dates, costs is not None), costs or Costs(fn=1, fp=1))
        return self

    def fit_each(
        self, X: Any, y: ArrayLike, settings: Iterable[Costs], dates: ArrayLike | None = None
    ) -> Iterator[Self]:
        """As `fit` for each of several costs, sharing the work that does not depend on them."""
        contest = self._contest(X, y, dates, by_costs=True)
        for costs in settings:
            self._choose(contest, costs)
            yield copy(self)

    def predict_proba(self, X: Any) -> Floats:
        """Calibrated, unless AdaCost or a constant answer was chosen: those give 0 or 1."""
        frame = self._frame(X)
        if isinstance(self.chosen_, Blend):
            positive = self.chosen_.probability(frame)
        else:
            positive = self.chosen_.predict(frame).astype(float)
        return self._probabilities(positive if self.positive_ else 1 - positive)

    def _contest(
        self, X: Any, y: ArrayLike, dates: ArrayLike | None, by_costs: bool
    ) -> CandidateSearch:
        frame = self._frame(X, fitting=True)
        is_class_1 = self._learn_classes(y, len(frame))
        check_consistent_length(frame, dates)
        if is_class_1.any():
            self.positive_ = self._positive_index() if by_costs else 1
        else:  # The only class is the first, whether or not it is the positive one.
            self.positive_ = int(
                self.classes_[0] != (1 if self.pos_label is None else self.pos_label)
            )
        seed = next_seed(check_random_state(self.random_state))
        return CandidateSearch(frame, is_class_1 == self.positive_, dates, self.n_estimators, seed)

    def _choose(self, contest: CandidateSearch, costs: Costs) -> None:
        losses = contest.losses(costs)
        self.trials_ = {name: float(loss.sum()) for name, loss in losses.items()}
        best = min(self.trials_, key=self.trials_.__getitem__)
        if "blend" in losses and not _clearly_less(losses[best], losses["blend"]):
            best = "blend"
        self.chosen_, self.choice_ = contest.winner(best, costs)


def _clearly_less(losses: Floats, others: Floats) -> bool:
    gains = others - losses
    return bool(gains.sum() > STANDARD_ERRORS * gains.std() * np.sqrt(len(gains)))
