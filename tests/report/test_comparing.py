"""`metrics`, `rank_by` and `baseline`."""

import logging
import math
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from metrics.given_scores import payments, scored
from report.made_up_runs import info, random_run, result, run_of
from runner import toy
from sklearn import metrics as theirs

from adacost_bench import cli, config, report
from adacost_bench.base.errors import InputError
from adacost_bench.metrics.metric import Predictions
from adacost_bench.metrics.optional import metric_of
from adacost_bench.report import figures
from adacost_bench.report.analysis.comparisons import savings_interval
from adacost_bench.report.answer import conclusions
from adacost_bench.report.findings import Findings
from adacost_bench.report.measuring import compared
from adacost_bench.report.statistics import corrected_t_test, holm
from adacost_bench.report.summary import summarise, summarise_splits
from adacost_bench.report.tables.leaderboard import leaderboards
from adacost_bench.store import open_run

MCC = {"function": "sklearn.metrics.matthews_corrcoef", "of": "flags"}


@pytest.fixture(autouse=True)
def _no_figures(monkeypatch):
    monkeypatch.setattr(figures, "PAINTERS", {})


def told(run):
    (one,) = conclusions(Findings(run))
    return " ".join([one.winner, *one.details, *one.warnings])


def test_the_named_metrics_by_hand():
    target, flags = np.array([1, 1, 1, 0, 0], bool), np.array([1, 1, 0, 1, 0], bool)
    scores, weights = np.array([0.8, 0.8, 0.4, 0.5, 0.2]), np.array([1.0, 1, 1, 1, 3])
    given = Predictions(target, scores, True, flags, weights)
    values = {name: metric_of(name).value(given) for name in ("f1", "g_mean", "log_loss")}
    log_loss = -math.log(0.8**5 * 0.4 * 0.5) / 7
    assert values == pytest.approx({"f1": 2 / 3, "g_mean": 0.5**0.5, "log_loss": log_loss})
    assert math.isnan(metric_of("log_loss").value(replace(given, are_probabilities=False)))
    assert math.isnan(metric_of("g_mean").value(replace(given, target=target & False)))


def test_the_named_metrics_of_many_classes():
    target, predicted = np.array([0, 0, 1, 2, 2]), np.array([0, 1, 1, 2, 0])
    given = Predictions(target, np.full((5, 4), 0.25), True, predicted, np.ones(5))
    values = [metric_of(name).value(given) for name in ("f1", "g_mean", "log_loss")]
    assert values == pytest.approx([(1 / 2 + 2 / 3 + 2 / 3) / 3, 0.25 ** (1 / 3), math.log(4)])


def test_a_metric_is_the_mean_over_the_splits_and_expected_cost_is_pooled():
    parts = [payments(200), payments(90, seed=1)]
    fits = [scored(*part) for part in parts]
    f2 = {"function": "sklearn.metrics.fbeta_score", "beta": 2, "label": "f2"}
    auc = {"function": "sklearn.metrics.roc_auc_score", "of": "scores"}
    run = compared(run_of([("a", "x", fits)], "fraud"), metrics=[f2, auc, "expected_cost"])
    by_split = [theirs.fbeta_score(r.answers.target, r.answers.flags, beta=2) for r in fits]
    assert summarise_splits(run)["f2"].tolist() == pytest.approx(by_split)
    summary = summarise(run).iloc[0]
    assert list(summary.index[-4:]) == ["recall", "f2", "roc_auc_score", "expected_cost"]
    assert summary["f2"] == pytest.approx(np.mean(by_split))
    assert summary["roc_auc_score"] == pytest.approx(summary["roc_auc"])
    assert summary["expected_cost"] == pytest.approx(summary["loss"] / 290)


def test_a_function_that_fails_on_some_answers_leaves_only_those_empty(caplog):
    rows, chance = payments()
    cells = [("a", "p", [scored(rows, chance)]), ("a", "vote", [scored(rows, chance - 1, False)])]
    brier = {"function": "sklearn.metrics.brier_score_loss", "of": "scores"}
    with caplog.at_level(logging.WARNING):
        summary = summarise(compared(run_of(cells, "fraud"), metrics=[brier]))
    np.testing.assert_allclose(summary["brier_score_loss"], summary["brier"])
    assert "brier_score_loss failed on vote's answers" in caplog.text


def test_adding_a_metric_reruns_nothing_and_a_later_report_imports_nothing(tmp_path):
    toy.run(tmp_path)
    (tmp_path / "own_metric.py").write_text("def alarms(y, flags):\n    return flags.sum()\n")
    outcome = toy.run(tmp_path, metrics=["g_mean", "own_metric.alarms"], rank_by="alarms")
    assert outcome.ran == 0
    (tmp_path / "own_metric.py").unlink()
    del sys.modules["own_metric"]
    assert CliRunner().invoke(cli.main, ["report", str(tmp_path / "out")]).exit_code == 0
    summary = pd.read_csv(tmp_path / "out" / "summary.csv")
    np.testing.assert_allclose(summary["alarms"], summary["flagged"] * 120 / 3)
    assert (tmp_path / "out" / "spread" / "g_mean.tex").is_file()


def test_the_resolved_config_keeps_the_keys(tmp_path):
    keys = {"metrics": ["f1", MCC], "rank_by": "g_mean", "baseline": "toy"}
    resolved = config.load(toy.write_config(tmp_path, **keys)).resolved(tmp_path)
    assert resolved["metrics"][::2] == ["f1", "g_mean"]
    assert config.load(toy.write_config(tmp_path, **resolved)).resolved(tmp_path) == resolved


@pytest.mark.parametrize("version", [1, 2])
def test_released_folders_gain_the_metrics_that_they_can(version, tmp_path):
    samples = Path(__file__).parents[1] / "compat"
    stores = [s for s in sorted(samples.rglob("adacost-store")) if f"format-{version}" in str(s)]
    source = next(s.parent for s in stores if open_run(s.parent).cost_model != "squared-error")
    folder = shutil.copytree(source, tmp_path / "old")
    words = ["report", str(folder), "--metric", "expected_cost", "--rank-by", "f1"]
    done = CliRunner().invoke(cli.main, words, catch_exceptions=False)
    summary = pd.read_csv(folder / "summary.csv")
    assert summary["expected_cost"].notna().all()
    if version == 1:
        assert summary["f1"].isna().all()
        assert "The loss ranks the algorithms" in " ".join(done.output.split())
    else:
        splits = pd.read_csv(folder / "splits.csv").query("recall > 0")
        assert len(splits)
        f1 = 2 / (1 / splits["precision"] + 1 / splits["recall"])
        np.testing.assert_allclose(splits["f1"], f1, rtol=1e-3)


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"metrics": ["gmean"]}, "Did you mean 'g_mean'"),
        ({"rank_by": "acuracy"}, "There is no metric 'acuracy'"),
        ({"rank_by": ["f1", "g_mean"]}, "A metric is a name"),
        ({"metrics": ["f1", "f1"]}, "is called 'f1' too"),
        ({"metrics": [{"funtion": "a.b"}]}, "has the key 'function'"),
        ({"metrics": ["sklearn.metrics.f1_scor"]}, "Did you mean 'f1_score'"),
        ({"metrics": ["nosuch.score"]}, "cannot be imported"),
        ({"metrics": [{"function": "score"}]}, "MODULE.FUNCTION"),
        ({"metrics": [MCC | {"of": "flag"}]}, "Did you mean 'flags'"),
        ({"metrics": [MCC | {"off": "flags"}]}, "The key 'off' is not known"),
        ({"metrics": [MCC | {"of": "scores"}]}, "fails on a trial with labels and scores"),
        ({"metrics": ["sklearn.metrics.confusion_matrix"]}, "give one number"),
        ({"metrics": [MCC | {"label": "loss"}]}, "already has a column 'loss'"),
        ({"metrics": [MCC | {"label": "a/b"}]}, "cannot be called 'a/b'"),
        (
            {"metrics": ["numpy.dot"], "datasets": [toy.CARDS | {"weight": "risk"}]},
            "sample_weight",
        ),
        ({"baseline": "toys"}, "Did you mean 'toy'"),
        (
            {"metrics": "f1", "cost": {"model": "squared-error"}, "algorithms": ["cwb"]},
            "f1 needs flags",
        ),
    ],
)
def test_a_wrong_key_is_refused_with_its_line(keys, said, tmp_path):
    with pytest.raises(InputError, match=rf"toy.yaml, line \d+: .*{said}"):
        config.load(toy.write_config(tmp_path, **keys))


def test_rank_by_picks_the_winner_and_its_test():
    parts = [payments(300, seed) for seed in range(3)]
    cells = [
        ("a", "frugal", [scored(rows, chance) for rows, chance in parts]),
        ("a", "eager", [scored(rows, chance - 0.02, False) for rows, chance in parts]),
    ]
    plain = run_of(cells, "fraud")
    run = compared(plain, rank_by={"function": "sklearn.metrics.recall_score"})
    assert told(plain).startswith("frugal lost least")
    assert told(run).startswith("eager had the best recall_score")
    assert "frugal lost least." in told(run)
    recalls = summarise_splits(run).pivot(index="split", columns="algorithm", values="recall")
    expected = corrected_t_test(recalls["frugal"] - recalls["eager"], 300 / 900)
    (row,) = Findings(run).differences().itertuples()
    assert (row.difference, row.p) == pytest.approx((expected.mean, expected.p))
    assert (row.splits_lost, row.metric) == (3, "recall_score")
    (board,) = leaderboards(Findings(run))
    assert (board.header[1], board.rows[0][0]) == ("recall_score", "eager")


def test_an_algorithm_without_the_metric_comes_last():
    rows, chance = payments()
    fits = {"vote": scored(rows, chance - 0.3, False), "p": scored(rows, chance)}
    cells = [(name, label, [fit] * 2) for name in "ab" for label, fit in fits.items()]
    findings = Findings(compared(run_of(cells, "fraud"), rank_by="log_loss"))
    assert list(findings.cells[0].standings.index) == ["p", "vote"]
    assert findings.wins().loc[0, ["wins", "ties", "losses"]].sum() == 0


LOSSES = {"today": [50, 70, 60], "auto": [10, 31, 20], "other": [80, 70, 93], "near": [11, 30, 22]}
CARDS = [("cards", label, [result(x, 60) for x in excess]) for label, excess in LOSSES.items()]


def test_savings_are_against_the_baseline_and_nothing_else():
    run = run_of(CARDS, "fraud", config={"baseline": "today"})
    summary = summarise(run).set_index("algorithm")
    assert summary.columns[-1] == "savings_baseline"
    expected = [0, 119 / 210, -63 / 210, 117 / 210]
    assert summary["savings_baseline"].tolist() == pytest.approx(expected)
    assert summary.at["auto", "savings"] == pytest.approx(1 - 91 / 330)
    assert summarise_splits(run)["savings_baseline"][3] == pytest.approx(1 - 20 / 60)
    assert "That saves 119, or 56.7%, against today, which loses 210." in told(run)
    assert "The lead over today is more than noise" in told(run)
    assert "flagging" not in report.terminal(run, bold=False)
    (board,) = leaderboards(Findings(run))
    assert [row[2] for row in board.rows] == ["+119", "+117", "baseline", "-63"]
    assert "savings_baseline" not in summarise(run_of(CARDS, "fraud"))


def test_the_baseline_is_the_control_in_holms_correction():
    table = Findings(run_of(CARDS, "fraud", config={"baseline": "today"})).differences()
    assert table["against"].tolist() == ["today"] * 3
    np.testing.assert_allclose(table["p_holm"], holm(table["p"]))
    assert table["p_holm"].min() == pytest.approx(3 * table["p"].min())


def test_a_baseline_that_wins_or_failed_is_said_to():
    assert "Nothing beat the baseline" in told(run_of(CARDS, "fraud", config={"baseline": "auto"}))
    text = told(run_of(CARDS, "fraud", config={"baseline": "gone"}))
    assert "against flagging none" in text
    assert "The baseline, gone, has no result here." in text


def test_one_splits_interval_against_a_baseline_is_that_of_resampled_rows():
    rows, chance = payments(3000)
    fits = {"x": scored(rows, chance), "rule": scored(rows, chance - 0.4, False)}
    cells = [("a", label, [fit]) for label, fit in fits.items()]
    run = run_of(cells, "fraud", [info("a", split_kind="holdout")], config={"baseline": "rule"})
    interval = savings_interval(Findings(run).cells[0], "x", run)
    amount = rows.X["amount"].to_numpy()
    x, rule = (np.where(fit.answers.flags, 10, amount * rows.y) for fit in fits.values())
    draws = np.random.default_rng(0).integers(3000, size=(500, 3000))
    ends = np.quantile(1 - x[draws].sum(axis=1) / rule[draws].sum(axis=1), [0.025, 0.975])
    assert (interval.low, interval.high) == pytest.approx(ends, abs=0.02)


def test_wilcoxons_test_counts_each_data_set_once():
    losses = {"x": 10, "y": 20, "z": 30}
    cells = [
        (name, label, [result(loss * (n + 1) / 6, ratio)])
        for n, name in enumerate("abcdef")
        for ratio in (2, 3)
        for label, loss in losses.items()
    ]
    wins = Findings(run_of(cells)).wins()
    assert wins["wilcoxon_p"].tolist() == [2 / 64] * 3
    assert wins["wilcoxon_p_holm"].tolist() == [6 / 64] * 3
    assert Findings(random_run(datasets=["a"])).wins()["wilcoxon_p"].isna().all()
