import json
from typing import Literal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from adacost_bench.base.arrays import Floats, Indices
from adacost_bench.model_file.codec import Decoder, Encoder
from adacost_bench.model_file.types import fits
from adacost_bench.scorers.base import Scorer
from adacost_bench.scorers.calibrated import Calibrated
from adacost_bench.scorers.constant import Constant

values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner).map(tuple) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)


def through_json(value):
    return Decoder().decode(json.loads(json.dumps(Encoder().encode(value), allow_nan=False)))


@given(values | st.just({"$": "constant"}))
def test_plain_values_come_back_as_they_were(value):
    assert repr(through_json(value)) == repr(value)


@given(
    arrays.arrays(
        st.sampled_from(["bool", "int64", "uint8", "float32", "float64"]),
        arrays.array_shapes(min_dims=0, min_side=0) | st.just((15, 9)),
    )
)
def test_arrays_come_back_exactly(array):
    for laid_out in array, array.T:
        back = through_json(laid_out)
        np.testing.assert_array_equal(back, laid_out, strict=True)
        assert (np.signbit(back) == np.signbit(laid_out))[laid_out == 0].all()


def test_an_object_held_twice_is_written_once():
    one, other = Constant(1.0), Constant(2.0)
    first, second, third = through_json((one, other, other))
    assert second is third
    assert (first.score, third.score) == (1, 2)


@pytest.mark.parametrize(
    ("node", "said"),
    [
        ({"$": "os.getcwd"}, "unknown type"),
        ({"$": "array", "dtype": "object", "shape": [0], "items": []}, "unknown array type"),
        ({"$": "array", "dtype": "int64", "shape": [10**12], "zlib": ""}, "too large"),
        ({"$": "constant", "score": 1, "scores": 1}, "has no field 'scores'"),
        ({"$": "constant", "score": "high"}, "Constant.score is of the wrong type"),
        ({"$": "constant", "score": {"$": "float", "value": "inf"}}, "score is not a finite"),
        ({"$": "columns", "names": ["a"], "categories": [None, None]}, "do not match"),
    ],
)
def test_a_file_holds_only_declared_types_and_fields(node, said):
    with pytest.raises(ValueError, match=said):
        Decoder().decode(node)


def test_references_that_double_the_work_at_each_level_are_refused():
    scorer = Constant(1.0)
    for _ in range(40):
        scorer = Calibrated((scorer, scorer), (1.0, 1.0), 0.0)
    with pytest.raises(ValueError, match="refer to one another too often"):
        through_json(scorer)


def test_any_number_of_members_may_share_a_part():
    shared = Calibrated((Constant(1.0),), (1.0,), 0.0)
    assert len(through_json((shared,) * 5000)) == 5000


def test_a_field_that_a_file_lacks_takes_its_default():
    assert Decoder().decode({"$": "constant", "score": 1}).is_probability is False


@pytest.mark.parametrize(
    ("annotation", "right", "wrong"),
    [
        (float, 1, "1"),
        (int | None, None, 1.5),
        (Literal["day", "week"], "day", "year"),
        (tuple[Scorer, ...], (Constant(1),), (1,)),
        (tuple[int, str], (1, "a"), (1,)),
        (dict[str, float], {"a": 1.0}, {1: 1.0}),
        (Floats, np.ones(2), np.ones(2, np.float32)),
        (Indices | None, np.arange(2), np.ones(2)),
        (Floats, np.ones(2), (1.0, 1.0)),
        (tuple[float, ...], (1.0,), np.ones(1)),
    ],
)
def test_values_are_checked_against_annotations(annotation, right, wrong):
    assert fits(right, annotation)
    assert not fits(wrong, annotation)
