"""The learners that `auto` blends. Each is tried on the folds, and can then be fitted for good."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from sklearn.base import BaseEstimator

from adacost_bench.base.arrays import Floats, Indices
from adacost_bench.learners import standard
from adacost_bench.learners.additive import fit_folds
from adacost_bench.learners.auto.sample import Sample
from adacost_bench.learners.boosting import AdaBoostClassifier
from adacost_bench.learners.prepared_learner import PreparedLearner
from adacost_bench.learners.trees.boosting import Booster, Boosting, stop_early
from adacost_bench.learners.trees.forest import Forest, grow_forest
from adacost_bench.learners.trees.table import BinnedTable
from adacost_bench.scorers.base import Scorer

_MORE_ROUNDS = 1.15  # All rows support a few more rounds than a fold's rows do.


@dataclass(frozen=True, eq=False)
class Trial:
    held_out_scores: Floats
    fit_on_all_rows: Callable[[], Scorer]


Member = Callable[[Sample], Trial]


def members(rule_rounds: int) -> dict[str, Member]:
    return {
        "shallow-trees": partial(_boosted_trees, Boosting(4, 0.06, 10, 0.5)),
        "deep-trees": partial(_boosted_trees, Boosting(8, 0.1, 3, 0.5, random_cuts=True)),
        "additive": _additive,
        "forest": partial(_forest, Forest(64, link=0.01)),
        "logistic": partial(_estimator, standard.logistic()),
        "boosted-rules": partial(_estimator, AdaBoostClassifier(n_estimators=rule_rounds)),
    }


def _boosted_trees(settings: Boosting, sample: Sample) -> Trial:
    boosters = [
        Booster(settings, _binned(sample, *fold), sample.seed + index)
        for index, fold in enumerate(sample.folds)
    ]
    rounds, scores = stop_early(boosters, sample.held_out_loss)

    def fit_on_all_rows() -> Scorer:
        booster = Booster(settings, _binned(sample, sample.everything), sample.seed)
        booster.boost(round(_MORE_ROUNDS * rounds))
        return booster.scorer()

    return Trial(scores, fit_on_all_rows)


def _additive(sample: Sample) -> Trial:
    """Without pairs, which the trees supply. The fit on all rows stops when the folds do."""
    folds = [*sample.folds, (sample.everything, sample.everything[:0])]
    scorers, scores = fit_folds(
        sample.features, sample.positive, sample.fit_weights, folds, pairs=0
    )
    return Trial(scores, lambda: scorers[-1])


def _forest(settings: Forest, sample: Sample) -> Trial:
    def fit(rows: Indices, trees: int) -> Scorer:
        return grow_forest(replace(settings, trees=trees), _binned(sample, rows), sample.seed)

    scores = [
        fit(rows, settings.trees // 2).scores(sample.features_of(held_out))
        for rows, held_out in sample.folds
    ]
    return Trial(np.concatenate(scores), partial(fit, sample.everything, settings.trees))


def _estimator(learner: BaseEstimator, sample: Sample) -> Trial:
    prepared = PreparedLearner(
        learner, sample.frame, sample.positive, sample.fit_weights, sample.seed
    )
    scores = prepared.held_out_scores(sample.folds)
    return Trial(scores, partial(prepared.scorer, sample.everything))


def _binned(sample: Sample, fit: Indices, held_out: Indices | None = None) -> BinnedTable:
    held_out = fit[:0] if held_out is None else held_out
    return BinnedTable.of(sample.features, sample.positive, sample.fit_weights, fit, held_out)
