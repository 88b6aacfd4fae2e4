"""`init` writes a config that runs as it is."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from adacost_bench import config, runner
from adacost_bench.base.errors import InputError
from adacost_bench.config.init import write_config
from adacost_bench.report.summary import summarise
from adacost_bench.splits import CrossValidation


@pytest.fixture
def frame():
    rng, y = np.random.default_rng(0), np.arange(480) % 4 == 0
    return pd.DataFrame(
        {
            "id": rng.permutation(480),
            "birth_date": "1980-05-17",
            "when": pd.date_range("2024-01-01", periods=480, freq="6h"),
            "avg_amount": rng.uniform(1, 99, 480),
            "amount": rng.uniform(100, 300, 480).round(2),
            "risk": rng.normal(y),
            "refunded": y,
            "y": np.where(y, "fraud", "fine"),
        }
    )


@pytest.fixture
def init(save, tmp_path):
    def init(table, target="y", **options):
        path = save(table if isinstance(table, str) else table.to_csv(index=False))
        out = tmp_path / "configs" / "c.yaml"
        return config.load(write_config(path, target, out, trials=False, **options))

    return init


def test_guesses(init, frame, tmp_path):
    experiment = init(frame)
    (source,) = experiment.datasets
    assert (source.amount, source.date, source.positive) == ("amount", "when", ("fraud",))
    assert set(source.drop) == {"id", "birth_date", "refunded"}
    assert (experiment.cost.overhead, experiment.split.kind) == ((50,), "rolling")
    text = (tmp_path / "configs" / "c.yaml").read_text()
    assert "file: ../cards.csv" in text
    assert "gives the target away" in text


def test_it_runs_as_it_is(init, frame, tmp_path):
    experiment = replace(init(frame.head(200)), rounds=3)
    run = runner.run(experiment, tmp_path / "out", jobs=1, report=False).run
    assert not run.missing
    assert set(run.table["algorithm"]) == {"auto", "additive", "adacost", "flag-none", "flag-all"}


def test_few_rows_get_few_folds_and_a_ratio(init, frame):
    experiment = init(frame[["when", "risk", "y"]].head(12))
    assert (experiment.cost.ratio, experiment.split.folds) == ((3,), 3)


@pytest.mark.parametrize(
    "name", ["no", "1:9", "a: b # c", 'it\'s "x"', "[é], {x}", "010", "\\n\x7f", "~"]
)
def test_any_name_and_label_survive(init, name):
    table = pd.DataFrame({"x": range(6), name: [f"{name}!", "b\nc", "b\nc"] * 2})
    (source,) = init(table, name).datasets
    assert source.load().y.tolist() == [True, False, False] * 2


def test_what_is_in_doubt_is_set_aside_and_marked(init, tmp_path):
    rows = "".join(f"0{n}/02/2024,{n if n > 1 else 'many'},{n % 3},{n % 2}\n" for n in range(1, 10))
    (source,) = init(f"day,count,x,y\n{rows}Total,,,\n").datasets
    assert (source.totals_row, set(source.drop)) == (True, {"day", "count"})
    assert "`date_format`" in (tmp_path / "configs" / "c.yaml").read_text()


def test_options_are_written_down(init):
    table = "day;x;y\n01.02.2024;1.234;a\n02.02.2024;5;b\n"
    (source,) = init(table, decimal=",", date_format="%d.%m.%Y", positive="b", sheet=None).datasets
    dataset = source.load()
    assert (dataset.X["x"][0], dataset.y[1], str(dataset.dates[0])[:10]) == (
        1234,
        True,
        "2024-02-01",
    )


def test_nothing_is_overwritten(save, frame, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table, mine = save(frame.to_csv()), save("mine", "cards.yaml")
    with pytest.raises(InputError, match="overwrites nothing"):
        write_config(table, "y")
    assert mine.read_text() == "mine"


def test_a_regression_config_boosts_long_enough_to_fit(init, tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 6))).add_prefix("x")
    experiment = init(table.assign(y=table.sum(axis=1)), "y")
    run = runner.run(experiment, tmp_path / "out", jobs=1, report=False).run
    assert summarise(run)["pct_loss"].max() < 1


@pytest.fixture
def log():
    random, rows = np.random.default_rng(0), 2_000
    return pd.DataFrame(
        {
            "time": pd.date_range("2024-01-01", periods=rows, freq="h"),
            "merchant": random.integers(0, 40, rows),
            "cardNumber": random.integers(0, 100, rows),
            "card_type": random.integers(0, 30, rows),
            "order_id": np.arange(rows) // 2 * 2 + 1,
            "amount": random.normal(50, 30, rows).round(2),
            "y": (random.random(rows) < 0.1).astype(int),
        }
    )


def test_ids_that_repeat_over_time_get_history_and_a_backtest(init, log, tmp_path):
    experiment = init(log)
    (source,) = experiment.datasets
    assert source.entities == ("cardNumber", "merchant")
    assert (source.amount, source.label_delay, source.drop) == ("amount", "7d", ("order_id",))
    assert (experiment.split.train, experiment.split.test, experiment.split.folds) == (
        "all",
        "7d",
        4,
    )
    assert not runner.run(
        experiment.only(algorithms=["flag-all"]), tmp_path / "out", jobs=1, report=False
    ).run.missing
    path = tmp_path / "configs" / "c.yaml"
    path.write_text(path.read_text().replace("# budget", "budget").replace("# neg", "neg"))
    uncommented = config.load(path)
    assert (uncommented.budget.each[0].flags, uncommented.datasets[0].negatives_kept) == (20, 0.05)


def test_recent_rows_without_labels_show_the_delay(init, log):
    log["y"] = log["y"].where(log["time"] < log["time"].max() - pd.Timedelta("9.5D"))
    assert init(log).datasets[0].label_delay == "10d"


def test_without_dates_a_customers_rows_stay_together(init, log):
    (source,) = init(log.drop(columns="time")).datasets
    assert (source.group, source.history) == ("cardNumber", None)


@pytest.mark.parametrize(
    ("counts", "positive"),
    [
        ({"0": 30, "1": 9, "10": 1}, ("1",)),
        ({"0": 30, "1": 9, "l": 2}, ("1",)),
        ({"0": 30, "1": 9, "-1": 4}, ("1",)),
        ({"0": 30, "1": 9, "yes": 3}, ("1", "yes")),
        ({"0": 30, "1": 9, "2": 5}, ("2",)),
        ({"kept": 30, "left": 9, "pending": 3}, ("left",)),
        ({"a": 30, "b": 9, "bb": 1}, ("b",)),
        ({"a": 30, "b": 9} | dict.fromkeys("cdefgh", 1), ("b",)),
        ({"Fully Paid": 30, "Charged Off": 9, "Default": 1}, ("Charged Off", "Default")),
        ({"Current": 30, "Grace": 2, "Late (31-120 days)": 8}, ("Late (31-120 days)",)),
        ({"ok": 90, "fraud_ato": 4, "stolen": 3, "pending": 2}, ("fraud_ato", "stolen")),
        ({"not_fraud": 9, "fraud": 30}, ("fraud",)),
    ],
)
def test_the_positive_label(init, caplog, tmp_path, counts, positive):
    labels = np.repeat(list(counts), list(counts.values()))
    (source,) = init(pd.DataFrame({"x": np.arange(len(labels)) % 7, "y": labels})).datasets
    assert source.positive == positive
    assert ("is the majority" in caplog.text) == (positive == ("fraud",))
    text = (tmp_path / "configs" / "c.yaml").read_text()
    assert all(f"'{label}' {count}" in text for label, count in counts.items())


def test_a_stray_label_is_never_the_only_positive(init):
    with pytest.raises(InputError, match="one row of 'okk'"):
        init("x,y\n" + "1,ok\n" * 20 + "2,okk\n")


@pytest.mark.parametrize(
    "name", ["PAYMENT_DAY", "total_visits", "amount_type", "payment", "AMT_REQ_HOUR"]
)
def test_days_counts_and_codes_are_no_amount(init, frame, name):
    table = frame[["risk", "y"]].assign(**{name: frame["id"] % 28})
    assert init(table).datasets[0].amount is None


@pytest.mark.parametrize("names", [("policy_bind_date", "incident_date"), ("date_a", "date_b")])
def test_the_events_date_is_chosen_and_the_others_are_listed(init, frame, tmp_path, names):
    old = pd.Timestamp("1995-01-01") + pd.to_timedelta(frame["id"] * 10, "D")
    table = frame[["risk", "y"]].assign(**{names[0]: old, names[1]: frame["when"]})
    assert init(table.sample(frac=1, random_state=0)).datasets[0].date == names[1]
    assert f"could also be '{names[0]}'" in (tmp_path / "configs" / "c.yaml").read_text()


def test_cost_columns_become_the_costs(init, frame):
    experiment = init(frame[["risk", "y"]].assign(C_FN=frame["amount"], cost_fp=5))
    assert (experiment.cost.fn, experiment.cost.fp) == ("C_FN", "cost_fp")
    assert list(experiment.load(experiment.datasets[0]).X) == ["risk"]


def test_a_pattern_of_files_that_name_their_target(invoke, tmp_path):
    (tmp_path / "keel").mkdir()
    header = "@relation r\n@attribute x real\n@attribute Class {positive, negative}\n@data\n"
    for name, negatives in (("a", 4), ("b", 8)):
        rows = "1, positive\n2, positive\n" + "1, negative\n" * negatives
        (tmp_path / "keel" / f"{name}.dat").write_text(header + rows)
    assert invoke("init", "keel/*.dat").exit_code == 0
    experiment = config.load(tmp_path / "keel.yaml")
    ratios = {source.label: experiment.cost_of(source).ratio for source in experiment.datasets}
    assert ratios == {"a": (2,), "b": (4,)}


def test_the_advice_names_inits_own_options(invoke, save):
    table = save("".join(f"{row},{row % 7},{row % 2}\n" for row in range(9, 40)))
    assert "set --no-header" in invoke("init", table, "--target", 3).output
    assert invoke("init", table, "--target", 3, "--no-header").exit_code == 0


@pytest.mark.parametrize("word", ["Pending", "-1"])
def test_a_label_for_an_unknown_outcome_is_pointed_out(init, frame, caplog, word):
    table = frame[["when", "risk"]].assign(y=np.where(frame.y == "fraud", "1", "0"))
    table.loc[460:, "y"] = word
    (source,) = init(table).datasets
    assert f"rows labelled '{word}' count as negatives" in caplog.text
    advised = source.checked(**dict(source) | {"missing": word, "label_delay": "7d"})
    assert advised.load().labelled.sum() == 460


@pytest.mark.parametrize("form", ["%y%m%d", "%d%m%Y"])
def test_dates_as_numbers_are_not_taken_for_an_id(init, frame, caplog, tmp_path, form):
    days = pd.date_range("2023-01-01", periods=len(frame)).strftime(form).astype(int)
    (source,) = init(frame[["risk", "y"]].assign(issue_date=days)).datasets
    assert source.drop == ("issue_date",)
    for text in caplog.text, (tmp_path / "configs" / "c.yaml").read_text():
        assert text.count(f'set `date_format: "{form}"`') == 1


def test_a_date_and_its_time_in_two_columns_are_joined(init, log, caplog):
    moments = log.pop("time")
    table = log.assign(
        ship_time="08:00", order_date=moments.dt.date, order_time=moments.dt.time, duration="0:45"
    )
    (source,) = init(table).datasets
    assert (source.date, source.time_of_day) == ("order_date", "order_time")
    assert {"ship_time", "duration"} < set(source.drop)
    assert "For now" not in caplog.text
    assert (source.load().dates == moments).all()


def test_a_class_attribute_that_is_not_last_is_marked_as_a_guess(init, tmp_path):
    header = "@attribute class {1st,2nd}\n@attribute survived {no,yes}\n@data\n"
    init(header + "1st,no\n2nd,yes\n2nd,no\n" * 2, None)
    text = (tmp_path / "configs" / "c.yaml").read_text()
    assert "target: class  # guess: the file's class attribute. It could also be 'survived'" in text


@pytest.mark.parametrize(("yes", "no"), [("ja", "nein"), ("Oui", "Non"), ("WAHR", "FALSCH")])
def test_yes_in_another_language_beats_a_rarer_label(init, frame, yes, no):
    frame["y"] = np.where(frame.y == "fraud", yes, no)
    frame.loc[[1, 2, 3], "y"] = "offen"
    assert init(frame).datasets[0].positive == (yes,)


def test_late_labels_alone_do_not_shorten_the_training_period(init, frame):
    frame.loc[470:, "y"] = None
    split = init(frame).split
    assert (split.kind, split.train) == ("rolling", "all")


def test_the_next_command_can_be_pasted(invoke, frame):
    frame.to_csv("my claims.csv", index=False)
    assert "run 'my claims.yaml'" in invoke("init", "my claims.csv", "--target", "y").stderr


def test_an_id_with_one_decimal_point_is_still_an_id(init, log):
    ids = np.random.default_rng(1).integers(10**11, 10**13, 100).astype(str)[log.cardNumber]
    ids[7] = "93779.52927"
    table = log[["time", "amount", "y"]].assign(PatientId=ids)
    assert init(table).datasets[0].entities == ("PatientId",)


def test_columns_that_stand_for_an_id_are_dropped(init, log):
    card = log.cardNumber
    table = log.assign(street=card.map("{} Elm St".format), lat=np.sqrt(card), sex=card % 2)
    (source,) = init(table.assign(customer=card // 2)).datasets
    assert set(source.drop) == {"order_id", "street", "lat"}
    assert set(source.entities) == {"cardNumber", "customer", "merchant"}


@pytest.mark.parametrize("lag", [20, 3])
def test_an_outcomes_date_is_dropped_and_gives_the_label_delay(init, log, tmp_path, lag):
    log["chargeback_time"] = (log.time + pd.Timedelta(days=lag)).where(log.y == 1)
    (source,) = init(log).datasets
    assert (source.label_delay, source.derive) == (f"{lag}d", {})
    assert "blank for all the negatives" in (tmp_path / "configs" / "c.yaml").read_text()


def test_a_later_date_is_no_candidate_and_an_earlier_one_is(init, log):
    waits = pd.to_timedelta(log.card_type, "D")
    (source,) = init(log.assign(booked=log.time - waits, left=log.time + waits)).datasets
    assert (source.date, list(source.derive.values())) == ("time", ["days(time - booked)"])


@pytest.mark.parametrize("filled", ["y == 1", "y == 0", "y == 1 and card_type < 15"])
def test_a_column_that_is_blank_for_a_class_is_never_the_amount(init, log, filled):
    log["claim_amt"] = log.pop("amount").where(log.eval(filled))
    (source,) = init(log).datasets
    assert source.amount is None
    assert "claim_amt" in source.drop


def test_a_rare_column_is_no_leak_where_chance_explains_it(init, frame):
    table = frame[["risk", "y"]].assign(note=np.where(frame.index % 80 == 1, "x", None))
    assert not init(table).datasets[0].drop


def test_bare_fn_and_fp_are_costs(init, frame):
    table = frame[["risk", "y"]]
    assert init(table.assign(FN=frame.amount, FP=frame.avg_amount)).cost.fn == "FN"


def test_a_band_that_is_0_for_most_positives_is_no_amount(init, frame, caplog):
    band = np.where((frame.y == "fraud") & (frame.id % 4 > 0), 0, frame.id % 11)
    assert init(frame[["risk", "y"]].assign(charge_amount=band)).datasets[0].amount is None
    assert "0 for most positives" in caplog.text


def test_a_label_that_negates_the_other_is_pointed_out(init, frame, caplog):
    init(frame[["risk"]].assign(y=np.where(frame.y == "fraud", "notckd", "ckd")))
    assert "set `positive` to 'ckd'" in caplog.text


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("wrong", ["2021-04-31 10:00", "9/14/21 10:00"])
def test_a_date_that_cannot_be_read_is_named(init, frame, caplog, order, wrong):
    dates = frame.when.dt.strftime("%Y-%m-%d %H:%M").mask(frame.index < 60, wrong)
    dates[:60] = [f"{wrong[:-2]}{minute:02}" for minute in range(60)]
    assert init(frame[["risk", "y"]].assign(made=dates)[::order]).datasets[0].drop == ("made",)
    assert wrong.split()[0] in caplog.text


def test_days_from_1960_are_not_called_excels(init, frame, caplog):
    init(frame[["risk", "y"]].assign(approval_date=17057 + frame.id))
    assert "SAS and Stata count, that is in 200" in caplog.text


def test_a_split_in_time_has_no_warning_of_identical_rows(init, frame, caplog):
    experiment = init(pd.concat([frame, frame[::3]])[["when", "risk", "y"]])
    experiment.load(experiment.datasets[0])
    assert "identical" not in caplog.text
    replace(experiment, split=CrossValidation()).load(experiment.datasets[0])
    assert "identical" in caplog.text


def uncommented(path, first, last):
    """The config with the commented lines from `first` to `last` in place of its cost."""
    head, rest = re.sub("(?m)^cost: .*", "", path.read_text()).split(first)
    chosen, tail = (first + rest).split(last, 1)
    path.write_text(head + re.sub("(?m)^# ", "", chosen) + last + tail)


def test_the_credit_model_is_offered(init, frame, tmp_path):
    init(frame.rename(columns={"amount": "loan amount"}))
    uncommented(path := tmp_path / "configs" / "c.yaml", "# cost: {model: credit", "\n")
    assert config.load(path).cost.line == "`loan amount`"


def test_many_classes_are_offered(init, frame, tmp_path):
    init(frame[["risk"]].assign(y=np.array(["ok", "no", "other", "a: b"])[frame.id % 4]))
    uncommented(path := tmp_path / "configs" / "c.yaml", "# cost:\n", "# budget")
    path.write_text(re.sub(r".*(positive:|- adacost|- flag-).*", "", path.read_text()))
    experiment = config.load(path)
    assert len(experiment.load(experiment.datasets[0]).classes) == 4


def test_a_gap_in_the_only_date_is_named(init, frame, caplog):
    table = frame[["risk", "y"]].assign(when=frame.when.mask(frame.index == 5))
    assert init(table).datasets[0].date is None
    assert "line 7, column 'when'" in caplog.text


def test_money_that_is_0_for_every_negative_is_a_leak(init, frame):
    paid = frame.amount.where((frame.y == "fraud") & (frame.id % 3 > 0), 0)
    (source,) = init(frame[["risk", "y"]].assign(claim_amt=paid)).datasets
    assert (source.amount, source.drop) == (None, ("claim_amt",))


def test_a_regression_keeps_its_shops_as_categories(init, log):
    table = log[["time", "amount"]].assign(shop=log.merchant.map("s{}".format))
    assert not init(table, "amount").datasets[0].drop
