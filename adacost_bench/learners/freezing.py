"""From any fitted classifier with boolean labels to a scorer."""

from collections.abc import Mapping
from typing import Any

from adacost_bench.base.arrays import Floats
from adacost_bench.learners.estimator import TableEstimator
from adacost_bench.learners.preparation import Preparation
from adacost_bench.scorers.base import Scorer
from adacost_bench.scorers.fitted import FittedClassifier, as_raw_score
from adacost_bench.scorers.foreign import ForeignScorer, best_output
from adacost_bench.scorers.from_sklearn import class_name
from adacost_bench.scorers.links import Sign


def scorer_of(fitted: Any, preparation: Preparation) -> Scorer:
    """How strongly it favours a positive, as near to log-odds as it can say."""
    own = _own_scorer(fitted)
    return _with_input(fitted, preparation).raw_scorer() if own is None else own


def voter_of(
    fitted: Any, preparation: Preparation, first_class: bool, leaf_votes: Floats | None
) -> Scorer:
    """As a booster's round: a tree votes with `leaf_votes`, and any other model ±1."""
    if (own := _own_scorer(fitted)) is not None:
        return Sign(own)
    return _with_input(fitted, preparation).voter(first_class, leaf_votes)


def foreign_scorer(
    fitted: Any,
    preparation: Preparation,
    *,
    own_predict: bool = True,
    cost_arguments: Mapping[str, str] | None = None,
) -> ForeignScorer:
    """A user's class as an algorithm: its probabilities, else its decision function, else ±1.

    `cost_arguments` maps "fn", "fp", "tp", "tn" or "costs" to an argument of its `predict`.
    """
    return _with_input(fitted, preparation).foreign(
        best_output(fitted, "probability", "decision"),
        own_predict=own_predict,
        cost_arguments=dict(cost_arguments or {}),
    )


def _own_scorer(fitted: Any) -> Scorer | None:
    is_ours = isinstance(fitted, TableEstimator) and class_name(fitted)
    return as_raw_score(fitted.scorer()) if is_ours else None


def _with_input(fitted: Any, preparation: Preparation) -> FittedClassifier:
    return FittedClassifier(fitted, preparation.encoding, preparation.typical)
