"""The paper's claims, each measured on the stored results and judged by a fixed rule."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from adacost_bench.formatting.text import listed
from adacost_bench.paper import example, losses, published, tables
from adacost_bench.paper.contests import Contest, Reading
from adacost_bench.paper.losses import span
from adacost_bench.report.findings import Findings
from adacost_bench.report.statistics import PairedTest, diebold_mariano
from adacost_bench.report.summary import never_voted, summarise_splits
from adacost_bench.store.results import Run

SAME_TIME = 1.1  # CPU times within this ratio count as equal.
FIRST_ROUNDS = 10  # Our reading of "the first few" of 50.

HOLDS, PARTLY, FAILS, UNTESTABLE = "holds", "partly", "does not hold", "cannot be tested"
HOLDS_FROM, PARTLY_FROM = 0.75, 0.25

RULES = f"""\
- **By size**, for a claim with a figure. We measure how far our figure gets on the way from no \
effect to the paper's figure. From {HOLDS_FROM:.0%} of the way the claim *{HOLDS}*, from \
{PARTLY_FROM:.0%} it holds *{PARTLY}*, and below that it *{FAILS}*.
- **By cases**, for a claim of yes or no. It *{HOLDS}* if it is true in every case (each data set, \
overhead or fold), *{PARTLY}* if in some, and *{FAILS}* if in none.
- It *{UNTESTABLE}* where there is no case to try it on."""


@dataclass(frozen=True)
class Verdict:
    word: str
    reason: str


@dataclass(frozen=True)
class Claim:
    words: str
    paper: str
    ours: str
    verdict: Verdict


def by_size(ours: float, paper: float, no_effect: float) -> Verdict:
    reached = (ours - no_effect) / (paper - no_effect)
    word = HOLDS if reached >= HOLDS_FROM else PARTLY if reached >= PARTLY_FROM else FAILS
    return Verdict(word, f"{reached:z.0%} of the way from no effect ({no_effect:g})")


def by_experiment(true: bool) -> Verdict:
    """`by_cases`, where there is one case."""
    return Verdict(HOLDS if true else FAILS, f"{'true' if true else 'false'} in our one experiment")


def by_cases(outcomes: Iterable[bool], cases: str) -> Verdict:
    found = list(outcomes)
    if not found:
        return Verdict(UNTESTABLE, f"no {cases}")
    word = HOLDS if all(found) else PARTLY if any(found) else FAILS
    return Verdict(word, f"true in {sum(found)} of {len(found)} {cases}")


def on_six_sets(table2: Findings, seeds: Sequence[Run], reading: Reading) -> Iterator[Claim]:
    ours, theirs = reading.select(losses.by_cell(table2.run)), published.table_2()
    reseeded = [reading.select(losses.of_the_paper(losses.by_cell(run))) for run in seeds]
    significant = {
        "adaboost": reading.contest(table2).significant_wins,
        "cripper": Contest.between(table2, reading.adacost, "cripper").significant_wins,
    }
    for words, rivals in (
        ("AdaCost loses less than AdaBoost in most cases", ["adaboost"]),
        ("AdaCost has the lowest loss of the three in most cases", ["adaboost", "cripper"]),
    ):
        wins, printed = _wins(ours, rivals), published.wins(*rivals)
        clear = pd.DataFrame(significant)[rivals].all(axis=1).sum()
        by_seed = pd.Series([_wins(cells, rivals) for cells in reseeded])
        yield Claim(
            words,
            f"{printed} of {len(theirs)}",
            f"{wins} of {len(ours)}, {clear} significant; over {len(seeds)} seeds,"
            f" {span(by_seed, 0)} of the audit's {len(reseeded[0])} UCI cases",
            by_size(wins, printed, no_effect=len(ours) / (len(rivals) + 1)),
        )
    for baseline, name in ("adaboost", "AdaBoost"), ("cripper", "cRIPPER"):
        our = losses.reduction(losses.by_dataset(ours), baseline)
        their = losses.reduction(losses.by_dataset(theirs), baseline)
        yield Claim(
            f"The reduction from {name}'s loss is large (mean over the data sets)",
            f"{their.mean():.0f}%; by data set, {span(their, 0, '%')}",
            f"{our.mean():z.0f}%; by data set, {span(our, 0, '%')}",
            by_size(our.mean(), their.mean(), no_effect=0),
        )
    our, their = losses.reduction(ours, "adaboost"), losses.reduction(theirs, "adaboost")
    yield Claim(
        "The largest reduction from AdaBoost's loss in one case",
        f"57%; its printed table has {their.max():.0f}%",
        f"{our.max():.0f}%; the cases span {span(our, 0, '%')}",
        by_size(our.max(), 57, no_effect=0),
    )
    points = reading.select(losses.by_round(table2.run))
    yield on_most_points("Figure 2", points, "dataset", "data sets")


ON_THE_PRIVATE_DATA = Claim(
    "The figures on Chase's credit card data",
    "Figures 3 and 4",
    "The data are private, so the rows below use synthetic data",
    by_cases([], "access to the data"),
)


def on_fraud(fraud: Findings, reading: Reading) -> Iterator[Claim]:
    rounds = reading.select(losses.by_round(fraud.run)).droplevel("dataset")
    lead = (rounds["adaboost"] - rounds["adacost"]).unstack("round")  # A row for each overhead.
    final, later = lead.iloc[:, -1], lead.iloc[:, 1:]
    yield Claim(
        "AdaCost is ahead of AdaBoost at every round and overhead (synthetic)",
        "All",
        f"{(later > 0).sum(axis=None)} of {later.size} after round 1; its lead is"
        f" {span(later.stack())} points",
        by_cases((later > 0).all(axis=1), "overheads"),
    )
    points = reading.select(losses.by_split_and_round(fraud.run))
    yield on_most_points("Figure 4 (synthetic)", points, "setting", "overheads")
    wins = reading.contest(fraud).wins
    yield Claim(
        "AdaCost's lead is over 3 points (synthetic)",
        "3",
        f"{final.mean():.1f} after the last round; by overhead, {span(final)};"
        f" significant at {wins.significant_wins} of {wins.cases} overheads",
        by_size(final.mean(), 3, no_effect=0),
    )
    early = lead[FIRST_ROUNDS]
    yield Claim(
        "Most of that lead comes in the first rounds (synthetic)",
        f"Not given; we ask for over half of it by round {FIRST_ROUNDS}",
        f"{span(early)} points at round {FIRST_ROUNDS}, and {span(final)} at the end",
        by_cases((final > 0) & (early > final / 2), "overheads"),
    )


def on_uniform_start(audit: Run, reading: Reading) -> Iterator[Claim]:
    errors = _cut(audit, f"{reading.adaboost}-uniform", "pct_errors")
    blind = _cut(audit, f"{reading.adaboost}-uniform", "pct_loss")
    aware = _cut(audit, f"{reading.adacost}-uniform", "pct_loss")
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


def idle_fits(run: Run, reading: Reading) -> list[str]:
    """A note on the fits in which AdaCost gave no hypothesis a vote, if there are any."""
    splits = summarise_splits(run)
    adacost = splits[splits["algorithm"] == reading.adacost]
    idle = never_voted(adacost).groupby(adacost["dataset"], sort=False)
    counts = [f"{fits.sum()} of {len(fits)} fits on {name}" for name, fits in idle if fits.any()]
    if not counts:
        return []
    return [
        f"{reading.name.capitalize()}, AdaCost gave no round a vote in {listed(counts)}. Such a fit"
        " is only an equal vote of cRIPPER's hypotheses, which is the audit's control."
    ]


def cpu_seconds(runs: Sequence[Run]) -> pd.DataFrame:
    """Of all fits: a row for each data set, and a column for each algorithm."""
    splits = pd.concat(map(summarise_splits, runs))
    return splits.pivot_table("cpu_seconds", "dataset", "algorithm", "sum", sort=False)


def on_computing_power(seconds: pd.DataFrame) -> Claim:
    ratios, total = seconds["adacost"] / seconds["adaboost"], seconds.sum()
    return Claim(
        "AdaCost takes no more computing power than AdaBoost",
        f"No more on average; we allow {SAME_TIME:g} times",
        f"{total['adacost'] / total['adaboost']:.1f} times the CPU time in all; by data set,"
        f" {span(ratios)}",
        by_cases(ratios <= SAME_TIME, "data sets"),
    )


def on_bound(table2: Run, reading: Reading) -> Claim:
    rounds = table2.table[table2.table["algorithm"] == reading.adacost].dropna(subset="bound")
    share = rounds["training_cost"] / rounds["bound"]
    return Claim(
        "The training cost stays below the bound of Theorem 1",
        "Proved",
        f"It is {span(100 * share, 0, '%')} of the bound, over {len(rounds):,} rounds",
        by_cases((share <= 1).groupby(rounds["dataset"]).all(), "data sets"),
    )


def on_example(folds: pd.DataFrame) -> Iterator[Claim]:
    missed = folds[folds["Round 1's vote for malignant"] < 0]
    cases = "folds where round 1 misses the row"
    blind, aware = (f"Weight after {name}'s round 1" for name in ("AdaBoost", "AdaCost"))
    yield Claim(
        "§2.4: AdaCost raises the missed malignant row's weight more than AdaBoost",
        f"{example.PRINTED[aware]:g} against {example.PRINTED[blind]:g}",
        f"{span(missed[aware], 3)} against {span(missed[blind], 3)}",
        by_cases(missed[aware] > missed[blind], cases),
    )
    blind, aware = (f"{name} is right after round 2" for name in ("AdaBoost", "AdaCost"))
    yield Claim(
        "§2.4: after round 2, AdaCost gets that row right and AdaBoost does not",
        "Yes",
        f"AdaCost is right in {missed[aware].sum():.0f} of {len(missed)} folds, and AdaBoost in"
        f" {missed[blind].sum():.0f}",
        by_cases(missed[aware] > missed[blind], cases),
    )


def on_table_1(sizes: dict[str, published.Size]) -> Claim:
    agree = {name: tables.agrees(size, published.TABLE_1[name]) for name, size in sizes.items()}

    def differing(table: dict[str, published.Size]) -> str:
        shares = (
            f"{name}: {table[name].percent_positive:.2f}%" for name in agree if not agree[name]
        )
        return "; ".join(shares) or "No difference"

    return Claim(
        "Table 1's sizes and shares of positives (only differences are shown)",
        differing(published.TABLE_1),
        differing(sizes),
        by_cases(agree.values(), "data sets"),
    )


def on_most_points(figure: str, points: pd.DataFrame, level: str, cases: str) -> Claim:
    later = points.query("round > 1")  # Both boosters start from the same hypothesis.
    below = later["adacost"] < later["adaboost"]
    shares = 100 * below.groupby(level).mean()
    return Claim(
        f"Most points of {figure} lie below 1",
        "An overwhelming majority; we ask for over half",
        f"{below.mean():.0%} after round 1; over the {cases}, {span(shares, 0, '%')}",
        by_cases(shares > 50, cases),
    )


def _wins(cells: pd.DataFrame, rivals: list[str]) -> int:
    return int((cells["adacost"] < cells[rivals].min(axis=1)).sum())


def _cut(run: Run, algorithm: str, measure: str) -> PairedTest:
    """The fall from the first round to the last, over month pairs of equal size."""
    pairs = losses.by_split_and_round(run, measure)[algorithm].groupby("split", sort=False)
    return diebold_mariano(pairs.first() - pairs.last())
