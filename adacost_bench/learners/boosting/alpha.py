"""The two ways of choosing a hypothesis's weight α, from a distribution D and exponents u."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import brentq

from adacost_bench.base.arrays import Floats

AlphaRule = Callable[[Floats, Floats], float]

# A hypothesis without errors would get an infinite α. This is that of an error of 2e-9.
MAX_ALPHA = 10.0
# Rounding leaves an r of about 1e-17 where it should be 0, with a sign that means nothing.
NO_EDGE = 1e-12


def estimate(D: Floats, u: Floats) -> float:
    """Formula (9): α = ½ ln((1 + r) / (1 − r)), which minimises an upper bound on Z."""
    r = (D * u).sum()
    if abs(r) < NO_EDGE:
        return 0.0
    return float(np.arctanh(r) if abs(r) < np.tanh(MAX_ALPHA) else np.sign(r) * MAX_ALPHA)


def search(D: Floats, u: Floats) -> float:
    """Formula (10): the α at which Z is least. Z is convex, so its slope has at most one root."""
    at_zero = slope(0, D, u)
    if abs(at_zero) < NO_EDGE:
        return 0.0
    # A user's β may exceed 1 by enough for exp(αu) to overflow.
    cap = -np.sign(at_zero) * MAX_ALPHA / max(1, np.abs(u).max())
    if slope(cap, D, u) * at_zero >= 0:
        return float(cap)
    return float(brentq(slope, 0, cap, args=(D, u), xtol=1e-14))


def slope(alpha: float, D: Floats, u: Floats) -> float:
    """Z'(α). numpy adds pairwise, which is as accurate as the paper's summing by magnitude."""
    return -float((D * u * np.exp(-alpha * u)).sum())


ALPHA_RULES: dict[str, AlphaRule] = {"estimate": estimate, "search": search}
