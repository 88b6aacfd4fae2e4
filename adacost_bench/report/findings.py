"""What a run shows, worked out once for all of the report's files."""

from collections.abc import Iterable
from dataclasses import astuple
from functools import cached_property
from itertools import combinations

import pandas as pd

from adacost_bench.costs import COST_MODELS
from adacost_bench.report import statistics
from adacost_bench.report.analysis.cases import MEAN, Case, cases_of
from adacost_bench.report.analysis.comparisons import TESTS, Difference, Pair, Wins, compare
from adacost_bench.report.analysis.curves import Curves, curves_of
from adacost_bench.report.analysis.days import Days, days_of
from adacost_bench.report.analysis.roles import TRIVIAL, reproduces_paper, roles
from adacost_bench.report.statistics import Ranking
from adacost_bench.report.summary import summarise_rounds, summarise_splits
from adacost_bench.store.results import Run


class Findings:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.reproduces_paper = reproduces_paper(run)
        self.datasets = cases_of(run)
        self.cells = [case for dataset in self.datasets for case in dataset.settings]
        self.leading = [case for dataset in self.datasets for case in dataset.leading]
        present = {label for case in self.cells for label in case.scores.index}
        self.algorithms = {
            label: name for label, name in run.algorithms.items() if label in present
        }
        self.subject, self.baselines = roles(self.algorithms)

    @cached_property
    def models(self) -> list[str]:
        """Without flag-none and flag-all, whose losses would flatten all others in a figure."""
        labels = [label for label, name in self.algorithms.items() if name not in TRIVIAL]
        return labels or list(self.algorithms)

    @cached_property
    def boosters(self) -> dict[str, str]:
        """The algorithms that have rounds."""
        labels = set(self.rounds.loc[self.rounds["round"] > 1, "algorithm"])
        return {label: name for label, name in self.algorithms.items() if label in labels}

    @cached_property
    def rounds(self) -> pd.DataFrame:
        return summarise_rounds(self.run)

    @cached_property
    def splits(self) -> pd.DataFrame:
        return summarise_splits(self.run)

    @cached_property
    def pairs(self) -> list[Pair]:
        """Every pair of algorithms, those of the subject first."""
        labels = sorted(self.algorithms, key=lambda label: label != self.subject)
        return list(combinations(labels, 2))

    def comparison(self, case: Case, algorithm: str, against: str) -> Difference:
        known = self._comparisons[case]
        return known.get((algorithm, against)) or known[against, algorithm].reversed()

    def record(self, cases: Iterable[Case], algorithm: str, against: str) -> Wins:
        """The cases that the algorithm won, tied and lost."""
        return Wins.count(
            (
                case.standings[against] - case.standings[algorithm],
                self.comparison(case, algorithm, against).significant,
            )
            for case in cases
        )

    @cached_property
    def ranking(self) -> Ranking | None:
        """Over the data sets on which every algorithm has a %loss, if there are two or more."""
        means = {dataset.info.name: dataset.overall.scores["pct_loss"] for dataset in self.datasets}
        losses = pd.DataFrame(means).T.reindex(columns=list(self.algorithms)).dropna()
        return statistics.rank(losses) if min(losses.shape) > 1 else None

    @cached_property
    def curves(self) -> dict[Case, dict[str, Curves]]:
        """Of the models in each classification case that has stored scores."""
        found: dict[Case, dict[str, Curves]] = {}
        for case in self._single_settings:
            if not COST_MODELS[case.dataset.cost_model].regression:
                for label in case.scores.index.intersection(self.models):
                    if curves := curves_of(self.run, case.cell(label)):
                        found.setdefault(case, {})[label] = curves
        return found

    @cached_property
    def days(self) -> dict[Case, dict[str, Days]]:
        """Of each case with dates, the best algorithm first."""
        return {case: days for case in self._single_settings if (days := days_of(self.run, case))}

    def differences(self) -> pd.DataFrame:
        """statistics.csv: a row for each case and pair of algorithms."""
        columns = ["dataset", "setting", "algorithm", "against", "difference", "low", "high", "t"]
        columns += ["p", "p_holm", "p_plain"]
        columns += ["splits_won", "splits_tied", "splits_lost", "synthetic", "test"]
        rows = [
            (
                *(case.dataset.name, case.setting, c.algorithm, c.against),
                *(c.test.mean, c.test.low, c.test.high, c.test.t, c.test.p, c.p_holm, c.p_plain),
                *(*c.splits, case.dataset.synthetic, TESTS[case.comparison]),
            )
            for case, comparisons in self._comparisons.items()
            for c in comparisons.values()
        ]
        return pd.DataFrame(rows, columns=columns)

    def wins(self, pairs: list[Pair] | None = None) -> pd.DataFrame:
        """wins.csv: for each pair, the cells (data set and setting) won, tied and lost."""
        rows = []
        for pair in pairs or self.pairs:
            cases = [case for case in self.cells if set(pair) <= case.by_split.keys()]
            counts = astuple(self.record(cases, *pair))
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

    @property
    def _single_settings(self) -> list[Case]:
        """The leading cases, with the middle setting in place of a mean over settings."""
        return [case.parts[len(case.parts) // 2] for case in self.leading]

    @cached_property
    def _comparisons(self) -> dict[Case, dict[Pair, Difference]]:
        found: dict[Case, dict[Pair, Difference]] = {}
        for dataset in self.datasets:
            found |= compare(self.run, dataset.settings, self.pairs)
            if dataset.overall.setting == MEAN:
                found |= compare(self.run, [dataset.overall], self.pairs)
        return found
