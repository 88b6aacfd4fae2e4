"""Arithmetic that gives the same bits on every machine, for whatever a fit chooses by.

The last bit of `np.exp` and `np.log` depends on the processor, and that of `a @ b` also on the
number of threads. Where two splits tie, that bit chooses between them, and all later rounds differ.
IEEE 754 fixes the results of +, −, ×, ÷ and the square root, so these functions use nothing else.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from adacost_bench.base.arrays import Floats
from adacost_bench.base.compiled import kernel

# ln 2 in two parts. The first ends in zeros, so its product with an exponent is exact.
_LN2_HIGH, _LN2_LOW = 0.6931471803691238, 1.9082149292705877e-10
_EXP_SERIES = np.array([1 / math.factorial(power) for power in range(13, -1, -1)])
_ARTANH_SERIES = 1 / np.arange(21.0, 0, -2)
_MANTISSA_BITS, _EXPONENT_BIAS = 52, 1023
_ROOT_HALF_BITS = np.float64(math.sqrt(0.5)).view(np.int64)
_GRID = 2.0**-12


@kernel
def scalar_exp(x: float) -> float:
    """e^x = 2^k e^r, where r is small enough for a short series. It is never 0 or infinite."""
    x = min(max(x, -708.0), 709.0)
    k = np.rint(x * (1 / (_LN2_HIGH + _LN2_LOW)))
    r, series = x - k * _LN2_HIGH - k * _LN2_LOW, 0.0
    for power in range(len(_EXP_SERIES)):
        series = series * r + _EXP_SERIES[power]
    return series * np.int64((np.int64(k) + _EXPONENT_BIAS) << _MANTISSA_BITS).view(np.float64)


@kernel
def scalar_log(x: float) -> float:
    """ln 2^k m = k ln 2 + 2 artanh((m − 1) / (m + 1)), with m near 1. For 0 it gives −709."""
    bits = np.float64(x).view(np.int64)
    k = (bits - _ROOT_HALF_BITS) >> _MANTISSA_BITS
    m = np.int64(bits - (k << _MANTISSA_BITS)).view(np.float64)
    ratio, series = (m - 1) / (m + 1), 0.0
    for power in range(len(_ARTANH_SERIES)):
        series = series * (ratio * ratio) + _ARTANH_SERIES[power]
    return k * _LN2_HIGH + (2 * ratio * series + k * _LN2_LOW)


def exp(values: ArrayLike) -> Floats:
    result = np.array(values, np.float64, order="C")
    _exp_in_place(result.reshape(-1))
    return result


def log(values: ArrayLike) -> Floats:
    result = np.array(values, np.float64, order="C")
    _log_in_place(result.reshape(-1))
    return result


def expit(log_odds: Floats) -> Floats:
    return 1 / (1 + exp(-log_odds))


def logit(probability: Floats | float) -> Floats:
    return log(probability) - log(1 - probability)


def softplus(values: Floats) -> Floats:
    """ln(1 + e^x)."""
    return np.maximum(values, 0) + log(1 + exp(-np.abs(values)))


def softmax(values: Floats) -> Floats:
    """Along the last axis."""
    powers = exp(values - values.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


def dot(first: np.ndarray, second: np.ndarray) -> float:
    """numpy's own sum adds in one order everywhere."""
    return float((first * second).sum())


def snapped(values: Floats) -> Floats:
    """A library solver's answer, on a grid far too coarse for its last bits to show."""
    return np.rint(values / _GRID) * _GRID + 0.0


@kernel
def _exp_in_place(values: Floats) -> None:
    for index in range(len(values)):
        values[index] = scalar_exp(values[index])


@kernel
def _log_in_place(values: Floats) -> None:
    for index in range(len(values)):
        values[index] = scalar_log(values[index])
