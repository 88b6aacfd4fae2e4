"""Why a model flagged a row, in the user's own column names and values."""

from functools import partial
from weakref import WeakKeyDictionary

import numpy as np

from adacost_bench.base.arrays import BoolArray
from adacost_bench.model.fitted import FittedModel
from adacost_bench.model.reasons.by_contributions import leading_causes
from adacost_bench.model.reasons.by_rules import RuleReasons
from adacost_bench.model.reasons.rulebook import Rulebook
from adacost_bench.tables.features import Features

# Listing an ensemble's rules takes far longer than a live decision.
_RULE_REASONS: WeakKeyDictionary[FittedModel, RuleReasons | None] = WeakKeyDictionary()


def reasons(model: FittedModel, features: Features, flags: BoolArray) -> list[str]:
    """A reason for each flagged row, and an empty text for each other one."""
    texts = np.full(len(features), "", object)
    if flags.any():
        flagged = Features(features.columns, np.asfortranarray(features.matrix[flags]))
        describe = partial(model.recipe.describe, flagged)
        if model not in _RULE_REASONS:
            rulebook = Rulebook.of(model.scorer)
            _RULE_REASONS[model] = RuleReasons(rulebook) if rulebook else None
        if by_rules := _RULE_REASONS[model]:
            texts[flags] = by_rules.of(flagged, describe)
        else:
            texts[flags] = leading_causes(model.scorer.contributions(flagged), flagged, describe)
    return texts.tolist()
