"""The paper's §2.5: AdaBoost.MH and AdaBoost.MR with a cost adjustment function.

A round's hypothesis gives a vote h(x, l) to every cell (row, label). The two boosters differ only
in their examples, whose margins are sums of such votes.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self, cast

import numpy as np
from scipy.sparse import csr_array, diags_array
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags, check_random_state

from adacost_bench.base.arrays import BoolArray, Floats, Indices
from adacost_bench.base.errors import InputError
from adacost_bench.learners.boosting.base import BoosterWithBeta
from adacost_bench.learners.boosting.loop import Hypothesis
from adacost_bench.learners.boosting.weak import MIN_WEIGHT, WeakInput
from adacost_bench.learners.estimator import FitFacts, check_index
from adacost_bench.learners.label_costs import Labels, label_costs, pair_costs
from adacost_bench.learners.preparation import take
from adacost_bench.learners.rules import next_seed
from adacost_bench.learners.targets import row_weights as checked_weights
from adacost_bench.scorers.base import Scorer
from adacost_bench.scorers.by_class import ByClass
from adacost_bench.scorers.constant import Constant
from adacost_bench.scorers.votes import WeightedVote, last


@dataclass(frozen=True, eq=False)
class Pairs:
    """The examples that a booster weighs."""

    margins: csr_array  # Examples by cells: times the votes, it gives the margins.
    row: Indices
    cost: Floats
    share: Floats  # How much each counts, costs apart.

    def weighted(self, row_weights: Floats) -> "Pairs":
        """Without those of no cost or no weight."""
        share = self.share * row_weights[self.row]
        kept = np.flatnonzero((self.cost > 0) & (share > 0))
        if not len(kept):
            raise InputError(
                "No mistake on these labels costs anything, so there is nothing to learn.",
                "Give a cost above zero to a mistake that can happen.",
            )
        return Pairs(self.margins[kept], self.row[kept], self.cost[kept], share[kept])


@dataclass(frozen=True, eq=False)
class LabelHypotheses:
    """One for each label, or None for a label on which no mistake costs anything."""

    each: tuple[Hypothesis | None, ...]

    def votes(self, rows: Any) -> Floats:
        silent = np.zeros(len(rows))
        return np.column_stack([silent if h is None else h.votes(rows) for h in self.each])


class LabelTrainer:
    """Trains the weak learner once for each label, on the rows whose cell is `used`."""

    def __init__(
        self, learner: Any, source: WeakInput, rows: Any, has: BoolArray, used: BoolArray
    ) -> None:
        self.used = used
        self.trainers = {}
        for label in np.flatnonzero(used.any(axis=0)):
            own = np.flatnonzero(used[:, label])
            part = rows if len(own) == len(used) else take(rows, own)
            self.trainers[label] = source.trainer(learner, part, has[own, label], np.arange(2))

    def train(self, weights: Floats, seed: int) -> tuple[LabelHypotheses, Floats]:
        votes = np.zeros(self.used.shape)
        each: list[Hypothesis | None] = [None] * self.used.shape[1]
        # All labels get one seed, so that their order changes nothing.
        for label, trainer in self.trainers.items():
            cells = self.used[:, label], label
            each[label], votes[cells] = trainer.train(weights[cells].clip(MIN_WEIGHT), seed)
        return LabelHypotheses(tuple(each)), votes


class LabelBooster(ClassifierMixin, BoosterWithBeta):
    """Fitting and voting for many classes or labels. A subclass chooses the examples."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags

    def fit(
        self, X: Any, y: Any, cost: Any = None, *, row_weights: Any = None, classes: Any = None
    ) -> Self:
        """`y` is one label a row, or an indicator matrix. Examples of cost 0 are left out.

        `row_weights` says how many real rows each row stands for, and β does not see it.
        `classes` lists all labels, where y may lack some.
        """
        frame = self._frame(X, fitting=True)
        labels = Labels.of(y, len(frame), classes)
        check_index(X, cost=cost, row_weights=row_weights)
        stands_for = checked_weights(row_weights, len(frame), "row_weights")
        pairs = self._pairs(labels, cost).weighted(stands_for)
        spread = abs(pairs.margins).T  # From the examples' weights to the cells'.
        stakes = (spread @ pairs.cost).reshape(labels.has.shape)
        kept = stakes.any(axis=1)
        self.input_, rows = WeakInput.learn(self.estimator, frame[kept])
        trainer = LabelTrainer(
            self.estimator, self.input_, rows, labels.has[kept], stakes[kept] > 0
        )
        random, votes = check_random_state(self.random_state), np.zeros(stakes.shape)

        def learn(D: Floats) -> tuple[Hypothesis, Floats]:
            weights = (spread @ D).reshape(stakes.shape)[kept]
            hypothesis, votes[kept] = trainer.train(weights, next_seed(random))
            return hypothesis, pairs.margins @ votes.ravel()

        # AdaCost's update does not ask which class an example is in.
        self._boost(learn, pairs.cost, np.zeros(len(pairs.cost), bool), pairs.share)
        self.classes_, self.indicator_dtype_ = labels.classes, labels.indicator_dtype
        # A tie goes to the class of the greatest total cost, and then to the first one seen.
        at_stake = (stakes * labels.has).sum(axis=0)
        self.tie_order_ = np.lexsort((labels.has[kept].argmax(axis=0), -at_stake))
        self.by_class_ = classes is not None or len(self.classes_) > 2 or labels.multilabel
        return self

    def scorer(self) -> Scorer:
        """The votes f(x, l). Of two classes only the second's are needed."""
        by_class = ByClass(tuple(map(self._vote, range(len(self.classes_)))))
        if len(self.classes_) == 1 and not self.by_class_:
            return Constant(1.0 if self.classes_[0] else -1.0)
        return by_class if self.by_class_ else by_class.of_class(1)

    def facts(self) -> FitFacts:
        """The bound is on the cost of the pairs, and not of the rows, so it is left out."""
        return FitFacts(skipped_rounds=int((self.alphas_ == 0).sum()))

    def _vote(self, label: int) -> Scorer:
        ensemble = self.ensemble_
        own = (cast(LabelHypotheses, each_round).each[label] for each_round in ensemble.hypotheses)
        members = tuple(Constant(0.0) if h is None else self.input_.member(h) for h in own)
        vote = WeightedVote(members, ensemble.weights, ensemble.closing_weights, tie=0.0)
        return self.input_.scorer(vote)

    def staged_decision_function(self, X: Any) -> Iterator[Floats]:
        """f(x, l) after each round, a column a label. For two classes, their difference."""
        for scores in self._staged_scores(X):
            two_classes = self.indicator_dtype_ is None and len(self.classes_) == 2
            yield scores[:, 1] - scores[:, 0] if two_classes else scores

    def decision_function(self, X: Any) -> Floats:
        return last(self.staged_decision_function(X))

    def staged_predict(self, X: Any) -> Iterator[np.ndarray]:
        return map(self._decide, self._staged_scores(X))

    def predict(self, X: Any) -> np.ndarray:
        """The label of the highest score or, after an indicator matrix, all that are above 0."""
        return self._decide(last(self._staged_scores(X)))

    def _staged_scores(self, X: Any) -> Iterator[Floats]:
        frame = self._frame(X)
        return self.ensemble_.staged_scores(self.input_.apply(frame))

    def _decide(self, scores: Floats) -> np.ndarray:
        if self.indicator_dtype_ is not None:
            return (scores > 0).astype(self.indicator_dtype_)
        return self.classes_[self.tie_order_[scores[:, self.tie_order_].argmax(axis=1)]]

    def _pairs(self, labels: Labels, cost: Any) -> Pairs:
        raise NotImplementedError


class AdaCostMHClassifier(LabelBooster):
    """AdaCost on (row, label) pairs. With no costs, or equal ones, it is AdaBoost.MH.

    The `cost` of `fit` is {label: factor}, a matrix [true class, predicted class], or an array by
    [row] or [row, label]. The parameters are those of `AdaCostClassifier`.

    >>> X, y = np.arange(90).reshape(-1, 1), np.repeat(["low", "middle", "high"], 30)
    >>> model = AdaCostMHClassifier(n_estimators=5, random_state=0)
    >>> model.fit(X, y, cost={"low": 1, "middle": 1, "high": 5}).predict([[45], [80]]).tolist()
    ['middle', 'high']
    """

    def _pairs(self, labels: Labels, cost: Any) -> Pairs:
        return _cells(labels, cost)


class AdaCostMRClassifier(LabelBooster):
    """AdaCost on pairs of a right and a wrong label. With equal costs it is AdaBoost.MR.

    The `cost` of `fit` is {label: factor}, a matrix [true class, predicted class], or an array by
    [row], [row, wrong label] or [row, right label, wrong label]. The parameters are those of
    `AdaCostClassifier`.

    >>> X, y = np.arange(90).reshape(-1, 1), np.repeat([0, 1, 2], 30)
    >>> matrix = [[0, 1, 1], [2, 0, 1], [9, 4, 0]]
    >>> AdaCostMRClassifier(n_estimators=5, random_state=0).fit(X, y, matrix).predict([[80]])
    array([2])
    """

    def _pairs(self, labels: Labels, cost: Any) -> Pairs:
        if len(labels.classes) == 1:  # There is nothing to rank, and only one answer.
            return _cells(labels, None)
        return _crucial_pairs(labels, cost)


def _cells(labels: Labels, cost: Any) -> Pairs:
    """The margin is Y[l] h(x, l), where Y[l] is +1 if the row has the label and −1 if not."""
    signs = np.where(labels.has, 1.0, -1.0).ravel()
    costs = label_costs(cost, labels).ravel()
    row = np.arange(len(signs)) // len(labels.classes)
    return Pairs(diags_array(signs, format="csr"), row, costs, np.ones(len(signs)))


def _crucial_pairs(labels: Labels, cost: Any) -> Pairs:
    """The margin is ½ (h(x, right) − h(x, wrong))."""
    has, classes = labels.has, len(labels.classes)
    row, right = np.nonzero(has)
    cell, wrong = np.nonzero(~has[row])
    row, right = row[cell], right[cell]
    cells = np.concatenate([row * classes + right, row * classes + wrong])
    examples, halves = np.tile(np.arange(len(row)), 2), np.repeat([0.5, -0.5], len(row))
    margins = csr_array((halves, (examples, cells)), shape=(len(row), has.size))
    # Each row counts the same, however many pairs it has. With one label a row, a pair counts 1.
    share = (classes - 1) / np.bincount(row)[row]
    return Pairs(margins, row, pair_costs(cost, labels)[row, right, wrong], share)
