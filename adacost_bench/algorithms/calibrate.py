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
from adacost_bench.base.arrays import BoolArray, Floats
from adacost_bench.learners.calibration import calibration
from adacost_bench.learners.facts import FitFacts
from adacost_bench.learners.inner_folds import rarer_count
from adacost_bench.policies import ExpectedCost
from adacost_bench.scorers.base import Scorer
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
        weights = np.ones(len(rows)) if rows.weights is None else rows.weights
        held_out, each = self._held_out_scores(estimator, training, as_raw_score)
        positive = rows.y[held_out]
        for fit, scores in zip(self.inner.fit(estimator.inner, training), each, strict=True):
            raw = as_raw_score(fit.scorer)
            if self.options.calibrate == "isotonic" and rarer_count(positive):
                scorer = Calibrated(
                    (isotonic(raw, scores, positive, weights[held_out]),), (1.0,), 0.0
                )
            else:  # It also warns where there are too few rows to calibrate on.
                sigmoid = calibration(scores, held_out, rows.y, weights)
                scorer = Calibrated((raw,), (sigmoid.slope,), sigmoid.intercept)
            # A booster's bound is on the sign of its vote, which no longer decides.
            yield Fit(
                scorer, training.within_budget(self.policy), FitFacts(choice=fit.facts.choice)
            )


def isotonic(raw: Scorer, scores: Floats, positive: BoolArray, weights: Floats) -> Isotonic:
    # No run of negatives proves a chance of 0, and at 0 no amount would be worth a flag.
    least = 0.5 / max(weights.sum(), len(weights))
    steps = IsotonicRegression(y_min=least, y_max=1 - least).fit(scores, positive, weights)
    return Isotonic(raw, steps.X_thresholds_, steps.y_thresholds_)
