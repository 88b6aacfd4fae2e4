"""Portable arithmetic against the C library's."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special

from adacost_bench.base import portable


@given(st.floats(-700, 700))
def test_exp(x):
    assert portable.exp(x) == pytest.approx(math.exp(x), rel=5e-16, abs=0)


@given(st.floats(1e-300, 1e300) | st.floats(0.5, 2))
def test_log(x):
    assert portable.log(x) == pytest.approx(math.log(x), rel=7e-16, abs=0)


def test_the_functions_made_of_them_take_any_shape_and_size():
    values = np.array([[-1e300, -40, -1], [0, 3, 1e300]]).T
    assert portable.expit(values) == pytest.approx(special.expit(values))
    assert portable.softplus(values) == pytest.approx(np.logaddexp(0, values))
    assert portable.softmax(values) == pytest.approx(special.softmax(values, axis=1))
    assert portable.logit(np.array([0.2, 0.5])) == pytest.approx([-math.log(4), 0])
