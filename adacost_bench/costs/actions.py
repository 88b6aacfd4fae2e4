"""The cost model `actions`: a cost for each action that can be taken, by the row's class."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, model_validator

from adacost_bench.base.errors import InputError, suggest
from adacost_bench.base.stored import require, stored
from adacost_bench.base.task import BINARY_CLASSES, Task
from adacost_bench.costs.base import CostModel, CostSettings, LabelledRows, Wording
from adacost_bench.costs.matrix import Cost, Entry, entry_of, expression_of, number_or_text, shown
from adacost_bench.formatting.text import listed
from adacost_bench.formulas.expression import Expression
from adacost_bench.tables.labels import matching

MAX_ACTIONS = 50
OTHER = "other"  # Stands for the classes that an action does not name.
_MAX_COSTS_IN_WORDS = 16


@stored("cost.actions")
@dataclass(frozen=True)
class ActionCosts(CostModel):
    name = "actions"
    action_names: tuple[str, ...]  # The default first, if there is one.
    entries: tuple[tuple[Entry, ...], ...]  # By action, and then by class.
    has_default: bool = False
    labels: tuple[str, ...] = ()  # The target's, where there are many classes.

    def __post_init__(self) -> None:
        require(len(set(self.actions)) == len(self.entries) > 1, "the actions do not match")
        require({len(costs) for costs in self.entries} == {len(self.classes)}, "a cost is missing")

    @property
    def task(self) -> Task:
        return Task.MANY_CLASSES if self.labels else Task.TWO_CLASSES

    @property
    def classes(self) -> tuple[str, ...]:
        return self.labels or BINARY_CLASSES

    @property
    def actions(self) -> tuple[str, ...]:
        return self.action_names

    @property
    def default(self) -> str | None:
        return self.actions[0] if self.has_default else None

    @property
    def names_actions(self) -> bool:
        return True

    @cached_property
    def outcomes(self) -> tuple[tuple[str, ...], ...]:
        return tuple(
            tuple(f"of {action!r} for the class {label!r}" for action in self.actions)
            for label in self.classes
        )

    def expressions(self) -> dict[str, Expression]:
        return {
            outcome: expression_of(self.entries[action][label])
            for label, outcomes in enumerate(self.outcomes)
            for action, outcome in enumerate(outcomes)
        }

    def describe(self) -> str:
        if len(self.actions) * len(self.classes) > _MAX_COSTS_IN_WORDS:
            return (
                f"Each of {len(self.actions)} actions has a cost for each of"
                f" {len(self.classes)} classes. The actions are {listed(self.actions)}."
            )
        return " ".join(map(self._in_words, self.actions, self.entries))

    def _in_words(self, action: str, entries: tuple[Entry, ...]) -> str:
        if len(set(entries)) == 1:
            return f"'{action}' costs {shown(entries[0])}."
        classes = [f"'{label}'" for label in self.labels] or ["a negative", "a positive"]
        costs = (f"{shown(cost)} for {label}" for cost, label in zip(entries, classes, strict=True))
        return f"'{action}' costs {listed(costs)}."


def _by_class(given: Any) -> Any:
    return given if isinstance(given, dict) else {OTHER: number_or_text(given)}


class ActionsSettings(CostSettings):
    wording = Wording(
        loss_title="Loss in the unit of the costs",
        loss_phrase="a cost of {} (in the unit of the costs)",
        pct_loss="%loss is the extra cost over the right actions, as a percentage of the extra"
        " cost if every row got its worst action.",
    )

    model: Literal["actions"] = "actions"
    default: str | None = None
    actions: dict[str, Annotated[dict[str, Cost], BeforeValidator(_by_class)]]

    @model_validator(mode="after")
    def _check_actions(self) -> Self:
        if not 2 <= len(self.actions) <= MAX_ACTIONS:
            raise InputError(
                f"A choice needs 2 to {MAX_ACTIONS} actions, and this has {len(self.actions)}.",
                "List them with their costs, as in actions: {pass: {positive: amount, negative: 0},"
                " review: 5}.",
            )
        if self.default is not None and self.default not in self.actions:
            problem = f"The default is '{self.default}', and there is no such action."
            raise InputError(problem, suggest(self.default, self.actions))
        return self

    @property
    def task(self) -> Task:
        binary = self.named_classes <= set(BINARY_CLASSES)
        return Task.TWO_CLASSES if binary else Task.MANY_CLASSES

    @property
    def texts(self) -> tuple[str, ...]:
        costs = (cost for action in self._in_order() for cost in self.actions[action].values())
        return tuple(dict.fromkeys(cost for cost in costs if isinstance(cost, str)))

    def models(self, rows: LabelledRows) -> tuple[CostModel, ...]:
        model = self._model(self._in_order(), rows)
        if model.default or model.task is Task.MANY_CLASSES:
            return (model,)
        # Flags and savings count from the first action, so it is the one that suits a negative.
        for_negatives = model.costs(rows.cost_columns).values[:, 0].mean(axis=0)
        first = model.actions[for_negatives.argmin()]
        return (self._model((first, *(name for name in model.actions if name != first)), rows),)

    def _model(self, actions: tuple[str, ...], rows: LabelledRows) -> ActionCosts:
        entries = tuple(
            tuple(entry_of(cost, rows.cost_columns) for cost in self._costs_of(action, rows))
            for action in actions
        )
        return ActionCosts(actions, entries, actions[0] == self._default, rows.labels)

    @property
    def _default(self) -> str:
        return "pass" if self.default is None else self.default

    @property
    def named_classes(self) -> set[str]:
        return {label for costs in self.actions.values() for label in costs} - {OTHER}

    def _in_order(self) -> tuple[str, ...]:
        """The config's order means nothing, not even for ties."""
        return tuple(sorted(self.actions, key=lambda action: (action != self._default, action)))

    def _costs_of(self, action: str, rows: LabelledRows) -> Iterator[float | str]:
        """For each class of the data in turn."""
        given = self.actions[action]
        by_class: dict[str, float | str] = {}
        for label in sorted(given.keys() - {OTHER}):
            if not (found := matching(label, rows.classes)):
                raise InputError(
                    f"The action '{action}' has a cost for '{label}', and no row has that label.",
                    suggest(label, rows.classes),
                )
            if found[0] in by_class:
                raise InputError(f"The action '{action}' names '{found[0]}' twice.", "Keep one.")
            by_class |= dict.fromkeys(found, given[label])
        for label in rows.classes:
            if label not in by_class and OTHER not in given:
                raise InputError(
                    f"The action '{action}' has no cost for the class '{label}'.",
                    f"Add one, or add `{OTHER}`, which stands for every class that is not named.",
                )
            yield by_class[label] if label in by_class else given[OTHER]
