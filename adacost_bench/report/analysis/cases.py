"""A run as cases: the algorithms side by side on one data set under one cost setting."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from adacost_bench.base.arrays import Floats
from adacost_bench.costs import COST_MODELS
from adacost_bench.formatting.spreadsheet import FLOAT_FORMAT
from adacost_bench.metrics.metric import Metric
from adacost_bench.report.analysis.actions import first_free_action
from adacost_bench.report.measuring import all_metrics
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
    # For each algorithm, a value for each split. Their mean is the %loss, or `rank_by`'s value.
    by_split: dict[str, Floats]
    fits: pd.DataFrame  # The last round of each algorithm on each split. For MEAN, see `parts`.
    averaged: tuple["Case", ...] = ()
    rank_by: Metric | None = None  # None for the loss.
    baseline: str | None = None  # The config's, if it has a result here.
    first_action: str | None = None  # That of `loss_flag_none`, where the actions have names.

    @property
    def sign(self) -> int:
        """Times this, lower is better in `by_split`."""
        return -1 if self.rank_by and self.rank_by.higher_is_better else 1

    @property
    def reference(self) -> str | None:
        """The column of the loss without a model. Under a budget, flagging all is not allowed."""
        losses = self.scores[["loss_flag_none", "loss_flag_all"]].iloc[0].dropna()
        if losses.empty:  # Regression.
            return None
        return "loss_flag_none" if self.budgeted else str(losses.idxmin())

    @property
    def parts(self) -> tuple["Case", ...]:
        """The cases of one setting each that make up this one."""
        return self.averaged or (self,)

    @property
    def middle(self) -> "Case":
        """The setting that stands for a mean, in what cannot be averaged."""
        return self.parts[len(self.parts) // 2]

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
        """What ranks the algorithms, times `sign`, the best first.

        That is `rank_by`, or else %loss, or else the loss itself where there is no %loss.
        """
        column = "loss" if self.scores["pct_loss"].isna().any() else "pct_loss"
        values = self.scores[self.rank_by.name if self.rank_by else column]
        return (self.sign * values).sort_values(kind="stable")

    @cached_property
    def best(self) -> list[str]:
        """The winner, or all that tie for first place."""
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
        no_mean = self.overall.scores["pct_loss"].isna().all() or not self.overall.best
        return self.settings if apart or no_mean else [self.overall]


def cases_of(run: Run) -> list[DatasetCases]:
    """The data sets that have any result."""
    summary, fits = _by_setting(summarise(run)), _by_setting(final_rows(run))
    rank_by = all_metrics(run).get(run.config.get("rank_by", ""))
    if rank_by and any(scores[rank_by.name].isna().all() for scores in summary.values()):
        rank_by = None  # Some case would have no winner.
    cases: dict[str, list[Case]] = {}
    for (name, setting), scores in summary.items():
        case = _case(run.datasets[name], setting, scores, fits[name, setting], rank_by)
        case = replace(case, first_action=first_free_action(run, case.dataset))
        if (baseline := run.config.get("baseline")) in case.by_split:
            case = replace(case, baseline=baseline)
        cases.setdefault(name, []).append(case)
    return [
        DatasetCases(run.datasets[name], found, _mean(found) if len(found) > 1 else found[0])
        for name, found in cases.items()
    ]


def setting_text(setting: float) -> str:
    return "" if pd.isna(setting) else FLOAT_FORMAT % setting


def _by_setting(rows: pd.DataFrame) -> dict[tuple[str, str], pd.DataFrame]:
    return dict(list(rows.groupby(["dataset", rows["setting"].map(setting_text)], sort=False)))


def _case(
    info: DatasetInfo,
    setting: str,
    summary: pd.DataFrame,
    fits: pd.DataFrame,
    rank_by: Metric | None,
) -> Case:
    flags, seconds = fits[["flagged", "cpu_seconds"]].to_numpy().T
    rows_of = fits.groupby("algorithm").indices  # Each in the splits' order, which may be time's.
    rows = {label: rows_of[label] for label in summary["algorithm"]}
    scores = summary.set_index("algorithm").drop(columns=["dataset", "setting", "synthetic"])
    scores["flags"] = [flags[own].sum() / info.repeats for own in rows.values()]
    scores["cpu_seconds"] = [seconds[own].sum() for own in rows.values()]
    if rank_by:
        part, whole = fits[list(rank_by.columns)].to_numpy().T
        by_split = {label: ratio_by_split(part[own], whole[own]) for label, own in rows.items()}
    else:
        excess, reference = fits[["excess", "reference_excess"]].to_numpy().T
        by_split = {label: pct_by_split(excess[own], reference[own]) for label, own in rows.items()}
    return Case(info, setting, scores, by_split, fits, rank_by=rank_by)


def pct_by_split(excess: Floats, reference: Floats) -> Floats:
    """Each split's excess as a percentage of the mean reference excess.

    Their mean is exactly the %loss, and a split with nothing to lose needs no exception.
    """
    whole = reference.mean()
    return excess * (100 / whole if whole > 0 else np.nan)


def ratio_by_split(part: Floats, whole: Floats) -> Floats:
    """Σ part / Σ whole as a mean over the splits, by the delta method."""
    total = whole.sum() if whole.sum() > 0 else np.nan
    ratio = part.sum() / total
    return np.asarray(ratio + (part - ratio * whole) * len(part) / total)


def _mean(cases: list[Case]) -> Case:
    """Of the algorithms that have every setting: a mean over fewer would not be comparable."""
    labels = [label for label in cases[0].scores.index if all(label in c.by_split for c in cases)]
    stacked = pd.concat([case.scores for case in cases])
    scores = stacked.groupby(level=0).mean(skipna=False).loc[labels].map(rounded)
    by_split = {label: np.mean([c.by_split[label] for c in cases], axis=0) for label in labels}
    baseline = cases[0].baseline if cases[0].baseline in labels else None
    return replace(
        cases[0],
        setting=MEAN,
        scores=scores,
        by_split=by_split,
        averaged=tuple(cases),
        baseline=baseline,
    )
