"""The model file: one JSON object, with a format version and a checksum."""

import hashlib
import json
import logging
from importlib.metadata import version
from pathlib import Path
from typing import Any

from adacost_bench.base.errors import InputError
from adacost_bench.base.files import atomic
from adacost_bench.model_file import embedded, soundness
from adacost_bench.model_file.codec import decode, encode
from adacost_bench.model_file.model import Evidence, Model, Origin
from adacost_bench.tables import ReadOptions

logger = logging.getLogger(__name__)

FORMAT = "adacost-bench model"
FORMAT_VERSION = 1
MOST_BYTES = 4 * 10**9

_AGAIN = "Copy it again from where it was made, or train it again."


def save(model: Model, path: Path) -> None:
    """Write the file. It takes the place of an old one only once it has been opened again."""
    foreign: list[Any] = []
    content = {
        "format": FORMAT,
        "version": FORMAT_VERSION,
        "written_by": version("adacost-bench"),
        "trained_on": model.origin.model_dump(mode="json"),
        "cost_model": encode(model.cost_model, foreign),
        "reading": model.reading.model_dump(mode="json", exclude_defaults=True),
        "columns": encode(model.columns, foreign),
        "evidence": model.evidence.model_dump(mode="json"),
        "estimator": encode(model.estimator, foreign),
        "embedded": embedded.pack(foreign),
    }
    content["checksum"] = checksum(content)
    lines = (f"{_dumped(key)}: {_dumped(value)}" for key, value in content.items())
    with atomic(path) as partial:
        partial.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="ascii", newline="\n")
        _check_opens(content)


def load(path: Path, *, trust: bool = False) -> Model:
    """Open a model. Without `trust`, only our own and scikit-learn's classes are made."""
    try:
        return _model(_read(path), trust)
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
        if path.stat().st_size > MOST_BYTES:
            raise InputError(
                f"It is past the limit of {MOST_BYTES:,} bytes.", "Train a smaller one."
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
        foreign = embedded.unpack(content["embedded"], trust)
        model = Model(
            decode(content["estimator"], foreign),
            decode(content["columns"]),
            decode(content["cost_model"]),
            ReadOptions.model_validate(content["reading"]),
            Origin.model_validate(content["trained_on"]),
            Evidence.model_validate(content["evidence"]),
        )
        soundness.check(model)
    except InputError:
        raise
    except Exception as error:  # Wrong content can fail in any layer, and in any way.
        cause = str(error).partition("\n")[0] if isinstance(error, ValueError) else repr(error)
        fix = f"It is from adacost-bench {content.get('written_by')}. If that is newer, upgrade."
        raise InputError(f"The model cannot be used: {cause}.", f"{fix} {_AGAIN}") from error
    return model


def _check_opens(content: dict[str, Any]) -> None:
    try:
        _model(content, trust=False)
    except embedded.Untrusted as error:
        _model(content, trust=True)
        logger.warning("%s `predict` and `explain` will need --trust.", error.problem)
