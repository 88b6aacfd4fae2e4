"""`fixed-rules` and `overrides`, on a table small enough to work out on paper."""

from dataclasses import replace

import pandas as pd
import pytest
import yaml

from adacost_bench import InputError, config, load_model, model_file
from adacost_bench.formulas.formula import Condition
from adacost_bench.policies.rules import FixedRules, Rule

pytestmark = pytest.mark.filterwarnings("ignore::adacost_bench.base.errors.DataWarning")

TABLE = """\
amount,vendor,country,fraud
100,900,FR,1
40,800,DE,0
70,,xa,0
200,750,XB,1
30,100,FR,1
10,950,,0
"""
ACTIONS = """{model: actions, actions: {
    pass: {positive: amount, negative: 0}, review: 5, block: {positive: 0, negative: 20}}}"""
TODAY = """{name: fixed-rules, label: today, rules: [
    {name: very high, when: vendor > 920, action: block}, {when: vendor > 700, action: review}]}"""
EMBARGO = """overrides: [{name: embargo, when: "country in ['XA', 'XB']", action: block}]"""
ONE_REVIEW = "budget: {action: review, flags: 1, per: table}"


@pytest.fixture
def configure(tmp_path):
    def write(*lines, cost=ACTIONS, algorithms=TODAY):
        (tmp_path / "t.csv").write_text(TABLE)
        (tmp_path / "t.yaml").write_text(
            "datasets: [{file: t.csv, test_file: t.csv, target: fraud, drop: [vendor]}]\n"
            f"cost: {cost}\nalgorithms: [{algorithms}]\n" + "\n".join(lines)
        )

    return write


@pytest.fixture
def answers(configure, command):
    def predict(*lines, **keys):
        configure(*lines, **keys)
        command("train t.yaml --out model.json")
        command("predict model.json t.csv --out p.csv --reasons")
        return pd.read_csv("p.csv", keep_default_na=False)

    return predict


def test_the_first_rule_that_matches_decides_and_is_the_reason(answers, command):
    found = answers()
    assert found.action.tolist() == ["review", "review", "pass", "review", "pass", "block"]
    assert found.reason.tolist() == [*["vendor > 700"] * 2, "", "vendor > 700", "", "very high"]
    assert set(found.score) == {0.5}
    assert "'block' if vendor > 920" in " ".join(command("explain model.json").output.split())


def test_a_rule_flags_where_there_are_no_named_actions(answers):
    rules = "{name: fixed-rules, rules: [{when: vendor < 200, action: pass}, {}]}"
    found = answers(cost="{model: ratio, ratio: 5}", algorithms=rules)
    assert found.flag.tolist() == [1, 1, 1, 1, 0, 1]


def test_a_budget_takes_the_rules_dearest_rows(answers):
    found = answers(ONE_REVIEW)
    assert found.action.tolist() == ["pass", "pass", "pass", "review", "pass", "block"]
    assert found.reason.tolist() == ["", "", "", "vendor > 700", "", "very high"]


def test_an_override_decides_before_the_model_and_frees_a_place(answers):
    found = answers(EMBARGO, ONE_REVIEW)
    assert found.action.tolist() == ["review", "pass", "block", "block", "pass", "block"]
    assert found.reason[2:4].tolist() == ["embargo"] * 2


def test_an_override_uses_up_a_budget_and_is_never_cut_by_it(answers):
    found = answers(EMBARGO.replace("block", "review"), ONE_REVIEW)
    assert found.action.tolist() == ["pass", "pass", "review", "review", "pass", "block"]


def test_an_override_to_the_default_is_a_reason_too(answers):
    found = answers("overrides: [{when: amount < 20, action: pass}]", algorithms="flag-all")
    assert found.loc[5, ["action", "flag", "reason"]].tolist() == ["pass", 0, "amount < 20"]


@pytest.mark.parametrize("rule", [Rule(None, "hold"), Rule(Condition("absent"), "flag")])
def test_a_model_file_with_an_impossible_rule_is_refused(train, tmp_path, rule):
    train("flag-none")
    model = replace(load_model(tmp_path / "model.json"), policy=FixedRules((rule,)))
    with pytest.raises(InputError, match="unknown"):
        model_file.save(model, tmp_path / "other.json")


def test_rules_can_be_tuned_under_overrides(train, tmp_path):
    choices = "[[{when: noise > 0.5}], [{when: km >= 60 and shop == 'web'}]]"
    train(f"{{name: fixed-rules, tune: {{rules: {choices}}}}}]\noverrides: [{{when: amount > 98}}")
    assert "km >= 60" in load_model(tmp_path / "model.json").policy.describe()


def test_a_rule_that_matches_no_row_is_pointed_out(configure, command):
    configure(EMBARGO.replace("'XA', 'XB'", "'Xanadu'"))
    assert "holds in none of the 12 rows" in command("run t.yaml --dry-run").output


def test_rules_read_the_history_and_related_tables(command, tmp_path):
    rows = pd.DataFrame({"user": list("aabab"), "fraud": [0, 1, 0, 1, 0]})
    rows["time"] = pd.date_range("2025-01-01", periods=5, freq="h")
    users = pd.DataFrame({"user": ["a", "b"], "tier": ["plain", "Gold"]})
    rows.to_csv("t.csv", index=False)
    users.to_csv("users.csv", index=False)
    text = """
        datasets:
          - {file: t.csv, target: fraud, date: time, history: user,
             related: {users: {file: users.csv, key: user}}}
        cost: {model: ratio, ratio: 5}
        overrides: [{when: "`users: tier` == 'gold'", action: pass}]
        algorithms: [{name: fixed-rules, rules: [{when: "`user: rows over 1 day` > 0"}]}]"""
    (tmp_path / "t.yaml").write_text(text)
    command("train t.yaml --out model.json")
    model = load_model(tmp_path / "model.json")
    assert model.predict(rows, related={"users": users}).flag.tolist() == [0, 1, 0, 1, 0]
    live = model.live(related={"users": users})
    assert [live.decide(row)["flag"] for row in rows.to_dict("records")] == [0, 1, 0, 1, 0]

    (tmp_path / "t.yaml").write_text(text.replace("users: tier", "tier"))
    assert "no such column" in command("train t.yaml --out other.json", 2).output


def test_a_run_gives_each_overrides_rows_and_money(configure, command, tmp_path):
    configure(EMBARGO, ONE_REVIEW, "baseline: today", algorithms=f"{TODAY}, flag-none")
    command("run t.yaml --out out --jobs 1")
    found = pd.read_csv("out/overrides.csv", index_col="algorithm")[["rows", "changed", "saved"]]
    # One good row is blocked, for 20. A fraud of 200 is blocked. Under today's rules it was
    # reviewed, and that place now goes to a fraud of 100.
    assert found.loc["today"].tolist() == [2, 2, 100 - 20]
    assert found.loc["flag-none"].tolist() == [2, 2, 200 - 20]
    assert "embargo" in (tmp_path / "out/report.html").read_text()


def test_the_resolved_config_has_the_same_rules(configure, tmp_path):
    configure(EMBARGO, algorithms="{name: fixed-rules, rules: {action: review}}")
    experiment = config.load(tmp_path / "t.yaml")
    (tmp_path / "t.yaml").write_text(yaml.safe_dump(experiment.resolved(tmp_path)))
    assert config.load(tmp_path / "t.yaml") == experiment


@pytest.mark.parametrize(
    ("line", "rules", "message"),
    [
        ("overrides: [{name: a, action: blok}]", "", "override 'a' has the action 'blok'"),
        ("overrides: [{when: contry == 'X', action: block}]", "", "Did you mean 'country'"),
        ("overrides: [{when: fraud, action: block}]", "", "reads the target"),
        ("overrides: [{when: null, action: block}]", "", "`when` is empty"),
        ("overrides: [{action: block}, {when: amount > 1}]", "", "never reached"),
        ("overrides: [embargo]", "", "Write each as"),
        ("overrides: [{when: country in ['XA']}]", "", "in double quotes"),
        ("", "", "has no rules"),
        ("", "rules: [{actoin: block}]", "The key 'actoin' is not known"),
        ("", "rules: [{when: amount > 1, action: hold}]", "no such action"),
        ("", "rules: [{when: amount = 1}]", "Write == to compare"),
        ("", "rules: [{action: block}], calibrate: sigmoid", "fixed-rules does not"),
    ],
)
def test_a_mistake_is_named(configure, command, line, rules, message):
    configure(line, algorithms="flag-none" if line else f"{{name: fixed-rules, {rules}}}")
    assert message in " ".join(command("run t.yaml --dry-run", 2).output.split())


def test_without_a_default_the_last_rule_must_match_any_row(configure, command):
    configure(cost=ACTIONS.replace("pass", "allow"))
    assert "Set the cost's `default`" in command("run t.yaml --dry-run", 2).output


def test_rules_read_a_built_in_sets_columns(command, tmp_path):
    (tmp_path / "t.yaml").write_text(
        "datasets: [{name: synthetic-fraud, rows: 300}]\ncost: {model: fraud, overhead: 60}\n"
        "algorithms: [{name: fixed-rules, rules: {when: weekday(time) > 0 and amount > 0}}]"
    )
    command("train t.yaml --out model.json")
    assert "flagged 100.0%" in " ".join(command("explain model.json").output.split())
