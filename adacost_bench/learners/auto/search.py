"""The candidates of `auto`, judged by the money that they lose on held-out rows."""

import warnings
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from adacost_bench.base.arrays import Floats, Indices
from adacost_bench.costs import Costs, CostTable
from adacost_bench.learners.auto.blend import Blend
from adacost_bench.learners.auto.members import Member
from adacost_bench.learners.auto.sample import TrainingSample
from adacost_bench.learners.calibration import Sigmoid, log_loss
from adacost_bench.learners.estimator import FitFacts
from adacost_bench.learners.inner_folds import Trial, rarer_count
from adacost_bench.learners.targets import scale_free
from adacost_bench.scorers.base import Scorer
from adacost_bench.scorers.calibrated import Calibrated
from adacost_bench.scorers.constant import Constant

STANDARD_ERRORS = 2  # By which one member must beat the blend. Less is mostly luck.
_MIN_GAIN = 0.1  # Over the base rate, as a share of the best member's, to enter the blend.
BASE_RATE = "the same probability for every row"
TOO_FEW_ROWS = (
    "The calibration is flat: a class has too few rows or groups to hold any out, so every row gets"
    " the same probability. Train on more rows of the rarer class."
)


class Choice(NamedTuple):
    scorer: Scorer  # Of the probability of a positive, or of each class.
    facts: FitFacts


class CandidateSearch:
    """The members are tried once. Only their shares and the choice depend on the costs."""

    def __init__(
        self, sample: TrainingSample, members: Mapping[str, Member], progress: Callable[[str], None]
    ) -> None:
        self.sample, self.progress = sample, progress
        # A class of one row cannot be split. That leaves the constants, which any rows can judge.
        can_judge = rarer_count(sample.y[sample.held_out]) > 0
        self.judged = sample.held_out if can_judge else sample.everything
        self.positive = sample.y[self.judged]
        self.weights = scale_free(sample.weights, sample.y)[self.judged]
        self.trials: dict[str, Trial] = {}
        self.sigmoids: dict[str, Sigmoid] = {}
        self.log_odds: dict[str, Floats] = {}
        self.fitted: dict[str, Scorer] = {}
        for number, (name, member) in enumerate(members.items() if can_judge else (), 1):
            progress(f"trying {name} ({number} of {len(members)})")
            self.trials[name] = trial = member(sample)
            self.sigmoids[name] = Sigmoid.fit(trial.held_out_scores, self.positive, self.weights)
            self.log_odds[name] = self.sigmoids[name].log_odds(trial.held_out_scores)

    def choose(self, costs: CostTable) -> Choice:
        costs = costs[self.sample.rows[self.judged]]
        candidates = {name: Blend({name: 1.0}, Sigmoid()) for name in self.trials}
        if informative := self._informative():
            candidates["blend"] = self._blend(informative, costs)
        losses = self._losses(candidates, costs)
        trials = {name: float(loss.sum()) for name, loss in losses.items()}
        if not informative or not candidates["blend"].sigmoid.slope:
            return self._base_rate(trials)
        best = min(informative, key=trials.__getitem__)
        blend = candidates[best if _clearly_less(losses[best], losses["blend"]) else "blend"]
        facts = FitFacts(choice=in_words(blend), trials=trials, shares=blend.shares)
        return Choice(self._scorer(blend), facts)

    def _informative(self) -> list[str]:
        def loss(log_odds: Floats) -> float:
            return log_loss(log_odds, self.positive, self.weights)

        nothing = np.zeros(len(self.judged))
        base = loss(Sigmoid.fit(nothing, self.positive, self.weights).log_odds(nothing))
        gains = {name: base - loss(log_odds) for name, log_odds in self.log_odds.items()}
        min_gain = max([0.0, *(_MIN_GAIN * gain for gain in gains.values())])
        return [name for name, gain in gains.items() if gain > min_gain]

    def _blend(self, names: list[str], costs: CostTable) -> Blend:
        """The blend that best suits the rows where the decision depends on the probability."""
        never, surely = (costs.least_expected(np.full(len(self.judged), p)) for p in (0.0, 1.0))
        at_stake = never != surely
        if not rarer_count(self.positive[at_stake]):
            at_stake[:] = True
        log_odds = {name: self.log_odds[name][at_stake] for name in names}
        return Blend.fit(log_odds, self.positive[at_stake], self.weights[at_stake])

    def _losses(self, candidates: Mapping[str, Blend], costs: CostTable) -> dict[str, Floats]:
        """What each candidate, and each constant action, loses on each held-out row."""
        actions = _constant_actions(costs, len(self.judged))
        for name, blend in candidates.items():
            actions[name] = costs.least_expected(blend.probability(self.log_odds))
        stands_for = self.sample.weights[self.judged]
        return {
            name: stands_for * costs.losses(self.positive, own) for name, own in actions.items()
        }

    def _base_rate(self, trials: Mapping[str, float]) -> Choice:
        rate = float(np.average(self.sample.y, weights=self.sample.weights))
        if self.trials:
            Sigmoid(slope=0.0).warn_if_flat()
        elif 0 < rate < 1:
            warnings.warn(TOO_FEW_ROWS, stacklevel=2)
        return Choice(
            Constant(rate, is_probability=True), FitFacts(choice=BASE_RATE, trials=trials)
        )

    def _scorer(self, blend: Blend) -> Calibrated:
        """Each member's calibration, its share and the blend's calibration, as one line."""
        slopes, intercept = [], blend.sigmoid.intercept
        for name, share in blend.shares.items():
            if name not in self.fitted:
                self.progress(f"fitting {name} on all rows")
                self.fitted[name] = self.trials[name].fit_on_all_rows()
            slopes.append(blend.sigmoid.slope * share * self.sigmoids[name].slope)
            intercept += blend.sigmoid.slope * share * self.sigmoids[name].intercept
        members = tuple(self.fitted[name] for name in blend.shares)
        return Calibrated(members, tuple(slopes), intercept)


def in_words(blend: Blend) -> str:
    leader = max(blend.shares, key=blend.shares.__getitem__)
    return f"a blend led by {leader}" if len(blend.shares) > 1 else f"{leader} alone"


def _constant_actions(costs: CostTable, rows: int) -> dict[str, Indices]:
    if isinstance(costs, Costs):
        return {
            "flag-none": np.zeros(rows, int),
            "flag-all": costs.actions_for(np.ones(rows, bool)),
        }
    return {f"always {name}": np.full(rows, index) for index, name in enumerate(costs.actions)}


def _clearly_less(losses: Floats, others: Floats) -> bool:
    gains = others - losses
    return bool(gains.sum() > STANDARD_ERRORS * gains.std() * np.sqrt(len(gains)))
