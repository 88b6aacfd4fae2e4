"""Every stored sample opens, and gives the answers of the release that wrote it.

Never write a sample again: a new format gets samples of its own, from write_samples.py.
"""

import dataclasses
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml
from click.testing import CliRunner

from adacost_bench import cli, model_file
from adacost_bench.model_file.format_1 import archive
from adacost_bench.model_file.types import annotations, stored_types

# The rows are made up to be awkward, so they draw warnings.
pytestmark = pytest.mark.filterwarnings("ignore::adacost_bench.base.errors.DataWarning")

FOLDER = Path(__file__).parent / "models"
SAMPLES = sorted(FOLDER.glob("format-?/*.json"))
NEWEST = yaml.safe_load((FOLDER / "samples-format-3.yaml").read_text())
each_sample = pytest.mark.parametrize(
    "sample", SAMPLES, ids=lambda it: f"{it.parent.name}/{it.stem}"
)


def rows_for(sample):
    own = FOLDER / f"{sample.stem.partition('-')[0]}-rows.csv"
    return own if own.exists() else FOLDER / "rows.csv"


def related_for(sample):
    """The files of a sample's related tables, by name."""
    entry = NEWEST.get(sample.stem, {}).get("keys", {})
    return {name: FOLDER / table["file"] for name, table in entry.get("related", {}).items()}


def assert_same_answers(found, sample):
    expected = pd.read_csv(sample.with_suffix(".csv"))
    found = found[list(expected)].astype(expected.dtypes)
    pd.testing.assert_frame_equal(found, expected, rtol=1e-10, atol=1e-300)


def command(*words):
    result = CliRunner().invoke(cli.main, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@each_sample
def test_the_command_gives_the_stored_answers(sample, tmp_path):
    related = [f"--related={name}={file}" for name, file in related_for(sample).items()]
    command("predict", sample, rows_for(sample), "--out", tmp_path / "out.csv", *related)
    assert_same_answers(pd.read_csv(tmp_path / "out.csv"), sample)


@each_sample
def test_answers_gives_the_stored_answers(sample):
    rows = pd.read_csv(rows_for(sample), dtype={"abroad": str})
    model = model_file.load(sample)
    if related := {name: pd.read_csv(file) for name, file in related_for(sample).items()}:
        assert_same_answers(model.predict(rows, related=related), sample)
    else:
        assert_same_answers(pd.DataFrame(model.answers(rows)), sample)


@each_sample
def test_it_is_explained(sample):
    assert "trained on" in command("explain", sample)


@pytest.mark.parametrize("same_version", [True, False])
@pytest.mark.parametrize("sample", sorted(FOLDER.glob("format-1-*/*.json")), ids=lambda it: it.stem)
def test_what_an_embedded_class_holds_gives_the_stored_answers(
    sample, same_version, tmp_path, monkeypatch
):
    """The samples are from scikit-learn 1.9.1. Under any other, some parts get a stand-in."""
    monkeypatch.setattr(sys, "path", sys.path.copy())
    if not same_version:
        monkeypatch.setattr(archive, "version", lambda _: "2.0.0")
    trust = ["--trust"] * sample.parent.name.endswith("trusted")
    command("predict", sample, rows_for(sample), "--out", tmp_path / "out.csv", *trust)
    assert_same_answers(pd.read_csv(tmp_path / "out.csv"), sample)


@pytest.mark.parametrize(
    "sample", sorted(FOLDER.glob("format-2-trusted/*.json")), ids=lambda sample: sample.stem
)
def test_our_estimators_inside_a_users_class_give_the_stored_answers(sample, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    model = model_file.load(sample, trust=True)
    assert_same_answers(model.predict(pd.read_csv(rows_for(sample))), sample)


def test_auto_of_format_1_keeps_what_it_tried_and_chose():
    evidence = model_file.load(FOLDER / "format-1/first-auto.json").evidence
    assert evidence.choice
    assert sum(evidence.shares.values()) == pytest.approx(1)
    assert set(evidence.shares) < set(evidence.trials)


def test_no_stored_type_loses_its_name_or_a_field_and_a_new_field_has_a_default():
    pinned = yaml.safe_load((FOLDER / "stored-fields.yaml").read_text())
    assert set(pinned) <= set(stored_types())
    for name in pinned:
        kind = stored_types()[name]
        assert set(pinned[name]) <= set(annotations(kind)), name
        for field in dataclasses.fields(kind):
            has_default = {field.default_factory, type(field.default)} != {
                dataclasses.MISSING,
                type(dataclasses.MISSING),
            }
            assert field.name in pinned[name] or has_default or not field.init, (name, field.name)


def test_every_stored_type_is_found_on_loading_and_has_a_sample():
    sources = "".join(path.read_text() for path in Path(cli.__file__).parents[1].rglob("*.py"))
    marked = set(re.findall(r'^@stored\("(.+)"\)', sources, re.MULTILINE))
    script = "from adacost_bench.model_file.types import stored_types; print(*stored_types())"
    assert set(subprocess.check_output([sys.executable, "-c", script], text=True).split()) == marked
    samples = "".join(path.read_text() for path in SAMPLES if path.parent.name != "format-1")
    assert {name for name in marked if f'"$":"{name}"' not in samples} == set()
