"""A model's answers for some rows, measured against their labels."""

from adacost_bench.metrics.standard import METRICS

__all__ = ["METRICS"]
