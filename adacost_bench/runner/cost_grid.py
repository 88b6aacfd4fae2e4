"""A data set's costs over the range of its amounts, from which a report maps the choices."""

import numpy as np
import pandas as pd

from adacost_bench.base.errors import InputError
from adacost_bench.costs import CostModel
from adacost_bench.datasets.dataset import Dataset
from adacost_bench.store.results import CostGrid

_QUANTILES = np.linspace(0.001, 0.999, 120)


def cost_grid(cost_model: CostModel, dataset: Dataset) -> CostGrid | None:
    """None where the typical values of several columns together have no finite cost."""
    read = dataset.cost_columns[list(cost_model.columns)]
    numbers = list(read.select_dtypes("number").dropna(axis=1, how="all"))
    varied = dataset.amount if dataset.amount in numbers else next(iter(numbers), None)
    values = np.unique(np.nanquantile(read[varied], _QUANTILES)) if varied else np.zeros(1)
    typical = {name: _typical(column) for name, column in read.items() if name != varied}
    table = pd.DataFrame({name: one.repeat(len(values)).array for name, one in typical.items()})
    try:
        costs = cost_model.costs(table.assign(**{varied: values}) if varied else table)
    except InputError:
        return None
    tables = np.broadcast_to(costs.values, (len(values), *costs.values.shape[1:]))
    held = {str(name): str(one.iloc[0]) for name, one in typical.items()}
    return CostGrid(varied, values.tolist(), tables.tolist(), held)


def _typical(column: pd.Series) -> pd.Series:
    """The middle value, or the commonest text, in a column of the same type."""
    if column.dtype.kind == "O":
        return column.mode(dropna=False).iloc[:1]
    return column.sort_values().iloc[[column.count() // 2]]
