"""The commands: the only place that prints or exits.

Each command imports what it needs, so that `--help` waits for no numerical library.
"""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from adacost_bench.errors import InputError

if TYPE_CHECKING:
    from adacost_bench.results import Run

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130

_PATH = click.Path(path_type=Path, readable=False)

logger = logging.getLogger(__name__)


class _Notes(logging.Handler):
    """Notes on standard error, above the progress bar if there is one."""

    def emit(self, record: logging.LogRecord) -> None:
        from tqdm import tqdm

        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        tqdm.write(prefix + record.getMessage(), file=sys.stderr)


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        package, notes = logging.getLogger(__package__), _Notes()
        level = package.level
        package.setLevel(logging.INFO)
        package.addHandler(notes)
        try:
            return super().invoke(ctx)
        except InputError as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(BAD_INPUT)
        except KeyboardInterrupt:
            kept = " Finished jobs are kept: the same command goes on from here."
            click.echo(f"\nStopped.{kept * (ctx.invoked_subcommand == 'run')}", err=True)
            ctx.exit(INTERRUPTED)
        finally:
            package.removeHandler(notes)
            package.setLevel(level)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="adacost-bench")
def main() -> None:
    """Reproduce the AdaCost paper, and find the model that loses the least money on your data.

    Exit status: 0 for success, 1 for a failed check or job, 2 for bad input.
    """
    for stream in (sys.stdout, sys.stderr):  # Tables have signs that not every encoding has.
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")


@main.command()
@click.argument("config")
@click.option(
    "--out", type=_PATH, metavar="DIR", help="The result folder.  [default: results/NAME]"
)
@click.option(
    "--jobs", type=click.IntRange(1), metavar="N", help="Worker processes.  [default: all cores]"
)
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
    lacks are run, so the same command goes on with a run that was stopped.
    """
    from adacost_bench import runner
    from adacost_bench.config import load

    experiment = load(config)
    out = out or Path("results", experiment.name)
    if dry_run:
        forecast = runner.dry_run(experiment, out, fresh=fresh, scheduler=scheduler)
        click.echo(
            f"{experiment.name}: {forecast.jobs} jobs, of which {forecast.to_run} to run and "
            f"{forecast.jobs - forecast.to_run} done in {out}."
        )
        sys.exit(FAILED if forecast.unavailable else 0)
    with progress_bar() as progress:
        outcome = runner.run(
            experiment, out, jobs=jobs, fresh=fresh, scheduler=scheduler, progress=progress
        )
    _show(outcome.run, out)


@main.command()
@click.argument("folder", metavar="DIR", type=_PATH)
def report(folder: Path) -> None:
    """Write a run's tables, figures and page again, with no fitting."""
    from adacost_bench.publish import republish

    _show(republish(folder), folder)


@main.command()
@click.argument("folder", metavar="DIR", type=_PATH)
@click.option(
    "--against", type=_PATH, metavar="SUMMARY.csv", required=True, help="The expected figures."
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


@main.command("list")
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
def progress_bar() -> Iterator[Callable[[int, int], None]]:
    """A progress callback for `runner.run`. The bar shows once there is work."""
    from tqdm import tqdm

    bars: list[tqdm] = []

    def show(done: int, total: int) -> None:
        if not bars:
            layout = "{l_bar}{bar}| {n_fmt}/{total_fmt} jobs, {elapsed} gone, {remaining} left"
            pause = 0.2 if sys.stderr.isatty() else 15  # A log keeps every line.
            # No smoothing: the runner mixes the jobs so that the mean pace is the best guide.
            bars.append(
                tqdm(total=total, smoothing=0, miniters=1, mininterval=pause, bar_format=layout)
            )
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
        logger.warning("The run is not complete. The same `run` command tries again what it lacks.")
        sys.exit(FAILED)
