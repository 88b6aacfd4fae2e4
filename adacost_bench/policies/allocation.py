"""Which rows get the places of one or several budgets, so that the most is gained.

A *pool* is one budget in one period. `gains` and `pools` have a row for each row and a column for
each budget: what the row gains from that budget's action, and the pool that it would draw on.
`limits` has each pool's places, and a row takes as many of them as it has weight.
"""

import numpy as np
import pandas as pd

from adacost_bench.base.arrays import BoolArray, Floats, Indices

NO_PLACE = -1
ROUNDING = 1 + 1e-12  # 0.29 × 100 is just under 29, and sums of weights are as inexact.
_TOLERANCE = 1e-9  # Of the largest gain, or of a row's weight.


def allocate(gains: Floats, pools: Indices, weights: Floats, limits: Floats) -> Indices:
    """Each row's budget, or NO_PLACE. Of rows that gain the same, the earlier ones go first.

    The answer is that of the linear programme in which a row may be split, less the split rows.
    Giving their places to lighter rows would favour the positives of a thinned file.
    """
    if gains.shape[1] == 1:
        queue = np.argsort(-gains[:, 0], kind="stable")
        queue = queue[gains[queue, 0] > 0]
        chosen = np.full(len(gains), NO_PLACE)
        chosen[queue[_fits(pools[queue, 0], weights[queue], limits)]] = 0
        return chosen
    gains = np.where(gains > 0, gains / gains.max(initial=_TOLERANCE), -np.inf)
    chosen, rows, limits = _settle_clear_rows(gains, pools, weights, limits)
    if len(rows):
        chosen[rows] = _solve(gains[rows], pools[rows], weights[rows], limits)
    return chosen


def _fits(pools: Indices, weights: Floats, limits: Floats) -> BoolArray:
    """For rows in a queue. A pool closes at the first row that it has no room for."""
    return pd.Series(weights).groupby(pools).cumsum().to_numpy() <= limits[pools] * ROUNDING


def _settle_clear_rows(
    gains: Floats, pools: Indices, weights: Floats, limits: Floats
) -> tuple[Indices, Indices, Floats]:
    """The choices that need no solver, the rows that are left, and the places left for them.

    In the best allocation each pool has a price, and each row takes what gains it most after the
    price. A pool's price rises with those of the others, so bounds on the prices give tighter
    ones. A row whose choice is the same between the bounds is settled.
    """
    chosen, rows = np.full(len(gains), NO_PLACE), np.arange(len(gains))
    low = _prices(gains, pools, weights, _places_in_reach(pools, limits))
    high = _prices(gains, pools, weights, limits)
    while True:
        assured = (gains - high[pools]).max(axis=1, initial=0)
        possible = gains - low[pools] >= assured[:, None] - _TOLERANCE
        is_open = possible.sum(axis=1) + (assured <= _TOLERANCE) > 1
        placed, budget = np.nonzero(possible & ~is_open[:, None])
        chosen[rows[placed]] = budget
        limits = limits - np.bincount(pools[placed, budget], weights[placed], len(limits))
        rows, gains, pools, weights = (part[is_open] for part in (rows, gains, pools, weights))
        if not len(rows) or is_open.mean() > 0.9:
            return chosen, rows, np.maximum(limits, 0)
        margins = (_over_next_best(gains, prices[pools]) for prices in (low, high))
        low, high = [_prices(margin, pools, weights, limits).clip(low, high) for margin in margins]


def _prices(bids: Floats, pools: Indices, weights: Floats, limits: Floats) -> Floats:
    """For each pool, the highest bid that finds no room."""
    row, budget = np.nonzero(bids > 0)
    queue = np.argsort(-bids[row, budget])
    row, budget = row[queue], budget[queue]
    pool = pools[row, budget]
    refused = ~_fits(pool, weights[row], limits)
    prices = np.zeros(len(limits))
    np.maximum.at(prices, pool[refused], bids[row, budget][refused])
    return prices


def _over_next_best(gains: Floats, prices: Floats) -> Floats:
    """What each action gains beyond the row's best other choice at these prices."""
    net, budgets = gains - prices, range(gains.shape[1])
    others = [np.delete(net, budget, axis=1).max(axis=1, initial=0) for budget in budgets]
    return gains - np.column_stack(others)


def _places_in_reach(pools: Indices, limits: Floats) -> Floats:
    """For each pool, the places of all the pools that its rows can draw on."""
    places, count = np.zeros(len(limits)), len(limits)
    for own in pools.T:
        for other in pools.T:
            pool, reached = np.divmod(pd.unique(own * count + other), count)
            places += np.bincount(pool, limits[reached], count)
    return places


def _solve(gains: Floats, pools: Indices, weights: Floats, limits: Floats) -> Indices:
    """The linear programme, with one variable for each budget and each kind of identical rows."""
    from scipy.optimize import linprog
    from scipy.sparse import coo_array

    keys = pd.DataFrame(np.column_stack([gains, pools]))
    kind_of_row = keys.groupby(list(keys.columns), sort=False).ngroup().to_numpy()
    first = np.unique(kind_of_row, return_index=True)[1]
    kind, budget = np.nonzero(gains[first] > 0)
    variables = np.tile(np.arange(len(kind)), 2)
    constraints = np.append(kind, len(first) + pools[first[kind], budget])
    bounds = np.append(np.bincount(kind_of_row, weights), limits)
    usage = coo_array((np.ones(len(variables)), (constraints, variables)), (len(bounds), len(kind)))
    exact = {"dual_feasibility_tolerance": _TOLERANCE}
    best = linprog(-gains[first[kind], budget], usage, bounds, method="highs-ds", options=exact)

    # The rows of a kind stand in line, and each budget takes its share of the line in turn.
    shares = np.zeros((len(first), gains.shape[1]))
    shares[kind, budget] = best.x
    share_ends = shares.cumsum(axis=1)[kind_of_row]
    share_starts = share_ends - shares[kind_of_row]
    ends = pd.Series(weights).groupby(kind_of_row).cumsum().to_numpy()[:, None]
    slack = weights[:, None] * 1e-6
    within = (ends - weights[:, None] >= share_starts - slack) & (ends <= share_ends + slack)
    return np.where(within.any(axis=1), within.argmax(axis=1), NO_PLACE)
