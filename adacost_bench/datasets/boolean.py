"""The paper's artificial set: a truth table whose label depends on how many variables are true."""

from typing import Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, NonNegativeInt, model_validator

from adacost_bench.base.one_or_more import OneOrMore
from adacost_bench.datasets.builtin_set import BuiltinSet
from adacost_bench.datasets.dataset import Dataset


class Boolean(BuiltinSet):
    about = "Synthetic: all 32,768 rows of 15 true/false variables, positive if 4 or 5 are true"
    name: Literal["boolean"] = "boolean"
    variables: int = Field(default=15, ge=2, le=20)
    positive_counts: OneOrMore[NonNegativeInt] = (4, 5)

    @model_validator(mode="after")
    def _both_classes_occur(self) -> Self:
        if not set() < set(self.positive_counts) < set(range(self.variables + 1)):
            raise ValueError(
                f"positive_counts is {list(self.positive_counts)}, and with {self.variables} "
                f"variables it must be some, but not all, of the numbers 0 to {self.variables}"
            )
        return self

    def _whole(self) -> Dataset:
        rows = np.arange(2**self.variables)
        X = pd.DataFrame(
            {
                f"x{bit + 1}": pd.Categorical.from_codes((rows >> bit) & 1, ["false", "true"])
                for bit in range(self.variables)
            }
        )
        y = np.isin(np.bitwise_count(rows), self.positive_counts)
        return self._dataset(X, y, synthetic=True)
