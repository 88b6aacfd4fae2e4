"""A class from the user's own package as an algorithm."""

from collections.abc import Iterator
from dataclasses import dataclass
from inspect import Parameter, signature
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline

from adacost_bench.algorithms.adapters import (
    ROW_ARGUMENTS,
    CostNames,
    cost_arguments,
    cost_names,
    dropped_costs,
    fit_arguments,
    parts_of,
)
from adacost_bench.algorithms.base import Algorithm, Options
from adacost_bench.algorithms.learners import construct, import_class, inner_learners
from adacost_bench.algorithms.training import Fit, Training
from adacost_bench.base.errors import InputError, suggest
from adacost_bench.costs import OUTCOMES, CostModel, CostTable
from adacost_bench.learners.constant import ConstantFlag
from adacost_bench.learners.freezing import foreign_scorer
from adacost_bench.learners.preparation import Preparation, last_step, seeded
from adacost_bench.policies import ExpectedCost, OwnPredict, Policy, Vote
from adacost_bench.scorers.foreign import ForeignClasses

_WITHOUT = {
    "predict": "Give it one, or set `decide: min-risk` to decide from its predict_proba.",
    "predict_proba": "Give it one, or write `calibrate: sigmoid` in place of `decide`.",
}


class OwnClassOptions(Options):
    path: str = Field(alias="class")
    fit_costs: dict[Literal["fn", "fp", "tp", "tn", "weight"], str] | None = None
    decide: Literal["predict", "min-risk", "tuned-threshold"] = "predict"
    arguments: dict[str, Any] = Field(default_factory=dict)  # The constructor's.

    @model_validator(mode="after")
    def _usable(self) -> Self:
        made = construct(self.path, self.arguments)
        method = "predict_proba" if self.decide == "min-risk" else "predict"
        if self.decide != "tuned-threshold" and not hasattr(made, method):
            raise InputError(f"'{self.path}' has no {method} method.", _WITHOUT[method])
        _check_fit_costs(self.path, _classifier(made)[1], self.fit_costs or {})
        _check_required(self.path, _classifier(made)[1], self.fit_costs)
        return self

    @property
    def need_a_trial(self) -> bool:
        return True

    @property
    def caution(self) -> str:
        if self.fit_costs is not None:
            return ""
        made = construct(self.path, self.arguments)
        classifier = _classifier(made)[1]
        if set(cost_names(classifier.fit).values()) - {"sample_weight"}:
            return ""  # It has the costs themselves, and may hand them on.
        return dropped_costs([part for part in parts_of(made) if part is not classifier])


def _classifier(made: Any) -> tuple[str, Any]:
    """The part that gets the costs, after the prefix of its arguments to `fit`."""
    if isinstance(made, Pipeline) and any(hasattr(step, "fit_resample") for _, step in made.steps):
        return "", made  # A sampler in a pipeline would part the rows from their costs.
    return last_step(made)


def _check_fit_costs(path: str, made: Any, names: dict[Any, str]) -> None:
    parameters = signature(made.fit).parameters
    takes_any = any(parameter.kind is Parameter.VAR_KEYWORD for parameter in parameters.values())
    for name in names.values():
        if name not in parameters and not takes_any:
            problem = f"fit_costs names '{name}', and the fit of '{path}' has no such argument."
            raise InputError(problem, suggest(name, parameters))
    if len(set(names.values())) < len(names):
        raise InputError("fit_costs gives two costs to one argument.", "Name one for each.")


def _check_required(path: str, made: Any, names: dict[Any, str] | None) -> None:
    given = {*(cost_names(made.fit) if names is None else names).values(), *ROW_ARGUMENTS}
    for name, parameter in list(signature(made.fit).parameters.items())[2:]:
        is_variable = parameter.kind in (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)
        if parameter.default is Parameter.empty and not is_variable and name not in given:
            fix = f"If it is a cost, say which, as in fit_costs: {{fn: {name}}}."
            raise InputError(f"Nothing is given for '{name}' in the fit of '{path}'.", fix)


class OwnClassSpec(BaseEstimator):
    """Stands for the user's estimator in a job's key, since it may not be one to clone."""

    def __init__(
        self, kind: type, arguments: dict[str, Any], options: dict[str, Any], random_state: int
    ) -> None:
        self.kind = kind
        self.arguments = arguments
        self.options = options
        self.random_state = random_state


@dataclass(frozen=True)
class OwnClass(Algorithm):
    options: OwnClassOptions

    learns_many_classes = True

    @property
    def shares_fit(self) -> bool:
        return not self._fit_costs

    @property
    def policy(self) -> Policy:
        return ExpectedCost() if self.options.decide == "min-risk" else OwnPredict()

    @property
    def cost_blind(self) -> bool:
        return not (self._fit_costs or self._predict_costs) and self.options.decide == "predict"

    def check_classes(self, costs: CostModel) -> None:
        if costs.class_labels and set(OUTCOMES) & {*self._fit_costs, *self._predict_costs}:
            raise InputError(
                "It takes the costs as fn, fp, tp and tn, which many classes do not have.",
                "Give its fit an argument `costs` for the whole table, or set fit_costs: {}.",
            )

    def config_keys(self) -> dict[str, Any]:
        keys = self.options.model_dump(mode="json", by_alias=True, exclude_none=True)
        arguments = keys.pop("arguments")
        return keys | arguments

    def estimator(self, rounds: int, seed: int, regression: bool = False) -> BaseEstimator:
        return OwnClassSpec(
            self._kind, inner_learners(self.options.arguments), self.config_keys(), seed
        )

    def fit(self, estimator: BaseEstimator, training: Training) -> Iterator[Fit]:
        rows = training.rows
        if len(np.unique(rows.y)) > 1:
            return super().fit(estimator, training)
        # Few classifiers accept rows of one class.
        if rows.classes:
            fit = Fit(training.class_shares(), training.within_budget(ExpectedCost()))
        else:
            fit = training.fit_of(ConstantFlag(bool(rows.y[0])).fit(rows.X), Vote())
        return iter([fit] * len(training.costs))

    def _fit(self, estimator: BaseEstimator, training: Training, costs: CostTable | None) -> Fit:
        rows, made = training.rows, self._made(estimator.random_state)
        prefix, classifier = _classifier(made)
        arguments = fit_arguments(classifier.fit, training)
        if costs is not None:
            arguments |= cost_arguments(classifier.fit, rows, costs, self._fit_costs)
        # Some libraries want labels without gaps, but those of a table of costs must stay put.
        labels = np.arange(len(rows.classes))
        if rows.classes and not {"classes", "costs"} & {*arguments, *self._predict_costs}:
            labels = np.unique(rows.y)
        y = np.searchsorted(labels, rows.y) if rows.classes else rows.y.astype(int)
        arguments = {prefix + name: value for name, value in arguments.items()}
        like = made if isinstance(made, BaseEstimator) else BaseEstimator()
        preparation = Preparation.learn(like, rows.X)
        made.fit(preparation.apply(rows.X), y, **arguments)
        own_predict = self.options.decide == "predict"
        scorer: Any = foreign_scorer(
            made, preparation, own_predict=own_predict, cost_arguments=self._predict_costs
        )
        if rows.classes:
            scorer = ForeignClasses(scorer, tuple(labels.tolist()), len(rows.classes))
        return Fit(scorer, training.within_budget(self.policy))

    def _made(self, seed: int) -> Any:
        """A new estimator, with the split's seed unless the config gives one."""
        path, arguments = self.options.path, self.options.arguments
        made = construct(path, arguments)
        if "random_state" in arguments:
            return made
        if isinstance(made, BaseEstimator):
            return seeded(made, seed)
        takes_seed = "random_state" in signature(type(made)).parameters
        return construct(path, arguments | {"random_state": seed}) if takes_seed else made

    @property
    def _kind(self) -> Any:
        return import_class(self.options.path)

    @property
    def _classifier_kind(self) -> Any:
        if not issubclass(self._kind, Pipeline):
            return self._kind
        return type(_classifier(construct(self.options.path, self.options.arguments))[1])

    @property
    def _fit_costs(self) -> CostNames:
        if self.options.fit_costs is not None:
            return {str(ours): theirs for ours, theirs in self.options.fit_costs.items()}
        names = cost_names(self._classifier_kind.fit)
        # Costs as weights would shift the probabilities, and the decision would count them again.
        twice = self.options.decide != "predict" and names == {"weight": "sample_weight"}
        return {} if twice else names

    @property
    def _predict_costs(self) -> CostNames:
        """A cost factor depends on the label, so a prediction cannot be given one."""
        if self.options.decide != "predict":
            return {}
        taken = signature(self._classifier_kind.predict).parameters
        given = {ours: theirs for ours, theirs in self._fit_costs.items() if theirs in taken}
        names = {**given, **cost_names(self._classifier_kind.predict)}
        return {ours: theirs for ours, theirs in names.items() if ours != "weight"}
