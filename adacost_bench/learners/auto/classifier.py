"""The model that loses the least money on inner splits of the training rows."""

from collections.abc import Callable, Iterable, Iterator
from copy import copy
from typing import Any, ClassVar, Self

from numpy.typing import ArrayLike
from sklearn.utils import check_consistent_length, check_random_state

from adacost_bench.base.arrays import Floats
from adacost_bench.costs import Costs
from adacost_bench.learners.arguments import check_choices
from adacost_bench.learners.auto.efforts import EFFORTS
from adacost_bench.learners.auto.members import members
from adacost_bench.learners.auto.sample import TrainingSample
from adacost_bench.learners.auto.search import CandidateSearch
from adacost_bench.learners.estimator import check_index
from adacost_bench.learners.facts import FitFacts
from adacost_bench.learners.rules import next_seed
from adacost_bench.learners.targets import DecidesByCosts, positives, row_weights
from adacost_bench.scorers.base import Scorer
from adacost_bench.tables.features import Features

Progress = Callable[[str], None]


class AutoClassifier(DecidesByCosts):
    """Blends several calibrated learners, unless one of them clearly loses less money alone.

    All are tried on inner splits of the training rows.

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
    chosen_ : The chosen model, as a scorer of the probability of a positive.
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
        costs: Costs | None = None,
        dates: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        label_delay: Any = None,
        progress: Progress | None = None,
    ) -> Self:
        """Without `costs`, errors are counted.

        `sample_weight` is how many real rows each row stands for. `dates`, `groups` and
        `label_delay` shape the inner splits. `progress` is called with a few words at each step.
        """
        next(self.fit_each(X, y, [costs], dates, sample_weight, groups, label_delay, progress))
        return self

    def fit_each(
        self,
        X: Any,
        y: ArrayLike,
        settings: Iterable[Costs | None],
        dates: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        label_delay: Any = None,
        progress: Progress | None = None,
    ) -> Iterator[Self]:
        """As `fit` for each of several costs, sharing the work that does not depend on them."""
        check_choices(self, effort=EFFORTS)
        effort, settings, frame = EFFORTS[self.effort], list(settings), self._frame(X, fitting=True)
        is_class_1 = self._learn_classes(y, len(frame))
        check_consistent_length(frame, dates, groups)
        # Only costs tell the classes apart: counted errors are the same either way round.
        counts_errors = is_class_1.any() and not any(settings)
        is_positive = positives(
            self.classes_, self.classes_[1] if counts_errors else self.pos_label
        )
        self.positive_ = int(not is_positive[0])
        positive = is_class_1 == self.positive_
        for given in filter(None, settings):
            check_index(X, costs=given)
            given.factors(positive)  # Refuses costs of the wrong length before any work is done.
        check_index(X, sample_weight=sample_weight, dates=dates, groups=groups)
        weights = row_weights(sample_weight, len(frame))
        seed = next_seed(check_random_state(self.random_state))
        sample = TrainingSample.draw(
            frame, positive, weights, effort, seed, dates, groups, label_delay
        )
        tried = members(sample, effort, self.n_estimators)
        search = CandidateSearch(sample, tried, progress or (lambda step: None))
        self.columns_ = sample.features.columns
        for costs in settings:
            self.chosen_, facts = search.choose(costs or Costs(fn=1, fp=1))
            self.choice_, self.trials_, self.shares_ = facts.choice, facts.trials, facts.shares
            yield copy(self)

    def scorer(self) -> Scorer:
        return self.chosen_

    def facts(self) -> FitFacts:
        return FitFacts(choice=self.choice_, trials=self.trials_, shares=self.shares_)

    def predict_proba(self, X: Any) -> Floats:
        frame = self._frame(X)
        positive = self.chosen_.scores(Features(self.columns_, self.columns_.encode(frame)))
        return self._probabilities(positive if self.positive_ else 1 - positive)
