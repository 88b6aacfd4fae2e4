"""The model file: one JSON object, with a format version and a checksum."""

import hashlib
import json
import logging
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from adacost_bench.base.errors import InputError
from adacost_bench.base.files import atomic
from adacost_bench.base.stored import require
from adacost_bench.model.model import Model
from adacost_bench.model_file import embedded, format_1
from adacost_bench.model_file.codec import MAX_BYTES, Decoder
from adacost_bench.model_file.content import content_of, model_of, trial_scores

logger = logging.getLogger(__name__)

FORMAT = "adacost-bench model"
# A new format adds its reader here. The older ones stay, and build today's `Model`.
READERS: dict[int, Callable[[dict[str, Any], bool], Model]] = {
    1: format_1.read,
    2: model_of,
    3: model_of,
}
FORMAT_VERSION = max(READERS)

_AGAIN = "Copy it again from where it was made, or train it again."


def save(model: Model, path: str | Path) -> None:
    """Write the file. It takes the place of an old one only if it can be opened again."""
    content: dict[str, Any] = {
        "format": FORMAT,
        "version": FORMAT_VERSION,
        "written_by": version("adacost-bench"),
    }
    content |= content_of(model)
    content["checksum"] = checksum(content)
    _check_opens(content)
    lines = (f"{_dumped(key)}: {_dumped(value)}" for key, value in content.items())
    with atomic(Path(path)) as partial:
        partial.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="ascii", newline="\n")


def load(path: str | Path, *, trust: bool = False) -> Model:
    """Open a model. Without `trust`, only our own and scikit-learn's classes are made."""
    if trust:
        embedded.import_also_from(Path(path).parent, Path())
    try:
        return _model(_read(Path(path)), trust)
    except InputError as error:
        raise type(error)(error.problem, error.fix, str(path)) from error


def is_model_file(path: Path) -> bool:
    """Whether it begins as one. A damaged or newer model counts too."""
    with path.open("rb") as file:
        return f'"{FORMAT}"'.encode() in file.read(200)


def checksum(content: dict[str, Any]) -> str:
    """Of the values and not of the bytes, so that other line ends or indents do no harm."""
    rest = {key: value for key, value in content.items() if key != "checksum"}
    return "sha256:" + hashlib.sha256(_dumped(rest).encode()).hexdigest()


def _dumped(value: Any) -> str:
    return json.dumps(value, allow_nan=False, separators=(",", ":"))


def _read(path: Path) -> dict[str, Any]:
    try:
        if not is_model_file(path):
            fix = "Give the file that `adacost-bench train` wrote; it comes before the table."
            raise InputError("This is not a model file.", fix)
        if path.stat().st_size > MAX_BYTES:
            raise InputError(
                f"It is past the limit of {MAX_BYTES:,} bytes.", "Train a smaller one."
            )
        content = json.loads(path.read_bytes())
        _check_whole(content)
    except OSError as error:
        raise InputError(f"It cannot be opened: {error.strerror}.", "Check the path.") from error
    except InputError:
        raise
    except (ValueError, AttributeError, RecursionError) as error:
        raise InputError("The model file is damaged or cut off.", _AGAIN) from error
    return content


def _check_whole(content: dict[str, Any]) -> None:
    found = content.get("version")
    if isinstance(found, int) and found > FORMAT_VERSION:  # Its checksum may be of another kind.
        raise InputError(
            f"The model has format {found}, from adacost-bench {content.get('written_by')}, and "
            f"this release reads formats up to {FORMAT_VERSION}.",
            "Upgrade adacost-bench, or train the model again.",
        )
    if content.get("checksum") != checksum(content):
        raise InputError("The model file is damaged or was edited: its checksum is wrong.", _AGAIN)


def _model(content: dict[str, Any], trust: bool) -> Model:
    try:
        model = READERS[content["version"]](content, trust)
        if not _libraries(content):
            require(np.isfinite(trial_scores(model, rows=1)).all(), "its scores are not numbers")
        elif _changed_libraries(content):
            _check_answers(model, content)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # Wrong content can fail in any layer, and in any way.
        cause = str(error).partition("\n")[0] if isinstance(error, ValueError) else repr(error)
        fix = f"It is from adacost-bench {content.get('written_by')}. If that is newer, upgrade."
        fix = _version_advice(content) if _changed_libraries(content) else f"{fix} {_AGAIN}"
        raise InputError(f"The model cannot be used: {cause.rstrip('.')}.", fix) from error
    return model


def _libraries(content: dict[str, Any]) -> dict[str, str]:
    """The saved version of each library whose classes loading has made."""
    return dict((content.get("embedded") or {}).get("libraries", {}))


def _changed_libraries(content: dict[str, Any]) -> dict[str, str]:
    saved = _libraries(content)
    return {
        name: saved[name] for name, now in embedded.installed(saved).items() if now != saved[name]
    }


def _version_advice(content: dict[str, Any]) -> str:
    pins = " ".join(f"{name}=={saved}" for name, saved in _changed_libraries(content).items())
    return (
        "It holds a class that was saved under another version of its library. "
        f"Train it again, or run: pip install {pins}"
    )


def _check_answers(model: Model, content: dict[str, Any]) -> None:
    """A library does not promise that its objects mean the same in another version."""
    if (stored := content["embedded"].get("trial_scores")) is None:
        with suppress(ValueError):  # A class may refuse made-up rows, but must not lack a part.
            trial_scores(model)
        logger.warning("The model's answers may have changed. %s", _version_advice(content))
        return
    same = np.allclose(trial_scores(model), Decoder().decode(stored), 1e-6, 1e-12, equal_nan=True)
    require(same, "it no longer gives the scores that it gave when it was saved")
    logger.warning(
        "The model's scores for made-up rows are unchanged. %s", _version_advice(content)
    )


def _check_opens(content: dict[str, Any]) -> None:
    try:
        _model(content, trust=False)
    except embedded.Untrusted as error:
        _check_opens_with_trust(content)
        logger.warning("%s Commands that open it will need --trust.", error.problem)
    if packed := content["embedded"]:
        logger.warning(
            "This file embeds a class that is not built in, so it is tied to the version of its "
            "library (%s). It may not open under another one.",
            ", ".join(map(" ".join, packed["libraries"].items())),
        )


def _check_opens_with_trust(content: dict[str, Any]) -> None:
    try:
        _model(content, trust=True)
    except InputError as error:
        raise InputError(
            f"The model is not saved, because it would not open again: {error.__cause__ or error}.",
            "The fitted estimator may hold only classes and functions that can be imported by "
            "name, so no lambdas or local functions.",
        ) from error
