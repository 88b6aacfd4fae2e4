"""An experiment, from its YAML file to checked, frozen types."""

from adacost_bench.config.experiment import AlgorithmSpec, Experiment, Source
from adacost_bench.config.reader import about_config, load, shipped_configs

__all__ = ["AlgorithmSpec", "Experiment", "Source", "about_config", "load", "shipped_configs"]
