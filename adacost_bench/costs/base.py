"""What every cost model provides: its costs, its config and its wording."""

from dataclasses import dataclass
from typing import Annotated, ClassVar, TypeVar

import numpy as np
import pandas as pd
from pydantic import AfterValidator, BaseModel, ConfigDict

from adacost_bench.base.arrays import BoolArray, Floats
from adacost_bench.base.errors import InputError
from adacost_bench.base.one_or_more import OneOrMore
from adacost_bench.costs.outcomes import OUTCOMES, Costs
from adacost_bench.formulas.expression import CostColumns, Expression, columns_in, evaluate

LARGEST_COST = 1e15  # Far above any sum of money, and far below where a total would overflow.


class RowCostError(InputError):
    """A row whose cost is not a finite number. A caller that knows the row's line can name it."""

    row = 0  # From 0, in the table that `costs` was given.


class CostModel:
    """One cost setting of an experiment: it turns a table's cost columns into `Costs`."""

    name: ClassVar[str]

    def expressions(self) -> dict[str, Expression]:
        """How each outcome's cost follows from a row. An outcome that is left out costs 0."""
        raise NotImplementedError

    def describe(self) -> str:
        """The costs in a sentence."""
        raise NotImplementedError

    @property
    def setting(self) -> float | None:
        """The value that an experiment varies, if the model has one."""
        return None

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns that `costs` reads."""
        return columns_in(*self.expressions().values())

    def costs(self, table: CostColumns) -> Costs:
        expressions = self.expressions()
        return Costs(*(_finite(name, expressions.get(name, 0.0), table) for name in OUTCOMES))

    def reference_excess(
        self, costs: Costs, positive: BoolArray, weights: Floats | None = None
    ) -> float:
        """The excess that counts as a loss of 100%: every row wrong."""
        factors = costs.factors(positive)
        return float((factors if weights is None else factors * weights).sum())

    def refunds(self, table: CostColumns) -> int:
        """How many rows are refunds, which cost nothing and are never flagged."""
        return 0

    def settled_rows_warning(self, never: BoolArray, always: BoolArray) -> str:
        """A warning about the rows where a flag never pays or always does, if one is due."""
        if (never & always).all():
            return "a flag changes no row's cost, so every answer is as good as any other."
        if never.all():
            return (
                "flagging nothing is always best, whatever a model says: "
                "a missed positive (fn) never costs more than a flagged one (tp)."
            )
        if always.all():
            return (
                "flagging everything is always best, whatever a model says: "
                "a flagged negative (fp) never costs more than one let through (tn)."
            )
        if (settled := never | always).any():
            counts = {"never pays": never.sum(), "always pays": (always & ~never).sum()}
            clauses = [f"{verdict} in {count:,}" for verdict, count in counts.items() if count]
            return (
                f"the costs alone settle {settled.sum():,} of {len(settled):,} rows: a flag "
                f"{', and '.join(clauses)}."
            )
        return ""


def _finite(outcome: str, expression: Expression, table: CostColumns) -> Floats:
    cost = evaluate(expression, table)
    if (finite := np.isfinite(cost)).all():
        return cost
    fix = "Check for a division by 0, a root of a negative number or a very large power."
    if not cost.ndim:
        raise InputError(f"The cost {outcome} is not a finite number.", fix)
    row = int(finite.argmin())
    values = {name: np.asarray(table[name], np.float64)[row] for name in columns_in(expression)}
    if missing := [name for name, value in values.items() if np.isnan(value)]:
        problem = f"The cost {outcome} needs '{missing[0]}', which is missing."
        fix = "Fill it in, or remove the row."
    else:
        given = " and ".join(f"'{name}' is {value:g}" for name, value in values.items())
        problem = f"The cost {outcome} is not a finite number where {given}."
    error = RowCostError(problem, fix, f"row {row + 1:,}")
    error.row = row
    raise error


@dataclass(frozen=True, kw_only=True)
class Wording:
    """How reports speak of a cost model."""

    loss_title: str  # The title of a table of losses.
    loss_phrase: str  # One loss in a sentence, with {} for the figure.
    pct_loss: str  # What %loss means.
    setting_key: str = ""  # The config's key for the setting. Empty if there is no setting.
    setting_name: str = ""  # The setting as a column's heading.
    setting_phrase: str = ""  # One setting in a sentence, with {} for its value.
    mean_phrase: str = ""  # The mean over the settings, in a sentence.
    averages_settings: bool = False  # Whether a verdict is on that mean even for a few settings.
    flags_note: str = ""  # A note for a table of flags.


class CostSettings(BaseModel):
    """The `cost` key of a config: a cost model, and the settings of it that are tried."""

    # Deferred, because a prediction imports these classes and validates none.
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    wording: ClassVar[Wording]
    regression: ClassVar[bool] = False
    reads_amount: ClassVar[bool] = False

    model: str

    @property
    def texts(self) -> tuple[str, ...]:
        """The names of columns, and the formulas, whose columns the data set has to provide."""
        return ()

    def models(
        self,
        cost_columns: pd.DataFrame,
        amount: str | None,
        y: np.ndarray,
        weights: Floats | None = None,
    ) -> tuple[CostModel, ...]:
        """A cost model for each setting, given all the labelled rows of a data set."""
        raise NotImplementedError


def _distinct(settings: tuple[float | str, ...]) -> tuple[float | str, ...]:
    if not settings:
        raise ValueError("Give at least one value")
    for setting in settings:
        if settings.count(setting) > 1:
            shown = setting if isinstance(setting, str) else f"{setting:g}"
            raise ValueError(f"{shown} is listed twice. Keep one")
    return settings


Setting = TypeVar("Setting")
OneOrMoreSettings = Annotated[OneOrMore[Setting], AfterValidator(_distinct)]
