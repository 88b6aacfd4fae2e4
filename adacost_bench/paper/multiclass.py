"""multiclass.md: the paper's §2.5, which adds costs to two boosters and measures neither."""

from adacost_bench.costs.random_matrix import MAX_RIGHT_COST, MAX_WRONG_COST
from adacost_bench.paper import losses
from adacost_bench.paper.contests import SIGNIFICANCE, Contest
from adacost_bench.report.analysis.comparisons import LEGEND
from adacost_bench.report.findings import Findings
from adacost_bench.report.table import Table, to_markdown

# Each booster with the costs, and the same without them.
BLIND = {"adacost-mh": "adaboost-mh", "adacost-mr": "adaboost-mr"}
CALIBRATED = "adaboost-mh-calibrated"
DESIGNS = "Domingos's matrices", "Right answers are free"

_INTRODUCTION = """\
# Many classes

{verdict} That is by the cases won over both boosters, and the first table says how many are \
significant.

`make reproduce` writes this page. The paper's §2.5 adds costs to AdaBoost.MH and AdaBoost.MR, and \
measures neither. We run both with our repair, around RIPPER, for {rounds} rounds. {calibrated} is \
AdaBoost.MH without costs, calibrated, and followed by the answer of least expected cost. \
min-risk-logistic does the same with logistic regression.

The costs are {draws} random matrices for each data set, after Domingos (1999). Answering i when \
the truth is j costs an amount drawn uniformly from 0 to {wrong} P(i) / P(j), where P is a class's \
share of the whole set. A right answer's cost is drawn uniformly from 0 to {right}, so it is often \
not the cheapest. That is hard on the boosters, which take no negative cost and so treat a cheaper \
wrong answer as free. In the second experiment the wrong answers cost the same, and the right ones \
nothing. Matrix k comes from numpy's `RandomState(k)`.

The three data sets are small, and their classes are about equally common. Rare classes may give \
another result.
"""


def write_up(domingos: Findings, free: Findings) -> str:
    config, runs = domingos.run.config, dict(zip(DESIGNS, (domingos, free), strict=True))
    introduction = _INTRODUCTION.format(
        verdict=verdict(domingos, free),
        rounds=config["rounds"],
        calibrated=CALIBRATED,
        draws=config["cost"]["draws"],
        wrong=MAX_WRONG_COST,
        right=MAX_RIGHT_COST,
    )
    tables = [_contests(runs), *(_losses(name, findings) for name, findings in runs.items())]
    return "\n".join([introduction, *map(to_markdown, tables)])


def verdict(domingos: Findings, free: Findings) -> str:
    """Its verbs follow the cases won and lost, over both boosters."""

    def verb(word: str, findings: Findings, rivals: dict[str, str]) -> str:
        counts = [Contest.between(findings, *pair).wins for pair in rivals.items()]
        return word if sum(wins.won - wins.lost for wins in counts) > 0 else f"do not {word}"

    def clause(findings: Findings) -> str:
        calibrated = dict.fromkeys(BLIND, CALIBRATED)
        return (
            f"the costs {verb('help', findings, BLIND)} MH and MR, and they"
            f" {verb('beat', findings, calibrated)} calibrated probabilities"
        )

    return (
        f"Under Domingos's matrices, {clause(domingos)}. Where right answers are free,"
        f" {clause(free)}."
    )


def _contests(runs: dict[str, Findings]) -> Table:
    groups = [
        [
            [
                label,
                rival,
                *(Contest.between(run, label, rival).wins.brief for run in runs.values()),
            ]
            for rival in (blind, CALIBRATED, "min-risk-logistic")
        ]
        for label, blind in BLIND.items()
    ]
    notes = [f"A case is one data set under one matrix. {LEGEND} {SIGNIFICANCE}"]
    return Table("Cases won", ["With costs", "Against", *runs], groups, notes, left=(0, 1))


def _losses(design: str, findings: Findings) -> Table:
    means = losses.by_dataset(losses.by_cell(findings.run))
    rows = [[label, *losses.marked(means, label)] for label in means]
    title = f"{design}: %loss, as a mean over the matrices"
    return Table(title, ["Algorithm", *means.index], [rows], bold_means="the least loss")
