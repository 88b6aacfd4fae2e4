"""The commands that use a saved model on a table."""

import logging
from pathlib import Path
from typing import Any

import click

from adacost_bench.cli.options import PATH, TRUST, reading_options

logger = logging.getLogger(__name__)


@click.command()
@click.argument("model", type=PATH)
@click.argument("table", type=PATH)
@click.option("--out", type=PATH, metavar="CSV", required=True, help="The file to write.")
@click.option("--reasons", is_flag=True, help="Add the main rule behind each flag.")
@TRUST
@reading_options
def predict(
    model: Path, table: Path, out: Path, reasons: bool, trust: bool, **reading: Any
) -> None:
    """Write a table's rows again, each with the model's score and flag, or its prediction.

    Columns are matched by name. The table is read as the training file was, unless the options
    from --encoding on say otherwise.
    """
    from adacost_bench import model_file
    from adacost_bench.service import prediction

    opened = model_file.load(model, trust=trust)
    given = {key: value for key, value in reading.items() if value not in (None, ())}
    tally = prediction.predict(opened, table, out, reasons=reasons, reading=given)
    flagged = "" if opened.regression else f", {tally.flagged:,} flagged"
    logger.info("Wrote %s: %s row%s%s.", out, f"{tally.rows:,}", "s" * (tally.rows != 1), flagged)
