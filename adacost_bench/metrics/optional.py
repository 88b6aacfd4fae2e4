"""The metrics that a config asks for: a few by name, and any function by its import path.

They need only labels, scores and flags, so they are measured from a run's stored answers.
"""

import math
import pkgutil
import re
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from inspect import signature
from typing import Any

import numpy as np

from adacost_bench.base.errors import InputError, suggest
from adacost_bench.metrics.metric import Metric, Predictions
from adacost_bench.metrics.standard import METRICS

# Each of these puts the algorithms of one data set and setting in the order of their losses.
LOSSES = ("loss", "pct_loss", "savings", "savings_bahnsen")

_INPUTS = ("flags", "scores", "probabilities")
_OWN_KEYS = ("function", "of", "label", "higher_is_better")
_OTHER_COLUMNS = (
    *("dataset", "setting", "algorithm", "split", "round", "rounds", "flagged", "flags"),
    *("synthetic", "excess", "reference_excess", "train_rows", "test_rows", "skipped_rounds"),
    *("cpu_seconds", "choice", "loss_flag_none", "loss_flag_all", "savings_baseline"),
)


def _mean_over_splits(
    name: str, title: str, meaning: str, value: Callable[[Predictions], float], **fields: Any
) -> Metric:
    return Metric(
        name, title, meaning, (f"{name}.sum", f"{name}.splits"), partial(_once, value), **fields
    )


def _once(value: Callable[[Predictions], float], predictions: Predictions) -> tuple[float, float]:
    found = value(predictions)
    return (found, 1) if math.isfinite(found) else (0, 0)


def _f1(predictions: Predictions) -> float:
    from sklearn.metrics import f1_score

    if predictions.flags is None:
        return math.nan
    return float(
        f1_score(
            predictions.target,
            predictions.flags,
            average="macro" if predictions.many_classes else "binary",
            sample_weight=predictions.weights,
            zero_division=np.nan,
        )
    )


def _g_mean(predictions: Predictions) -> float:
    target, weights = predictions.target.astype(int), predictions.weights
    rows = np.bincount(target, weights)
    if predictions.flags is None or np.count_nonzero(rows) < 2:
        return math.nan
    recalls = (
        np.bincount(target, weights * (target == predictions.flags))[rows > 0] / rows[rows > 0]
    )
    return float(np.prod(recalls ** (1 / len(recalls))))


def _log_loss(predictions: Predictions) -> float:
    from sklearn.metrics import log_loss

    if not predictions.are_probabilities:
        return math.nan
    scores, classes = predictions.scores, 2
    if predictions.many_classes:  # Stored probabilities add up to 1 only in single precision.
        scores, classes = scores / scores.sum(axis=1, keepdims=True), scores.shape[1]
    target, weights = predictions.target.astype(int), predictions.weights
    return float(log_loss(target, scores, sample_weight=weights, labels=np.arange(classes)))


def _errors(predictions: Predictions) -> tuple[float, float]:
    if predictions.flags is None:
        return 0, 0
    return predictions.count(predictions.flags != predictions.target), predictions.weights.sum()


_BY_NAME = (
    _mean_over_splits(
        "f1",
        "F1",
        "F1 is the harmonic mean of precision and recall. Many classes have the mean of theirs.",
        _f1,
    ),
    _mean_over_splits(
        "g_mean", "G-mean", "G-mean is the geometric mean of the classes' recalls.", _g_mean
    ),
    _mean_over_splits(
        "log_loss",
        "Log loss",
        "Log loss is the mean of −ln of the true class's probability, so lower is better. An"
        " algorithm that gives only votes has none.",
        _log_loss,
        higher_is_better=False,
    ),
    Metric(
        "expected_cost",
        "Expected cost",
        "Expected cost is the mean loss of a test row, so lower is better.",
        ("loss", "test_weight"),
        higher_is_better=False,
    ),
    Metric(
        "error_rate",
        "Error rate",
        "The error rate is the share of rows decided wrongly, so lower is better.",
        ("errors", "test_weight"),
        _errors,
        higher_is_better=False,
    ),
)
NAMED = METRICS | {metric.name: metric for metric in _BY_NAME}


@dataclass(frozen=True)
class Function:
    """Called as scikit-learn's metrics are: with the labels, and then the flags or the scores."""

    path: str
    of: str
    arguments: dict[str, Any]

    def imported(self) -> Callable[..., Any]:
        module_name, _, name = self.path.rpartition(".")
        try:
            module = pkgutil.resolve_name(module_name)
        except Exception as error:  # Importing runs the user's own code, which may raise anything.
            raise InputError(
                f"'{self.path}' cannot be imported ({type(error).__name__}: {error}).",
                "Write it as MODULE.FUNCTION. Install the package, or put its file beside the"
                " config.",
            ) from error
        function: Callable[..., Any] | None = getattr(module, name, None)
        if not callable(function) or isinstance(function, type):
            public = [known for known in dir(module) if known.islower() and known[0] != "_"]
            raise InputError(f"'{module_name}' has no function '{name}'.", suggest(name, public))
        return function

    def __call__(self, predictions: Predictions) -> float:
        given = predictions.flags if self.of == "flags" else predictions.scores
        if given is None or (self.of == "probabilities" and not predictions.are_probabilities):
            return math.nan
        function, weights = self.imported(), predictions.weights
        # Copies, since the function may write to what it is given.
        arrays = [
            a.astype(int if a.dtype == bool else a.dtype) for a in (predictions.target, given)
        ]
        weighted = {} if (weights == 1).all() else {"sample_weight": weights.copy()}
        return float(function(*arrays, **self.arguments, **weighted))


def metric_of(entry: Any, listed: Iterable[Metric] = (), regression: bool = False) -> Metric:
    """From a name, an import path, or `{function: PATH, of: ...}`. Nothing is imported yet.

    A name may also be that of one of the `listed` metrics.

    >>> metric_of({"function": "sklearn.metrics.fbeta_score", "beta": 2, "label": "f2"}).name
    'f2'
    """
    known = NAMED | {metric.name: metric for metric in listed}
    if isinstance(entry, str) and entry in known:
        return known[entry]
    if isinstance(entry, str) and "." not in entry:
        raise InputError(
            f"There is no metric '{entry}'.",
            f"{suggest(entry, known)} Any other is written as {{function: MODULE.FUNCTION}}.",
        )
    keys = {"function": entry} if isinstance(entry, str) else entry
    if not isinstance(keys, Mapping) or not isinstance(keys.get("function"), str):
        raise InputError(
            "A metric is a name, or has the key 'function'.",
            "Write f1, or {function: sklearn.metrics.matthews_corrcoef, of: flags}.",
        )
    return _function_metric(keys, regression)


def _function_metric(keys: Mapping[str, Any], regression: bool) -> Metric:
    path = keys["function"]
    function_name = path.rpartition(".")[2]
    keys = {
        "function": path,
        "of": "scores" if regression else "flags",
        "label": function_name,
        "higher_is_better": not function_name.endswith(("_loss", "_error", "_cost", "_deviance")),
        **keys,
    }
    of, label, higher = keys["of"], keys["label"], keys["higher_is_better"]
    if of not in _INPUTS:
        raise InputError(f"of cannot be '{of}'.", suggest(str(of), _INPUTS))
    if not isinstance(higher, bool):
        raise InputError(f"higher_is_better cannot be '{higher}'.", "Write true or false.")
    # A label also names a file in spread/.
    if not isinstance(label, str) or not re.fullmatch(r"\w[\w-]{0,59}", label):
        raise InputError(
            f"A metric cannot be called '{label}'.",
            "Give it a label of up to 60 letters, digits, _ and -.",
        )
    if label.casefold() in (*NAMED, *LOSSES, *_OTHER_COLUMNS):
        raise InputError(
            f"The output already has a column '{label}'.",
            "Call this one something else with label.",
        )
    arguments = {key: value for key, value in keys.items() if key not in _OWN_KEYS}
    meaning = f"{label} is {path} of the {of}, and {'higher' if higher else 'lower'} is better."
    function = Function(path, of, arguments)
    return _mean_over_splits(label, label, meaning, function, higher_is_better=higher, keys=keys)


def check_metric(
    metric: Metric, regression: bool = False, classes: int = 2, weighted: bool = False
) -> None:
    """Try a metric on made-up rows, so that one that cannot work is refused before any fit.

    Three `classes` stand for many.
    """
    takes_scores = metric.keys is not None and metric.keys["of"] == "scores"
    if regression and not takes_scores and metric.name not in (*LOSSES, "expected_cost"):
        raise InputError(
            f"{metric.name} needs flags or probabilities, and squared-error has neither.",
            "Use a function of the scores, such as sklearn.metrics.mean_absolute_error.",
        )
    if metric.of_positives and classes > 2:
        raise InputError(
            f"{metric.name} is a metric of positives, and these data have many classes.",
            "Use f1, g_mean, log_loss, brier or a function that takes many classes.",
        )
    if metric.keys is None:
        return
    function = Function(metric.keys["function"], metric.keys["of"], {}).imported()
    _check_keys(function, metric.keys)
    try:
        with warnings.catch_warnings(action="ignore"):
            metric.value(_made_up(regression, classes, weighted))
    except Exception as error:
        raise InputError(
            f"'{metric.keys['function']}' fails on a trial with labels and {metric.keys['of']}"
            f" ({type(error).__name__}: {str(error).rstrip('.')}).",
            "It must take those two arrays, and sample_weight if the rows have weights, and give"
            " one number. `of` may be flags, scores or probabilities.",
        ) from error


def _check_keys(function: Callable[..., Any], keys: Mapping[str, Any]) -> None:
    try:
        parameters = list(signature(function).parameters.values())[2:]
    except ValueError:  # A compiled function may have no signature.
        return
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters):
        return
    known = [*_OWN_KEYS, *(parameter.name for parameter in parameters)]
    for key in keys:
        if key not in known:
            raise InputError(f"The key '{key}' is not known here.", suggest(key, known))


def _made_up(regression: bool, classes: int, weighted: bool) -> Predictions:
    rng, rows = np.random.default_rng(0), 100 * classes
    target, scores = np.arange(rows) % classes, rng.dirichlet(np.ones(classes), rows)
    weights = rng.uniform(1, 2, rows) if weighted else np.ones(rows)
    made_up = Predictions(target, scores, True, scores.argmax(axis=1), weights)
    if classes > 2:
        return made_up
    if regression:
        return replace(made_up, target=scores[:, 0], scores=scores[:, 1], flags=None)
    return replace(made_up, target=target == 1, scores=scores[:, 1], flags=scores[:, 1] > 0.5)
