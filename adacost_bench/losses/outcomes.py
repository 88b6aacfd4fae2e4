"""What a model's flags came to, row by row and added up."""

import numpy as np
import pandas as pd

from adacost_bench.losses.decisions import Decisions, ratio_variance
from adacost_bench.model.model import Model
from adacost_bench.model.records import Outcomes


def outcomes_by_row(decisions: Decisions) -> pd.DataFrame:
    """A column for each sum of `Outcomes`, with each row counted as often as its weight says.

    A flag is any action but the first. Among many classes, a positive is a row that needs one.
    """
    scored, flags = decisions.scored, decisions.actions != 0
    has_one_score = scored.scores.ndim == 1
    positive = decisions.y if has_one_score else decisions.right_actions != 0
    chances = scored.scores if scored.are_probabilities and has_one_score else np.nan
    counts = {"rows": 1, "positives": positive, "flags": flags, "true_flags": flags & positive}
    return pd.DataFrame(
        {name: decisions.weights * count for name, count in counts.items()}
        | {
            "loss": decisions.losses,
            "loss_flag_none": decisions.flag_none,
            "loss_flag_all": decisions.flag_all,
            "predicted_positives": decisions.weights * chances,
        }
    )


def is_budgeted(model: Model) -> bool:
    return bool(model.policy and model.policy.budgets)


def added_up(by_row: pd.DataFrame, budgeted: bool) -> Outcomes:
    """Under a budget, flagging every row is not a choice, so savings are against flagging none."""
    sums = by_row.sum(skipna=False)
    rival = "loss_flag_none" if budgeted else sums[["loss_flag_none", "loss_flag_all"]].idxmin()
    known = sums.dropna().to_dict()
    if sums[rival] <= 0:
        return Outcomes(**known)
    error = np.sqrt(ratio_variance(by_row["loss"].to_numpy(), by_row[rival].to_numpy()))
    return Outcomes(**known, savings=1 - sums["loss"] / sums[rival], savings_error=error)
