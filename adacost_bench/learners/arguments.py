"""Checks of an estimator's arguments."""

from collections.abc import Callable, Collection
from numbers import Integral
from typing import Any

import numpy as np

from adacost_bench.base.errors import InputError, suggest

# An argument's name, its type, a test of its value, and that test in words.
Limit = tuple[str, Any, Callable[[Any], bool], str]


def check_choices(estimator: object, **choices: Collection[str | None]) -> None:
    for name, allowed in choices.items():
        if (value := getattr(estimator, name)) not in list(allowed):  # It may not be hashable.
            known = [choice for choice in allowed if choice]
            raise InputError(f"{name} cannot be {value!r}.", suggest(str(value), known))


def check_numbers(estimator: object, *limits: Limit) -> None:
    for name, kind, allowed, wanted in limits:
        value = getattr(estimator, name)
        typed = isinstance(value, kind) and not isinstance(value, bool)
        if not typed or (value is not None and not allowed(value)):
            raise InputError(f"{name} cannot be {value!r}.", f"It must be {wanted}.")


def check_folds(cv: Any) -> None:
    gives_splits = not isinstance(cv, str) and (hasattr(cv, "split") or np.iterable(cv))
    if not (int(cv) >= 2 if isinstance(cv, Integral) else gives_splits):
        raise InputError(f"cv cannot be {cv!r}.", "Give 2 or more folds, or a splitter.")
