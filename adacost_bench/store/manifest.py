"""The list of a run's jobs, and all else that a report needs besides their results."""

from dataclasses import dataclass, field
from typing import Any

from adacost_bench.store.results import DatasetInfo

_SETTING_NAMES = {"ratio": "ratio", "fraud": "overhead"}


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

    def name_of(self, dataset: str, algorithm: str, settings: list[float | None]) -> str:
        """Such as "adacost on crx, ratio 5"."""
        values = ", ".join(f"{setting:g}" for setting in settings if setting is not None)
        at = f", {_SETTING_NAMES.get(self.cost_model, 'setting')} {values}" if values else ""
        return f"{algorithm} on {dataset}{at}"
