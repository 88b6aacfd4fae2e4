"""Loss and rates for each group of rows, such as each country, with their intervals.

Every measure is a ratio Σ part / Σ whole over a group's rows. It is kept as sums that can be added
over batches and splits, and that still give its variance.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtrit

from adacost_bench.base.arrays import Floats, Indices
from adacost_bench.base.errors import InputError
from adacost_bench.base.task import Task
from adacost_bench.costs import CostModel
from adacost_bench.losses.decisions import Decisions

Measures = dict[str, tuple[np.ndarray, np.ndarray | float]]  # Each row's part and whole, by name.

KEYS = ["segment", "group", "measure"]
LOSS = "loss_per_row"
ACTION_RATE = "rate_"  # And the action's name.
BLANK = "(blank)"
MAX_GROUPS = 500  # In one segment.

_QUANTILE = 0.975
_MAX_BLOCKS = 1024  # More are pooled, which bounds the memory. Pools are as independent as blocks.
_PRODUCTS = {"pp": ("part", "part"), "pw": ("part", "whole"), "ww": ("whole", "whole")}


def decision_measures(cost_model: CostModel, decisions: Decisions) -> Measures:
    costs, y, actions = decisions.scored.costs, decisions.y, decisions.actions
    measures: Measures = {LOSS: (costs.losses(y, actions), 1.0)}
    is_binary, acted = cost_model.task is Task.TWO_CLASSES, actions != 0
    if is_binary:
        measures["positive_rate"] = y, 1.0
    else:
        measures["error_rate"] = decisions.mistaken, 1.0
    if cost_model.default is not None:
        needs_action = y if is_binary else decisions.right_actions != 0
        measures["flag_rate"] = acted, 1.0
        measures["false_alarm_rate"] = acted & ~needs_action, ~needs_action
        measures["miss_rate"] = ~acted & needs_action, needs_action
    if cost_model.names_actions:
        for index, action in enumerate(costs.actions):
            measures[ACTION_RATE + action] = actions == index, 1.0
    return measures


def block_sums(
    segments: Mapping[str, pd.Series] | pd.DataFrame,
    measures: Measures,
    weights: Floats | None,
    blocks: Indices | None,
) -> pd.DataFrame:
    """A row for each of `KEYS` and block. Those of several batches add up."""
    parts = {}
    for segment, values in segments.items():
        groups, names = _groups_of(values)
        check_groups(str(segment), len(names) - 1)
        pools = 0 if blocks is None else blocks % _MAX_BLOCKS
        cell_of, cells = pd.factorize(groups * _MAX_BLOCKS + pools)
        index = pd.MultiIndex.from_arrays([names[cells // _MAX_BLOCKS], cells % _MAX_BLOCKS])
        weight = np.ones(len(groups)) if weights is None else weights
        for measure, (part, whole) in measures.items():
            by_row = {"part": part * weight, "whole": whole * weight}
            by_row |= {name: by_row[a] * by_row[b] for name, (a, b) in _PRODUCTS.items()}
            by_row["gains"] = (by_row["part"] < 0).astype(float)  # Rows that cost less than 0.
            sums = {name: np.bincount(cell_of, column) for name, column in by_row.items()}
            parts[segment, measure] = pd.DataFrame(sums, index)
    return pd.concat(parts, names=["segment", "measure", "group", "block"])


def check_groups(segment: str, groups: int) -> None:
    if groups > MAX_GROUPS:
        raise InputError(
            f"The segment '{segment}' has more than {MAX_GROUPS} different values.",
            "Name a column of groups. `derive` can make one, as in large: amount > 1000.",
        )


def _groups_of(values: pd.Series) -> tuple[Indices, np.ndarray]:
    """Each row's code, and each code's name."""
    codes, distinct = pd.factorize(values)
    names = [f"{value:.15g}" if isinstance(value, float) else str(value) for value in distinct]
    return np.where(codes < 0, len(names), codes), np.array([*names, BLANK], object)


def group_sums(by_block: pd.DataFrame) -> pd.DataFrame:
    """A row for each of `KEYS`. Those of several splits add up."""
    products = {f"block_{name}": by_block[a] * by_block[b] for name, (a, b) in _PRODUCTS.items()}
    return by_block.assign(**products).groupby(KEYS, sort=False).sum().reset_index()


def segment_table(sums: pd.DataFrame, repeats: int = 1) -> pd.DataFrame:
    """The rows of segments.csv. `repeats` is how many times the sums count each row."""
    sums = sums.groupby(KEYS, sort=False).sum() / repeats
    measures = {
        name: of_one.droplevel("measure") for name, of_one in sums.groupby("measure", sort=False)
    }
    table = {"rows": measures[LOSS]["whole"], "loss": measures[LOSS]["part"]}
    for name, of_one in measures.items():
        value, variance, size = _ratio(of_one)
        if name == LOSS:
            low, high = _student(value, variance, size)
            low = low.where(of_one["gains"] > 0, low.clip(lower=0))
        else:
            low, high = _wilson(value, variance, size)
        table |= {str(name): value, f"{name}_low": low, f"{name}_high": high}
    groups = (
        pd.DataFrame(table).reset_index().sort_values(["rows", "group"], ascending=[False, True])
    )
    order = {segment: index for index, segment in enumerate(sums.index.unique("segment"))}
    return groups.sort_values("segment", key=lambda names: names.map(order), kind="stable")


def _ratio(sums: pd.DataFrame) -> tuple[pd.Series, pd.Series, pd.Series]:
    """Its value, its variance, and how many rows of equal weight its rows are worth.

    The variance is that of drawing whole blocks, but never less than that of drawing rows.
    """
    whole = sums["whole"].where(sums["whole"] > 0)
    value = sums["part"] / whole
    by_row, by_block = (
        sums[f"{of}pp"] - 2 * value * sums[f"{of}pw"] + value**2 * sums[f"{of}ww"]
        for of in ("", "block_")
    )
    return value, np.maximum(by_row, by_block).clip(lower=0) / whole**2, whole**2 / sums["ww"]


def _student(mean: pd.Series, variance: pd.Series, size: pd.Series) -> tuple[pd.Series, pd.Series]:
    degrees = (size - 1).where(size >= 2)
    margin = stdtrit(degrees, _QUANTILE) * np.sqrt(variance * size / degrees)
    return mean - margin, mean + margin


def _wilson(rate: pd.Series, variance: pd.Series, size: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Wilson's interval, for as many independent rows as would give this variance."""
    size = (rate * (1 - rate) / variance).where((rate > 0) & (rate < 1), size)
    pull = ndtri(_QUANTILE) ** 2 / size
    centre = (rate + pull / 2) / (1 + pull)
    margin = np.sqrt(pull * rate * (1 - rate) + pull**2 / 4) / (1 + pull)
    return (centre - margin).where(rate != 0, 0), (centre + margin).where(rate != 1, 1)
