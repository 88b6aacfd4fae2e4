"""Hands each estimator the costs, and all else about its rows, in the form that it takes."""

from collections.abc import Callable, Iterator, Mapping
from inspect import Parameter, signature
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from adacost_bench.algorithms.training import Training
from adacost_bench.base.arrays import Floats
from adacost_bench.costs import OUTCOMES, Costs, CostTable
from adacost_bench.datasets.rows import Rows

# From our name for a form of the costs to the argument that takes it.
CostNames = Mapping[str, str]
_CONVENTIONS: tuple[CostNames, ...] = (
    {"costs": "costs"},
    {"weight": "cost"},
    {outcome: f"{outcome}_cost" for outcome in OUTCOMES},  # empulse's
    {"weight": "sample_weight"},
)
_ROW_WEIGHTS = ("sample_weight", "row_weights")
ROW_ARGUMENTS = (*_ROW_WEIGHTS, "dates", "groups", "label_delay", "progress", "classes")


def fit_arguments(fit: Callable[..., Any], training: Training) -> dict[str, Any]:
    """What the rows have besides their costs, as far as `fit` names it."""
    rows = training.rows
    offered = dict.fromkeys(_ROW_WEIGHTS, rows.weights) | {
        "dates": rows.dates,
        "groups": rows.groups,
        "label_delay": rows.label_delay,
        "progress": training.progress,
        "classes": np.arange(len(rows.classes)) if rows.classes else None,  # A fold may lack some.
    }
    taken = signature(fit).parameters
    return {
        name: value
        for name, value in offered.items()
        if name in taken and (value is not None or taken[name].default is Parameter.empty)
    }


def cost_names(method: Callable[..., Any]) -> CostNames:
    """How a method's signature asks for the costs. Empty if it does not."""
    taken = signature(method).parameters
    for convention in _CONVENTIONS:
        if names := {ours: theirs for ours, theirs in convention.items() if theirs in taken}:
            return names
    return {}


def parts_of(value: Any) -> Iterator[BaseEstimator]:
    """Every estimator that a value is or contains, at any depth."""
    if isinstance(value, BaseEstimator):
        yield value
        value = value.get_params(deep=False)
    if isinstance(value, dict | list | tuple):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from parts_of(inner)


def dropped_costs(learners: Any) -> str:
    """A caution, if any of these inner learners asks for costs. None of them is given any."""
    for part in parts_of(learners):
        if hasattr(part, "fit") and set(cost_names(part.fit).values()) - {"sample_weight"}:
            return (
                f"{type(part).__name__} is trained without the costs that its fit takes, because it"
                " is inside another learner. To train it with them, make it an entry of its own."
                " `calibrate: sigmoid` there adds the decision of least expected cost."
            )
    return ""


def cost_arguments(
    fit: Callable[..., Any], rows: Rows, costs: CostTable, names: CostNames | None = None
) -> dict[str, Any]:
    """Each row's costs, under the given names or else those of `fit`'s signature."""
    names = cost_names(fit) if names is None else names
    takes_weights = set(_ROW_WEIGHTS).intersection(signature(fit).parameters) - set(names.values())
    # Where weights have no argument of their own, a row carries the costs of all it stands for.
    scale = np.ones(len(rows)) if rows.weights is None or takes_weights else rows.weights
    forms: dict[str, Any] = {"weight": costs.training_factors(rows.y) * scale}
    if rows.classes:
        scaled = costs.values if rows.weights is None else costs.values * scale[:, None, None]
        forms["costs"] = CostTable(costs.classes, costs.actions, scaled)
    else:
        each = {outcome: getattr(costs.as_yes_or_no(), outcome) * scale for outcome in OUTCOMES}
        forms |= each | {"costs": Costs(**each)}
    return {theirs: forms[ours] for ours, theirs in names.items()}


def costs_of_naming(costs: CostTable) -> Floats:
    """[row, true class, named class], for a learner that answers with a class.

    To name a class is to take the action of that name, or else the cheapest action for it.
    """
    if set(costs.classes) == set(costs.actions):
        return costs.values[:, :, costs.actions_for(np.arange(len(costs.classes)))]
    cheapest = costs.values.argmin(axis=2)
    return np.take_along_axis(costs.values, cheapest[:, None, :], axis=2)
