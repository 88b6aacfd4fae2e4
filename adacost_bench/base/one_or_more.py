"""A config's key that takes a list, or a single value in place of a list of one."""

from typing import Annotated, Any, TypeVar

from pydantic import BeforeValidator


def _as_list(given: Any) -> Any:
    if given is None:
        return ()
    return given if isinstance(given, list | tuple) else (given,)


Item = TypeVar("Item")
OneOrMore = Annotated[tuple[Item, ...], BeforeValidator(_as_list)]
