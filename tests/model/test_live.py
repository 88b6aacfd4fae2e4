"""Deciding rows one by one, against `predict` on the same rows."""

import json
import pickle
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from math import nan
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from adacost_bench import DataWarning, InputError, load_model
from adacost_bench.config import load
from adacost_bench.datasets.example_log import example_tables
from adacost_bench.scorers.base import Contributions, Scorer
from adacost_bench.service.training import fit

pytestmark = pytest.mark.filterwarnings("ignore::adacost_bench.DataWarning")

START, HOUR, DAY = pd.Timestamp("2024-03-22"), pd.Timedelta(hours=1), pd.Timedelta(days=1)
DOCS = Path(__file__).parents[2] / "docs"
DATASET = """
datasets:
  - file: log.csv
    target: fraud
    positive: fraud
    amount: amount
    date: time
    time_zone: Europe/Paris
    label_delay: 1d
    derive: {night: hour(time) < 6, large: amount > 100}
    history:
      entities: [card, shop]
      categories: [channel, large]
      windows: [6h, 2d]
      measure: night
      distinct: shop
    related:
      cards: {file: cards.csv, key: card}
      logins: {file: logins.csv, key: card, known_at: time, windows: 2d}
cost: {model: fraud, overhead: 2}
split: {kind: rolling, test: 3d, folds: 1}
algorithms: [cwb]
"""
CARDS = pd.DataFrame({"card": list("abcd"), "plan": ["free", "paid", None, "free"]})


def tables(seed, rows=120, days=12):
    """Synthetic, in order of time, across a change of the clocks, with many ties and gaps."""
    random = np.random.default_rng(seed)

    def drawn(**choices):
        hours = np.sort(random.integers(0, days * 8, rows)) * 3
        columns = {
            name: pd.Series(each).sample(rows, replace=True, random_state=random).array
            for name, each in choices.items()
        }
        return pd.DataFrame({"time": START + hours * HOUR, **columns})

    log = drawn(
        card=[*"aabbcde", None],
        shop=["x", "y", "z", None],
        channel=["web", "store"],
        amount=[0.1, 19.99, 19.99, 250, 1234.56, -5],
    )
    log["fraud"] = np.where(
        random.random(rows) < np.where(log.card == "a", 0.6, 0.1), "fraud", "ok"
    )
    logins = drawn(card=[*"abcde", None], tries=[1, 2, 7, nan], device=["phone", "laptop"])
    return log, {"cards": CARDS, "logins": logins}


def trained(folder, config):
    log, related = tables(0, 600)
    for name, table in {"log": log, **related}.items():
        table.to_csv(folder / f"{name}.csv", index=False)
    (folder / "config.yaml").write_text(config)
    experiment = load(folder / "config.yaml")
    return fit(experiment, experiment.algorithms[0], experiment.datasets[0])


class EveryFeature(Scorer):
    """A score that changes with the last bit of any feature."""

    def scores(self, features):
        return self.contributions(features).totals()

    def contributions(self, features):
        bits = np.nan_to_num(features.matrix + 0.0, nan=0.7).view(np.int64) % 1009
        return Contributions.by_column(0, (bits - 280) / 1024, features)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return replace(trained(tmp_path_factory.mktemp("live"), DATASET), scorer=EveryFeature())


def rows_of(frame):
    return frame.drop(columns="fraud").to_dict("records")


def decided(live, frame, **options):
    return pd.DataFrame([live.decide(row, **options) for row in rows_of(frame)], frame.index)


@pytest.mark.parametrize("seed", range(4))
def test_a_stream_gets_the_answers_of_the_whole_table(model, seed):
    """Each label and each login comes at some time before the first row that may see it."""
    (log, related), random = tables(seed), np.random.default_rng(seed)
    log.loc[random.random(len(log)) < 0.1, "fraud"] = None
    expected = model.predict(log, related=related, reasons=True, saving=True)
    logins, restart = related["logins"], log.time[30]
    # Some labels of the history come only after the restart.
    due = log.time + random.integers(0, 23, len(log)) * HOUR
    past = log.assign(fraud=log.fraud.mask(due >= restart))[:30]
    live = model.live(past, related | {"logins": logins[logins.time < restart]})
    steps = [(time, 0, index) for index, time in log.time[30:].items()]
    steps += [(time, 1, index) for index, time in due.items() if time >= restart]
    steps += [(time, 2, index) for index, time in logins.time.items() if time >= restart]
    rows, answers = rows_of(log), {}
    for _, kind, index in sorted(steps):
        if kind == 0:
            answers[index] = live.decide(rows[index], reasons=True, saving=True)
        elif kind == 2:
            live.add("logins", logins.loc[index].to_dict())
        elif pd.notna(log.fraud[index]):
            live.label(rows[index], log.fraud[index])
    assert_frame_equal(
        pd.DataFrame(answers.values(), list(answers)), expected[30:], check_exact=True
    )
    assert 0 < expected.flag.mean() < 1


@pytest.mark.parametrize("seed", range(2))
def test_rows_out_of_order_and_labels_past_their_delay_count_from_when_they_come(model, seed):
    (log, related), random = tables(seed, 90, days=8), np.random.default_rng(seed)
    arrival = log.time + random.integers(0, 9, len(log)) * HOUR
    log = log.iloc[np.argsort(arrival)].reset_index(drop=True)
    known, rows, live = log.assign(fraud=None), rows_of(log), model.live(related=related)
    for index, row in enumerate(rows):
        answer = live.decide(row)
        if index % 15 == 14:
            assert answer == model.predict(known[: index + 1], related=related).iloc[-1].to_dict()
        if (late := index - random.integers(0, 40)) >= 0:
            live.label(rows[late], log.fraud[late] == "fraud")
            known.loc[late, "fraud"] = log.fraud[late]


@pytest.mark.parametrize(
    "spelt",
    [
        str,
        lambda time: time.to_pydatetime(),
        lambda time: f"{time:%d %b %Y %H:%M}",
        lambda time: time.tz_localize("Europe/Paris").isoformat(),
        lambda time: f"{time.tz_localize('Europe/Paris').tz_convert('UTC'):%Y-%m-%dT%H:%M:%SZ}",
    ],
)
def test_a_row_may_be_written_as_json_has_it(model, spelt):
    log, related = tables(1)
    live, later = model.live(log[:80], related), log[80:100]
    assert later.time.min() < pd.Timestamp("2024-03-31 02:00") < later.time.max()
    rows = [
        row | {"time": spelt(row["time"]), "amount": str(row["amount"])} for row in rows_of(later)
    ]
    expected = model.predict(later.drop(columns="fraud"), log[:80], related=related)
    assert [live.decide(row) for row in rows] == expected.to_dict("records")


def test_a_row_sent_twice_counts_twice_unless_it_has_the_same_request_id(model):
    log, related = tables(2, 12, days=2)
    log = log.drop(columns="fraud").assign(card="a", fraud=None)
    twice = pd.concat([log[:6], log], ignore_index=True).sort_values("time", kind="stable")
    live = model.live(related=related)
    assert_frame_equal(decided(live, twice), model.predict(twice, related=related))
    live, rows = model.live(related=related), rows_of(log)
    answers = [live.decide(rows[index], request_id=index) for index in [*range(6), *range(12)]]
    expected = model.predict(log, related=related).to_dict("records")
    assert answers == expected[:6] + expected


def test_a_row_of_the_history_counts_once_even_if_its_time_was_cut(model):
    log, related = tables(3, 60, days=6)
    log = log.drop_duplicates("time")
    exact = log.assign(time=log.time + pd.Timedelta(milliseconds=250), fraud=None)[20:]
    live = model.live([log[:25], log[10:30]], related)
    expected = model.predict(exact, log[:30], related=related)
    assert_frame_equal(decided(live, exact), expected, check_exact=True)


def test_a_row_of_a_lookup_table_replaces_its_keys(model):
    log, related = tables(4, 20)
    live = model.live(related=related)
    changed = pd.DataFrame({"card": ["a", "e"], "plan": ["paid", "never seen"]})
    for row in changed.to_dict("records"):
        live.add("cards", row)
    log, related["cards"] = log.assign(fraud=None), pd.concat([CARDS[1:], changed])
    assert_frame_equal(decided(live, log), model.predict(log, related=related))


class Refusing(EveryFeature):
    def scores(self, features):
        raise InputError("This row is refused.")


def test_a_bad_call_raises_and_changes_nothing(model):
    log, related = tables(5, 40, days=4)
    live, row = model.live(log[:30], related), rows_of(log)[29] | {"card": log.card[29]}
    for bad, problem in (
        (row | {"amount": "lots"}, r"row\['amount'\]: 'lots' is not a number"),
        (row | {"amount": None}, "'amount', which is missing"),
        (row | {"amount": float("inf")}, "not a number"),
        (row | {"time": "2024-02-30 10:00"}, r"row\['time'\]"),
        (row | {"time": None}, "date is missing"),
        (row | {"card": ["a"]}, "Give a single value"),
        ({"time": row["time"]}, "lacks columns"),
        ([row], "not a dict"),
    ):
        with pytest.raises(InputError, match=problem):
            live.decide(bad)
    with pytest.raises(InputError, match="no label 'maybe'"):
        live.label(row, "maybe")
    with pytest.raises(InputError, match="No earlier row"):
        live.label(row | {"amount": 3}, "fraud")
    with pytest.raises(InputError, match="not a number"):
        live.add("logins", {"card": "a", "time": row["time"], "tries": "x", "device": "phone"})
    with pytest.raises(InputError, match="Did you mean 'logins'"):
        live.add("login", {})
    live._model = replace(model, scorer=Refusing())
    for refused in row, row | {"amount": 7}:
        with pytest.raises(InputError, match="refused"):
            live.decide(refused)
    live._model, later = model, log[30:].assign(fraud=None)
    assert_frame_equal(decided(live, later), model.predict(later, log[:30], related=related))


def test_a_date_far_in_the_future_erases_nothing(model):
    log, related = tables(6)
    live, later = model.live(log[:100], related), log[100:].assign(fraud=None)
    live.decide(rows_of(log)[99] | {"time": "2099-01-01 10:00"})
    assert_frame_equal(decided(live, later), model.predict(later, log[:100], related=related))


def test_a_past_that_falls_short_gets_a_warning(model):
    log, related = tables(7)
    with pytest.warns(DataWarning, match="no earlier rows"):
        model.live(related=related)
    with pytest.warns(DataWarning, match="the history starts only on"):
        model.live(log[-10:], related)
    with pytest.warns(DataWarning, match="The history ends well before this row"):
        model.live(log[:60], related).decide(rows_of(log)[-1])
    with pytest.warns(DataWarning, match="over a day older than the latest"):
        model.live(log, related).decide(rows_of(log)[0])


def test_memory_is_bounded_by_the_windows(model):
    log, related = tables(8, 600, days=60)
    log["card"] = log.card + (log.index // 25).astype(str)  # Cards come and go.
    related["logins"] = related["logins"][:0]
    live, sizes = model.live(log[:100], related), []
    for part in log[100:250], log[250:]:
        decided(live, part)
        sizes.append(len(pickle.dumps(live._past)))
    sizes.append(len(pickle.dumps(model.live(log, related)._past)))
    assert max(sizes) < 1.3 * sizes[0]


def test_threads_may_share_it(model):
    """Rows of one instant do not see each other, so their order cannot matter."""
    log, related = tables(9, 120, days=1)
    log, live = log.assign(fraud=None), model.live(related=related)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            ties = (rows_of(tied) for _, tied in log.groupby("time"))
            answers = [answer for rows in ties for answer in pool.map(live.decide, rows)]
    finally:
        sys.setswitchinterval(interval)
    assert answers == model.predict(log, related=related).to_dict("records")


def test_a_live_budget_is_spent_as_predict_spends_it_and_outlasts_a_restart(tmp_path):
    model = trained(tmp_path, DATASET + "budget: {flags: 3, per: day, live: true}")
    log, related = tables(10, 200, days=4)
    log = log.assign(fraud=None)
    expected = model.predict(log, related=related)
    assert expected.flag.groupby(log.time.dt.day).sum().max() == 3
    restart = expected.index[expected.flag == 1][-2]
    before = decided(model.live(related=related), log[:restart])
    after = decided(model.live(log[:restart], related), log[restart:])
    assert_frame_equal(pd.concat([before, after]), expected)


def test_a_budget_that_needs_the_whole_day_is_refused(tmp_path):
    plain = DATASET[: DATASET.index("    derive")] + DATASET[DATASET.index("cost:") :]
    with pytest.raises(InputError, match="`live: true`"):
        trained(tmp_path, plain + "budget: {flags: 3, per: day}").live()


def test_a_model_of_numbers_with_no_past(tmp_path):
    config = "datasets: [{file: log.csv, target: amount, drop: [time, fraud]}]\n"
    model = trained(tmp_path, config + "cost: {model: squared-error}\nalgorithms: [cwb]")
    log, _ = tables(11, 10)
    assert_frame_equal(decided(model.live(), log), model.predict(log), check_exact=True)


@pytest.mark.parametrize(
    ("target", "rest"),
    [
        (
            "fraud, positive: fraud",
            "cost: {model: actions, actions: {pass: {positive: abs(amount), negative: 0},"
            " review: 5, block: {positive: 0, negative: 9}}}\n"
            "overrides: [{name: shut, when: shop == 'z', action: block}]\n",
        ),
        ("shop", "cost: {model: random-matrix, draws: 1}\n"),
    ],
    ids=["actions", "classes"],
)
def test_several_actions_and_many_classes(tmp_path, target, rest):
    keys = f"file: log.csv, target: {target}, date: time, label_delay: 1d, history: card"
    algorithm = "algorithms: [{class: sklearn.tree.DecisionTreeClassifier, decide: min-risk}]"
    model = trained(tmp_path, f"datasets: [{{{keys}}}]\n{rest}{algorithm}")
    log, _ = tables(12, 40)
    expected = model.predict(log, reasons=True)
    live = model.live()
    assert [live.decide(row, reasons=True) for row in log.to_dict("records")] == expected.to_dict(
        "records"
    )
    assert expected.action.nunique() > 1


def test_the_manuals_web_service(command):
    """On the manual's own config, with a shorter log and a quicker algorithm."""

    def block(page, language):
        text = (DOCS / page).read_text("utf-8")
        return re.search(rf"```{language}\n(.*?)```", text, re.DOTALL)[1]

    log, logins = (table[table.time < "2025-03-20"][::5] for table in example_tables())
    log[:-1].to_csv("example-log.csv", index=False)
    logins.to_csv("example-logins.csv", index=False)
    Path("log.yaml").write_text(block("transaction-logs.md", "yaml").replace("auto", "cwb"))
    command("train log.yaml --out model.json")
    service = {"__name__": "app"}
    exec(block("live.md", "python"), service)
    client, row = service["app"].test_client(), log[-1:].drop(columns="is_fraud")
    payment = json.loads(row.to_json(orient="records", date_format="iso"))[0]
    login = {"time": str(log.time.iloc[-2]), "card": payment["card"]}
    login |= {"device": "new", "failed_attempts": 9}
    assert client.post("/logins", json=login).status_code == 200
    related = {"logins": pd.concat([logins.astype({"time": str}), pd.DataFrame([login])])}
    expected = load_model("model.json").predict(row, log[:-1], related=related, reasons=True)
    assert client.post("/payments", json=payment).json == expected.iloc[0].to_dict()
    assert client.post("/labels", json=payment | {"is_fraud": 1}).status_code == 200
    refused = client.post("/payments", json=payment | {"amount": "lots"})
    assert (refused.status_code, "not a number" in refused.json["error"]) == (400, True)
