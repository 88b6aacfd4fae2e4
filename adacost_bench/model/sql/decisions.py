"""A policy as a condition on the columns score, fn, fp, tp and tn.

A budget also reads row_date, and row_weight if the model was trained with a weight column.
"""

from adacost_bench.base.errors import InputError
from adacost_bench.model.sql import syntax
from adacost_bench.model.sql.scores import probability
from adacost_bench.policies import ExpectedCost, Policy, Vote
from adacost_bench.policies.budget import ROUNDING, Budget
from adacost_bench.policies.periods import Period

_CAN_PAY = "(fn > tp OR fp < tn)"


def flag(policy: Policy, are_probabilities: bool, row: str, weighted: bool) -> str:
    """1 or 0, and NULL for a row that `predict` would refuse for its cost, date or weight."""
    condition, unknown = _condition(policy.without_budget), "fn + fp + tp + tn IS NULL"
    if isinstance(policy, Budget):
        chance = "score" if are_probabilities else probability("score")
        condition = _within_budget(policy, condition, chance, row, weighted)
        unknown += " OR row_date IS NULL" * policy.needs_dates
        unknown += " OR row_weight IS NULL OR row_weight < 0" * weighted
    return syntax.case([(unknown, "NULL"), (condition, "1")], "0")


def _condition(policy: Policy) -> str:
    match policy:
        case Vote():
            return f"score > 0 AND {_CAN_PAY}"
        case ExpectedCost():
            return f"score * (fn - tp) > (1 - score) * (fp - tn) AND {_CAN_PAY}"
    raise InputError(f"This way of deciding cannot be exported as SQL. {policy.describe()}")


def _within_budget(budget: Budget, condition: str, chance: str, row: str, weighted: bool) -> str:
    saving = f"{chance} * (fn - tp) - (1 - {chance}) * (fp - tn)"
    eligible = f"{condition} AND {saving} > 0"
    period = [f"PARTITION BY {_period(budget.per)}"] if budget.per != "table" else []
    keys = [f"CASE WHEN {eligible} THEN 0 ELSE 1 END", f"{saving} DESC", "score DESC", "fn DESC"]
    keys += ["row_date"] * budget.needs_dates + [row]
    queue = [*period, "ORDER BY", syntax.indented(keys, ","), "ROWS UNBOUNDED PRECEDING"]
    total, rounding = "SUM(row_weight)" if weighted else "COUNT(*)", syntax.number(ROUNDING)
    limit = str(budget.most_flags)
    if budget.share is not None:
        rows = f"{total} OVER ({''.join(period)})"
        limit = f"FLOOR({syntax.number(budget.share)} * {rows} * {rounding})"
    return f"{eligible}\n  AND {total} OVER (\n{syntax.indented(queue)}\n) <= {limit} * {rounding}"


def _period(per: Period) -> str:
    """From the date's text, since the engines do not share any function of dates."""
    if per != "week":
        return f"SUBSTR(row_date, 1, {10 if per == 'day' else 7})"
    year, month, day = (
        f"CAST(SUBSTR(row_date, {at}) AS INTEGER)" for at in ("1, 4", "6, 2", "9, 2")
    )
    # In a year that starts in March, the leap day comes last and the months follow a line.
    year = f"({year} - CASE WHEN {month} < 3 THEN 1 ELSE 0 END)"
    before_year = f"FLOOR({year} * 365.25e0) - FLOOR({year} / 1e2) + FLOOR({year} / 4e2)"
    before_month = f"FLOOR((153 * (({month} + 9) % 12) + 2) / 5e0)"
    return (
        f"FLOOR(({before_year} + {before_month} + {day} + 1) / 7e0)"  # 1 March 0 was a Wednesday.
    )
