"""The only classes that the JSON can name.

The names are a part of the format: a class may move or be renamed, and its name here may not.
"""

from adacost_bench import costs
from adacost_bench.learners import boosting
from adacost_bench.learners.auto import AutoClassifier
from adacost_bench.learners.auto.blend import Blend, Member
from adacost_bench.learners.boosting.ensemble import Ensemble
from adacost_bench.learners.boosting.weak import EstimatorHypothesis, WeakInput
from adacost_bench.learners.calibration import Sigmoid
from adacost_bench.learners.componentwise import (
    ComponentwiseClassifier,
    ComponentwiseRegressor,
    terms,
)
from adacost_bench.learners.componentwise.path import BoostingPath, Step
from adacost_bench.learners.constant import ConstantFlag
from adacost_bench.learners.minimum_risk import MinimumRiskClassifier
from adacost_bench.learners.preparation import Preparation
from adacost_bench.learners.ripper import RipperClassifier
from adacost_bench.learners.wittgenstein import WittgensteinClassifier
from adacost_bench.scorers.rules import RuleList
from adacost_bench.tables.features import Columns

TYPES: dict[str, type] = {
    "cost.ratio": costs.RatioCost,
    "cost.fraud": costs.FraudCost,
    "cost.matrix": costs.MatrixCost,
    "cost.squared-error": costs.SquaredError,
    "columns": Columns,
    "preparation": Preparation,
    "constant": ConstantFlag,
    "ripper": RipperClassifier,
    "wittgenstein": WittgensteinClassifier,
    "rule-list": RuleList,
    "booster": boosting.BoostingClassifier,
    "booster.adaboost": boosting.AdaBoostClassifier,
    "booster.adacost": boosting.AdaCostClassifier,
    "booster.min-risk": boosting.MinimumRiskBoostingClassifier,
    "booster.input": WeakInput,
    "booster.ensemble": Ensemble,
    "booster.hypothesis": EstimatorHypothesis,
    "update.adaboost": boosting.AdaBoost,
    "update.adacost": boosting.AdaCost,
    "update.adacost-outside": boosting.AdaCostOutside,
    "update.adauboost": boosting.AdaUBoost,
    "update.adac1": boosting.AdaC1,
    "update.adac2": boosting.AdaC2,
    "update.adac3": boosting.AdaC3,
    "update.csb2": boosting.CSB2,
    "update.ting-zheng-weights": boosting.TingZhengWeights,
    "update.bagging": boosting.Bagging,
    "cwb.classifier": ComponentwiseClassifier,
    "cwb.regressor": ComponentwiseRegressor,
    "cwb.path": BoostingPath,
    "cwb.step": Step,
    "cwb.intercept": terms.Term,
    "cwb.gap": terms.Gap,
    "cwb.line": terms.Line,
    "cwb.curve": terms.Curve,
    "cwb.levels": terms.Levels,
    "min-risk": MinimumRiskClassifier,
    "sigmoid": Sigmoid,
    "auto": AutoClassifier,
    "blend": Blend,
    "blend.member": Member,
}

NAMES = {kind: name for name, kind in TYPES.items()}
