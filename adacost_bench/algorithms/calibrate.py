"""`calibrate`: any algorithm is trained as usual, and its scores become probabilities."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.isotonic import IsotonicRegression

from adacost_bench.algorithms.base import Options
from adacost_bench.algorithms.training import Fit, Training
from adacost_bench.algorithms.wrapper import Wrapper
from adacost_bench.base.arrays import BoolArray, Floats, Indices
from adacost_bench.datasets.rows import Rows
from adacost_bench.learners.calibration import calibration
from adacost_bench.learners.estimator import FitFacts
from adacost_bench.learners.inner_folds import rarer_count
from adacost_bench.learners.many_classes import Temperature, base_rate
from adacost_bench.policies import ExpectedCost
from adacost_bench.scorers.base import Scorer
from adacost_bench.scorers.by_class import ByClass, normalised, unnormalised
from adacost_bench.scorers.calibrated import Calibrated
from adacost_bench.scorers.fitted import as_raw_score
from adacost_bench.scorers.isotonic import Isotonic


class CalibrateOptions(Options):
    calibrate: Literal["sigmoid", "isotonic"]


@dataclass(frozen=True)
class Calibrate(Wrapper):
    options: CalibrateOptions

    policy = ExpectedCost()

    def fit(self, estimator: BaseEstimator, training: Training) -> Iterator[Fit]:
        rows = training.rows
        held_out, each = self._held_out_scores(
            estimator,
            training,
            lambda scorer, features: unnormalised(self._raw(scorer, rows), features),
        )
        for fit, scores in zip(self.inner.fit(estimator.inner, training), each, strict=True):
            scorer = self._calibrated(self._raw(fit.scorer, rows), scores, held_out, rows)
            # A booster's bound is on the sign of its vote, which no longer decides.
            facts = FitFacts(choice=fit.facts.choice)
            yield Fit(scorer, training.within_budget(self.policy), facts)

    def _raw(self, scorer: Scorer, rows: Rows) -> Scorer:
        """What is calibrated. Isotonic regression takes many classes one by one."""
        if not rows.classes:
            return as_raw_score(scorer)
        if self.options.calibrate == "sigmoid":
            return scorer
        classes = range(len(rows.classes))
        return ByClass(tuple(as_raw_score(scorer.of_class(index)) for index in classes))

    def _calibrated(self, raw: Scorer, scores: Floats, held_out: Indices, rows: Rows) -> Scorer:
        weights = np.ones(len(rows)) if rows.weights is None else rows.weights
        y, is_isotonic = rows.y[held_out], self.options.calibrate == "isotonic"
        if rows.classes and is_isotonic:
            members = (
                _by_isotonic(raw.of_class(index), own, y == index, weights[held_out])
                if rarer_count(y == index)
                else base_rate(rows.y == index, weights)
                for index, own in enumerate(scores.T)
            )
            return normalised(ByClass(tuple(members)))
        if rows.classes:
            return Temperature.fit(scores, y, weights[held_out]).scorer(raw)
        if is_isotonic and rarer_count(y):
            return _by_isotonic(raw, scores, y, weights[held_out])
        sigmoid = calibration(scores, held_out, rows.y, weights)  # It warns of too few rows.
        return Calibrated((raw,), (sigmoid.slope,), sigmoid.intercept)


def _by_isotonic(raw: Scorer, scores: Floats, positive: BoolArray, weights: Floats) -> Scorer:
    return Calibrated((isotonic(raw, scores, positive, weights),), (1.0,), 0.0)


def isotonic(raw: Scorer, scores: Floats, positive: BoolArray, weights: Floats) -> Isotonic:
    # No run of negatives proves a chance of 0, and at 0 no amount would be worth a flag.
    floor = 0.5 / max(weights.sum(), len(weights))
    steps = IsotonicRegression(y_min=floor, y_max=1 - floor).fit(scores, positive, weights)
    return Isotonic(raw, steps.X_thresholds_, steps.y_thresholds_)
