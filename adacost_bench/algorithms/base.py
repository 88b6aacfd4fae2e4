"""What the runner asks of any algorithm, and the two that need no learner."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import repeat
from typing import Annotated, Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, Field
from sklearn.base import BaseEstimator, clone

from adacost_bench.algorithms.adapters import cost_arguments, fit_arguments
from adacost_bench.algorithms.training import Fit, Training
from adacost_bench.base.errors import InputError
from adacost_bench.costs import CostModel, CostTable
from adacost_bench.formatting.text import listed
from adacost_bench.learners.constant import ConstantFlag
from adacost_bench.policies import Policy, Vote
from adacost_bench.policies.rules import Rule

MAX_ROUNDS = 100_000
Rounds = Annotated[int, Field(ge=1, le=MAX_ROUNDS)]


class Options(BaseModel):
    """The keys that a config may set beside an algorithm's name and label."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @property
    def need_a_trial(self) -> bool:
        """Whether some of them are only checked by a fit."""
        return False

    @property
    def caution(self) -> str:
        """What they do that their author probably did not mean."""
        return ""


@dataclass(frozen=True)
class Algorithm:
    about: str
    options: Options

    regresses: ClassVar[bool] = False
    learns_many_classes: ClassVar[bool] = False

    @property
    def shares_fit(self) -> bool:
        """Whether one job serves every cost setting, because fitting mostly ignores the costs."""
        return False

    @property
    def policy(self) -> Policy:
        return Vote()

    @property
    def rules(self) -> tuple[Rule, ...]:
        """Those that the config gives it, whose columns have to be read."""
        return ()

    @property
    def cost_blind(self) -> bool:
        """Whether neither its fit nor its decision sees the costs."""
        return False

    @property
    def need_a_trial(self) -> bool:
        return self.options.need_a_trial

    @property
    def caution(self) -> str:
        return self.options.caution

    @property
    def fit_code(self) -> list[Any]:
        """What a job's key must cover besides the estimator."""
        return [type(self).fit, type(self)._fit, repr(self.policy)]

    def check_costs(self, costs: CostModel) -> None:
        """Refuse, before any fit, a choice of actions that it cannot make."""
        self.check_classes(costs)
        if self.policy.names_a_class and not (costs.is_yes_or_no or costs.is_square):
            raise InputError(
                f"It only gives a vote, which cannot choose among {listed(costs.actions)}.",
                "Add `calibrate: sigmoid` to its entry, which turns the vote into probabilities.",
            )

    def check_classes(self, costs: CostModel) -> None:
        if costs.class_labels and not self.learns_many_classes:
            raise InputError(
                "It needs a target of positives and negatives, and these costs are by class.",
                "For many classes, use auto, additive, gradient-boosting, min-risk, metacost,"
                " adacost-mh or adacost-mr.",
            )

    def with_options(self, given: Mapping[str, Any]) -> Self:
        """This algorithm as a config sets it. Wrong options raise pydantic's ValidationError."""
        options = type(self.options).model_validate({**dict(self.options), **given})
        return replace(self, options=options)

    def config_keys(self) -> dict[str, Any]:
        """Every option, as a config would set it."""
        return self.options.model_dump(mode="json", by_alias=True)

    def estimator(self, rounds: int, seed: int, regression: bool = False) -> BaseEstimator:
        """The unfitted estimator. Its class and parameters say all that a fit depends on."""
        raise NotImplementedError

    def fit(self, estimator: BaseEstimator, training: Training) -> Iterator[Fit]:
        """A fit for each of the training's costs in turn, or one for regression."""
        if self.shares_fit or not training.costs:
            yield from repeat(self._fit(estimator, training, None), len(training.costs) or 1)
            return
        for costs in training.costs:
            if training.rows.classes or costs.training_factors(training.rows.y).any():
                yield self._fit(estimator, training, costs)
            else:  # No mistake costs anything, so there is nothing to learn.
                yield training.fit_of(ConstantFlag().fit(training.rows.X), Vote())

    def _fit(self, estimator: BaseEstimator, training: Training, costs: CostTable | None) -> Fit:
        rows, arguments = training.rows, fit_arguments(estimator.fit, training)
        if costs is not None:
            arguments |= cost_arguments(estimator.fit, rows, costs)
        return training.fit_of(clone(estimator).fit(rows.X, rows.y, **arguments), self.policy)


@dataclass(frozen=True)
class FlagNoneOrAll(Algorithm):
    options: Options = field(default_factory=Options)
    flag: bool = False

    shares_fit = True

    def check_costs(self, costs: CostModel) -> None:
        self.check_classes(costs)

    def check_classes(self, costs: CostModel) -> None:
        if costs.class_labels:
            fix = "Remove it. The report compares every algorithm with the best constant action."
            raise InputError("It needs a target with two classes.", fix)

    def estimator(self, rounds: int, seed: int, regression: bool = False) -> BaseEstimator:
        return ConstantFlag(self.flag)
