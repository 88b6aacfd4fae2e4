"""Costing (Zadrozny, Langford and Abe, 2003): a vote of fits on samples drawn by cost."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state, check_scalar

from adacost_bench.base.arrays import BoolArray, Floats, Indices
from adacost_bench.learners.boosting.classifiers import Cost
from adacost_bench.learners.prepared_learner import PreparedLearner
from adacost_bench.learners.ripper import RipperClassifier
from adacost_bench.learners.rules import next_seed, saw_only_positives
from adacost_bench.learners.targets import BinaryClassifier, cost_factors
from adacost_bench.scorers.base import Scorer
from adacost_bench.scorers.constant import Constant
from adacost_bench.scorers.links import Sign
from adacost_bench.scorers.votes import WeightedVote
from adacost_bench.tables.features import Features


class CostingClassifier(BinaryClassifier):
    """Each of `n_estimators` bags keeps a row with the chance of its cost over the largest cost.

    `estimator` is fitted on each bag without weights, and the bags have equal votes. None is
    `RipperClassifier`. `pos_label` is the label that `Costs` call positive.

    >>> from sklearn.dummy import DummyClassifier
    >>> X, y = np.zeros((100, 1)), np.arange(100) < 30
    >>> CostingClassifier(DummyClassifier()).fit(X, y, {True: 5, False: 1}).predict([[0]]).tolist()
    [True]
    """

    __metadata_request__fit: ClassVar = {"cost": "costs"}

    def __init__(
        self,
        estimator: Any = None,
        n_estimators: int = 10,
        pos_label: Any = None,
        random_state: Any = 0,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.pos_label = pos_label
        self.random_state = random_state

    def fit(self, X: Any, y: ArrayLike, cost: Cost = None) -> Self:
        """`cost` is one factor for each row, {label: factor} or `Costs`."""
        check_scalar(self.n_estimators, "n_estimators", (int, np.integer), min_val=1)
        frame = self._frame(X, fitting=True)
        is_class_1 = self._learn_classes(y, len(frame))
        factors = cost_factors(cost, self._labels(is_class_1), self.pos_label)
        if saw_only_positives(self.classes_):
            is_class_1 = ~is_class_1
        learner = RipperClassifier() if self.estimator is None else self.estimator
        prepared = PreparedLearner(learner, frame, is_class_1, np.ones(len(frame)), seed=0)
        random, members = check_random_state(self.random_state), []
        for _ in range(self.n_estimators):
            prepared.seed = next_seed(random)
            kept = np.flatnonzero(random.random_sample(len(frame)) < factors / factors.max())
            members.append(_voter(prepared, kept, is_class_1))
        # A tied vote goes to the class of the greater total cost, as a booster's does.
        costlier = 1 if factors[is_class_1].sum() > factors[~is_class_1].sum() else -1
        equal, tie = np.ones(len(members)), costlier * float(np.finfo(float).tiny)
        self.scorer_ = WeightedVote(tuple(members), equal, equal, tie)
        return self

    def scorer(self) -> Scorer:
        return self.scorer_

    def decision_function(self, X: Any) -> Floats:
        """The votes for `classes_[1]` less those against it."""
        features = Features.of(self._frame(X))
        return self.scorer_.scores(features)

    def predict(self, X: Any) -> np.ndarray:
        return self._labels(self.decision_function(X) > 0)


def _voter(prepared: PreparedLearner, kept: Indices, is_class_1: BoolArray) -> Scorer:
    """The costliest row is always kept, so no bag is empty."""
    if len(np.unique(is_class_1[kept])) == 1:
        return Constant(1.0 if is_class_1[kept[0]] else -1.0)
    return Sign(prepared.scorer(kept))
