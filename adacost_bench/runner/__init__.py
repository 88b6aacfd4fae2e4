"""Runs the jobs that a result folder lacks, on this machine or on a cluster."""

from adacost_bench.runner.run import Forecast, Outcome, dry_run, run

__all__ = ["Forecast", "Outcome", "dry_run", "run"]
