"""findings.md: the main results. The README repeats its verdict and its first table."""

import pandas as pd

from adacost_bench.formatting.text import fixed, listed
from adacost_bench.paper import audit, claims, losses, published, real_costs
from adacost_bench.paper.contests import (
    CONTROL,
    PUBLISHED,
    READINGS,
    READINGS_EXPLAINED,
    REPAIRED,
    SIGNIFICANCE,
    STRONG_RIVAL,
    Contest,
    Reading,
)
from adacost_bench.report import statistics, wording
from adacost_bench.report.analysis.comparisons import LEGEND, Wins
from adacost_bench.report.findings import Findings
from adacost_bench.report.table import Row, Table, to_markdown

_INTRODUCTION = """\
# Findings

{verdict}

![AdaCost's loss against AdaBoost's: in the paper, as published, and repaired](verdict.png)

`make reproduce` writes this page. [The claims page](claims.md), [the audit](audit.md), \
[the results with costs for each row](real-costs.md) and [the ranking of methods](methods.md) have \
the figures behind it.
"""
_OTHERS = """\
## Other findings

AdaCost here is the repaired one, which is what `adacost` runs by default.
"""


def write_up(
    table2: Findings,
    fraud: Findings,
    real: Findings,
    rivals: Findings,
    main_audit: Findings,
    tuned: Findings,
    fraud_audit: Findings,
    reach: Findings,
) -> str:
    answers = {
        "Why does AdaCost fail as published?": _why_it_fails(table2),
        "Does the repair hold AdaBoost back?": _against_published_adaboost(table2),
        "Does the α of the paper's worked example save it?": _plain_alpha(main_audit),
        "Could any learner reach the paper's table?": audit.reach_in_words(reach.run),
        "How far is AdaCost from gradient boosting?": _gradient_boosting(real, fraud_audit),
        "Which algorithm ranks first in the audit?": audit.ranking_in_words(main_audit),
        "And with the related boosters' rounds tuned?": audit.ranking_in_words(tuned),
    }
    tables = in_brief(table2, fraud, real, rivals), by_reading(table2, fraud, real)
    others = (f"**{question}** {answer}\n" for question, answer in answers.items())
    introduction = _INTRODUCTION.format(verdict=verdict(table2, real))
    return "\n".join([introduction, *map(to_markdown, tables), _OTHERS, *others])


def verdict(table2: Findings, real: Findings) -> str:
    """One sentence. Its verbs follow the counts, so it cannot outlive the results."""

    def beats(wins: Wins) -> str:
        return "beats" if wins.won > wins.lost else "does not beat"

    as_published, repaired = PUBLISHED.contest(table2).wins, REPAIRED.contest(table2).wins
    rival = Contest.between(real, STRONG_RIVAL, REPAIRED.adacost).wins
    return (
        f"**As published, AdaCost {beats(as_published)} AdaBoost** on the paper's data sets (it"
        f" wins {as_published.won} of {as_published.cases} cases, where the paper reports"
        f" {published.wins('adaboost')}); **with our repair it {beats(repaired)} AdaBoost** (in"
        f" {repaired.won} of {repaired.cases}, {repaired.significant_wins} significantly); **and"
        f" ordinary gradient boosting with the least-cost decision {beats(rival)} the repaired"
        f" AdaCost** (on {rival.won} of {rival.cases} data sets with a cost for each row,"
        f" {rival.significant_wins or 'none'} significantly)."
    )


def in_brief(table2: Findings, fraud: Findings, real: Findings, rivals: Findings) -> Table:
    def row(reading: Reading, name: str, rival: str, findings: Findings, cases: str) -> Row:
        contest = Contest.between(findings, reading.adacost, rival)
        wins = contest.wins
        return [
            reading.name,
            name,
            f"{wins.cases} {cases}",
            f"{wins.won} ({wins.significant_wins})",
            f"{wins.lost} ({wins.significant_losses})",
            wording.p_value(contest.wilcoxon_p) if len(contest.leads) > 1 else "",
        ]

    per_row = real, "sets with per-row costs"
    grounds = [(table2, "cases of the paper"), per_row, (fraud, "cases of synthetic fraud")]
    groups = [
        [row(reading, "AdaBoost", reading.adaboost, *ground) for ground in grounds]
        for reading in (PUBLISHED, REPAIRED)
    ]
    others = {"A vote of RIPPER fits": CONTROL, "Gradient boosting": STRONG_RIVAL}
    groups += [
        [
            row(REPAIRED, name, rival, *ground)
            for ground in ((rivals, "cases of the paper"), per_row)
        ]
        for name, rival in others.items()
    ]
    notes = [
        "As published, both boosters search for each round's weight α and reverse a hypothesis"
        " whose α is negative. Repaired, both estimate α and skip such a hypothesis. We chose the"
        " repair after a trial on the paper's data sets, which favours it.",
        "A case is one data set at one cost setting. Brackets count the significant ones, at 5%"
        " after Holm's correction over the cases of that row. " + _on_synthetic(table2, rivals),
        "Wilcoxon's test is two-sided and over data sets, so five are too few to reach 5%. Four of"
        " the five sets with per-row costs get them from a formula.",
    ]
    header = ["AdaCost", "Against", "On", "Wins", "Losses", "Wilcoxon's p"]
    return Table("In brief", header, groups, notes, left=(0, 1, 2))


def _on_synthetic(table2: Findings, rivals: Findings) -> str:
    """How much of the evidence on the paper's sets comes from the one that is synthetic."""
    contests = [
        REPAIRED.contest(table2),
        *(Contest.between(rivals, REPAIRED.adacost, rival) for rival in (CONTROL, STRONG_RIVAL)),
    ]
    significant = pd.concat([contest.cases for contest in contests]).query("significant")
    return (
        f"On the paper's cases, {significant['synthetic'].sum()} of the repaired AdaCost's"
        f" {len(significant)} significant results are on the synthetic boolean set."
    )


def by_reading(table2: Findings, fraud: Findings, real: Findings) -> Table:
    columns = [_measures(reading, table2, fraud, real) for reading in READINGS]
    rows = [[measure, *(column[measure] for column in columns)] for measure in columns[0]]
    header = ["Measure", *(reading.name.capitalize() for reading in READINGS)]
    notes = [READINGS_EXPLAINED, f"{LEGEND} {SIGNIFICANCE}"]
    title = "AdaCost against AdaBoost, under each reading"
    return Table(title, header, [rows], notes, left=range(len(header)))


def _measures(
    reading: Reading, table2: Findings, fraud: Findings, real: Findings
) -> dict[str, str]:
    contest, overhead = reading.contest(table2), fraud.cells[0]
    significant = contest.cases.query("significant")
    uci = Contest(contest.cases.query("not synthetic"))
    means = losses.by_dataset(reading.select(losses.by_cell(table2.run)))
    seconds = reading.select(claims.cpu_seconds([table2.run, fraud.run])).sum()
    lead_on_fraud = fraud.comparison(overhead, reading.adaboost, reading.adacost).test
    return {
        f"Table 2's {len(table2.cells)} cases: won / tied / lost": contest.wins.brief,
        "Significant cases that are on the synthetic boolean set": (
            f"{significant['synthetic'].sum()} of {len(significant)}"
        ),
        "Wins on sets where AdaCost skips most rounds": _wins_while_skipping(table2, reading),
        "Mean reduction in loss": f"{losses.reduction(means, 'adaboost').mean():z.0f}%",
        "Data sets won, and Wilcoxon's test over them": _over_datasets(contest),
        "The same without boolean": _over_datasets(uci),
        "Friedman's test of the two and cRIPPER": wording.p_clause(statistics.rank(means).p),
        f"Lead on synthetic fraud at overhead {overhead.setting}, in points (95% interval)": (
            losses.with_interval(lead_on_fraud)
        ),
        f"{len(real.cells)} sets with per-row costs: won / tied / lost": (
            reading.contest(real).wins.brief
        ),
        "CPU time": f"{seconds['adacost'] / seconds['adaboost']:.1f} times AdaBoost's",
    }


def _over_datasets(contest: Contest) -> str:
    leads = contest.leads
    return f"{(leads > 0).sum()} of {len(leads)}, {wording.p_clause(contest.wilcoxon_p)}"


def _wins_while_skipping(table2: Findings, reading: Reading) -> str:
    skipped = losses.skipped(table2.run)[reading.adacost]
    mostly = skipped[skipped > 50]
    if mostly.empty:
        return "There is no such set"
    cases = reading.contest(table2).cases
    won = (cases["dataset"].isin(mostly.index) & (cases["lead"] > 0)).sum()
    names = "every set" if len(mostly) == len(skipped) else listed(mostly.index)
    return f"{won} ({names}: {losses.span(mostly, 0, '%')} skipped)"


def _why_it_fails(table2: Findings) -> str:
    means = losses.by_dataset(losses.by_cell(table2.run))
    worst = means.loc[(means[PUBLISHED.adacost] - means["cripper"]).idxmax()]
    return (
        "The paper's β is 0 for the costliest rows when they are right, so a good hypothesis can"
        f" get a negative α, and the paper then reverses it. On {worst.name}, the first hypothesis"
        f" alone has a %loss of {worst['cripper']:.0f}, and AdaCost as published ends at"
        f" {worst[PUBLISHED.adacost]:.0f}. The authors' own program may have differed from their"
        " text, and our RIPPER is not Cohen's program."
    )


def _against_published_adaboost(table2: Findings) -> str:
    means = losses.by_dataset(losses.by_cell(table2.run))
    worst = means.loc[(means[REPAIRED.adaboost] - means[PUBLISHED.adaboost]).idxmax()]
    wins = Contest.between(table2, REPAIRED.adacost, PUBLISHED.adaboost).wins
    return (
        f"On {worst.name}, AdaBoost's %loss is {fixed(worst[PUBLISHED.adaboost])} as published and"
        f" {fixed(worst[REPAIRED.adaboost])} repaired, and the repaired AdaCost's is"
        f" {fixed(worst[REPAIRED.adacost])}. Against AdaBoost as published, the repaired AdaCost"
        f" {wins}."
    )


def _plain_alpha(main_audit: Findings) -> str:
    def against(rival: str) -> Wins:
        return Contest.between(main_audit, audit.PLAIN_ALPHA, rival).wins

    return (
        "The figures of §2.4 suggest an α chosen without β. In the audit's cases, that reading"
        f" {against(PUBLISHED.adaboost)} against AdaBoost as published. Against the repaired"
        f" AdaCost it {against(REPAIRED.adacost)}."
    )


def _gradient_boosting(real: Findings, fraud_audit: Findings) -> str:
    saved = real_costs.savings(real).mean()
    (case,) = fraud_audit.cells
    lead = fraud_audit.comparison(case, STRONG_RIVAL, REPAIRED.adacost).test
    return (
        f"On the sets with per-row costs, AdaCost saves {fixed(saved[REPAIRED.adacost])}% on"
        f" average. Gradient boosting with early stopping and the least-cost decision saves"
        f" {fixed(saved[STRONG_RIVAL])}%, and our blend auto, which was developed on these sets,"
        f" {fixed(saved['auto'])}%. On synthetic fraud at overhead {case.setting}, AdaCost's lead"
        f" over gradient boosting in points of %loss, with its 95% interval, is"
        f" {losses.with_interval(lead)}."
    )
