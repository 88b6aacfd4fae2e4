"""Differences between algorithms, each by the test that suits how the data was split."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from adacost_bench.base.arrays import Floats
from adacost_bench.report import statistics
from adacost_bench.report.analysis.cases import Case
from adacost_bench.report.statistics import LEVEL, PairedTest
from adacost_bench.store.results import Run

# By how the splits depend on each other.
TESTS = {"resampled": "corrected t-test", "serial": "Diebold-Mariano test", "single": "bootstrap"}

_ROUNDING = 1e-9  # In points of %loss: a smaller difference comes from adding up in another order.


@dataclass(frozen=True)
class Difference:
    """One algorithm's %loss less another's, in one case."""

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
    """Holm's correction covers every pair, since the answer picks its pair after the fact."""
    raw = [(case, difference) for case in cases for difference in _differences(run, case, pairs)]
    adjusted = statistics.holm([difference.test.p for _, difference in raw])
    family: dict[Case, dict[Pair, Difference]] = {case: {} for case in cases}
    for (case, difference), p in zip(raw, adjusted, strict=True):
        family[case][difference.algorithm, difference.against] = replace(difference, p_holm=p)
    return family


def savings_interval(case: Case, label: str) -> PairedTest:
    """Savings are a ratio of two sums, so the delta method turns them into a mean over splits."""
    parts = [_savings(part.fits_of(label)) for part in case.parts]
    by_split, errors, least, most = (np.mean(values, axis=0) for values in zip(*parts, strict=True))
    if case.comparison == "single":
        test = statistics.t_test(by_split[0], errors**2, degrees=math.inf)
    else:
        test = _over_splits(case, by_split)
    return test.within(least, most)


def _differences(run: Run, case: Case, pairs: list[Pair]) -> list[Difference]:
    losses = case.by_split
    by_row = _by_row(run, case) if case.comparison == "single" else {}
    widest = float(np.mean([_widest_gap(part) for part in case.parts]))
    differences = []
    for first, second in pairs:
        if first in losses and second in losses:
            gaps = losses[first] - losses[second]
            gaps[np.abs(gaps) < _ROUNDING] = 0
            test = _over_splits(case, gaps)
            if {first, second} <= by_row.keys() and not math.isnan(test.mean):
                rows = statistics.paired_bootstrap(by_row[first] - by_row[second])
                test = replace(rows, mean=test.mean)  # Stored rows have fewer digits.
            test = test.within(-widest, widest)
            splits, plain = statistics.win_tie_loss(gaps), statistics.corrected_t_test(gaps, 0)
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


def _widest_gap(case: Case) -> float:
    """Between the best and the worst decisions that there are, in points of %loss."""
    fits = case.fits_of(case.scores.index[0])
    whole = fits["reference_excess"].sum()
    gap = (fits["most_loss"] - fits["least_loss"]).sum(skipna=False)
    return 100 * gap / whole if whole > 0 else np.nan


def _savings(fits: pd.DataFrame) -> tuple[Floats, float, float, float]:
    """A value for each split, the first split's own standard error, and the possible range."""
    columns = ["loss", "loss_flag_none", "loss_flag_all", "reference_excess"]
    columns += ["least_loss", "most_loss", "savings_variance"]
    loss, none, every, reference, least, most, variance = fits[columns].to_numpy().T
    baseline = none if fits["budgeted"].any() else min(none, every, key=np.sum)
    if np.isnan(none).any():  # Regression saves against predicting the training mean.
        baseline = reference
    whole = baseline.sum() if baseline.sum() > 0 else np.nan
    ratio = loss.sum() / whole
    by_split = 1 - ratio - (loss - ratio * baseline) * len(loss) / whole
    return by_split, math.sqrt(variance[0]), 1 - most.sum() / whole, 1 - least.sum() / whole
