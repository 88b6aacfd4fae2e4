"""A run as cases: the algorithms side by side on one data set under one cost setting."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from adacost_bench.base.arrays import Floats
from adacost_bench.costs import COST_MODELS
from adacost_bench.formatting.spreadsheet import FLOAT_FORMAT
from adacost_bench.report.summary import final_rows, rounded, summarise
from adacost_bench.splits import Comparison, comparison_of
from adacost_bench.store.results import Cell, DatasetInfo, Run

MEAN = "mean"

_MAX_SETTINGS_TOLD_APART = 6


@dataclass(frozen=True, eq=False)
class Case:
    dataset: DatasetInfo
    setting: str  # Such as "2"; empty if the cost model has none; or MEAN, over the settings.
    # For each algorithm that has a result: its row of the summary, `flags` and `cpu_seconds`.
    scores: pd.DataFrame
    # For each algorithm, each split's excess as a percentage of the mean reference excess. Their
    # mean is then exactly the %loss, and a split with nothing to lose needs no exception.
    by_split: dict[str, Floats]
    fits: pd.DataFrame  # The last round of each algorithm on each split. For MEAN, see `parts`.
    averaged: tuple["Case", ...] = ()

    @property
    def parts(self) -> tuple["Case", ...]:
        """The cases of one setting each that make up this one."""
        return self.averaged or (self,)

    @cached_property
    def splits(self) -> int:
        return int(self.fits["split"].nunique())

    @cached_property
    def test_to_train(self) -> float:
        return float(self.fits["test_rows"].sum() / max(self.fits["train_rows"].sum(), 1))

    @property
    def budgeted(self) -> bool:
        return bool(self.fits["budgeted"].any())

    @property
    def comparison(self) -> Comparison:
        return comparison_of(self.dataset.split_kind, self.splits)

    @cached_property
    def standings(self) -> pd.Series:
        """%loss by algorithm, the least first; or the loss itself where there is no %loss."""
        column = "loss" if self.scores["pct_loss"].isna().any() else "pct_loss"
        return self.scores[column].sort_values(kind="stable")

    @cached_property
    def best(self) -> list[str]:
        """The algorithm that lost least, or all that tie for it."""
        return list(self.standings.index[self.standings == self.standings.min()])

    def fits_of(self, label: str) -> pd.DataFrame:
        return self.fits[self.fits["algorithm"] == label]

    def cell(self, label: str) -> Cell:
        """What `Run.answers` takes."""
        setting = self.fits["setting"].iloc[0]
        return self.dataset.name, None if pd.isna(setting) else setting, label


@dataclass(frozen=True, eq=False)
class DatasetCases:
    info: DatasetInfo
    settings: list[Case]
    overall: Case  # The mean over the settings, or the only one.

    @property
    def all(self) -> list[Case]:
        return [*self.settings, self.overall] if len(self.settings) > 1 else self.settings

    @property
    def leading(self) -> list[Case]:
        """The cases that the answer speaks of: ratios are averaged, a few overheads are not."""
        averaged = COST_MODELS[self.info.cost_model].wording.averages_settings
        apart = not averaged and len(self.settings) <= _MAX_SETTINGS_TOLD_APART
        no_mean = self.overall.scores["pct_loss"].isna().all()
        return self.settings if apart or no_mean else [self.overall]


def cases_of(run: Run) -> list[DatasetCases]:
    """The data sets that have any result."""
    summary, fits = _by_setting(summarise(run)), _by_setting(final_rows(run))
    cases: dict[str, list[Case]] = {}
    for (name, setting), scores in summary.items():
        case = _case(run.datasets[name], setting, scores, fits[name, setting])
        cases.setdefault(name, []).append(case)
    return [
        DatasetCases(run.datasets[name], found, _mean(found) if len(found) > 1 else found[0])
        for name, found in cases.items()
    ]


def setting_text(setting: float) -> str:
    return "" if pd.isna(setting) else FLOAT_FORMAT % setting


def _by_setting(rows: pd.DataFrame) -> dict[tuple[str, str], pd.DataFrame]:
    return dict(list(rows.groupby(["dataset", rows["setting"].map(setting_text)], sort=False)))


def _case(info: DatasetInfo, setting: str, summary: pd.DataFrame, fits: pd.DataFrame) -> Case:
    columns = fits[["excess", "reference_excess", "flagged", "cpu_seconds"]]
    excess, reference, flags, seconds = columns.to_numpy().T
    rows_of = fits.groupby("algorithm").indices  # Each in the splits' order, which may be time's.
    rows = [rows_of[label] for label in summary["algorithm"]]
    scores = summary.set_index("algorithm").drop(columns=["dataset", "setting", "synthetic"])
    scores["flags"] = [flags[own].sum() / info.repeats for own in rows]
    scores["cpu_seconds"] = [seconds[own].sum() for own in rows]
    whole = reference[rows[0]].mean()
    percent = 100 / whole if whole > 0 else np.nan
    by_split = {label: excess[own] * percent for label, own in zip(scores.index, rows, strict=True)}
    return Case(info, setting, scores, by_split, fits)


def _mean(cases: list[Case]) -> Case:
    """Of the algorithms that have every setting: a mean over fewer would not be comparable."""
    labels = [label for label in cases[0].scores.index if all(label in c.by_split for c in cases)]
    stacked = pd.concat([case.scores for case in cases])
    scores = stacked.groupby(level=0).mean(skipna=False).loc[labels].map(rounded)
    by_split = {label: np.mean([c.by_split[label] for c in cases], axis=0) for label in labels}
    return replace(cases[0], setting=MEAN, scores=scores, by_split=by_split, averaged=tuple(cases))
