"""The weight of each class at each level of each attribute, in steps."""

import numpy as np

from adacost_bench.base.compiled import kernel
from adacost_bench.learners.ripper.rowsets import (
    NEGATIVE,
    ONE,
    POSITIVE,
    WORD,
    Rows,
    Sample,
    count,
    lowest,
    without,
)
from adacost_bench.learners.ripper.table import PACK_CELLS, BinnedTable
from adacost_bench.scorers.rules import Ints


@kernel
def histogram(table: BinnedTable, sample: Sample, rows: Rows) -> Ints:
    """A line for each class, with the cells that `BinnedTable.first_cell` lays out."""
    cells = np.zeros((2, table.first_cell[-1]), np.int64)
    for side in (POSITIVE, NEGATIVE):
        _add(table, sample.weights, rows, sample.spans[side], cells[side])
    return cells


@kernel
def narrowed(table: BinnedTable, sample: Sample, cells: Ints, rows: Rows, kept: Rows) -> Ints:
    """The histogram of `kept`, from `cells`, which is that of all the `rows`.

    A good test keeps most positives and drops most negatives. So each class is counted on its
    own, by its kept rows or by its dropped ones, whichever are fewer.
    """
    result, dropped = np.zeros_like(cells), without(rows, kept)
    for side in (POSITIVE, NEGATIVE):
        span, line, whole = sample.spans[side], result[side], cells[side]
        if count(kept[span[0] : span[1]]) <= count(dropped[span[0] : span[1]]):
            _add(table, sample.weights, kept, span, line)
        else:
            _add(table, sample.weights, dropped, span, line)
            for cell in range(len(line)):
                line[cell] = whole[cell] - line[cell]
    return result


@kernel
def _add(table: BinnedTable, weights: Ints, rows: Rows, span: Ints, line: Ints) -> None:
    """Count one class's rows into an empty line. Most of a fit is spent here."""
    codes, joint = table.pack_codes, np.empty((2, PACK_CELLS), np.int64)
    packed, ends, first_cell = table.packed, table.first_packed, table.first_cell
    for pack in range(0, len(codes), 2):  # Two packs share each walk over the bits.
        in_one, in_two = (
            packed[ends[pack] : ends[pack + 1]],
            packed[ends[pack + 1] : ends[pack + 2]],
        )
        one = _counters(in_one, first_cell, line, joint[0])
        two = _counters(in_two, first_cell, line, joint[1])
        codes_one, codes_two = codes[pack], codes[pack + 1]
        for index in range(np.uint64(span[0]), np.uint64(span[1])):
            word, first = rows[index], index * np.uint64(WORD)
            while word:
                row = first + lowest(word)
                weight = weights[row]
                one[codes_one[row]] += weight
                two[codes_two[row]] += weight
                word &= word - ONE
        _unpack(in_one, table.radix, first_cell, line, joint[0])
        _unpack(in_two, table.radix, first_cell, line, joint[1])


@kernel
def _counters(attributes: Ints, first_cell: Ints, cells: Ints, joint: Ints) -> Ints:
    """Where a pack is counted: a lone attribute in its own cells, and several in `joint`."""
    if len(attributes) == 1:
        return cells[first_cell[attributes[0]] :]
    joint[:] = 0
    return joint


@kernel
def _unpack(attributes: Ints, radix: Ints, first_cell: Ints, cells: Ints, joint: Ints) -> None:
    """Sum out one digit after another, folding what is left onto the start of `joint`."""
    if len(attributes) == 1:
        return
    size = 1
    for attribute in attributes:
        size *= radix[attribute]
    for attribute in attributes:
        size //= radix[attribute]
        for level in range(radix[attribute]):
            start, total = np.uint64(level * size), 0
            for cell in range(np.uint64(size)):
                total += joint[start + cell]
            cells[first_cell[attribute] + level] = total
            if level:
                for cell in range(np.uint64(size)):
                    joint[cell] += joint[start + cell]
