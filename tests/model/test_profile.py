"""The profile of the training rows, and the warnings of a broken feed that rest on it."""

import numpy as np
import pandas as pd
import pytest

from adacost_bench.base.errors import DataWarning
from adacost_bench.costs import RatioCost
from adacost_bench.datasets.rows import Rows
from adacost_bench.model.model import Model
from adacost_bench.model.profile import ColumnProfile
from adacost_bench.policies import Vote
from adacost_bench.scorers.base import Scorer
from adacost_bench.tables.schema import Schema


class FarFromHome(Scorer):
    def scores(self, features):
        return np.nan_to_num(features.matrix[:, 0]) - 97


def day(rows, seed):
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "km": random.uniform(0, 100, rows),
            "amount": random.lognormal(3, 1.2, rows),
            "age": np.where(random.random(rows) < 0.2, np.nan, random.normal(40, 10, rows)),
            "holiday": (random.random(rows) < 0.004) * 1.0,
            "shop": pd.Categorical([f"s{it}" for it in random.zipf(2, rows)]),
        }
    )


@pytest.fixture(scope="module")
def model():
    X = day(5_000, 0)
    bare = Model(Schema.of(X, X[[]]).trained_on(X), FarFromHome(), Vote(), RatioCost(1))
    return bare.with_profile(Rows(X=X, y=X.km > 97, cost_columns=X[[]]))


def test_psi_is_as_worked_out_by_hand():
    values = pd.Series([1, 1, 2, np.nan])
    profile = ColumnProfile.of("x", values, np.array([1, 3, 4, 2.0]))
    assert (profile.edges, profile.shares) == ((1, 2), (0.4, 0.4, 0, 0.2))
    later = np.array([1, 2, 2, 2, np.nan])
    assert profile.psi(profile.counts_of(later)) == pytest.approx(
        -0.2 * np.log(0.5) + 0.2 * np.log(1.5)
    )


def test_rare_categories_are_not_named():
    values = pd.Series(["web"] * 6 + ["Ann Lee", "shop", "shop", None], dtype="category")
    profile = ColumnProfile.of("x", values, np.ones(10))
    assert (profile.categories, profile.shares, profile.novelty) == (("web",), (0.6, 0.3, 0.1), 0.1)
    assert profile.shares_of(pd.Series(["new", "web"], dtype="category")).tolist() == [0.5, 0.5, 0]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("rows", [1, 10, 50, 2_000])
def test_ordinary_days_raise_no_alarm(model, rows):
    for seed in range(1, 16):
        assert len(model.predict(day(rows, seed).assign(holiday=seed % 2))) == rows


@pytest.mark.filterwarnings("error")
def test_one_odd_row_raises_no_alarm(model):
    odd = day(1, 1).assign(km=1e6, amount=np.nan, shop="new")
    assert model.predict(odd).flag.tolist() == [1]


@pytest.mark.parametrize(
    ("broken", "said"),
    [
        ({"amount": np.nan}, "'amount' is blank in 1,000 of 1,000 rows, and was in none"),
        ({"age": lambda it: it.age.where(it.index < 200)}, "'age' is blank in 8.* was in 19"),
        ({"shop": None}, "'shop' is blank"),
        ({"amount": lambda it: it.amount * 100}, "'amount' lies far above"),
        ({"amount": lambda it: it.amount / 100}, "'amount' lies far below"),
        ({"shop": "S-1"}, "'shop' has categories .* 'S-1', in 1,000 of 1,000"),
        ({"km": lambda it: 98 + it.km / 50}, r"flag rate .* \(100.00%\)"),
        ({"km": lambda it: it.km * 0.9}, r"flag rate .* \(0.00%\)"),
        ({"amount": 19.99}, "'amount' is 19.99 in 1,000 of 1,000 rows, and varied"),
        ({"amount": 0}, "'amount' lies far below"),
        ({"age": lambda it: it.age * 0 + 40}, r"'age' is 40 in \d{3} of 1,000 rows"),
    ],
)
def test_a_broken_feed_is_warned_of_once(model, broken, said):
    with pytest.warns(DataWarning, match=said) as caught:
        model.predict(day(1_000, 1).assign(**broken))
    assert len(caught) == 1


@pytest.mark.filterwarnings("error")
def test_a_value_that_a_whole_day_may_share_gets_only_a_note(caplog):
    rates = np.random.default_rng(0).uniform(1, 2, 100).repeat(20)
    X = day(2_000, 0).assign(rate=rates)
    bare = Model(Schema.of(X, X[[]]).trained_on(X), FarFromHome(), Vote(), RatioCost(1))
    model = bare.with_profile(Rows(X=X, y=X.km > 97, cost_columns=X[[]]))
    with caplog.at_level("INFO", "adacost_bench"):
        model.predict(day(200, 1).assign(rate=1.5, shop="s2", holiday=0))
    assert [it.partition(" in 200 of 200 rows")[0] for it in caplog.messages] == [
        "Column 'shop' is 's2'",
        "Column 'rate' is 1.5",
    ]


def test_a_category_that_pandas_took_for_a_gap_is_warned_of():
    X = pd.DataFrame({"km": [1.0, 2.0], "cover": ["None", "Full"]})
    model = Model(Schema.of(X, X[[]]).trained_on(X), FarFromHome(), Vote(), RatioCost(1))
    with pytest.warns(DataWarning, match="'cover' is blank in 1 of 2 rows .* keep_default_na"):
        model.predict(X.assign(cover=[np.nan, "Full"]))
    assert len(model.predict(X.assign(cover=[np.nan, "None"]))) == 2


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("rows", "new"), [(1_000, 1), (10_000, 50)])
def test_the_odd_new_category_gets_only_a_note(rows, new, caplog):
    X = day(20_000, 0).assign(shop="web")
    bare = Model(Schema.of(X, X[[]]).trained_on(X), FarFromHome(), Vote(), RatioCost(1))
    model = bare.with_profile(Rows(X=X, y=X.km > 97, cost_columns=X[[]]))
    with caplog.at_level("INFO", "adacost_bench"):
        model.predict(day(rows, 1).assign(shop=["kiosk"] * new + ["web"] * (rows - new)))
    assert f"'kiosk', in {new} of" in caplog.text
