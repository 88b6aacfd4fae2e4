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

_METHODS = {
    "resampled": "Intervals and p come from Nadeau and Bengio's corrected t-test, which allows for"
    " splits that share training rows.",
    "serial": "Intervals and p come from Diebold and Mariano's test with a correction for small"
    " samples, which allows for neighbouring periods being alike.",
    "single": "Intervals and p come from a paired bootstrap over the test rows, in whole groups"
    " or days where they have them. It covers the choice of test rows, but not that of"
    " training rows.",
}
_NO_ROWS = "There is one split and its rows were not stored, so there is no interval and no test."
_NOT_BY_ROW = "With one split, only a gap in the loss has an interval and a test."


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
    decimals = 3 if findings.rank_by else decimals_for(findings) + 1
    groups = []
    for case in findings.leading:
        name = wording.case_name(case)
        comparisons = [findings.comparison(case, *pair) for pair in _pairs_shown(findings, case)]
        groups.append([["" if n else name, *_row(c, decimals)] for n, c in enumerate(comparisons)])
    methods = {
        dataset.info.name: _method(findings, dataset.settings[0]) for dataset in findings.datasets
    }
    measure = wording.in_sentence(findings.rank_by)
    notes = [
        f"A difference is the first algorithm's {measure} minus the second's. statistics.csv has"
        f" {_family(findings)} at every setting.",
        *[wording.pct_loss_meaning(findings.run)] * (findings.rank_by is None),
        *wording.by_dataset(methods),
        f"Holm's correction covers {_family(findings)} at every setting of a data set. The means"
        " over the settings are corrected separately. The intervals are not widened for it.",
    ]
    header = ["Case", "Algorithm", "Against", "Difference", "95% interval", "p", "p (Holm)"]
    return Table(
        f"Paired differences in {measure}",
        [*header, "Splits won/tied/lost"],
        [group for group in groups if group],
        [*notes, *wording.data_notes(findings.run)],
        left=(0, 1, 2),
        bold_means=f"a difference that is more than noise (below {LEVEL})",
    )


def _family(findings: Findings) -> str:
    if findings.baseline in findings.algorithms:
        return f"each algorithm against {findings.baseline}"
    return "every pair of algorithms"


def _method(findings: Findings, case: Case) -> str:
    if case.comparison == "single" and case.rank_by:
        return _NOT_BY_ROW
    no_rows = case.comparison == "single" and not findings.run.readers
    return _NO_ROWS if no_rows else _METHODS[case.comparison]


def _pairs_shown(findings: Findings, case: Case) -> list[Pair]:
    if case.baseline:
        return [(label, case.baseline) for label in case.standings.index if label != case.baseline]
    best, *others = case.standings.index
    pairs = [(best, other) for other in others]
    if findings.reproduces_paper and findings.subject in others:
        pairs += [(findings.subject, other) for other in findings.rivals if other in others]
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
    pairs = [(first, other) for other in findings.algorithms if other != first]
    wins = findings.wins(findings.pairs if findings.baseline in findings.algorithms else pairs)
    rows = wins.loc[:, :"significant_losses"].astype(str).to_numpy().tolist()
    header = ["Algorithm", "Against", "Wins", "Ties", "Losses"]
    header += ["Significant wins", "Significant losses"]
    notes = [
        "Each setting of each data set counts once. The settings of one data set share their rows,"
        f" so these counts are not a test. wins.csv has {_family(findings)}."
    ]
    if wins["wilcoxon_p"].notna().any():
        header += ["Wilcoxon's p", "p (Holm)"]
        tests = wins[["wilcoxon_p", "wilcoxon_p_holm"]].to_numpy()
        rows = [[*row, *map(p_value, test)] for row, test in zip(rows, tests, strict=True)]
        notes.append(
            "Wilcoxon's signed-rank test is over the data sets, each with its settings averaged."
            f" It needs six for a p below {LEVEL}."
        )
    notes += wording.data_notes(findings.run)
    return Table("Wins, ties and losses", header, [rows], notes, left=(0, 1))


def _ranks_table(findings: Findings, ranking: Ranking) -> Table:
    rows = [[label, fixed(rank, 2)] for label, rank in ranking.mean_ranks.items()]
    notes = [
        f"Rank 1 is {wording.winning(findings.rank_by)[1]}. Each data set counts once, with its"
        " settings averaged first.",
        f"{friedman_verdict(ranking)} Its chi-square, {ranking.chi_square:.2f}, gives only a rough"
        " p with few data sets.",
        f"Nemenyi's critical difference is {ranking.critical_difference:.2f} ranks.",
    ]
    if left_out := [name for name in findings.run.datasets if name not in ranking.datasets]:
        notes.append(f"Left out, because some algorithm has no result there: {listed(left_out)}.")
    notes += wording.data_notes(findings.run)
    return Table("Mean ranks", ["Algorithm", "Mean rank"], [rows], notes)
