"""The keys that say how algorithms are compared: `metrics`, `rank_by`, `baseline`, `segments`."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from adacost_bench.base.errors import InputError, suggest
from adacost_bench.config.document import Node
from adacost_bench.config.validation import check_labels
from adacost_bench.metrics.metric import Metric
from adacost_bench.metrics.optional import LOSSES, check_metric, metric_of

KEYS = ("metrics", "rank_by", "baseline", "segments")


@dataclass(frozen=True)
class Comparison:
    """Only `segments` is a part of a job, so a change to the rest reruns nothing."""

    metrics: tuple[Metric, ...] = ()  # With that of `rank_by`.
    rank_by: str | None = None  # None for the loss.
    baseline: str | None = None  # An algorithm's label.
    segments: tuple[str, ...] = ()  # The columns whose groups are measured apart.

    def config_keys(self) -> dict[str, Any]:
        metrics = [metric.keys or metric.name for metric in self.metrics]
        return {
            "metrics": metrics or None,
            "rank_by": self.rank_by,
            "baseline": self.baseline,
            "segments": list(self.segments) or None,
        }


def read_comparison(
    keys: Mapping[str, Node],
    labels: Collection[str],
    regression: bool,
    classes: int = 2,
    weighted: bool = False,
) -> Comparison:
    """From a config's top-level keys, and the labels of its algorithms."""

    def read(node: Node) -> Metric:
        try:
            metric = metric_of(node.plain(), metrics, regression)
            check_metric(metric, regression, classes, weighted)
        except InputError as error:
            raise node.error(error.problem, error.fix) from error
        return metric

    metrics: list[Metric] = []
    nodes = keys["metrics"].items() if "metrics" in keys else []
    nodes = [node for node in nodes if node.value not in LOSSES]  # Every run has these.
    metrics += [read(node) for node in nodes]
    rank_by = None
    if "rank_by" in keys and keys["rank_by"].value not in LOSSES:
        metric = read(keys["rank_by"])
        rank_by = metric.name
        if all((other.name, other.keys) != (rank_by, metric.keys) for other in metrics):
            metrics.append(metric)
            nodes.append(keys["rank_by"])
    check_labels([metric.name.casefold() for metric in metrics], nodes, "metric")
    baseline = _baseline(keys["baseline"], labels) if "baseline" in keys else None
    segments = _segments(keys["segments"]) if "segments" in keys else ()
    return Comparison(tuple(metrics), rank_by, baseline, segments)


def _segments(node: Node) -> tuple[str, ...]:
    for entry in node.items():
        if not entry.is_scalar or entry.value is None:
            raise entry.error("segments must name columns.", "Write segments: [country, channel].")
    return tuple(dict.fromkeys(entry.text for entry in node.items()))


def _baseline(node: Node, labels: Collection[str]) -> str:
    if not node.is_scalar or node.value is None:
        raise node.error("baseline must be the label of one algorithm.", suggest("", labels))
    if node.text not in labels:
        raise node.error(
            f"The baseline '{node.text}' is not among the algorithms.", suggest(node.text, labels)
        )
    return node.text
