"""numba's cache of machine code, as an aid: if it is damaged or full, the kernel is compiled."""

import hashlib
import pickle
from contextlib import suppress
from typing import Any

from numba.core.caching import CompileResultCacheImpl, FunctionCache
from numba.core.serialize import dumps


class _CheckedEntries(CompileResultCacheImpl):
    """Damaged machine code would crash the process, so each entry carries its checksum."""

    def reduce(self, compiled: Any) -> tuple[bytes, bytes]:
        content = dumps(super().reduce(compiled))
        return hashlib.sha256(content).digest(), content

    def rebuild(self, target_context: Any, entry: tuple[bytes, bytes]) -> Any:
        checksum, content = entry
        if hashlib.sha256(content).digest() != checksum:
            raise ValueError("a cached kernel is damaged")
        return super().rebuild(target_context, pickle.loads(content))


class KernelCache(FunctionCache):
    _impl_class = _CheckedEntries

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(signature, target_context)
        except Exception:  # Unpickling damaged bytes can raise anything.
            with suppress(OSError):
                self.flush()  # An empty index lets the next save mend the cache.
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):  # The disk may be full, or the index damaged and read-only.
            super().save_overload(signature, compiled)
