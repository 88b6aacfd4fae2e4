from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adacost_bench import config
from adacost_bench.algorithms import ALGORITHMS
from adacost_bench.base.errors import InputError
from adacost_bench.config import document
from adacost_bench.costs.ratio import RatioSettings
from adacost_bench.datasets.builtin import BUILTIN
from adacost_bench.report.publish import config_text
from adacost_bench.splits import CrossValidation

LINES = {
    "datasets": "datasets: crx",
    "cost": "cost: {model: ratio, ratio: 5}",
    "algorithms": "algorithms: adacost",
}


@pytest.fixture
def load(tmp_path):
    def load(**lines):
        (tmp_path / "trial.yaml").write_text("\n".join((LINES | lines).values()), "utf-8")
        return config.load(tmp_path / "trial.yaml")

    return load


def test_defaults_and_single_values(load):
    experiment = load()
    assert (experiment.name, experiment.seed, experiment.rounds) == ("trial", 0, 50)
    assert experiment.split == CrossValidation(folds=10)
    assert experiment.cost.ratio == (5,)
    assert [source.label for source in experiment.datasets] == ["crx"]
    assert [spec.label for spec in experiment.algorithms] == ["adacost"]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *[(text, text) for text in ("no", "on", "1:9", "2024-01-02", "1_000")],
        *[("010", 10), ("1e-3", 0.001), ("0x1F", 31), ("0o17", 15), ("-.5", -0.5)],
        *[("true", True), ("~", None), ("'5'", "5"), ("!!str 5", "5"), (".inf", float("inf"))],
    ],
)
def test_scalars_follow_yaml_1_2(tmp_path, text, value):
    (tmp_path / "a.yaml").write_text(f"key: {text}")
    found = document.read(tmp_path / "a.yaml").plain()["key"]
    assert (found, type(found)) == (value, type(value))


def test_text_keys_keep_what_was_typed(load):
    experiment = load(
        datasets="datasets: {file: 1e3, target: 010, positive: [01, True, no], drop: 1.10}",
        algorithms="algorithms: {name: adacost, label: 1.50}",
        name="name: 2024",
    )
    (source,) = experiment.datasets
    assert (source.file.name, source.target, source.drop) == ("1e3", "010", ("1.10",))
    assert source.positive == ("01", "True", "no")
    assert (experiment.name, experiment.algorithms[0].label) == ("2024", "1.50")


def test_a_learner_gets_typed_options(load):
    tree = "{class: sklearn.tree.DecisionTreeClassifier, max_depth: 1, ccp_alpha: 1e-3}"
    experiment = load(algorithms=f"algorithms: {{name: adacost, learner: {tree}}}")
    learner = experiment.estimator(experiment.algorithms[0], seed=0).estimator
    assert (learner.max_depth, learner.ccp_alpha) == (1, 0.001)


def test_entries_with_one_name_are_told_apart(load):
    experiment = load(
        algorithms="algorithms: [adacost, {name: adacost, alpha: search}, "
        "{name: min-risk, learner: logistic}, "
        "{name: min-risk, learner: {class: sklearn.naive_bayes.GaussianNB}}]"
    )
    labels = ["adacost", "adacost-search", "min-risk-logistic", "min-risk-GaussianNB"]
    assert [spec.label for spec in experiment.algorithms] == labels


def test_anchors_and_merges(load):
    experiment = load(datasets="datasets: [&a {file: a.csv, target: y}, {<<: *a, file: b.csv}]")
    assert [(it.label, it.target) for it in experiment.datasets] == [("a", "y"), ("b", "y")]


@pytest.mark.parametrize(
    ("key", "text", "line", "words"),
    [
        ("more", "round: 5", 4, "Did you mean 'rounds'?"),
        ("more", "cost: squared-error", 4, "repeated: line 2"),
        ("more", "rounds: 0", 4, "rounds cannot be '0'"),
        ("more", "rounds: true", 4, "whole number"),
        ("more", "rounds:", 4, "rounds has no value"),
        ("more", "seed: 1.5", 4, "whole number"),
        ("more", "name: ../up", 4, "no slashes"),
        ("more", "split:\n  kind: cv\n  fold: 5", 6, "Did you mean 'folds'?"),
        ("more", "split: {kind: month-pair}", 4, "Did you mean 'month-pairs'?"),
        ("more", "split:\n\tkind: cv", 5, "not tabs"),
        ("more", "split:\n\xa0\xa0kind: cv", 5, "no-break"),
        ("more", "seed: !!python/name:os.system", 4, "Tags"),
        ("more", "---\nseed: 1", 4, "one experiment a file"),
        ("datasets", "datasets:\n  - crx\n  - wbpc", 3, "Did you mean 'wpbc'?"),
        ("datasets", "datasets: cards.csv", 1, "{file: PATH"),
        ("datasets", "datasets: crx, wpbc", 1, "square brackets"),
        ("datasets", "datasets: [crx, wpbc", 1, "not closed"),
        ("datasets", "datasets: [crx, crx]", 1, "label"),
        ("datasets", "datasets: []", 1, "empty"),
        ("datasets", "datasets: {target: y}", 1, "'file' is missing"),
        ("datasets", 'datasets: {file: "C:\\Users\\a.csv"}', 1, "single quotes"),
        ("datasets", "datasets: {name: boolean, variables: 3}", 1, "positive_counts"),
        ("cost", "", 1, "'cost' is missing"),
        ("cost", "cost: {ratio: 5}", 2, "{model: ratio"),
        ("cost", "cost: {model:ratio}", 2, "space after the colon"),
        ("cost", "cost: {model: ratio, ratio: 1:9}", 2, "cannot be '1:9'"),
        ("cost", "cost: {model: ratio, ratio: 2,5}", 2, "square brackets"),
        ("cost", "cost:\n  model: ratio\n  ratio:\n    - 2\n    - -1", 6, "greater than 0"),
        ("cost", "cost: {model: ratio, ratio: [2, 2.0]}", 2, "listed twice"),
        ("cost", "cost: {model: ratio, ratio: []}", 2, "at least one"),
        ("cost", "cost: {model: fraud, overhead: .nan}", 2, "overhead cannot be"),
        ("cost", "cost: {model: matrix, fn: [1, 2], fp: 1}", 2, "one number, the name"),
        ("cost", "cost: {model: matrix, fn: 1}", 2, "'fp' is missing"),
        ("cost", "cost: squared-error", 3, "adacost classifies"),
        ("algorithms", "algorithms: [AdaCost]", 3, "Did you mean 'adacost'?"),
        ("algorithms", "algorithms: [adacost, adacost]", 3, "label"),
        ("algorithms", "algorithms:\n  - adacost: {alpha: search}", 4, "{name: adacost"),
        ("algorithms", "algorithms:\n  - name: adacost\n    alfa: search", 5, "'alpha'"),
        ("algorithms", "algorithms:\n  - name: adacost\n    alpha: serch", 5, "'search'"),
        ("algorithms", "algorithms:\n  - name: adacost\n    learner: stmp", 5, "'stump'"),
    ],
)
def test_a_fault_gets_its_line_and_fix(load, key, text, line, words):
    with pytest.raises(InputError) as caught:
        load(**{key: text})
    assert caught.value.where.endswith(f"trial.yaml, line {line}")
    assert words in str(caught.value)


DOUBLING = "a0: &a0 [1, 1]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(9)
)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        pytest.param("# " + "x" * document.MAX_BYTES, "256 KiB", id="size"),
        pytest.param("a: " + "[" * 100_000, "nested over 20", id="nesting"),
        pytest.param("a: &a [*a]", "nested over 20", id="alias in itself"),
        pytest.param(DOUBLING, "over 20,000 values", id="aliases of aliases"),
    ],
)
def test_limits(load, text, words):
    with pytest.raises(InputError, match=words):
        load(more=text)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_windows(load, tmp_path, encoding):
    expected = load()
    (tmp_path / "trial.yaml").write_text("\n".join(LINES.values()), encoding, newline="\r\n")
    assert config.load(tmp_path / "trial.yaml") == expected


@pytest.mark.parametrize("content", [b"", b"a,b\n1,2\n", b"name: caf\xe9", b"\x00\x01"])
def test_what_is_no_config(tmp_path, content):
    (tmp_path / "a.yaml").write_bytes(content)
    with pytest.raises(InputError, match=r"a\.yaml"):
        config.load(tmp_path / "a.yaml")


def test_a_missing_file_suggests_its_neighbour(load, tmp_path):
    load()
    with pytest.raises(InputError, match=r"Did you mean '.*trial\.yaml'"):
        config.load(tmp_path / "trial.yml")


def test_every_shipped_config_loads_by_name():
    shipped = config.shipped_configs()
    assert [config.load(name) for name in shipped] == list(map(config.load, shipped.values()))


def test_copies(load):
    experiment = load(datasets="datasets: [crx, wpbc]")
    part = replace(experiment.only(datasets=["wpbc"]), seed=3)
    assert ([source.label for source in part.datasets], part.seed) == (["wpbc"], 3)
    with pytest.raises(InputError, match="Did you mean 'wpbc'"):
        experiment.only(datasets=["wbpc"])


def test_the_resolved_config_says_the_same(load, tmp_path):
    tree = "{class: sklearn.tree.DecisionTreeClassifier, ccp_alpha: 1e-9}"
    experiment = load(
        datasets="datasets: [boolean, {file: a.csv, target: 1e3, positive: no, label: mine}]",
        cost="cost: {model: matrix, fn: '1e3', fp: 5}",
        algorithms=f"algorithms: [{', '.join(ALGORITHMS.keys() - {'fixed-rules'})}, "
        f"{{name: adacost, label: trees, learner: {tree}}}]",
    )
    (tmp_path / "again.yaml").write_text(config_text(experiment.resolved(tmp_path)), "utf-8")
    assert config.load(tmp_path / "again.yaml") == experiment


SCALARS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text()
VALUES = st.recursive(
    SCALARS | st.sampled_from(["1e3", "0o7", "no", "crx", "ratio", "adacost"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["name", "model", "ratio", "file", "learner"]), inner)
    ),
    max_leaves=6,
)


@given(VALUES)
def test_written_values_are_read_back(tmp_path_factory, value):
    path = tmp_path_factory.getbasetemp() / "values.yaml"
    path.write_text(config_text({"key": value}), "utf-8")
    assert document.read(path).plain() == {"key": value}


@pytest.mark.parametrize("key", [*LINES, "split", "seed", "name"])
@given(value=VALUES)
def test_any_value_gives_an_experiment_or_a_message(tmp_path_factory, key, value):
    path = tmp_path_factory.getbasetemp() / "any.yaml"
    others = [line for other, line in LINES.items() if other != key]
    path.write_text("\n".join([*others, config_text({key: value})]), "utf-8")
    with suppress(InputError):
        assert config.load(path).algorithms


@pytest.mark.parametrize("entry", ["crx", "{name: crx, cost: {model: ratio, ratio: 2}}"])
def test_a_warning_says_when_the_configs_cost_replaces_a_sets_own(load, monkeypatch, caplog, entry):
    monkeypatch.setattr(BUILTIN["crx"], "own_cost", RatioSettings(ratio=9))
    experiment = load(datasets=f"datasets: [{entry}]")
    experiment.load(experiment.datasets[0])
    assert ("crx has costs of its own" in caplog.text) == (entry == "crx")
    assert experiment.cost_of(experiment.datasets[0]).ratio == ((5,) if entry == "crx" else (2,))
