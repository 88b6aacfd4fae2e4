"""Sets of rows, one bit a row. Each class has a span of whole words to itself."""

from typing import Any, NamedTuple

import numpy as np
from numba.core import config, types
from numba.core.cgutils import false_bit
from numba.extending import intrinsic
from numpy.typing import NDArray

from adacost_bench.base.compiled import kernel
from adacost_bench.scorers.rules import Ints

Rows = NDArray[np.uint64]
Weights = tuple[float, float]  # Of the positive and of the negative rows in a set.

WORD = 64
NONE, ONE, ALL = np.uint64(0), np.uint64(1), ~np.uint64(0)
POSITIVE, NEGATIVE = 0, 1
# Weights are whole numbers of steps, so their sums are exact in any order and on any machine.
STEP = 2.0**-20

instruction: Any = intrinsic  # numba supplies the first argument, which its annotations omit.


class Sample(NamedTuple):
    """What changes from one fit on a table to the next."""

    weights: Ints  # One for each bit, in steps.
    spans: Ints  # The first word and the end of the positive class, then of the negative.
    random: Rows  # The generator's state, in an array so that kernels can advance it.


@instruction
def ones(_: Any, word: Any) -> Any:
    """How many bits are set, in one instruction."""
    return word(word), lambda _context, builder, _signature, args: builder.ctpop(args[0])


@instruction
def lowest(_: Any, word: Any) -> Any:
    """The position of the lowest set bit, in one instruction."""
    return word(word), lambda _context, builder, _signature, args: builder.cttz(args[0], false_bit)


@instruction
def borrowed(_: Any, arrays: Any) -> Any:
    """The same tuple, with arrays whose references are not counted. The caller keeps them alive.

    Otherwise each call that is handed the table counts all its arrays up and down, which takes a
    fifth of a fit.
    """

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        (value,) = arguments
        for index, kind in enumerate(arrays):
            if isinstance(kind, types.Array):
                array = context.make_array(kind)(
                    context, builder, builder.extract_value(value, index)
                )
                array.meminfo = array.meminfo.type(None)
                value = builder.insert_value(value, array._getvalue(), index)
        return value

    return arrays(arrays), generate


if config.DISABLE_JIT:  # type: ignore[attr-defined]  # Plain Python has no such instructions.

    def ones(word: np.uint64) -> np.uint64:
        return np.uint64(int(word).bit_count())

    def lowest(word: np.uint64) -> np.uint64:
        return ones(~word & (word - ONE))

    def borrowed(arrays: Any) -> Any:
        return arrays


@kernel
def count(rows: Rows) -> int:
    total = NONE
    for index in range(len(rows)):
        total += ones(rows[index])
    return np.int64(total)  # type: ignore[return-value]


@kernel
def both(rows: Rows, others: Rows) -> Rows:
    return _masked(rows, others, NONE)


@kernel
def without(rows: Rows, others: Rows) -> Rows:
    return _masked(rows, others, ALL)


@kernel
def _masked(rows: Rows, others: Rows, flip: np.uint64) -> Rows:
    # A loop, because numba compiles each array expression anew, and slowly.
    result = np.empty_like(rows)
    for index in range(len(rows)):
        result[index] = rows[index] & (others[index] ^ flip)
    return result


@kernel
def weigh(sample: Sample, rows: Rows) -> Weights:
    weights, spans = sample.weights, sample.spans
    return weight_in(weights, rows, spans[POSITIVE]), weight_in(weights, rows, spans[NEGATIVE])


@kernel
def weight_in(weights: Ints, rows: Rows, span: Ints) -> float:
    total = 0
    for index in range(np.uint64(span[0]), np.uint64(span[1])):
        word, first = rows[index], index * np.uint64(WORD)
        while word:
            total += weights[first + lowest(word)]
            word &= word - ONE
    return total * STEP


@kernel
def plus(one: Weights, other: Weights) -> Weights:
    return one[POSITIVE] + other[POSITIVE], one[NEGATIVE] + other[NEGATIVE]


@kernel
def minus(one: Weights, other: Weights) -> Weights:
    return one[POSITIVE] - other[POSITIVE], one[NEGATIVE] - other[NEGATIVE]


@kernel
def random_third(sample: Sample, rows: Rows) -> Rows:
    """A third of each class's rows, every such subset being equally likely."""
    third = np.empty_like(rows)
    state = sample.random[0]
    for side in (POSITIVE, NEGATIVE):
        start, stop = sample.spans[side, 0], sample.spans[side, 1]
        pool, chosen = rows[start:stop], third[start:stop]
        # Draw 64 rows at a time, each with the chance 0.010101 in binary...
        for index in range(len(pool)):
            drawn = NONE
            for _ in range(3):
                state, either = _random(state)
                state, both = _random(state)
                drawn = (drawn | either) & both
            chosen[index] = pool[index] & drawn
        # ...and then put the count right, one random row at a time.
        surplus = count(chosen) - (count(pool) + 1) // 3
        while surplus:
            state, number = _random(state)
            word = ((number >> np.uint64(32)) * np.uint64(len(pool))) >> np.uint64(32)
            bit = ONE << (number % np.uint64(WORD))
            if bit & (chosen[word] if surplus > 0 else pool[word] & ~chosen[word]):
                chosen[word] ^= bit
                surplus -= np.sign(surplus)
    sample.random[0] = state
    return third


@kernel
def _random(state: np.uint64) -> tuple[np.uint64, np.uint64]:
    """SplitMix64: the next state, and 64 random bits."""
    state += np.uint64(0x9E3779B97F4A7C15)
    bits = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state, bits ^ (bits >> np.uint64(31))
