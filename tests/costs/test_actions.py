"""The cost model `actions`, from the config to the answers."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from adacost_bench import config, load_model
from adacost_bench.base.errors import InputError
from adacost_bench.costs import CostTable, LabelledRows
from adacost_bench.costs.checks import never_cheapest
from adacost_bench.costs.random_matrix import RandomMatrixSettings
from adacost_bench.runner.data import prepare
from adacost_bench.store.table import open_run

FOUR_ACTIONS = """
  pass: {positive: amount, negative: 0},
  step_up: {positive: 0.5 + 0.3 * amount, negative: 0.5 + 0.02 * amount},
  review: 5,
  block: {positive: 0, negative: 10 + 0.3 * amount}"""
LOGISTIC = "{name: min-risk, learner: logistic, cv: 2}"
BY_LABEL = "approve: {paid: 0, late: 0.1 * amount, other: 0.75 * amount}, refuse: 0.05 * amount"


@pytest.fixture
def payments(tmp_path):
    """Synthetic: the chance of fraud, and so of a default, rises with `risk`."""
    random, rows = np.random.default_rng(0), 600
    table = pd.DataFrame(
        {
            "time": pd.date_range("2025-03-01", periods=rows, freq="30min"),
            "risk": random.normal(size=rows).round(3),
            "amount": random.lognormal(3.5, 1, rows).round(2),
        }
    )
    table["fraud"] = (random.logistic(size=rows) < 2 * table.risk - 2).astype(int)
    table["status"] = np.where(table.fraud, "default", random.choice(["paid", "late"], rows))
    table.to_csv(tmp_path / "payments.csv", index=False)
    return table


@pytest.fixture
def write(payments, tmp_path):
    def config_of(cost, algorithms=LOGISTIC, more="", keys="target: fraud, drop: status", name="c"):
        (tmp_path / f"{name}.yaml").write_text(
            f"datasets: [{{file: payments.csv, amount: amount, date: time, {keys}}}]\n"
            f"cost: {cost}\nalgorithms: [{algorithms}]\nrounds: 3\nsplit: {{folds: 2}}\n{more}\n"
        )
        return tmp_path / f"{name}.yaml"

    return config_of


def actions(listed, more=""):
    return f"{{model: actions, {more} actions: {{{listed}}}}}"


def many(write, cost, **keys):
    return write(cost, keys="target: status, drop: fraud", **keys)


def cost_model_of(path):
    experiment = config.load(path)
    return prepare(experiment, experiment.datasets[0]).cost_models[0]


def four_costs(chance, amount):
    """Worked out here from the config's own words."""
    return pd.DataFrame(
        {
            "pass": chance * amount,
            "step_up": 0.5 + (0.3 * chance + 0.02 * (1 - chance)) * amount,
            "review": 5.0,
            "block": (1 - chance) * (10 + 0.3 * amount),
        }
    )


@pytest.mark.parametrize("budget", ["", "budget: {flags: 3, per: day}"])
def test_two_actions_give_exactly_the_results_of_the_equal_matrix(write, command, tmp_path, budget):
    algorithms = f"flag-all, {{name: adacost, learner: stump}}, {LOGISTIC}"
    two = actions("check: {positive: 1, negative: 8}, pass: {positive: amount, negative: 0}")
    write("{model: matrix, fn: amount, fp: 8, tp: 1}", algorithms, budget, name="matrix")
    write(two, algorithms, budget, name="two")
    for name in "matrix", "two":
        command(f"run {name}.yaml --out {name} --jobs 1")
    of_matrix, of_two = (open_run(tmp_path / name).table for name in ("matrix", "two"))
    pd.testing.assert_frame_equal(
        *(table.drop(columns="cpu_seconds") for table in (of_matrix, of_two)), check_exact=True
    )


def test_a_run_counts_the_money_of_the_actions_of_least_expected_cost(write, payments, command):
    command(f"run {write(actions(FOUR_ACTIONS))} --out out --jobs 1")
    command("predictions out --out rows.csv")
    rows = pd.read_csv("rows.csv").join(payments.amount, on="row")
    assert list(rows.columns[5:9]) == ["target", "score", "flag", "action"]
    assert rows.action.nunique() == 4
    assert (rows.action == four_costs(rows.score, rows.amount).idxmin(axis=1)).all()
    assert (rows.flag == (rows.action != "pass")).all()
    realised = four_costs(rows.target, rows.amount)
    lost = sum(realised[action][rows.action == action].sum() for action in realised)
    run = open_run("out")
    assert run.table.loss.sum() == pytest.approx(lost)
    assert run.table.excess.sum() == pytest.approx(lost - realised.min(axis=1).sum())
    splits = [answers for _, answers in run.answers(("payments", None, "min-risk"))]
    names = list(run.datasets["payments"].actions)
    counts = pd.crosstab(rows.target, rows.action)[names]
    assert (sum(answers.rows_by_outcome for answers in splits) == counts).all(axis=None)
    assert sum(answers.constant_losses for answers in splits) == pytest.approx(
        realised[names].sum()
    )


def test_a_saved_model_keeps_its_actions_and_their_budgets(write, payments, command):
    budgets = "[{action: review, flags: 2, per: day}, {action: block, flags: 1, per: week}]"
    command(f"train {write(actions(FOUR_ACTIONS), more=f'budget: {budgets}')} --out model.json")
    answers = load_model("model.json").predict(payments, saving=True)
    assert list(answers) == ["score", "flag", "action", "expected_saving"]
    assert (answers.action == "review").groupby(payments.time.dt.date).sum().max() == 2
    assert (answers.action == "block").groupby(payments.time.dt.to_period("W")).sum().max() == 1
    expected = four_costs(answers.score, payments.amount)
    stepped = answers.action == "step_up"
    saved = (expected["pass"] - expected.step_up)[stepped]
    assert answers.expected_saving[stepped].tolist() == pytest.approx(saved.tolist())


def test_without_a_default_there_is_no_flag(write, payments, command):
    lending = actions("accept: {positive: amount, negative: 0}, abandon: 5")
    command(f"train {write(lending)} --out model.json")
    answers = load_model("model.json").predict(payments)
    assert list(answers) == ["score", "action"]
    assert ((answers.action == "abandon") == (answers.score * payments.amount > 5)).all()


def test_the_order_of_the_actions_means_nothing(write):
    backwards = ",\n".join(reversed(FOUR_ACTIONS.split(",\n")))
    assert cost_model_of(write(actions(backwards))) == cost_model_of(write(actions(FOUR_ACTIONS)))


def test_labels_have_their_own_costs_and_other_stands_for_the_rest(write):
    costs = cost_model_of(many(write, actions(BY_LABEL))).costs({"amount": np.array([100.0])})
    assert (costs.classes, costs.actions) == (("default", "late", "paid"), ("approve", "refuse"))
    assert costs.values.tolist() == [[[75, 5], [10, 5], [0, 5]]]


@pytest.mark.parametrize(
    "text",
    [
        "action,paid,late,default\napprove,0,0.1 * amount,1500.5\nrefuse,2.5,2.5,2.5\n",
        '\ufeffLate;Action;other;PAID\r\n2,5;refuse;2,5;2,5\r\n0.1 * amount;approve;"1.500,50";0',
        "action,paid,late,other\napprove,0,0.1 * amount,1500.5\nrefuse,,,2.5\n\n",
    ],
)
def test_a_file_of_costs_is_matched_by_its_names(write, tmp_path, text):
    (tmp_path / "costs.csv").write_bytes(text.encode())
    model = cost_model_of(many(write, "{model: actions, actions: costs.csv}"))
    values = model.costs({"amount": np.array([100.0])}).values
    assert values.tolist() == [[[1500.5, 2.5], [10, 2.5], [0, 2.5]]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("class,approve,refuse\npaid,0,1\nlate,2,1\ndefault,9,1\n", "a column named 'action'"),
        ("action,approve,refuse\npaid,0,1\nlate,2,1\n", "'approve', and no row has that label"),
        ("action,paid,other\na,0,1\na,1,0\n", "costs.csv, line 3: The action 'a' is repeated"),
        ("action,paid,late,default\na,0,,1\nb,1,1,0\n", "'a' has no cost for the class 'late'"),
        ("action,paid,other\n", "2 to 50 actions, and this has 0"),
        ("action,paid,other\nrévision,0,1\nb,1,0\n", "not utf-8 text. Save it as CSV UTF-8"),
        ("action,paid,other\na,0,1\nb,1,0\nTotal,1,1\n", "totals row. Save it"),
    ],
)
def test_a_faulty_file_of_costs_is_refused(write, tmp_path, text, message):
    (tmp_path / "costs.csv").write_text(text, encoding="cp1252")
    with pytest.raises(InputError, match=message):
        cost_model_of(many(write, "{model: actions, actions: costs.csv}"))


@pytest.mark.parametrize(
    ("cost", "more", "message"),
    [
        (actions("pass: {positive: 9}, stop: 1"), "", "'pass' has no cost for the class 'negat"),
        (actions("pass: {positive: amont, other: 0}, stop: 1"), "", "'amont'.*'amount'"),
        (actions("pass: 0"), "", "2 to 50 actions"),
        (actions(FOUR_ACTIONS, "default: allow,"), "", "'allow', and there is no such action"),
        (actions(FOUR_ACTIONS), "budget: {flags: 2, per: day}", "which action it limits"),
        (actions(FOUR_ACTIONS), "budget: {action: reveiw, share: 0.1}", "'reveiw'.*'review'"),
        (actions(FOUR_ACTIONS), "budget: {action: pass, share: 0.1}", "'pass' is the default"),
        (actions(FOUR_ACTIONS), "budget: [{share: 0.1}, {share: 0.2}]", "an action of its own"),
        (actions(FOUR_ACTIONS), "budget: {action: block, share: 0.1, live: true}", "how many rows"),
    ],
)
def test_faulty_actions_and_budgets_are_named(write, cost, more, message):
    with pytest.raises(InputError, match=message):
        cost_model_of(write(cost, more=more))


def test_faulty_labels_are_named(write):
    with pytest.raises(InputError, match=r"'payed', and no row has that label.*'paid'"):
        cost_model_of(many(write, actions("approve: {payed: 0, other: 9}, refuse: 1")))
    with pytest.raises(InputError, match="no cost for the class 'default'"):
        cost_model_of(many(write, actions("approve: {paid: 0, late: 9}, refuse: 1")))
    with pytest.raises(InputError, match=r"`positive` makes two classes.*'late'"):
        cost_model_of(write(actions(BY_LABEL), keys="target: status, positive: default"))
    with pytest.raises(InputError, match="2 to 50 classes, and this has 5"):
        cost_model_of(write(actions(BY_LABEL), keys="target: risk"))


def test_a_vote_cannot_choose_among_actions(write):
    with pytest.raises(InputError, match=r"adacost .* only gives a vote.*calibrate"):
        cost_model_of(write(actions(FOUR_ACTIONS), "adacost"))


def test_random_matrices_make_a_rare_class_dear_to_miss():
    rows = LabelledRows(pd.DataFrame(), np.repeat([0, 1], [900, 100]), labels=("common", "rare"))
    models = RandomMatrixSettings(draws=300).models(rows)
    drawn = np.array([model.costs({}).values[0] for model in models])  # By truth, then answer.
    limits = np.array([[1000, 2000 / 9], [2000 * 9, 1000]])
    assert drawn.max(axis=0) == pytest.approx(limits, rel=0.03)
    assert drawn.mean(axis=0) == pytest.approx(limits / 2, rel=0.1)
    assert RandomMatrixSettings(draws=2).models(rows) == models[:2]


@given(arrays(float, (2, 2, 4), elements=st.integers(0, 5), fill=st.nothing()))
def test_an_action_is_called_never_cheapest_only_if_it_never_is(values):
    chances = np.linspace(0, 1, 241)[:, None, None]
    expected = (1 - chances) * values[:, 0] + chances * values[:, 1]
    least, next_least = np.sort(expected)[..., 0], np.sort(expected)[..., 1]
    winners = {"abcd"[action] for action in expected.argmin(axis=2)[least < next_least - 1e-9]}
    tied = {"abcd"[action] for action in np.nonzero(expected < least[..., None] + 1e-9)[2]}
    named = set(never_cheapest(CostTable(("n", "p"), tuple("abcd"), values)))
    assert set("abcd") - tied <= named <= set("abcd") - winners
