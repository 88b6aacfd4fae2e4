"""The weight of each class at each level of each attribute."""

import numpy as np

from adacost_bench.costs import Floats
from adacost_bench.learners.compiled import kernel
from adacost_bench.learners.ripper.rowsets import NEGATIVE, POSITIVE, Rows, Sample, count, members
from adacost_bench.learners.ripper.table import PACK_CELLS, Table


@kernel
def histogram(table: Table, sample: Sample, rows: Rows) -> Floats:
    """A line for each class, with the cells that `Table.first_cell` lays out."""
    weights, radix, first_cell = sample.weights, table.radix, table.first_cell
    cells = np.zeros((2, first_cell[-1]))
    joint = np.empty(PACK_CELLS)
    listed = np.empty(count(rows), np.uint32)
    for side in (POSITIVE, NEGATIVE):
        found = members(rows, sample.spans[side, 0], sample.spans[side, 1], listed)
        for pack in range(len(table.pack_codes)):
            attributes = table.packed[table.first_packed[pack] : table.first_packed[pack + 1]]
            alone = len(attributes) == 1
            sums = cells[side, first_cell[attributes[0]] :] if alone else joint
            if not alone:
                joint[:] = 0
            codes = table.pack_codes[pack]
            for index in range(found):
                row = listed[index]
                sums[codes[row]] += weights[row]
            if not alone:
                _unpack(joint, attributes, radix, first_cell, cells[side])
    return cells


@kernel
def less(table: Table, sample: Sample, cells: Floats, rows: Rows) -> Floats:
    """A histogram without some of its rows. Sums of weights are exact, so nothing drifts."""
    rest = histogram(table, sample, rows)
    for side in (POSITIVE, NEGATIVE):
        for cell in range(cells.shape[1]):
            rest[side, cell] = cells[side, cell] - rest[side, cell]
    return rest


@kernel
def _unpack(
    joint: Floats, attributes: np.ndarray, radix: np.ndarray, first_cell: np.ndarray, cells: Floats
) -> None:
    """Sum out one digit after another, folding what is left onto the start of `joint`."""
    size = 1
    for attribute in attributes:
        size *= radix[attribute]
    for attribute in attributes:
        size //= radix[attribute]
        for level in range(radix[attribute]):
            start, total = np.uint64(level * size), 0.0
            for cell in range(np.uint64(size)):
                total += joint[start + cell]
            cells[first_cell[attribute] + level] = total
            if level:
                for cell in range(np.uint64(size)):
                    joint[cell] += joint[start + cell]
