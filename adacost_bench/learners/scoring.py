"""Savings as a scorer for scikit-learn's `cross_validate` and `GridSearchCV`."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from inspect import signature
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.pipeline import Pipeline
from sklearn.utils import column_or_1d
from sklearn.utils.metadata_routing import MetadataRequest

from adacost_bench.base.errors import InputError
from adacost_bench.costs import Costs
from adacost_bench.learners.estimator import check_index
from adacost_bench.learners.targets import positive_index, positives, row_weights


@dataclass(frozen=True)
class SavingsScorer:
    """The share saved of the loss of flagging none or flagging all, whichever loses less.

    This is a run's `savings`. An estimator whose `predict` takes `costs` is given them, and any
    other decides by its own `predict`. A flag that cannot pay is dropped.

    Parameters
    ----------
    pos_label : The label that `Costs` call positive. It defaults to the estimator's `pos_label`,
        and is not needed if the labels are 0/1, -1/1 or booleans.

    Examples
    --------
    Flagging all loses 4, since each negative stands for 2 rows. The tree's false alarm loses 2.

    >>> from sklearn.tree import DecisionTreeClassifier
    >>> tree = DecisionTreeClassifier().fit([[0], [1]], [0, 1])
    >>> X, y = [[0], [1], [1]], [0, 0, 1]
    >>> savings_scorer(tree, X, y, costs=Costs(fn=5, fp=1), sample_weight=[2, 2, 1])
    0.5
    """

    pos_label: Any = None

    def __call__(
        self,
        estimator: Any,
        X: Any,
        y: ArrayLike,
        costs: Costs | None = None,
        *,
        sample_weight: ArrayLike | None = None,
    ) -> float:
        _check_costs(costs)
        decider, inputs = _last_step(estimator, X)
        check_index(X, costs=costs, sample_weight=sample_weight)
        by_costs = {"costs": costs} if "costs" in signature(decider.predict).parameters else {}
        predicted = decider.predict(inputs, **by_costs)
        # A small fold may lack a class, which the estimator then knows of.
        classes = np.union1d(getattr(decider, "classes_", predicted), column_or_1d(y))
        own = getattr(decider, "pos_label", None)
        label = classes[positive_index(classes, own if self.pos_label is None else self.pos_label)]
        return _savings(y, predicted, costs=costs, sample_weight=sample_weight, pos_label=label)

    def get_metadata_routing(self) -> MetadataRequest:
        request = MetadataRequest(owner=self)
        for name in ("costs", "sample_weight"):
            request.score.add_request(param=name, alias=True)
        return request

    # TunedThresholdClassifierCV makes its own predictions, and reads these three to score them.
    _sign = 1

    @property
    def _score_func(self) -> Callable[..., float]:
        return _savings

    @property
    def _kwargs(self) -> dict[str, Any]:
        return {"pos_label": self.pos_label}


def _savings(
    y: ArrayLike,
    predicted: ArrayLike,
    *,
    costs: Costs | None = None,
    sample_weight: ArrayLike | None = None,
    pos_label: Any = None,
) -> float:
    checked, labels, predicted = _check_costs(costs), column_or_1d(y), column_or_1d(predicted)
    both = np.concatenate([labels, predicted])
    positive, flagged = np.split(
        positives(both, None) if pos_label is None else both == pos_label, 2
    )
    weights = row_weights(sample_weight, len(labels))

    def loss(flags: np.ndarray) -> float:
        return float((weights * checked.losses(positive, checked.allow(flags))).sum())

    without_model = min(loss(np.full(len(labels), flag)) for flag in (False, True))
    return 1 - loss(flagged) / without_model if without_model > 0 else math.nan


def _check_costs(costs: Any) -> Costs:
    if not isinstance(costs, Costs):
        raise InputError(
            "savings_scorer was given no Costs.",
            "Call sklearn.set_config(enable_metadata_routing=True), and pass costs=Costs(...) "
            "in the params of cross_validate or to the fit of a search.",
        )
    return costs


def _last_step(estimator: Any, X: Any) -> tuple[Any, Any]:
    """The estimator that decides, and its input. A fitted search would not pass costs on to it."""
    if hasattr(estimator, "best_estimator_"):
        return _last_step(estimator.best_estimator_, X)
    if isinstance(estimator, Pipeline):
        return _last_step(estimator[-1], estimator[:-1].transform(X) if len(estimator) > 1 else X)
    return estimator, X


savings_scorer = SavingsScorer()
