"""The imports, arguments, commands, flags, keys and columns that the released manual names.

Add to these lists with each release, and never take anything out.
"""

import inspect
import shutil
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from adacost_bench import Costs, check, cli, config, report, runner, store
from adacost_bench.datasets.builtin import BUILTIN
from adacost_bench.report.summary import summarise

BOOSTER = "estimator n_estimators alpha negative_alpha start"
COMPONENTWISE = (
    "n_estimators learning_rate numeric categorical intercept ridge df knots max_levels step"
    " stopping cv validation_fraction random_state"
)
# Each name, and the arguments that it starts with.
CALLABLES = {
    ":AdaBoostClassifier": f"{BOOSTER} random_state",
    ":AdaCostClassifier": f"{BOOSTER} beta random_state",
    ":AdaCostClassifier.fit": "self X y cost",
    ":AdaCostMHClassifier": f"{BOOSTER} beta random_state",
    ":AdaCostMRClassifier": f"{BOOSTER} beta random_state",
    ":AdaCostMRClassifier.fit": "self X y cost",
    ":AutoClassifier": "n_estimators pos_label random_state",
    ":AutoClassifier.fit": "self X y costs dates",
    ":AutoClassifier.predict": "self X costs",
    ":BoostingClassifier": f"update {BOOSTER} random_state",
    ":ComponentwiseClassifier": COMPONENTWISE,
    ":ComponentwiseRegressor": COMPONENTWISE,
    ":ComponentwiseRegressor.coefficients": "self iteration",
    ":ComponentwiseRegressor.effects": "self X iteration",
    ":ComponentwiseRegressor.global_intercept": "self iteration",
    ":Costs": "fn fp tp tn",
    ":InputError": "problem fix where",
    ":MinimumRiskBoostingClassifier": f"update {BOOSTER} pos_label random_state",
    ":MinimumRiskClassifier": "estimator cv pos_label random_state",
    ":MinimumRiskClassifier.predict": "self X costs",
    ":RipperClassifier": "optimisations random_state",
    ":RipperClassifier.fit": "self X y sample_weight",
    ":WittgensteinClassifier": "bins random_state",
    ".check:compare": "run summary_file tolerance",
    ".config:load": "config",
    ".explain.componentwise:describe": "model",
    ".explain.componentwise:figures": "model",
    ".learners.boosting:AdaUBoost": "v",
    ".learners.boosting:AdaBoost.exponent": "self margin examples",
    ".learners.boosting:AdaBoost.scaled": "self D examples",
    ".learners.boosting:AdaBoost.alpha": "self rule D margin examples",
    ".learners.boosting:AdaBoost.reweighted": "self D alpha margin examples",
    ".learners.boosting:AdaBoost.check": "self examples rule",
    **{
        f".learners.boosting:{update}": ""
        for update in [
            *("AdaCost", "AdaCostOutside", "TingZhengWeights", "CSB2"),
            *("AdaC1", "AdaC2", "AdaC3", "Bagging"),
        ]
    },
    ".learners.wittgenstein:WittgensteinClassifier": "bins random_state",
    ".model_file:load": "path trust",
    ".report:write": "run folder",
    ".report.statistics:corrected_t_test": "differences test_to_train",
    ".report.statistics:holm": "p_values",
    ".report.statistics:rank": "losses",
    ".report.statistics:win_tie_loss": "differences",
    ".report.summary:summarise": "run",
    ".report.summary:summarise_rounds": "run",
    ".report.summary:summarise_splits": "run",
    ".report.table:Table": "title header groups notes left bold_means",
    **{f".report.table:to_{it}": "table" for it in ("terminal", "markdown", "latex", "html")},
    ".runner:run": "experiment out jobs fresh scheduler report progress",
    ".store:open_run": "path",
}
READING = "--encoding --separator --decimal --sheet --header-line --totals-row --missing"
COMMANDS = {
    "run": "--out --jobs --dry-run --fresh --scheduler",
    "report": "",
    "check": "--against --tolerance",
    "reproduce": "--out --jobs",
    "init": f"--target --out --positive --date-format --categorical --drop {READING}",
    "list": "",
    "train": "--algorithm --out --dataset --setting",
    "predict": f"--out --reasons --trust {READING}",
    "explain": "--out --trust",
    "example": "",
}
SCORES = "pct_loss loss savings flagged error_rate"
COLUMNS = {
    "summary.csv": f"dataset setting algorithm {SCORES} loss_flag_none loss_flag_all synthetic",
    "rounds.csv": f"dataset setting algorithm round {SCORES} training_cost bound synthetic",
    "splits.csv": f"dataset setting algorithm split {SCORES} excess reference_excess"
    " loss_flag_none loss_flag_all train_rows test_rows rounds skipped_rounds cpu_seconds choice"
    " synthetic",
    "statistics.csv": "dataset setting algorithm against difference low high t p p_holm p_plain"
    " splits_won splits_tied splits_lost synthetic",
    "wins.csv": "algorithm against wins ties losses significant_wins significant_losses synthetic",
    "ranks.csv": "algorithm mean_rank datasets friedman_chi_square friedman_p critical_difference"
    " synthetic",
}
EVERY_KEY = """
name: keys
seed: 1
rounds: 3
datasets:
  - {name: wpbc, drop: Time, label: w}
  - {name: boolean, variables: 6, positive_counts: [2]}
  - {name: synthetic-fraud, rows: 50, months: 3, fraud_rate: 0.3, seed: 2}
  - {file: a.csv, name: a, target: y, positive: 1, amount: m, date: d, drop: i, test_file: b.csv,
     categorical: c, numeric: n, keep_case: c, encoding: cp1252, separator: ";", decimal: ",",
     date_format: unix, sheet: 2, header_line: 3, totals_row: true, missing: [x]}
cost: {model: matrix, fn: m, fp: 2, tp: 1, tn: 0}
split: {kind: month-pairs, gap: 1}
algorithms:
  - {name: adauboost, learner: stump, rounds: 2, alpha: search, negative_alpha: reverse,
     start: uniform, v: 0.5}
  - {name: min-risk, cv: 3, learner: {class: sklearn.naive_bayes.GaussianNB, var_smoothing: 0.1}}
  - {name: cwb, n_estimators: 9, learning_rate: 0.1, numeric: spline, categorical: binary,
     intercept: separate, ridge: 1, df: 3, knots: uniform, max_levels: 9, step: gradient,
     stopping: cv, cv: 2, validation_fraction: 0.3}
"""
NAMES = (
    "hypothyroid boolean dis crx breast-cancer wpbc synthetic-fraud life-expectancy cripper"
    " adaboost adacost adacost-outside adauboost ting-zheng-vote ting-zheng-weights csb2 adac1"
    " adac2 adac3 bagging cwb min-risk auto flag-none flag-all audit audit-fraud audit-seeds"
    " check-boolean check-dis check-fraud check-uci demo fraud rivals table2"
)
HERE = Path(__file__).parent


@pytest.mark.parametrize("name", CALLABLES)
def test_imports_and_their_arguments(name):
    released = CALLABLES[name].split()
    parameters = inspect.signature(resolve_name(f"adacost_bench{name}")).parameters
    assert list(parameters)[: len(released)] == released


def test_the_methods_of_costs_keep_their_arguments():
    costs, positive = Costs(fn=[9, 1, 9], fp=2, tp=3), np.array([True, True, False])
    assert costs.losses(positive=positive, flagged=~positive).tolist() == [9, 1, 2]
    assert costs.factors(positive=positive).tolist() == [6, -2, 2]
    assert costs.training_factors(positive=positive).tolist() == [6, 0, 2]
    assert costs.allow(flagged=positive).tolist() == [True, False, False]
    assert costs.cheaper_to_flag(probability=np.array([0.5, 0.5, 0.1])).tolist() == [1, 0, 0]
    assert replace(costs, fp=5).factors(positive).tolist() == [6, -2, 5]


@pytest.mark.parametrize("name", COMMANDS)
def test_commands_and_their_flags(name):
    flags = {flag for option in cli.main.commands[name].params for flag in option.opts}
    assert flags >= set(COMMANDS[name].split())


def test_names_of_data_sets_algorithms_and_configs():
    listed = CliRunner().invoke(cli.main, ["list"]).stdout.splitlines()
    assert {line.split()[0] for line in listed if line} >= set(NAMES.split())


def test_config_keys(tmp_path):
    (tmp_path / "keys.yaml").write_text(EVERY_KEY)
    experiment = config.load(tmp_path / "keys.yaml")
    assert [it.label for it in experiment.datasets] == ["w", "boolean", "synthetic-fraud", "a"]
    assert [it.label for it in experiment.algorithms] == ["adauboost", "min-risk", "cwb"]


def test_a_built_in_set_from_python():
    wpbc = BUILTIN["wpbc"](drop="Time").load()
    assert (wpbc.X.shape, wpbc.y.sum()) == ((198, 32), 47)


def test_a_run_from_python_and_its_columns(tmp_path):
    part = config.load("table2").only(["crx", "wpbc"], ["cripper", "adacost"])
    outcome = runner.run(replace(part, seed=1, rounds=2), tmp_path, jobs=1)
    assert (outcome.complete, outcome.failures, outcome.unavailable) == (True, {}, [])
    assert check.compare(store.open_run(str(tmp_path)), tmp_path / "summary.csv").passed
    for file, columns in COLUMNS.items():
        assert list(pd.read_csv(tmp_path / file))[: len(columns.split())] == columns.split()


@pytest.mark.parametrize("sample", sorted(HERE.glob("folder-format-*")), ids=lambda it: it.name)
def test_a_stored_folder_opens_whole(sample, tmp_path):
    run = store.open_run(shutil.copytree(sample, tmp_path / "sample"))
    expected = pd.read_csv(sample / "summary.csv")
    pd.testing.assert_frame_equal(summarise(run)[list(expected)], expected, check_dtype=False)
    assert tmp_path / "again" / "report.html" in report.write(run, tmp_path / "again")
