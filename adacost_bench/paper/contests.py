"""Who is compared with whom in the reproduction, and the one rule by which wins are counted."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import pandas as pd

from adacost_bench.report import statistics
from adacost_bench.report.analysis.cases import Case
from adacost_bench.report.analysis.comparisons import Wins
from adacost_bench.report.findings import Findings

SIGNIFICANCE = (
    "Significant means p < 0.05 after Holm's correction over the cases that one count covers."
)
CONTROL = "bagging"  # An equal vote of cRIPPER's hypotheses: the ensemble without the boosting.
STRONG_RIVAL = "gradient-boosting"


@dataclass(frozen=True)
class Reading:
    """One way to run the paper's two boosters, the same for both, and their labels under it."""

    name: str
    adacost: str
    adaboost: str
    alpha: str
    negative_alpha: str

    def select(self, losses: pd.DataFrame) -> pd.DataFrame:
        """The columns of these two boosters under their plain names, and cripper's if present."""
        names = {"cripper": "cripper", self.adaboost: "adaboost", self.adacost: "adacost"}
        return losses.filter(items=names, axis="columns").rename(columns=names)

    def contest(self, findings: Findings) -> "Contest":
        return Contest.between(findings, self.adacost, self.adaboost)


PUBLISHED = Reading("as published", "adacost-published", "adaboost-published", "search", "reverse")
HALF_REPAIRED = Reading("half repaired", "adacost-search", "adaboost", "search", "skip")
REPAIRED = Reading("repaired", "adacost", "adaboost-estimate", "estimate", "skip")
READINGS = (PUBLISHED, HALF_REPAIRED, REPAIRED)

READINGS_EXPLAINED = (
    "As published, both boosters search for each round's weight α, and reverse a hypothesis whose α"
    " is negative. Half repaired, both skip such a hypothesis. Repaired, both also estimate α by"
    " the paper's formula (9). We chose the repair after a trial on the paper's data sets, which"
    " favours it."
)


@dataclass(frozen=True, eq=False)
class Contest:
    """One algorithm against one rival, over cases that make up one family of tests.

    `cases` has a row for each: its `dataset`, whether that is `synthetic`, the algorithm's `lead`
    in points of %loss, and whether the lead is `significant`. A run's own report corrects over
    every pair of its algorithms, so there a count would depend on what else was run.
    """

    cases: pd.DataFrame

    @classmethod
    def between(
        cls, findings: Findings, label: str, rival: str, cases: Sequence[Case] | None = None
    ) -> Self:
        """By default over every data set and cost setting of the run."""
        return cls.over([(findings, case) for case in cases or findings.cells], label, rival)

    @classmethod
    def over(cls, cases: Sequence[tuple[Findings, Case]], label: str, rival: str) -> Self:
        """Over cases from any number of runs."""
        p_values = [findings.comparison(case, label, rival).test.p for findings, case in cases]
        columns = {
            "dataset": [case.dataset.name for _, case in cases],
            "synthetic": [case.dataset.synthetic for _, case in cases],
            "lead": [case.standings[rival] - case.standings[label] for _, case in cases],
            "significant": statistics.holm(p_values) < statistics.LEVEL,
        }
        return cls(pd.DataFrame(columns))

    @property
    def wins(self) -> Wins:
        return Wins.count(zip(self.cases["lead"], self.cases["significant"], strict=True))

    @property
    def significant_wins(self) -> pd.Series:
        """Whether each case is one."""
        return self.cases["significant"] & (self.cases["lead"] > 0)

    @property
    def significant_datasets(self) -> set[str]:
        return set(self.cases.query("significant")["dataset"])

    @property
    def leads(self) -> pd.Series:
        """The mean lead on each data set."""
        return self.cases.groupby("dataset", sort=False)["lead"].mean()

    @property
    def wilcoxon_p(self) -> float:
        """Over the data sets, since one set's cost ratios share their rows."""
        return statistics.wilcoxon(self.leads)
