"""The candidates of `auto`, tried on inner splits of one training table."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import expit
from sklearn.base import BaseEstimator
from sklearn.model_selection import TimeSeriesSplit

from adacost_bench.base.arrays import BoolArray, Floats
from adacost_bench.costs import Costs
from adacost_bench.learners import standard
from adacost_bench.learners.auto.blend import Blend, Member, best_shares
from adacost_bench.learners.boosting import AdaBoostClassifier, AdaCostClassifier
from adacost_bench.learners.calibration import (
    Folds,
    Sigmoid,
    held_out_rows,
    held_out_scores,
    stratified_folds,
)
from adacost_bench.learners.componentwise import ComponentwiseClassifier
from adacost_bench.learners.constant import ConstantFlag
from adacost_bench.learners.preparation import Preparation, seeded

FOLDS = 4
ENOUGH_HELD_OUT = 750  # Rows of the rarer class. More would cost time and change little.

Choice = Blend | AdaCostClassifier | ConstantFlag


def candidates(rounds: int) -> dict[str, BaseEstimator]:
    """The learners that are calibrated and blended."""
    return {
        "logistic": standard.logistic(),
        "hist-gradient-boosting": standard.hist_gradient_boosting(),
        "random-forest": standard.random_forest(),
        "adaboost": AdaBoostClassifier(n_estimators=rounds),
        "cwb": ComponentwiseClassifier(200, 0.2, numeric="spline", step="newton"),
    }


def inner_folds(positive: BoolArray, dates: ArrayLike | None, seed: int) -> Folds:
    """In time order where dates allow it, the latest first, and no more of them than needed."""
    folds: Folds = []
    if dates is not None and len(positive) >= 2 * FOLDS:
        # Only the later half is held out: a fit on less would flatter the simplest learners.
        splitter = TimeSeriesSplit(FOLDS, test_size=len(positive) // (2 * FOLDS))
        order = np.argsort(np.asarray(dates), kind="stable")
        in_time = [(order[fit], order[held]) for fit, held in splitter.split(order)]
        folds = [fold for fold in in_time[::-1] if _rarer(positive[fold[0]])]
    if not _rarer(positive[held_out_rows(folds)]):
        folds = stratified_folds(positive, FOLDS, seed)
    while _rarer(positive[held_out_rows(folds[:-1])]) >= ENOUGH_HELD_OUT:
        folds.pop()
    return folds


def _rarer(positive: BoolArray) -> int:
    return int(min(positive.sum(), (~positive).sum()))


class CandidateSearch:
    """The learners are fitted once. Only the blend's shares and AdaCost depend on the costs."""

    def __init__(
        self,
        frame: pd.DataFrame,
        positive: BoolArray,
        dates: ArrayLike | None,
        rounds: int,
        seed: int,
    ) -> None:
        self.frame, self.positive, self.rounds, self.seed = frame, positive, rounds, seed
        self.folds = inner_folds(positive, dates, seed)
        # A class of one row cannot be split. That leaves the constants, which any rows can judge.
        self.judged = held_out_rows(self.folds) if self.folds else np.arange(len(positive))
        self.learners = candidates(rounds) if self.folds else {}
        self.preparations: dict[str, Preparation] = {}
        self.sigmoids: dict[str, Sigmoid] = {}
        self.log_odds: dict[str, Floats] = {}
        self.members: dict[str, Member] = {}
        for name, learner in self.learners.items():
            self.preparations[name] = Preparation.learn(learner, frame)
            rows = self.preparations[name].apply(frame)
            scores = held_out_scores(learner, rows, positive, self.folds, seed)
            self.sigmoids[name] = Sigmoid.fit(scores, positive[self.judged])
            self.log_odds[name] = self.sigmoids[name].log_odds(scores)

    def losses(self, costs: Costs) -> dict[str, Floats]:
        """What each candidate loses on each held-out row."""
        inner, truth = costs[self.judged], self.positive[self.judged]
        flags = {"flag-none": np.zeros_like(truth), "flag-all": np.ones_like(truth)}
        flags |= {name: inner.cheaper_to_flag(expit(z)) for name, z in self.log_odds.items()}
        if self.folds:
            shares, sigmoid = self._mix(costs)
            mixed = sum(share * self.log_odds[name] for name, share in shares.items())
            flags["blend"] = inner.cheaper_to_flag(sigmoid.probability(np.asarray(mixed)))
        factors = costs.training_factors(self.positive)
        if self.folds and all(factors[fit].any() for fit, _ in self.folds):
            models = ((self._adacost(factors, fit), held) for fit, held in self.folds)
            flags["adacost"] = np.concatenate([m.predict(self.frame.take(i)) for m, i in models])
        return {name: inner.losses(truth, inner.allow(flagged)) for name, flagged in flags.items()}

    def winner(self, name: str, costs: Costs) -> tuple[Choice, str]:
        """A candidate fitted on all rows, and its description."""
        if name.startswith("flag-"):
            return ConstantFlag(name == "flag-all").fit(self.frame), name
        if name == "adacost":
            factors = costs.training_factors(self.positive)
            return self._adacost(factors, np.arange(len(factors))), name
        if name != "blend":
            return Blend({name: self._member(name)}, {name: 1.0}, Sigmoid()), f"min-risk ({name})"
        shares, sigmoid = self._mix(costs)
        blend = Blend({name: self._member(name) for name in shares}, shares, sigmoid)
        return blend, f"a blend led by {max(shares, key=shares.__getitem__)}"

    def _mix(self, costs: Costs) -> tuple[dict[str, float], Sigmoid]:
        """The blend that best suits the rows where the decision depends on the probability."""
        inner, truth = costs[self.judged], self.positive[self.judged]
        never, surely = (inner.cheaper_to_flag(np.full(len(truth), p)) for p in (0.0, 1.0))
        at_stake = never != surely
        if not _rarer(truth[at_stake]):
            at_stake[:] = True
        log_odds = np.column_stack(list(self.log_odds.values()))[at_stake]
        shares = best_shares(log_odds, truth[at_stake])
        sigmoid = Sigmoid.fit(log_odds @ shares, truth[at_stake])
        return dict(zip(self.log_odds, shares.tolist(), strict=True)), sigmoid

    def _member(self, name: str) -> Member:
        if name not in self.members:
            preparation, model = self.preparations[name], seeded(self.learners[name], self.seed)
            model.fit(preparation.apply(self.frame), self.positive)
            self.members[name] = Member(preparation, model, self.sigmoids[name])
        return self.members[name]

    def _adacost(self, factors: Floats, rows: np.ndarray) -> AdaCostClassifier:
        model = AdaCostClassifier(n_estimators=self.rounds, random_state=self.seed)
        return model.fit(self.frame.take(rows), self.positive[rows], cost=factors[rows])
