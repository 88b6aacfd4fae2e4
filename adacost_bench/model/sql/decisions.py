"""A policy in SQL: from a row's score and costs to its flag."""

from adacost_bench.base.errors import InputError
from adacost_bench.costs import OUTCOMES
from adacost_bench.model.model import Model
from adacost_bench.model.sql import dates, syntax
from adacost_bench.model.sql.formulas import Formulas
from adacost_bench.model.sql.scores import probability
from adacost_bench.model.sql.steps import ROW, Steps
from adacost_bench.policies import ExpectedCost, Vote
from adacost_bench.policies.allocation import ROUNDING
from adacost_bench.policies.budget import Budget
from adacost_bench.policies.periods import Period


def flag(model: Model, score: str, formulas: Formulas) -> str:
    """1 or 0, and NULL for a row that `predict` would refuse for its cost, date or weight."""
    policy, costs = model.policy, model.cost_model.expressions()
    inputs = formulas.inputs
    assert policy is not None
    fn, fp, tp, tn = (formulas.value(costs.get(name, 0.0), name) for name in OUTCOMES)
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
        date = inputs.row_date if policy.needs_dates else None
        weight = inputs.weight(schema.weight) if schema.weight else None
        if date:
            unknown.append(f"{date} IS NULL")
        if weight:
            unknown.append(f"{weight} IS NULL OR {weight} < 0")
        order = [f"{saving} DESC", f"{score} DESC", f"{fn} DESC"]
        condition = _within_budget(
            policy, f"{condition} AND {saving} > 0", order, date, weight, inputs.steps
        )
    return syntax.case([(" OR ".join(unknown), "NULL"), (condition, "1")], "0")


def _within_budget(
    budget: Budget,
    eligible: str,
    order: list[str],
    date: str | None,
    weight: str | None,
    steps: Steps,
) -> str:
    period = [f"PARTITION BY {_period(budget.per, date, steps)}"] if date else []
    keys = [f"CASE WHEN {eligible} THEN 0 ELSE 1 END", *order, *filter(None, [date]), ROW]
    queue = [*period, "ORDER BY", syntax.indented(keys, ","), "ROWS UNBOUNDED PRECEDING"]
    total, rounding = f"SUM({weight})" if weight else "COUNT(*)", syntax.number(ROUNDING)
    limit = str(budget.most_flags)
    if budget.share is not None:
        rows = f"{total} OVER ({''.join(period)})"
        limit = f"FLOOR({syntax.number(budget.share)} * {rows} * {rounding})"
    return f"{eligible}\n  AND {total} OVER (\n{syntax.indented(queue)}\n) <= {limit} * {rounding}"


def _period(per: Period, date: str, steps: Steps) -> str:
    if per == "month":
        return dates.month_number(date, steps)
    return dates.day_number(date) if per == "day" else dates.week_number(date)
