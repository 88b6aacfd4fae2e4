"""The types that a model file may hold."""

from collections.abc import Callable
from typing import TypeVar

Kind = TypeVar("Kind", bound=type)

STORED_TYPES: dict[str, type] = {}


def stored(name: str) -> Callable[[Kind], Kind]:
    """Let a model file hold this dataclass.

    The name and the fields are a part of the file's format: the class may move or be renamed,
    and they may not. A field that is added later needs a default.
    """

    def register(kind: Kind) -> Kind:
        STORED_TYPES[name] = kind
        return kind

    return register
