"""A cost model's arithmetic."""

from collections.abc import Iterator

from adacost_bench.base.errors import InputError
from adacost_bench.formulas.expression import Column, Expression, Operation
from adacost_bench.model.sql import syntax
from adacost_bench.model.sql.inputs import Inputs

_LONGEST = 1_000_000  # Each min or max repeats its operands, so nested ones grow quickly.


def cost(expression: Expression, inputs: Inputs) -> str:
    """NULL where a column that it reads is missing."""
    if isinstance(expression, Column):
        return inputs.number(expression.name)
    if not isinstance(expression, Operation):
        return syntax.number(expression)
    sql = _operation(expression.operator, [cost(it, inputs) for it in _operands(expression)])
    if len(sql) > _LONGEST:
        raise InputError(
            "A cost formula has too many nested calls of min and max to be written in SQL.",
            "Put that cost in a column of its own, and train again.",
        )
    return sql


def _operands(operation: Operation) -> Iterator[Expression]:
    """min(min(a, b), c) has three."""
    for it in operation.operands:
        if isinstance(it, Operation) and it.operator == operation.operator in ("min", "max"):
            yield from _operands(it)
        else:
            yield it


def _operation(operator: str, operands: list[str]) -> str:
    match operator, operands:
        case "abs", [only]:
            return f"ABS({only})"
        case "negative", [only]:
            return f"(- {only})"
        case "**", [base, power]:
            return f"POWER({base}, {power})"
        case ">", [left, right]:
            return syntax.case([(f"{left} > {right}", "1e0"), (f"{left} <= {right}", "0e0")])
        case "min" | "max", _:  # The engines do not share a function for this.
            beats = "<=" if operator == "min" else ">="
            rivals = [(it, operands[:at] + operands[at + 1 :]) for at, it in enumerate(operands)]
            return syntax.case(
                [
                    (" AND ".join(f"{it} {beats} {other}" for other in rest), it)
                    for it, rest in rivals
                ]
            )
    return f"({f' {operator} '.join(operands)})"
