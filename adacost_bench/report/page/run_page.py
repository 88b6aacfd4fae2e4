"""report.html for a run."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from markupsafe import Markup

from adacost_bench.report import answer, page, wording
from adacost_bench.report.findings import Findings
from adacost_bench.report.page import Section, paragraph
from adacost_bench.report.table import Table
from adacost_bench.report.tables import setup
from adacost_bench.report.tables.capacity import capacities
from adacost_bench.report.tables.leaderboard import leaderboards
from adacost_bench.store.results import Run

_DATED_FIGURES = ("savings-by-flags", "over-time")


def render_page(
    findings: Findings,
    tables: Mapping[str, Table],
    statistics: Sequence[Table],
    figures: Mapping[Path, str],
) -> str:
    """`tables` are by the names of their files, and `figures` has each PNG file's caption."""
    run = findings.run
    pictures = {png.stem: page.picture(png, caption) for png, caption in figures.items()}
    dated = [pictures.pop(name) for name in _DATED_FIGURES if name in pictures]

    def shown(*names: str) -> list[Markup]:
        return [_table(run, tables.get(name)) for name in names]

    boards = [] if findings.reproduces_paper else leaderboards(findings)
    warnings = [
        page.warning_box("This run is incomplete.", run.missing),
        page.warning_box("Warnings about the data", wording.data_warnings(run)),
    ]
    sections = [
        Section(
            "leaderboard",
            "Leaderboard",
            [*warnings, *(_table(run, board) for board in boards)] if boards else [],
        ),
        Section("answer", "The answer", [*([] if boards else warnings), *_answer(findings)]),
        Section("reviewers", "What is one more reviewer worth?", _reviewers(findings, dated[:1])),
        Section("time", "Over time", dated[1:]),
        Section("tables", "Tables", shown("table", "loss", "savings", "spread/savings")),
        Section("figures", "Figures", list(pictures.values())),
        Section("flagged", "Flags and metrics", shown("flagged", "metrics")),
        Section("statistics", "Statistics", [_table(run, table) for table in statistics]),
        Section("choices", "What was chosen", [_table(run, setup.choices_table(findings))]),
        Section("run", "What was run", _what_was_run(findings)),
    ]
    return page.render(run.name, sections)


def _table(run: Run, table: Table | None) -> Markup:
    """Without the data sets' caveats, which the page gives under the answer and the data sets."""
    if table is None:
        return Markup()
    caveats = wording.caveats(run)
    return page.table(replace(table, notes=[note for note in table.notes if note not in caveats]))


def _answer(findings: Findings) -> list[Markup]:
    run = findings.run
    conclusions = (
        page.card(
            conclusion.where,
            conclusion.winner,
            [
                paragraph(" ".join(conclusion.details)),
                paragraph(" ".join(conclusion.warnings), "warning"),
            ],
        )
        for conclusion in answer.conclusions(findings)
    )
    synthetic = [
        f"{note} Results on made-up rows need not carry over to real ones."
        for note in wording.synthetic_note(run.datasets.values())
    ]
    meaning = (
        f"{wording.pct_loss_meaning(run)} A loss is the total over the test rows, which the model"
        " did not see in training."
    )
    return [
        paragraph(answer.headline(findings), "headline"),
        page.cards(conclusions),
        *(paragraph(text, "warning") for text in [*wording.cost_blind_note(run), *synthetic]),
        *(paragraph(text, "note") for text in [meaning, *wording.caveats(run)]),
    ]


def _reviewers(findings: Findings, pictures: list[Markup]) -> list[Markup]:
    if not (found := capacities(findings)):
        return []
    cards = []
    for capacity in found:
        lead, *rest = capacity.sentences()
        cards.append(page.card(wording.case_name(capacity.case), lead, map(paragraph, rest)))
    return [
        page.cards(cards),
        *pictures,
        *(_table(findings.run, capacity.table(findings)) for capacity in found),
    ]


def _what_was_run(findings: Findings) -> list[Markup]:
    run = findings.run
    return [
        page.table(setup.datasets_table(run)),
        page.table(setup.algorithms_table(findings)),
        page.folded_code("The config", setup.config_text(run.config)) if run.config else Markup(),
        paragraph(", ".join(f"{name} {version}" for name, version in run.versions.items()), "note"),
    ]
