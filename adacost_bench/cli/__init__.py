"""The commands: the only place that prints or exits.

Each command imports what it needs, so that `--help` waits for no numerical library.
"""

import logging
import sys
from collections import Counter
from typing import Any

import click

from adacost_bench.base.errors import InputError
from adacost_bench.base.interrupts import OUT_OF_MEMORY, raise_if_interrupt
from adacost_bench.cli import evaluate, experiments, export, models, predictions, scoring, starting
from adacost_bench.cli.options import BAD_INPUT, FAILED, INTERRUPTED

logger = logging.getLogger(__name__)


class _Notes(logging.Handler):
    """Notes on standard error, above the progress bar if there is one."""

    def emit(self, record: logging.LogRecord) -> None:
        from tqdm import tqdm

        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        tqdm.write(prefix + record.getMessage(), file=sys.stderr)


class _Commands(click.Group):
    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        """click keeps the last of a repeated option, and says nothing."""
        name, command, rest = super().resolve_command(ctx, args)
        if command is not None:
            parser = command.make_parser(click.Context(command, resilient_parsing=True))
            for option, count in Counter(parser.parse_args(list(rest))[2]).items():
                if count > 1 and not option.multiple and not getattr(option, "is_flag", False):
                    logger.warning(
                        "%s is given %d times, and only the last counts.", option.opts[0], count
                    )
        return name, command, rest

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
        except MemoryError:
            click.echo(f"Error: {OUT_OF_MEMORY}", err=True)
            ctx.exit(FAILED)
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
