"""report.html for a run: the answer, and then everything else folded away."""

from collections.abc import Collection, Iterable, Mapping, Sequence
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

_MAX_CASES_OPEN = 4  # More would bury the ranks across them.
_KINDS_OF_FILE = {
    "Numbers": ".csv",
    "Tables": ".md",
    "Tables for LaTeX": ".tex",
    "Figures": ".png",
    "Figures for a paper": ".pdf",
}


class _Notes:
    """Gives each note once: a table goes without those that the page has had already."""

    def __init__(self) -> None:
        self._given: set[str] = set()

    def new(self, notes: Iterable[str]) -> list[str]:
        fresh = [note for note in dict.fromkeys(notes) if note not in self._given]
        self._given.update(fresh)
        return fresh

    def table(self, table: Table | None) -> Markup:
        if table is None:
            return Markup()
        return page.table(replace(table, notes=self.new(table.footnotes()), bold_means=""))


def render_page(
    findings: Findings,
    tables: Mapping[str, Sequence[Table]],
    figures: Mapping[Path, str],
    files: Collection[str],
) -> str:
    """`tables` are by the names of their files, and `figures` has each PNG file's caption."""
    run, notes = findings.run, _Notes()
    pictures = {png.stem: page.picture(png, caption) for png, caption in figures.items()}

    def drawn(*names: str) -> list[Markup]:
        return [pictures.pop(name) for name in names if name in pictures]

    def shown(*names: str) -> list[Markup]:
        return [notes.table(table) for name in names for table in tables.get(name, ())]

    notes.new(wording.data_notes(run))  # These stand under the answer.
    main = list(tables["table"]) if findings.reproduces_paper or not findings.cells else []
    main = main or leaderboards(findings)
    how_to_read = notes.new(note for table in main for note in table.footnotes())
    cards, boards = _cards(findings), [notes.table(table) for table in main]
    # With many cases, the headline and the first table speak for them all.
    sums_up = findings.reproduces_paper or findings.ranking
    many = bool(sums_up) and len(findings.leading) > _MAX_CASES_OPEN
    top = [
        page.warning_box("This run is incomplete.", run.missing),
        paragraph(answer.headline(findings), "headline"),
        *([boards[0]] if many else [cards, *boards]),
        *_warnings(findings),
    ]
    by_setting = []
    if len(findings.cells) > len(findings.leading) and not findings.reproduces_paper:
        by_setting = shown("table")  # The leaderboards have only their means.
    reviewers = _reviewers(findings, notes, drawn("savings-by-flags"))
    rest = [
        Section("notes", "How to read this", list(map(paragraph, how_to_read))),
        Section("cases", "Each data set", [cards, *boards[1:]] if many else []),
        Section("actions", "Actions", [*drawn("action-map"), *shown("actions")]),
        Section("confusion", "Money by class and action", shown("confusion")),
        Section("overrides", "Overrides", shown("overrides")),
        Section("segments", "Segments", shown("segments")),
        Section("reviewers", "What is one more reviewer worth?", [*reviewers, *shown("budgets")]),
        Section("time", "Over time", drawn("over-time")),
        Section("settings", "Under each cost setting", [*drawn("loss-by-cost"), *by_setting]),
        Section("metrics", "Metrics", shown("metrics")),
        Section("statistics", "Statistics", shown("statistics")),
        Section("figures", "Figures", list(pictures.values())),
        Section("choices", "What was chosen", [notes.table(setup.choices_table(findings))]),
        Section("run", "What was run", _what_was_run(findings, notes)),
        Section("files", "Files", _files(files)),
    ]
    folded = [replace(section, folded=True) for section in rest]
    return page.render(run.name, [Section("answer", "The answer", top), *folded])


def _cards(findings: Findings) -> Markup:
    return page.cards(
        page.card(
            conclusion.where,
            conclusion.winner,
            [
                paragraph(" ".join(conclusion.details)),
                paragraph(" ".join(conclusion.choices)),
                paragraph(" ".join(conclusion.warnings), "warning"),
            ],
        )
        for conclusion in answer.conclusions(findings)
    )


def _warnings(findings: Findings) -> list[Markup]:
    run = findings.run
    synthetic = [
        f"{note} Results on made-up rows need not carry over to real ones."
        for note in wording.synthetic_note(run.datasets.values())
    ]
    notes = [*wording.cost_blind_note(run), *synthetic]
    warnings = [*wording.data_warnings(run), *wording.caveats(run)]
    return [
        page.warning_box("Warnings about the data", warnings),
        *(paragraph(note, "note") for note in notes),
    ]


def _reviewers(findings: Findings, notes: _Notes, pictures: list[Markup]) -> list[Markup]:
    if not (found := capacities(findings)):
        return []
    cards = []
    for capacity in found:
        lead, *rest = capacity.sentences()
        cards.append(page.card(wording.case_name(capacity.case), lead, map(paragraph, rest)))
    tables = [notes.table(capacity.table(findings)) for capacity in found]
    return [page.cards(cards), *pictures, *tables]


def _what_was_run(findings: Findings, notes: _Notes) -> list[Markup]:
    run = findings.run
    versions = ", ".join(f"{name} {version}" for name, version in run.versions.items())
    return [
        notes.table(setup.datasets_table(run)),
        notes.table(setup.algorithms_table(findings)),
        page.folded_code("The config", setup.config_text(run.config)) if run.config else Markup(),
        paragraph(versions, "note"),
    ]


def _files(files: Collection[str]) -> list[Markup]:
    return [
        page.links(f"{kind}:", (name for name in files if name.endswith(suffix)))
        for kind, suffix in _KINDS_OF_FILE.items()
    ]
