"""The formula language in SQL. A condition is the number 1 or 0 here too."""

from collections.abc import Collection

from adacost_bench.features.derive import Derive
from adacost_bench.features.recipe import HOUR
from adacost_bench.formulas.expression import (
    COMPARISONS,
    SECONDS_IN,
    Column,
    Expression,
    Operation,
    Text,
)
from adacost_bench.formulas.formula import in_working_order
from adacost_bench.model.sql import dates, syntax
from adacost_bench.model.sql.inputs import Inputs, comparison_key, comparison_keys, truth_of
from adacost_bench.model.sql.steps import Steps
from adacost_bench.tables.schema import DateColumn, TextColumn


class Formulas:
    def __init__(
        self, inputs: Inputs, derive: Derive | None = None, calendar: Collection[str] = ()
    ) -> None:
        self.inputs, self.steps = inputs, inputs.steps
        self._derive, self._calendar = derive or Derive(), calendar
        self._derived: dict[str, str] = {}  # From a derived column to its name in the steps.

    def feature(self, name: str) -> str:
        """A column that a scorer reads: the calendar's, a derived one, or else the table's."""
        is_worked_out = name in self._calendar or name in self._derive.names
        return self._column(name) if is_worked_out else self.inputs.feature(name)

    def value(self, expression: Expression, hint: str) -> str:
        """The name of a formula's value. It is NULL where that is missing or infinite."""
        value = self._sql(expression)
        if _may_be_infinite(expression) and not self._is(TextColumn, expression):
            value = self.steps.named("part", value)
            value = syntax.case([(f"ABS({value}) < {_infinity(self.steps)}", value)])
        return self.steps.named(hint, value)

    def holds(self, condition: Expression) -> str:
        """An SQL condition."""
        value = self._operand(condition)
        return f"{truth_of(value) if self._is(TextColumn, condition) else value} <> 0"

    def _column(self, name: str) -> str:
        if name in self._calendar and (date := self.inputs.row_date):
            return self.steps.named(name, _of_dates("hour" if name == HOUR else "weekday", [date]))
        if name not in self._derive.names:
            return self.inputs.formula_column(name)
        if name not in self._derived:
            for needed in in_working_order(self._derive.only([name]).by_name):
                if needed not in self._derived:
                    expression = self._derive.by_name[needed].expression
                    self._derived[needed] = self.value(expression, needed)
        return self._derived[name]

    def _is(self, kind: type, expression: Expression) -> bool:
        match expression:
            case Column(name) if name in self._derive.names:
                return any(text.name == name and kind is TextColumn for text in self._derive.texts)
            case Column(name):
                return isinstance(self.inputs.formula_columns.get(name), kind)
            case Operation("if", (_, then, _)):
                return self._is(kind, then)
        return isinstance(expression, Text) and kind is TextColumn

    def _operand(self, expression: Expression) -> str:
        """Short enough to be repeated."""
        sql = self._sql(expression)
        return self.steps.named("part", sql) if isinstance(expression, Operation) else sql

    def _sql(self, expression: Expression) -> str:
        match expression:
            case Column(name):
                return self._column(name)
            case Text(text):
                return syntax.text(text)
            case Operation("if", (condition, then, otherwise)):
                branch = self.holds(condition), self._operand(then)
                return syntax.case([branch], self._operand(otherwise))
            case Operation("and" | "or" as operator, operands):
                return _counted(f" {operator.upper()} ".join(map(self.holds, operands)))
            case Operation("not", (only,)):
                return _counted(f"NOT {self.holds(only)}")
            case Operation("truth", (only,)):
                return _counted(self.holds(only))
            case Operation("missing", (only,)):
                return _counted(f"{self._operand(only)} IS NULL")
            case Operation(operator, operands) if operator in (*COMPARISONS, "in"):
                return _counted(self._comparison(operator, operands))
            case Operation(operator, operands) if operator in (*SECONDS_IN, "hour", "weekday"):
                return _of_dates(operator, self._dates(operands))
            case Operation(operator, operands):
                sql = _arithmetic(operator, list(map(self._operand, operands)), self.steps)
                if not any(map(_may_be_infinite, operands)):
                    return sql
                # Infinity less infinity is NaN, which two engines take for the greatest number.
                return f"NULLIF({sql}, {_infinity(self.steps)} - {_infinity(self.steps)})"
        return syntax.double(syntax.number(expression))  # PostgreSQL would work in decimals.

    def _comparison(self, operator: str, operands: tuple[Expression, ...]) -> str:
        if any(self._is(DateColumn, operand) for operand in operands):
            left, *right = self._dates(operands)
        elif self._is(TextColumn, operands[0]):
            first, *others = sorted(operands, key=lambda operand: isinstance(operand, Text))
            left, right = self._key(first), []
            for other in others:
                right += (
                    comparison_keys(other.text) if isinstance(other, Text) else [self._key(other)]
                )
            return f"{left} {'NOT IN' if operator == '!=' else 'IN'} ({', '.join(right)})"
        else:
            left, *right = map(self._operand, operands)
        if operator == "in":
            return f"{left} IN ({', '.join(right)})"
        return f"{left} {'=' if operator == '==' else operator} {right[0]}"

    def _key(self, text: Expression) -> str:
        columns = self.inputs.formula_columns | {own.name: own for own in self._derive.texts}
        column = columns[text.name] if isinstance(text, Column) else None
        known = column.categories if isinstance(column, TextColumn) else ()
        return self.steps.named("compared", comparison_key(self._operand(text), known))

    def _dates(self, operands: tuple[Expression, ...]) -> list[str]:
        """Two columns are taken as instants, so that a clock change does not come between them."""
        moments = []
        for operand in operands:
            if isinstance(operand, Text):
                moments.append(dates.Moment(dates.literal(operand.text)))
            else:
                assert isinstance(operand, Column)
                column = self.inputs.formula_columns[operand.name]
                assert isinstance(column, DateColumn)
                moments.append(self.inputs.date(column))
        instants = [moment.instant for moment in moments if moment.instant]
        return instants if len(instants) > 1 else [moment.shown for moment in moments]


def _counted(condition: str) -> str:
    return syntax.double(f"CAST({condition} AS INTEGER)")


def _of_dates(operator: str, operands: list[str]) -> str:
    if operator in SECONDS_IN:
        return f"({operands[0]} - {operands[1]}) / {SECONDS_IN[operator]}e6"
    date, day = operands[0], dates.day_number(operands[0])
    if operator == "hour":
        return f"FLOOR({date} / {dates.HOUR}) - 24 * {day}"
    return f"{day} + 4 - 7 * {dates.week_number(date)}"


def _arithmetic(operator: str, operands: list[str], steps: Steps) -> str:
    """Where numpy gives NaN or infinity, an engine may stop the query. It is never asked."""
    match operator, operands:
        case "abs", [only]:
            return f"ABS({only})"
        case "negative", [only]:
            return f"(- {only})"
        case "sqrt", [only]:
            return syntax.case([(f"{only} >= 0", f"SQRT(ABS({only}))")])
        case "log", [only]:
            logarithm = f"LN(NULLIF(ABS({only}), 0))"
            return syntax.case(
                [(f"{only} > 0", logarithm), (f"{only} = 0", f"-{_infinity(steps)}")]
            )
        case "/", [left, right]:
            unbounded = f"NULLIF({left}, 0) * {_infinity(steps)}"
            return syntax.case([(f"{right} = 0", unbounded)], f"{left} / NULLIF({right}, 0)")
        case "**", [base, power]:
            return _power(steps.named("base", base), steps.named("power", power), steps)
        case "min" | "max", [left, right]:  # The engines do not share a function for this.
            first, second = (left, right) if operator == "min" else (right, left)
            return syntax.case([(f"{left} <= {right}", first), (f"{left} > {right}", second)])
    return f"({f' {operator} '.join(operands)})"


def _power(base: str, power: str, steps: Steps) -> str:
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
    if not isinstance(expression, Operation) or expression.operator in COMPARISONS:
        return False
    operator, operands = expression.operator, expression.operands
    return operator in ("/", "**", "log") or any(map(_may_be_infinite, operands))


def _infinity(steps: Steps) -> str:
    spelt = syntax.case([(steps.in_sqlite, "'9e999'")], "'Infinity'")
    return steps.named("infinity", syntax.double(spelt))
