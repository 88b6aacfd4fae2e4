"""A user's own class as a scorer. It is the only kind that a model file has to embed."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from adacost_bench.base.arrays import BoolArray, Floats
from adacost_bench.base.errors import InputError
from adacost_bench.base.stored import stored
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
        model, rows = self.estimator.value, self._rows(features)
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
        return _flags(self.estimator.value, self._rows(features), **arguments)

    def contributions(self, features: Features) -> Contributions:
        """An approximation by occlusion: what is lost when one column takes its typical value.

        The baseline is a typical row's score. What the columns only do together is shared among
        them in proportion to their own effects, so the terms still add up.
        """
        columns = self.encoding.columns
        matrix = features.encoded(columns).copy(order="F")
        whole, changes = self._totals(Features(columns, matrix)), np.empty(matrix.shape)
        for at, values in enumerate(matrix.T.copy()):
            matrix[:, at] = self.typical[at]
            changes[:, at] = whole - self._totals(Features(columns, matrix))
            matrix[:, at] = values
        baseline = self._totals(Features(columns, self.typical[None, :]))[0]
        found = replace(Contributions.by_column(baseline, changes, features), approximate=True)
        return found.adding_up_to(self._totals(features))

    def _totals(self, features: Features) -> Floats:
        scores = self.scores(features)
        return log_odds(scores) if self.gives_probabilities else scores

    def _rows(self, features: Features) -> Any:
        if isinstance(self.encoding, Indicators):
            return self.encoding.for_learner(self.encoding.apply(features).matrix)
        return features.frame()


def best_output(estimator: Any, *preferred: Output) -> Output:
    """The first of these that the estimator can give, or else its labels."""
    methods = {"decision": "decision_function"}
    able = (it for it in preferred if hasattr(estimator, methods.get(it, "predict_proba")))
    return next(able, "label")


def leaves(model: Any, rows: Any) -> np.ndarray:
    """The leaf that each row reaches in a tree, which may be at the end of a pipeline."""
    if not hasattr(model, "steps"):
        return model.apply(rows)
    return leaves(model[-1], model[:-1].transform(rows) if len(model) > 1 else rows)


def _probabilities(model: Any, rows: Any) -> Floats:
    shares = np.asarray(model.predict_proba(rows), np.float64)
    is_positive = np.asarray(getattr(model, "classes_", (0, 1))) > 0
    if shares.shape != (len(rows), len(is_positive)):
        given = f"the shape {shares.shape} for {len(rows)} rows"
        raise _misused(model, "predict_proba", given, "a column for each class")
    if (wrong := shares[~(np.abs(shares - 0.5) <= 0.5 + _ROUNDING)]).size:
        raise _misused(model, "predict_proba", f"{wrong[0]:g}", "numbers from 0 to 1")
    return shares @ is_positive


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
