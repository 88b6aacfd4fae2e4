"""The command that writes a saved model in another language."""

import logging
from pathlib import Path

import click

from adacost_bench.cli.options import PATH, TRUST

logger = logging.getLogger(__name__)


@click.command()
@click.argument("model", type=PATH)
@click.option("--sql", is_flag=True, help="As one SELECT, for SQLite, DuckDB and PostgreSQL.")
@click.option("--out", type=PATH, metavar="FILE", required=True, help="The file to write.")
@click.option(
    "--table", metavar="NAME", default="input_rows", show_default=True, help="The table to score."
)
@TRUST
def export(model: Path, sql: bool, out: Path, table: str, trust: bool) -> None:
    """Write a query that gives each row of a database's table its score and action.

    It takes additive, cwb and models of rules, alone or inside min-risk.
    """
    from adacost_bench import model_file
    from adacost_bench.base.destination import check_destination, whole_file
    from adacost_bench.base.errors import InputError
    from adacost_bench.formatting.text import counted
    from adacost_bench.model.sql import query_of
    from adacost_bench.service.destination import refuse_model_file
    from adacost_bench.tables.text import quoted

    if not sql:
        raise click.UsageError("Say what to export: add --sql.")
    if not all(table.split(".")):
        raise InputError(f"'{table}' is not a table's name.", "Give --table NAME or SCHEMA.NAME.")
    opened = model_file.load(model, trust=trust)
    query = query_of(opened, table)
    check_destination(out, [model])
    refuse_model_file(out)
    with whole_file(out) as file:
        file.write(query.text.encode())
    if names := query.decimal_commas:
        logger.warning(
            "Training's file had decimal commas in %s. The query reads 1.234,50 as training did, "
            "but takes the point of a bare 1.234 for a decimal point. Give such a column a numeric "
            "type.",
            quoted(names),
        )
    if names := query.given_features:
        logger.warning(
            "The query does not compute history features, or those of related tables. Its table "
            "needs %s for them, which are listed at the top of the file.",
            counted(len(names), "column"),
        )
    logger.info("Wrote %s: a query over %s.", out, table)
