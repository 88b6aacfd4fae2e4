"""Where each action is the cheapest: at which probabilities, or nowhere."""

import numpy as np

from adacost_bench.base.arrays import Floats
from adacost_bench.costs.table import CostTable

_CHUNK_ROWS = 10_000
_MAX_PROGRAMMES = 200  # For each action. One takes a few milliseconds.
_ROUNDING = 1e-9


def probability_range(values: Floats, action: int) -> tuple[Floats, Floats]:
    """For each table of two classes, the chances of a positive at which the action is cheapest.

    `values` has the shape (tables, 2, actions). Where it never is, the two ends are equal.

    >>> pass_or_flag = np.array([[[0.0, 10], [200, 10]]])
    >>> probability_range(pass_or_flag, 1)
    (array([0.05]), array([1.]))
    """
    # Its lead over each action is a straight line in the probability, between these two.
    at_0, at_1 = (values - values[:, :, [action]]).transpose(1, 0, 2)
    with np.errstate(divide="ignore", invalid="ignore"):
        crossing = at_0 / (at_0 - at_1)
    low = np.where(at_1 > at_0, crossing, 0).max(axis=1).clip(0, 1)
    high = np.where(at_1 < at_0, crossing, 1).min(axis=1).clip(0, 1)
    wins_ties = np.arange(values.shape[2]) < action
    always_behind = ((at_0 == at_1) & ((at_0 < 0) | ((at_0 == 0) & wins_ties))).any(axis=1)
    return low, np.where(always_behind | (high - low < _ROUNDING), low, high)


def never_cheapest(costs: CostTable) -> tuple[str, ...]:
    """The actions that no probabilities make the cheapest, on any row."""
    ever = _ever_with_two_classes if len(costs.classes) == 2 else _ever_with_many_classes
    return tuple(name for index, name in enumerate(costs.actions) if not ever(costs.values, index))


def _ever_with_two_classes(values: Floats, action: int) -> bool:
    chunks = (values[start : start + _CHUNK_ROWS] for start in range(0, len(values), _CHUNK_ROWS))
    return any(np.less(*probability_range(chunk, action)).any() for chunk in chunks)


def _ever_with_many_classes(values: Floats, action: int) -> bool:
    """Past `_MAX_PROGRAMMES` different rows on which it has a chance, an even sample is tried."""
    if (values.argmin(axis=2) == action).any():  # It is the right action for some class.
        return True
    rivals = [rival for rival in range(values.shape[2]) if rival != action]
    has_chance = np.ones(len(values), bool)
    for rival in rivals:
        has_chance &= (values[:, :, action] < values[:, :, rival]).any(axis=1)
    tables = np.unique(values[has_chance], axis=0)
    tried = np.linspace(0, len(tables) - 1, min(len(tables), _MAX_PROGRAMMES)).round().astype(int)
    return any(_can_lead(table[:, rivals] - table[:, [action]]) for table in tables[tried])


def _can_lead(leads: Floats) -> bool:
    """Whether some probabilities put it ahead of all rivals. `leads` is by class and rival."""
    from scipy.optimize import linprog

    classes, rivals = leads.shape
    # The unknowns are the probabilities and the least of the expected leads, which is maximised.
    solution = linprog(
        c=[0] * classes + [-1],
        A_ub=np.column_stack([-leads.T / np.abs(leads).max(), np.ones(rivals)]),
        b_ub=np.zeros(rivals),
        A_eq=[[1] * classes + [0]],
        b_eq=[1],
        bounds=[(0, 1)] * classes + [(None, None)],
    )
    return bool(-solution.fun > _ROUNDING)
