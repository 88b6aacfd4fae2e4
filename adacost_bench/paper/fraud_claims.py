"""The paper's claims about credit card fraud, measured on synthetic data."""

from collections.abc import Iterator

from adacost_bench.paper import losses
from adacost_bench.paper.alpha_rules import BoosterPair
from adacost_bench.paper.claims import on_most_points
from adacost_bench.paper.losses import span
from adacost_bench.paper.verdicts import Claim, by_cases, by_experiment, by_size
from adacost_bench.report.findings import Findings
from adacost_bench.report.statistics import PairedTest, diebold_mariano
from adacost_bench.store.results import Run

FIRST_ROUNDS = 10  # Our reading of "the first few" of 50.

ON_THE_PRIVATE_DATA = Claim(
    "The figures on Chase's credit card data",
    "Figures 3 and 4",
    "The data are private, so the rows below use synthetic data",
    by_cases([], "access to the data"),
)


def on_fraud(fraud: Findings, rule: BoosterPair) -> Iterator[Claim]:
    rounds = rule.of(losses.by_round(fraud.run)).droplevel("dataset")
    lead = (rounds["adaboost"] - rounds["adacost"]).unstack("round")  # A row for each overhead.
    final, later = lead.iloc[:, -1], lead.iloc[:, 1:]
    yield Claim(
        "AdaCost is ahead of AdaBoost at every round and overhead (synthetic)",
        "All",
        f"{(later > 0).sum(axis=None)} of {later.size} after round 1; its lead is"
        f" {span(later.stack())} points",
        by_cases((later > 0).all(axis=1), "overheads"),
    )
    points = rule.of(losses.by_split_and_round(fraud.run))
    yield on_most_points("Figure 4 (synthetic)", points, "setting", "overheads")
    wins = fraud.record(fraud.cells, rule.adacost, rule.adaboost)
    yield Claim(
        "AdaCost's lead is over 3 points (synthetic)",
        "3",
        f"{final.mean():.1f} after the last round; by overhead, {span(final)};"
        f" significant at {wins.significant_wins} of {wins.cases} overheads",
        by_size(final.mean(), 3, 0),
    )
    early = lead[FIRST_ROUNDS]
    yield Claim(
        "Most of that lead comes in the first rounds (synthetic)",
        f"Not given; we ask for over half of it by round {FIRST_ROUNDS}",
        f"{span(early)} points at round {FIRST_ROUNDS}, and {span(final)} at the end",
        by_cases((final > 0) & (early > final / 2), "overheads"),
    )


def on_uniform_start(audit: Run, rule: BoosterPair) -> Iterator[Claim]:
    errors = _cut(audit, f"{rule.adaboost}-uniform", "pct_errors")
    blind = _cut(audit, f"{rule.adaboost}-uniform", "pct_loss")
    aware = _cut(audit, f"{rule.adacost}-uniform", "pct_loss")
    for words, paper, cut, true in (
        ("AdaBoost cuts errors", "Significantly", errors, errors.low > 0),
        (
            "AdaBoost hardly cuts cost",
            "Not given; we ask for under half of AdaCost's cut",
            blind,
            blind.mean < aware.mean / 2,
        ),
        ("AdaCost cuts cost", "Significantly", aware, aware.low > 0),
    ):
        yield Claim(
            f"From a uniform start, {words} (synthetic)",
            paper,
            f"By {cut.mean:z.1f} points from round 1 to the last; 95% interval {cut.low:z.1f} to"
            f" {cut.high:z.1f}",
            by_experiment(true),
        )


def _cut(run: Run, algorithm: str, measure: str) -> PairedTest:
    """The fall from the first round to the last, over month pairs of equal size."""
    pairs = losses.by_split_and_round(run, measure)[algorithm].groupby("split", sort=False)
    return diebold_mariano(pairs.first() - pairs.last())
