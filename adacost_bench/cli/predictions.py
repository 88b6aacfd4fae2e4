"""The command that writes a run's answers for its test rows."""

import logging
from pathlib import Path

import click

from adacost_bench.cli.options import PATH

logger = logging.getLogger(__name__)


@click.command()
@click.argument("folder", metavar="DIR", type=PATH)
@click.option("--out", type=PATH, metavar="FILE", required=True, help="A CSV or .parquet file.")
def predictions(folder: Path, out: Path) -> None:
    """Write each algorithm's score and flag for every test row of a run.

    The column `row` is the row's number in its table, from 0.
    """
    from adacost_bench.service.destination import refuse_model_file
    from adacost_bench.store import open_run
    from adacost_bench.store.predictions import predictions as frames_of
    from adacost_bench.tables.output import check_table_destination, write_frames

    run = open_run(folder)
    frames = frames_of(run)
    check_table_destination(out)
    refuse_model_file(out)
    write_frames(out, frames)
    for missing in run.missing:
        logger.warning("Left out: %s", missing)
    logger.info("Wrote %s.", out)
