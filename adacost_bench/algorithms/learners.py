"""The `learner` option: a short name, or any classifier by its import path."""

from collections.abc import Callable
from importlib import import_module
from inspect import signature
from typing import Annotated, Any

from pydantic import AfterValidator
from sklearn.base import BaseEstimator, is_classifier
from sklearn.pipeline import Pipeline
from sklearn.tree import DecisionTreeClassifier

from adacost_bench.algorithms.adapters import dropped_costs
from adacost_bench.algorithms.base import Options
from adacost_bench.base.errors import InputError, suggest
from adacost_bench.learners import standard
from adacost_bench.learners.boosting import AdaBoostClassifier
from adacost_bench.learners.componentwise import ComponentwiseClassifier
from adacost_bench.learners.gradient_boosting import GradientBoostedClassifier
from adacost_bench.learners.ripper import RipperClassifier
from adacost_bench.learners.wittgenstein import WittgensteinClassifier

LEARNERS: dict[str, Callable[[], BaseEstimator]] = {
    "ripper": RipperClassifier,
    "wittgenstein": WittgensteinClassifier,
    "stump": lambda: DecisionTreeClassifier(max_depth=1),
    "logistic": standard.logistic,
    "hist-gradient-boosting": standard.hist_gradient_boosting,
    "gradient-boosting": GradientBoostedClassifier,
    "random-forest": standard.random_forest,
    "adaboost": AdaBoostClassifier,
    "cwb": lambda: ComponentwiseClassifier(learning_rate=0.2, step="newton"),
}


def make_learner(spec: Any) -> BaseEstimator:
    """From `NAME`, `IMPORT.PATH`, `{name: NAME, ...}` or `{class: IMPORT.PATH, ...}`."""
    arguments = dict(spec) if isinstance(spec, dict) else {"name": spec}
    name = arguments.pop("class", None) or arguments.pop("name", None)
    if not isinstance(name, str):
        raise InputError(
            "The learner has no name or class.",
            "Write, for example, `learner: logistic` or "
            "`learner: {class: sklearn.tree.DecisionTreeClassifier, max_depth: 1}`.",
        )
    return _named(name, arguments) if "." not in name else _imported(name, arguments)


def _named(name: str, arguments: dict[str, Any]) -> BaseEstimator:
    if name not in LEARNERS:
        raise InputError(f"There is no learner '{name}'.", suggest(name, LEARNERS))
    learner = LEARNERS[name]()
    classifier = learner.steps[-1][1] if isinstance(learner, Pipeline) else learner
    _check_keys(name, arguments, list(classifier.get_params(deep=False)))
    classifier.set_params(**inner_learners(arguments))
    return learner


def import_class(path: str) -> type:
    module_name, _, class_name = path.rpartition(".")
    if not module_name:
        raise InputError(f"'{path}' names no module.", "Write the class as MODULE.CLASS.")
    try:
        module = import_module(module_name)
    except Exception as error:  # Importing runs the user's own code, which may raise anything.
        raise InputError(
            f"'{module_name}' cannot be imported ({type(error).__name__}: {error}).",
            "Check the path. Install the package, or put its file beside the config.",
        ) from error
    kind = getattr(module, class_name, None)
    # Nothing but an estimator's constructor is ever called with a config's arguments.
    if not (isinstance(kind, type) and hasattr(kind, "fit")):
        classes = [name for name in dir(module) if name[0].isupper()]
        raise InputError(f"'{path}' is not a scikit-learn estimator.", suggest(class_name, classes))
    return kind


def construct(path: str, arguments: dict[str, Any]) -> Any:
    kind = import_class(path)
    try:
        return kind(**inner_learners(arguments))
    except (TypeError, ValueError) as error:
        if isinstance(error, InputError):
            raise
        _check_keys(path, arguments, list(signature(kind).parameters))
        raise InputError(f"'{path}' cannot be made: {error}.", "Check its arguments.") from error


def _imported(path: str, arguments: dict[str, Any]) -> BaseEstimator:
    learner = construct(path, arguments)
    if not isinstance(learner, BaseEstimator):
        fix = "Derive it from scikit-learn's ClassifierMixin and BaseEstimator."
        raise InputError(f"'{path}' is not a scikit-learn estimator.", fix)
    if not is_classifier(learner):
        raise InputError(f"'{path}' is not a classifier.", "Name a class that predicts labels.")
    return learner


def inner_learners(arguments: dict[str, Any]) -> dict[str, Any]:
    """With an estimator for each `{class: ...}`, also in lists such as a pipeline's steps."""
    built = {key: _built(value) for key, value in arguments.items()}
    if isinstance(steps := built.get("steps"), list):  # Their names may be left out.
        built["steps"] = [
            (f"step{number}", step) if hasattr(step, "fit") else step
            for number, step in enumerate(steps, 1)
        ]
    return built


def _built(value: Any) -> Any:
    match value:
        case {"class": str(path)}:
            arguments = {key: item for key, item in value.items() if key != "class"}
            return construct(path, arguments) if "." in path else _named(path, arguments)
        case [str(), {"class": _}, *_]:  # A named step.
            return tuple(map(_built, value))
        case list():
            return list(map(_built, value))
    return value


def _check_keys(name: str, arguments: dict[str, Any], known: list[str]) -> None:
    for key in arguments:
        if key not in known:
            raise InputError(f"The learner '{name}' has no option '{key}'.", suggest(key, known))


def _checked(spec: Any) -> Any:
    make_learner(spec)
    return spec


Learner = Annotated[Any, AfterValidator(_checked)]


class LearnerOptions(Options):
    learner: Learner = "ripper"

    @property
    def need_a_trial(self) -> bool:
        return not (isinstance(self.learner, str) and self.learner in LEARNERS)

    @property
    def caution(self) -> str:
        # The learner of that name is plain AdaBoost by definition.
        return "" if self.learner == "adaboost" else dropped_costs(make_learner(self.learner))
