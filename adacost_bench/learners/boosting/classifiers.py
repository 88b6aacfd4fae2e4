"""The boosters for two classes, as scikit-learn estimators."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from adacost_bench.base.arrays import Floats
from adacost_bench.base.errors import InputError
from adacost_bench.costs import Costs
from adacost_bench.learners.boosting.base import BoosterWithBeta, BoostingEstimator
from adacost_bench.learners.boosting.loop import Hypothesis
from adacost_bench.learners.boosting.updates import AdaBoost
from adacost_bench.learners.boosting.weak import WeakInput
from adacost_bench.learners.estimator import FitFacts, check_index
from adacost_bench.learners.rules import next_seed, saw_only_positives
from adacost_bench.learners.targets import BinaryClassifier, DecidesByCosts, cost_factors
from adacost_bench.learners.targets import row_weights as checked_weights
from adacost_bench.scorers.base import Scorer
from adacost_bench.scorers.votes import VoteShare, WeightedVote, last

Cost = ArrayLike | Mapping[Any, float] | Costs | None


class BinaryBooster(BinaryClassifier, BoostingEstimator):
    """Fitting and voting for two classes. A subclass chooses the update."""

    _vote: ClassVar[type[WeightedVote]] = WeightedVote
    __metadata_request__fit: ClassVar = {"cost": "costs"}

    def fit(
        self, X: Any, y: ArrayLike, cost: Cost = None, row_weights: ArrayLike | None = None
    ) -> Self:
        """`cost` is one factor for each row, {label: factor} or `Costs`.

        `row_weights` says how many real rows each row stands for, and β does not see it. Rows of
        cost or weight 0 are left out.
        """
        frame = self._frame(X, fitting=True)
        is_class_1 = self._learn_classes(y, len(frame))
        check_index(X, cost=cost, row_weights=row_weights)
        factors = cost_factors(cost, self._labels(is_class_1), self.get_params().get("pos_label"))
        shares = checked_weights(row_weights, len(frame), "row_weights")
        if not (kept := (factors > 0) & (shares > 0)).all():
            if not kept.any():
                raise InputError(
                    "Every row has a cost or a weight of 0.", "At least one row needs both above 0."
                )
            frame, is_class_1 = frame[kept], is_class_1[kept]
            factors, shares = factors[kept], shares[kept]
        self.input_, rows = WeakInput.learn(self.estimator, frame)
        trainer = self.input_.trainer(self.estimator, rows, is_class_1, self.classes_)
        random, signs = check_random_state(self.random_state), np.where(is_class_1, 1.0, -1.0)

        def learn(D: Floats) -> tuple[Hypothesis, Floats]:
            hypothesis, votes = trainer.train(D, next_seed(random))
            return hypothesis, signs * votes

        self._boost(learn, factors, is_class_1, shares)
        # A tied vote goes to the class of the greater total cost, whatever its label.
        balance = (signs * factors * shares).sum()
        self.tie_ = float((np.sign(balance) or signs[0]) * np.finfo(float).tiny)
        return self

    def scorer(self) -> Scorer:
        ensemble = self.ensemble_
        members = tuple(map(self.input_.member, ensemble.hypotheses))
        vote = self._vote(members, ensemble.weights, ensemble.closing_weights, self.tie_)
        return self.input_.scorer(vote.negated() if saw_only_positives(self.classes_) else vote)

    def facts(self) -> FitFacts:
        skipped = int((self.alphas_ == 0).sum())
        return FitFacts(skipped, self.training_costs_.tolist(), self.bounds_.tolist())

    def staged_decision_function(self, X: Any) -> Iterator[Floats]:
        """f(x) = Σ α h(x) after each round; above 0 for `classes_[1]`."""
        return self._stages(X)

    def decision_function(self, X: Any) -> Floats:
        return last(self.staged_decision_function(X))

    def staged_predict(self, X: Any) -> Iterator[np.ndarray]:
        return (self._labels(scores > 0) for scores in self.staged_decision_function(X))

    def predict(self, X: Any) -> np.ndarray:
        return self._labels(self.decision_function(X) > 0)

    def _stages(self, X: Any) -> Iterator[Floats]:
        frame = self._frame(X)
        ensemble = self.ensemble_
        votes = ensemble.votes(self.input_.apply(frame))
        return self._vote.stages(votes, ensemble.weights, ensemble.closing_weights, self.tie_)


class BoostingClassifier(BinaryBooster):
    """Boosting with any update rule, such as `AdaC2()`. The decision is the sign of the vote.

    Parameters
    ----------
    update : How the examples are reweighted. None is AdaBoost's way.
    estimator : The weak learner: any classifier, or None for `RipperClassifier`. One that takes
        no `sample_weight` is fitted on a weighted resample.
    n_estimators : The number of rounds.
    alpha : "estimate" is the paper's formula (9); "search" minimises Z, by formula (10).
    negative_alpha : "skip" gives a hypothesis with α < 0 no vote; "reverse" turns it round (§2.3).
    start : The first distribution: in proportion to the "costs", or "uniform".
    random_state : Seeds the weak learner in every round.

    >>> from adacost_bench.learners.boosting import AdaC2
    >>> X = [[0]] * 50 + [[1]] * 50
    >>> y = [0] * 85 + [1] * 15  # Where x is 1, three rows in ten are positive.
    >>> model = BoostingClassifier(AdaC2(), n_estimators=5, random_state=0)
    >>> model.fit(X, y, cost={0: 1, 1: 5}).predict([[0], [1]]).tolist()
    [0, 1]
    """

    def __init__(
        self,
        update: AdaBoost | None = None,
        estimator: Any = None,
        n_estimators: int = 50,
        alpha: str = "estimate",
        negative_alpha: str = "skip",
        start: str = "costs",
        random_state: Any = None,
    ) -> None:
        super().__init__(estimator, n_estimators, alpha, negative_alpha, start, random_state)
        self.update = update

    def _update(self) -> AdaBoost:
        if not isinstance(self.update, AdaBoost | None):
            raise InputError(
                f"update={self.update!r} is not an update rule.",
                "Give an object such as AdaC2(). The weak learner goes in estimator=.",
            )
        return self.update or AdaBoost()


class AdaCostClassifier(BoosterWithBeta, BinaryBooster):
    """AdaCost (Fan, Stolfo, Zhang and Chan, 1999). With no costs, or equal ones, it is AdaBoost.

    `beta(sign, c)` replaces the paper's cost adjustment function. It gets arrays: +1 where the
    hypothesis is right and −1 where it is wrong, and the costs divided by the largest. The other
    parameters are those of `BoostingClassifier`.

    >>> X = [[0]] * 50 + [[1]] * 50
    >>> y = [0] * 85 + [1] * 15  # Where x is 1, three rows in ten are positive.
    >>> model = AdaCostClassifier(n_estimators=5, random_state=0).fit(X, y, cost={0: 1, 1: 5})
    >>> model.predict([[0], [1]]).tolist()
    [0, 1]
    """


class AdaBoostClassifier(BinaryBooster):
    """Confidence-rated AdaBoost. The costs only set the first distribution.

    The parameters are those of `BoostingClassifier`.

    >>> X, y = [[x] for x in range(100)], [int(x >= 70) for x in range(100)]
    >>> AdaBoostClassifier(n_estimators=5, random_state=0).fit(X, y).predict([[10], [90]]).tolist()
    [0, 1]
    """

    def __init__(
        self,
        estimator: Any = None,
        n_estimators: int = 50,
        alpha: str = "search",
        negative_alpha: str = "skip",
        start: str = "costs",
        random_state: Any = None,
    ) -> None:
        super().__init__(estimator, n_estimators, alpha, negative_alpha, start, random_state)


class MinimumRiskBoostingClassifier(DecidesByCosts, BoostingClassifier):
    """A booster that reads its vote shares as probabilities, and decides by expected cost.

    With the defaults it is Ting and Zheng's first approach, and with `CSB2()` Ting's CSB2.
    `pos_label` is the label that `Costs` call positive. The other parameters are those of
    `BoostingClassifier`.

    >>> from adacost_bench import Costs
    >>> X, y = [[x] for x in range(100)], [int(x >= 70) for x in range(100)]
    >>> model = MinimumRiskBoostingClassifier(n_estimators=5, random_state=0).fit(X, y)
    >>> model.predict([[90], [90]], costs=Costs(fn=[2, 50], fp=5, tp=5)).tolist()
    [0, 1]
    """

    _vote = VoteShare

    def __init__(
        self,
        update: AdaBoost | None = None,
        estimator: Any = None,
        n_estimators: int = 50,
        alpha: str = "search",
        negative_alpha: str = "skip",
        start: str = "uniform",
        pos_label: Any = None,
        random_state: Any = None,
    ) -> None:
        super().__init__(
            update, estimator, n_estimators, alpha, negative_alpha, start, random_state
        )
        self.pos_label = pos_label

    def facts(self) -> FitFacts:
        """The bound is on the sign of the vote, which is not this booster's decision."""
        return FitFacts(super().facts().skipped_rounds)

    def predict_proba(self, X: Any) -> Floats:
        """Each class's share of the votes. It is not calibrated."""
        return self._probabilities(last(self._stages(X)))

    def staged_decision_function(self, X: Any) -> Iterator[Floats]:
        """The second class's share of the votes less the first's, after each round."""
        return (2 * shares - 1 for shares in self._stages(X))

    def staged_predict(self, X: Any, costs: Costs | None = None) -> Iterator[np.ndarray]:
        check_index(X, costs=costs)
        for shares in self._stages(X):
            yield self._decide(self._probabilities(shares), costs)
