"""A policy in SQL: from a row's scores and costs to its action's index in the cost table."""

from collections.abc import Sequence
from functools import cached_property

from adacost_bench.base.errors import InputError
from adacost_bench.formatting.text import listed
from adacost_bench.model.model import Model
from adacost_bench.model.sql import dates, syntax
from adacost_bench.model.sql.formulas import Formulas
from adacost_bench.model.sql.scores import probability, softmax
from adacost_bench.model.sql.steps import ROW, Steps
from adacost_bench.policies import Budget, ExpectedCost, Policy, Vote
from adacost_bench.policies.allocation import ROUNDING
from adacost_bench.policies.periods import Period
from adacost_bench.policies.rules import FixedRules, Overrides, Rule
from adacost_bench.policies.threshold import Threshold

# What an action is worth where it is ruled out. The engines do not share a way to write -inf.
RULED_OUT, BEYOND_ANY_SAVING = "(-1e300)", "1e299"


class Decision:
    """Its methods mirror those of `Policy`. A list of values has one for each action."""

    def __init__(self, model: Model, scores: list[str], formulas: Formulas) -> None:
        self._model, self._scores, self._formulas = model, scores, formulas
        self._steps, self._costs = formulas.steps, model.cost_model
        self._needed: dict[str, None] = {}  # Values without which `predict` refuses a row.
        expressions = self._costs.expressions()

        def cell(outcome: str) -> str:
            if isinstance(cost := expressions.get(outcome, 0.0), int | float):
                return syntax.double(syntax.number(cost))
            self._needed[value := formulas.value(cost, f"cost {outcome}")] = None
            return value

        self._table = [list(map(cell, outcomes)) for outcomes in self._costs.outcomes]

    def action(self, policy: Policy) -> str:
        """NULL for a row that `predict` would refuse for its cost, date or weight."""
        if len(policy.budgets) > 1:
            actions = listed(f"'{budget.action}'" for budget in policy.budgets)
            raise InputError(
                f"This model has budgets for {actions}, and SQL can spend only one budget.",
                "Use `predict`, or train with one budget.",
            )
        index = self._within(policy) if isinstance(policy, Budget) else self._choice(policy)
        if self._needed:
            unknown = syntax.total(list(self._needed))
            index = syntax.case([(f"{unknown} IS NOT NULL", index)])
        return self._steps.named("action's number", index)

    def _choice(self, policy: Policy) -> str:
        match policy:
            case ExpectedCost():
                return syntax.at_greatest(self._savings, range(len(self._savings)))
            case Vote() if len(self._scores) > 1:
                named = [self._costs.actions.index(label) for label in self._costs.classes]
                return syntax.at_greatest(self._scores, named)
            case Vote():
                return self._if_positive(f"{self._scores[0]} > 0")
            case Threshold(threshold) if threshold is not None:
                return self._if_positive(f"{self._scores[0]} > {syntax.number(threshold)}")
            case FixedRules(rules):
                return self._by_rules(rules, self._actions_of(rules), "0")
            case Overrides(inner, rules):
                return self._by_rules(rules, self._actions_of(rules), self._choice(inner))
        raise InputError(f"This way of deciding cannot be exported as SQL. {policy.describe()}")

    def _options(self, policy: Policy) -> list[str]:
        actions = range(len(self._costs.actions))
        match policy:
            case ExpectedCost():
                return self._savings
            case Overrides(inner, rules):
                own, options = self._actions_of(rules), self._options(inner)
                worths = (
                    ["0" if one == str(each) else RULED_OUT for one in own] for each in actions
                )
                return [self._by_rules(rules, *both) for both in zip(worths, options, strict=True)]
            case FixedRules(rules):
                ranks = [str(rank) for rank in range(len(rules), 0, -1)]
                worth = [self._by_rules(rules, ranks, "0")] * len(actions)
            case _:
                worth = self._savings
        chosen = self._steps.named("choice", self._choice(policy))
        others = (
            syntax.case([(f"{chosen} = {each}", worth[each])], RULED_OUT) for each in actions[1:]
        )
        return ["0", *others]

    @cached_property
    def _savings(self) -> list[str]:
        chances = self._scores
        if not self._model.scorer.gives_probabilities:
            many = len(chances) > 1
            chances = (
                softmax(chances, self._steps) if many else [probability(chances[0], self._steps)]
            )
        if len(chances) == 1:
            chances = [f"(1 - {chances[0]})", chances[0]]
        savings = ["0"]
        for action, name in enumerate(self._costs.actions[1:], 1):
            pairs = zip(chances, self._table, strict=True)
            terms = [f"{chance} * ({costs[0]} - {costs[action]})" for chance, costs in pairs]
            savings.append(self._steps.named(f"saving of {name}", syntax.total(terms)))
        return savings

    def _if_positive(self, condition: str) -> str:
        """As `CostTable.actions_for`."""
        negative, positive = self._table
        if not self._costs.is_yes_or_no:
            cheapest = syntax.at_greatest([f"-{cost}" for cost in positive], range(len(positive)))
            return syntax.case([(condition, cheapest)], "0")
        can_pay = f"{positive[0]} > {positive[1]} OR {negative[1]} < {negative[0]}"
        return syntax.case([(f"{condition} AND ({can_pay})", "1")], "0")

    def _actions_of(self, rules: Sequence[Rule]) -> list[str]:
        return [str(self._costs.actions.index(rule.action)) for rule in rules]

    def _by_rules(self, rules: Sequence[Rule], results: Sequence[str], otherwise: str) -> str:
        """The result for the first rule that matches."""
        holds = self._formulas.holds
        conditions = (holds(rule.when.expression) if rule.when else "1 = 1" for rule in rules)
        numbered = [(condition, str(index)) for index, condition in enumerate(conditions)]
        first = self._steps.named("rule", syntax.case(numbered))
        return syntax.case([(str(at), sql) for at, sql in enumerate(results)], otherwise, of=first)

    def _within(self, budget: Budget) -> str:
        """As `Bids`, with each period's rows in a queue from the greatest gain down."""
        if budget.live:
            raise InputError(
                f"This model's budget of {budget.limit_in_words} is live, and SQL does not decide"
                " rows as they come.",
                "Use `predict` or `model.live`, or train without `live`.",
            )
        steps, budgeted = self._steps, budget.index_in(self._costs.actions)
        options = [steps.named("worth", syntax.double(sql)) for sql in self._options(budget.policy)]
        free = [action for action in range(len(options)) if action != budgeted]
        worths = [options[action] for action in free]
        gain = steps.named("gain", f"{options[budgeted]} - {syntax.at_greatest(worths, worths)}")
        # A row that can have no other action gets it even past the limit.
        placed = f"{gain} > {BEYOND_ANY_SAVING} OR {gain} > 0 AND {self._fits(budget, gain)}"
        return syntax.case([(placed, str(budgeted))], syntax.at_greatest(worths, free))

    def _fits(self, budget: Budget, gain: str) -> str:
        inputs, weight_column = self._formulas.inputs, self._model.schema.weight
        date = inputs.row_date if budget.needs_dates else None
        total, rounding = "COUNT(*)", syntax.number(ROUNDING)
        if date:
            self._needed[date] = None
        if weight_column:
            weight = inputs.weight(weight_column)
            self._needed[syntax.case([(f"{weight} >= 0", weight)])] = None
            total = f"SUM({weight})"
        keys = [f"COALESCE({gain}, 0) DESC"]
        if len(self._scores) == 1:  # Ties go by the score, and then by the cost of a miss.
            keys += [f"{self._scores[0]} DESC", f"{self._table[1][0]} DESC"]
        period = [f"PARTITION BY {_period(budget.per, date, self._steps)}"] if date else []
        keys += [*filter(None, [date]), ROW]
        queue = [*period, "ORDER BY", syntax.indented(keys, ","), "ROWS UNBOUNDED PRECEDING"]
        limit = str(budget.most_flags)
        if budget.share is not None:
            rows = f"{total} OVER ({''.join(period)})"
            limit = f"FLOOR({syntax.number(budget.share)} * {rows} * {rounding})"
        return f"{total} OVER (\n{syntax.indented(queue)}\n) <= {limit} * {rounding}"


def _period(per: Period, date: str, steps: Steps) -> str:
    if per == "month":
        return dates.month_number(date, steps)
    return dates.day_number(date) if per == "day" else dates.week_number(date)
