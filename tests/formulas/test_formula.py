import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from adacost_bench.base.errors import InputError
from adacost_bench.costs import MatrixCost
from adacost_bench.costs.base import RowCostError
from adacost_bench.formulas.expression import evaluate
from adacost_bench.formulas.formula import Formula, columns_of, parse, quote

TABLE = pd.DataFrame({"a": [2.0, -3], "credit line": [100.0, 1000], "class": 7.0, "größe": 0.5})


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0.75 * `credit line`", [75, 750]),
        ("max(10, 0.02 * `credit line`)", [10, 20]),
        ("MIN(a, 1, class)", [1, -3]),
        ("-a ** 2 + abs(a)", [-2, -6]),
        ("2 ** 3 ** 2 / 4 / 2 - a - 1", [61, 66]),
        (" (größe + .5)\n * 1e1 * +010 * a", [200, -300]),
    ],
)
def test_values(text, expected):
    assert evaluate(parse(text), TABLE).tolist() == expected


formulas = st.recursive(
    st.sampled_from(["a", "b", "2", "0.5"]),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(["{} + {}", "{} - {}", "{} * -{}", "({}) * abs({})", "min({}, {})"]),
        inner,
        inner,
    ),
    max_leaves=12,
)


@given(formulas)
def test_a_formula_means_what_it_does_in_python(text):
    table = pd.DataFrame({"a": [3.0], "b": [-1.5]})
    assert evaluate(parse(text), table) == eval(text, {"a": 3, "b": -1.5})


@given(st.text("ab1.e`*/-+(), \n[]'é", max_size=12))
def test_any_text_is_a_formula_or_gets_a_message(text):
    try:
        names = columns_of(text, lambda name: False)
    except InputError as error:
        message = str(error)
    else:
        message = None
        assert evaluate(parse(text), pd.DataFrame(1.0, [0], list(names))).size == 1
    assert message is None or "In the formula" in message


@given(st.text(min_size=1, max_size=20))
def test_any_name_can_be_quoted(name):
    assert columns_of(f"2 * {quote(name)}", lambda text: False) == (name,)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a ^ 2", "'^' is not allowed at character 3. Write a power as **"),
        ("75% * a", "'%' is not allowed at character 3"),
        ("0,75 * a", "a comma is outside min or max at character 2"),
        ("2 * log(a)", "there is no function 'log' at character 5"),
        ("max(a)", "max takes two or more values at character 1"),
        ("abs(a, 1)", "abs takes one value"),
        ("2 * (a + 1", "a bracket has no partner at character 5"),
        ("a *", "an operator or a value is missing at its end"),
        ("2 * credit line", "an operator or a value is missing at character 12"),
        ("2 * `credit line", "'`' is not allowed at character 5"),
        ("1 + 2a", "'2a' is neither a number nor a name at character 5"),
        ("a // 2", "'a // 2' is not allowed"),
        ("max(*a, 1)", "'*a' is not allowed"),
        ("1e999", "the number is too large"),
        ("a.real", "'.' is not allowed at character 2"),
        ("print('x')", '"\'" is not allowed at character 7'),
        ("exit()", "there is no function 'exit'"),
        ("-" * 500 + "1", "more than 100 operators"),
        ("a" * 2000, "the limit is 1,000"),
    ],
    ids=lambda text: text[:20],
)
def test_a_wrong_formula_is_named_with_its_place(text, message):
    with pytest.raises(InputError) as caught:
        Formula(text)
    assert message in str(caught.value)


def test_a_text_that_is_a_columns_name_means_that_column():
    assert columns_of("a-b", {"a", "b", "a-b"}.__contains__) == ("a-b",)
    assert columns_of("a-b * a", {"a", "b", "a-b"}.__contains__) == ("a", "b")
    with pytest.raises(InputError, match="Did you mean 'credit line'"):
        columns_of("credit lien", TABLE.__contains__, TABLE)
    with pytest.raises(InputError, match="Write that column as `credit line`"):
        columns_of("2 * Credit Line", TABLE.__contains__, TABLE)


def test_a_huge_power_is_refused_and_not_computed():
    with pytest.raises(InputError, match="fn is not a finite number"):
        MatrixCost(Formula("9 ** 9 ** 9 ** 9"), 1).costs(TABLE)


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (0, "row 2: The cost fp is not a finite number where 'a' is 0"),
        (np.nan, "'a', which is mis"),
    ],
)
def test_a_cost_that_is_not_finite_is_named_with_its_row(second, message):
    with pytest.raises(RowCostError, match=message) as caught:
        MatrixCost(1, Formula("max(1, 5 / a)")).costs(pd.DataFrame({"a": [1, second, 0]}))
    assert caught.value.row == 1
