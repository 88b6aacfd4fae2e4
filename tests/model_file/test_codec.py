import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from adacost_bench.learners.constant import ConstantFlag
from adacost_bench.model_file.codec import decode, encode

values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner) | st.lists(inner).map(tuple) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)


def through_json(value):
    foreign = []
    text = json.dumps(encode(value, foreign), allow_nan=False)
    assert not foreign
    return decode(json.loads(text))


@given(values | st.just({"$": "ripper"}))
def test_plain_values_come_back_as_they_were(value):
    assert repr(through_json(value)) == repr(value)


@given(
    arrays.arrays(
        st.sampled_from(["bool", "int64", "uint8", "float32", "float64"]),
        arrays.array_shapes(min_dims=0, min_side=0),
    )
)
def test_arrays_come_back_exactly(array):
    back = through_json(array)
    np.testing.assert_array_equal(back, array, strict=True)
    assert (np.signbit(back) == np.signbit(array))[array == 0].all()


@pytest.mark.parametrize(
    "node",
    [
        {"$": "os.getcwd"},
        {"$": "array", "dtype": "V8", "shape": [0], "items": []},
        {"$": "constant", "predict": 1},
        {"$": "constant", "__class__": 1},
    ],
)
def test_a_file_names_nothing_outside_the_table(node):
    with pytest.raises(ValueError, match=r"unknown|would replace"):
        decode(node)


def test_a_parameter_that_a_file_lacks_takes_its_default():
    assert decode({"$": "constant"}).get_params() == ConstantFlag().get_params()
