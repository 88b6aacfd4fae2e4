"""The columns of a table that history features are made from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from adacost_bench.base.arrays import BoolArray, Floats, Indices


@dataclass(frozen=True, eq=False, init=False)
class Log:
    """Some rows' dates, ids, amounts and labels, in any order."""

    dates: np.ndarray  # In microseconds.
    entities: pd.DataFrame  # A column of ids for each entity. An id may be missing.
    amounts: Floats
    positive: BoolArray  # False where there is no label.
    labelled: BoolArray

    def __init__(
        self,
        dates: np.ndarray,
        entities: pd.DataFrame,
        amounts: Floats | None = None,
        y: BoolArray | None = None,
        labelled: BoolArray | None = None,
    ) -> None:
        rows = len(dates)
        if y is None or labelled is None:
            labelled = np.full(rows, y is not None)
        vars(self).update(
            dates=dates.astype("datetime64[us]", copy=False),
            entities=entities.reset_index(drop=True),
            amounts=np.full(rows, np.nan) if amounts is None else np.asarray(amounts, np.float64),
            positive=labelled if y is None else labelled & np.asarray(y, bool),
            labelled=labelled,
        )

    def __len__(self) -> int:
        return len(self.dates)

    @classmethod
    def joined(cls, parts: Sequence["Log"]) -> Self:
        return cls(
            np.concatenate([part.dates for part in parts]),
            pd.concat([part.entities for part in parts]).astype("category"),
            np.concatenate([part.amounts for part in parts]),
            np.concatenate([part.positive for part in parts]),
            np.concatenate([part.labelled for part in parts]),
        )

    def take(self, rows: Indices) -> "Log":
        return Log(
            self.dates[rows],
            self.entities.take(rows),
            self.amounts[rows],
            self.positive[rows],
            self.labelled[rows],
        )
