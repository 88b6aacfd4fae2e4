"""audit.md: the questions that the paper leaves open."""

from collections.abc import Sequence

import pandas as pd

from adacost_bench.formatting.text import fixed, listed
from adacost_bench.paper import losses
from adacost_bench.paper.losses import span
from adacost_bench.report.findings import Findings
from adacost_bench.report.summary import summarise, summarise_splits
from adacost_bench.report.table import Bold, Row, Table, to_markdown
from adacost_bench.store.results import Run

NEARLY_ALL = 0.95

# Each question's algorithms. The others are compared with the first.
_QUESTIONS = {
    "AdaCost: α by estimate or by search": ["adacost", "adacost-search"],
    "AdaBoost: α by search or by estimate": ["adaboost", "adaboost-estimate"],
    "A negative α: skip or reverse": ["adacost", "adacost-reverse", "adacost-search-reverse"],
    "AdaCost against the control": ["adacost", "bagging", "cripper", "adaboost"],
    "AdaCost against the related boosters": [
        *("adacost", "adacost-outside", "adauboost", "ting-zheng-vote", "ting-zheng-weights"),
        *("csb2", "adac1", "adac2", "adac3"),
    ],
}


def write_up(audit: Run, fraud: Run, seeds: Sequence[Run]) -> str:
    summary = summarise(audit)
    ratios = listed(f"{ratio:g}" for ratio in summary["setting"].unique())
    introduction = [
        "# Audit: what the paper leaves open",
        "`make reproduce` writes this page. Figures are mean %loss after the last round. To keep"
        f" the audit quick, the first {len(_QUESTIONS) + 1} tables use only R = {ratios}, on the"
        " splits of Table 2. They have wpbc without its Time column, which gives the outcome away."
        " boolean is synthetic.",
        "A dagger (†) marks a difference from the table's first row that is more than noise: the"
        " corrected t-test at 5%, with Holm's correction over all pairs of the audit's algorithms."
        " dis has one test file, and so no test. [The full report](audit/) has the intervals and"
        " the ranks.\n",
    ]
    findings = Findings(audit)
    tables = [_question(findings, summary, title, labels) for title, labels in _QUESTIONS.items()]
    tables += [_skipped(audit), _seeds(seeds), _seed_wins(seeds), _fraud(fraud)]
    return "\n".join(["\n\n".join(introduction), *map(to_markdown, tables)])


def _question(findings: Findings, summary: pd.DataFrame, title: str, labels: list[str]) -> Table:
    cells, first = losses.by_cell(findings.run), labels[0]
    means = losses.by_dataset(cells)[labels]

    def row(label: str) -> Row:
        texts: list[str] = []
        for dataset in findings.datasets:
            mean = means.loc[dataset.info.name]
            clear = (
                label != first and findings.comparison(dataset.overall, label, first).significant
            )
            text = fixed(mean[label]) + ("†" if clear else "")
            texts.append(Bold(text) if mean[label] == mean.min() else text)
        return [label, *texts, "" if label == first else _record(cells[label], cells[first])]

    header = ["Algorithm", *means.index, f"Cells won/tied/lost against {first}"]
    rows, notes = [row(label) for label in labels], _flag_nearly_all(summary, labels)
    return Table(title, header, [rows], notes, bold_means="the least loss")


def _flag_nearly_all(summary: pd.DataFrame, labels: list[str]) -> list[str]:
    """Without this note, such a booster's loss looks like a bug."""
    cells = summary[summary["algorithm"].isin(labels)]
    extreme = (cells["flagged"] > NEARLY_ALL).groupby(cells["algorithm"], sort=False)
    counts = [f"{label} in {it.sum()}" for label, it in extreme if it.sum() > len(it) / 4]
    if not counts:
        return []
    return [
        f"Some flag over {NEARLY_ALL:.0%} of the test rows in many of the {extreme.size().max()}"
        f" cells: {listed(counts)}. A cost outside the exponent compounds with each round,"
        " and vote shares are not probabilities."
    ]


def _record(ours: pd.Series, theirs: pd.Series) -> str:
    return f"{(ours < theirs).sum()}/{(ours == theirs).sum()}/{(ours > theirs).sum()}"


def _skipped(audit: Run) -> Table:
    splits = summarise_splits(audit)
    splits["share"] = 100 * splits["skipped_rounds"] / splits["rounds"]
    shares = splits.pivot_table("share", "algorithm", "dataset", sort=False)
    shown = shares[shares.round().any(axis=1)]
    rows = [[label, *(fixed(x, 0) for x in row)] for label, row in shown.iterrows()]
    notes = ["A skipped round leaves the weights as they were, as every round of the control does."]
    return Table("Rounds skipped for a negative α (%)", ["Algorithm", *shares], [rows], notes)


def _seeds(seeds: Sequence[Run]) -> Table:
    means = pd.concat([losses.by_dataset(losses.by_cell(run)) for run in seeds])
    rows = [
        [name, *(f"{fixed(runs[label].mean())} ({span(runs[label])})" for label in runs)]
        for name, runs in means.groupby("dataset", sort=False)
    ]
    title = f"{len(seeds)} seeds, and wpbc with and without Time"
    notes = ["The mean over R = 2 to 9: its mean over the seeds and, in brackets, its range."]
    return Table(title, ["Data set", *means.columns], [rows], notes)


def _seed_wins(seeds: Sequence[Run]) -> Table:
    rows, rivals = [], [label for label in seeds[0].algorithms if label != "adacost"]
    for run in seeds:
        cells = losses.of_the_paper(losses.by_cell(run))
        records = (_record(cells["adacost"], cells[rival]) for rival in rivals)
        rows.append([str(run.config["seed"]), *records])
    title = "AdaCost's cells won/tied/lost on the five UCI sets, by seed"
    return Table(title, ["Seed", *(f"against {rival}" for rival in rivals)], [rows])


def _fraud(fraud: Run) -> Table:
    findings = Findings(fraud)
    (case,) = findings.cells
    rows = []
    for label, loss in case.scores["pct_loss"].items():
        test = None if label == "adacost" else findings.comparison(case, label, "adacost").test
        gap = f"{test.mean:+.1f} ({test.low:+.1f} to {test.high:+.1f})" if test else ""
        rows.append([label, fixed(loss), gap])
    title = f"Synthetic fraud at overhead {case.setting}"
    return Table(title, ["Algorithm", "%loss", "Less adacost's (95% interval)"], [rows])
