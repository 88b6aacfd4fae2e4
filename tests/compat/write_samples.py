"""Writes the samples of the present formats: models, their answers, their fields, and a folder.

Run it only before those formats are released: python tests/compat/write_samples.py
"""

import json
import shutil
import tempfile
from pathlib import Path

import pandas as pd
import yaml

from adacost_bench import config, load_model, runner
from adacost_bench.formatting.spreadsheet import write_csv
from adacost_bench.model_file import FORMAT_VERSION
from adacost_bench.model_file.types import annotations, stored_types
from adacost_bench.report.summary import summarise
from adacost_bench.service.training import train
from adacost_bench.store import records

HERE = Path(__file__).parent
MODELS = HERE / "models"
SAMPLES = yaml.safe_load((MODELS / f"samples-format-{FORMAT_VERSION}.yaml").read_text())


def as_log(rows):
    times = pd.date_range("2025-01-01", periods=len(rows), freq="5h")
    return rows.assign(time=times, card=[f"c{row % 7}" for row in range(len(rows))])


def experiment(name, sample, scratch):
    for table in MODELS.glob("*.csv"):
        shutil.copy(table, scratch)
    if name.startswith("log-"):
        training = as_log(pd.read_csv(MODELS / "training.csv", dtype=str))
        training.to_csv(scratch / "training.csv", index=False)
    entry = {"file": "training.csv", "target": sample.get("target", "fraud"), "amount": "amount"}
    settings = {
        "datasets": [entry | sample.get("keys", {})],
        "cost": sample.get("cost", {"model": "fraud", "overhead": 10}),
        "budget": sample.get("budget"),
        "rounds": 4,
        "algorithms": [sample["algorithm"]],
        **sample.get("top", {}),
    }
    given = {key: value for key, value in settings.items() if value}
    (scratch / "sample.yaml").write_text(yaml.safe_dump(given, sort_keys=False))
    return config.load(scratch / "sample.yaml")


def write_model(name, scratch, out):
    sample = SAMPLES[name]
    train(experiment(name, sample, scratch), scratch / "model.json")
    shutil.copy(scratch / "model.json", out / f"{name}.json")
    rows = pd.read_csv(MODELS / ("log-rows.csv" if name.startswith("log-") else "rows.csv"))
    tables = sample.get("keys", {}).get("related", {})
    related = {table: pd.read_csv(MODELS / keys["file"]) for table, keys in tables.items()}
    answers = load_model(out / f"{name}.json").predict(rows, **related and {"related": related})
    answers.to_csv(out / f"{name}.csv", index=False)


def write_fields():
    kinds = sorted(stored_types().items())
    lines = [f"{name}: {json.dumps(list(annotations(kind)))}\n" for name, kind in kinds]
    (MODELS / "stored-fields.yaml").write_text("".join(lines))


def write_folder(scratch, out):
    split = {"kind": "rolling", "train": "20d", "test": "10d"}
    sample = SAMPLES["log-actions"] | {"top": {"split": split, "segments": ["shop"]}}
    run = runner.run(experiment("log-", sample, scratch), scratch / "run", jobs=1, report=False).run
    ignored = shutil.ignore_patterns("lock", ".gitignore")
    shutil.copytree(scratch / "run", out, ignore=ignored)
    write_csv(out / "summary.csv", summarise(run))


def main():
    models, folder = MODELS / f"format-{FORMAT_VERSION}", HERE / f"folder-format-{records.FORMAT}"
    for old in models, folder:
        shutil.rmtree(old, ignore_errors=True)
    models.mkdir()
    with tempfile.TemporaryDirectory() as scratch:
        for name in SAMPLES:
            write_model(name, Path(scratch), models)
        write_folder(Path(scratch), folder)
    write_fields()


if __name__ == "__main__":
    main()
