"""The commands: the only place that prints or exits.

Each command imports what it needs, so that `--help` waits for no numerical library.
"""

import logging
import sys
from typing import Any

import click

from adacost_bench.base.errors import InputError
from adacost_bench.base.interrupts import raise_if_interrupt
from adacost_bench.cli import evaluate, experiments, export, models, predictions, scoring, starting
from adacost_bench.cli.options import BAD_INPUT, INTERRUPTED


class _Notes(logging.Handler):
    """Notes on standard error, above the progress bar if there is one."""

    def emit(self, record: logging.LogRecord) -> None:
        from tqdm import tqdm

        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        tqdm.write(prefix + record.getMessage(), file=sys.stderr)


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        package, notes = logging.getLogger("adacost_bench"), _Notes()
        level = package.level
        package.setLevel(logging.INFO)
        package.addHandler(notes)
        try:
            try:
                return super().invoke(ctx)
            except Exception as error:
                raise_if_interrupt(error)
                raise
        except InputError as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(BAD_INPUT)
        except KeyboardInterrupt:
            kept = " Finished jobs are kept: run the same command to resume."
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


for _module in experiments, starting, models, scoring, evaluate, export, predictions:
    for _command in vars(_module).values():
        if isinstance(_command, click.Command):
            main.add_command(_command)
