"""The training rows, encoded once for any number of fits."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from adacost_bench.base.arrays import BoolArray, Floats
from adacost_bench.base.compiled import kernel
from adacost_bench.learners.ripper.rowsets import ALL, NONE, ONE, WORD, Rows, both, without
from adacost_bench.scorers.rules import Ints

Code = np.uint16
Rule = Ints  # A row for each test: the attribute, and the lowest and highest code that pass.

EXACT_UP_TO_ROWS = 5_000  # Above this, a numeric attribute has at most MAX_BINS cut points.
MAX_BINS = 255
MAX_CATEGORIES = int(np.iinfo(Code).max)  # Rarer ones count as missing.
PACK_CELLS = 256  # Attributes share one histogram while their joint values number no more.


class Attribute(NamedTuple):
    """A column as codes. The code after the last level stands for a missing value."""

    codes: NDArray[Code]
    lowest: Floats  # The least value at each level,
    highest: Floats  # and the greatest.
    possible_tests: int


class BinnedTable(NamedTuple):
    rows: Rows  # Every bit that stands for a row; the others pad a class to whole words.
    numeric: BoolArray
    possible_tests: int
    # Bit b of attribute a's codes is planes[first_plane[a] + b], so a test takes 64 rows at once.
    planes: Rows
    first_plane: Ints
    # Attribute a's histogram lies from first_cell[a] to first_cell[a + 1], the missing value last.
    first_cell: Ints
    # Pack k counts the attributes packed[first_packed[k]:first_packed[k + 1]] in one pass: its
    # code has theirs as digits, the first one highest, and digit a runs up to radix[a].
    pack_codes: NDArray[Code]
    packed: Ints
    first_packed: Ints
    radix: Ints


def number_attribute(values: Floats) -> Attribute:
    # Most columns repeat their values, so it is quicker to sort only the distinct ones.
    found, distinct = pd.factorize(values)
    order = distinct.argsort()
    lowest = highest = ordered = distinct[order]
    levels = np.arange(len(order))
    if len(values) > EXACT_UP_TO_ROWS and len(order) > MAX_BINS:
        rows_up_to = np.bincount(found + 1)[1:][order].cumsum()
        quantiles = np.arange(1, MAX_BINS + 1) * rows_up_to[-1] // MAX_BINS
        last = np.unique(rows_up_to.searchsorted(quantiles))
        lowest, highest = ordered[np.r_[0, last[:-1] + 1]], ordered[last]
        levels = last.searchsorted(levels)
    code = np.full(len(order) + 1, len(highest), Code)  # A missing value was found at -1.
    code[order] = levels
    return Attribute(code.take(found), lowest, highest, 2 * len(order))


def category_attribute(values: Floats, categories: int) -> Attribute:
    codes, kept = np.fmin(values, categories), np.arange(categories, dtype=float)
    if categories > MAX_CATEGORIES:
        codes = codes.astype(np.intp)
        commonest = np.argsort(-np.bincount(codes)[:categories], kind="stable")[:MAX_CATEGORIES]
        level = np.full(categories + 1, MAX_CATEGORIES)
        level[np.sort(commonest)] = np.arange(MAX_CATEGORIES)
        codes, kept = level[codes], np.sort(kept[commonest])
    return Attribute(codes.astype(Code), kept, kept, categories)


def make_table(
    attributes: list[Attribute], numeric: BoolArray, bits: Ints, words: int
) -> BinnedTable:
    """Lay the attributes out so that row i is bit `bits[i]` of `words` words."""
    codes = np.zeros((len(attributes), words * WORD), Code)
    for line, attribute in zip(codes, attributes, strict=True):
        line[bits] = attribute.codes
    is_row = np.zeros(words * WORD, bool)
    is_row[bits] = True
    levels = [len(attribute.lowest) for attribute in attributes]
    radix = codes.max(axis=1).astype(np.int64) + 1
    first_plane = _starts([int(size - 1).bit_length() for size in np.maximum(levels, radix)])
    packs = _pack(radix.tolist())
    packed = np.array([attribute for pack in packs for attribute in pack])
    first_packed = _starts([len(pack) for pack in packs])
    return BinnedTable(
        rows=np.packbits(is_row, bitorder="little").view("<u8"),
        numeric=numeric,
        possible_tests=sum(attribute.possible_tests for attribute in attributes),
        planes=_planes(codes, first_plane),
        first_plane=first_plane,
        first_cell=_starts([level + 1 for level in levels]),
        pack_codes=_pack_codes(codes, packed, first_packed, radix),
        packed=packed,
        first_packed=first_packed,
        radix=radix,
    )


def _starts(sizes: list[int]) -> Ints:
    return np.cumsum([0, *sizes], dtype=np.int64)


def _pack(radix: list[int]) -> list[list[int]]:
    packs: list[list[int]] = []
    cells = PACK_CELLS + 1
    for attribute in sorted(range(len(radix)), key=radix.__getitem__):
        if cells * radix[attribute] > PACK_CELLS:
            packs.append([])
            cells = 1
        packs[-1].append(attribute)
        cells *= radix[attribute]
    return [*packs, []] if len(packs) % 2 else packs  # They are counted in pairs.


@kernel
def _planes(codes: NDArray[Code], first_plane: Ints) -> Rows:
    planes = np.empty((first_plane[-1], codes.shape[1] // WORD), np.uint64)
    for attribute in range(len(codes)):
        for plane in range(first_plane[attribute], first_plane[attribute + 1]):
            shift = np.uint64(plane - first_plane[attribute])
            for index in range(planes.shape[1]):
                block, word = codes[attribute, index * WORD :], NONE
                for row in range(WORD):
                    word |= ((block[row] >> shift) & ONE) << np.uint64(row)
                planes[plane, index] = word
    return planes


@kernel
def _pack_codes(
    codes: NDArray[Code], packed: Ints, first_packed: Ints, radix: Ints
) -> NDArray[Code]:
    joint = np.zeros((len(first_packed) - 1, codes.shape[1]), Code)
    for pack in range(len(joint)):
        for attribute in packed[first_packed[pack] : first_packed[pack + 1]]:
            base = radix[attribute]
            for row in range(codes.shape[1]):
                joint[pack, row] = joint[pack, row] * base + codes[attribute, row]
    return joint


@kernel
def passing(table: BinnedTable, test: Ints, rows: Rows) -> Rows:
    """Those of `rows` that pass one test."""
    attribute, low, high = test[0], test[1], test[2]
    planes = table.planes[table.first_plane[attribute] : table.first_plane[attribute + 1]]
    if low < high:
        if low > 0:
            rows = both(rows, _at_least(planes, low))
        if high + 1 < table.radix[attribute]:  # Otherwise no row has a higher code.
            rows = without(rows, _at_least(planes, high + 1))
        return rows
    for bit in range(len(planes)):
        rows = both(rows, planes[bit]) if (low >> bit) & 1 else without(rows, planes[bit])
    return rows


@kernel
def _at_least(planes: Rows, code: int) -> Rows:
    """Compare from the lowest bit up: each higher bit that differs overrules those below."""
    result = np.full(planes.shape[1], ALL)
    for bit in range(len(planes)):
        plane, needed = planes[bit], (code >> bit) & 1
        for index in range(len(result)):
            result[index] = result[index] & plane[index] if needed else result[index] | plane[index]
    return result


@kernel
def covered(table: BinnedTable, rule: Rule, rows: Rows) -> Rows:
    """Those of `rows` that pass every test of a rule."""
    for index in range(len(rule)):
        rows = passing(table, rule[index], rows)
    return rows
