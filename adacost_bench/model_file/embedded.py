"""The parts of a model that are not ours, as one compressed skops archive."""

import base64
import zipfile
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

from adacost_bench.base.errors import InputError

# What scikit-learn's classifiers hold, beyond the estimators that skops trusts already. They are
# named in full, because a name that only starts with "sklearn." can lead to anything it imports.
INTERNALS = (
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


def pack(parts: list[Any]) -> dict[str, str] | None:
    if not parts:
        return None
    import skops.io  # It imports every scikit-learn estimator, which our own models can skip.

    try:
        archive = skops.io.dumps(parts, compression=zipfile.ZIP_DEFLATED)
    except Exception as error:  # Saving runs the learner's own code, which may raise anything.
        raise InputError(
            f"skops cannot save this learner ({error}).", "Choose another learner."
        ) from error
    return {
        "scikit-learn": version("scikit-learn"),
        "skops": version("skops"),
        "archive": base64.b64encode(archive).decode(),
    }


def unpack(packed: dict[str, str] | None, trust: bool) -> Sequence[Any]:
    if packed is None:
        return ()
    import skops.io

    needed, installed = packed["scikit-learn"], version("scikit-learn")
    if needed != installed:
        raise InputError(
            f"The model needs scikit-learn {needed}, and {installed} is installed.",
            f"Train it again, or run: pip install scikit-learn=={needed}",
        )
    archive = base64.b64decode(packed["archive"], validate=True)
    try:
        named = skops.io.get_untrusted_types(data=archive)
    except TypeError as error:  # So skops meets an archive of a later protocol.
        raise InputError(
            f"The model was saved with skops {packed['skops']}, and {version('skops')} cannot "
            f"read it ({error}).",
            f"Train it again, or run: pip install skops=={packed['skops']}",
        ) from error
    outsiders = ", ".join(name for name in named if name not in INTERNALS)
    if outsiders and not trust:
        raise Untrusted(
            f"The model holds code from outside scikit-learn's estimators: {outsiders}.",
            "If you know where the file comes from and trust that code, add --trust.",
        )
    try:
        return list(skops.io.loads(archive, trusted=named))
    except ImportError as error:
        raise InputError(
            f"The model needs a package that cannot be imported ({error}).", "Install it."
        ) from error


class Untrusted(InputError):
    """The model opens only with `trust`."""
