"""A saved model against a later table."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from compat.test_interface import COLUMNS

from adacost_bench import load_model
from adacost_bench.base.errors import InputError
from adacost_bench.service.evaluation import evaluate
from adacost_bench.service.evaluation.advice import advice

LOGISTIC = "{name: min-risk, cv: 2, learner: logistic}"
SAMPLES = Path(__file__).parents[1] / "compat" / "models"


def month(seed, rows=1500, slope=0.06, start="2025-03-01"):
    """Synthetic: the farther from home, the likelier a fraud."""
    random = np.random.default_rng(seed)
    km = random.integers(0, 100, rows)
    fraud = random.random(rows) < 1 / (1 + np.exp(1.5 - slope * (km - 50)))
    return pd.DataFrame(
        {
            "id": range(rows),
            "day": pd.Timestamp(start) + pd.to_timedelta(np.arange(rows) * 28 // rows, "D"),
            "amount": random.integers(5, 60, rows),
            "km": km,
            "shop": random.choice(["web", "store"], rows),
            "fraud": np.where(fraud, "Yes", "No"),
        }
    )


@pytest.fixture(scope="module")
def trained_files():
    return {}


@pytest.fixture
def evaluated(train, trained_files):
    """The model is trained once, and copied into each test's folder."""
    if not trained_files:
        month(0, start="2025-01-01").to_csv("cards.csv", index=False)
        train(LOGISTIC, keys="date: day")
        trained_files |= {path.name: path.read_bytes() for path in Path().glob("*.*")}
    for name, content in trained_files.items():
        Path(name).write_bytes(content)

    def evaluated(table):
        table.to_csv("later.csv", index=False)
        return evaluate(load_model("model.json"), Path("later.csv"))

    return evaluated


def test_the_files_hold_the_sums_worked_out_from_predict(evaluated, command):
    later = month(1)
    later.loc[1400:, "fraud"] = None
    later.to_csv("later.csv", index=False)
    said = " ".join(command("evaluate model.json later.csv --out check").stdout.split())
    known = later.join(load_model("model.json").predict(later))[:1400]
    flag, fraud = known.flag == 1, known.fraud == "Yes"
    loss = 10 * flag.sum() + known.amount[fraud & ~flag].sum()
    summary = pd.read_csv("check/summary.csv")
    assert list(summary)[:11] == COLUMNS["summary.csv"].split()
    expected = [loss, known.amount[fraud].sum(), fraud[flag].mean(), flag[fraud].mean()]
    found = summary.loc[0, ["loss", "loss_flag_none", "precision", "recall"]]
    assert found.tolist() == pytest.approx(expected)
    assert f"Money lost {loss:,}" in said
    assert "no label yet count only for the drift: 100." in said
    assert set(pd.read_csv("check/drift.csv").column) == {"score", "amount", "km", "shop"}
    assert "By week" in Path("check/report.html").read_text()


def test_ordinary_months_need_no_new_model(evaluated):
    for seed in range(1, 6):
        found = evaluated(month(seed))
        assert advice(found).startswith("No need to train again: it saves")
        assert (found.warnings, set(found.drift["shift"])) == ([], {"small"})
    assert sum(period.loss for period in found.over_time.values()) == found.outcomes.loss


def test_a_changed_pattern_shows_in_the_money_and_not_in_the_drift(evaluated):
    found = evaluated(month(1, slope=-0.06))
    assert advice(found).startswith("Train again: it saves -")
    assert set(found.drift["shift"]) == {"small"}


def test_without_the_target_it_gives_the_drift_alone(evaluated, command):
    later = month(1).drop(columns="fraud")
    found = evaluated(later.assign(km=later.km // 2 + 50, shop="web"))
    assert "the score and 'km' have moved far" in advice(found)
    web = (month(0).shop == "web").mean()
    psi = (1 - web) * np.log(1 / web) + (1e-4 - (1 - web)) * np.log(1e-4 / (1 - web))
    assert found.drift.set_index("column").psi["shop"] == pytest.approx(psi)
    command("evaluate model.json later.csv")
    written = {path.name for path in Path("results/evaluation-later").iterdir()}
    assert written == {"drift.csv", "report.html"}


def test_a_few_rows_are_not_called_a_drift(evaluated):
    found = evaluated(month(1, rows=25))
    assert found.drift.psi.max() > 0.25
    assert advice(found).startswith("No sign of a need")


def test_rows_without_a_label_take_their_share_of_the_budget(evaluated, command):
    with Path("cards.yaml").open("a") as config:
        config.write("budget: {flags: 3, per: day}\n")
    command("train cards.yaml --out model.json")
    later = month(1)
    later.loc[::2, "fraud"] = None
    found, flags = evaluated(later), load_model("model.json").predict(later).flag
    assert (found.flagged, found.outcomes.flags) == (3 * 28, flags[1::2].sum())
    assert found.run.table.flagged.iloc[-1] == flags[1::2].sum()


@pytest.mark.parametrize(
    ("sample", "measure"), [("adacost", "Money lost"), ("cwb-regression", "Sum of squared errors")]
)
def test_a_model_of_format_1_gets_all_that_needs_no_profile(sample, measure, command):
    model, table = SAMPLES / "format-1" / f"{sample}.json", SAMPLES / "training.csv"
    said = command(f"evaluate {model} {table} --out check").stdout
    assert measure in said
    assert "no profile" in " ".join(said.split())
    assert pd.read_csv("check/summary.csv").loss[0] > 0


def test_a_runs_folder_is_left_alone(evaluated, command):
    Path("run").mkdir()
    Path("run/summary.csv").write_text("mine")
    assert "did not write" in command("evaluate model.json never-read.csv --out run", 2).stderr
    assert Path("run/summary.csv").read_text() == "mine"


def test_labels_spelt_another_way_are_refused_but_pending_ones_are_not(evaluated):
    later = month(1, rows=100)
    with pytest.raises(InputError, match="'Yes' for a positive, and 'No' for a negative"):
        evaluated(later.replace({"Yes": "fraud", "No": "genuine"}))
    assert evaluated(later.assign(fraud="pending")).unlabelled == 100


def test_positives_alone_do_not_condemn_a_model(evaluated):
    found = evaluated(month(1).replace({"No": None}))
    assert "Every labelled row is positive" in found.warnings[0]
    assert advice(found).startswith("No sign of a need")


def test_rows_of_the_training_period_are_pointed_out(evaluated):
    later = month(1, start="2025-01-21")
    (warning,) = evaluated(later).warnings
    assert f"covers at least {(later.day < '2025-01-28').sum()} of the labelled rows" in warning


@pytest.mark.parametrize(("label", "absent"), [("Yes", "positive"), ("No", "negative")])
def test_a_class_that_is_spelt_another_way_is_an_error(evaluated, label, absent):
    with pytest.raises(InputError, match=f"has no {absent} label.*'J'"):
        evaluated(month(1).replace({"fraud": {label: "J"}}))


def test_pending_labels_stop_nothing(evaluated):
    later = month(1)
    found = evaluated(later.replace({"fraud": {"Yes": "pending"}}))
    assert found.unlabelled == (later.fraud == "Yes").sum()


def flags_of(table):
    return load_model("model.json").predict(table).flag == 1


@pytest.mark.parametrize(
    ("flagged", "every", "where"),
    [(True, 1, "acted"), (True, 2, "acted"), (False, 1, "did not act")],
)
def test_labels_that_depend_on_the_action_measure_no_savings(
    evaluated, command, flagged, every, where
):
    later = month(1)
    later.loc[later.index[flags_of(later) == flagged][::every], "fraud"] = None
    later.to_csv("later.csv", index=False)
    said = " ".join(command("evaluate model.json later.csv --out check").stdout.split())
    assert f"Savings cannot be measured, because labels are missing where the model {where}" in said
    for text in said, Path("check/report.html").read_text():
        assert "Train again" not in text
        assert "Money lost" not in text
    summary = pd.read_csv("check/summary.csv")
    assert list(summary)[:11] == COLUMNS["summary.csv"].split()
    assert summary[["loss", "savings", "recall"]].isna().all(axis=None)


def test_labels_that_are_missing_at_random_are_no_blind_spot(evaluated):
    for seed in range(5):
        later = month(seed + 1)
        later.loc[np.random.default_rng(seed).random(len(later)) < 0.6, "fraud"] = None
        assert advice(evaluated(later)).startswith("No need to train again")


def test_a_table_without_the_blocked_rows_measures_no_savings(evaluated):
    later = month(1)
    said = advice(evaluated(later[~flags_of(later)]))
    assert said.startswith("Savings cannot be measured, because the model flags 0 of these rows")


def test_blocked_rows_that_are_recorded_as_negatives_are_pointed_out(evaluated):
    later = month(1)
    later.loc[flags_of(later), "fraud"] = "No"
    assert "If a blocked row is recorded as a negative" in evaluated(later).warnings[0]
