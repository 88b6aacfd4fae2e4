"""Savings as Bahnsen, Aouada and Ottersten define them, for comparison with published figures."""

import numpy as np
import pandas as pd

from adacost_bench.metrics.metric import Decisions, Metric, share


def _measure(decisions: Decisions) -> tuple[float, float, float]:
    return decisions.losses.sum(), decisions.if_passed.sum(), decisions.if_flagged.sum()


def _combine(loss: pd.Series, flag_none: pd.Series, flag_every_row: pd.Series) -> pd.Series:
    return 1 - share(loss, np.minimum(flag_none, flag_every_row))


SAVINGS_BAHNSEN = Metric(
    "savings_bahnsen",
    "Savings (Bahnsen)",
    "Bahnsen's savings are against the cheaper of flagging no row and flagging every row, even"
    " those where a flag cannot pay.",
    ("loss", "flag_none", "flag_every_row"),
    _measure,
    _combine,
)

FLAG_EVERY_ROW = SAVINGS_BAHNSEN.columns[-1]
