"""A user's own classes, as one compressed skops archive, which is tied to their versions."""

import base64
import sys
import warnings
import zipfile
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from adacost_bench.base.errors import InputError
from adacost_bench.base.stored import are_indices, require
from adacost_bench.scorers.from_sklearn import class_name
from adacost_bench.scorers.trees import check_children

# What scikit-learn's classifiers hold, beyond the estimators that skops trusts already. They are
# named in full, because a name that only starts with "sklearn." can lead to anything it imports.
INTERNALS = (
    "adacost_bench.model_file.format_1.stand_ins.Calibration",
    "adacost_bench.model_file.format_1.stand_ins.DecisionTreeClassifier",
    "adacost_bench.model_file.format_1.stand_ins.Nodes",
    "functools.partial",  # skops checks the function inside it too.
    "numpy.dtype",
    "sklearn.calibration._CalibratedClassifier",
    "sklearn.calibration._SigmoidCalibration",
    "sklearn.calibration._TemperatureScaling",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.gaussian_process._gpc._BinaryGaussianProcessClassifierLaplace",
    "sklearn.gaussian_process.kernels.ConstantKernel",
    "sklearn.gaussian_process.kernels.Product",
    "sklearn.gaussian_process.kernels.RBF",
    "sklearn.metrics._dist_metrics.ChebyshevDistance64",
    "sklearn.metrics._dist_metrics.EuclideanDistance64",
    "sklearn.metrics._dist_metrics.ManhattanDistance64",
    "sklearn.metrics._dist_metrics.MinkowskiDistance64",
    "sklearn.neighbors._ball_tree.BallTree",
    "sklearn.neighbors._kd_tree.KDTree",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.neural_network._stochastic_optimizers.SGDOptimizer",
    "sklearn.tree._tree.Tree",
    "sklearn.utils._bunch.Bunch",
    "sklearn.utils.validation.check_array",
)


class Untrusted(InputError):
    """The model opens only with `trust`."""


def pack(parts: Sequence[Any]) -> dict[str, Any]:
    import skops.io  # It imports every scikit-learn estimator, which our own models can skip.

    try:
        archive = skops.io.dumps(list(parts), compression=zipfile.ZIP_DEFLATED)
    except Exception as error:  # Saving runs the learner's own code, which may raise anything.
        raise InputError(
            f"skops cannot save this learner ({error}).", "Choose another learner."
        ) from error
    named = skops.io.get_untrusted_types(data=archive)
    return {
        "libraries": installed(["sklearn", *(name.partition(".")[0] for name in named)]),
        "skops": version("skops"),
        "archive": base64.b64encode(archive).decode(),
    }


def unpack(archive: bytes, skops_version: str, trust: bool) -> list[Any]:
    import skops.io
    from sklearn.exceptions import InconsistentVersionWarning

    try:
        named = skops.io.get_untrusted_types(data=archive)
    except TypeError as error:  # So skops meets an archive of a later protocol.
        raise InputError(
            f"The model was saved with skops {skops_version}, and {version('skops')} cannot "
            f"read it ({error}).",
            f"Train it again, or run: pip install skops=={skops_version}",
        ) from error
    outsiders = ", ".join(name for name in named if name not in INTERNALS)
    if outsiders and not trust:
        raise Untrusted(
            f"The model holds code from outside scikit-learn's estimators: {outsiders}.",
            "If you know where the file comes from and trust that code, add --trust.",
        )
    try:
        # Opening the file says more about another version than scikit-learn's warning does.
        with warnings.catch_warnings(action="ignore", category=InconsistentVersionWarning):
            parts = list(skops.io.loads(archive, trusted=named))
    except ImportError as error:
        raise InputError(
            f"The model needs a module that cannot be imported ({error}).",
            "Install it, or put it beside the model file.",
        ) from error
    check_trees(parts)
    return parts


def installed(libraries: Iterable[str]) -> dict[str, str]:
    """The version of each library that has been imported and states one, by its name for pip."""
    modules = {name: sys.modules.get(name.replace("scikit-learn", "sklearn")) for name in libraries}
    return {
        name.replace("sklearn", "scikit-learn"): str(module.__version__)
        for name, module in sorted(modules.items())
        if module and hasattr(module, "__version__") and name not in ("numpy", "adacost_bench")
    }


def import_also_from(*folders: Path) -> None:
    """For a user's own module. Installed packages still come first."""
    for folder in folders:
        if (name := str(folder.resolve())) not in sys.path:
            sys.path.append(name)


def check_trees(part: Any, width: int = 2**31, seen: set[tuple[int, int]] | None = None) -> None:
    """skops leaves the indices in scikit-learn's trees unchecked, and compiled code trusts them.

    `width` is the number of columns that the nearest estimator above insists on.
    """
    seen = set() if seen is None else seen
    if part is None or isinstance(part, str | int | float | type) or (id(part), width) in seen:
        return
    seen.add((id(part), width))
    width = getattr(part, "__dict__", {}).get("n_features_in_", width)
    if class_name(part) == "Tree":
        left, right = part.children_left, part.children_right
        _check_nodes(left == -1, left, right, part.feature, width)
    elif class_name(part) == "TreePredictor":
        nodes = part.nodes
        _check_nodes(
            nodes["is_leaf"] != 0, nodes["left"], nodes["right"], nodes["feature_idx"], width
        )
    for inner in inside(part):
        check_trees(inner, width, seen)


def inside(part: Any) -> Iterable[Any]:
    if isinstance(part, np.ndarray):
        return part.flat if part.dtype == object else ()
    if isinstance(part, dict):
        return part.values()
    if isinstance(part, list | tuple):
        return part
    return () if callable(part) else getattr(part, "__dict__", {}).values()


def _check_nodes(
    leaf: np.ndarray, left: np.ndarray, right: np.ndarray, column: np.ndarray, width: int
) -> None:
    check_children(~leaf, left, right)
    require(len(leaf) and are_indices(column[~leaf], width), "a tree points outside the columns")
