"""The learners that `auto` blends. Each is tried on the folds, and can then be fitted for good."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from sklearn.base import BaseEstimator

from adacost_bench.base.arrays import Floats, Indices
from adacost_bench.base.portable import snapped
from adacost_bench.learners import standard
from adacost_bench.learners.additive import fit_folds
from adacost_bench.learners.auto.efforts import Effort
from adacost_bench.learners.auto.sample import TrainingSample
from adacost_bench.learners.boosting import AdaBoostClassifier
from adacost_bench.learners.preparation import MAX_INDICATORS
from adacost_bench.learners.prepared_learner import PreparedLearner
from adacost_bench.learners.trees.boosting import TreeBooster, TreeBoosting, stop_early
from adacost_bench.learners.trees.forest import grow_forest
from adacost_bench.learners.trees.table import BinnedRows
from adacost_bench.scorers.base import Scorer
from adacost_bench.scorers.encoding import Encoded
from adacost_bench.scorers.linear import Linear

_MAX_ROUNDS = 1000  # At the default effort's learning rates.
_FOREST_TREES = 64

_SHALLOW = TreeBoosting(depth=4, rate=0.06, penalty=10.0, random_cuts=False)
_MEDIUM = TreeBoosting(depth=5, rate=0.1, penalty=10.0, random_cuts=True)
_DEEP = TreeBoosting(depth=8, rate=0.1, penalty=3.0, random_cuts=True)


@dataclass(frozen=True, eq=False)
class Trial:
    held_out_scores: Floats
    fit_on_all_rows: Callable[[], Scorer]


Member = Callable[[TrainingSample], Trial]


def members(sample: TrainingSample, effort: Effort, rule_rounds: int) -> dict[str, Member]:
    """Those of the effort's members that suit the table."""
    known: dict[str, Member] = {
        "shallow-trees": partial(_boosted_trees, _SHALLOW, effort.pace),
        "medium-trees": partial(_boosted_trees, _MEDIUM, effort.pace),
        "deep-trees": partial(_boosted_trees, _DEEP, effort.pace),
        "additive": _additive,
        "boosted-rules": partial(_estimator, AdaBoostClassifier(n_estimators=rule_rounds)),
    }
    if len(sample.rows) <= effort.forest_rows:
        known["forest"] = _forest
    # It needs a column for each category, and would have to merge the rarer ones.
    if all(len(texts or ()) < MAX_INDICATORS for texts in sample.features.columns.categories):
        known["logistic"] = partial(_estimator, standard.logistic())
    return {name: known[name] for name in effort.members if name in known}


def _boosted_trees(settings: TreeBoosting, pace: float, sample: TrainingSample) -> Trial:
    settings, max_rounds = replace(settings, rate=pace * settings.rate), round(_MAX_ROUNDS / pace)
    boosters = [
        TreeBooster(settings, _binned(sample, *fold), sample.seed + index)
        for index, fold in enumerate(sample.folds)
    ]
    rounds, scores = stop_early(boosters, sample.held_out_loss, max_rounds)
    # All rows support more rounds than a fold's rows do.
    more_rows = len(sample.rows) / np.mean([len(fit) for fit, _ in sample.folds])

    def fit_on_all_rows() -> Scorer:
        booster = TreeBooster(settings, _binned(sample, sample.everything), sample.seed)
        booster.boost(min(round(rounds * np.sqrt(more_rows)), max_rounds))
        return booster.scorer()

    return Trial(scores, fit_on_all_rows)


def _additive(sample: TrainingSample) -> Trial:
    """Without pairs, which the trees supply. The fit on all rows stops when the folds do."""
    folds = [*sample.folds, (sample.everything, sample.everything[:0])]
    scorers, scores = fit_folds(
        sample.features, sample.positive, sample.fit_weights, folds, pairs=0
    )
    return Trial(scores, lambda: scorers[-1])


def _forest(sample: TrainingSample) -> Trial:
    def fit(rows: Indices, trees: int) -> Scorer:
        return grow_forest(_binned(sample, rows), trees, sample.seed)

    scores = _held_out_scores(partial(fit, trees=_FOREST_TREES // 2), sample)
    return Trial(scores, partial(fit, sample.everything, _FOREST_TREES))


def _estimator(learner: BaseEstimator, sample: TrainingSample) -> Trial:
    prepared = PreparedLearner(
        learner, sample.frame, sample.positive, sample.fit_weights, sample.seed
    )

    def fit(rows: Indices) -> Scorer:
        match prepared.scorer(rows):
            case Encoded(encoding, Linear() as line):  # Its solver's last bits come from BLAS.
                intercept, *weight = snapped(np.r_[line.intercept, line.weight]).tolist()
                return Encoded(
                    encoding, replace(line, intercept=intercept, weight=np.array(weight))
                )
            case scorer:
                return scorer

    return Trial(_held_out_scores(fit, sample), partial(fit, sample.everything))


def _held_out_scores(fit: Callable[[Indices], Scorer], sample: TrainingSample) -> Floats:
    return np.concatenate(
        [fit(rows).scores(sample.features_of(held_out)) for rows, held_out in sample.folds]
    )


def _binned(sample: TrainingSample, fit: Indices, held_out: Indices | None = None) -> BinnedRows:
    held_out = fit[:0] if held_out is None else held_out
    return BinnedRows.of(sample.features, sample.positive, sample.fit_weights, fit, held_out)
