"""A class of the user's own as an algorithm, and `grid` and `tune`."""

import numpy as np
import pandas as pd
import pytest
import yaml
from algorithms import spies
from algorithms.conftest import AMOUNT, CARDS, FILE, FRAUD, spy

from adacost_bench import InputError, config, runner
from adacost_bench.report.summary import summarise, summarise_splits
from adacost_bench.runner import code_digest
from adacost_bench.runner.manifest import manifest_of
from adacost_bench.runner.plan import Plan, make_plan


@pytest.mark.parametrize(
    "entry",
    [spy("Ours"), spy("LikeEmpulse"), spy("OwnNames", fit_costs={"fn": "miss", "fp": "alarm"})],
)
def test_each_row_comes_with_its_own_costs(run, entry):
    assert run(entry).cost_blind == []
    assert len(spies.FITS) == 3
    for fit in spies.FITS:
        assert fit["y"].tolist() == FRAUD[fit["rows"]].tolist()
        assert fit["fn"].tolist() == (2 * AMOUNT[fit["rows"]]).tolist()
        assert fit["fp"].tolist() == [7] * 80


@pytest.mark.parametrize(("name", "argument"), [("Weighted", "sample_weight"), ("Factors", "cost")])
@pytest.mark.parametrize("weighted", [False, True])
def test_a_weight_is_the_cost_factor_of_all_that_a_row_stands_for(run, name, argument, weighted):
    run(
        spy(name),
        datasets=FILE | ({"weight": "stands_for", "drop": "customer"} if weighted else {}),
    )
    factors = np.where(FRAUD, 2 * AMOUNT - 1, 7) * (CARDS.stands_for.to_numpy() if weighted else 1)
    for fit in spies.FITS:
        assert fit[argument].tolist() == factors[fit["rows"]].tolist()


def test_one_that_takes_no_costs_is_reported_and_not_resampled(run, caplog):
    finished = run(spy("Blind"), "flag-none")
    assert finished.cost_blind == ["Blind"]
    assert "Blind is cost-blind" in caplog.text
    assert all(len(set(fit["rows"])) == 80 for fit in spies.FITS)
    assert summarise(finished).flagged[0] == pytest.approx((CARDS.risk > 0).mean())


def test_the_least_cost_decision_counts_the_costs_once(run):
    finished = run(spy("Weighted", decide="min-risk"))
    p = np.where(CARDS.risk > 0, 0.9, 0.3)
    assert summarise(finished).flagged[0] == pytest.approx(
        (p * (2 * AMOUNT - 1) > (1 - p) * 7).mean()
    )
    assert [fit["sample_weight"] for fit in spies.FITS] == [None] * 3
    assert finished.cost_blind == []


def test_a_plain_class_whose_predict_takes_costs(run):
    assert summarise(run(spy("Plain"))).flagged[0] == pytest.approx((AMOUNT > 50).mean())


def test_its_package_is_among_the_versions(experiment, tmp_path, monkeypatch):
    monkeypatch.setattr(code_digest, "_providers", lambda: {"algorithms": ["pytest"]})
    manifest = manifest_of(experiment(spy("Blind")), Plan(), tmp_path)
    assert manifest.versions["pytest"] == pytest.__version__


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        (spy("Blind", cat=1), "line .*no option 'cat'. Did you mean 'cut'"),
        (spy("Blnd"), "Did you mean 'Blind'"),
        (spy("OwnNames", fit_costs={"fn": "mis"}), "Did you mean 'miss'"),
        (spy("OwnNames", fit_costs={"miss": "fn"}), "key 'miss' is not known.*'fn', 'fp'"),
        (spy("NeedsMiss"), "Nothing is given for 'miss'.*fit_costs"),
        (spy("Plain", decide="min-risk"), "no predict_proba"),
        ("algorithms.spies.Blind", "write {class: MODULE.CLASS}"),
        ({"name": "adacost", "grid": {"round": [1, 2]}}, "Did you mean 'rounds'"),
        ({"name": "adacost", "grid": {"rounds": [1, 1]}}, "lists a value twice"),
        ({"name": "adacost", "rounds": 3, "tune": {"rounds": [1, 2]}}, "set both"),
        ({"name": "adacost", "tune": [1, 2]}, "must list values"),
        ({"name": "min-risk", "tune": {"learner.max_dept": [3]}}, "Did you mean 'max_depth'"),
        (spy("Blind", grid={key: list(range(40)) for key in "ab"}), "1,600 combinations"),
    ],
)
def test_a_wrong_entry_is_refused_with_the_likely_fix(experiment, entry, said):
    with pytest.raises(InputError, match=said):
        experiment(entry)


@pytest.mark.parametrize(
    "entry",
    [
        {"class": "sklearn.tree.DecisionTreeClassifier", "max_depth": -3},
        {"name": "min-risk", "tune": {"learner.max_depth": [3, "deep"]}},
    ],
)
def test_a_dry_run_catches_a_wrong_value(experiment, entry, tmp_path):
    with pytest.raises(InputError, match=r"failed in a trial.*max_depth"):
        runner.dry_run(experiment(entry), tmp_path / "out")


@pytest.mark.parametrize(
    ("method", "answer", "said"),
    [
        ("predict", 0.3, "predict gave 0.3. It must give 1 for a positive"),
        ("predict", "yes", "predict gave 'yes'"),
        ("predict", [0, 1], "one value for each row"),
        ("predict_proba", 0.3, "a column for each class"),
        ("predict_proba", [70, 30], "predict_proba gave 70. It must give numbers from 0 to 1"),
        ("predict_proba", [np.nan, np.nan], "predict_proba gave nan"),
    ],
)
def test_an_answer_of_the_wrong_kind_is_named(experiment, method, answer, said, tmp_path):
    with pytest.raises(InputError, match=said):
        runner.dry_run(experiment(spy("Answers", method=method, answer=answer)), tmp_path / "out")


def test_classes_of_plus_and_minus_one_give_the_same_probabilities(run):
    summary = summarise(
        run(spy("Blind", decide="min-risk"), spy("PlusAndMinus", decide="min-risk"))
    )
    assert summary[["loss", "brier"]].nunique().tolist() == [1, 1]


def test_a_fit_that_requires_groups_gets_none_where_there_are_none(run):
    run(spy("NeedsGroups"))
    assert [fit["groups"] for fit in spies.FITS] == [None] * 3


def test_a_grid_is_an_entry_for_each_combination(experiment):
    grid = {"learner.max_depth": [3, 6], "cv": 2}
    entries = experiment({"name": "min-risk", "grid": grid}, "min-risk").algorithms
    assert [it.label for it in entries] == [
        "min-risk-cv=2-learner.max_depth=3",
        "min-risk-cv=2-learner.max_depth=6",
        "min-risk",
    ]
    assert entries[1].algorithm.estimator(1, 0).estimator.max_depth == 6


def test_tuning_chooses_by_money(run):
    entry = spy("Blind", tune={"cut": [9, -9]})
    finished = run(entry, cost={"model": "ratio", "ratio": [0.1, 10]})
    choices = summarise_splits(finished).groupby("setting").choice.agg(set)
    assert choices.to_dict() == {0.1: {"cut=9"}, 10: {"cut=-9"}}


@pytest.mark.parametrize("keys", [{}, {"group": "customer"}])
def test_a_tuned_entry_never_sees_a_test_row_or_splits_a_group(experiment, run, keys):
    source = {"file": "cards.csv", "target": "fraud", "amount": "amount", "drop": "day"}
    given = {"datasets": source | keys, "split": {"kind": "holdout", "repeats": 1}}
    entry = spy("Blind", tune={"cut": [0, 1]})
    (split,) = make_plan(experiment(entry, **given)).data["cards"].splitting.splits
    run(entry, **given)
    *inner, refit = (set(fit["rows"]) for fit in spies.FITS)
    assert refit == set(split.train)
    assert len(inner) == 6
    for rows in inner:
        assert rows < refit
        if keys:
            assert not {row // 4 for row in rows} & {row // 4 for row in refit - rows}


def test_tuning_with_dates_fits_on_earlier_rows(run, tmp_path):
    daily = CARDS.assign(day=pd.date_range("2024-01-01", periods=120))
    daily.to_csv(tmp_path / "cards.csv", index=False)
    run(spy("Blind", tune={"cut": [0, 1]}), split={"kind": "rolling", "test": "20d", "folds": 1})
    assert len(spies.FITS) > 2
    for fit in spies.FITS:
        assert sorted(fit["rows"]) == list(range(len(fit["rows"])))


def test_tuned_rounds_from_one_fit_are_those_from_a_fit_each(run):
    booster = {"name": "adaboost", "learner": "stump"}
    at_once = booster | {"label": "a", "tune": {"rounds": [1, 3, 8]}}
    one_by_one = booster | {"label": "b", "tune": {"rounds": [1, 3, 8], "start": "costs"}}
    fits = summarise_splits(run(at_once, one_by_one)).groupby("algorithm")[["rounds", "loss"]]
    assert fits.get_group("a").to_numpy().tolist() == fits.get_group("b").to_numpy().tolist()


def test_the_resolved_config_gives_the_same_jobs(experiment, tmp_path):
    first = experiment(
        spy("OwnNames", fit_costs={"fn": "miss"}, grid={"cut": [0, 1]}),
        {"name": "min-risk", "tune": {"learner.max_depth": [3, 6]}},
        datasets=[FILE | {"cost": {"model": "ratio", "ratio": "balanced"}}, FILE | {"name": "b"}],
        budget={"flags": 2, "per": "day"},
    )
    (tmp_path / "again.yaml").write_text(yaml.safe_dump(first.resolved(tmp_path)))
    plans = map(make_plan, [first, config.load(tmp_path / "again.yaml")])
    ours, again = ([(job.label, job.key) for job in plan.jobs] for plan in plans)
    assert ours == again
