"""The ways to choose α for the two boosters, and the labels of their results."""

from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True)
class BoosterPair:
    """A rule for α, and the labels under which the two boosters ran with it."""

    name: str
    adacost: str
    adaboost: str

    def of(self, losses: pd.DataFrame) -> pd.DataFrame:
        """This rule's two boosters under their plain names, beside cripper if it is there."""
        names = {"cripper": "cripper", self.adaboost: "adaboost", self.adacost: "adacost"}
        return losses.filter(items=names, axis="columns").rename(columns=names)


SEARCH = BoosterPair("search", "adacost-search", "adaboost")
ESTIMATE = BoosterPair("estimate", "adacost", "adaboost-estimate")
DEFAULTS = BoosterPair("defaults", "adacost", "adaboost")

MATCHED = (SEARCH, ESTIMATE)  # The paper's rule comes first.
