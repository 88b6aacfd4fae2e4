"""The statistics as tables, each with its assumptions."""

from adacost_bench.formatting.text import ABSENT, fixed, listed
from adacost_bench.report import wording
from adacost_bench.report.cases import Case
from adacost_bench.report.findings import Comparison, Findings
from adacost_bench.report.score_tables import decimals_for
from adacost_bench.report.statistics import LEVEL, Ranking
from adacost_bench.report.table import Bold, Row, Table
from adacost_bench.report.wording import p_value

_METHOD = (
    "A difference is the first algorithm's %loss less the second's. Intervals and p come from"
    " Nadeau and Bengio's corrected t-test over the splits. Holm's correction covers every pair of"
    " algorithms at every setting of a data set and, apart from those, every pair's mean over the"
    " settings. The intervals are not widened for it."
)
_MONTH_PAIRS = (
    "Month pairs train and test on about as many rows, so the correction treats them as random"
    " halves of one table. In fact no two pairs share training rows, so the test leans towards"
    " calling a gap noise: read the splits won beside it, and p_plain in statistics.csv."
)
_SHOWN = (
    "Shown: the algorithm that lost least against each other one, and the main table's"
    " differences. statistics.csv has every pair at every setting."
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
        name = wording.case_name(findings.run, case)
        comparisons = [findings.comparison(case, *pair) for pair in _pairs_shown(findings, case)]
        groups.append([["" if n else name, *_row(c, decimals)] for n, c in enumerate(comparisons)])
    notes = [_METHOD, _SHOWN]
    tested = [case for case in findings.leading if case.splits > 1]
    if any(wording.has_month_pairs(case.dataset) for case in tested):
        notes.append(_MONTH_PAIRS)
    if single := [d.info.name for d in findings.datasets if d.overall.splits == 1]:
        notes.append(f"One split allows no interval and no test: {listed(single)}.")
    header = ["Case", "Algorithm", "Against", "Difference", "95% interval", "p", "p (Holm)"]
    return Table(
        "Paired differences in %loss",
        [*header, "Splits won/tied/lost"],
        [group for group in groups if group],
        [*notes, *wording.data_notes(findings.run)],
        left=(0, 1, 2),
        bold_means=f"a difference that is more than noise (below {LEVEL})",
    )


def _pairs_shown(findings: Findings, case: Case) -> list[tuple[str, str]]:
    best, *others = case.standings.index
    pairs = [(best, other) for other in others]
    if findings.subject in others:
        pairs += [(findings.subject, other) for other in findings.baselines if other in others]
    return pairs


def _row(comparison: Comparison, decimals: int) -> Row:
    test = comparison.test
    interval = f"{fixed(test.low, decimals)} to {fixed(test.high, decimals)}"
    return [
        comparison.algorithm,
        comparison.against,
        fixed(test.mean, decimals),
        ABSENT if ABSENT in interval else interval,
        p_value(test.p),
        (Bold if comparison.significant else str)(p_value(comparison.p_holm)),
        "/".join(map(str, comparison.splits)),
    ]


def _wins_table(findings: Findings) -> Table:
    wins = findings.wins().drop(columns="synthetic")
    rows = wins[wins["algorithm"] == findings.subject].astype(str).to_numpy().tolist()
    header = ["Algorithm", "Against", "Wins", "Ties", "Losses"]
    notes = [
        "Each setting of each data set counts once. The settings of one data set share their rows,"
        " so these counts describe and do not test. wins.csv has every pair.",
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
        notes.append(f"Left out for want of a %loss: {listed(left_out)}.")
    notes += wording.data_notes(findings.run)
    return Table("Mean ranks", ["Algorithm", "Mean rank"], [rows], notes)
