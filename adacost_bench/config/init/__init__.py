"""`init`: a first config for a table, which runs as it is and marks each guess as one."""

import os
from pathlib import Path
from typing import Any

from adacost_bench.base.errors import InputError
from adacost_bench.base.files import write_text
from adacost_bench.config.init.guessing import guess
from adacost_bench.config.init.sections import config_text
from adacost_bench.datasets.user_file import FileSource
from adacost_bench.datasets.user_file.source import is_pattern
from adacost_bench.tables.formats import table_stem


def write_config(table: Path, target: str | None, out: Path | None = None, **options: Any) -> Path:
    """Write a config for a table or a pattern, by default <stem>.yaml in the current folder.

    `options` are keys of `FileSource`, such as encoding, decimal, sheet, date_format or positive.
    They are written down as given.
    """
    named = next(path for path in (table, *table.parents) if not is_pattern(path))
    out = out or Path(f"{table_stem(named)}.yaml")
    if os.path.lexists(out):
        fix = "Choose another name with --out."
        raise InputError("This file exists, and init overwrites nothing.", fix, str(out))
    source = FileSource.checked(file=table, target=target, **options)
    guesses = [guess(each) for each in source.expanded()]
    _create(out, config_text(guesses, table.name, out.parent))
    return out


def _create(out: Path, text: str) -> None:
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        out.touch(exist_ok=False)  # Claims the name, in case it was taken while the table was read.
        try:
            write_text(out, text)
        except OSError:
            out.unlink()
            raise
    except OSError as error:
        problem = f"The config cannot be written: {error.strerror}."
        raise InputError(problem, "Choose another place with --out.", str(out)) from error
