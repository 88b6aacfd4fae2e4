"""The list of a run's jobs, and all else that a report needs besides their results."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

from adacost_bench.costs import COST_MODELS
from adacost_bench.store.results import CostGrid, DatasetInfo


@dataclass(frozen=True)
class Entry:
    """A job's place in the experiment."""

    key: str
    dataset: str
    algorithm: str
    split: str
    settings: list[float | None]


@dataclass(frozen=True)
class Manifest:
    name: str
    cost_model: str
    datasets: dict[str, DatasetInfo]
    algorithms: dict[str, str]
    config: dict[str, Any]
    versions: dict[str, str]
    jobs: list[Entry]
    unavailable: list[str] = field(default_factory=list)  # Why, for each data set not at hand.
    failures: dict[str, str] = field(default_factory=dict)  # Why, by the job's key.
    cost_blind: list[str] = field(default_factory=list)  # Labels that never see the costs.
    policies: dict[str, str] = field(default_factory=dict)  # How each label decides, in words.
    # For each result, its place and the totals of the config's `metrics`.
    measured: list[dict[str, Any]] = field(default_factory=list)

    def to_record(self) -> dict[str, Any]:
        datasets = {name: asdict(info) for name, info in self.datasets.items()}
        return vars(self) | {"datasets": datasets, "jobs": [vars(job) for job in self.jobs]}

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> "Manifest":
        jobs = [Entry(**entry) for entry in record["jobs"]]
        datasets = {
            name: _migrated(_info(info), record) for name, info in record["datasets"].items()
        }
        return replace(cls(**record), datasets=datasets, jobs=jobs)

    def name_of(self, dataset: str, algorithm: str, settings: list[float | None]) -> str:
        """Such as "adacost on crx, ratio 5"."""
        values = ", ".join(f"{setting:g}" for setting in settings if setting is not None)
        cost_model = COST_MODELS[self.datasets[dataset].cost_model]
        at = f", {cost_model.wording.setting_key} {values}" if values else ""
        return f"{algorithm} on {dataset}{at}"


def _migrated(info: DatasetInfo, manifest: dict[str, Any]) -> DatasetInfo:
    """In format 1, a run has one cost model, and one kind of split except for test files."""
    if not info.split_kind:
        splits = {job["split"] for job in manifest["jobs"] if job["dataset"] == info.name}
        kind = "test-file" if splits == {"test file"} else manifest["config"]["split"]["kind"]
        info = replace(info, split_kind=kind, cost_model=manifest["cost_model"])
    return info


def _info(record: dict[str, Any]) -> DatasetInfo:
    """JSON has only lists and dicts."""
    fields: dict[str, Any] = {
        name: tuple(part) if isinstance(part, list) else part for name, part in record.items()
    }
    grid = fields.pop("cost_grid", None)
    return DatasetInfo(**fields, cost_grid=grid and CostGrid(**grid))
