"""`--against`: two models on the same rows and under the same costs, and which one to use."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from adacost_bench.base.arrays import Indices
from adacost_bench.base.errors import InputError
from adacost_bench.formatting.text import amount, counted
from adacost_bench.model.answers import free_name
from adacost_bench.model.model import Model
from adacost_bench.report.statistics import block_bootstrap
from adacost_bench.service.evaluation import blind_spots
from adacost_bench.service.evaluation.later_table import DecidedBatch, LaterTable
from adacost_bench.service.evaluation.tally import POOLS, Sums, labels_by_action
from adacost_bench.tables.schema import LabelColumn
from adacost_bench.tables.text import fold, quoted

MAX_LISTED = 100_000  # Of the rows on which they differ. Those of the widest gaps are kept.
# With fewer, the rare and costly mistake that would turn the gap round may not have come yet.
MIN_DIFFERING = 20

_MEASURED = ["loss", "other_loss", "gap", "gap_low", "gap_high"]


@dataclass(frozen=True)
class Rival:
    """The model to beat, with the name that the verdict gives it."""

    model: Model
    name: str


@dataclass(frozen=True, eq=False)
class Comparison:
    """The gap is `loss` less `other_loss`, so it is below 0 where this model is the better."""

    rival: str
    loss: float  # NaN where it cannot be measured, and so are the next four.
    other_loss: float
    gap: float
    gap_low: float
    gap_high: float
    resampled: str  # "rows", "days" or "groups".
    differing_rows: int  # Labelled or not.
    differing_labelled: int
    changes: pd.DataFrame  # By the other's action and this one's. Empty for regression.
    differences: pd.DataFrame  # The rows themselves.
    blind_spot: str
    notes: list[str]

    @property
    def verdict(self) -> str:
        if not self.differing_rows:
            return "keep"
        if self.differing_labelled < MIN_DIFFERING or not (self.gap_high < 0 or self.gap_low > 0):
            return "too early to say"
        return "switch" if self.gap < 0 else "keep"

    def in_words(self) -> str:
        if not self.differing_rows:
            return f"Keep {self.rival}: this model decides every row alike."
        if self.blind_spot:
            return f"Too early to say: the gap cannot be measured, because {self.blind_spot}"
        if self.differing_labelled < MIN_DIFFERING:
            rows = counted(self.differing_labelled, "labelled row")
            return f"Too early to say: this model and {self.rival} differ on only {rows}."
        side, low, high = "more", self.gap_low, self.gap_high
        if self.gap < 0:
            side, low, high = "less", -high, -low
        loses = (
            f"this model loses {amount(abs(self.gap))} {side} than {self.rival}"
            f" (95% interval {amount(low)} to {amount(high)})"
        )
        return {
            "switch": f"Switch: {loses}.",
            "keep": f"Keep {self.rival}: {loses}.",
        }.get(self.verdict, f"Too early to say: {loses}, which could be chance.")

    def frame(self) -> pd.DataFrame:
        """comparison.csv."""
        columns = [*_MEASURED, "verdict", "differing_rows", "resampled"]
        return pd.DataFrame([{name: getattr(self, name) for name in columns}])


def check_rival(model: Model, rival: Rival) -> None:
    """Both must predict the same thing, and this model's costs must price the other's actions."""
    ours, theirs = model.cost_model, rival.model.cost_model
    targets = _positives(model), _positives(rival.model)
    if ours.task is not theirs.task or (all(targets) and targets[0] != targets[1]):
        raise InputError(
            f"This model predicts {_target(model)}, and {rival.name} {_target(rival.model)}.",
            "Compare two models of one target.",
        )
    _action_indices(model, rival)


def _target(model: Model) -> str:
    return f"{model.origin.target} ({model.task.value})" if model.origin else model.task.value


def _positives(model: Model) -> set[str]:
    """The target's name is no guide, since a column may have been renamed between trainings."""
    target = model.schema.target
    return set(map(fold, target.positive)) if isinstance(target, LabelColumn) else set()


def _action_indices(model: Model, rival: Rival) -> Indices:
    """Where each of the other model's actions is among this one's."""
    ours, theirs = model.cost_model, rival.model.cost_model
    if not (unknown := [action for action in theirs.actions if action not in ours.actions]):
        return np.array([ours.actions.index(action) for action in theirs.actions], np.uint8)
    if ours.is_yes_or_no and theirs.is_yes_or_no and ours.default and theirs.default:
        return np.arange(2, dtype=np.uint8)  # A flag by another name.
    raise InputError(
        f"{rival.name} takes the action {quoted(unknown)}, which has no cost in this model.",
        f"Train it with `model: actions` and some of this model's: {quoted(ours.actions)}.",
    )


class Comparer:
    """Keeps the other model's choice for every row, and sets this one's batches against them."""

    def __init__(self, later: LaterTable, rival: Rival, rivals_table: LaterTable) -> None:
        self.model, self.rival, self._later = later.model, rival, later
        indices = _action_indices(self.model, rival)
        self._choices = np.concatenate(
            [
                rows.choices if self.model.regression else indices[rows.choices]
                for rows in rivals_table
            ]
        )
        self._by_row, self._by_block, self._changes, self._labels = Sums(), Sums(), Sums(), Sums()
        self._differing = self._differing_labelled = 0
        self._listed, self._listed_sizes = pd.DataFrame(), np.empty(0)

    def add(self, rows: DecidedBatch) -> None:
        theirs = self._choices[rows.start : rows.start + len(rows.batch)]
        differs, labelled = rows.choices != theirs, rows.labelled
        self._differing += int(differs.sum())
        self._differing_labelled += int(differs[labelled].sum())
        loss, other_loss = (rows.weights * rows.losses(each) for each in (rows.choices, theirs))
        sums = pd.DataFrame({"rows": 1, "loss": loss, "other_loss": other_loss})
        sums["gap"] = loss - other_loss
        self._by_row.add(sums.set_axis((rows.start + labelled) % POOLS))
        if rows.blocks is not None:
            self._by_block.add(sums.set_axis(rows.blocks % POOLS))
        differing = sums.drop(columns="rows").set_axis(labelled).reindex(np.flatnonzero(differs))
        if self.model.regression:
            choices = {"prediction": rows.choices, "other_prediction": theirs}
        else:
            names = np.array(self.model.cost_model.actions, object)
            choices = {"action": names[rows.choices], "other_action": names[theirs]}
            self._labels.add(labels_by_action(rows, theirs))
        for name, values in reversed(choices.items()):
            differing.insert(0, name, values[differs])
        if not self.model.regression:
            counts = differing.assign(rows=1, labelled=differing["gap"].notna())
            self._changes.add(counts.set_index(["other_action", "action"]))
        self._list(rows, differing)

    def _list(self, rows: DecidedBatch, differing: pd.DataFrame) -> None:
        """With the table's own cells. A row without a label has no gap, and comes last."""
        sizes = differing["gap"].abs().fillna(-1).to_numpy()
        if len(self._listed) == MAX_LISTED:
            differing, sizes = (each[sizes > self._listed_sizes[-1]] for each in (differing, sizes))
        if differing.empty and len(self._listed.columns):
            return
        header, cells = self._later.source.header, _cells(rows, differing.index.to_numpy())
        added = differing.rename(columns=lambda name: free_name(name, header))
        listed = pd.DataFrame(cells, added.index, header, dtype="str")
        listed = pd.concat([listed, added], axis=1)
        sizes = np.concatenate([self._listed_sizes, sizes])
        kept = np.argsort(-sizes, kind="stable")[:MAX_LISTED]
        both = listed if self._listed.empty else pd.concat([self._listed, listed])
        self._listed, self._listed_sizes = both.take(kept), sizes[kept]

    def comparison(self, own_labels: pd.DataFrame) -> Comparison:
        """`own_labels` are this model's `labels_by_action`."""
        sums, resampled = self._by_block.total, "groups" if self._later.group else "days"
        if len(sums) < 2:
            sums, resampled = self._by_row.total, "rows"
        blind_spot = self._blind_spot(own_labels) if len(sums) else "the table has no labels."
        return Comparison(
            rival=self.rival.name,
            **(dict.fromkeys(_MEASURED, np.nan) if blind_spot else _measured(sums)),
            resampled=resampled,
            differing_rows=self._differing,
            differing_labelled=self._differing_labelled,
            changes=self._changes.total,
            differences=self._listed,
            blind_spot=blind_spot,
            notes=self._notes(),
        )

    def _blind_spot(self, own_labels: pd.DataFrame) -> str:
        """Either model may have been in service, and so have shaped the labels."""
        if self.model.regression:
            return ""
        if blind_spots.has_positives_alone(own_labels):
            return "only positives have a label. If a blank label means a negative, fill it in."
        theirs = blind_spots.blind_spot(self.rival.model, self._labels.total, self.rival.name)
        return theirs or blind_spots.missing_labels(self.model, own_labels, "this model")

    def _notes(self) -> list[str]:
        ours, theirs, notes = self.model, self.rival.model, []
        if ours.cost_model.describe() != theirs.cost_model.describe():
            notes.append(
                f"{self.rival.name} decides by other costs. Both are charged this model's:"
                f" {ours.cost_model.describe()}"
            )
        if _limits(ours) != _limits(theirs):
            notes.append(
                f"Their budgets differ: this model has {_limits(ours)}, and {self.rival.name} has"
                f" {_limits(theirs)}."
            )
        # The probabilities in those sums are this model's, and not the other's.
        labels = self._labels.total.drop(columns="predicted", errors="ignore")
        if erased := blind_spots.erased_positives(theirs, labels):
            notes.append(f"For {self.rival.name}: {erased}")
        if self._differing > MAX_LISTED:
            notes.append(f"differences.csv has the {MAX_LISTED:,} rows with the widest gaps.")
        return notes


def _measured(sums: pd.DataFrame) -> dict[str, float]:
    """From the sums of independent blocks."""
    test, total = block_bootstrap(sums["gap"], sums["rows"]), sums.sum()
    rows = total.pop("rows")
    return {**total, "gap_low": rows * test.low, "gap_high": rows * test.high}


def _limits(model: Model) -> str:
    budgets = model.policy.budgets if model.policy else ()
    return " and ".join(budget.limit_in_words for budget in budgets) or "none"


def _cells(rows: DecidedBatch, indices: Indices) -> list[list[str]]:
    """Some rows of a batch, as the table has them."""
    cells, start = [], 0
    for chunk in rows.batch.chunks:
        end = start + len(chunk.lines)
        if len(own := indices[(indices >= start) & (indices < end)] - start):
            cells += chunk.rows_at(own)
        start = end
    return cells
