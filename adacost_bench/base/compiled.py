"""How kernels are compiled and cached."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile with numba, and keep the machine code on disk where that is possible."""
    # numba misses an edit to a kernel that this one calls in another file. It names its
    # cache after the function, so a name that follows the whole folder's source cannot go stale.
    function.__qualname__ += _digest(Path(function.__code__.co_filename).parent)
    # Nothing calls a kernel from C, and that wrapper takes time to compile.
    compiled = numba.njit(function, nogil=True, error_model="numpy", no_cfunc_wrapper=True)  # type: ignore[call-overload]
    with suppress(RuntimeError):  # Nothing is writable: each process compiles for itself.
        compiled.enable_caching()
    return cast(Function, compiled)


@cache
def _digest(folder: Path) -> str:
    sources = b"".join(path.read_bytes() for path in sorted(folder.glob("*.py")))
    return "_" + hashlib.sha256(sources).hexdigest()[:12]
