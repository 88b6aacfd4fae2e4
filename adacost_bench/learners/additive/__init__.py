"""Component-wise boosting of step functions and pairs, which stops and calibrates by itself."""

from adacost_bench.learners.additive.classifier import AdditiveClassifier
from adacost_bench.learners.additive.folds import trial_of

__all__ = ["AdditiveClassifier", "trial_of"]
