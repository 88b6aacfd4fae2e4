"""The exit statuses, and the options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130

PATH = click.Path(path_type=Path, readable=False)
JOBS = click.option(
    "--jobs", type=click.IntRange(1), metavar="N", help="Worker processes.  [default: all cores]"
)
TRUST = click.option(
    "--trust", is_flag=True, help="Open a model that holds classes from outside scikit-learn."
)
HISTORY = click.option(
    "--history",
    type=PATH,
    multiple=True,
    metavar="PAST",
    help="Earlier rows, for history features. Give it once for each file.",
)
RELATED = click.option(
    "--related",
    multiple=True,
    metavar="NAME=FILE",
    callback=lambda _context, _option, given: _files_by_name(given),
    help="A related table, by its name in the config. Give it once for each.",
)
_READING: dict[str, dict[str, Any]] = {
    "encoding": {"metavar": "NAME", "help": "Such as cp1252 or utf-16."},
    "separator": {"metavar": "CHARACTER", "help": "Such as ';', or the word tab."},
    "decimal": {"type": click.Choice([".", ","]), "help": "The decimal mark."},
    "date-format": {"metavar": "FORMAT", "help": "Such as %d/%m/%Y."},
    "sheet": {"metavar": "NAME", "help": "A workbook's sheet, by name or position."},
    "header/--no-header": {"default": None, "help": "Does the first line name the columns?"},
    "header-line": {"type": click.IntRange(1), "metavar": "N", "help": "The header's line."},
    "totals-row": {"type": bool, "metavar": "true|false", "help": "Is the last row totals?"},
    "missing": {"multiple": True, "metavar": "WORD", "help": "A word for no value."},
}


def reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """The config's keys that say how a table is written. Those given arrive as `reading`."""
    for name, settings in reversed(_READING.items()):
        option = click.option(f"--{name}", expose_value=False, callback=_collect, **settings)
        command = option(command)
    return command


def _files_by_name(given: tuple[str, ...]) -> dict[str, Path]:
    files: dict[str, Path] = {}
    for text in given:
        name, _, path = text.partition("=")
        if not path:
            raise click.BadParameter(f"Write the table's name and its file, as NAME={text}.")
        if name in files:
            raise click.BadParameter(f"'{name}' is given twice. Put its rows in one file.")
        files[name] = Path(path)
    return files


def _collect(context: click.Context, option: click.Parameter, value: Any) -> None:
    reading = context.params.setdefault("reading", {})
    if value not in (None, ()):
        reading[option.name] = value
