"""A table that is ready for an experiment."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from adacost_bench.base.arrays import BoolArray
from adacost_bench.datasets.rows import Rows
from adacost_bench.tables.schema import Schema


@dataclass(frozen=True, eq=False, kw_only=True)
class Dataset(Rows):
    """All of a source's rows, and what is known about them as a whole."""

    name: str
    amount: str | None = None  # The cost column that holds the amount; it is a feature too.
    instants: np.ndarray | None = None  # The dates in UTC, if the file has offsets or a zone.
    is_test: BoolArray | None = None  # Where the set comes with its own test rows.
    entities: pd.DataFrame | None = None  # The id columns that `history` names, as categories.
    inputs: pd.DataFrame | None = None  # The columns of `Schema.inputs`.
    schema: Schema | None = None  # How to read a later table of the same form.
    synthetic: bool = False
    caveat: str = ""  # A sentence that every table of results on this set must carry.
