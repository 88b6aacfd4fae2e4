"""The formula language in SQL."""

from adacost_bench.formulas.expression import Column, Expression, Operation
from adacost_bench.model.sql import syntax
from adacost_bench.model.sql.inputs import Inputs
from adacost_bench.model.sql.steps import Steps


def finite_number(expression: Expression, inputs: Inputs, hint: str) -> str:
    """The name of a formula's value, which is NULL where it is missing or infinite."""
    value = _value(expression, inputs)
    if _may_be_infinite(expression):
        value = inputs.steps.named("part", value)
        value = syntax.case([(f"ABS({value}) < {_infinity(inputs.steps)}", value)])
    return inputs.steps.named(hint, value)


def _value(expression: Expression, inputs: Inputs) -> str:
    if isinstance(expression, Column):
        return inputs.formula_column(expression.name)
    if not isinstance(expression, Operation):
        return syntax.double(syntax.number(expression))  # PostgreSQL would work in decimals.
    steps = inputs.steps
    operands = [
        steps.named("part", _value(operand, inputs))
        if isinstance(operand, Operation)
        else _value(operand, inputs)
        for operand in expression.operands
    ]
    sql = _operation(expression.operator, operands, steps)
    if any(map(_may_be_infinite, expression.operands)):
        # Infinity less infinity is NaN, which DuckDB and PostgreSQL take for the greatest number.
        return f"NULLIF({sql}, {_infinity(steps)} - {_infinity(steps)})"
    return sql


def _operation(operator: str, operands: list[str], steps: Steps) -> str:
    match operator, operands:
        case "abs", [only]:
            return f"ABS({only})"
        case "negative", [only]:
            return f"(- {only})"
        case "/", [left, right]:  # Dividing by zero is an error in PostgreSQL and NULL in SQLite.
            unbounded = f"NULLIF({left}, 0) * {_infinity(steps)}"
            return syntax.case([(f"{right} = 0", unbounded)], f"{left} / NULLIF({right}, 0)")
        case "**", [base, power]:
            return _power(steps.named("base", base), steps.named("power", power), steps)
        case ">", [left, right]:
            return syntax.double(f"CAST({left} > {right} AS INTEGER)")
        case "min" | "max", [left, right]:  # The engines do not share a function for this.
            first, second = (left, right) if operator == "min" else (right, left)
            return syntax.case([(f"{left} <= {right}", first), (f"{left} > {right}", second)])
    return f"({f' {operator} '.join(operands)})"


def _power(base: str, power: str, steps: Steps) -> str:
    """PostgreSQL stops the query where a power has no value, or is too large or too small."""
    infinity = _infinity(steps)
    logarithm = f"{power} * LN(ABS({base}))"
    sign = f"CASE WHEN {base} < 0 AND {power} / 2 <> FLOOR({power} / 2) THEN -1 ELSE 1 END"
    branches = [
        (f"{base} = 1 OR {power} = 0", "1"),
        (f"{base} < 0 AND {power} <> FLOOR({power})", "NULL"),
        (f"{base} = 0", f"CASE WHEN {power} > 0 THEN 0 WHEN {power} < 0 THEN {infinity} END"),
        (f"{logarithm} > 709.78", f"{sign} * {infinity}"),
        (f"{logarithm} < -744", "0"),
    ]
    return syntax.case(branches, f"POWER({base}, {power})")


def _may_be_infinite(expression: Expression) -> bool:
    return isinstance(expression, Operation) and (
        expression.operator in ("/", "**") or any(map(_may_be_infinite, expression.operands))
    )


def _infinity(steps: Steps) -> str:
    spelt = syntax.case([(steps.in_sqlite, "'9e999'")], "'Infinity'")
    return steps.named("infinity", syntax.double(spelt))
