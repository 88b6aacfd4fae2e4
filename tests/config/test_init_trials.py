"""`init` finds the evidence that is planted in a synthetic log, and none in noise."""

import re
from itertools import count

import numpy as np
import pandas as pd
import pytest

from adacost_bench import config, runner
from adacost_bench.base.errors import InputError
from adacost_bench.config.init import sample, write_config
from adacost_bench.tables.options import ReadOptions

ROWS, DAY = 3_000, pd.Timedelta(days=1)
START = pd.Timestamp("2024-01-01")


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.fixture
def log(random):
    """A hundred days of noise, without labels."""
    return pd.DataFrame(
        {
            "time": (START + np.sort(random.uniform(0, 100, ROWS)) * DAY).astype("datetime64[s]"),
            "x": random.normal(size=ROWS).round(2),
        }
    )


@pytest.fixture
def init(tmp_path, random):
    """From a log and each row's chance of being positive, to the config and its text."""
    numbers = count()

    def init(log, chances, related=None, **options):
        log.assign(y=(random.random(len(log)) < chances) * 1).to_csv(
            tmp_path / "log.csv", index=False
        )
        files = [tmp_path / f"{name}.csv" for name in related or ()]
        for file in files:
            related[file.stem].to_csv(file, index=False)
        out = tmp_path / f"{next(numbers)}.yaml"
        write_config(tmp_path / "log.csv", "y", out, related=files, **options)
        return config.load(out), out.read_text()

    return init


def runs(experiment, tmp_path):
    only = experiment.only(algorithms=["flag-all"])
    return runner.run(only, tmp_path / "out", jobs=1, report=False).complete


def test_the_time_between_two_dates(init, log, random):
    waits = random.exponential(20, ROWS).round()
    log["booked on"] = log.time - waits * DAY
    log["joined"] = START - random.integers(1, 900, ROWS) * DAY
    experiment, text = init(log, np.where(waits > 20, 0.6, 0.05))
    assert "days(time - `booked on`)" in experiment.datasets[0].derive.values()
    assert float(re.search(r"booked on`\)\"  # trial: (\S+)%", text)[1]) > 20


def test_an_id_that_seldom_comes_back(init, log, random):
    is_thief = random.random(ROWS) < 0.1
    log["handle"] = [f"u{n}" for n in np.where(is_thief, log.index // 150, log.index + 100)]
    experiment, _ = init(log, np.where(is_thief, 0.9, 0.02))
    assert experiment.datasets[0].entities == ("handle",)


@pytest.mark.parametrize("spelling", ["b{}", "{}"])
def test_a_category_whose_rate_moves(init, log, random, tmp_path, spelling):
    branch = random.choice(10, ROWS, p=np.tile([0.13, 0.07], 5))
    is_bad = random.random((10, 7))[branch, (log.time - START) // (15 * DAY)] < 0.4
    log["branch"] = list(map(spelling.format, branch))
    experiment, _ = init(log, np.where(is_bad, 0.7, 0.05), label_delay="1d")
    assert experiment.datasets[0].history.categories == ("branch",)
    assert runs(experiment, tmp_path)


def test_a_count_of_earlier_rows_that_look_risky(init, log, random, tmp_path):
    log["card"], log["abroad"] = random.integers(0, 40, ROWS), (random.random(ROWS) < 0.1) * 1
    last_trip = log.time.where(log.abroad == 1).groupby(log.card).ffill()
    experiment, _ = init(log, np.where(log.time - last_trip < DAY * 7, 0.7, 0.02))
    (source,) = experiment.datasets
    assert "abroad >= 1" in [source.derive[name] for name in source.history.measure]
    assert runs(experiment, tmp_path)


def test_a_shorter_training_period_where_the_pattern_turns(init, log):
    log["time"] = START + (log.time - START) * 3
    sign = np.where(log.time < START + 60 * DAY, 1, -1)
    experiment, _ = init(log, np.where(sign * log.x > 0, 0.7, 0.05))
    assert experiment.split.train != "all"


def test_related_tables(init, log, random, tmp_path):
    log["id"], log["user_id"] = log.index, random.integers(0, 1_500, ROWS)
    lateness = random.normal(0, 10, 1_500).round()
    user = np.tile(np.arange(1_500), 2)
    due = START - random.integers(60, 400, len(user)) * DAY
    loans = pd.DataFrame(
        {"user_id": user, "duedate": due, "paid": due + (lateness[user] - 9) * DAY}
    )
    users = pd.DataFrame({"id": range(1_500), "shoe": random.integers(36, 46, 1_500)})
    chances = np.where(lateness[log.user_id] > 5, 0.8, 0.03)
    experiment, text = init(log, chances, {"loans": loans, "users": users})
    table = experiment.datasets[0].related["loans"]
    assert (table.key, table.known_at) == ({"user_id": "user_id"}, "paid")
    assert list(table.derive.values()) == ["days(duedate - paid)"]
    assert "key: {user_id: id}" in text
    assert runs(experiment, tmp_path)


def test_a_table_that_tells_the_outcome_is_left_out(init, log, random):
    log["order_id"], y = [f"o{n}" for n in log.index], random.random(ROWS) < 0.1
    refunds = log[["order_id"]][y].assign(fee=5)
    orders = log[["order_id"]].assign(size=log.index % 3, refunded=y, made=START - DAY)
    orders["closed"] = log.time + DAY
    experiment, _ = init(log, y, {"refunds": refunds, "orders": orders}, trials=False)
    ((name, table),) = experiment.datasets[0].related.items()
    assert (name, set(table.drop)) == ("orders", {"refunded", "closed"})


def test_a_table_with_no_key_is_refused(init, log):
    with pytest.raises(InputError, match="no key to join it by"):
        init(log, 0.2, {"shops": pd.DataFrame({"shop": ["a", "b"], "size": [1.5, 2]})})


def test_a_table_without_dates_takes_its_lookups_untried(init, log, tmp_path):
    log["shop"] = log.index.map(lambda n: f"s{n % 9}")
    shops = pd.DataFrame({"name": [f"s{n}" for n in range(9)], "size": range(9)})
    experiment, text = init(log.drop(columns="time"), 0.2, {"shops": shops})
    assert experiment.datasets[0].related["shops"].key == {"shop": "name"}
    assert "not tried" in text
    assert runs(experiment, tmp_path)


def test_trials_see_no_label_of_a_test_period_and_keep_no_noise(init, log, random):
    log["opened"] = log.time - random.integers(0, 50, ROWS) * DAY
    log["channel"], log["card"] = random.choice(list("abcde"), ROWS), random.integers(0, 99, ROWS)
    noise, is_tested = random.random(ROWS) < 0.2, log.time >= "2024-03-13"
    experiment, text = init(log, noise)
    planted = np.where(is_tested, log.time - log.opened > 40 * DAY, noise)
    assert "before 2024-03-13" in text.replace("\n# ", " ")
    gains = [re.findall(r".*% ±.*", config) for config in (text, init(log, planted)[1])]
    assert gains[0] == gains[1] != []
    (source,) = experiment.datasets
    assert (source.derive, source.history.categories, source.history.measure) == ({}, (), ())


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_a_large_file_is_sampled_by_entity(log, random, tmp_path, monkeypatch, suffix):
    log = log.assign(card=random.integers(0, 300, ROWS), y=(random.random(ROWS) < 0.3) * 1)
    path = tmp_path / f"log{suffix}"
    (log.to_csv if suffix == ".csv" else log.to_parquet)(path, index=False)
    monkeypatch.setattr(sample, "MAX_CELLS", log.size // 3)
    chunks = sample.opened(path, ReadOptions()).chunks()
    kept = pd.Series([int(card) for chunk in chunks for card in chunk.column(2)]).value_counts()
    assert 70 < len(kept) < 130
    assert kept.to_dict().items() <= log.card.value_counts().to_dict().items()
    out = write_config(path, "y", tmp_path / "c.yaml")
    assert "of the values of 'card'" in out.read_text()
    assert config.load(out).datasets[0].entities == ("card",)


def test_a_wrong_target_is_refused_before_a_large_file_is_sampled(log, tmp_path, monkeypatch):
    log.to_parquet(path := tmp_path / "log.parquet")
    monkeypatch.setattr(sample, "MAX_CELLS", log.size // 3)
    monkeypatch.setattr(sample.Sample, "_is_drawn", lambda *_: pytest.fail("It drew rows."))
    with pytest.raises(InputError, match="'why', and there is no such column"):
        write_config(path, "why", tmp_path / "c.yaml")


def test_the_command_shows_its_progress_unless_trials_are_skipped(invoke, log):
    log.assign(y=(log.x > 1) ^ (log.index % 9 == 0)).to_csv("log.csv", index=False)
    line = "init log.csv --target y --date time --first-test 2024-03-01 --out"
    assert "3/3 trials" in invoke(*line.split(), "a.yaml").stderr
    assert "trials" not in invoke(*line.split(), "b.yaml", "--no-trials").stderr
    assert str(config.load("b.yaml").split.first_test) == "2024-03-01"


def test_an_id_with_a_steady_rate_becomes_a_category(init, log, random, tmp_path):
    log["shop_id"] = random.permutation(100)[random.integers(0, 90, ROWS)]
    experiment, _ = init(log, np.where(log.shop_id % 3 == 0, 0.5, 0.1))
    (source,) = experiment.datasets
    assert (source.categorical, source.entities, source.drop) == (("shop_id",), (), ())
    assert runs(experiment, tmp_path)


def test_events_with_no_readable_date_are_pointed_out(init, log, caplog):
    log["user"] = log.index % 50
    init(log, 0.2, {"visits": log[["user"]].assign(seen=45_000 + log.index % 300)}, trials=False)
    assert "name their date under `known_at`" in caplog.text
