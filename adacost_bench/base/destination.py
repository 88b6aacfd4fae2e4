"""The file that a command is to write: checked before the work, and written without a traceback."""

import glob
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

from adacost_bench.base.errors import InputError
from adacost_bench.base.files import PARTIAL_SUFFIX, atomic


def check_destination(out: Path, inputs: Iterable[Path] = ()) -> None:
    """Make its folder, and refuse a path that is an input, is no file, or cannot be written."""
    with writing(out):
        if out.exists() and not out.is_file():
            raise InputError("This is not an ordinary file.", "Give --out a file's name.", str(out))
        if out.exists() and any(path.exists() and out.samefile(path) for path in inputs):
            problem = "The command reads this file, and would write over it."
            raise InputError(problem, "Give --out another name.", str(out))
        if file := next((parent for parent in out.parents if parent.is_file()), None):
            raise InputError("This is a file, not a folder.", "Give --out another name.", str(file))
        out.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=out.parent).close()


@contextmanager
def writing(out: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"It cannot be written: {error.strerror}.",
            "Give --out a place that you may write to, with room to spare.",
            str(out),
        ) from error


@contextmanager
def whole_file(out: Path) -> Iterator[IO[bytes]]:
    """A file that becomes `out` when the block has finished.

    Until then it has no name, so a killed process leaves none of the user's rows behind. A kill
    during the final copy can leave a hidden file, which the next write to `out` removes.
    """
    target = out.resolve()
    with writing(out), tempfile.TemporaryFile(dir=target.parent) as file:
        yield file
        file.seek(0)
        with _only_writer_of(target), atomic(target) as partial, partial.open("wb") as copy:
            shutil.copyfileobj(file, copy)


@contextmanager
def _only_writer_of(target: Path) -> Iterator[None]:
    """Writers take turns at the folder, so a partial file that one of them finds has no owner."""
    with ExitStack() as stack:
        with suppress(ImportError, OSError):  # Where folders have no locks, nothing is removed.
            import fcntl

            folder = os.open(target.parent, os.O_RDONLY)
            stack.callback(os.close, folder)
            fcntl.flock(folder, fcntl.LOCK_EX)
            for left in target.parent.glob(f".{glob.escape(target.name)}.*{PARTIAL_SUFFIX}"):
                left.unlink(missing_ok=True)
        yield
