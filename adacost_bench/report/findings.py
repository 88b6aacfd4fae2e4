"""What a run shows, worked out once for all of the report's files."""

import math
from collections.abc import Iterable
from dataclasses import astuple
from functools import cached_property
from itertools import combinations

import pandas as pd

from adacost_bench.costs import COST_MODELS
from adacost_bench.metrics.standard import SAVINGS_BAHNSEN
from adacost_bench.report import statistics
from adacost_bench.report.analysis.actions import Tally, is_yes_or_no, tally_of
from adacost_bench.report.analysis.cases import MEAN, Case, cases_of
from adacost_bench.report.analysis.comparisons import TESTS, Difference, Pair, Wins, compare
from adacost_bench.report.analysis.curves import Curves, curves_of
from adacost_bench.report.analysis.days import Days, days_of
from adacost_bench.report.analysis.roles import TRIVIAL, reproduces_paper, roles
from adacost_bench.report.measuring import all_metrics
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
        self.subject, self.rivals = roles(self.algorithms, run.config)
        self.baseline: str | None = run.config.get("baseline")
        self.rank_by = self.cells[0].rank_by if self.cells else None
        self.metrics = all_metrics(run)
        if not any(map(is_yes_or_no, run.datasets.values())):
            del self.metrics[SAVINGS_BAHNSEN.name]  # It says no more than the savings do.
        self._tallies: dict[tuple[Case, str], Tally | None] = {}

    @property
    def savings_column(self) -> str:
        return "savings_baseline" if self.baseline else "savings"

    @cached_property
    def best_first(self) -> list[str]:
        """The algorithms by their mean place in the leading cases."""
        places = pd.DataFrame([case.standings.rank(na_option="bottom") for case in self.leading])
        means = places.mean().reindex(list(self.algorithms))
        return list(means.sort_values(kind="stable").index)

    @cached_property
    def models(self) -> list[str]:
        """Without flag-none and flag-all, whose losses would flatten all others in a figure."""
        labels = [label for label, name in self.algorithms.items() if name not in TRIVIAL]
        return labels or list(self.algorithms)

    def scores_rows(self, label: str) -> bool:
        """Fixed rules, like flag-none and flag-all, give every row the same score."""
        return self.algorithms[label] not in (*TRIVIAL, "fixed-rules")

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
        """Each algorithm with the baseline or, without one, every pair."""
        if self.baseline in self.algorithms:
            return [(label, self.baseline) for label in self.algorithms if label != self.baseline]
        return self._every_pair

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
            if case.standings[[algorithm, against]].notna().all()
        )

    @cached_property
    def ranking(self) -> Ranking | None:
        """Over the data sets on which every algorithm has a result, if there are two or more."""
        losses = self._by_dataset
        if self.rank_by:  # An algorithm that gives only votes has no log loss anywhere.
            losses = losses.dropna(axis="columns", how="all")
        losses = losses.dropna()
        return statistics.rank(losses) if min(losses.shape) > 1 else None

    @cached_property
    def curves(self) -> dict[Case, dict[str, Curves]]:
        """Of the models in each classification case that has stored scores."""
        found: dict[Case, dict[str, Curves]] = {}
        for case in self._single_settings:
            if not COST_MODELS[case.dataset.cost_model].regression:
                for label in filter(self.scores_rows, case.scores.index):
                    if curves := curves_of(self.run, case.cell(label)):
                        found.setdefault(case, {})[label] = curves
        return found

    @cached_property
    def days(self) -> dict[Case, dict[str, Days]]:
        """Of each case with dates, the best algorithm first."""
        return {case: days for case in self._single_settings if (days := days_of(self.run, case))}

    def tally(self, case: Case, label: str) -> Tally | None:
        """None where the config names no actions. Each cell's answers are read once."""
        for part in case.parts:
            if (part, label) not in self._tallies:
                self._tallies[part, label] = tally_of(self.run, part.cell(label))
        parts = [tally for part in case.parts if (tally := self._tallies[part, label])]
        return Tally.added(parts, len(parts)) if parts else None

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
            for case in self._comparisons
            for pair in self.pairs
            if set(pair) <= case.by_split.keys()
            for c in [self.comparison(case, *pair)]
        ]
        frame = pd.DataFrame(rows, columns=columns)
        return frame.assign(metric=self.rank_by.name) if self.rank_by else frame

    def wins(self, pairs: list[Pair] | None = None) -> pd.DataFrame:
        """wins.csv: for each pair, the cells (data set and setting) won, tied and lost."""
        rows = []
        for pair in pairs or self.pairs:
            cases = [case for case in self.cells if set(pair) <= case.by_split.keys()]
            counts = astuple(self.record(cases, *pair))
            synthetic = any(case.dataset.synthetic for case in cases)
            rows.append((*pair, *counts, synthetic, *self._wilcoxon[frozenset(pair)]))
        columns = ["algorithm", "against", "wins", "ties", "losses"]
        columns += ["significant_wins", "significant_losses", "synthetic"]
        columns += ["wilcoxon_p", "wilcoxon_p_holm"]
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
        return [case.middle for case in self.leading]

    @cached_property
    def _every_pair(self) -> list[Pair]:
        """Those of the subject first."""
        labels = sorted(self.algorithms, key=lambda label: label != self.subject)
        return list(combinations(labels, 2))

    @cached_property
    def _by_dataset(self) -> pd.DataFrame:
        """What ranks the algorithms (columns) on each data set (rows). Lower is better."""
        column = self.rank_by.name if self.rank_by else "pct_loss"
        means = {d.info.name: d.overall.sign * d.overall.scores[column] for d in self.datasets}
        return pd.DataFrame(means).T.reindex(columns=list(self.algorithms))

    @cached_property
    def _wilcoxon(self) -> dict[frozenset[str], tuple[float, float]]:
        """Each pair's p over the data sets, and that p after Holm's correction."""
        gaps = (self._by_dataset[a] - self._by_dataset[b] for a, b in self.pairs)
        p = [statistics.wilcoxon(gap) if gap.count() > 1 else math.nan for gap in gaps]
        adjusted = zip(p, statistics.holm(p), strict=True)
        return dict(zip(map(frozenset, self.pairs), adjusted, strict=True))

    @cached_property
    def _comparisons(self) -> dict[Case, dict[Pair, Difference]]:
        found: dict[Case, dict[Pair, Difference]] = {}
        for dataset in self.datasets:
            found |= compare(self.run, dataset.settings, self._every_pair)
            if dataset.overall.setting == MEAN:
                found |= compare(self.run, [dataset.overall], self._every_pair)
        return found
