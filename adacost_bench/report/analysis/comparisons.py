"""Differences between algorithms, each by the test that suits how the data was split."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from adacost_bench.base.arrays import Floats, Indices
from adacost_bench.report import statistics
from adacost_bench.report.analysis.cases import Case, ratio_by_split
from adacost_bench.report.statistics import LEVEL, PairedTest
from adacost_bench.store.results import Run

# By how the splits depend on each other.
TESTS = {"resampled": "corrected t-test", "serial": "Diebold-Mariano test", "single": "bootstrap"}

_ROUNDING = 1e-9  # In points of %loss: a smaller difference comes from adding up in another order.


@dataclass(frozen=True)
class Difference:
    """One algorithm's %loss, or its value of `rank_by`, less another's, in one case."""

    algorithm: str
    against: str
    test: PairedTest
    splits: tuple[int, int, int]  # Won, tied and lost.
    p_plain: float  # Of the paired t-test over the splits, with no correction of either kind.
    p_holm: float = np.nan

    @property
    def significant(self) -> bool:
        return self.p_holm < LEVEL

    def reversed(self) -> "Difference":
        test, (won, tied, lost) = self.test, self.splits
        test = PairedTest(-test.mean, -test.high, -test.low, -test.t, test.p)
        names = self.against, self.algorithm
        return Difference(*names, test, (lost, tied, won), self.p_plain, self.p_holm)


@dataclass(frozen=True)
class Wins:
    """Counts of wins, which are always given with how many of them are significant."""

    won: int
    tied: int
    lost: int
    significant_wins: int
    significant_losses: int

    @classmethod
    def count(cls, outcomes: Iterable[tuple[float, bool]]) -> Self:
        """From each case's lead over a rival, and whether that lead is significant."""
        found = list(outcomes)
        won = [significant for lead, significant in found if lead > 0]
        lost = [significant for lead, significant in found if lead < 0]
        return cls(len(won), len(found) - len(won) - len(lost), len(lost), sum(won), sum(lost))

    @property
    def cases(self) -> int:
        return self.won + self.tied + self.lost

    @property
    def brief(self) -> str:
        """Such as "39 (1) / 1 / 8 (0)". `LEGEND` explains it."""
        won, lost = self.significant_wins, self.significant_losses
        return f"{self.won} ({won}) / {self.tied} / {self.lost} ({lost})"

    def __str__(self) -> str:
        return (
            f"wins {self.won} of {self.cases} ({self.significant_wins} significant) and loses"
            f" {self.lost} ({self.significant_losses} significant)"
        )


LEGEND = "Counts are won / tied / lost, with the number that are significant in brackets."

Pair = tuple[str, str]


def compare(run: Run, cases: list[Case], pairs: list[Pair]) -> dict[Case, dict[Pair, Difference]]:
    """Holm's correction covers every pair, since the answer picks its pair after the fact.

    A baseline was picked beforehand, so the pairs that it is in are corrected among themselves.
    """
    raw = [(case, difference) for case in cases for difference in _differences(run, case, pairs)]
    with_baseline = [(case, d) for case, d in raw if case.baseline in (d.algorithm, d.against)]
    found: dict[Case, dict[Pair, Difference]] = {case: {} for case in cases}
    for family in raw, with_baseline:
        adjusted = statistics.holm([difference.test.p for _, difference in family])
        for (case, difference), p in zip(family, adjusted, strict=True):
            found[case][difference.algorithm, difference.against] = replace(difference, p_holm=p)
    return found


def savings_interval(case: Case, label: str, run: Run | None = None) -> PairedTest:
    """Against the baseline, or else against using no model.

    Savings are a ratio of two sums, so the delta method turns them into a mean over splits. With
    one split and a baseline, the interval needs the rows that `run` holds.
    """
    parts = [_savings(part, label, case.baseline, run) for part in case.parts]
    by_split, error, least, most = (np.mean(values, axis=0) for values in zip(*parts, strict=True))
    if case.comparison == "single":
        test = statistics.t_test(by_split[0], error**2, degrees=math.inf)
    else:
        test = _over_splits(case, by_split)
    return test.within(least, most)


def pct_loss_interval(run: Run, case: Case, label: str) -> PairedTest:
    """Of one algorithm under one setting."""
    excess, reference = case.fits_of(label)[["excess", "reference_excess"]].to_numpy().T
    test = _over_splits(case, 100 * ratio_by_split(excess, reference))
    if case.comparison == "single" and label in (by_row := _by_row(run, case)):
        test = replace(
            statistics.paired_bootstrap(by_row[label], _blocks(run, case)), mean=test.mean
        )
    return test.within(0 if excess.min() >= 0 else np.nan, _widest_gap(case))


def _differences(run: Run, case: Case, pairs: list[Pair]) -> list[Difference]:
    values, by_row, widest = case.by_split, {}, np.nan
    if not case.rank_by:
        by_row = _by_row(run, case) if case.comparison == "single" else {}
        widest = float(np.mean([_widest_gap(part) for part in case.parts]))
    differences, blocks = [], _blocks(run, case) if by_row else None
    for first, second in pairs:
        if first in values and second in values:
            gaps = values[first] - values[second]
            gaps[np.abs(gaps) < _ROUNDING] = 0
            test = _over_splits(case, gaps)
            if {first, second} <= by_row.keys() and not math.isnan(test.mean):
                rows = statistics.paired_bootstrap(by_row[first] - by_row[second], blocks)
                test = replace(rows, mean=test.mean)  # Stored rows have fewer digits.
            test = test.within(-widest, widest)
            splits = statistics.win_tie_loss(case.sign * gaps)
            plain = statistics.corrected_t_test(gaps, 0)
            differences.append(Difference(first, second, test, splits, plain.p))
    return differences


def _over_splits(case: Case, values: Floats) -> PairedTest:
    if case.comparison == "serial":
        return statistics.diebold_mariano(values)
    return statistics.corrected_t_test(values, case.test_to_train)


def _by_row(run: Run, case: Case) -> dict[str, Floats]:
    """As `Case.by_split`, for the rows of the only test set. Empty if they were not stored."""

    def percentages(part: Case, label: str) -> Floats:
        ((_, answers),) = run.answers(part.cell(label))
        whole = part.fits["reference_excess"].iloc[0]
        return answers.excess * (100 * len(answers.places) / whole if whole > 0 else np.nan)

    return {
        label: np.mean([percentages(part, label) for part in case.parts], axis=0)
        for label in case.by_split
        if case.cell(label) in run.readers
    }


def _blocks(run: Run, case: Case) -> Indices | None:
    """The groups or days of the only test set's rows."""
    stored = (run.answers(case.parts[0].cell(label)) for label in case.by_split)
    return next((answers.blocks for splits in stored for _, answers in splits), None)


def _widest_gap(case: Case) -> float:
    """Between the best and the worst decisions that there are, in points of %loss."""
    fits = case.fits_of(case.scores.index[0])
    whole = fits["reference_excess"].sum()
    gap = (fits["most_loss"] - fits["least_loss"]).sum(skipna=False)
    return 100 * gap / whole if whole > 0 else np.nan


def _savings(
    case: Case, label: str, baseline: str | None, run: Run | None
) -> tuple[Floats, float, float, float]:
    """A value for each split, the first split's own standard error, and the possible range."""
    fits = case.fits_of(label)
    loss, variance = fits["loss"].to_numpy(), fits["savings_variance"].iloc[0]
    # Regression saves against predicting the training mean.
    reference = fits[case.reference or "reference_excess"].to_numpy()
    if baseline:
        reference, variance = case.fits_of(baseline)["loss"].to_numpy(), np.nan
    whole = reference.sum() if reference.sum() > 0 else np.nan
    if baseline and case.comparison == "single" and run and run.readers:
        # The rows hold only their excess. What a right decision costs is taken as fixed.
        ours, theirs = (next(run.answers(case.cell(name)))[1].excess for name in (label, baseline))
        variance = len(ours) * np.var(ours - theirs * loss.sum() / whole) / whole**2
    least, most = (1 - fits[name].sum(skipna=False) / whole for name in ("most_loss", "least_loss"))
    return 1 - ratio_by_split(loss, reference), math.sqrt(variance), least, most
