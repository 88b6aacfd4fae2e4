"""`fixed-rules`: what a team does today, as an algorithm that the models are measured against."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import repeat
from typing import Annotated

from pydantic import Field, field_validator
from sklearn.base import BaseEstimator

from adacost_bench.algorithms.base import Algorithm, Options
from adacost_bench.algorithms.training import Fit, Training
from adacost_bench.base.errors import InputError, suggest
from adacost_bench.base.one_or_more import OneOrMore
from adacost_bench.costs import CostModel
from adacost_bench.learners.constant import ConstantFlag
from adacost_bench.policies.rules import MAX_RULES, FixedRules, Rule, RuleOptions, check_order


class FixedRulesOptions(Options):
    rules: Annotated[OneOrMore[RuleOptions], Field(max_length=MAX_RULES)] = ()

    @field_validator("rules")
    @classmethod
    def _check_rules(cls, rules: tuple[RuleOptions, ...]) -> tuple[RuleOptions, ...]:
        if not rules:
            fix = "Add rules: [{when: vendor_score > 700, action: flag}]."
            raise InputError("fixed-rules has no rules.", fix)
        check_order([options.rule for options in rules])
        return rules


@dataclass(frozen=True)
class Rules(Algorithm):
    """It learns nothing but the classes' shares, which are every row's score."""

    options: FixedRulesOptions = field(default_factory=FixedRulesOptions)

    shares_fit = learns_many_classes = True

    @property
    def rules(self) -> tuple[Rule, ...]:
        return tuple(options.rule for options in self.options.rules)

    @property
    def policy(self) -> FixedRules:
        return FixedRules(self.rules)

    def check_costs(self, costs: CostModel) -> None:
        for rule in self.rules:
            rule.check(costs, "rule")
        if costs.default is None and self.rules[-1].when:
            raise InputError(
                "A row that no rule matches gets the default action, and there is none.",
                f"Set the cost's `default`, or end with a rule that has no `when`."
                f" {suggest('', costs.actions)}",
            )

    def estimator(self, rounds: int, seed: int, regression: bool = False) -> BaseEstimator:
        return ConstantFlag()

    def fit(self, estimator: BaseEstimator, training: Training) -> Iterator[Fit]:
        fit = Fit(training.class_shares(), training.within_budget(self.policy))
        return repeat(fit, len(training.costs))
