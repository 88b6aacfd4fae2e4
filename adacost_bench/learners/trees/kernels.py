"""The compiled loops that grow a tree and apply it. The tests hold a slow twin of each.

`bins` has a row of bin numbers for each row of the table, and bin 0 is the missing value.
A histogram holds the sums of gradient and hessian in each bin, column after column.
`derivatives` has the gradient and the hessian of each row.
"""

from typing import NamedTuple

import numpy as np

from adacost_bench.base.arrays import BoolArray, Floats, Indices
from adacost_bench.base.compiled import kernel
from adacost_bench.base.portable import scalar_exp
from adacost_bench.scorers.trees import LEAF

COLUMN, LAST_LEFT_BIN, MISSING_GOES_LEFT, LEFT = range(4)  # A node. Its right child is LEFT + 1.
# Gradients and hessians are whole multiples of this, so their sums are exact up to 2^25, and two
# splits that part the rows alike have the very same gain.
QUANTUM = 2.0**-28
_EMPTY = QUANTUM / 4  # In larger sums, subtracting histograms may leave this much in an empty bin.
_MAX_LOG_ODDS = 30.0  # Any more would leave a wrong row no hessian.


class Growth(NamedTuple):
    depth: int
    penalty: float  # Draws a node's value towards its parent's, as this much hessian would.
    min_hessian: float  # In a leaf.
    columns_tried: int  # At each node.
    random_cuts: bool  # Try one random cut in a column, not every cut.


@kernel
def grow(
    bins: np.ndarray,
    starts: Indices,
    columns: Indices,
    rows: Indices,
    derivatives: Floats,
    growth: Growth,
    state: np.ndarray,
) -> tuple[np.ndarray, Floats]:
    """A tree's nodes and their Newton steps, depth first. `rows` and `columns` are reordered."""
    max_nodes = min(2 ** (growth.depth + 1), 2 * len(rows) + 1)
    nodes, values = np.zeros((max_nodes, 4), np.int32), np.zeros(max_nodes)
    histograms = np.empty((growth.depth + 1, starts[-1], 2))  # One for each entry of the stack.
    _fill(histograms[0], bins, starts, columns, rows, derivatives)
    gradient, hessian = _totals(histograms[0], starts[columns[0]], starts[columns[0] + 1])
    nodes[0, COLUMN], values[0], count = LEAF, -gradient / (hessian + growth.penalty), 1
    stack = [(0, 0, len(rows), 0)]
    while stack:
        node, first, end, depth = stack.pop()
        histogram, spare = histograms[len(stack)], histograms[len(stack) + 1]
        column, cut, missing_left, to_left, to_right = _best_split(
            histogram, starts, columns, values[node], growth, state
        )
        if column == LEAF:
            continue
        left, right = count, count + 1
        nodes[node, COLUMN], nodes[node, LAST_LEFT_BIN] = column, cut
        nodes[node, MISSING_GOES_LEFT], nodes[node, LEFT] = missing_left, left
        nodes[left, COLUMN] = nodes[right, COLUMN] = LEAF
        values[left], values[right] = values[node] + to_left, values[node] + to_right
        count += 2
        if depth + 1 == growth.depth:
            continue
        middle = first + _partition(bins, rows[first:end], nodes[node])
        small, large = (left, first, middle, depth + 1), (right, middle, end, depth + 1)
        if middle - first > end - middle:
            small, large = large, small
        # Only the smaller child's rows are read. The larger child's histogram is what remains.
        _fill(spare, bins, starts, columns, rows[small[1] : small[2]], derivatives)
        for column in columns:
            for cell in range(starts[column], starts[column + 1]):
                histogram[cell, 0] -= spare[cell, 0]
                histogram[cell, 1] -= spare[cell, 1]
        stack.append(large)
        stack.append(small)
    return nodes[:count].copy(), values[:count].copy()


@kernel
def add_tree(bins: np.ndarray, nodes: np.ndarray, values: Floats, scores: Floats) -> None:
    """Add to each row's score the value of the leaf that it reaches."""
    # All rows go down one level at a time, which leaves the processor no branch to guess.
    depths = np.zeros(len(nodes), np.int32)
    column, step = np.zeros(len(nodes), np.uint32), np.empty((len(nodes), 3), np.uint32)
    for node in range(len(nodes)):
        if nodes[node, COLUMN] == LEAF:
            step[node, 0], step[node, 1], step[node, 2] = node, 0, 255
        else:
            left, shift = nodes[node, LEFT], 1 - nodes[node, MISSING_GOES_LEFT]
            depths[left] = depths[left + 1] = depths[node] + 1
            column[node] = nodes[node, COLUMN]
            # Taking 1 from a byte turns the missing value's bin from the first into the last.
            step[node, 0], step[node, 1] = left, shift
            step[node, 2] = nodes[node, LAST_LEFT_BIN] - shift
    at = np.zeros(len(bins), np.uint32)
    for _ in range(depths.max()):
        for row in range(len(bins)):
            here = at[row]
            shifted = np.uint8(bins[row, column[here]] - step[here, 1])
            at[row] = step[here, 0] + (shifted > step[here, 2])
    for row in range(len(bins)):
        scores[row] += values[at[row]]


@kernel
def _fill(
    histogram: Floats,
    bins: np.ndarray,
    starts: Indices,
    columns: Indices,
    rows: Indices,
    derivatives: Floats,
) -> None:
    for column in columns:
        for at in range(starts[column], starts[column + 1]):
            histogram[at, 0] = histogram[at, 1] = 0.0
    for row in rows:
        gradient, hessian, cells = derivatives[row, 0], derivatives[row, 1], bins[row]
        for index in range(len(columns)):
            column = np.uintp(columns[index])  # An unsigned index needs no check of its sign.
            cell = np.uintp(starts[column] + cells[column])
            histogram[cell, 0] += gradient
            histogram[cell, 1] += hessian


@kernel
def _totals(histogram: Floats, first: int, end: int) -> tuple[float, float]:
    gradient = hessian = 0.0
    for cell in range(first, end):
        gradient += histogram[cell, 0]
        hessian += histogram[cell, 1]
    return gradient, hessian


@kernel
def _best_split(
    histogram: Floats,
    starts: Indices,
    columns: Indices,
    value: float,
    growth: Growth,
    state: np.ndarray,
) -> tuple[int, int, bool, float, float]:
    """The column, the last bin to go left, where a missing value goes, and each child's step."""
    gradient, hessian = _totals(histogram, starts[columns[0]], starts[columns[0] + 1])
    gradient += value * hessian  # What is left once the node has taken its own step.
    best, tried = (LEAF, 0, False, 0.0, 0.0), 0
    best_gain = gradient * gradient / (hessian + growth.penalty) + _EMPTY
    if hessian < 2 * growth.min_hessian:
        return best
    for index in range(len(columns)):
        drawn = index + int(uniform(state) * (len(columns) - index))
        columns[index], columns[drawn] = columns[drawn], columns[index]
        column = columns[index]
        missing, low, high = starts[column], starts[column] + 1, starts[column + 1] - 1
        while low < high and histogram[low, 1] < _EMPTY:
            low += 1
        while low < high and histogram[high, 1] < _EMPTY:
            high -= 1
        has_missing = histogram[missing, 1] >= _EMPTY
        end = high + has_missing  # The last cut parts the missing values from all others.
        if low == end:
            continue
        first = low
        if growth.random_cuts:
            first += int(uniform(state) * (end - low))
            end = first + 1
        below_g, below_h = _totals(histogram, low, first)
        for cut in range(first, end):
            below_g, below_h = below_g + histogram[cut, 0], below_h + histogram[cut, 1]
            for missing_left in range(1 + has_missing):
                left_h = below_h + missing_left * histogram[missing, 1]
                left_g = below_g + missing_left * histogram[missing, 0] + value * left_h
                right_g, right_h = gradient - left_g, hessian - left_h
                if min(left_h, right_h) < growth.min_hessian:
                    continue
                to_left = -left_g / (left_h + growth.penalty)
                to_right = -right_g / (right_h + growth.penalty)
                gain = -left_g * to_left - right_g * to_right
                if gain > best_gain:
                    goes_left = missing_left == 1 if has_missing else left_h > right_h
                    best = column, cut - missing, goes_left, to_left, to_right
                    best_gain = gain
        tried += 1
        if tried == growth.columns_tried:
            break
    return best


@kernel
def _partition(bins: np.ndarray, rows: Indices, node: np.ndarray) -> int:
    """Move the rows that go left to the front, in their order, and count them."""
    column, cut, missing_left = node[COLUMN], node[LAST_LEFT_BIN], node[MISSING_GOES_LEFT] == 1
    others, lefts = np.empty(len(rows), np.intp), 0
    for index in range(len(rows)):
        row = rows[index]
        rows[lefts] = others[index - lefts] = row
        lefts += (bins[row, column] <= cut) & ((bins[row, column] != 0) | missing_left)
    for index in range(lefts, len(rows)):
        rows[index] = others[index - lefts]
    return lefts


def random_state(random: np.random.Generator) -> np.ndarray:
    """What `uniform` draws from."""
    return random.integers(2**63, size=1, dtype=np.uint64)


@kernel
def uniform(state: np.ndarray) -> float:
    """Knuth's linear congruential generator. Handing a numpy one to a kernel is slow."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return (state[0] >> np.uint64(11)) / 2.0**53


@kernel
def write_residuals(log_odds: Floats, is_class_1: BoolArray, residuals: Floats) -> float:
    """Each row's probability less its label. Returns their root mean square."""
    for row in range(len(residuals)):
        clipped = min(max(log_odds[row], -_MAX_LOG_ODDS), _MAX_LOG_ODDS)
        residuals[row] = 1 / (1 + scalar_exp(-clipped)) - is_class_1[row]
    squares = 0.0
    for row in range(len(residuals)):
        squares += residuals[row] * residuals[row]
    return np.sqrt(squares / len(residuals))


@kernel
def sample_by_residual(
    residuals: Floats, weights: Floats, cutoff: float, state: np.ndarray, derivatives: Floats
) -> Indices:
    """Keep each row with chance |residual| / cutoff, and weight it up to stand for the others.

    The gradient and hessian of log loss are written to the kept rows of `derivatives`.
    """
    rows, count = np.empty(len(residuals), np.intp), 0
    for row in range(len(residuals)):
        size = abs(residuals[row])
        rows[count] = row
        count += size > cutoff * uniform(state)
    for row in rows[:count]:
        size = abs(residuals[row])
        weight = weights[row] * max(1.0, cutoff / size)
        derivatives[row, 0] = QUANTUM * np.rint(weight * residuals[row] / QUANTUM)
        derivatives[row, 1] = QUANTUM * np.ceil(weight * size * (1 - size) / QUANTUM)
    return rows[:count]
