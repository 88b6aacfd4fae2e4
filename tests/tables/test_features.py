from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from adacost_bench.base.errors import DataWarning, InputError
from adacost_bench.learners.estimator import TableEstimator
from adacost_bench.tables.features import OTHER, UNSEEN, Columns, Features
from adacost_bench.tables.frames import in_training_order


def column(values, dtype=None):
    return pd.DataFrame({"a": pd.Series(values, dtype=dtype)})


class Encoder(TableEstimator):
    def fit(self, X):
        self.columns_ = Columns.learn(self._frame(X, fitting=True))
        return self

    def transform(self, X):
        return self.columns_.encode(self._frame(X))


@pytest.mark.parametrize("dtype", [float, "float32", "Int64", "Float64", "int64[pyarrow]", object])
def test_numbers_of_any_type(dtype):
    columns, matrix = Columns.learn_and_encode(column([3, None, -1], dtype))
    assert columns == Columns(("a",), (None,))
    assert_array_equal(matrix[:, 0], [3, np.nan, -1])


def test_decimals_are_numbers():
    _, matrix = Columns.learn_and_encode(column([Decimal("1.5"), None]))
    assert_array_equal(matrix[:, 0], [1.5, np.nan])


TEXT_TYPES = st.sampled_from([object, "str", "string", "category"])
TEXTS = st.lists(st.sampled_from(["b", "a", "", "nan", "é", "10", "9", None]), min_size=1)


@pytest.mark.filterwarnings("ignore:Column 'a' has categories")
@given(TEXTS, TEXT_TYPES, TEXTS, TEXT_TYPES)
def test_text_of_any_type(train, train_type, test, test_type):
    known = sorted(set(train) - {None})
    code = {None: np.nan} | {text: index for index, text in enumerate(known)}
    columns, matrix = Columns.learn_and_encode(column(train, train_type))
    assert columns.categories == (tuple(known),)
    assert_array_equal(matrix[:, 0], [code[text] for text in train])
    encoded = columns.encode(column(test, test_type))
    assert_array_equal(encoded[:, 0], [code.get(text, UNSEEN) for text in test])


@pytest.mark.parametrize("blank", [None, np.nan, pd.NA])
def test_a_text_column_that_is_blank_in_training_may_have_text_later(blank):
    columns = Columns.learn(column([blank, blank], object))
    assert_array_equal(columns.encode(column(["x", None]))[:, 0], [UNSEEN, np.nan])


def test_categories_that_no_training_row_has_are_not_learnt():
    frame = column(["z", "a", "m"], pd.CategoricalDtype(["z", "m", "a"]))
    columns = Columns.learn(frame[:2])
    assert columns.categories == (("a", "z"),)
    assert columns.encode(frame)[:, 0].tolist() == [1, 0, UNSEEN]


def test_a_gap_does_not_rename_whole_numbers_or_booleans():
    numbers, flags = Columns.learn(column([1, 2], "category")), Columns.learn(column([True, False]))
    assert_array_equal(numbers.encode(column([2, None]))[:, 0], [1, np.nan])
    assert_array_equal(flags.encode(column([True, None]))[:, 0], [1, np.nan])


def test_numbers_among_text_are_text():
    columns, matrix = Columns.learn_and_encode(column([1, "1", 1.0, "x", None]))
    assert columns.categories == (("1", "x"),)
    assert_array_equal(matrix[:, 0], [0, 0, 0, 1, np.nan])


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ([1, np.inf], "contains infinity"),
        (pd.to_datetime(["2020-01-01"]), "has the type datetime"),
        (pd.to_timedelta([1], "D"), "has the type timedelta"),
        ([1j], "has the type complex"),
    ],
)
def test_what_is_no_feature_is_refused_in_training_and_later(values, cause):
    for read in (Columns.learn, Columns.learn(column([1.0])).encode):
        with pytest.raises(InputError, match=f"'a' {cause}"):
            read(column(values))


def test_text_in_a_column_of_numbers_is_refused():
    with pytest.raises(InputError, match="'a' held numbers in training"):
        Columns.learn(column([1.0])).encode(column(["many"]))


def test_a_list_keeps_its_numbers_beside_text():
    encoder = Encoder().fit([[1.5, "b"], [2, "a"]])
    assert encoder.columns_ == Columns(("x0", "x1"), (None, ("a", "b")))
    matrix = encoder.transform([[7, "b"], [8, "c"]])
    assert matrix.tolist() == [[7, 1], [8, UNSEEN]]
    assert matrix.flags.f_contiguous


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame])
def test_columns_in_another_order_or_case_are_put_in_trainings(make):
    for given_ in {"b": [2], "a": [1]}, {"B ": [2], "A": [1]}:
        assert in_training_order(make(given_), ["a", "b"]).to_dict("split")["data"] == [[1, 2]]


@pytest.mark.parametrize(
    ("trained", "later", "codes"),
    [
        ([False, True], [1, 0], [1, 0]),
        ([False, True], [1.0, np.nan], [1, np.nan]),
        (["FALSE", "TRUE"], [True, False], [1, 0]),
        (["no", "yes"], [True, False], [1, 0]),
        (["Private", "State"], [" state", "PRIVATE "], [1, 0]),
        (["007", "012"], [12, 7], [1, 0]),
        (["1", "2", "x"], ["2.0", "1.0"], [1, 0]),
        (["A", "a", "b"], ["a", "A", "B"], [1, 0, 2]),
        (["07", "007", "x"], [7, "x", "x"], [UNSEEN, 2, 2]),
        ([0, 1], [True, False], [1, 0]),
        ([0.5, 1], ["1,234.5", "n/a", "TRUE"], [1234.5, np.nan, 1]),
    ],
)
def test_another_type_or_spelling_is_read_as_in_training(trained, later, codes):
    columns = Columns.learn(column(trained))
    assert_array_equal(Features.of(column(later)).encoded(columns)[:, 0], codes)


@pytest.mark.parametrize("dtype", ["str", object, pd.ArrowDtype(pa.decimal128(9, 2))])
def test_fractions_as_text_or_decimals_are_numbers(dtype):
    values = ["1.50", None] if dtype in ("str", object) else [Decimal("1.50"), None]
    assert_array_equal(Columns.learn_and_encode(column(values, dtype))[1][:, 0], [1.5, np.nan])


def test_a_column_of_mostly_new_categories_is_warned_of():
    with pytest.warns(DataWarning, match="such as 'DEU', in 2 of 3 rows"):
        Columns.learn(column(["DE", "FR"])).encode(column(["DEU", "FRA", "FR"]))


def test_free_text_keeps_only_its_common_texts():
    columns, matrix = Columns.learn_and_encode(column(["ok"] * 5 + [f"n{i}" for i in range(600)]))
    assert columns.categories == ((OTHER, "ok"),)
    assert matrix[:, 0].tolist() == [1] * 5 + [0] * 600
    assert Features.of(column(["new", "ok"])).encoded(columns)[:, 0].tolist() == [0, 1]
