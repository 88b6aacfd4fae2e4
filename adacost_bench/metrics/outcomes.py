"""What a model's flags came to, row by row and added up."""

import numpy as np
import pandas as pd

from adacost_bench.base.arrays import BoolArray
from adacost_bench.metrics.decisions import ratio_variance
from adacost_bench.model.model import Model
from adacost_bench.model.records import Outcomes
from adacost_bench.policies import ScoredRows


def outcomes_by_row(scored: ScoredRows, flags: BoolArray, positive: BoolArray) -> pd.DataFrame:
    """A column for each sum of `Outcomes`, with each row counted as often as its weight says."""
    costs, nothing = scored.costs, np.zeros_like(positive)
    by_row = {
        "rows": ~nothing,
        "positives": positive,
        "flags": flags,
        "true_flags": flags & positive,
        "loss": costs.losses(positive, flags),
        "loss_flag_none": costs.losses(positive, nothing),
        "loss_flag_all": costs.losses(positive, costs.allow(~nothing)),
        "predicted_positives": scored.scores if scored.are_probabilities else np.nan,
    }
    weights = 1.0 if scored.weights is None else scored.weights
    return pd.DataFrame(by_row).astype(float).mul(weights, axis=0)


def is_budgeted(model: Model) -> bool:
    return model.policy is not None and model.policy is not model.policy.without_budget


def added_up(by_row: pd.DataFrame, budgeted: bool) -> Outcomes:
    """Under a budget, flagging every row is not a choice, so savings are against flagging none."""
    sums = by_row.sum(skipna=False)
    rival = "loss_flag_none" if budgeted else sums[["loss_flag_none", "loss_flag_all"]].idxmin()
    known = sums.dropna().to_dict()
    if sums[rival] <= 0:
        return Outcomes(**known)
    error = np.sqrt(ratio_variance(by_row["loss"].to_numpy(), by_row[rival].to_numpy()))
    return Outcomes(**known, savings=1 - sums["loss"] / sums[rival], savings_error=error)
