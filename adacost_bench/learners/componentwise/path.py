"""The names under which the model file's table of types knows the path."""

from adacost_bench.scorers.componentwise import BoostingPath, Step

__all__ = ["BoostingPath", "Step"]
