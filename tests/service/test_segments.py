"""Loss and rates for each group, in a run and in `evaluate`."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from service.test_evaluate import LOGISTIC, month

from adacost_bench import load_model
from adacost_bench.losses import segments


def table(seed):
    rows = month(seed, rows=400).drop(columns="day")
    return rows.assign(region=np.where(rows.km > 70, "=far", np.where(rows.km > 20, "near", None)))


@pytest.fixture
def config(command):
    def config(segments="[region, shop]", keys="drop: [id, region]", more=""):
        table(0).to_csv("cards.csv", index=False)
        Path("c.yaml").write_text(
            f"datasets: [{{file: cards.csv, target: fraud, amount: amount, {keys}}}]\n"
            f"cost: {{model: fraud, overhead: 10}}\nalgorithms: [{LOGISTIC}]\n"
            f"segments: {segments}\n{more}"
        )

    return config


def check(groups, rows, repeats=1):
    """Against scipy's intervals, for rows with a `flag`."""
    flag, fraud = rows.flag == 1, rows.fraud == "Yes"
    loss = 10 * flag + rows.amount * (fraud & ~flag)
    assert set(groups.group[groups.segment == "region"]) == {"'=far", "near", "(blank)"}
    far, (group,) = rows.region == "=far", groups[groups.group == "'=far"].itertuples()
    assert (group.rows, group.loss) == (far.sum() / repeats, loss[far].sum() / repeats)
    assert group.flag_rate == pytest.approx(flag[far].mean())
    alarms, negatives = (flag & far & ~fraud).sum(), (far & ~fraud).sum()
    assert group.false_alarm_rate == pytest.approx(alarms / negatives)
    if repeats == 1:
        wilson = stats.binomtest(alarms, negatives).proportion_ci(method="wilson")
        assert (group.false_alarm_rate_low, group.false_alarm_rate_high) == pytest.approx(wilson)
        student = stats.ttest_1samp(loss[far], 0).confidence_interval()
        assert (group.loss_per_row_low, group.loss_per_row_high) == pytest.approx(student)
    return group.false_alarm_rate_high - group.false_alarm_rate_low


def test_a_run_pools_its_splits_and_counts_each_row_once(config, command):
    widths = []
    for repeats in 1, 2:
        config(more=f"split: {{kind: cv, folds: 2, repeats: {repeats}}}")
        command("run c.yaml --out run --jobs 1")
        command("predictions run --out rows.csv")
        answers = pd.read_csv("rows.csv")
        rows = table(0).iloc[answers.row].assign(flag=answers.flag.to_numpy())
        widths.append(check(pd.read_csv("run/segments.csv"), rows, repeats))
    assert widths[1] == pytest.approx(widths[0], rel=0.1)
    assert "region: =far" in Path("run/report.html").read_text()


def test_a_model_keeps_its_segments_and_predict_needs_none(config, command):
    config()
    command("train c.yaml --out model.json")
    (later := table(1)).to_csv("later.csv", index=False)
    said = command("evaluate model.json later.csv --out check --segments km").stdout
    groups = pd.read_csv("check/segments.csv")
    check(groups, later.join(load_model("model.json").predict(later.drop(columns="region"))))
    assert groups.segment.unique().tolist() == ["region", "shop", "km"]
    assert "shop: web" in said
    later.drop(columns="region").to_csv("later.csv", index=False)
    assert "lacks the segments 'region'" in command("evaluate model.json later.csv").stderr
    assert "'region'" in command("evaluate model.json cards.csv --segments regoin", 2).stderr


def test_a_derived_column_is_a_segment(config, command):
    config("[large]", "drop: id, derive: {large: amount > 30}")
    command("train c.yaml --out model.json")
    command("evaluate model.json cards.csv --out check")
    found = pd.read_csv("check/segments.csv").set_index("group").rows
    assert found.to_dict() == (table(0).amount > 30).astype(int).value_counts().to_dict()


@pytest.mark.parametrize(
    ("names", "said"),
    [("[regoin]", "Did you mean 'region'?"), ("id", "more than 100"), ("[{a: b}]", "segments")],
)
def test_a_wrong_segment_is_refused_before_any_job(config, command, monkeypatch, names, said):
    monkeypatch.setattr(segments, "MAX_GROUPS", 100)
    config(names)
    assert said in command("run c.yaml --dry-run", 2).stderr


def test_copies_within_a_block_do_not_narrow_an_interval():
    def interval(copies):
        flags, blocks = np.tile([1, 0, 0, 0, 1, 0], copies), np.tile(np.arange(6), copies)
        measures = {segments.LOSS: (flags, 1.0), "flag_rate": (flags, 1.0)}
        sums = segments.block_sums({"all": pd.Series(["a"] * len(flags))}, measures, None, blocks)
        (row,) = segments.segment_table(segments.group_sums(sums)).itertuples()
        return row.flag_rate_low, row.flag_rate_high

    assert interval(50) == pytest.approx(stats.binomtest(2, 6).proportion_ci(method="wilson"))
