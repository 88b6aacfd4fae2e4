"""The command that checks a saved model on a later table."""

import logging
import sys
from pathlib import Path
from typing import Any

import click

from adacost_bench.cli.options import HISTORY, PATH, RELATED, TRUST, reading_options

logger = logging.getLogger(__name__)


@click.command("evaluate")
@click.argument("model", type=PATH)
@click.argument("table", type=PATH)
@click.option(
    "--against",
    type=PATH,
    metavar="OTHER_MODEL",
    help="Also say whether MODEL loses less than this one, such as the model in service.",
)
@click.option(
    "--segments",
    multiple=True,
    metavar="COLUMN",
    help="Give the loss and the rates for each of its values. It may be given several times.",
)
@HISTORY
@RELATED
@click.option(
    "--out", type=PATH, metavar="DIR", help="[default: results/evaluation-, and the table's name]"
)
@TRUST
@reading_options
def evaluate_model(
    model: Path,
    table: Path,
    against: Path | None,
    segments: tuple[str, ...],
    history: tuple[Path, ...],
    related: dict[str, Path],
    out: Path | None,
    trust: bool,
    reading: dict[str, Any],
) -> None:
    """Score a saved model against a later table's labels, and say whether to train again.

    A table without the target gets the drift alone.
    """
    from adacost_bench import model_file
    from adacost_bench.service import evaluation
    from adacost_bench.service.prediction.inputs import OtherFiles

    opened = model_file.load(model, trust=trust)
    rival = None
    if against:
        name = str(against) if against.name == model.name else against.name
        rival = evaluation.Rival(model_file.load(against, trust=trust), name)
    out = out or Path("results", f"evaluation-{table.name.partition('.')[0]}")
    others = OtherFiles(history, related)
    evaluation.check_folder(out, [model, against or model, table, *others.paths])
    found = evaluation.evaluate(opened, table, others, reading, against=rival, segments=segments)
    for warning in found.warnings:
        logger.warning("%s", warning)
    click.echo(evaluation.terminal(found, sys.stdout.isatty()))
    logger.info("The report is %s", evaluation.write(found, out))
