"""Writes the samples of the present model format, with their answers and the stored fields.

Run it only before that format is released: python tests/compat/write_samples.py [NAME ...]
"""

import json
import sys
import tempfile
from pathlib import Path

import pandas as pd
import yaml

from adacost_bench import config, load_model
from adacost_bench.model_file import FORMAT_VERSION
from adacost_bench.model_file.types import annotations, stored_types
from adacost_bench.service.training import train

MODELS = Path(__file__).parent / "models"
OUT = MODELS / f"format-{FORMAT_VERSION}"
LISTS = "samples.yaml", "samples-format-2.yaml"


def as_log(rows):
    times = pd.date_range("2025-01-01", periods=len(rows), freq="5h")
    return rows.assign(time=times, card=[f"c{row % 7}" for row in range(len(rows))])


def write(name, sample, scratch):
    training = pd.read_csv(MODELS / "training.csv", dtype=str)
    is_log = name.startswith("log-")
    (as_log(training) if is_log else training).to_csv(scratch / "training.csv", index=False)
    entry = {"file": "training.csv", "target": sample.get("target", "fraud"), "amount": "amount"}
    settings = {
        "datasets": [entry | sample.get("keys", {})],
        "cost": sample.get("cost", {"model": "fraud", "overhead": 10}),
        "budget": sample.get("budget"),
        "rounds": 4,
        "algorithms": [sample["algorithm"]],
    }
    (scratch / "sample.yaml").write_text(yaml.safe_dump({k: v for k, v in settings.items() if v}))
    train(config.load(scratch / "sample.yaml"), scratch / "model.json")
    (OUT / f"{name}.json").write_bytes((scratch / "model.json").read_bytes())
    rows = pd.read_csv(MODELS / ("log-rows.csv" if is_log else "rows.csv"))
    load_model(OUT / f"{name}.json").predict(rows).to_csv(OUT / f"{name}.csv", index=False)


def main(names):
    OUT.mkdir(exist_ok=True)
    rows = pd.read_csv(MODELS / "rows.csv", dtype=str)
    as_log(rows).to_csv(MODELS / "log-rows.csv", index=False)
    samples = {}
    for listing in LISTS:
        samples |= yaml.safe_load((MODELS / listing).read_text())
    with tempfile.TemporaryDirectory() as scratch:
        for name in names or samples:
            write(name, samples[name], Path(scratch))
    kinds = sorted(stored_types().items())
    lines = [f"{name}: {json.dumps(list(annotations(kind)))}\n" for name, kind in kinds]
    (MODELS / "stored-fields.yaml").write_text("".join(lines))


if __name__ == "__main__":
    main(sys.argv[1:])
