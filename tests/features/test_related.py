"""Related tables, from a config to a prediction, against a loop over the rows."""

import re
from math import nan
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from adacost_bench import load_model
from adacost_bench.base.errors import DataWarning, InputError
from adacost_bench.config import load as load_config
from adacost_bench.datasets.user_file import FileSource
from adacost_bench.features.training import with_features
from adacost_bench.service.training import train

START = pd.Timestamp("2024-03-01")
CONFIG = """
datasets:
  - file: payments.csv
    target: fraud
    amount: amount
    date: time
    related:
      users: {file: users.csv, key: {user: id}}
      logins: {file: logins.csv, key: user, known_at: at}
cost: {model: fraud, overhead: 2}
split: {kind: rolling, test: 3d, folds: 1}
algorithms: [cwb]
"""


def tables(seed, rows=400):
    """Synthetic. Times lie on whole hours, so many rows and events share an instant."""
    random = np.random.default_rng(seed)

    def times(count):
        return START + pd.to_timedelta(random.integers(0, 20 * 24, count), "h")

    def users(count):
        return pd.Series([f"{user:03}" for user in random.integers(0, 30, count)], dtype="str")

    lookup = pd.DataFrame(
        {
            "id": [f"{user:03}" for user in range(28)],
            "plan": ["free", "paid", "paid", None] * 7,
            "age": random.integers(18, 80, 28),
            "opened": START - pd.to_timedelta(random.integers(-5, 300, 28), "D"),
        }
    )
    logins = pd.DataFrame(
        {
            "user": users(rows),
            "at": times(rows),
            "tries": random.choice([1, 2, 7, nan], rows),
            "device": random.choice(["phone", "laptop"], rows),
        }
    )
    payments = pd.DataFrame({"time": times(rows), "user": users(rows)})
    payments["user"] = payments.user.mask(random.random(rows) < 0.02)
    is_free = payments.user.isin(lookup.id[lookup.plan == "free"])
    payments["amount"] = random.integers(100, 20_000, rows) / 100
    payments["fraud"] = (random.random(rows) < np.where(is_free, 0.6, 0.02)).astype(int)
    return payments, {"users": lookup, "logins": logins}


def write(folder, payments, related):
    for name, table in {"payments": payments, **related}.items():
        table.to_csv(Path(folder, f"{name}.csv"), index=False)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    folder = tmp_path_factory.mktemp("related")
    write(folder, *tables(0))
    (folder / "config.yaml").write_text(CONFIG)
    train(load_config(folder / "config.yaml"), folder / "model.json")
    return folder / "model.json"


def by_loop(row, users, logins):
    if pd.isna(row.user):
        return {}
    found = {"users: rows": float((users.id == row.user).sum())}
    for user in users[users.id == row.user].itertuples():
        days = (row.time - user.opened) / pd.Timedelta(days=1)
        found |= {"users: plan": user.plan, "users: age": user.age}
        found["users: days since opened"] = days if days >= 0 else nan
    before = logins[(logins.user == row.user) & (logins["at"] < row.time)]
    found["logins: rows"] = len(before)
    found["logins: days since last row"] = (row.time - before["at"].max()) / pd.Timedelta(days=1)
    found["logins: mean tries"] = before.tries.mean()
    found["logins: largest tries"] = before.tries.max()
    for name in "tries", "device":
        filled = before.dropna(subset=name).sort_values(["at", name])
        found[f"logins: last {name}"] = filled[name].iloc[-1] if len(filled) else nan
    return found


def plain(frame):
    texts = [name for name in frame if name.endswith(("plan", "device"))]
    return frame.astype(dict.fromkeys(frame, float) | dict.fromkeys(texts, "str"))


def trained_features(folder, **related):
    source = FileSource(
        file=Path(folder, "payments.csv"), target="fraud", date="time", related=related
    )
    return with_features(source.load(), source)[0].X


def test_features_equal_a_loop_over_the_rows(path):
    payments, related = tables(1, 150)
    found = load_model(path).features(payments, related=related).drop(columns="amount")
    expected = pd.DataFrame([by_loop(row, **related) for row in payments.itertuples()])
    assert_frame_equal(plain(found), plain(expected), check_like=True)


def test_training_sees_what_prediction_sees(path):
    payments, related = tables(0)
    (source,) = load_config(path.with_name("config.yaml")).datasets
    trained = with_features(source.load(), source)[0].X
    assert_frame_equal(trained, load_model(path).features(payments, related=related))


@pytest.mark.parametrize("seed", range(3))
def test_no_later_event_and_no_order_of_rows_changes_a_score(path, seed):
    model, (payments, related) = load_model(path), tables(seed)
    now, logins = START + pd.Timedelta(days=10 + seed), related["logins"]
    later = tables(seed + 10)[1]["logins"].loc[lambda events: events["at"] >= now]
    changed = pd.concat([later, logins[logins["at"] < now]]).sample(frac=1, random_state=0)
    rows = payments[payments.time <= now]
    expected = model.predict(payments, related=related).loc[rows.index]
    assert expected.score.nunique() > 10
    found = model.predict(rows, related=related | {"logins": changed})
    assert_frame_equal(found, expected, check_exact=True)


def test_the_commands_take_related_files(path, command):
    payments, related = tables(2)
    write(".", payments, related)
    files = "--related users=users.csv --related logins=logins.csv"
    command(f"predict {path} payments.csv {files} --features --strict --out out.csv")
    out, model = pd.read_csv("out.csv"), load_model(path)
    expected = model.features(payments, related=related).drop(columns="amount")
    assert list(out) == [*payments, "score", "flag", *expected]
    assert_frame_equal(plain(out[expected.columns]), plain(expected))
    command(f"evaluate {path} payments.csv {files} --out evaluation")
    assert Path("evaluation/report.html").exists()
    write(".", payments, {"logins": related["logins"].assign(tries="many")})
    error = command(f"predict {path} payments.csv {files} --out out.csv", 2).stderr
    assert "logins.csv, line 2, column 'tries'" in error
    assert "--missing" not in error  # That option is not for related tables.


def test_an_absent_or_unknown_table_is_named(path):
    model, (payments, related) = load_model(path), tables(0)
    with pytest.raises(InputError, match=r"lacks 'logins'. Give --related logins=FILE"):
        model.predict(payments, related={"users": related["users"]})
    with pytest.raises(InputError, match=r"no related table 'user'. Did you mean 'users'"):
        model.predict(payments, related=related | {"user": related["users"]})


@pytest.mark.parametrize(
    ("name", "damage", "warning"),
    [
        ("users", lambda users: users[:12], "have a match in 'users', against 9"),
        ("users", lambda users: users[:0], "Only 0 of 400 rows"),
        ("users", lambda users: users.assign(id=users.id.astype(int)), "but for leading zeros"),
        ("users", lambda users: users.assign(age=nan), "blank in the column 'age'"),
        ("users", lambda users: users.assign(age=users.age * 365), "Has its unit changed"),
        ("logins", lambda logins: logins.replace("phone", "mobile"), "did not have in the column"),
        ("logins", lambda logins: pd.concat([logins, logins]), "repeats an earlier row"),
        ("logins", lambda logins: logins.query("at < '2024-03-10'"), "no rows from 2024-03-09"),
    ],
)
def test_a_damaged_table_is_a_broken_feed_and_rows_are_still_scored(path, name, damage, warning):
    payments, related = tables(0)
    with pytest.warns(DataWarning) as caught:
        found = load_model(path).predict(payments, related=related | {name: damage(related[name])})
    assert any(warning in str(each.message) for each in caught)
    assert np.isfinite(found.score).all()


def test_repeated_keys_never_multiply_rows_and_those_that_disagree_are_named(tmp_path, caplog):
    payments = pd.DataFrame({"time": START, "user": ["a", "b", "c", "d"], "fraud": [0, 1, 0, 1]})
    users = pd.DataFrame({"user": list("aabbcc"), "age": [30, 30, 40, 41, nan, 50]})
    write(tmp_path, payments, {"users": users})
    found = trained_features(tmp_path, users={"file": tmp_path / "users.csv", "key": "user"})
    assert list(found) == ["users: rows", "users: age"]
    np.testing.assert_array_equal(found["users: age"], [30, nan, 50, nan])
    assert "1 repeated key whose rows disagree in 'age', such as 'b'" in caplog.text


@pytest.mark.parametrize(
    ("known_at", "counts"),
    [
        ("2024-03-01", [0, 0, 1]),  # It may have come at any time of that day.
        ("2024-03-01 09:00+01:00", [0, 1, 1]),
        ("2024-03-01 08:00Z", [0, 1, 1]),
        ("2024-03-01 07:59Z", [1, 1, 1]),
    ],
)
def test_an_event_counts_once_it_is_sure_to_be_known(tmp_path, known_at, counts):
    times = ["2024-03-01 09:00+01:00", "2024-03-01 23:00+01:00", "2024-03-02 00:30+01:00"]
    payments = pd.DataFrame({"time": times, "user": "a", "fraud": [0, 1, 0]})
    write(tmp_path, payments, {"calls": pd.DataFrame({"user": ["a"], "at": [known_at]})})
    calls = {"file": tmp_path / "calls.csv", "key": "user", "known_at": "at"}
    assert trained_features(tmp_path, calls=calls)["calls: rows"].tolist() == counts


def test_an_event_with_no_time_is_not_known_yet(path, tmp_path):
    model, (payments, related) = load_model(path), tables(0)
    logins = related["logins"]
    pending = pd.concat([logins[:50].assign(at=pd.NaT, tries=99), logins])
    expected = model.features(payments, related=related)
    assert_frame_equal(model.features(payments, related=related | {"logins": pending}), expected)
    write(tmp_path, payments, {"logins": pending})
    keys = {"file": tmp_path / "logins.csv", "key": "user", "known_at": "at"}
    found = trained_features(tmp_path, logins=keys)
    assert_frame_equal(found, expected[found.columns])


@pytest.mark.parametrize("algorithm", ["cwb", "cripper"])
def test_reasons_are_in_a_reviewers_words(path, algorithm):
    config = path.with_name(f"{algorithm}.yaml")
    config.write_text(CONFIG.replace("cwb", algorithm))
    model, (payments, related) = train(load_config(config), config.with_suffix(".json")), tables(0)
    found = model.predict(payments, related=related, reasons=True)
    is_free = model.features(payments, related=related)["users: plan"] == "free"
    assert found.reason[is_free].str.contains("user's plan is free").mean() > 0.5
    assert not found.reason.str.contains("users: |logins: ").any()


def test_explain_gives_the_money_that_each_table_is_worth(path, command):
    worth = load_model(path).evidence.group_importances
    assert worth["users"] > 5 * abs(worth["logins"])  # Only the plan bears on fraud.
    assert re.search(r"users +4 +[\d,.]+ +±", command(f"explain {path} --out explained").stdout)


def test_a_lookup_that_shows_the_outcome_gets_a_warning(tmp_path, caplog):
    payments = tables(0)[0].assign(user=range(400))
    users = payments[["user"]].assign(status=payments.fraud.map({0: "open", 1: "blocked"}))
    write(tmp_path, payments, {"users": users})
    trained_features(tmp_path, users={"file": tmp_path / "users.csv", "key": "user"})
    assert "'users: status' gives the target away" in caplog.text


def test_windows_and_a_key_of_two_columns(tmp_path):
    payments = pd.DataFrame({"time": START, "user": "a", "shop": ["x", "y"], "fraud": [0, 1]})
    days = pd.to_timedelta([1, 2, 9, 1], "D")
    visits = pd.DataFrame({"user": "a", "shop": list("xxxy"), "at": START - days})
    write(tmp_path, payments, {"visits": visits})
    keys = {"key": ["user", "shop"], "known_at": "at", "windows": ["1d", "7d"]}
    found = trained_features(tmp_path, visits={"file": tmp_path / "visits.csv", **keys})
    counts = found[["visits: rows over 1 day", "visits: rows over 7 days"]]
    assert counts.to_numpy().tolist() == [[1, 2], [1, 1]]


@pytest.mark.parametrize("key", ["measure", "distinct", "categories"])
def test_the_history_may_not_read_the_target(path, key):
    history = {"entities": "user", key: "fraud"}
    source = FileSource(
        file=path.with_name("payments.csv"), target="fraud", date="time", history=history
    )
    with pytest.raises(InputError, match=f"`{key}` names the target"):
        source.load()
