"""AdaCost and its relatives: one loop (`loop`), and a small object for each (`updates`)."""

from adacost_bench.learners.boosting.classifiers import (
    AdaBoostClassifier,
    AdaCostClassifier,
    BinaryBooster,
    BoostingClassifier,
    MinimumRiskBoostingClassifier,
)
from adacost_bench.learners.boosting.updates import (
    CSB2,
    AdaBoost,
    AdaC1,
    AdaC2,
    AdaC3,
    AdaCost,
    AdaCostOutside,
    AdaCostPlainAlpha,
    AdaUBoost,
    Bagging,
    Examples,
    TingZhengWeights,
)

__all__ = [
    "CSB2",
    "AdaBoost",
    "AdaBoostClassifier",
    "AdaC1",
    "AdaC2",
    "AdaC3",
    "AdaCost",
    "AdaCostClassifier",
    "AdaCostOutside",
    "AdaCostPlainAlpha",
    "AdaUBoost",
    "Bagging",
    "BinaryBooster",
    "BoostingClassifier",
    "Examples",
    "MinimumRiskBoostingClassifier",
    "TingZhengWeights",
]
