"""The command that uses a saved model on a table."""

import logging
from pathlib import Path
from typing import Any

import click

from adacost_bench.cli.options import FAILED, HISTORY, PATH, RELATED, TRUST, reading_options

logger = logging.getLogger(__name__)


@click.command()
@click.argument("model", type=PATH)
@click.argument("table", type=PATH)
@click.option(
    "--out", type=PATH, metavar="FILE", required=True, help="A .csv, .csv.gz or .parquet file."
)
@HISTORY
@RELATED
@click.option("--reasons", is_flag=True, help="Add the leading causes of each flag.")
@click.option("--saving", is_flag=True, help="Add what a flag is expected to save on each row.")
@click.option("--features", is_flag=True, help="Add the features that the model worked out.")
@click.option(
    "--strict", is_flag=True, help="On a warning about the data, write nothing and exit 1."
)
@TRUST
@reading_options
def predict(
    model: Path,
    table: Path,
    out: Path,
    history: tuple[Path, ...],
    related: dict[str, Path],
    reasons: bool,
    saving: bool,
    features: bool,
    strict: bool,
    trust: bool,
    reading: dict[str, Any],
) -> None:
    """Write a table's rows again, each with the model's score and flag, or its prediction.

    Columns are matched by name. The table is read as the training file was, unless the options
    from --encoding on say otherwise.
    """
    from adacost_bench import model_file
    from adacost_bench.formatting.text import counted
    from adacost_bench.service import prediction

    opened = model_file.load(model, trust=trust)
    others = prediction.OtherFiles(history, related)
    added = {"reasons": reasons, "saving": saving, "features": features}
    try:
        counts = prediction.predict(
            opened, table, out, reading=reading, others=others, strict=strict, **added
        )
    except prediction.StrictFailure:
        click.echo(f"Error: --strict allows no warning, so {out} was not written.", err=True)
        raise click.exceptions.Exit(FAILED) from None
    flagged = "" if opened.regression else f", {counts.flagged:,} flagged"
    logger.info("Wrote %s: %s%s.", out, counted(counts.rows, "row"), flagged)
