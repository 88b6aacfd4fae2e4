"""Warnings about costs that leave a model little to decide.

Each is a clause that follows "On <data set>, ", and is empty if there is nothing to say.
"""

import numpy as np
import pandas as pd

from adacost_bench.base.arrays import Floats
from adacost_bench.costs.base import CostModel
from adacost_bench.costs.cheapest import never_cheapest
from adacost_bench.costs.table import Costs
from adacost_bench.formatting.text import listed
from adacost_bench.formulas.expression import values_in_row

_MIN_ROWS = 10  # Among fewer, one row with half of the cost is no surprise.


def degenerate_cost_warning(model: CostModel, cost_columns: pd.DataFrame) -> str:
    """Where the costs alone settle the answer, or reward a wrong one."""
    costs, rows = model.costs(cost_columns), len(cost_columns)
    if not isinstance(costs, Costs):
        # Where the costs were drawn at random, nobody can have mistyped one.
        useless = never_cheapest(costs) if model.setting is None else ()
        verb = "is" if len(useless) == 1 else "are"
        names = listed(f"'{action}'" for action in useless) if useless else ""
        return names and f"{names} {verb} never the cheapest action, whatever the probabilities."
    gain = np.broadcast_to(costs.fn - costs.tp, rows)  # From flagging a positive.
    harm = np.broadcast_to(costs.fp - costs.tn, rows)  # From flagging a negative.
    if backwards := int(((gain < 0) & (harm < 0)).sum()):
        return (
            f"a wrong answer costs less than a right one in {backwards:,} of {rows:,} rows. "
            "fn and fp are the costs of mistakes, and a gain is a negative cost."
        )
    return model.settled_rows_warning((gain <= 0) & (harm >= 0), (gain >= 0) & (harm <= 0))


def dominant_row_warning(
    model: CostModel, cost_columns: pd.DataFrame, y: np.ndarray, weights: Floats | None = None
) -> str:
    """Where one row holds most of the cost, so that cost-weighted learners see little else."""
    factors = model.costs(cost_columns).training_factors(y)
    if weights is not None:
        factors = factors * weights
    row = int(factors.argmax())
    if len(y) < _MIN_ROWS or factors[row] <= factors.sum() / 2:
        return ""
    shown = values_in_row(cost_columns, model.columns, row)
    values = ", ".join(f"'{name}' is {value or 'missing'}" for name, value in shown.items())
    return (
        f"row {row + 1:,}{f' ({values})' if values else ''} holds "
        f"{factors[row] / factors.sum():.0%} of the cost of all possible mistakes. Learners that "
        "weigh rows by cost, such as the paper's boosters, will fit little else, and that row "
        "decides the money lost. Check it for an error."
    )
