"""Savings as a scorer for scikit-learn's `cross_validate` and `GridSearchCV`."""

import math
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
from adacost_bench.learners.targets import positive_index


@dataclass(frozen=True)
class SavingsScorer:
    """The share saved of the loss of flagging none or flagging all, whichever loses less.

    This is a run's `savings`. An estimator whose `predict` takes `costs` is given them, and any
    other decides by its own `predict`. A flag that cannot pay is dropped.

    Parameters
    ----------
    pos_label : The label that `Costs` call positive. It defaults to the estimator's `pos_label`,
        and is not needed if the labels are 0/1, -1/1 or booleans.
    """

    pos_label: Any = None

    def __call__(self, estimator: Any, X: Any, y: ArrayLike, costs: Costs | None = None) -> float:
        if not isinstance(costs, Costs):
            raise InputError(
                "savings_scorer was given no Costs.",
                "Call sklearn.set_config(enable_metadata_routing=True), and pass costs=Costs(...) "
                "in the params of cross_validate or to the fit of a search.",
            )
        decider, X = _last_step(estimator, X)
        by_costs = {"costs": costs} if "costs" in signature(decider.predict).parameters else {}
        predicted, labels = column_or_1d(decider.predict(X, **by_costs)), column_or_1d(y)
        # A small fold may lack a class, which the estimator then knows of.
        classes = np.union1d(getattr(decider, "classes_", predicted), labels)
        own = getattr(decider, "pos_label", None)
        label = classes[positive_index(classes, own if self.pos_label is None else self.pos_label)]

        def loss(flagged: np.ndarray) -> float:
            return float(costs.losses(labels == label, costs.allow(flagged)).sum())

        without_model = min(loss(np.full(len(labels), flag)) for flag in (False, True))
        return 1 - loss(predicted == label) / without_model if without_model > 0 else math.nan

    def get_metadata_routing(self) -> MetadataRequest:
        request = MetadataRequest(owner=self)
        request.score.add_request(param="costs", alias=True)
        return request


def _last_step(estimator: Any, X: Any) -> tuple[Any, Any]:
    """The estimator that decides, and its input. A fitted search would not pass costs on to it."""
    if hasattr(estimator, "best_estimator_"):
        return _last_step(estimator.best_estimator_, X)
    if isinstance(estimator, Pipeline):
        return _last_step(estimator[-1], estimator[:-1].transform(X) if len(estimator) > 1 else X)
    return estimator, X


savings_scorer = SavingsScorer()
