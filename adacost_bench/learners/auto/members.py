"""The learners that `auto` blends. Each is tried on the folds, and can then be fitted for good."""

from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import replace
from functools import cache, partial

import numpy as np
from sklearn.base import BaseEstimator

from adacost_bench.base.arrays import Floats, Indices
from adacost_bench.base.portable import snapped
from adacost_bench.learners import standard
from adacost_bench.learners.additive import trial_of
from adacost_bench.learners.auto.efforts import Effort
from adacost_bench.learners.auto.sample import TrainingSample
from adacost_bench.learners.boosting import AdaBoostClassifier
from adacost_bench.learners.inner_folds import Trial
from adacost_bench.learners.preparation import MAX_INDICATORS
from adacost_bench.learners.prepared_learner import PreparedLearner
from adacost_bench.learners.trees.boosting import TreeBooster, TreeBoosting, stop_early
from adacost_bench.learners.trees.forest import grow_forest
from adacost_bench.scorers.base import Scorer
from adacost_bench.scorers.encoding import Encoded
from adacost_bench.scorers.linear import Linear

_MAX_ROUNDS = 1000  # At the default effort's learning rates.
_FOREST_TREES = 64

_SHALLOW = TreeBoosting(depth=4, rate=0.06, penalty=10.0, random_cuts=False)
_MEDIUM = TreeBoosting(depth=5, rate=0.1, penalty=10.0, random_cuts=True)
_DEEP = TreeBoosting(depth=8, rate=0.1, penalty=3.0, random_cuts=True)


Member = Callable[[TrainingSample], Trial]


def members(sample: TrainingSample, effort: Effort, rule_rounds: int) -> dict[str, Member]:
    """Those of the effort's members that suit the table."""
    known: dict[str, Member] = {
        "shallow-trees": partial(_boosted_trees, _SHALLOW, effort.pace),
        "medium-trees": partial(_boosted_trees, _MEDIUM, effort.pace),
        "deep-trees": partial(_boosted_trees, _DEEP, effort.pace),
        "additive": _additive,
        "boosted-rules": _estimator(AdaBoostClassifier(n_estimators=rule_rounds), sample),
    }
    if len(sample.rows) <= effort.forest_rows:
        known["forest"] = _forest
    # It needs a column for each category, and would have to merge the rarer ones.
    if all(len(texts or ()) < MAX_INDICATORS for texts in sample.features.columns.categories):
        known["logistic"] = _estimator(standard.logistic(), sample)
    return {name: known[name] for name in effort.members if name in known}


def _boosted_trees(settings: TreeBoosting, pace: float, sample: TrainingSample) -> Trial:
    settings, max_rounds = replace(settings, rate=pace * settings.rate), round(_MAX_ROUNDS / pace)
    boosters = [
        TreeBooster(settings, table, sample.seed + index)
        for index, table in enumerate(sample.binned_folds)
    ]
    rounds, scores = stop_early(boosters, sample.held_out_loss, max_rounds)
    # All rows support more rounds than a fold's rows do.
    more_rows = len(sample.rows) / np.mean([len(fit) for fit, _ in sample.folds])

    def fit_on_all_rows() -> Scorer:
        booster = TreeBooster(settings, sample.binned, sample.seed)
        booster.boost(min(round(rounds * np.sqrt(more_rows)), max_rounds))
        return booster.scorer()

    return Trial(scores, fit_on_all_rows)


def _additive(sample: TrainingSample) -> Trial:
    """Without pairs, which the trees supply."""
    return trial_of(sample.features, sample.fit_weights, sample.y, sample.folds, pairs=0)


def _forest(sample: TrainingSample) -> Trial:
    forests = (grow_forest(table, _FOREST_TREES // 2, sample.seed) for table in sample.binned_folds)
    scores = _held_out_scores(forests, sample)
    return Trial(scores, lambda: grow_forest(sample.binned, _FOREST_TREES, sample.seed))


def _estimator(learner: BaseEstimator, whole: TrainingSample) -> Member:
    """The table is prepared when it is first needed, and once for all classes."""
    prepare = partial(PreparedLearner, learner, whole.frame, whole.y, whole.fit_weights, whole.seed)
    return partial(_prepared_estimator, cache(prepare))


def _prepared_estimator(prepare: Callable[[], PreparedLearner], sample: TrainingSample) -> Trial:
    prepared = copy(prepare())
    prepared.labels = sample.y

    def fit(rows: Indices) -> Scorer:
        match prepared.scorer(rows):
            case Encoded(encoding, Linear() as line):  # Its solver's last bits come from BLAS.
                intercept, *weight = snapped(np.r_[line.intercept, line.weight]).tolist()
                return Encoded(
                    encoding, replace(line, intercept=intercept, weight=np.array(weight))
                )
            case scorer:
                return scorer

    scores = _held_out_scores((fit(rows) for rows, _ in sample.folds), sample)
    return Trial(scores, partial(fit, sample.everything))


def _held_out_scores(scorers: Iterable[Scorer], sample: TrainingSample) -> Floats:
    folds = zip(scorers, sample.folds, strict=True)
    return np.concatenate([scorer.scores(sample.features_of(rows)) for scorer, (_, rows) in folds])
