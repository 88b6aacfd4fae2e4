"""The file that a command is to write: checked before the work, and written without a traceback."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from adacost_bench.base.errors import InputError


def check_destination(out: Path, inputs: Iterable[Path] = ()) -> None:
    """Make its folder, and refuse a path that is an input, is no file, or cannot be written."""
    with writing(out):
        if out.exists() and not out.is_file():
            raise InputError("This is not an ordinary file.", "Give --out a file's name.", str(out))
        if out.exists() and any(path.exists() and out.samefile(path) for path in inputs):
            problem = "The command reads this file, and would write over it."
            raise InputError(problem, "Give --out another name.", str(out))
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
