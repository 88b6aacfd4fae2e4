"""What a fit scored, and a whole run as one long table."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from adacost_bench.store.answers import Answers

Cell = tuple[str, float | None, str]  # A data set, a cost setting and an algorithm's label.


@dataclass(frozen=True)
class Result:
    """One algorithm on one split under one cost setting. Lists have an entry for each round.

    An algorithm without rounds has one entry. All figures are of test rows, unless they say not.
    A row with a weight counts that many times, except in `train_rows` and `test_rows`.
    """

    setting: float | None
    train_rows: int
    test_rows: int
    reference_excess: float  # The denominator of %loss.
    loss_flag_none: float | None  # None for regression, as are `flagged` and `errors`.
    loss_flag_all: float | None
    loss: list[float]
    excess: list[float]
    flagged: list[float] | None
    errors: list[float] | None
    cpu_seconds: float  # Of fitting. A fit that serves several settings is shared among them.
    skipped_rounds: int = 0
    training_cost: list[float] | None = None  # Boosters only, as is `bound`.
    bound: list[float] | None = None
    choice: str = ""  # What an algorithm that chooses for itself chose.
    # Format 1 has none of what follows.
    totals: dict[str, float] = field(default_factory=dict)  # Sums that the metrics are made of.
    segments: dict[str, list[Any]] = field(default_factory=dict)  # `group_sums`, by column.
    answers: Answers | None = field(default=None, compare=False)  # Left out by `Folder.results`.


@dataclass(frozen=True)
class CostGrid:
    """The cost table over the range of one column, with the other columns at typical values."""

    column: str | None  # None if the costs read no number. Then there is one table.
    values: list[float]  # Of that column, rising.
    tables: list[list[list[float]]]  # By value, class and action.
    held: dict[str, str]  # The other columns, and the values at which they are held.


@dataclass(frozen=True)
class DatasetInfo:
    name: str
    rows: int
    positives: int | None  # None for regression and for many classes.
    features: int
    split: str  # In words, such as "10-fold cross-validation".
    repeats: int = 1  # How many times the splits test each row.
    synthetic: bool = False
    caveat: str = ""
    cost_model: str = ""  # This data set's own.
    split_kind: str = ""  # The config's `kind`, or "test-file".
    warnings: tuple[str, ...] = ()  # All that was said about the data while it was read and split.
    # The rest is stored where the config names the actions.
    classes: tuple[str, ...] = ()  # The target's labels, where there are many classes.
    actions: tuple[str, ...] = ()
    default: str | None = None  # If there is one, it is the first action.
    cost_grid: CostGrid | None = None  # For two classes.


@dataclass(frozen=True, eq=False)
class Run:
    """All that a report needs to know.

    `table` has a row for each data set, setting, algorithm, split and round, in the config's
    order. Its columns are `dataset`, `algorithm` (the label), `split` (a name such as "fold 3"),
    `round` (from 1), `final` (true in a result's last round), the figures of `Result` with NaN
    for None, and each of its `totals`. It holds only the cells that have all their splits.
    """

    name: str
    cost_model: str  # A key of `COST_MODELS`.
    datasets: dict[str, DatasetInfo]
    algorithms: dict[str, str]  # From label to the algorithm's name, in the config's order.
    table: pd.DataFrame
    config: dict[str, Any] = field(default_factory=dict)  # As resolved, with every default.
    versions: dict[str, str] = field(default_factory=dict)
    missing: list[str] = field(default_factory=list)  # In words: what `table` lacks, and why.
    cost_blind: list[str] = field(default_factory=list)  # Labels that never see the costs.
    policies: dict[str, str] = field(default_factory=dict)  # How each label decides, in words.
    # For each cell and split, what reads its answers from the folder. Format 1 has none.
    readers: dict[Cell, dict[str, Callable[[], Answers]]] = field(default_factory=dict)
    # For each cell, each split's `Result.segments`. Empty without `segments` in the config.
    segments: dict[Cell, list[dict[str, list[Any]]]] = field(default_factory=dict)

    def answers(self, cell: Cell) -> Iterator[tuple[str, Answers]]:
        """Each split's name and answers, read one at a time."""
        return ((split, read()) for split, read in self.readers.get(cell, {}).items())
