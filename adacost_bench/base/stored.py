"""The types that a model file may hold."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

Kind = TypeVar("Kind", bound=type)

STORED_TYPES: dict[str, type] = {}


def stored(name: str) -> Callable[[Kind], Kind]:
    """Let a model file hold this dataclass.

    The name and the fields are a part of the file's format: the class may move or be renamed,
    and they may not. A field that is added later needs a default. Loading checks each
    field against its annotation, and the class checks the rest itself in `__post_init__`.
    """

    def register(kind: Kind) -> Kind:
        STORED_TYPES[name] = kind
        return kind

    return register


def require(holds: object, otherwise: str) -> None:
    """For a stored class's checks. Compiled code trusts every index that it is given."""
    if not holds:
        raise ValueError(otherwise)


def are_indices(array: np.ndarray, end: int, least: int = 0) -> bool:
    """Whether it is a list of whole numbers from `least` up to, but not including, `end`."""
    whole = array.ndim == 1 and array.dtype.kind in "iu"
    return whole and bool(((array >= least) & (array < end)).all())
