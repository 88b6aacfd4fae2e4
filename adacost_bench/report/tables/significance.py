"""The statistics as tables, each with its assumptions."""

from adacost_bench.formatting.text import fixed, listed
from adacost_bench.report import wording
from adacost_bench.report.analysis.cases import Case
from adacost_bench.report.analysis.comparisons import Difference, Pair
from adacost_bench.report.findings import Findings
from adacost_bench.report.statistics import LEVEL, Ranking
from adacost_bench.report.table import Bold, Row, Table
from adacost_bench.report.tables.scores import decimals_for
from adacost_bench.report.wording import p_value

_DIFFERENCE = (
    "A difference is the first algorithm's %loss minus the second's. The table sets the algorithm"
    " that lost least against each other one. statistics.csv has every pair at every setting."
)
_METHODS = {
    "resampled": "Intervals and p come from Nadeau and Bengio's corrected t-test, which allows for"
    " splits that share training rows.",
    "serial": "Intervals and p come from Diebold and Mariano's test with a correction for small"
    " samples, which allows for neighbouring periods being alike.",
    "single": "Intervals and p come from a paired bootstrap over the test rows. It covers the"
    " choice of test rows, but not that of training rows.",
}
_NO_ROWS = "There is one split and its rows were not stored, so there is no interval and no test."
_HOLM = (
    "Holm's correction covers every pair of algorithms at every setting of a data set. The means"
    " over the settings are corrected separately. The intervals are not widened for it."
)


def statistics_tables(findings: Findings) -> list[Table]:
    """None with fewer than two algorithms."""
    if not findings.pairs:
        return []
    tables = [_differences_table(findings)]
    if len(findings.cells) > 1:
        tables.append(_wins_table(findings))
    if findings.ranking:
        tables.append(_ranks_table(findings, findings.ranking))
    return tables


def friedman_verdict(ranking: Ranking) -> str:
    test = f"Friedman's test over {len(ranking.datasets)} data sets"
    finds = "finds that the ranks differ" if ranking.p < LEVEL else "cannot tell the ranks apart"
    return f"{test} {finds} ({wording.p_clause(ranking.p)})."


def _differences_table(findings: Findings) -> Table:
    decimals = decimals_for(findings) + 1
    groups = []
    for case in findings.leading:
        name = wording.case_name(case)
        comparisons = [findings.comparison(case, *pair) for pair in _pairs_shown(findings, case)]
        groups.append([["" if n else name, *_row(c, decimals)] for n, c in enumerate(comparisons)])
    methods = {
        dataset.info.name: _method(findings, dataset.settings[0]) for dataset in findings.datasets
    }
    notes = [_DIFFERENCE, *wording.by_dataset(methods), _HOLM]
    header = ["Case", "Algorithm", "Against", "Difference", "95% interval", "p", "p (Holm)"]
    return Table(
        "Paired differences in %loss",
        [*header, "Splits won/tied/lost"],
        [group for group in groups if group],
        [*notes, *wording.data_notes(findings.run)],
        left=(0, 1, 2),
        bold_means=f"a difference that is more than noise (below {LEVEL})",
    )


def _method(findings: Findings, case: Case) -> str:
    no_rows = case.comparison == "single" and not findings.run.readers
    return _NO_ROWS if no_rows else _METHODS[case.comparison]


def _pairs_shown(findings: Findings, case: Case) -> list[Pair]:
    best, *others = case.standings.index
    pairs = [(best, other) for other in others]
    if findings.reproduces_paper and findings.subject in others:
        pairs += [(findings.subject, other) for other in findings.baselines if other in others]
    return pairs


def _row(comparison: Difference, decimals: int) -> Row:
    test = comparison.test
    return [
        comparison.algorithm,
        comparison.against,
        fixed(test.mean, decimals),
        wording.interval(test, decimals),
        p_value(test.p),
        (Bold if comparison.significant else str)(p_value(comparison.p_holm)),
        "/".join(map(str, comparison.splits)),
    ]


def _wins_table(findings: Findings) -> Table:
    first = findings.subject
    if not findings.reproduces_paper:
        first = max(
            findings.algorithms, key=lambda label: sum(label in c.best for c in findings.cells)
        )
    wins = findings.wins([(first, other) for other in findings.algorithms if other != first])
    rows = wins.drop(columns="synthetic").astype(str).to_numpy().tolist()
    header = ["Algorithm", "Against", "Wins", "Ties", "Losses"]
    notes = [
        "Each setting of each data set counts once. The settings of one data set share their rows,"
        " so these counts are not a test. wins.csv has every pair.",
        *wording.data_notes(findings.run),
    ]
    header += ["Significant wins", "Significant losses"]
    return Table("Wins, ties and losses", header, [rows], notes, left=(0, 1))


def _ranks_table(findings: Findings, ranking: Ranking) -> Table:
    rows = [[label, fixed(rank, 2)] for label, rank in ranking.mean_ranks.items()]
    notes = [
        "Rank 1 is the least %loss. Each data set counts once, with its settings averaged first.",
        f"{friedman_verdict(ranking)} Its chi-square, {ranking.chi_square:.2f}, gives only a rough"
        " p with few data sets.",
        f"Nemenyi's critical difference is {ranking.critical_difference:.2f} ranks.",
    ]
    if left_out := [name for name in findings.run.datasets if name not in ranking.datasets]:
        notes.append(f"Left out, because some algorithm has no %loss there: {listed(left_out)}.")
    notes += wording.data_notes(findings.run)
    return Table("Mean ranks", ["Algorithm", "Mean rank"], [rows], notes)
