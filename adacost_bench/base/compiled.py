"""How kernels are compiled and cached. numba is imported when the first one needs it."""

import hashlib
import sys
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from functools import cache, cached_property, update_wrapper
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

_interpreting = ContextVar("interpreting", default=False)
# The wrappers by which C and Python call a kernel take long to compile, so only those in use are.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile with numba at the first call, and keep the machine code on disk if possible."""
    return cast(Function, Kernel(function))


def scoring_kernel(steps: Callable[..., int]) -> Callable[[Function], Function]:
    """A kernel that runs as plain Python for as long as that is quicker than loading numba.

    `steps` takes the kernel's arguments and says roughly how often its inner loop will run. The
    function, and any kernel that it calls, must give the same answers compiled or not.
    """

    def decorate(function: Function) -> Function:
        return cast(Function, Kernel(function, steps))

    return decorate


class Kernel:
    # What a process may still run as plain Python: about a third of numba's time to load.
    steps_left = 150_000

    def __init__(self, function: Callable[..., Any], steps: Callable[..., int] | None = None):
        update_wrapper(self, function)
        self.function, self.steps = function, steps
        # numba misses an edit to a kernel that this one calls in another file. It names its cache
        # after the function, so a name that follows all that it may call cannot go stale.
        function.__qualname__ += _digest(Path(function.__code__.co_filename).parent)

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        if _interpreting.get():
            return self.function(*arguments, **named)
        if self.steps and "numba" not in sys.modules:
            Kernel.steps_left -= self.steps(*arguments, **named)
            if Kernel.steps_left >= 0:
                return self.interpreted(*arguments, **named)
        return self.compiled(*arguments, **named)

    def interpreted(self, *arguments: Any, **named: Any) -> Any:
        token = _interpreting.set(True)
        try:
            with np.errstate(all="ignore"):  # Compiled code is silent too.
                return self.function(*arguments, **named)
        finally:
            _interpreting.reset(token)

    @cached_property
    def compiled(self) -> Any:
        import numba

        from adacost_bench.base.kernel_cache import KernelCache

        if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
            return self.interpreted
        compiled: Any = numba.njit(self.function, nogil=True, **_OPTIONS)
        with suppress(RuntimeError):  # Nothing is writable: each process compiles for itself.
            compiled._cache = KernelCache(self.function)
        return compiled

    @cached_property
    def _inner(self) -> Any:
        """For other kernels to call. It is cached as a part of them, and Python cannot call it."""
        import numba

        options: dict[str, Any] = {**_OPTIONS, "no_cpython_wrapper": True}
        return numba.njit(self.function, **options)

    @property
    def _numba_type_(self) -> Any:
        """How numba sees this kernel when another one calls it."""
        return self._inner._numba_type_


@cache
def _digest(folder: Path) -> str:
    """A kernel may call those of its own folder, and those of `portable`."""
    paths = [*sorted(folder.glob("*.py")), Path(__file__).with_name("portable.py")]
    sources = b"".join(path.read_bytes() for path in paths)
    return "_" + hashlib.sha256(sources).hexdigest()[:12]
