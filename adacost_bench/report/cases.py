"""A run as cases: the algorithms side by side on one data set under one cost setting."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from adacost_bench.base.arrays import Floats
from adacost_bench.formatting.spreadsheet import FLOAT_FORMAT
from adacost_bench.report.summary import rounded, summarise, summarise_splits
from adacost_bench.store.results import DatasetInfo, Run

MEAN = "mean"
TRIVIAL = ("flag-none", "flag-all")

_SCORES = ["pct_loss", "loss", "savings", "flagged", "loss_flag_none", "loss_flag_all"]
_MOST_SETTINGS_TOLD_APART = 6


@dataclass(frozen=True, eq=False)
class Case:
    dataset: DatasetInfo
    setting: str  # Such as "2"; empty if the cost model has none; or MEAN, over the settings.
    scores: pd.DataFrame  # A row for each algorithm that has a result.
    # For each algorithm, each split's excess as a percentage of the mean reference excess. Their
    # mean is then exactly the %loss, and a split with nothing to lose needs no exception.
    by_split: dict[str, Floats]
    splits: int
    test_to_train: float

    @cached_property
    def standings(self) -> pd.Series:
        """%loss by algorithm, the least first; or the loss itself where there is no %loss."""
        column = "loss" if self.scores["pct_loss"].isna().any() else "pct_loss"
        return self.scores[column].sort_values(kind="stable")

    @cached_property
    def best(self) -> list[str]:
        """The algorithm that lost least, or all that tie for it."""
        return list(self.standings.index[self.standings == self.standings.min()])


@dataclass(frozen=True, eq=False)
class DatasetCases:
    info: DatasetInfo
    settings: list[Case]
    overall: Case  # The mean over the settings, or the only one.

    @property
    def all(self) -> list[Case]:
        return [*self.settings, self.overall] if len(self.settings) > 1 else self.settings


def cases_of(run: Run) -> list[DatasetCases]:
    """The data sets that have any result."""
    splits = dict(list(summarise_splits(run).groupby("dataset", sort=False)))
    return [
        _dataset_cases(run.datasets[name], cells, splits[name])
        for name, cells in summarise(run).groupby("dataset", sort=False)
    ]


def leading_cases(run: Run, dataset: DatasetCases) -> list[Case]:
    """The cases that the answer speaks of: ratios are averaged, a few overheads are not."""
    few = run.cost_model != "ratio" and len(dataset.settings) <= _MOST_SETTINGS_TOLD_APART
    mean = dataset.overall.scores["pct_loss"]
    return dataset.settings if few or mean.isna().all() else [dataset.overall]


def roles(algorithms: Mapping[str, str]) -> tuple[str, list[str]]:
    """The label of the subject, and of up to two baselines to set it against.

    The subject is adacost, or else auto, or else the first listed. The baselines are adaboost and
    cripper or, with neither, the first two others. flag-none and flag-all are last resorts.
    """
    labels = sorted(algorithms, key=lambda label: algorithms[label] in TRIVIAL)

    def named(name: str) -> list[str]:
        matches = [label for label in labels if algorithms[label] == name]
        return [name] if name in matches else matches[:1]

    classics = named("adaboost") + named("cripper")
    subject = (named("adacost") or named("auto") or labels or [""])[0]
    baselines = [label for label in classics if label != subject]
    others = [label for label in labels if label != subject]
    models = [label for label in others if algorithms[label] not in TRIVIAL]
    return subject, baselines or (models or others)[:2]


def setting_text(setting: float) -> str:
    return "" if pd.isna(setting) else FLOAT_FORMAT % setting


def _dataset_cases(info: DatasetInfo, cells: pd.DataFrame, splits: pd.DataFrame) -> DatasetCases:
    test_to_train = splits["test_rows"].sum() / max(splits["train_rows"].sum(), 1)
    count, by_split = splits["split"].nunique(), _by_split(splits)
    scores = cells.set_index("algorithm")[_SCORES]
    by_setting = scores.groupby(cells["setting"].map(setting_text).to_numpy(), sort=False)
    cases = [
        Case(info, setting, rows, by_split[setting], count, test_to_train)
        for setting, rows in by_setting
    ]
    return DatasetCases(info, cases, _mean(cases) if len(cases) > 1 else cases[0])


def _by_split(splits: pd.DataFrame) -> dict[str, dict[str, Floats]]:
    """`Case.by_split` for each setting of one data set."""
    splits = splits.sort_values("split", kind="stable")
    excess, reference = splits[["excess", "reference_excess"]].to_numpy().T
    cells = splits.groupby([splits["setting"].map(setting_text), "algorithm"]).indices
    found: dict[str, dict[str, Floats]] = {}
    for (setting, label), rows in cells.items():
        whole = reference[rows].mean()
        found.setdefault(setting, {})[label] = excess[rows] * (100 / whole if whole > 0 else np.nan)
    return found


def _mean(cases: list[Case]) -> Case:
    """Of the algorithms that have every setting: a mean over fewer would not be comparable."""
    labels = [label for label in cases[0].scores.index if all(label in c.by_split for c in cases)]
    stacked = pd.concat([case.scores for case in cases])
    scores = stacked.groupby(level=0).mean(skipna=False).loc[labels].map(rounded)
    by_split = {label: np.mean([c.by_split[label] for c in cases], axis=0) for label in labels}
    return replace(cases[0], setting=MEAN, scores=scores, by_split=by_split)
