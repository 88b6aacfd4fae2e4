"""The keys that say how algorithms are compared: `metrics`, `rank_by` and `baseline`."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from adacost_bench.base.errors import InputError, suggest
from adacost_bench.config.document import Node
from adacost_bench.config.validation import check_labels
from adacost_bench.metrics.metric import Metric
from adacost_bench.metrics.optional import LOSSES, check_metric, metric_of

KEYS = ("metrics", "rank_by", "baseline")


@dataclass(frozen=True)
class Comparison:
    """None of this is a part of a job, so a change to it reruns nothing."""

    metrics: tuple[Metric, ...] = ()  # With that of `rank_by`.
    rank_by: str | None = None  # None for the loss.
    baseline: str | None = None  # An algorithm's label.

    def config_keys(self) -> dict[str, Any]:
        metrics = [metric.keys or metric.name for metric in self.metrics]
        return {"metrics": metrics or None, "rank_by": self.rank_by, "baseline": self.baseline}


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
    return Comparison(tuple(metrics), rank_by, baseline)


def _baseline(node: Node, labels: Collection[str]) -> str:
    if not node.is_scalar or node.value is None:
        raise node.error("baseline must be the label of one algorithm.", suggest("", labels))
    if node.text not in labels:
        raise node.error(
            f"The baseline '{node.text}' is not among the algorithms.", suggest(node.text, labels)
        )
    return node.text
