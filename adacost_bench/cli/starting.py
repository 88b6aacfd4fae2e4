"""The commands that give a newcomer a file to start from."""

import logging
from pathlib import Path
from typing import Any

import click

from adacost_bench.base.errors import InputError
from adacost_bench.cli.options import PATH, reading_options

logger = logging.getLogger(__name__)


@click.command()
@click.argument("table", type=PATH)
@click.option("--target", metavar="COLUMN", required=True, help="The column to predict.")
@click.option("--out", type=PATH, metavar="CONFIG", help="[default: the table's name, with .yaml]")
@click.option("--positive", metavar="LABEL", multiple=True, help="A label that should be flagged.")
@reading_options
@click.option("--date-format", metavar="FORMAT", help="Such as %d/%m/%Y.")
@click.option("--categorical", metavar="COLUMN", multiple=True, help="A column of categories.")
@click.option("--drop", metavar="COLUMN", multiple=True, help="A column that is no feature.")
def init(table: Path, target: str, out: Path | None, **options: Any) -> None:
    """Write a commented config for a table. It runs as it is, and overwrites nothing.

    The options after --out are the config's keys of the same names, for a table that needs them.
    """
    from adacost_bench.config.init import write_config

    config = write_config(table, target, out, **options)
    logger.info("Wrote %s. Check its guesses, and then: adacost-bench run %s", config, config)


@click.command()
def example() -> None:
    """Copy the tutorial's synthetic file, example-transactions.csv, into this folder."""
    from adacost_bench.base.destination import writing
    from adacost_bench.base.files import atomic, shipped

    out = Path("example-transactions.csv")
    content = (shipped("data") / out.name).read_bytes()
    with writing(out), atomic(out) as partial:
        if out.exists() and out.read_bytes() != content:
            raise InputError("Another file has this name.", "Move it away first.", str(out))
        partial.write_bytes(content)
    logger.info("Wrote %s", out)
