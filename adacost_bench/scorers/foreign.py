"""A user's own class as a scorer. It is the only kind that a model file has to embed."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from adacost_bench.base.arrays import BoolArray, Floats
from adacost_bench.base.errors import InputError
from adacost_bench.base.stored import require, stored
from adacost_bench.base.task import MAX_CLASSES
from adacost_bench.costs import CostTable
from adacost_bench.scorers.base import Contributions, Scorer
from adacost_bench.scorers.encoding import Indicators, Recoding
from adacost_bench.scorers.links import MIN_PROBABILITY, MIN_SHARE, log_odds
from adacost_bench.tables.features import Features

Output = Literal["probability", "log-odds", "decision", "label", "leaf"]

_VOTE_COUNTERS = ("estimators_", "tree_", "kneighbors")
_ROUNDING = 1e-6  # By which a probability in single precision may pass 0 or 1.


@stored("embedded")
@dataclass(frozen=True, eq=False)
class Embedded:
    """An object that is saved as it is, and so depends on its library's version."""

    value: Any


@stored("foreign")
@dataclass(frozen=True, eq=False)
class ForeignScorer(Scorer):
    """The estimator's labels are booleans. It reads `Indicators`' matrix, or else the table."""

    estimator: Embedded
    encoding: Recoding
    typical: Floats  # For each column, the median or the commonest category's code.
    output: Output
    own_predict: bool = False
    # From "fn", "fp", "tp", "tn" or "costs" to the argument of `predict` that takes it.
    cost_arguments: dict[str, str] = field(default_factory=dict)
    leaf_votes: Floats | None = None

    @property
    def gives_probabilities(self) -> bool:
        return self.output == "probability"

    def scores(self, features: Features) -> Floats:
        model, rows = self.estimator.value, rows_for(self.encoding, features)
        match self.output:
            case "probability":
                return _probabilities(model, rows)
            case "log-odds":
                counts_votes = any(hasattr(model, name) for name in _VOTE_COUNTERS)
                least = MIN_SHARE if counts_votes else MIN_PROBABILITY
                logs = np.log(np.asarray(model.predict_proba(rows), np.float64) + least)
                return logs[:, 1] - logs[:, 0]
            case "decision":
                return _decisions(model, rows)
            case "leaf":
                assert self.leaf_votes is not None
                return self.leaf_votes[leaves(model, rows)]
        if self.cost_arguments:  # Its only answer depends on the costs, so it has no score.
            return np.zeros(len(features))
        return np.where(_flags(model, rows), 1.0, -1.0)

    def own_flags(self, features: Features, costs: CostTable) -> BoolArray | None:
        if not self.own_predict:
            return None
        arguments = {
            argument: costs
            if ours == "costs"
            else np.full(len(features), getattr(costs.as_yes_or_no(), ours))
            for ours, argument in self.cost_arguments.items()
        }
        return _flags(self.estimator.value, rows_for(self.encoding, features), **arguments)

    def contributions(self, features: Features) -> Contributions:
        return by_occlusion(self, self.encoding, self.typical, features)


@stored("foreign.classes")
@dataclass(frozen=True, eq=False)
class ForeignClasses(Scorer):
    """A user's class that was fitted on many classes, or its score for one of them."""

    foreign: ForeignScorer
    labels: tuple[int, ...]  # The class that each of its labels 0, 1, ... stands for.
    classes: int
    only: int | None = None

    def __post_init__(self) -> None:
        known = (*self.labels, self.only or 0)
        require(0 <= min(known) <= max(known) < self.classes <= MAX_CLASSES, "a class is unknown")

    @property
    def gives_probabilities(self) -> bool:
        return self.foreign.gives_probabilities

    def scores(self, features: Features) -> Floats:
        foreign = self.foreign
        model, rows = foreign.estimator.value, rows_for(foreign.encoding, features)
        met = np.take(self.labels, getattr(model, "classes_", range(len(self.labels))))
        scores = np.zeros((len(features), self.classes))
        if foreign.output == "probability":
            scores[:, met] = _shares(model, rows, len(met))
        elif foreign.output == "decision":
            votes = _votes(model, rows, len(met))
            scores[:] = votes.min(axis=1, keepdims=True) - 1  # A class that it never met is last.
            scores[:, met] = votes
        elif not foreign.cost_arguments:  # An answer that depends on the costs is no score.
            scores[np.arange(len(features)), self._predicted(rows)] = 1
        return scores if self.only is None else scores[:, self.only]

    def own_flags(self, features: Features, costs: CostTable) -> np.ndarray | None:
        if not self.foreign.own_predict:
            return None
        arguments = dict.fromkeys(self.foreign.cost_arguments.values(), costs)
        return self._predicted(rows_for(self.foreign.encoding, features), **arguments)

    def of_class(self, index: int) -> Scorer:
        return replace(self, only=index)

    def contributions(self, features: Features) -> Contributions:
        return by_occlusion(self, self.foreign.encoding, self.foreign.typical, features)

    def _predicted(self, rows: Any, **arguments: Any) -> np.ndarray:
        model, count = self.foreign.estimator.value, len(self.labels)
        named = _one_a_row(model, "predict", rows, **arguments)
        if wrong := named[~np.isin(named, range(count))][:1].tolist():
            raise _misused(model, "predict", repr(wrong[0]), f"a label from 0 to {count - 1}")
        return np.take(self.labels, named.astype(np.intp))


def by_occlusion(
    scorer: Scorer, encoding: Recoding, typical: Floats, features: Features
) -> Contributions:
    """An approximation: what is lost when one column takes its typical value.

    The baseline is a typical row's score. What the columns only do together is shared among them
    in proportion to their own effects, so the terms still add up.
    """

    def totals(rows: Features) -> Floats:
        return log_odds(scorer.scores(rows)) if scorer.gives_probabilities else scorer.scores(rows)

    columns = encoding.columns
    matrix = features.encoded(columns).copy(order="F")
    whole, changes = totals(Features(columns, matrix)), np.empty(matrix.shape)
    for index, values in enumerate(matrix.T.copy()):
        matrix[:, index] = typical[index]
        changes[:, index] = whole - totals(Features(columns, matrix))
        matrix[:, index] = values
    baseline = totals(Features(columns, typical[None, :]))[0]
    found = replace(Contributions.by_column(baseline, changes, features), approximate=True)
    return found.adding_up_to(totals(features))


def rows_for(encoding: Recoding, features: Features) -> Any:
    """In the form that the user's estimator was fitted on."""
    if isinstance(encoding, Indicators):
        return encoding.for_learner(encoding.apply(features).matrix)
    return features.frame()


def best_output(estimator: Any, *preferred: Output) -> Output:
    """The first of these that the estimator can give, or else its labels."""
    methods = {"decision": "decision_function"}
    able = (
        output for output in preferred if hasattr(estimator, methods.get(output, "predict_proba"))
    )
    return next(able, "label")


def leaves(model: Any, rows: Any) -> np.ndarray:
    """The leaf that each row reaches in a tree, which may be at the end of a pipeline."""
    if not hasattr(model, "steps"):
        return model.apply(rows)
    return leaves(model[-1], model[:-1].transform(rows) if len(model) > 1 else rows)


def _probabilities(model: Any, rows: Any) -> Floats:
    is_positive = np.asarray(getattr(model, "classes_", (0, 1))) > 0
    return _shares(model, rows, len(is_positive)) @ is_positive


def _shares(model: Any, rows: Any, classes: int) -> Floats:
    shares = _by_class(model, "predict_proba", model.predict_proba(rows), (len(rows), classes))
    if (wrong := shares[~(np.abs(shares - 0.5) <= 0.5 + _ROUNDING)]).size:
        raise _misused(model, "predict_proba", f"{wrong[0]:g}", "numbers from 0 to 1")
    return shares


def _votes(model: Any, rows: Any, classes: int) -> Floats:
    votes = np.asarray(model.decision_function(rows), np.float64)
    if classes == 2 and votes.ndim == 1:
        votes = np.column_stack([-votes, votes])
    return _by_class(model, "decision_function", votes, (len(rows), classes))


def _by_class(model: Any, method: str, given: Any, shape: tuple[int, int]) -> Floats:
    values = np.asarray(given, np.float64)
    if values.shape != shape:
        found = f"the shape {values.shape} for {shape[0]} rows"
        raise _misused(model, method, found, "a column for each class")
    return values


def _decisions(model: Any, rows: Any) -> Floats:
    return _one_a_row(model, "decision_function", rows).astype(np.float64)


def _flags(model: Any, rows: Any, **arguments: Any) -> BoolArray:
    labels = _one_a_row(model, "predict", rows, **arguments)
    if wrong := labels[~np.isin(labels, (1, 0, -1))][:1].tolist():
        raise _misused(model, "predict", repr(wrong[0]), "1 for a positive and 0 for a negative")
    return labels > 0


def _one_a_row(model: Any, method: str, rows: Any, **arguments: Any) -> np.ndarray:
    values = np.asarray(getattr(model, method)(rows, **arguments))
    if values.size != len(rows):
        given = f"the shape {values.shape} for {len(rows)} rows"
        raise _misused(model, method, given, "one value for each row")
    return values.ravel()


def _misused(model: Any, method: str, given: str, wanted: str) -> InputError:
    return InputError(f"{type(model).__name__}.{method} gave {given}.", f"It must give {wanted}.")
