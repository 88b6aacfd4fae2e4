"""Two saved models on one later table."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from service.test_evaluate import LOGISTIC, month

from adacost_bench import load_model
from adacost_bench.base.errors import InputError
from adacost_bench.service.evaluation import Rival, comparison, evaluate, tally
from adacost_bench.tables import stream
from adacost_bench.tables.formats import arrow

ACTIONS = (
    "{model: actions, actions: {pass: {positive: amount, negative: 0}, review: 10,"
    " block: {positive: 0, negative: amount}}}"
)


@pytest.fixture
def trained(train):
    def trained(name, slope=0.06, algorithm=LOGISTIC, keys="date: day", **more):
        month(0, 600, slope, "2025-01-01").to_csv("cards.csv", index=False)
        train(algorithm, keys=keys, **more)
        return load_model(Path("model.json").rename(name))

    return trained


def compared(new, old, table):
    table.to_csv("later.csv", index=False)
    return evaluate(new, Path("later.csv"), against=Rival(old, "old.json")).comparison


def losses(model, table):
    flag, fraud = model.predict(table).flag == 1, table.fraud == "Yes"
    return 10 * flag + table.amount * (fraud & ~flag)


def test_the_files_hold_the_gap_worked_out_from_predict(trained, command):
    new, old, later = trained("new.json"), trained("old.json", slope=-0.06), month(1)
    later.to_csv("later.csv", index=False)
    said = command("evaluate new.json later.csv --against old.json --out check").stdout
    ours, theirs = losses(new, later), losses(old, later)
    by_day = (ours - theirs).groupby(later.day).agg(["sum", "size"])
    gap = by_day["sum"].sum()
    residuals = by_day["sum"] - gap * by_day["size"] / len(later)
    margin = stats.t.ppf(0.975, 27) * residuals.std() * np.sqrt(28)
    (row,) = pd.read_csv("check/comparison.csv").to_dict("records")
    assert list(row)[:5] == ["loss", "other_loss", "gap", "gap_low", "gap_high"]
    expected = [ours.sum(), theirs.sum(), gap, gap - margin, gap + margin, "switch"]
    assert list(row.values())[:6] == pytest.approx(expected)
    assert f"Switch: this model loses {-gap:,} less than old.json" in " ".join(said.split())
    assert "Is this model better?" in Path("check/report.html").read_text()
    listed = pd.read_csv("check/differences.csv").set_index("id")
    differs = new.predict(later).flag != old.predict(later).flag
    assert listed.gap.to_dict() == (ours - theirs)[differs].to_dict()
    assert listed.gap.abs().is_monotonic_decreasing
    command("evaluate new.json later.csv --out check")
    assert not Path("check/comparison.csv").exists()


def test_each_verdict(trained, monkeypatch):
    good, bad = trained("good.json"), trained("bad.json", slope=-0.06)
    assert compared(bad, good, month(1)).in_words().startswith("Keep old.json: this model loses")
    assert compared(good, good, month(1)).in_words().endswith("decides every row alike.")
    assert compared(good, bad, month(1, rows=20)).verdict == "too early to say"
    unrelated = compared(good, bad, month(1, slope=0))
    assert unrelated.gap_low < 0 < unrelated.gap_high
    assert unrelated.in_words().endswith("which could be chance.")
    assert compared(good, bad, month(1).drop(columns="fraud")).verdict == "too early to say"
    monkeypatch.setattr(comparison, "MAX_LISTED", 5)
    widest = (losses(good, month(1)) - losses(bad, month(1))).abs().nlargest(5)
    assert compared(good, bad, month(1)).differences.gap.abs().tolist() == widest.tolist()


def test_copies_of_a_customer_are_no_new_evidence(trained):
    keys = "date: day, group: id"
    new, old = trained("new.json", keys=keys), trained("old.json", slope=-0.06)
    table = month(1, rows=40)
    once, copies = (compared(new, old, pd.concat([table] * times)) for times in (1, 25))
    assert (once.resampled, copies.gap_low) == ("groups", pytest.approx(25 * once.gap_low))
    assert compared(new, old, table.drop(columns=["id", "day"])).resampled == "rows"


def test_labels_that_the_old_model_hid_give_no_gap(trained):
    new, old, later = trained("new.json"), trained("old.json", slope=-0.06), month(1)
    later.loc[old.predict(later).flag == 1, "fraud"] = None
    found = compared(new, old, later)
    assert np.isnan([found.loss, found.gap, found.gap_high]).all()
    assert "labels are missing where old.json acted" in found.in_words()
    assert "old.json flags 0 of these rows" in compared(new, old, later.dropna()).in_words()
    assert "recorded as a negative" in compared(new, old, later.fillna("No")).notes[0]


def test_the_other_model_is_charged_this_ones_costs(trained):
    new, later = trained("new.json"), month(1)
    old = trained("old.json", cost="{model: fraud, overhead: 20}")
    found = compared(new, old, later)
    assert found.other_loss == losses(old, later).sum()
    assert "decides by other costs" in found.notes[0]


def test_actions_are_matched_by_name(trained):
    new, later = trained("new.json", cost=ACTIONS), month(1)
    old = trained("old.json", cost=ACTIONS.replace(" block: {positive: 0, negative: amount}", ""))
    assert compared(new, old, later).other_loss == losses(old, later).sum()
    with pytest.raises(InputError, match="takes the action 'block', which has no cost"):
        compared(old, new, later)


def test_models_of_different_targets_are_refused(trained):
    new, old = trained("new.json"), trained("old.json", keys="date: day, positive: 'No'")
    with pytest.raises(InputError, match=r"fraud = Yes .* fraud = No"):
        compared(new, old, month(1))


def test_only_one_of_them_need_have_history(trained, command):
    trained("old.json")
    trained("new.json", keys="date: day, history: {entities: [shop]}")
    month(1).to_csv("later.csv", index=False)
    for new, old in ("new.json", "old.json"), ("old.json", "new.json"):
        command(f"evaluate {new} later.csv --against {old} --history cards.csv --out {new}.out")
    ours, theirs = (pd.read_csv(f"{name}.json.out/comparison.csv") for name in ("new", "old"))
    assert ours.gap[0] == -theirs.gap[0] != 0


@pytest.mark.parametrize(
    ("keys", "more"),
    [
        (
            "target: fraud, amount: amount",
            f"cost: {ACTIONS}\nbudget: {{action: review, flags: 2, per: day}}",
        ),
        ("target: km", "cost: {model: squared-error}"),
    ],
    ids=["budget", "regression"],
)
def test_the_size_of_a_batch_changes_no_sum(command, monkeypatch, keys, more):
    algorithm = LOGISTIC if "fraud" in keys else "cwb"
    Path("c.yaml").write_text(
        f"datasets: [{{file: t.csv, date: day, group: id, {keys}}}]\nsegments: shop\n"
        f"algorithms: [{algorithm}]\n{more}"
    )
    for name, slope in ("new", 0.06), ("old", -0.06):
        month(0, 300, slope, "2025-01-01").to_csv("t.csv", index=False)
        command(f"train c.yaml --out {name}.json")
    later = month(1, 600).sample(frac=1, random_state=0)
    later.assign(id=later.id // 3).to_parquet("later.parquet", index=False)
    command("evaluate new.json later.parquet --against old.json --out whole")
    monkeypatch.setattr(arrow, "CHUNK_CELLS", 600)
    monkeypatch.setattr(stream, "CELLS_A_BATCH", 1)
    monkeypatch.setattr(tally, "PART_ROWS", 200)
    assert evaluate(load_model("new.json"), Path("later.parquet")).run.table.split.nunique() == (
        3 if "fraud" in keys else 1
    )
    command("evaluate new.json later.parquet --against old.json --out parts")
    for name in "summary", "drift", "segments", "comparison", "differences":
        whole, parts = (
            pd.read_csv(f"{folder}/{name}.csv").drop(
                columns=["roc_auc", "average_precision"], errors="ignore"
            )
            for folder in ("whole", "parts")
        )
        pd.testing.assert_frame_equal(whole, parts)
    if "km" in keys:
        squares = np.square(load_model("new.json").predict(later).prediction - later.km).sum()
        assert pd.read_csv("parts/comparison.csv").loss[0] == pytest.approx(squares)
        pct_loss = 100 * squares / (600 * later.km.var(ddof=0))
        assert pd.read_csv("parts/summary.csv").pct_loss[0] == pytest.approx(pct_loss)
