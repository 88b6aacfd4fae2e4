"""The commands that give a newcomer a file to start from."""

import logging
import shlex
from datetime import datetime
from pathlib import Path
from typing import Any

import click

from adacost_bench.base.errors import InputError
from adacost_bench.cli.experiments import progress_bar
from adacost_bench.cli.options import PATH, reading_options

logger = logging.getLogger(__name__)


@click.command()
@click.argument("tables", metavar="TABLE", type=PATH, nargs=-1, required=True)
@click.option(
    "--target", metavar="COLUMN", help="The column to predict. ARFF and KEEL name their own."
)
@click.option("--out", type=PATH, metavar="CONFIG", help="[default: the table's name, with .yaml]")
@click.option("--positive", metavar="LABEL", multiple=True, help="A label that should be flagged.")
@click.option(
    "--related", type=PATH, metavar="FILE", multiple=True, help="Another table to join by a key."
)
@click.option(
    "--first-test",
    type=click.DateTime(["%Y-%m-%d"]),
    metavar="DATE",
    help="The first test day. Trials end before it.",
)
@click.option("--no-trials", is_flag=True, help="Keep what usually pays, and measure nothing.")
@click.option("--date", metavar="COLUMN", help="When each row happened.")
@click.option("--label-delay", metavar="LENGTH", help="How long a label takes, such as 7d.")
@reading_options
@click.option("--categorical", metavar="COLUMN", multiple=True, help="A column of categories.")
@click.option("--drop", metavar="COLUMN", multiple=True, help="A column that is no feature.")
def init(
    tables: tuple[Path, ...],
    out: Path | None,
    related: tuple[Path, ...],
    first_test: datetime | None,
    no_trials: bool,
    reading: dict[str, Any],
    **keys: Any,
) -> None:
    """Write a commented config for a table, ready to run. No file is overwritten.

    TABLE may be a pattern in quotation marks, such as 'keel/*.dat', for one data set a file.
    For a dated log, quick trials choose the features. Most tables need no option but --target.
    """
    from adacost_bench.config.init import write_config
    from adacost_bench.tables.options import keys_as_options

    if len(tables) > 1:
        fix = "For several, give a pattern in quotation marks, such as 'keel/*.dat'."
        raise InputError(f"init takes one table, and was given {len(tables)}.", fix)
    with keys_as_options(*keys), progress_bar("trials") as progress:
        config = write_config(
            tables[0],
            out=out,
            related=related,
            first_test=first_test,
            trials=not no_trials,
            progress=progress,
            **reading,
            **keys,
        )
    command = shlex.join(["adacost-bench", "run", str(config)])
    logger.info("Wrote %s. Check its guesses, and then: %s", config, command)


@click.command()
def example() -> None:
    """Write the tutorial's synthetic files into this folder."""
    from adacost_bench.base.destination import writing
    from adacost_bench.base.files import atomic, shipped
    from adacost_bench.datasets.example_log import example_files

    transactions = shipped("data") / "example-transactions.csv"
    contents = {transactions.name: transactions.read_bytes(), **example_files()}
    files = {Path(name): content for name, content in contents.items()}
    for out, content in files.items():
        with writing(out):
            if out.exists() and out.read_bytes() != content:
                raise InputError("Another file has this name.", "Move it away first.", str(out))
    for out, content in files.items():
        with writing(out), atomic(out) as partial:
            partial.write_bytes(content)
        logger.info("Wrote %s", out)
