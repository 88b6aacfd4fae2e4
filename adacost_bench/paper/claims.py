"""The paper's claims about its six data sets and its method, measured on the stored results."""

from collections.abc import Iterator, Sequence

import pandas as pd

from adacost_bench.formatting.text import listed
from adacost_bench.paper import example, losses, published, tables
from adacost_bench.paper.alpha_rules import BoosterPair
from adacost_bench.paper.losses import span
from adacost_bench.paper.verdicts import Claim, by_cases, by_size
from adacost_bench.report.findings import Findings
from adacost_bench.report.summary import never_voted, summarise_splits
from adacost_bench.store.results import Run

SAME_TIME = 1.1  # CPU times within this ratio count as equal.

_BASELINES = {"adaboost": "AdaBoost", "cripper": "cRIPPER"}


def on_six_sets(table2: Findings, seeds: Sequence[Run], rule: BoosterPair) -> Iterator[Claim]:
    ours, theirs = rule.of(losses.by_cell(table2.run)), published.table_2()
    reseeded = [rule.of(losses.of_the_paper(losses.by_cell(run))) for run in seeds]
    significant = table2.record(table2.cells, rule.adacost, rule.adaboost).significant_wins
    significantly_lowest = sum(
        case.standings[rule.adacost] < case.standings[["cripper", rule.adaboost]].min()
        and table2.comparison(case, rule.adacost, rule.adaboost).significant
        and table2.comparison(case, rule.adacost, "cripper").significant
        for case in table2.cells
    )
    for words, rivals, clear in (
        ("AdaCost loses less than AdaBoost in most cases", ["adaboost"], significant),
        (
            "AdaCost has the lowest loss of the three algorithms in most cases",
            list(_BASELINES),
            significantly_lowest,
        ),
    ):
        wins, by_seed = _wins(ours, rivals), pd.Series([_wins(it, rivals) for it in reseeded])
        yield Claim(
            words,
            f"42 of 48; its printed table has {_wins(theirs, rivals)}",
            f"{wins} of {len(ours)}, {clear} significant; on the UCI sets, {span(by_seed, 0)} of"
            f" {len(reseeded[0])} over {len(seeds)} seeds",
            by_size(wins, 42, len(ours) / (len(rivals) + 1)),
        )
    for baseline, name in _BASELINES.items():
        our, their = (losses.reduction(losses.by_dataset(it), baseline) for it in (ours, theirs))
        yield Claim(
            f"The reduction from {name}'s loss is large (mean over the data sets)",
            f"{their.mean():.0f}%; by data set, {span(their, 0, '%')}",
            f"{our.mean():z.0f}%; by data set, {span(our, 0, '%')}",
            by_size(our.mean(), their.mean(), 0),
        )
    our, their = (losses.reduction(it, "adaboost") for it in (ours, theirs))
    yield Claim(
        "The largest reduction from AdaBoost's loss in one case",
        f"57%; its printed table has {their.max():.0f}%",
        f"{our.max():.0f}%; the cases span {span(our, 0, '%')}",
        by_size(our.max(), 57, 0),
    )
    yield on_most_points("Figure 2", rule.of(losses.by_round(table2.run)), "dataset", "data sets")


def idle_fits(run: Run, rule: BoosterPair) -> list[str]:
    """A note on the fits in which AdaCost gave no hypothesis a vote, if there are any."""
    splits = summarise_splits(run)
    fits = splits[splits["algorithm"] == rule.adacost]
    idle = never_voted(fits).groupby(fits["dataset"], sort=False)
    counts = [f"{it.sum()} of {len(it)} fits on {name}" for name, it in idle if it.any()]
    if not counts:
        return []
    return [
        f"With α by {rule.name}, AdaCost skipped every round in {listed(counts)}. Such a fit is"
        " only an equal vote of cRIPPER's hypotheses, which is the audit's control."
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


def on_bound(table2: Run, rule: BoosterPair) -> Claim:
    rounds = table2.table[table2.table["algorithm"] == rule.adacost].dropna(subset="bound")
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
