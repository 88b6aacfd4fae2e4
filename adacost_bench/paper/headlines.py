"""findings.md: the main results. The README repeats its first table."""

from adacost_bench.formatting.text import fixed, listed
from adacost_bench.paper import audit, claims, losses, real_costs
from adacost_bench.paper.alpha_rules import DEFAULTS, ESTIMATE, MATCHED, SEARCH, BoosterPair
from adacost_bench.report import statistics, wording
from adacost_bench.report.analysis.comparisons import LEGEND, Wins
from adacost_bench.report.findings import Findings
from adacost_bench.report.table import Row, Table, to_markdown
from adacost_bench.store.results import Run

MOST_ROUNDS = 50  # As a percentage.

_INTRODUCTION = """\
# Findings

`make reproduce` writes this page. [The claims page](claims.md), [the audit](audit.md), \
[the results on real costs](real-costs.md) and [the rivals](rivals.md) have the figures behind it.
"""
_OTHERS = """\
## Other findings

AdaCost here is adacost with its defaults, so it estimates α.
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
    auto = rivals.record([dataset.overall for dataset in rivals.datasets], "auto", "adacost")
    answers = {
        "How far is AdaCost from calibrated gradient boosting?": _least_cost(real.run, fraud_audit),
        "Which algorithm ranks first in the audit?": audit.ranking_in_words(main_audit),
        "And with the related boosters' rounds tuned?": audit.ranking_in_words(tuned),
        "What if a negative α reverses its hypothesis, as the paper says?": _reversed(main_audit),
        "Does auto beat AdaCost on the paper's data sets too?": (
            f"It {auto}. auto was developed on these sets too, so this is optimistic."
        ),
    }
    tables = in_brief(table2, main_audit, real.run), by_alpha_rule(table2, fraud, real.run)
    others = (f"**{question}** {answer}\n" for question, answer in answers.items())
    return "\n".join([_INTRODUCTION, *map(to_markdown, tables), _OTHERS, *others])


def in_brief(table2: Findings, main_audit: Findings, real: Run) -> Table:
    def row(rival: str, cases: str, wins: Wins) -> Row:
        won = f"{wins.won} ({wins.significant_wins})"
        return [rival, f"{wins.cases} {cases}", won, f"{wins.lost} ({wins.significant_losses})"]

    def on_table_2(rival: str, rule: BoosterPair) -> Row:
        wins = table2.record(table2.cells, rule.adacost, rule.adaboost)
        return row(rival, "cases of the paper", wins)

    def on_real_costs(rival: str, label: str) -> Row:
        wins = real_costs.wins(real_costs.leads(real, ESTIMATE.adacost, label))
        return row(rival, "sets with real costs", wins)

    control = main_audit.record(main_audit.cells, ESTIMATE.adacost, "bagging")
    rows = [
        on_table_2("AdaBoost, with the paper's search for α", SEARCH),
        on_table_2("AdaBoost", ESTIMATE),
        on_real_costs("AdaBoost", ESTIMATE.adaboost),
        row("RIPPER fits that vote, with no boosting", "cases of our audit", control),
        on_real_costs("RIPPER fits that vote, with no boosting", "bagging"),
        on_real_costs("Calibrated gradient boosting", "min-risk"),
        on_real_costs("Our own blend, auto", "auto"),
    ]
    notes = [
        "Brackets say how many are significant. A case is one data set at one cost ratio, and one"
        " of the six sets is synthetic. The paper reports 42 wins in 48 cases.",
        "α is the weight of a round. Both boosters search for it in the first row, and estimate it"
        " in the others.",
        "We skip a round whose α is negative, where the paper reverses it, and that favours"
        " AdaCost. auto was developed on these data sets, which favours it.",
    ]
    header = ["AdaCost against", "On", "Wins", "Losses"]
    return Table("In brief", header, [rows], notes, left=(0, 1))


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
    header = ["Measure", "Both search for α", "Both estimate α", "Our defaults"]
    return Table(
        "AdaCost against AdaBoost, by the rule for α",
        header,
        [rows],
        notes,
        left=range(len(header)),
    )


def _under(rule: BoosterPair, table2: Findings, fraud: Findings, real: Run) -> dict[str, str]:
    pair, first = (rule.adacost, rule.adaboost), fraud.cells[0]
    means = losses.by_dataset(rule.of(losses.by_cell(table2.run)))
    seconds = rule.of(claims.cpu_seconds([table2.run, fraud.run])).sum()
    return {
        f"Table 2's {len(table2.cells)} cells: won / tied / lost": table2.record(
            table2.cells, *pair
        ).brief,
        "Wins on sets where AdaCost skips most rounds": _wins_while_skipping(table2, rule),
        "Mean reduction in loss": f"{losses.reduction(means, 'adaboost').mean():z.0f}%",
        "Friedman's test of the two and cRIPPER": wording.p_clause(statistics.rank(means).p),
        f"Lead on synthetic fraud at overhead {first.setting}, in points (95% interval)": (
            losses.with_interval(fraud.comparison(first, rule.adaboost, rule.adacost).test)
        ),
        f"{len(real.datasets)} data sets with real costs: won / tied / lost": real_costs.wins(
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
    won = table2.record(cells, rule.adacost, rule.adaboost).won
    names = "every set" if len(mostly) == len(skipped) else listed(mostly.index)
    return f"{won} ({names}: {losses.span(mostly, 0, '%')} skipped)"


def _least_cost(real: Run, fraud_audit: Findings) -> str:
    saved = real_costs.savings(real).mean()
    (case,) = fraud_audit.cells
    lead = losses.with_interval(fraud_audit.comparison(case, "min-risk", "adacost").test)
    return (
        f"On the sets with real costs, AdaCost saves {fixed(saved['adacost'])}% on average, and"
        f" gradient boosting with the least-cost decision {fixed(saved['min-risk'])}%. On synthetic"
        f" fraud at overhead {case.setting}, AdaCost's lead in points of %loss, with its 95%"
        f" interval, is {lead}."
    )


def _reversed(main_audit: Findings) -> str:
    means = losses.by_dataset(losses.by_cell(main_audit.run))
    worst = (means["adacost-reverse"] - means["adacost"]).idxmax()
    skipping, reversing = means.loc[worst, ["adacost", "adacost-reverse"]]
    return (
        f"AdaCost's %loss on {worst} goes from {skipping:.0f} to {reversing:.0f}. We skip such a"
        " hypothesis, a choice made after a trial on the same data."
    )
