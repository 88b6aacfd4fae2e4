"""Headers, labels, groups, weights, ids and patterns."""

import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError

from adacost_bench.base.errors import InputError
from adacost_bench.datasets.user_file import FileSource
from adacost_bench.tables import limits
from adacost_bench.tables.schema import LabelColumn

BARE = "".join(f"A1{row % 3},{row + 6},{row % 5 / 2},{'+-'[row % 2]}\n" for row in range(30))
LOG = """time,card,amount,n,y
01.03.2024,a1,"1,5",2,1
13.03.2024,A1,-2,1,0
14.03.2024,,3,4,0
30.03.2024,7.0,4,1,
31.03.2024,7,5,1,0
"""


@pytest.mark.parametrize("target", ["+", "16", "column_4"])
@pytest.mark.parametrize("separator", ", \t")
def test_a_header_that_looks_like_data_stops_the_reading(load, target, separator):
    with pytest.raises(InputError, match=r"line 1: This looks like data.*`header: false`"):
        load(BARE.replace(",", separator), target=target)


@pytest.mark.parametrize("top", ["", "A title\n\n"])
@pytest.mark.parametrize("target", ["column_4", 4])
def test_without_a_header_no_row_is_lost(load, top, target):
    dataset = load(top + BARE, target=target, header=False, positive="+")
    assert dataset.X["column_2"].tolist() == list(range(6, 36))
    assert dataset.schema.reading == {"header": False}


@pytest.mark.parametrize(
    ("header", "keys"),
    [("0,1,2,3", {}), ("shop,2023,2024,y", {}), ("1,b,c,d", {}), ("A10,7,9,+", {"header": True})],
)
def test_names_may_be_numbers(load, header, keys):
    assert len(load(f"{header}\n{BARE}", target=header[-1], positive="+", **keys)) == 30


def test_a_label_is_not_taken_for_the_targets_name(load):
    with pytest.raises(InputError, match="line 1: `target` names 'fraud', and there is no such"):
        load("x,z,status\n" + "1,2,ok\n3,4,fraud\n" * 5, target="fraud")


def test_a_column_may_be_named_after_one_of_its_labels(load):
    assert len(load("text,spam\nwin now,spam\nlunch,ham\n", target="spam", positive="spam")) == 2


def test_ids_are_the_same_as_floats_and_a_rounded_one_is_named(load, caplog):
    table = pd.DataFrame({"card": [12345678901.0, None], "time": "2024-03-01", "x": 1, "y": [0, 1]})
    for content in (table.to_csv(index=False), table.to_parquet()):
        assert load(content, date="time", history="card").entities["card"][0] == "12345678901"
    load("card,x,y\n7,1,0\n4.11111E+15,2,1\n", group="card")
    assert "line 3, column 'card': the id '4.11111E+15' has been rounded" in caplog.text


def test_c45_comments_are_not_part_of_the_label(load):
    dataset = load("41,F,sick.|3733\n23,M,well.|1442\n", header=False, target=3, positive="sick")
    assert dataset.y.tolist() == [True, False]


def test_a_log(load, caplog):
    dataset = load(LOG, date="time", amount="amount", history="CARD", label_delay="2d", weight="n")
    assert dataset.X.to_dict("list") == {"amount": [1.5, -2, 3, 4, 5]}
    assert dataset.entities["CARD"].astype(object).fillna("").tolist() == ["a1", "A1", "", "7", "7"]
    assert dataset.labelled.tolist() == [True, True, True, False, True]
    assert dataset.weights.tolist() == [2, 1, 4, 1, 1]
    assert dataset.label_delay == np.timedelta64(2, "D")
    assert (dataset.schema.date.name, dataset.schema.date.format) == ("time", "%d.%m.%Y")
    assert dataset.schema.target == LabelColumn("y", ("1",), ("0",))
    assert dataset.schema.costs[0].decimal == ","
    assert [record.message[:46] for record in caplog.records] == [
        "Column 'amount' is negative in 1 of the rows. "
    ]


def test_a_label_that_is_overdue_is_named(load, caplog):
    assert load(LOG, date="time", label_delay="12h").labelled.sum() == 4
    assert "line 5, column 'y': the target is missing, though `label_delay`" in caplog.text
    with pytest.raises(InputError, match=r"line 5.*`label_delay`"):
        load(LOG, date="time")


def test_ids_have_no_limit_of_their_own(load, monkeypatch):
    monkeypatch.setattr(limits, "CATEGORIES", 3)
    dataset = load(LOG, date="time", label_delay="2d", history="card", group="card")
    assert pd.factorize(dataset.groups)[0].tolist() == [0, 1, 2, 3, 3]
    assert list(dataset.X) == ["amount", "n"]


def test_a_kept_negative_stands_for_those_left_out(load):
    dataset = load(LOG, date="time", label_delay="2d", negatives_kept=0.25)
    assert dataset.weights.tolist() == [1, 4, 4, 1, 4]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"time_of_day": "time"}, "`time_of_day` needs each row's date"),
        ({"history": "card"}, "`history` needs each row's date"),
        ({"label_delay": "1d"}, "`label_delay` needs each row's date"),
        ({"weight": "n", "negatives_kept": 0.5}, "Keep one"),
        ({"negatives_kept": 5}, "less than or equal to 1"),
        ({"date": "time", "label_delay": "2d", "weight": "amount"}, "line 3.*0 or negative"),
        ({"group": "y"}, "`target` and `group` both"),
    ],
)
def test_keys_that_cannot_hold(load, keys, message):
    with pytest.raises((InputError, ValidationError), match=message):
        load(LOG, **keys)


def test_a_formulas_columns_stay_features(load):
    dataset = load("line,a-b,a,b,y\n10,1,5,6,1\n20,2,7,8,0\n", ["0.5 * Line", "a-b"])
    assert list(dataset.X) == ["line", "a", "b"]
    assert dataset.cost_columns.to_dict("list") == {"Line": [10, 20], "a-b": [1, 2]}
    with pytest.raises(InputError, match=r"'lines'.*Did you mean 'line'"):
        load("line,y\n10,1\n20,0\n", ["2 * lines"])


def test_a_cost_column_that_stays_a_feature_is_named(load, caplog):
    load("C_FN,False Positive Cost,cost,y\n1,2,3,1\n4,5,6,0\n", ["C_FN"])
    assert [record.args[0] for record in caplog.records] == ["False Positive Cost"]


@pytest.mark.parametrize("labels", [("low.", "high."), ("0", "1"), ("low", "high.")])
def test_a_test_file_with_other_labels_is_refused(load, save, labels):
    test_file = save("x,y\n1,{}\n2,{}\n".format(*labels), "test.csv")
    with pytest.raises(InputError, match=r"test\.csv, line \d, column 'y'.* in training"):
        load("x,y\n1,low\n2,high\n", test_file=test_file, positive="high")
    dataset = load("x,y\n1,low\n2,high\n", test_file=test_file, positive=["high", labels[1]])
    assert dataset.y.tolist() == [False, True] * 2


def test_a_stray_label_is_named(load, caplog):
    text = "x,y\n" + "1,0\n2,1\n" * 10 + "3,10\n"
    with pytest.raises(InputError, match=r"Only one row has '10' \(cards.csv, line 22"):
        load(text)
    assert load(text, positive=1).y.sum() == 10
    assert "line 22, column 'y': only this row has the label '10'" in caplog.text


def test_a_positive_label_may_be_absent_unless_it_looks_misspelt(load):
    text = "x,y\n1,lost\n2,stolen\n3,ok\n"
    assert load(text, positive=["lost", "counterfeit"]).y.sum() == 1
    with pytest.raises(InputError, match="Did you mean 'stolen'"):
        load(text, positive=["lost", "stollen"])


@pytest.mark.parametrize("positive", [None, 1])
def test_a_guessed_positive_that_is_the_majority_gets_a_warning(load, caplog, positive):
    load("x,y\n1,1\n2,1\n3,0\n", positive=positive)
    assert ("majority (67% of rows)" in caplog.text) == (positive is None)


@pytest.fixture
def oversampled():
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 2)).round(2), columns=["a", "b"])
    return noise.assign(y=noise.index < 5, row=noise.index).iloc[[*range(60), *[0, 1, 2, 3, 4] * 6]]


def test_repeated_rows_get_a_warning_unless_they_stay_together(load, oversampled, caplog):
    text = oversampled.to_csv(index=False)
    grouped = load(text, drop="row", group_repeats=True)
    assert grouped.groups.tolist() == oversampled["row"].tolist()
    load(text, group="row")
    load(text, drop="row", group_repeats=False)
    assert not caplog.records
    load(text, drop="row")
    assert "30 of the 35 positive rows are identical" in caplog.text


def test_repeats_that_chance_explains_get_none(load, caplog):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.integers(0, 4, (500, 4)), columns=list("abcd"))
    load(table.assign(y=random.random(500) < 0.2).to_csv(index=False))
    assert not caplog.records


def test_repeats_join_the_groups_that_they_span(load):
    dataset = load("g,x,y\na,1,0\nb,1,0\nb,2,1\nc,3,0\n", group="g", group_repeats=True)
    assert dataset.groups.tolist() == [0, 0, 0, 1]


def test_a_pattern_gives_a_source_for_each_file(tmp_path):
    folder = tmp_path / "sets [1]"
    for name in ("a/x.csv", "b/x.csv", "b/y.csv.gz", "b/.hidden.csv"):
        (folder / name).parent.mkdir(exist_ok=True, parents=True)
        (folder / name).touch()

    def labels(pattern):
        return [source.label for source in FileSource(file=folder / pattern).expanded()]

    assert labels("b/*") == ["x", "y"]
    assert labels("*/x.csv") == ["a-x", "b-x"]
    assert labels("a/x.csv") == ["x"]
    with pytest.raises(InputError, match="No file matches"):
        labels("*.dat")
    with pytest.raises(InputError, match="cannot be opened"):
        FileSource(file=folder / "absent.csv").expanded()[0].load()


def test_the_time_of_day_may_have_a_column_of_its_own(load):
    text = "day,clock,x,y\n2024-03-01,9:05,1,0\n2024-03-01 01:00,2:30:15 PM,2,1\n"
    dataset = load(text, date="day", time_of_day="clock")
    assert list(dataset.X) == ["x"]
    assert list(map(str, dataset.dates.tolist())) == ["2024-03-01 09:05:00", "2024-03-01 14:30:15"]
    for cell, problem in (("", "The time is missing"), ("25:00", "'25:00' is not a time")):
        with pytest.raises(InputError, match=f"line 2, column 'clock': {problem}"):
            load(text.replace("9:05", cell), date="day", time_of_day="clock")


def test_a_first_row_of_label_and_sentence_is_no_header(load):
    text = "spam\twin a prize today\nham\tsee you at noon\nspam\tcall this number now\n"
    with pytest.raises(InputError, match="This looks like data"):
        load(text, target="spam")


def test_a_test_file_may_lack_a_column_that_is_left_out(load, save):
    test_file = save("x,y\n3,0\n4,1\n", "test.csv")
    dataset = load("seen,x,y\n2024-03-01,1,0\n2024-03-02,2,1\n", test_file=test_file)
    assert dataset.X.to_dict("list") == {"x": [1, 2, 3, 4]}


def test_a_positive_label_that_only_the_test_file_has_is_refused(load, save):
    test_file = save("x,y\n1,low.\n2,high.\n", "test.csv")
    with pytest.raises(InputError, match="No label of the test file occurs in training"):
        load("x,y\n1,low\n2,high\n", test_file=test_file, positive="high.")


@pytest.mark.parametrize("form", ["{:f}", "{:.18e}"])
def test_labels_that_numpy_saved_as_floats(load, form):
    assert load(f"x,y\n1,{form}\n2,{form}\n".format(0, 1)).y.tolist() == [False, True]


@pytest.mark.parametrize(
    "name", ["CFN", "FPCost", "false_negatives_cost", "cost_if_missed", "misclassification_cost"]
)
def test_other_names_of_costs_are_pointed_out_too(load, caplog, name):
    load(f"{name},y\n1,1\n4,0\n")
    assert f"'{name}' is named like the cost" in caplog.text
