"""report.html: the whole report in one file that needs no network."""

import base64
import json
from collections.abc import Sequence
from pathlib import Path

import jinja2
import yaml
from markupsafe import Markup

from adacost_bench.report import answer, score_tables, wording
from adacost_bench.report.findings import Findings
from adacost_bench.report.table import Table, to_html


def render_page(
    findings: Findings,
    scores: dict[str, Table],
    statistics: Sequence[Table],
    figures: Sequence[tuple[Path, str]],
) -> str:
    """`figures` holds the path of each PNG file, and its caption."""
    run = findings.run
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["table"] = lambda table: Markup(to_html(table))  # It escapes every cell.
    config = json.loads(json.dumps(run.config, default=str))  # Only types that YAML can write.
    return environment.get_template("page.html.jinja").render(
        run=run,
        headline=answer.headline(findings),
        verdicts=answer.verdicts(findings),
        pct_loss_meaning=wording.pct_loss_meaning(run),
        synthetic=wording.synthetic_note(run.datasets.values()),
        caveats=wording.caveats(run),
        scores=[table for name, table in scores.items() if name != "flagged"],
        flagged=scores.get("flagged"),
        figures=[(base64.b64encode(png.read_bytes()).decode(), text) for png, text in figures],
        statistics=statistics,
        choices=score_tables.choices_table(findings),
        datasets=score_tables.datasets_table(run),
        algorithms=score_tables.algorithms_table(findings),
        config=yaml.safe_dump(config, sort_keys=False, allow_unicode=True, default_flow_style=None),
    )
