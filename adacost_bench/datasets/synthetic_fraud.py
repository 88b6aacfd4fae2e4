"""A synthetic stand-in for the paper's private credit card data, and the tutorial's cut of it."""

from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from adacost_bench.datasets.builtin_set import BuiltinSet
from adacost_bench.datasets.dataset import Dataset
from adacost_bench.datasets.transactions import Month
from adacost_bench.tables.schema import LabelColumn

MAX_ROWS = 10_000_000

_EXAMPLE_COLUMNS = (
    *("amount", "merchant_category", "channel", "entry_mode", "abroad", "new_merchant"),
    *("km_from_home", "count_24h", "declines_24h"),
)


class SyntheticFraud(BuiltinSet):
    about = "Synthetic: 12 months of 40,000 card transactions, 20% fraud, with amounts and dates"
    target = LabelColumn("is_fraud", ("yes",), ("no",))
    name: Literal["synthetic-fraud"] = "synthetic-fraud"
    rows: int = Field(default=40_000, ge=10, le=1_000_000)  # In each month.
    months: int = Field(default=12, ge=1, le=120)
    fraud_rate: float = Field(default=0.2, gt=0, lt=1)
    seed: int = Field(default=0, ge=0, lt=2**64)

    @property
    def frauds(self) -> int:
        """In each month."""
        return round(self.rows * self.fraud_rate)

    @model_validator(mode="after")
    def _size_is_workable(self) -> Self:
        if self.rows * self.months > MAX_ROWS:
            raise ValueError(
                f"{self.months} months of {self.rows:,} rows are over the limit of "
                f"{MAX_ROWS:,} rows in all; lower rows or months"
            )
        if not 0 < self.frauds < self.rows:
            raise ValueError(
                f"a fraud_rate of {self.fraud_rate} leaves one class only in a month of "
                f"{self.rows:,} rows; raise rows, or move fraud_rate towards 0.5"
            )
        return self

    def _whole(self) -> Dataset:
        total = self.rows * self.months
        y, dates = np.empty(total, bool), np.empty(total, "datetime64[s]")
        # Numbers go straight to their place: joining them at the end would double the memory.
        columns: dict[str, Any] = {}
        for number in range(self.months):
            month = Month(number, self.rows, self.frauds, self.seed)
            rows = slice(number * self.rows, (number + 1) * self.rows)
            y[rows], dates[rows] = month.is_fraud, month.times
            for name, values in month.fields.items():
                if name not in columns:
                    columns[name] = _empty_like(values, total)
                columns[name][rows] = values
        X = pd.DataFrame(columns, copy=False)
        return self._dataset(X, y, amount="amount", dates=dates, synthetic=True)


def example_transactions() -> str:
    """The text of data/example-transactions.csv: a few columns, as a bank would export them."""
    dataset = SyntheticFraud(rows=500, months=6).load()
    table = dataset.X[list(_EXAMPLE_COLUMNS)].assign(is_fraud=np.where(dataset.y, "yes", "no"))
    table["amount"] = table["amount"].map("{:.2f}".format)
    table.insert(0, "transaction_id", [f"T{row + 1:05}" for row in range(len(table))])
    table.insert(1, "time", dataset.dates)
    return str(table.to_csv(index=False, float_format="%.0f", lineterminator="\n"))


def _empty_like(values: np.ndarray | pd.Categorical, rows: int) -> np.ndarray | pd.Categorical:
    if isinstance(values, pd.Categorical):
        return pd.Categorical.from_codes(np.zeros(rows, np.int8), dtype=values.dtype)
    return np.empty(rows)
