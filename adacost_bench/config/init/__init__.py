"""`init`: a first config for a table, which runs as it is and marks each guess as one.

`survey` reads the table, and `guessing` settles what its values and names can. What is left
becomes `candidates`, which `trials` measure. `choosing` joins these steps, and `sections` writes.
"""

import os
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

from adacost_bench.base.durations import Duration
from adacost_bench.base.errors import InputError
from adacost_bench.base.files import write_text
from adacost_bench.config.init.choosing import Request, entry_for
from adacost_bench.config.init.sections import config_text
from adacost_bench.config.init.trials import Progress
from adacost_bench.datasets.user_file import FileSource
from adacost_bench.datasets.user_file.source import is_pattern
from adacost_bench.tables.formats import table_stem


def write_config(
    table: Path,
    target: str | None,
    out: Path | None = None,
    *,
    related: Sequence[Path] = (),
    first_test: date | None = None,
    trials: bool = True,
    progress: Progress = lambda done, total: None,
    **options: Any,
) -> Path:
    """Write a config for a table or a pattern, by default <stem>.yaml in the current folder.

    `options` are keys of `FileSource`, such as encoding, decimal, sheet, date or positive.
    They are written down as given.
    """
    named = next(path for path in (table, *table.parents) if not is_pattern(path))
    out = out or Path(f"{table_stem(named)}.yaml")
    if os.path.lexists(out):
        fix = "Choose another name with --out."
        raise InputError("This file exists, and init overwrites nothing.", fix, str(out))
    if len({table_stem(path) for path in related}) < len(related):
        raise InputError("Two related tables have the same name.", "Rename one of the files.")
    # These keys need a date, which may have yet to be guessed.
    dated = {"time_of_day": options.pop("time_of_day", None)}
    if delay := options.pop("label_delay", None):
        dated["label_delay"] = Duration(delay)
    given = FileSource.checked(file=table, target=target, **options).model_copy(update=dated)
    sources = given.expanded()
    # Several files share one split, whose test periods may not be those of a file's own trials.
    request = Request(related, first_test, trials and len(sources) == 1, progress)
    entries = [entry_for(source, request) for source in sources]
    if len({bool(entry.guesses.rolling) for entry in entries}) > 1:
        entries = [entry_for(source, replace(request, in_time=False)) for source in sources]
    for entry in entries:
        if not entry.sample:  # Loaded as a run will load it, so that what is wrong shows now.
            guesses = entry.guesses
            source = guesses.source.split_in_time() if guesses.rolling else guesses.source
            source.load(list(guesses.cost_columns.values()), guesses.regression)
    _create(out, config_text(entries, table.name, out.parent))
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
