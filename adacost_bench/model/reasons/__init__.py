"""Why a model acted on a row, in the user's own column names and values."""

from functools import partial
from weakref import WeakKeyDictionary

import numpy as np

from adacost_bench.base.arrays import BoolArray, Indices
from adacost_bench.model.fitted import FittedModel
from adacost_bench.model.reasons.by_contributions import NO_CAUSE, leading_causes
from adacost_bench.model.reasons.by_rules import NO_RULE, RuleReasons
from adacost_bench.model.reasons.rulebook import Rulebook
from adacost_bench.policies import ScoredRows
from adacost_bench.scorers.base import Scorer
from adacost_bench.tables.features import Features

_FOR_ACTIONS = {
    NO_CAUSE: "no feature raises its score; chosen for its costs",
    NO_RULE: "no rule; chosen for its costs",
}

# Listing an ensemble's rules takes far longer than a live decision.
_RULE_REASONS: WeakKeyDictionary[Scorer, RuleReasons | None] = WeakKeyDictionary()


def reasons(
    model: FittedModel, features: Features, scored: ScoredRows, actions: Indices
) -> np.ndarray:
    """A reason for each row that the model acts on, and an empty text for each other one.

    Of many classes, a reason names the one that the action is meant for, and what speaks for it.
    """
    costs, texts = model.cost_model, np.full(len(features), "", object)
    acted = actions != 0
    if not costs.class_labels:
        texts[acted] = _speaking_for(model, model.scorer, features, acted)
        return texts
    acted |= costs.default is None
    meant_for = deciding_classes(scored, actions, has_default=costs.default is not None)
    for index in np.unique(meant_for[acted]).tolist():
        rows, label = acted & (meant_for == index), costs.class_labels[index]
        found = _speaking_for(model, model.scorer.of_class(index), features, rows)
        texts[rows] = [f"{label}: {text}" for text in found]
    return texts


def deciding_classes(scored: ScoredRows, actions: Indices, has_default: bool) -> Indices:
    """The class that each row's action names, or else that on which it is expected to save most.

    That is against the default action or, where there is none, against the next best.
    """
    costs, rows = scored.costs, np.arange(len(actions))
    if (named := costs.classes_named_by(actions)) is not None:
        return named
    others = scored.savings.copy()
    others[rows, actions] = -np.inf
    instead = np.zeros_like(actions) if has_default else others.argmax(axis=1)
    values = np.broadcast_to(costs.values, (len(rows), *costs.values.shape[1:]))
    saved = values[rows, :, instead] - values[rows, :, actions]
    return np.asarray((scored.probabilities * saved).argmax(axis=1))


def _speaking_for(
    model: FittedModel, scorer: Scorer, features: Features, rows: BoolArray
) -> list[str]:
    if not rows.any():
        return []
    chosen = Features(features.columns, np.asfortranarray(features.matrix[rows]))
    describe = partial(model.recipe.describe, chosen)
    if scorer not in _RULE_REASONS:
        rulebook = Rulebook.of(scorer)
        _RULE_REASONS[scorer] = RuleReasons(rulebook) if rulebook else None
    if by_rules := _RULE_REASONS[scorer]:
        texts = by_rules.of(chosen, describe)
    else:
        texts = leading_causes(scorer.contributions(chosen), chosen, describe)
    if model.cost_model.names_actions:
        return [_FOR_ACTIONS.get(text, text) for text in texts]
    return texts
