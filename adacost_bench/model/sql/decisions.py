"""A policy in SQL: from a row's score and costs to its flag."""

from adacost_bench.base.errors import InputError
from adacost_bench.costs.outcomes import OUTCOMES
from adacost_bench.model.model import Model
from adacost_bench.model.sql import syntax
from adacost_bench.model.sql.formulas import finite_number
from adacost_bench.model.sql.inputs import Inputs
from adacost_bench.model.sql.scores import probability
from adacost_bench.model.sql.steps import ROW
from adacost_bench.policies import ExpectedCost, Vote
from adacost_bench.policies.budget import ROUNDING, Budget
from adacost_bench.policies.periods import Period


def flag(model: Model, score: str, inputs: Inputs) -> str:
    """1 or 0, and NULL for a row that `predict` would refuse for its cost, date or weight."""
    policy, costs = model.policy, model.cost_model.expressions()
    assert policy is not None
    fn, fp, tp, tn = (finite_number(costs.get(name, 0.0), inputs, name) for name in OUTCOMES)
    unknown = [f"{fn} + {fp} + {tp} + {tn} IS NULL"]
    match policy.without_budget:
        case Vote():
            condition = f"{score} > 0"
        case ExpectedCost():
            condition = f"{score} * ({fn} - {tp}) > (1 - {score}) * ({fp} - {tn})"
        case _:
            raise InputError(f"This way of deciding cannot be exported as SQL. {policy.describe()}")
    condition += f" AND ({fn} > {tp} OR {fp} < {tn})"
    if isinstance(policy, Budget):
        schema = model.schema_for_answers
        chance = score if model.scorer.gives_probabilities else probability(score, inputs.steps)
        saving = f"{chance} * ({fn} - {tp}) - (1 - {chance}) * ({fp} - {tn})"
        saving = inputs.steps.named("saving", saving)
        date = inputs.date(schema.date.name) if schema.date and policy.needs_dates else None
        weight = inputs.weight(schema.weight) if schema.weight else None
        if date:
            unknown.append(f"{date} IS NULL")
        if weight:
            unknown.append(f"{weight} IS NULL OR {weight} < 0")
        order = [f"{saving} DESC", f"{score} DESC", f"{fn} DESC"]
        condition = _within_budget(policy, f"{condition} AND {saving} > 0", order, date, weight)
    return syntax.case([(" OR ".join(unknown), "NULL"), (condition, "1")], "0")


def _within_budget(
    budget: Budget, eligible: str, order: list[str], date: str | None, weight: str | None
) -> str:
    period = [f"PARTITION BY {_period(budget.per, date)}"] if date else []
    keys = [f"CASE WHEN {eligible} THEN 0 ELSE 1 END", *order, *filter(None, [date]), ROW]
    queue = [*period, "ORDER BY", syntax.indented(keys, ","), "ROWS UNBOUNDED PRECEDING"]
    total, rounding = f"SUM({weight})" if weight else "COUNT(*)", syntax.number(ROUNDING)
    limit = str(budget.most_flags)
    if budget.share is not None:
        rows = f"{total} OVER ({''.join(period)})"
        limit = f"FLOOR({syntax.number(budget.share)} * {rows} * {rounding})"
    return f"{eligible}\n  AND {total} OVER (\n{syntax.indented(queue)}\n) <= {limit} * {rounding}"


def _period(per: Period, date: str) -> str:
    """From the date's text, since the engines do not share any function of dates."""
    if per != "week":
        return f"SUBSTR({date}, 1, {10 if per == 'day' else 7})"
    year, month, day = (f"CAST(SUBSTR({date}, {at}) AS INTEGER)" for at in ("1, 4", "6, 2", "9, 2"))
    # In a year that starts in March, the leap day comes last and the months follow a line.
    year = f"({year} - CASE WHEN {month} < 3 THEN 1 ELSE 0 END)"
    before_year = f"FLOOR({year} * 365.25e0) - FLOOR({year} / 1e2) + FLOOR({year} / 4e2)"
    before_month = f"FLOOR((153 * (({month} + 9) % 12) + 2) / 5e0)"
    # 1 March of the year 0 was a Wednesday.
    return f"FLOOR(({before_year} + {before_month} + {day} + 1) / 7e0)"
