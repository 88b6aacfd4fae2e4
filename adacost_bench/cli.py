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
_JOBS = click.option(
    "--jobs", type=click.IntRange(1), metavar="N", help="Worker processes.  [default: all cores]"
)
_TRUST = click.option(
    "--trust", is_flag=True, help="Open a model that holds classes from outside scikit-learn."
)
_READING = (
    click.option("--encoding", metavar="NAME", help="Such as cp1252 or utf-16."),
    click.option("--separator", metavar="CHARACTER", help="Such as ';', or the word tab."),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
    click.option("--sheet", metavar="NAME", help="A workbook's sheet, by name or position."),
    click.option("--header-line", type=click.IntRange(1), metavar="N", help="The header's line."),
    click.option("--totals-row", type=bool, metavar="true|false", help="Is the last row totals?"),
    click.option("--missing", multiple=True, metavar="WORD", help="A word for no value."),
)

logger = logging.getLogger(__name__)


def _reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """The config's keys that say how a table is written."""
    for option in reversed(_READING):
        command = option(command)
    return command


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
@_JOBS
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


@main.command()
@click.option("--out", type=_PATH, metavar="DIR", default="results", help="[default: results]")
@_JOBS
def reproduce(out: Path, jobs: int | None) -> None:
    """Run the paper's experiments and the audit, and write every table and figure.

    A table whose run is not complete is left as it was.
    """
    from adacost_bench.paper import reproduce as paper

    with progress_bar() as progress:
        incomplete = paper.reproduce(out, jobs, progress)
    if incomplete:
        logger.warning("Not complete, so what rests on it is as it was: %s.", ", ".join(incomplete))
        sys.exit(FAILED)
    logger.info("Start with %s and %s", out / "claims.md", out / "table2.md")


@main.command()
@click.argument("table", type=_PATH)
@click.option("--target", metavar="COLUMN", required=True, help="The column to predict.")
@click.option("--out", type=_PATH, metavar="CONFIG", help="[default: the table's name, with .yaml]")
@click.option("--positive", metavar="LABEL", multiple=True, help="A label that should be flagged.")
@_reading_options
@click.option("--date-format", metavar="FORMAT", help="Such as %d/%m/%Y.")
@click.option("--categorical", metavar="COLUMN", multiple=True, help="A column of categories.")
@click.option("--drop", metavar="COLUMN", multiple=True, help="A column that is no feature.")
def init(table: Path, target: str, out: Path | None, **options: Any) -> None:
    """Write a commented config for a table. It runs as it is, and overwrites nothing.

    The options after --out are the config's keys of the same names, for a table that needs them.
    """
    from adacost_bench.starter import write_config

    config = write_config(table, target, out, **options)
    logger.info("Wrote %s. Check its guesses, and then: adacost-bench run %s", config, config)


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


@main.command()
@click.argument("config")
@click.option("--algorithm", metavar="LABEL", help="Which of the config's algorithms.")
@click.option("--out", type=_PATH, metavar="MODEL", required=True, help="The model file to write.")
@click.option("--dataset", metavar="NAME", help="Which data set, if the config has several.")
@click.option(
    "--setting", type=float, metavar="VALUE", help="Which ratio or overhead, if it has several."
)
def train(
    config: str, algorithm: str | None, out: Path, dataset: str | None, setting: float | None
) -> None:
    """Fit one of a config's algorithms on all rows, and save the model."""
    from adacost_bench import training
    from adacost_bench.config import load

    model = training.train(load(config), out, algorithm, dataset, setting)
    if choice := getattr(model.estimator, "choice_", ""):
        logger.info("%s chose %s.", model.origin.algorithm, choice)
    logger.info("The model is %s", out)


@main.command()
@click.argument("model", type=_PATH)
@click.argument("table", type=_PATH)
@click.option("--out", type=_PATH, metavar="CSV", required=True, help="The file to write.")
@click.option("--reasons", is_flag=True, help="Add the main rule behind each flag.")
@_TRUST
@_reading_options
def predict(
    model: Path, table: Path, out: Path, reasons: bool, trust: bool, **reading: Any
) -> None:
    """Write a table's rows again, each with the model's score and flag, or its prediction.

    Columns are matched by name. The table is read as the training file was, unless the options
    from --encoding on say otherwise.
    """
    from adacost_bench import model_file, prediction

    opened = model_file.load(model, trust=trust)
    given = {key: value for key, value in reading.items() if value not in (None, ())}
    tally = prediction.predict(opened, table, out, reasons=reasons, reading=given)
    flagged = "" if opened.regression else f", {tally.flagged:,} flagged"
    logger.info("Wrote %s: %s row%s%s.", out, f"{tally.rows:,}", "s" * (tally.rows != 1), flagged)


@main.command()
@click.argument("model", type=_PATH)
@click.option("--out", type=_PATH, metavar="DIR", help="Also write the text and figures here.")
@_TRUST
def explain(model: Path, out: Path | None, trust: bool) -> None:
    """Show a model's rules or feature effects, and which features matter."""
    from adacost_bench import model_file
    from adacost_bench.explain import folder, text

    opened = model_file.load(model, trust=trust)
    click.echo(text.describe(opened), nl=False)
    if out is not None:
        logger.info("Wrote %s", ", ".join(map(str, folder.write(opened, out))))


@main.command()
def example() -> None:
    """Copy the tutorial's synthetic file, example-transactions.csv, into this folder."""
    from adacost_bench.destination import writing
    from adacost_bench.files import atomic, shipped

    out = Path("example-transactions.csv")
    content = (shipped("data") / out.name).read_bytes()
    with writing(out), atomic(out) as partial:
        if out.exists() and out.read_bytes() != content:
            raise InputError("Another file has this name.", "Move it away first.", str(out))
        partial.write_bytes(content)
    logger.info("Wrote %s", out)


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
