"""The cost model `credit`: the costs of lending, after Bahnsen, Aouada and Ottersten (2014)."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from pydantic import AfterValidator, Field, field_validator

from adacost_bench.base.stored import stored
from adacost_bench.costs.base import CostModel, CostSettings, LabelledRows, Wording
from adacost_bench.formulas.expression import Expression, apply, columns_in
from adacost_bench.formulas.formula import Formula, parse, quote

MAX_INTEREST = 2  # 200% a year. A larger number was probably meant as a percentage.


def _as_fraction(rate: float) -> float:
    if rate > MAX_INTEREST:
        raise ValueError(f"Write a yearly rate as a fraction: {rate / 100:g} for {rate:g}%")
    return rate


YearlyRate = Annotated[float, Field(ge=0), AfterValidator(_as_fraction)]


def annuity(yearly_rate: float, months: int) -> float:
    """The present value of a payment of 1 at the end of each month."""
    monthly = yearly_rate / 12
    return (1 - (1 + monthly) ** -months) / monthly if monthly > 1e-9 else months


@stored("cost.credit")
@dataclass(frozen=True)
class CreditCost(CostModel):
    """A positive is a default, and a flag refuses the loan."""

    name = "credit"
    line: Formula
    loss_given_default: float
    profit_rate: float  # The profit on a repaid loan, as a share of its line.
    alternative_loss: float  # The expected loss on lending to an average customer instead.

    def expressions(self) -> dict[str, Expression]:
        line = self.line.expression
        refusal = apply("+", apply("*", self.profit_rate, line), self.alternative_loss)
        return {"fn": apply("*", self.loss_given_default, line), "fp": apply("max", refusal, 0.0)}

    def describe(self) -> str:
        sign = "plus" if self.alternative_loss >= 0 else "less"
        return (
            f"A missed default costs {100 * self.loss_given_default:g}% of the credit line, which "
            f"is {self.line.text}. Refusing a good customer costs {self.profit_rate:.2%} of the "
            f"line {sign} {abs(self.alternative_loss):,.2f}, and never less than 0."
        )


class CreditSettings(CostSettings):
    wording = Wording(
        loss_title="Money lost, in the currency of the credit lines",
        loss_phrase="a loss of {} (in the currency of the credit lines)",
        pct_loss="%loss is the cost of missed defaults and refused good customers as a percentage"
        " of the cost if every row were wrong.",
    )

    model: Literal["credit"] = "credit"
    line: str  # Always a formula, so that a column which it names stays a feature.
    interest: YearlyRate = 0.0479
    cost_of_funds: YearlyRate = 0.0294
    months: int = Field(default=24, ge=1, le=1200)
    loss_given_default: float = Field(default=0.75, gt=0, le=1)

    @field_validator("line")
    @classmethod
    def _is_formula(cls, line: str) -> str:
        parse(line)
        return line

    @property
    def texts(self) -> tuple[str, ...]:
        return tuple(map(quote, columns_in(parse(self.line))))

    def models(self, rows: LabelledRows) -> tuple[CostModel, ...]:
        line, lost_share = Formula(self.line), self.loss_given_default
        profit = annuity(self.cost_of_funds, self.months) / annuity(self.interest, self.months) - 1
        # Where a default loses the whole line, fn is the line, checked as any cost is.
        lines = CreditCost(line, 1, 0, 0).costs(rows.cost_columns).values[:, 1, 0]
        mean_line = np.average(np.broadcast_to(lines, len(rows.y)), weights=rows.weights)
        defaults = np.average(rows.y, weights=rows.weights)
        alternative = mean_line * (defaults * lost_share - (1 - defaults) * profit)
        return (CreditCost(line, lost_share, profit, float(alternative)),)
