"""The model that loses the least money on inner splits of the training rows."""

from collections.abc import Callable, Iterable, Iterator
from copy import copy
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_consistent_length, check_random_state

from adacost_bench.base.arrays import Floats
from adacost_bench.costs import Costs, CostTable
from adacost_bench.learners.arguments import check_choices
from adacost_bench.learners.auto.efforts import EFFORTS
from adacost_bench.learners.auto.many_classes import ManyClassSearch
from adacost_bench.learners.auto.members import members
from adacost_bench.learners.auto.sample import TrainingSample
from adacost_bench.learners.auto.search import CandidateSearch
from adacost_bench.learners.estimator import FitFacts, check_index
from adacost_bench.learners.many_classes import ProbabilityClassifier, cost_table
from adacost_bench.learners.rules import next_seed
from adacost_bench.learners.targets import positives, row_weights
from adacost_bench.scorers.base import Scorer
from adacost_bench.tables.features import Features

Progress = Callable[[str], None]


class AutoClassifier(ProbabilityClassifier):
    """Blends several calibrated learners, unless one of them clearly loses less money alone.

    All are tried on inner splits of the training rows. Of more than two classes, each is learned
    against the rest, and the blend is always chosen.

    Parameters
    ----------
    n_estimators : The rounds of boosted RIPPER, a member at the thorough effort.
    pos_label : The label that `Costs` call positive; needed unless the labels are 0/1, -1/1
        or booleans.
    random_state : Seeds the inner splits and every learner.
    effort : "quick", "default" or "thorough".

    Attributes
    ----------
    choice_ : What was chosen, in words.
    chosen_ : The chosen model, as a scorer of the probability of a positive, or of each class.
    trials_ : The loss of each candidate on the inner splits.
    shares_ : Each member's share of the chosen model.

    >>> from adacost_bench import Costs
    >>> X = [[0]] * 50 + [[1]] * 50
    >>> y = [0] * 85 + [1] * 15  # Where x is 1, three rows in ten are positive.
    >>> model = AutoClassifier(effort="quick").fit(X, y, costs=Costs(fn=20, fp=5))
    >>> model.predict([[1], [1]], costs=Costs(fn=[1, 50], fp=5)).tolist()
    [0, 1]
    """

    __metadata_request__fit: ClassVar = {"costs": True}

    def __init__(
        self,
        n_estimators: int = 50,
        pos_label: Any = None,
        random_state: Any = 0,
        effort: str = "default",
    ) -> None:
        self.n_estimators = n_estimators
        self.pos_label = pos_label
        self.random_state = random_state
        self.effort = effort

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        costs: Any = None,
        dates: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        label_delay: Any = None,
        progress: Progress | None = None,
        *,
        classes: ArrayLike | None = None,
    ) -> Self:
        """`costs` may have any form that `predict` takes. Without them, errors are counted.

        `sample_weight` is how many real rows each row stands for. `dates`, `groups` and
        `label_delay` shape the inner splits. `progress` is called with a few words at each step.
        `classes` lists all labels, where y may lack some.
        """
        about_rows = dates, sample_weight, groups, label_delay
        next(self.fit_each(X, y, [costs], *about_rows, progress, classes=classes))
        return self

    def fit_each(
        self,
        X: Any,
        y: ArrayLike,
        settings: Iterable[Any],
        dates: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        label_delay: Any = None,
        progress: Progress | None = None,
        *,
        classes: ArrayLike | None = None,
    ) -> Iterator[Self]:
        """As `fit` for each of several costs, sharing the work that does not depend on them."""
        check_choices(self, effort=EFFORTS)
        effort, frame = EFFORTS[self.effort], self._frame(X, fitting=True)
        target: np.ndarray = self._learn_indices(y, len(frame), classes)
        check_consistent_length(frame, dates, groups)
        check_index(X, sample_weight=sample_weight, dates=dates, groups=groups)
        settings = list(settings)
        if self.by_class_:
            effort = effort.for_many_classes()
        else:
            self.positive_ = self._index_of_positive(settings)
            target = target == self.positive_
        tables = [self._cost_table(costs) for costs in settings]
        for table in tables:
            check_index(X, costs=table)
            table.factors(target)  # Refuses costs of the wrong length before any work is done.
        weights = row_weights(sample_weight, len(frame))
        seed = next_seed(check_random_state(self.random_state))
        sample = TrainingSample.draw(
            frame, target, weights, effort, seed, dates, groups, label_delay
        )
        tried, tell = members(sample, effort, self.n_estimators), progress or (lambda step: None)
        search = (
            ManyClassSearch(sample, tried, tell, len(self.classes_))
            if self.by_class_
            else CandidateSearch(sample, tried, tell)
        )
        self.columns_ = sample.features.columns
        for table in tables:
            self.chosen_, facts = search.choose(table)
            self.choice_, self.trials_, self.shares_ = facts.choice, facts.trials, facts.shares
            yield copy(self)

    def scorer(self) -> Scorer:
        return self.chosen_

    def facts(self) -> FitFacts:
        return FitFacts(choice=self.choice_, trials=self.trials_, shares=self.shares_)

    def predict_proba(self, X: Any) -> Floats:
        frame = self._frame(X)
        scores = self.chosen_.scores(Features(self.columns_, self.columns_.encode(frame)))
        return self._probabilities(scores if self.by_class_ or self.positive_ else 1 - scores)

    def _index_of_positive(self, settings: list[Any]) -> int:
        """Only `Costs` tell the classes apart. Any other form is in the order of the classes."""
        if len(self.classes_) == 2 and not any(isinstance(costs, Costs) for costs in settings):
            return 1
        return int(not positives(self.classes_, self.pos_label)[0])

    def _cost_table(self, costs: Any) -> CostTable:
        if self.by_class_:
            errors = 1 - np.eye(len(self.classes_))
            return cost_table(errors if costs is None else costs, self.classes_)[0]
        if costs is None or (len(self.classes_) == 1 and not isinstance(costs, CostTable)):
            return Costs(fn=1, fp=1)
        return costs if isinstance(costs, CostTable) else cost_table(costs, self.classes_)[0]
