"""findings.md: the main results in two tables, which the README repeats."""

from adacost_bench.formatting.text import fixed, listed
from adacost_bench.paper import audit, claims, losses, real_costs
from adacost_bench.paper.alpha_rules import DEFAULTS, MATCHED, BoosterPair
from adacost_bench.paper.wins import LEGEND, Wins
from adacost_bench.report import statistics, wording
from adacost_bench.report.findings import Findings
from adacost_bench.report.table import Table, to_markdown
from adacost_bench.store.results import Run

MOST_ROUNDS = 50  # As a percentage.

_INTRODUCTION = """\
# Findings

`make reproduce` writes this page. [The claims page](claims.md), [the audit](audit.md), \
[the results on real costs](real-costs.md) and [the rivals](rivals.md) have the figures behind it.
"""


def write_up(
    table2: Findings,
    fraud: Findings,
    real: Findings,
    main_audit: Findings,
    tuned: Findings,
    fraud_audit: Findings,
    rivals: Findings,
) -> str:
    control = Wins.of(main_audit, main_audit.cells, "adacost", "bagging")
    auto = Wins.of(rivals, [dataset.overall for dataset in rivals.datasets], "auto", "adacost")
    answers = {
        "Does AdaCost beat an equal vote of cost-weighted RIPPER fits, with no boosting?": (
            f"Over the audit's cells it {control}. Over the real-cost sets it"
            f" {real_costs.wins(real_costs.leads(real.run, 'adacost', 'bagging'))}."
        ),
        "Does it beat calibrated gradient boosting with the least-cost decision?": _least_cost(
            real.run, fraud_audit
        ),
        "Which algorithm ranks first in the audit?": audit.ranking_in_words(main_audit),
        "And with the related boosters' rounds tuned?": audit.ranking_in_words(tuned),
        "What if a negative α reverses its hypothesis, as the paper says?": _reversed(main_audit),
        "Does auto beat AdaCost?": (
            f"Over the paper's sets it {auto}. Over the real-cost sets it"
            f" {real_costs.wins(real_costs.leads(real.run, 'auto', 'adacost'))}. auto was developed"
            " on the sets that we report, so this is optimistic."
        ),
    }
    notes = ["AdaCost here is adacost with its defaults, so it estimates α."]
    others = Table("Other findings", ["Question", "Result"], [[*answers.items()]], notes, (0, 1))
    parts = by_alpha_rule(table2, fraud, real.run), others
    return "\n".join([_INTRODUCTION, *map(to_markdown, parts)])


def by_alpha_rule(table2: Findings, fraud: Findings, real: Run) -> Table:
    columns = [_under(rule, table2, fraud, real) for rule in (*MATCHED, DEFAULTS)]
    rows = [[measure, *(column[measure] for column in columns)] for measure in columns[0]]
    notes = [
        f"{LEGEND} On Table 2, that is at 5% after Holm's correction over every pair of algorithms"
        " and every cost ratio of a data set.",
        "Our defaults estimate α for AdaCost and search for AdaBoost's, so that column does not"
        " compare like with like.",
    ]
    if ranking := table2.ranking:
        notes.append(
            f"Over all {len(ranking.mean_ranks)} algorithms of our Table 2, Friedman's test gives"
            f" {wording.p_clause(ranking.p)}."
        )
    header = ["Measure", "Both search for α (the paper)", "Both estimate α", "Our defaults"]
    return Table("AdaCost against AdaBoost", header, [rows], notes, left=range(len(header)))


def _under(rule: BoosterPair, table2: Findings, fraud: Findings, real: Run) -> dict[str, str]:
    pair, first = (rule.adacost, rule.adaboost), fraud.cells[0]
    means = losses.by_dataset(rule.of(losses.by_cell(table2.run)))
    seconds = rule.of(claims.cpu_seconds([table2.run, fraud.run])).sum()
    return {
        f"Table 2's {len(table2.cells)} cells": Wins.of(table2, table2.cells, *pair).brief,
        "Wins on sets where AdaCost skips most rounds": _wins_while_skipping(table2, rule),
        "Mean reduction in loss": f"{losses.reduction(means, 'adaboost').mean():z.0f}%",
        "Friedman's test of the two and cRIPPER": wording.p_clause(statistics.rank(means).p),
        f"Lead on synthetic fraud at overhead {first.setting}, in points (95% interval)": (
            losses.interval(fraud.comparison(first, rule.adaboost, rule.adacost).test)
        ),
        f"{len(real.datasets)} data sets with real costs": real_costs.wins(
            real_costs.leads(real, *pair)
        ).brief,
        "CPU time": f"{seconds['adacost'] / seconds['adaboost']:.1f} times AdaBoost's",
    }


def _wins_while_skipping(table2: Findings, rule: BoosterPair) -> str:
    skipped = losses.skipped(table2.run)[rule.adacost]
    mostly = skipped[skipped > MOST_ROUNDS]
    if mostly.empty:
        return "There is no such set"
    cells = [case for case in table2.cells if case.dataset.name in mostly]
    won = Wins.of(table2, cells, rule.adacost, rule.adaboost).won
    names = "every set" if len(mostly) == len(skipped) else listed(mostly.index)
    return f"{won} ({names}: {losses.span(mostly, 0, '%')} skipped)"


def _least_cost(real: Run, fraud_audit: Findings) -> str:
    saved = real_costs.savings(real).mean()
    (case,) = fraud_audit.cells
    lead = losses.interval(fraud_audit.comparison(case, "min-risk", "adacost").test)
    wins = real_costs.wins(real_costs.leads(real, "adacost", "min-risk"))
    return (
        f"Over the real-cost sets it {wins},"
        f" and saves {fixed(saved['adacost'])}% on average against {fixed(saved['min-risk'])}%. On"
        f" synthetic fraud at overhead {case.setting}, its lead is {lead} points."
    )


def _reversed(main_audit: Findings) -> str:
    means = losses.by_dataset(losses.by_cell(main_audit.run))
    worst = (means["adacost-reverse"] - means["adacost"]).idxmax()
    skipping, reversing = means.loc[worst, ["adacost", "adacost-reverse"]]
    return (
        f"AdaCost's %loss on {worst} goes from {skipping:.0f} to {reversing:.0f}. We skip such a"
        " hypothesis, a choice made after a trial on the same data."
    )
