"""The table of algorithms: from a config's name to an estimator."""

from adacost_bench.algorithms.additive import Additive, Componentwise
from adacost_bench.algorithms.bagged import Costing, MetaCost
from adacost_bench.algorithms.base import Algorithm, FlagNoneOrAll
from adacost_bench.algorithms.boosters import (
    AdaCostOptions,
    Booster,
    BoosterOptions,
    UnevenOptions,
    Weighted,
)
from adacost_bench.algorithms.fixed_rules import Rules
from adacost_bench.algorithms.least_cost import Auto, GradientBoosting, MinimumRisk
from adacost_bench.algorithms.multiclass import BoosterMH, BoosterMR
from adacost_bench.algorithms.warm import warm_up
from adacost_bench.learners import boosting

__all__ = ["ALGORITHMS", "warm_up"]

ESTIMATE, SEARCH = BoosterOptions(alpha="estimate"), BoosterOptions(alpha="search")

ALGORITHMS: dict[str, Algorithm] = {
    "cripper": Weighted("RIPPER with the costs as weights"),
    "adaboost": Booster("AdaBoost, started from the costs", SEARCH, boosting.AdaBoost()),
    "adacost": Booster("AdaCost, the paper's Figure 1", AdaCostOptions(), boosting.AdaCost()),
    "adacost-outside": Booster("β outside the exponent (§2.6)", SEARCH, boosting.AdaCostOutside()),
    "adacost-plain-alpha": Booster("α chosen without β", SEARCH, boosting.AdaCostPlainAlpha()),
    "adauboost": Booster("Karakoulas and Shawe-Taylor's booster", UnevenOptions(alpha="search")),
    "ting-zheng-vote": Booster(
        "Plain AdaBoost, deciding by expected cost",
        BoosterOptions(alpha="search", start="uniform"),
        by_expected_cost=True,
    ),
    "ting-zheng-weights": Booster(
        "A wrong row's weight becomes its cost", ESTIMATE, boosting.TingZhengWeights()
    ),
    "csb2": Booster("Ting's CSB2", ESTIMATE, boosting.CSB2(), by_expected_cost=True),
    "adac1": Booster("Sun et al.: cost inside the exponent", ESTIMATE, boosting.AdaC1()),
    "adac2": Booster("Sun et al.: cost outside the exponent", ESTIMATE, boosting.AdaC2()),
    "adac3": Booster("Sun et al.: cost inside and outside", ESTIMATE, boosting.AdaC3()),
    "bagging": Booster("The control: equal votes of cRIPPER", ESTIMATE, boosting.Bagging()),
    "adacost-mh": BoosterMH("AdaCost for many classes, on (row, label) pairs (§2.5)"),
    "adacost-mr": BoosterMR("AdaCost for many classes, on the labels' ranking (§2.5)"),
    "adaboost-mh": BoosterMH("AdaBoost.MH, which never sees the costs", with_costs=False),
    "adaboost-mr": BoosterMR("AdaBoost.MR, which never sees the costs", with_costs=False),
    "cwb": Componentwise("Component-wise boosting, with the costs as weights; also regression"),
    "additive": Additive("A curve for each feature and a few pairs: the model to read"),
    "min-risk": MinimumRisk("A calibrated classifier, deciding by expected cost"),
    "metacost": MetaCost("Domingos: any learner, on labels of least expected cost"),
    "costing": Costing("Zadrozny et al.: a vote of any learner, on samples drawn by cost"),
    "gradient-boosting": GradientBoosting("Trees stopped early, deciding by expected cost"),
    "auto": Auto("A calibrated blend that aims to lose the least money; start here"),
    "fixed-rules": Rules("Rules that you write, such as today's, for a baseline"),
    "flag-none": FlagNoneOrAll("Flags nothing"),
    "flag-all": FlagNoneOrAll("Flags every row where a flag can pay", flag=True),
}
