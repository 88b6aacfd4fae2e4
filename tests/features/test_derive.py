"""Derived columns, from a config to a saved model's answers."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from adacost_bench import InputError, config, load_model
from adacost_bench.runner.data import prepare

pytestmark = pytest.mark.filterwarnings("ignore::adacost_bench.base.errors.DataWarning")

TABLE = """\
time,opened,user,price,items,shop,fee,y
2025-03-29 23:30+01:00,2025-03-28 23:30+01:00,a,10,2,Web,,1
2025-03-30 03:30+02:00,2025-03-30 01:30+01:00,a,6,0,store,4,0
2025-03-30 12:00+02:00,,a,8,1,,2,0
2025-03-30 23:00+02:00,2025-03-30 11:00+02:00,b,5,4,web,1,1
"""
NAN = np.nan


@pytest.fixture
def prepared(tmp_path):
    def prepare_with(keys, cost="{model: ratio, ratio: 5}", table=TABLE):
        (tmp_path / "t.csv").write_text(table)
        (tmp_path / "t.yaml").write_text(
            f"datasets: [{{file: t.csv, target: y, date: time, {keys}}}]\n"
            f"cost: {cost}\nalgorithms: [flag-all]\n"
        )
        experiment = config.load(tmp_path / "t.yaml")
        return prepare(experiment, experiment.datasets[0])

    return prepare_with


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("hour(time) >= 22 or hour(time) < 4", [1, 1, 0, 1]),
        ("hours(time - opened)", [24, 1, NAN, 12]),  # The clocks changed in the second row.
        ("price / items", [5, NAN, 8, 1.25]),
        ("shop == 'WEB'", [1, 0, NAN, 1]),
        ("if(missing(fee), 9, fee)", [9, 4, 2, 1]),
        ("later + 1", [21, 13, 17, 11]),
        ("7", [7, 7, 7, 7]),
    ],
)
def test_a_derived_column_is_a_feature(prepared, formula, expected):
    X = prepared(f'drop: price, derive: {{x: "{formula}", later: 2 * price}}').dataset.X
    assert_allclose(X.x, expected)
    assert not {"price", "opened"} & set(X)


def test_a_date_has_its_time_of_day_from_another_column(prepared):
    table = "time,at,x,y\n2025-01-01,09:30,1,0\n2025-01-02,23:00,2,1\n"
    found = prepared("time_of_day: at, derive: {h: hour(time)}", table=table)
    assert found.dataset.X.h.tolist() == [9, 23]


def test_costs_read_derived_columns_text_and_dates(prepared):
    found = prepared(
        "derive: {total: price * items}",
        """{model: matrix, fn: total, fp: "if(shop == 'web', 1, weekday(time))",
            tp: "if(missing(fee), 0.5, fee)"}""",
    )
    costs = found.cost_models[0].costs(found.dataset.cost_columns)
    assert costs.fn.tolist() == [20, 0, 8, 20]
    assert costs.fp.tolist() == [1, 7, 7, 1]
    assert costs.tp.tolist() == [0.5, 4, 2, 1]


def test_the_amount_may_be_derived(prepared):
    found = prepared("amount: total, derive: {total: price * items}", "{model: fraud, overhead: 1}")
    assert found.cost_models[0].costs(found.dataset.cost_columns).fn.tolist() == [20, 0, 8, 20]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("derive: {x: 2 * y}", "reads the target, 'y'"),
        ("derive: {x: missing(Y)}", "reads the target, 'y'"),
        ("derive: {x: prise}", "no such column. Did you mean 'price'"),
        ("derive: {x: shop == kiosk}", "Text goes in quotes"),
        ("derive: {Price: 2 * items}", "the table has one already"),
        ("derive: {a: b + 1, b: a + 1}", "'a' reads 'b', which reads 'a'"),
        ("derive: {x: 1}, weight: x", "`weight` names 'x', which is derived"),
        ("derive: {a: hour(shop), b: shop + 1}", r"is a date in 'hour\(shop\)'"),
        ("derive: {x: opened}", "'opened' is a date"),
        ("derive: {x: shop == price}", "where (text|a number) is needed"),
        ("derive: {x: price ^ 2}", r"line 1.*Write a power as \*\*"),
        ("amount: x, derive: {x: shop}", "'Web' is not a number"),
    ],
)
def test_a_formula_that_cannot_work_is_refused(prepared, keys, message):
    with pytest.raises(InputError, match=message):
        prepared(keys)


def test_a_dropped_derived_column_serves_the_costs_alone(prepared, command, tmp_path):
    keys = "drop: total, derive: {total: price * items, half: total / 2}"
    X = prepared(keys, "{model: matrix, fn: total, fp: 9}").dataset.X
    assert ("total" in X, "half" in X) == (False, True)
    command("train t.yaml --out model.json")
    found = load_model(tmp_path / "model.json").predict(pd.read_csv(tmp_path / "t.csv"))
    assert found.flag.tolist() == [1, 0, 1, 1]  # A flag cannot pay where the total is 0.


def test_a_broken_source_is_a_broken_feed(prepared, command, tmp_path):
    prepared("derive: {age: days(time - opened)}", table=TABLE + TABLE.partition("\n")[2] * 30)
    command("train t.yaml --out model.json")
    pd.read_csv("t.csv").assign(opened=None).to_csv("later.csv", index=False)
    said = command("predict model.json later.csv --out p.csv --strict", 1).output
    assert "Column 'age' is blank in 124 of 124 rows" in said


def test_a_column_in_several_roles_is_noted_once(prepared, caplog):
    with caplog.at_level("INFO"):
        prepared("derive: {online: shop == 'web'}")
    assert caplog.text.count("If case matters") == 1


def test_a_cost_may_not_read_the_target(prepared):
    with pytest.raises(InputError, match="reads the target"):
        prepared("", '{model: matrix, fn: "if(y == 1, 5, 1)", fp: 1}')


def test_a_saved_model_works_out_what_training_saw(prepared, command, tmp_path):
    users = pd.DataFrame({"user": ["a", "b"], "limit": [10, 300], "born": ["1990-01-01", None]})
    logins = pd.DataFrame({"user": "a", "at": ["2025-03-29 02:00+01:00", "2025-03-30 09:00+02:00"]})
    users.to_csv(tmp_path / "users.csv", index=False)
    logins.to_csv(tmp_path / "logins.csv", index=False)
    training = prepared(
        """derive: {night: hour(time) >= 22, size: "if(price > 7, 'large', 'small')"},
        history: {entities: user, categories: size, measure: night, windows: 2d},
        related: {
          users: {file: users.csv, key: user,
                  derive: {tier: "if(limit > 99, 'gold', 'plain')", anonymous: missing(born)}},
          logins: {file: logins.csv, key: user, known_at: at, derive: {h: hour(at)}}}"""
    ).dataset.X
    assert training["users: tier"].tolist() == ["plain"] * 3 + ["gold"]
    assert training["users: anonymous"].tolist() == [0, 0, 0, 1]
    assert_array_equal(training["logins: last h"], [2, 2, 9, NAN])
    nights = next(name for name in training if name.startswith("user") and "sum" in name)
    assert training[nights].tolist() == [0, 1, 1, 0]

    command("train t.yaml --out model.json")
    rows, model = pd.read_csv(tmp_path / "t.csv"), load_model(tmp_path / "model.json")
    later = model.features(rows[2:], rows[:2], related={"users": users, "logins": logins})
    pd.testing.assert_frame_equal(later.astype(object), training[2:].astype(object))
