"""The default choice for a table: several learners, blended and calibrated."""

from adacost_bench.learners.auto.classifier import AutoClassifier

__all__ = ["AutoClassifier"]
