"""Why a model flagged a row, in the user's own column names and values."""

import numpy as np

from adacost_bench.base.arrays import BoolArray
from adacost_bench.model.fitted import FittedModel
from adacost_bench.model.reasons.by_contributions import leading_causes
from adacost_bench.model.reasons.by_rules import RuleReasons
from adacost_bench.model.reasons.rulebook import Rulebook
from adacost_bench.tables.features import Features


def reasons(model: FittedModel, features: Features, flags: BoolArray) -> list[str]:
    """A reason for each flagged row, and an empty text for each other one."""
    texts = np.full(len(features), "", object)
    if flags.any():
        flagged = Features(features.columns, np.asfortranarray(features.matrix[flags]))
        if rulebook := Rulebook.of(model.scorer):
            texts[flags] = RuleReasons(rulebook).of(flagged)
        else:
            texts[flags] = leading_causes(model.scorer.contributions(flagged), flagged)
    return texts.tolist()
