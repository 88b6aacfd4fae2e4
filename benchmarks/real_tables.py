"""Seven real tables with a cost for each row, for peers.py.

Five are built-in sets. `hmeq.csv.gz` (home equity loans) and `taiwan.csv.gz` (UCI's default of
credit card clients) have no official address as CSV files, so they must be in the folder that
ADACOST_BENCH_DATA names. Both get the credit costs of the built-in sets.
"""

import os
from pathlib import Path

import numpy as np
import pandas as pd

from adacost_bench.costs import LabelledRows
from adacost_bench.costs.credit import CreditSettings
from adacost_bench.datasets.builtin import BUILTIN

NAMES = ["german", "hmeq", "tv-churn", "bank", "taiwan", "pakdd", "gmsc"]
TARGET_AND_CREDIT_LINE = {
    "hmeq": ("BAD", "LOAN"),
    "taiwan": ("default_payment_next_month", "LIMIT_BAL"),
}


def load(name):
    """The features, the labels and the Costs."""
    if name in BUILTIN:
        source = BUILTIN[name]()
        rows = source.load(source.own_cost.texts)
        [model] = source.own_cost.models(LabelledRows(rows.cost_columns, rows.y))
        return rows.X, rows.y, model.costs(rows.cost_columns)
    target, line = TARGET_AND_CREDIT_LINE[name]
    X = pd.read_csv(Path(os.environ.get("ADACOST_BENCH_DATA", ""), f"{name}.csv.gz"))
    y = X.pop(target).to_numpy() == 1
    X = X.drop(columns="ID", errors="ignore")
    X = X.astype(dict.fromkeys(X.select_dtypes(exclude="number"), "category"))
    return X, y, CreditSettings(line=line).models(LabelledRows(X, y))[0].costs(X)


def savings(costs, y, flags):
    """Against the cheaper of flagging no row and flagging every row."""
    constant = min(costs.losses(y, np.full(len(y), flag)).sum() for flag in (False, True))
    return float(1 - costs.losses(y, flags).sum() / constant)
