"""Description lengths, in bits."""

import numpy as np

from adacost_bench.base.compiled import kernel
from adacost_bench.learners.ripper.rowsets import Weights

REDUNDANCY = 0.5  # Cohen's allowance for tests that say the same thing.


@kernel
def rule_bits(tests: int, possible_tests: int) -> float:
    """The cost of saying how many tests a rule has, and which."""
    size = np.log2(tests) + (2 * np.log2(np.log2(tests)) if tests > 2 else 0)
    return REDUNDANCY * (size + _subset_bits(possible_tests, tests, tests / possible_tests))


@kernel
def exception_bits(cover: Weights, total: Weights) -> float:
    """The cost of a rule list's errors, from the positive and negative weight that it covers."""
    inside, outside = cover[0] + cover[1], total[0] + total[1] - cover[0] - cover[1]
    fp, fn = cover[1], total[0] - cover[0]
    positive_share = total[0] / (inside + outside)
    if inside >= outside:
        fp_rate, fn_rate = positive_share * (fp + fn) / inside, fn / outside
    else:
        fp_rate, fn_rate = fp / inside, (1 - positive_share) * (fp + fn) / outside
    which = _subset_bits(inside, fp, fp_rate) + _subset_bits(outside, fn, fn_rate)
    return np.log2(inside + outside + 1) + which


@kernel
def _subset_bits(size: float, chosen: float, rate: float) -> float:
    """Terms without a logarithm count 0. That covers the rate 0/0 of an empty set, too."""
    bits = -chosen * np.log2(rate) if rate > 0 else 0.0
    return bits - (size - chosen) * np.log2(1 - rate) if rate < 1 else bits
