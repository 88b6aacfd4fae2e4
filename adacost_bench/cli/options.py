"""The exit statuses, and the options that several commands share."""

from collections.abc import Callable
from pathlib import Path

import click

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130

PATH = click.Path(path_type=Path, readable=False)
JOBS = click.option(
    "--jobs", type=click.IntRange(1), metavar="N", help="Worker processes.  [default: all cores]"
)
TRUST = click.option(
    "--trust", is_flag=True, help="Open a model that holds classes from outside scikit-learn."
)
_READING = (
    click.option("--encoding", metavar="NAME", help="Such as cp1252 or utf-16."),
    click.option("--separator", metavar="CHARACTER", help="Such as ';', or the word tab."),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
    click.option("--date-format", metavar="FORMAT", help="Such as %d/%m/%Y."),
    click.option("--sheet", metavar="NAME", help="A workbook's sheet, by name or position."),
    click.option(
        "--header/--no-header", default=None, help="Does the first line name the columns?"
    ),
    click.option("--header-line", type=click.IntRange(1), metavar="N", help="The header's line."),
    click.option("--totals-row", type=bool, metavar="true|false", help="Is the last row totals?"),
    click.option("--missing", multiple=True, metavar="WORD", help="A word for no value."),
)


def reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """The config's keys that say how a table is written."""
    for option in reversed(_READING):
        command = option(command)
    return command
