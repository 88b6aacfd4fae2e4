"""What every cost model provides: its costs, its config and its wording."""

from dataclasses import dataclass
from typing import Annotated, ClassVar, TypeVar

import numpy as np
import pandas as pd
from pydantic import AfterValidator, BaseModel, ConfigDict

from adacost_bench.base.arrays import BoolArray, Floats
from adacost_bench.base.errors import InputError
from adacost_bench.base.one_or_more import OneOrMore
from adacost_bench.base.task import BINARY_CLASSES, Task
from adacost_bench.costs.table import BINARY_ACTIONS, Costs, CostTable, stacked
from adacost_bench.formulas.expression import (
    CostColumns,
    Expression,
    columns_in,
    evaluate,
    values_in_row,
)

LARGEST_COST = 1e15  # Far above any sum of money, and far below where a total would overflow.


class RowCostError(InputError):
    """A row whose cost is not a finite number. A caller that knows the row's line can name it."""

    row = 0  # From 0, in the table that `costs` was given.


class CostModel:
    """One cost setting of an experiment: it turns a table's cost columns into a `CostTable`.

    Unless it says otherwise, it is for a yes or no decision on two classes.
    """

    name: ClassVar[str]

    @property
    def task(self) -> Task:
        return Task.TWO_CLASSES

    @property
    def classes(self) -> tuple[str, ...]:
        return BINARY_CLASSES

    @property
    def class_labels(self) -> tuple[str, ...]:
        """The target's labels, where there are many classes."""
        return self.classes if self.task is Task.MANY_CLASSES else ()

    @property
    def actions(self) -> tuple[str, ...]:
        return BINARY_ACTIONS

    @property
    def default(self) -> str | None:
        """What doing nothing amounts to. If there is such an action, it is the first."""
        return self.actions[0]

    @property
    def names_actions(self) -> bool:
        """Whether the actions' names are the user's, and so belong in the output."""
        return False

    @property
    def outcomes(self) -> tuple[tuple[str, ...], ...]:
        """The name of each cost, by class and then by action."""
        return ("tn", "fp"), ("fn", "tp")

    @property
    def is_yes_or_no(self) -> bool:
        return self.task is Task.TWO_CLASSES and len(self.actions) == 2

    @property
    def is_square(self) -> bool:
        """Whether the actions are the classes, so that to act is to name a class."""
        return set(self.actions) == set(self.classes)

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

    def costs(self, table: CostColumns) -> CostTable:
        given = {name: _finite(name, cost, table) for name, cost in self.expressions().items()}
        cells = [[given.get(name, np.zeros(())) for name in names] for names in self.outcomes]
        if self.is_yes_or_no:
            (tn, fp), (fn, tp) = cells
            return Costs(fn, fp, tp, tn, actions=self.actions)
        return CostTable(self.classes, self.actions, stacked(cells))

    def reference_excess(
        self, costs: CostTable, y: np.ndarray, weights: Floats | None = None
    ) -> float:
        """The excess that counts as a loss of 100%: every row wrong."""
        factors = costs.factors(y)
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
    values = values_in_row(table, columns_in(expression), row)
    if missing := [name for name, value in values.items() if value is None]:
        problem = f"The cost {outcome} needs '{missing[0]}', which is missing."
        fix = "Fill it in, or remove the row."
    else:
        given = " and ".join(f"'{name}' is {value}" for name, value in values.items())
        problem = f"The cost {outcome} is not a finite number where {given}."
    error = RowCostError(problem, fix, f"row {row + 1:,}")
    error.row = row
    raise error


@dataclass(frozen=True, eq=False)
class LabelledRows:
    """All the labelled rows of a data set, as far as its costs may depend on them."""

    cost_columns: pd.DataFrame
    y: np.ndarray
    weights: Floats | None = None
    amount: str | None = None
    labels: tuple[str, ...] = ()  # The target's, where there are many classes.

    @property
    def classes(self) -> tuple[str, ...]:
        return self.labels or BINARY_CLASSES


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
    def task(self) -> Task:
        return Task.REGRESSION if self.regression else Task.TWO_CLASSES

    @property
    def texts(self) -> tuple[str, ...]:
        """The names of columns, and the formulas, whose columns the data set has to provide."""
        return ()

    def models(self, rows: LabelledRows) -> tuple[CostModel, ...]:
        """A cost model for each setting."""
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
