"""How much memory there is, so that work which cannot fit is refused before it starts."""

from contextlib import suppress
from pathlib import Path

import psutil

from adacost_bench.base.errors import InputError

# A container's limit, under each version of Linux's control groups. psutil sees only the host's.
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def total() -> int:
    """In bytes. It leaves aside what is in use now, so that a refusal does not come and go."""
    limits = [psutil.virtual_memory().total]
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # "max" stands for no limit.
            limits.append(int(Path(path).read_text()))
    with suppress(AttributeError):  # As `ulimit -v` sets it, where there is such a thing.
        limits.append(psutil.Process().rlimit(psutil.RLIMIT_AS)[0])
    return int(min(limit for limit in limits if limit > 0))


def require(needed: float, work: str, fix: str, where: str = "", limit: int | None = None) -> None:
    """`limit` is a cluster worker's, if the work is not done on this machine."""
    if needed > (available := limit or total()):
        holder = "the largest worker" if limit else "this machine"
        raise InputError(
            f"{work} would take about {in_words(needed)} of memory, and {holder} has"
            f" {in_words(available)}.",
            fix,
            where,
        )


def in_words(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"
