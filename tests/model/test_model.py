"""`Model.predict` in Python, beside the command."""

from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from openpyxl import Workbook

from adacost_bench import cli, load_model
from adacost_bench.base.errors import DataWarning, InputError

CONFIG = """
datasets: [{file: loans.csv, target: bad, amount: amount}]
cost: {model: fraud, overhead: 5}
algorithms: [cwb]
"""
LOANS = st.lists(
    st.tuples(
        st.integers(-2_000, 300_000),
        st.none() | st.integers(2, 40),
        st.booleans(),
        st.sampled_from(["007", "012", "340", "999", None]),
        st.sampled_from(["Private", "State", "Other", None]),
    ),
    min_size=1,
    max_size=8,
)


def as_in_training(loans):
    """A decimal comma, per cent signs, TRUE and FALSE, and codes with leading zeros."""
    written = [
        (
            f"{cents / 100:_.2f}".replace(".", ",").replace("_", ".").removesuffix(",00"),
            "" if rate is None else f"{rate}%",
            str(foreign).upper(),
            branch or "",
            employer or "",
        )
        for cents, rate, foreign, branch, employer in loans
    ]
    return pd.DataFrame(written, columns=["amount", "rate", "foreign", "branch", "employer"])


def as_a_program_has_them(loans):
    cents, rates, foreign, branches, employers = zip(*loans, strict=True)
    return {
        "Employer": [text and f" {text.lower()}" for text in employers],
        "BRANCH": [text and float(text) for text in branches],
        "foreign": list(map(int, foreign)),
        "rate": list(rates),
        "amount": [Decimal(count).scaleb(-2) for count in cents],
    }


def run(*words):
    result = CliRunner().invoke(cli.main, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, random, rows = tmp_path_factory.mktemp("loans"), np.random.default_rng(0), 600
    cents, rate = random.integers(100, 300_000, rows), random.integers(2, 40, rows)
    foreign, branch = random.random(rows) < 0.5, random.choice(["007", "012", "340"], rows)
    employer = random.choice(["Private", "State"], rows)
    risk = cents / 1e5 + rate / 10 + 2 * foreign + 2 * (branch == "007") + 2 * (employer == "State")
    table = as_in_training(zip(cents, rate, foreign, branch, employer, strict=True))
    table.assign(bad=risk + random.normal(size=rows) > 8).to_csv(
        folder / "loans.csv", sep=";", index=False
    )
    (folder / "loans.yaml").write_text(CONFIG)
    run("train", folder / "loans.yaml", "--out", folder / "model.json")
    return folder


@pytest.fixture(scope="module")
def model(folder):
    model = load_model(folder / "model.json")
    assert not model.unused_features
    return model


def command_answers(folder, table):
    out = folder / "out.parquet"
    run("predict", folder / "model.json", table, "--out", out, "--saving", "--reasons")
    return pd.read_parquet(out).iloc[:, -4:]


@pytest.mark.filterwarnings("ignore:Column '.*' has categories")
@settings(max_examples=8)
@given(LOANS)
def test_the_command_and_python_agree_in_any_container(folder, model, loans):
    as_in_training(loans).to_csv(folder / "new.csv", sep=";", index=False)
    expected = command_answers(folder, folder / "new.csv")
    typed = as_a_program_has_them(loans)
    pd.DataFrame(typed).to_parquet(folder / "new.parquet")
    pd.DataFrame(typed).to_csv(folder / "typed.csv", index=False)
    found = [command_answers(folder, folder / name) for name in ("new.parquet", "typed.csv")]
    for frame in as_in_training(loans), pd.DataFrame(typed), pl.DataFrame(typed):
        found.append(model.predict(frame, reasons=True, saving=True))
    for answers in found:  # A reason shows a new category as the table spells it.
        assert answers.columns.tolist() == ["score", "flag", "reason", "expected_saving"]
        assert ((answers.reason != "") == answers.flag).all()
        pd.testing.assert_frame_equal(
            answers.drop(columns="reason"), expected.drop(columns="reason"), check_exact=True
        )


@pytest.mark.filterwarnings("ignore:Column '.*' has categories")
@settings(max_examples=15)
@given(LOANS)
def test_a_rows_answer_does_not_depend_on_its_neighbours(model, loans):
    frame = as_in_training([(250_000, 30, True, "007", "State"), *loans])  # Its amount is "2.500".
    alone = pd.concat(model.predict(frame[row : row + 1]) for row in range(len(frame)))
    pd.testing.assert_frame_equal(alone, model.predict(frame), rtol=1e-12)


ONE = {"amount": 2500, "rate": 30, "foreign": True, "branch": "007", "employer": "State"}


def score(model, **changes):
    return model.predict(pd.DataFrame([ONE | changes])).score.item()


def test_the_trained_decimal_mark_settles_a_number_with_two_readings(model):
    assert score(model, amount="2.500") == score(model) != score(model, amount=2.5)
    assert score(model, amount="2,500") == score(model, amount="2.50") == score(model, amount=2.5)


def test_two_readings_beside_the_other_mark_are_refused(model):
    frame = pd.DataFrame([ONE | {"amount": "2.500"}, ONE | {"amount": "12.5"}])
    with pytest.raises(InputError, match=r"iloc\[0\], column 'amount'.*two ways"):
        model.predict(frame)
    with pytest.raises(InputError, match=r"column 'amount'.*this table's '7.5%'"):
        score(model, amount="2.500", rate="7.5%")


def test_a_workbooks_percentage_is_read_on_trainings_scale(folder, model):
    book = Workbook()
    book.active.append(list(ONE))
    book.active.append(list((ONE | {"rate": 0.07}).values()))
    book.active["B2"].number_format = "0%"
    book.save(folder / "new.xlsx")
    assert command_answers(folder, folder / "new.xlsx").score.item() == score(model, rate=7)


def test_fractions_in_place_of_percentages_are_warned_of(model):
    with pytest.warns(DataWarning, match="'rate' had a % sign in training") as caught:
        score(model, rate=0.3)
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"amount": "lots"}, "'lots' is not a number"),
        ({"amount": np.inf}, "'inf' is not a number"),
        ({"amount": None}, r"iloc\[0\], column 'amount'.*missing"),
        ({"rate": "$30"}, "in training this column was in %"),
        ({"rate": pd.Timestamp("2024-01-01")}, "is not a number"),
    ],
)
def test_what_cannot_be_read_is_refused(model, change, said):
    with pytest.raises(InputError, match=said):
        score(model, **change)


def test_a_new_category_is_warned_of(model):
    with pytest.warns(DataWarning, match="such as 'Navy', in 1 of 1 rows"):
        score(model, employer="Navy")


def test_absent_columns_and_other_containers_are_refused(model):
    with pytest.raises(InputError, match="needs: 'rate', 'branch'"):
        model.predict(pd.DataFrame([ONE]).drop(columns=["rate", "branch"]))
    with pytest.raises(InputError, match="its type is dict"):
        model.predict(ONE)
    with pytest.raises(InputError, match="no history features"):
        model.predict(pd.DataFrame([ONE]), history=pd.DataFrame([ONE]))


def test_answers_come_on_the_frames_index_and_leave_it_alone(model):
    frame = pd.DataFrame([ONE, ONE | {"amount": -12.5}], ["a", "a"]).assign(other=[[1], 1j])
    before = frame.copy()
    answers = model.predict(frame, saving=True)
    assert answers.index.tolist() == ["a", "a"]
    assert answers.flag.tolist() == [1, 0]
    assert model.answers(frame)["flag"].dtype == bool
    chance = 1 / (1 + np.exp(-answers.score.iloc[0]))
    assert_allclose(answers.expected_saving, [chance * 2500 - 5, 0])
    assert model.predict(frame[:0], reasons=True).columns.tolist() == ["score", "flag", "reason"]
    pd.testing.assert_frame_equal(frame, before)


def test_contributions_add_up_to_the_score(folder, model):
    frame = pd.read_csv(folder / "loans.csv", sep=";", decimal=",", thousands=".")[5:50]
    parts = model.contributions(frame)
    assert set(parts) == {"baseline", *ONE}
    pd.testing.assert_series_equal(parts.sum(axis=1).rename("score"), model.predict(frame).score)
