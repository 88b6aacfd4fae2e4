"""What a run shows, worked out once for all of the report's files."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd

from adacost_bench.report import statistics
from adacost_bench.report.cases import MEAN, Case, cases_of, leading_cases, roles
from adacost_bench.report.statistics import LEVEL, PairedTest, Ranking
from adacost_bench.report.summary import summarise_rounds, summarise_splits
from adacost_bench.store.results import Run

_ROUNDING = 1e-9  # In points of %loss: a smaller difference comes from adding up in another order.


@dataclass(frozen=True)
class Comparison:
    """One algorithm's %loss less another's, in one case."""

    algorithm: str
    against: str
    test: PairedTest
    splits: tuple[int, int, int]  # Won, tied and lost.
    p_plain: float  # Of the paired t-test with no correction of either kind.
    p_holm: float = np.nan

    @property
    def significant(self) -> bool:
        return self.p_holm < LEVEL

    def reversed(self) -> "Comparison":
        test, (won, tied, lost) = self.test, self.splits
        test = PairedTest(-test.mean, -test.high, -test.low, -test.t, test.p)
        names = self.against, self.algorithm
        return Comparison(*names, test, (lost, tied, won), self.p_plain, self.p_holm)


ByPair = dict[tuple[str, str], Comparison]


class Findings:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.datasets = cases_of(run)
        self.cells = [case for dataset in self.datasets for case in dataset.settings]
        self.leading = [case for dataset in self.datasets for case in leading_cases(run, dataset)]
        present = {label for case in self.cells for label in case.scores.index}
        self.algorithms = {
            label: name for label, name in run.algorithms.items() if label in present
        }
        self.subject, self.baselines = roles(self.algorithms)

    @cached_property
    def rounds(self) -> pd.DataFrame:
        return summarise_rounds(self.run)

    @cached_property
    def splits(self) -> pd.DataFrame:
        return summarise_splits(self.run)

    @cached_property
    def pairs(self) -> list[tuple[str, str]]:
        """Every pair of algorithms, those of the subject first."""
        labels = sorted(self.algorithms, key=lambda label: label != self.subject)
        return list(combinations(labels, 2))

    def comparison(self, case: Case, algorithm: str, against: str) -> Comparison:
        known = self._comparisons[case]
        return known.get((algorithm, against)) or known[against, algorithm].reversed()

    @cached_property
    def ranking(self) -> Ranking | None:
        """Over the data sets on which every algorithm has a %loss, if there are two or more."""
        means = {dataset.info.name: dataset.overall.scores["pct_loss"] for dataset in self.datasets}
        losses = pd.DataFrame(means).T.reindex(columns=list(self.algorithms)).dropna()
        return statistics.rank(losses) if min(losses.shape) > 1 else None

    def differences(self) -> pd.DataFrame:
        """statistics.csv: a row for each case and pair of algorithms."""
        columns = ["dataset", "setting", "algorithm", "against", "difference", "low", "high", "t"]
        columns += ["p", "p_holm", "p_plain"]
        columns += ["splits_won", "splits_tied", "splits_lost", "synthetic"]
        rows = [
            (
                *(case.dataset.name, case.setting, c.algorithm, c.against),
                *(c.test.mean, c.test.low, c.test.high, c.test.t, c.test.p, c.p_holm, c.p_plain),
                *(*c.splits, case.dataset.synthetic),
            )
            for case, comparisons in self._comparisons.items()
            for c in comparisons.values()
        ]
        return pd.DataFrame(rows, columns=columns)

    def wins(self) -> pd.DataFrame:
        """wins.csv: for each pair, the cells (data set and setting) won, tied and lost."""
        rows = []
        for pair in self.pairs:
            cases = [case for case in self.cells if pair in self._comparisons[case]]
            gaps = [case.standings[pair[0]] - case.standings[pair[1]] for case in cases]
            clear = [self._comparisons[case][pair].significant for case in cases]
            clear_wins, _, clear_losses = statistics.win_tie_loss(np.multiply(gaps, clear))
            counts = (*statistics.win_tie_loss(gaps), clear_wins, clear_losses)
            rows.append((*pair, *counts, any(case.dataset.synthetic for case in cases)))
        columns = ["algorithm", "against", "wins", "ties", "losses"]
        columns += ["significant_wins", "significant_losses", "synthetic"]
        return pd.DataFrame(rows, columns=columns)

    def ranks(self) -> pd.DataFrame | None:
        """ranks.csv: a row for each algorithm."""
        if (ranking := self.ranking) is None:
            return None
        ranks = ranking.mean_ranks.rename_axis("algorithm").reset_index(name="mean_rank")
        return ranks.assign(
            datasets=len(ranking.datasets),
            friedman_chi_square=ranking.chi_square,
            friedman_p=ranking.p,
            critical_difference=ranking.critical_difference,
            synthetic=any(self.run.datasets[name].synthetic for name in ranking.datasets),
        )

    @cached_property
    def _comparisons(self) -> dict[Case, ByPair]:
        found: dict[Case, ByPair] = {}
        for dataset in self.datasets:
            found |= _compare_family(dataset.settings, self.pairs)
            if dataset.overall.setting == MEAN:
                found |= _compare_family([dataset.overall], self.pairs)
        return found


def _compare_family(cases: list[Case], pairs: list[tuple[str, str]]) -> dict[Case, ByPair]:
    """Holm's correction covers every pair, since the answer picks its pair after the fact."""
    raw = [(case, comparison) for case in cases for comparison in _compare(case, pairs)]
    adjusted = statistics.holm([comparison.test.p for _, comparison in raw])
    family: dict[Case, ByPair] = {case: {} for case in cases}
    for (case, comparison), p in zip(raw, adjusted, strict=True):
        family[case][comparison.algorithm, comparison.against] = replace(comparison, p_holm=p)
    return family


def _compare(case: Case, pairs: list[tuple[str, str]]) -> list[Comparison]:
    losses = case.by_split
    comparisons = []
    for algorithm, against in pairs:
        if algorithm in losses and against in losses:
            gaps = losses[algorithm] - losses[against]
            gaps[np.abs(gaps) < _ROUNDING] = 0
            test = statistics.corrected_t_test(gaps, case.test_to_train)
            splits, plain = statistics.win_tie_loss(gaps), statistics.corrected_t_test(gaps, 0)
            comparisons.append(Comparison(algorithm, against, test, splits, plain.p))
    return comparisons
