"""A log that is read in pieces gives what it gives whole, in bounded memory."""

from contextlib import contextmanager

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import yaml

from adacost_bench import config, runner
from adacost_bench.base import memory
from adacost_bench.base.errors import InputError
from adacost_bench.datasets.user_file import large_log, size
from adacost_bench.features import sliding
from adacost_bench.model import pasts
from adacost_bench.model.batches import BatchReader
from adacost_bench.model.inputs import OtherTables
from adacost_bench.runner import cluster, large, split_rows
from adacost_bench.runner.plan import make_plan
from adacost_bench.service.training import fit
from adacost_bench.store.predictions import predictions

ROWS, START = 3000, pd.Timestamp("2024-09-20")
LOG = {"file": "log", "target": "fraud", "amount": "amount", "date": "time", "label_delay": "2d"}
LOG |= {"history": {"entities": ["card"], "windows": ["1d", "5d"]}, "positive": 1}
SPLIT = {"kind": "rolling", "test": "5d", "folds": 2}
IN_PIECES = {"max_training_rows": ROWS}


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(large_log, "SAMPLE_ROWS", 1000)
    monkeypatch.setattr(large_log, "MIN_PIECE_ROWS", 300)
    monkeypatch.setattr(sliding, "MIN_BATCH_ROWS", 500)
    monkeypatch.setattr(large, "SCORED_AT_ONCE", 120)


@pytest.fixture
def log():
    """Fifty days, whose last two have no labels yet."""
    rng = np.random.default_rng(0)
    time = START + pd.to_timedelta(np.sort(rng.integers(0, 50 * 86_400, ROWS)), "s")
    card, amount = rng.integers(0, 200, ROWS), rng.lognormal(3, 1, ROWS).round(2)
    fraud = pd.array(rng.random(ROWS) < 0.02 + 0.5 * (card < 15) + 0.2 * (amount > 90), "Int8")
    fraud[time >= START + pd.Timedelta(days=48)] = None
    shop = rng.choice(["web", "store", "phone"], ROWS)
    return pd.DataFrame(
        {"time": time, "card": card, "shop": shop, "amount": amount, "fraud": fraud}
    )


@pytest.fixture
def experiment(tmp_path):
    def save(log, dataset=None, **keys):
        (tmp_path / "log").mkdir(exist_ok=True)
        for start in range(0, len(log), 500):
            log[start : start + 500].to_parquet(tmp_path / f"log/part-{start}.parquet", index=False)
        document = {"datasets": [LOG | (dataset or {})], "cost": {"model": "fraud", "overhead": 5}}
        document |= {"split": SPLIT, "algorithms": ["adacost"], "rounds": 3} | keys
        (tmp_path / "log.yaml").write_text(yaml.safe_dump(document))
        return config.load(tmp_path / "log.yaml")

    return save


def run(experiment, out, **options):
    outcome = runner.run(experiment, out, jobs=1, report=False, **options)
    assert not outcome.failures
    return outcome


def figures(outcome):
    table = outcome.run.table.drop(columns="cpu_seconds")
    return table, pd.concat(predictions(outcome.run))


def assert_same_runs(first, second):
    for ours, theirs in zip(figures(first), figures(second), strict=True):
        pd.testing.assert_frame_equal(ours, theirs, check_exact=True)


def shuffled_and_zoned(log):
    """Summer time ends within it."""
    time = log["time"].dt.tz_localize("UTC").dt.tz_convert("Europe/Paris")
    return log.assign(time=time).sample(frac=1, random_state=0)


CASES = {
    "budget": (
        lambda log: log,
        {"derive": {"big": "amount > 30"}},
        {
            "budget": {"flags": 9, "per": "week"},
            "segments": ["big", "shop"],
            "overrides": {"when": "big and `card: rows over 5 days` > 2"},
        },
    ),
    "unsorted": (shuffled_and_zoned, {}, {"split": SPLIT | {"train": "10d"}}),
    "derived and related": (
        lambda log: log.assign(time=log["time"].astype(str)),
        {
            "derive": {"night": "hour(time) < 5"},
            "history": LOG["history"] | {"measure": ["night"], "distinct": ["shop"]},
            "related": {"cards": {"file": "cards.csv", "key": "card"}},
            "negatives_kept": 0.5,
        },
        {"algorithms": [{"class": "sklearn.ensemble.ExtraTreesClassifier", "n_estimators": 3}]},
    ),
    "regression": (
        lambda log: log,
        {"target": "amount", "amount": None, "positive": [], "label_delay": None},
        {"cost": {"model": "squared-error"}, "algorithms": ["cwb"]},
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_pieces_give_the_results_of_the_whole_log(log, experiment, tmp_path, case):
    changed, dataset, keys = CASES[case]
    pd.DataFrame({"card": range(150), "limit": range(150)}).to_csv(
        tmp_path / "cards.csv", index=False
    )
    whole = run(experiment(changed(log), dataset, **keys), tmp_path / "whole")
    pieces = run(experiment(changed(log), dataset | IN_PIECES, **keys), tmp_path / "pieces")
    assert_same_runs(whole, pieces)
    ours, theirs = pieces.run.datasets["log"], whole.run.datasets["log"]
    assert (ours.rows, ours.positives, ours.split) == (ROWS, theirs.positives, theirs.split)
    assert not list((tmp_path / "pieces").rglob("*.arrow"))


def test_train_gives_the_model_of_the_whole_log(log, experiment):
    def answers(dataset):
        given = experiment(log, dataset, split=SPLIT | {"train": "20d"})
        model = fit(given, given.algorithms[0], given.datasets[0])
        return model.predict(log[-100:], history=log[:-100])

    pd.testing.assert_frame_equal(answers(IN_PIECES), answers({}), check_exact=True)


@pytest.mark.parametrize("changed", [lambda log: log, shuffled_and_zoned])
def test_a_later_table_in_sections_gets_the_features_of_the_whole(
    log, experiment, tmp_path, monkeypatch, changed
):
    log = changed(pd.concat([log[:500], log[499:]], ignore_index=True))  # A repeat, in two parts.
    given = experiment(log)
    model = fit(given, given.algorithms[0], given.datasets[0])
    sizes, real = [], pasts.Past
    monkeypatch.setattr(
        pasts,
        "Past",
        lambda recipe, rows, *more: sizes.append(len(rows)) or real(recipe, rows, *more),
    )

    def features():
        table = given.datasets[0].open_tables()[0]
        reader = BatchReader(model.inputs, model.schema_for_answers, table, OtherTables())
        return np.vstack([batch.features.matrix for batch in reader])

    whole = features()
    monkeypatch.setattr(pasts, "MIN_SECTION_ROWS", 500)
    np.testing.assert_array_equal(features(), whole)
    is_sorted = log["time"].is_monotonic_increasing
    assert sizes[1:] == ([500] * 6 + [1] if is_sorted else [ROWS + 1])


def test_negatives_are_thinned_after_they_have_counted_in_the_features(log, experiment):
    given = experiment(log, {"max_training_rows": 800})
    rows = large.final_rows(given, given.datasets[0])[0].dataset
    positives, negatives = (log["fraud"] == 1).sum(), (log["fraud"] == 0).sum()
    assert rows.y.sum() == positives
    assert len(rows) == pytest.approx(800, abs=70)
    assert set(rows.weights[rows.y]) == {1}
    assert rows.weights[~rows.y] == pytest.approx(negatives / (800 - positives))
    kept = log.set_index(["time", "amount"]).loc[zip(rows.dates, rows.X["amount"], strict=True)]
    earlier = [
        ((log["card"] == card) & log["time"].between(time - pd.Timedelta("5D"), time, "left")).sum()
        for (time, _), card in kept["card"][::10].items()
    ]
    assert rows.X["card: rows over 5 days"][::10].tolist() == earlier


def test_only_the_dates_that_the_splits_need_are_read(log, experiment, tmp_path, monkeypatch):
    read, real = [], large_log.LargeLog.read
    spy = lambda self, piece, features: read.append(piece) or real(self, piece, features=features)  # noqa: E731
    monkeypatch.setattr(large_log.LargeLog, "read", spy)
    run(experiment(log, IN_PIECES, split=SPLIT | {"train": "5d"}), tmp_path / "out")
    # Day 48, less two tests, the delay, the training window, and the features' reach.
    assert read[0].start <= START + pd.Timedelta(days=48 - 10 - 2 - 5 - 7) < read[0].end
    assert len(set(read)) == len(read)


def test_an_interrupted_run_keeps_the_features_that_it_has(log, experiment, tmp_path, monkeypatch):
    given, stored, real = experiment(log, IN_PIECES), [], large._store

    def store(rows, path):
        stored.append(path.name)
        if len(stored) == 6:
            raise KeyboardInterrupt
        real(rows, path)

    monkeypatch.setattr(large, "_store", store)
    with pytest.raises(KeyboardInterrupt):
        run(given, tmp_path / "out")
    resumed = run(given, tmp_path / "out")
    assert stored[6] == stored[5]
    assert len(set(stored)) == len(stored) - 1
    assert_same_runs(resumed, run(given, tmp_path / "at once"))


def test_an_edit_redoes_only_the_splits_that_read_it(log, experiment):
    def keys(log):
        given = experiment(log, IN_PIECES, split=SPLIT | {"train": "5d", "folds": 6})
        return np.array([job.key for job in make_plan(given).jobs])

    before = keys(log)
    log.loc[2700, "card"] += 1  # The last part starts in the fifth test period.
    assert (keys(log) != before).tolist() == [False] * 4 + [True] * 2


@pytest.mark.parametrize(
    ("column", "value", "keys", "message"),
    [
        ("amount", None, {}, "row 2706"),
        ("fraud", None, {"label_delay": None}, "row 2706, column 'fraud': The target is missing"),
        ("fraud", 7, {"positive": []}, "A few rows have other labels: '7'"),
    ],
)
def test_a_bad_row_outside_the_sample_is_named(
    log, experiment, tmp_path, column, value, keys, message
):
    log = log.fillna(0)
    log.loc[2705, column] = value
    with pytest.raises(InputError, match=message):
        run(experiment(log, IN_PIECES | keys), tmp_path / "out")


def test_a_log_is_large_by_its_size_alone(log, experiment, monkeypatch):
    assert not size.is_large(experiment(log).datasets[0])
    monkeypatch.setattr(size, "MAX_WHOLE_ROWS", ROWS - 1)
    assert size.is_large(experiment(log).datasets[0])
    assert not size.is_large(experiment(log, {"max_training_rows": "all"}).datasets[0])
    with pytest.raises(InputError, match="needs a data set without `group`"):
        size.is_large(experiment(log, IN_PIECES | {"group": "card"}).datasets[0])


@pytest.mark.parametrize(
    ("keys", "available", "message"),
    [
        ({}, 1e6, r"3,000 rows would take about 1 MB.*set `max_training_rows: 150000`"),
        (IN_PIECES, 1.2e6, r"A job on log, from 2024-11-02, would take about.*lower"),
    ],
)
def test_what_cannot_fit_is_refused_first(
    log, experiment, tmp_path, monkeypatch, keys, available, message
):
    monkeypatch.setattr(memory, "total", lambda: int(available))
    with pytest.raises(InputError, match=message):
        run(experiment(log, keys), tmp_path / "out")
    assert not list((tmp_path / "out").rglob("*.arrow"))


def test_the_features_of_scored_rows_are_let_go(log, experiment, tmp_path, monkeypatch):
    taken, real = [], split_rows.StoredRows.testing

    @contextmanager
    def testing(rows, model):
        before = pa.total_allocated_bytes()
        with real(rows, model) as test:
            features = 8 * len(rows.recipe.columns.names) * len(test[1])
            taken.append((pa.total_allocated_bytes() - before) / features)
            yield test

    monkeypatch.setattr(split_rows.StoredRows, "testing", testing)
    history = {"entities": ["card", "shop"], "windows": ["1d", "2d", "3d", "5d"]}
    run(experiment(log, IN_PIECES | {"history": history}), tmp_path / "out")
    assert len(taken) == 2
    assert max(taken) < 0.5


@pytest.mark.parametrize("keys", [{}, IN_PIECES])
def test_a_dask_worker_gets_only_the_rows_of_a_split(log, experiment, tmp_path, monkeypatch, keys):
    distributed = pytest.importorskip("distributed")
    given = experiment(log, keys, split=SPLIT | {"train": "5d"})
    local, held, real = run(given, tmp_path / "local"), [], cluster.attempt

    def attempt(job, data):
        rows = data.rows_of(job.split)
        held.append(len(rows.like if isinstance(rows, split_rows.StoredRows) else rows.dataset))
        return real(job, data)

    monkeypatch.setattr(cluster, "MAX_SHARED_CELLS", 0)
    monkeypatch.setattr(cluster, "attempt", attempt)
    options = {"processes": False, "dashboard_address": "127.0.0.1:0", "host": "127.0.0.1"}
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=1, protocol="tcp", **options
    ) as dask:
        assert_same_runs(local, run(given, tmp_path / "dask", scheduler=dask.scheduler_address))
    assert len(held) == 2
    assert max(held) < ROWS / 4
