"""`auto` on many classes: each member learns each class against the rest."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from adacost_bench.base.arrays import Floats
from adacost_bench.base.portable import softplus
from adacost_bench.costs import CostTable
from adacost_bench.learners.auto.blend import Blend
from adacost_bench.learners.auto.members import Member
from adacost_bench.learners.auto.sample import TrainingSample
from adacost_bench.learners.auto.search import BASE_RATE, TOO_FEW_ROWS, Choice, in_words
from adacost_bench.learners.estimator import FitFacts
from adacost_bench.learners.inner_folds import Trial, rarer_count
from adacost_bench.learners.many_classes import Temperature, base_rates, class_trial, folds_with
from adacost_bench.learners.targets import scale_free
from adacost_bench.scorers.base import Scorer
from adacost_bench.scorers.by_class import ByClass
from adacost_bench.scorers.calibrated import Calibrated


class ManyClassSearch:
    """One blend serves all classes, since a small class has too few rows to choose its own.

    It also serves all costs. They only price the candidates, for the user to compare.
    """

    def __init__(
        self,
        sample: TrainingSample,
        members: Mapping[str, Member],
        progress: Callable[[str], None],
        classes: int,
    ) -> None:
        self.sample, self.progress, self.classes = sample, progress, classes
        self.y = sample.y[sample.held_out]
        self.probabilities: dict[str, Floats] = {}  # Each candidate's, on the held-out rows.
        if rarer_count(self.y):
            self.scorer, self.facts = self._blended(members)
        else:
            if rarer_count(sample.y):
                warnings.warn(TOO_FEW_ROWS, stacklevel=2)
            self.scorer = base_rates(sample.y, classes, sample.weights)
            self.facts = FitFacts(choice=BASE_RATE)

    def choose(self, costs: CostTable) -> Choice:
        held_out = self.sample.held_out
        costs, stands_for = costs[self.sample.rows[held_out]], self.sample.weights[held_out]
        trials = {
            name: float((stands_for * costs.losses(self.y, costs.least_expected(chances))).sum())
            for name, chances in self.probabilities.items()
        }
        return Choice(self.scorer, replace(self.facts, trials=trials))

    def _blended(self, members: Mapping[str, Member]) -> tuple[Scorer, FitFacts]:
        sample = self.sample
        trials = [self._trials(members, index) for index in range(self.classes)]
        log_odds = {
            name: np.column_stack([own[name].held_out_scores for own in trials]) for name in members
        }
        for name, scores in log_odds.items():
            self._calibrate(name, scores)
        # To the blend, each pair of a row and a class is one example of two classes.
        blend = Blend.fit(
            {name: scores.ravel() for name, scores in log_odds.items()},
            (self.y[:, None] == np.arange(self.classes)).ravel(),
            sample.fit_weights[sample.held_out].repeat(self.classes),
        )
        temperature = self._calibrate("blend", blend.log_odds(log_odds))
        temperature.warn_if_flat()
        self.progress("fitting the blend on all rows")
        slopes = tuple(blend.sigmoid.slope * share for share in blend.shares.values())
        fitted = (tuple(own[name].fit_on_all_rows() for name in blend.shares) for own in trials)
        by_class = ByClass(
            tuple(Calibrated(own, slopes, blend.sigmoid.intercept) for own in fitted)
        )
        return temperature.scorer(by_class), FitFacts(choice=in_words(blend), shares=blend.shares)

    def _trials(self, members: Mapping[str, Member], index: int) -> dict[str, Trial]:
        self.progress(f"trying class {index + 1} of {self.classes}")
        sample, positive = self.sample, self.sample.y == index
        own = replace(sample, y=positive, folds=folds_with(positive, sample.folds))
        trials = {
            name: class_trial(partial(member, own), positive, sample.fit_weights, sample.folds)
            for name, member in members.items()
        }
        own.forget_folds()
        return trials

    def _calibrate(self, candidate: str, log_odds: Floats) -> Temperature:
        """Also records the candidate's probabilities."""
        weights = scale_free(self.sample.weights, self.sample.y)[self.sample.held_out]
        log_probabilities = -softplus(-log_odds)
        temperature = Temperature.fit(log_probabilities, self.y, weights)
        self.probabilities[candidate] = temperature.probabilities(log_probabilities)
        return temperature
