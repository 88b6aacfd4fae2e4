"""Rules that people wrote: those that a team follows today, and those that overrule any model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Annotated

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, field_validator, model_serializer

from adacost_bench.base.arrays import Floats, Indices
from adacost_bench.base.errors import InputError, suggest
from adacost_bench.base.stored import stored
from adacost_bench.costs import CostModel
from adacost_bench.formatting.text import one_line
from adacost_bench.formulas.formula import Condition
from adacost_bench.policies.base import Policy, ScoredRows
from adacost_bench.tables.options import Text

MAX_RULES = 500
NO_RULE = -1
_MAX_CHARACTERS_SHOWN = 200  # A list of ids can fill pages.


@stored("policy.rule")
@dataclass(frozen=True)
class Rule:
    when: Condition | None  # None matches every row.
    action: str
    name: str = ""

    @property
    def condition_in_words(self) -> str:
        text = one_line(self.when.text) if self.when else "any row"
        return text if len(text) <= _MAX_CHARACTERS_SHOWN else f"{text[:_MAX_CHARACTERS_SHOWN]}..."

    @property
    def label(self) -> str:
        return self.name or self.condition_in_words

    def describe(self) -> str:
        named = f" ({self.name})" if self.name else ""
        rows = f"if {self.condition_in_words}" if self.when else "for any other row"
        return f"'{self.action}' {rows}{named}"

    def config_keys(self) -> dict[str, str]:
        keys = {"name": self.name, "when": self.when and self.when.text, "action": self.action}
        return {key: value for key, value in keys.items() if value}

    def check(self, costs: CostModel, kind: str) -> None:
        if self.action not in costs.actions:
            raise InputError(
                f"The {kind} '{self.label}' has the action '{self.action}', and there is no such"
                " action.",
                suggest(self.action, costs.actions),
            )


class RuleOptions(BaseModel):
    """One entry of `rules` or of `overrides`."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: Annotated[Text, Field(max_length=_MAX_CHARACTERS_SHOWN)] = ""
    when: Text | None = None
    action: Text = "flag"

    @field_validator("when")
    @classmethod
    def _is_a_condition(cls, when: str | None) -> str:
        if when is None:  # Left blank by mistake, it would match every row.
            raise InputError("`when` is empty.", "Give a condition, or remove it to match any row.")
        return Condition(when).text

    @model_serializer
    def _as_given(self) -> dict[str, str]:
        return self.rule.config_keys()

    @property
    def rule(self) -> Rule:
        return Rule(Condition(self.when) if self.when else None, self.action, self.name)


def check_order(rules: Sequence[Rule]) -> None:
    for rule, following in pairwise(rules):
        if rule.when is None:
            raise InputError(
                f"'{following.label}' is never reached, because the one before it has no `when`.",
                "Give that one a condition, or put it last.",
            )


def first_matches(rules: Sequence[Rule], rows: ScoredRows) -> Indices:
    """Each row's first rule, or NO_RULE. A condition on a missing value does not match."""
    matches = np.full(len(rows), NO_RULE)
    for index, rule in reversed(list(enumerate(rules))):
        matches[rows.meet(rule.when) if rule.when else slice(None)] = index
    return matches


@stored("policy.fixed-rules")
@dataclass(frozen=True)
class FixedRules(Policy):
    """The first rule that matches decides. A row that none matches gets the default."""

    rules: tuple[Rule, ...]

    def actions(self, rows: ScoredRows) -> Indices:
        return _actions(self.rules, rows)[first_matches(self.rules, rows)]

    def options(self, rows: ScoredRows) -> Floats:
        """An earlier rule is worth more. A row that gets no place has the default."""
        matches = first_matches(self.rules, rows)
        options = np.full((len(rows), len(rows.costs.actions)), -np.inf)
        options[np.arange(len(rows)), _actions(self.rules, rows)[matches]] = (
            len(self.rules) - matches
        )
        options[:, 0] = 0
        return options

    def reasons(self, rows: ScoredRows, actions: Indices) -> np.ndarray:
        matches = first_matches(self.rules, rows)
        followed = _actions(self.rules, rows)[matches] == actions
        return _labels(self.rules)[np.where(followed, matches, NO_RULE)]

    def describe(self) -> str:
        return f"It follows the first rule that matches: {_in_words(self.rules)}."

    @property
    def priority(self) -> str:
        return "those of the earlier rules first, and then those that cost most if missed"

    @property
    def columns(self) -> tuple[str, ...]:
        return _columns(self.rules)


@stored("policy.overrides")
@dataclass(frozen=True)
class Overrides(Policy):
    """The first rule that matches decides, and no budget can undo that. `policy` has the rest."""

    policy: Policy
    rules: tuple[Rule, ...]

    def actions(self, rows: ScoredRows) -> Indices:
        matches = first_matches(self.rules, rows)
        overriding = _actions(self.rules, rows)[matches]
        return np.where(matches == NO_RULE, self.policy.actions(rows), overriding)

    def options(self, rows: ScoredRows) -> Floats:
        matches = first_matches(self.rules, rows)[:, None]
        is_chosen = np.arange(len(rows.costs.actions)) == _actions(self.rules, rows)[matches]
        only_that = np.where(is_chosen, 0, -np.inf)
        return np.where(matches == NO_RULE, self.policy.options(rows), only_that)

    def reasons(self, rows: ScoredRows, actions: Indices) -> np.ndarray:
        matches = first_matches(self.rules, rows)
        labels = _labels(self.rules)[matches]
        return np.where(matches == NO_RULE, self.policy.reasons(rows, actions), labels)

    def describe(self) -> str:
        return f"Overrides come first: {_in_words(self.rules)}. {self.policy.describe()}"

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*_columns(self.rules), *self.policy.columns)))

    @property
    def priority(self) -> str:
        return self.policy.priority

    def without(self, index: int) -> "Overrides":
        return replace(self, rules=self.rules[:index] + self.rules[index + 1 :])


def overridden(policy: Policy, overrides: Sequence[Rule]) -> Policy:
    return Overrides(policy, tuple(overrides)) if overrides else policy


def _actions(rules: Sequence[Rule], rows: ScoredRows) -> Indices:
    """Each rule's action and then, where NO_RULE points, the default."""
    return np.array([*(rows.costs.actions.index(rule.action) for rule in rules), 0])


def _labels(rules: Sequence[Rule]) -> np.ndarray:
    return np.array([*(rule.label for rule in rules), ""], object)


def _columns(rules: Sequence[Rule]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for rule in rules if rule.when for name in rule.when.columns))


def _in_words(rules: Sequence[Rule]) -> str:
    return "; ".join(rule.describe() for rule in rules)
