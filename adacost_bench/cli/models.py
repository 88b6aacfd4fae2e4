"""The commands that save a model, and look into a saved one."""

import logging
from pathlib import Path

import click

from adacost_bench.cli.options import PATH, TRUST

logger = logging.getLogger(__name__)


@click.command()
@click.argument("config")
@click.option("--algorithm", metavar="LABEL", help="Which of the config's algorithms.")
@click.option("--out", type=PATH, metavar="MODEL", required=True, help="The model file to write.")
@click.option("--dataset", metavar="NAME", help="Which data set, if the config has several.")
@click.option(
    "--setting", type=float, metavar="VALUE", help="Which ratio or overhead, if it has several."
)
def train(
    config: str, algorithm: str | None, out: Path, dataset: str | None, setting: float | None
) -> None:
    """Fit one of a config's algorithms on its labelled rows, and save the model."""
    from adacost_bench.config import load
    from adacost_bench.service import training

    model = training.train(load(config), out, algorithm, dataset, setting)
    if choice := model.evidence.choice:
        logger.info("%s chose %s.", algorithm or "It", choice)
    logger.info("The model is %s", out)


@click.command()
@click.argument("model", type=PATH)
@click.option("--out", type=PATH, metavar="DIR", help="Also write the text and figures here.")
@TRUST
def explain(model: Path, out: Path | None, trust: bool) -> None:
    """Show a model's rules or feature effects, and which features matter."""
    from adacost_bench import model_file
    from adacost_bench.explain import folder, text

    opened = model_file.load(model, trust=trust)
    click.echo(text.describe(opened), nl=False)
    if out is not None:
        logger.info("Wrote %s", ", ".join(map(str, folder.write(opened, out))))
