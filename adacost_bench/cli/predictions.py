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
    from adacost_bench.base.destination import check_destination, writing
    from adacost_bench.base.files import atomic
    from adacost_bench.formatting.spreadsheet import to_csv
    from adacost_bench.formatting.text import counted
    from adacost_bench.store import open_run
    from adacost_bench.store.predictions import predictions as frames_of

    run = open_run(folder)
    frames = frames_of(run)
    check_destination(out)
    rows = 0
    with writing(out), atomic(out) as partial:
        if out.suffix.lower() == ".parquet":
            import pandas as pd

            whole = pd.concat(frames, ignore_index=True)
            whole.to_parquet(partial)
            rows = len(whole)
        else:
            with partial.open("w", encoding="utf-8", newline="") as file:
                for frame in frames:
                    file.write(to_csv(frame, header=not rows))
                    rows += len(frame)
    for missing in run.missing:
        logger.warning("Left out: %s", missing)
    logger.info("Wrote %s: %s.", out, counted(rows, "row"))
