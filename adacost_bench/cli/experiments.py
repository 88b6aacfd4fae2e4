"""The commands that run an experiment, or read its result folder."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from adacost_bench.cli.options import FAILED, JOBS, PATH

if TYPE_CHECKING:
    from adacost_bench.store.results import Run

logger = logging.getLogger(__name__)


@click.command()
@click.argument("config")
@click.option("--out", type=PATH, metavar="DIR", help="The result folder.  [default: results/NAME]")
@JOBS
@click.option("--dry-run", is_flag=True, help="Check the config and the data, and count the jobs.")
@click.option("--fresh", is_flag=True, help="First remove the folder's results, and no other file.")
@click.option("--scheduler", metavar="ADDRESS", help="Run the jobs on this Dask cluster.")
def run(
    config: str,
    out: Path | None,
    jobs: int | None,
    dry_run: bool,
    fresh: bool,
    scheduler: str | None,
) -> None:
    """Run an experiment, print its table and write its report.

    CONFIG is a YAML file, or the name of a shipped config. Only the jobs that the result folder
    lacks are run, so the same command resumes a run that was stopped.
    """
    from adacost_bench import runner
    from adacost_bench.config import load
    from adacost_bench.formatting.text import counted

    experiment = load(config)
    out = out or Path("results", experiment.name)
    if dry_run:
        forecast = runner.dry_run(experiment, out, fresh=fresh, scheduler=scheduler)
        click.echo(
            f"{experiment.name}: {counted(forecast.jobs, 'job')}, of which {forecast.to_run} to "
            f"run and {forecast.jobs - forecast.to_run} done in {out}."
        )
        sys.exit(FAILED if forecast.unavailable else 0)
    with progress_bar() as progress:
        outcome = runner.run(
            experiment, out, jobs=jobs, fresh=fresh, scheduler=scheduler, progress=progress
        )
    _show(outcome.run, out)


@click.command()
@click.argument("folder", metavar="DIR", type=PATH)
@click.option(
    "--metric",
    "metrics",
    multiple=True,
    metavar="NAME",
    help="Add a metric, by its name or import path. Repeat it for several.",
)
@click.option("--rank-by", metavar="NAME", help="Rank the algorithms by this metric.")
@click.option("--baseline", metavar="LABEL", help="Measure the others against this algorithm.")
def report(
    folder: Path,
    metrics: tuple[str, ...] = (),
    rank_by: str | None = None,
    baseline: str | None = None,
) -> None:
    """Write a run's tables, figures and page again, with no fitting."""
    from adacost_bench.report.publish import republish

    _show(republish(folder, metrics=metrics, rank_by=rank_by, baseline=baseline), folder)


@click.command()
@click.argument("folder", metavar="DIR", type=PATH)
@click.option(
    "--against", type=PATH, metavar="SUMMARY.csv", required=True, help="The expected figures."
)
@click.option(
    "--tolerance", type=float, metavar="POINTS", help="How far %loss may differ.  [default: 0.05]"
)
def check(folder: Path, against: Path, tolerance: float | None) -> None:
    """Compare a run's %loss with each row of a summary file.

    A row that the run lacks fails.
    """
    from adacost_bench.check import TOLERANCE, compare
    from adacost_bench.store import open_run

    comparison = compare(open_run(folder), against, TOLERANCE if tolerance is None else tolerance)
    click.echo(comparison)
    sys.exit(0 if comparison.passed else FAILED)


@click.command()
@click.option("--out", type=PATH, metavar="DIR", default="results", help="[default: results]")
@JOBS
def reproduce(out: Path, jobs: int | None) -> None:
    """Run the paper's experiments and the audit, and write every table and figure.

    A table whose run is not complete is left as it was.
    """
    from adacost_bench.paper import reproduce as paper

    with progress_bar() as progress:
        incomplete = paper.reproduce(out, jobs, progress)
    if incomplete:
        logger.warning(
            "These runs are not complete, so their tables were not updated: %s.",
            ", ".join(incomplete),
        )
        sys.exit(FAILED)
    logger.info("Start with %s and %s", out / "findings.md", out / "table2.md")


@click.command("list")
def list_names() -> None:
    """List the data sets, algorithms and shipped configs."""
    from adacost_bench.algorithms import ALGORITHMS
    from adacost_bench.config import about_config, shipped_configs
    from adacost_bench.datasets.builtin import BUILTIN

    sections = {
        "Data sets": [(name, kind.about) for name, kind in BUILTIN.items()],
        "Algorithms": [(name, algorithm.about) for name, algorithm in ALGORITHMS.items()],
        "Configs": [(name, about_config(path)) for name, path in shipped_configs().items()],
    }
    page = click.HelpFormatter(max_width=120)
    for title, rows in sections.items():
        with page.section(title):
            page.write_dl(rows or [("(none)", "")])
    click.echo(page.getvalue(), nl=False)


@contextmanager
def progress_bar(unit: str = "jobs") -> Iterator[Callable[[int, int], None]]:
    """A progress callback for `runner.run`. The bar shows once there is work."""
    from tqdm import tqdm

    bars: list[tqdm] = []

    def show(done: int, total: int) -> None:
        if not bars:
            layout = (
                "{l_bar}{bar}| {n_fmt}/{total_fmt} " + unit + ", {elapsed} gone, {remaining} left"
            )
            pause = 0.2 if sys.stderr.isatty() else 15  # A log keeps every line.
            # No smoothing: the runner mixes the jobs so that the mean pace is the best guide.
            bars.append(
                tqdm(total=total, smoothing=0, miniters=1, mininterval=pause, bar_format=layout)
            )
        bars[0].total = total
        bars[0].update(done - bars[0].n)
        if done == total:
            bars.pop().close()

    try:
        yield show
    finally:
        for bar in bars:
            bar.close()


def _show(run: "Run", folder: Path) -> None:
    from adacost_bench.report import terminal

    if not run.table.empty:
        click.echo(terminal(run, sys.stdout.isatty()))
        logger.info("The report is %s", folder / "report.html")
    if run.missing:
        logger.warning("The run is not complete. Run the same command to retry the missing jobs.")
        sys.exit(FAILED)
