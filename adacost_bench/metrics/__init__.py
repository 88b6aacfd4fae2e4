"""Metrics besides money: what each is given, and how its splits add up."""

from adacost_bench.metrics.standard import METRICS

__all__ = ["METRICS"]
