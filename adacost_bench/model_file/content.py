"""The values in a file. Format 3 is laid out as format 2 is, and has more types and fields."""

import base64
import warnings
from contextlib import suppress
from dataclasses import fields
from typing import Any

import numpy as np

from adacost_bench.base.arrays import Floats
from adacost_bench.base.stored import require
from adacost_bench.features import Recipe
from adacost_bench.model.model import Model
from adacost_bench.model.records import Evidence, Origin
from adacost_bench.model_file import embedded
from adacost_bench.model_file.codec import Decoder, Encoder
from adacost_bench.model_file.types import built
from adacost_bench.policies import Budget
from adacost_bench.policies.rules import FixedRules, Overrides
from adacost_bench.tables.features import Features

_PARTS = [field.name for field in fields(Model) if field.name not in ("origin", "evidence")]
_TRIAL_NUMBERS = (0, 0.1, 0.5, 1, 2, 5, 10, 50, 100, 1000)  # For a model without a profile.
_TRIAL_ROWS = 26


def content_of(model: Model) -> dict[str, Any]:
    encoder = Encoder()
    content: dict[str, Any] = {
        "trained_on": model.origin and model.origin.model_dump(mode="json"),
        "evidence": model.evidence.model_dump(mode="json"),
        **{name: encoder.encode(getattr(model, name)) for name in _PARTS},
        "embedded": None,
    }
    if encoder.embedded:
        content["embedded"] = packed = embedded.pack(encoder.embedded)
        with suppress(Exception):  # A user's class may refuse made-up rows, in any way.
            packed["trial_scores"] = Encoder().encode(trial_scores(model))
    return content


def model_of(content: dict[str, Any], trust: bool) -> Model:
    parts = []
    if packed := content["embedded"]:
        parts = embedded.unpack(base64.b64decode(packed["archive"]), packed["skops"], trust)
    decoder = Decoder(parts)
    # In the file's order, since a part may refer to an earlier one.
    known = (*_PARTS, "history")
    state = {name: decoder.decode(node) for name, node in content.items() if name in known}
    if "history" in state:  # Format 2 has no other part of a recipe.
        state["recipe"] = Recipe.of_format_2(state.pop("history"))
    state["origin"] = content["trained_on"] and Origin.model_validate(content["trained_on"])
    state["evidence"] = Evidence.model_validate(content["evidence"])
    model: Model = built(Model, state)
    if model.profile:
        profiled = {profile.name for profile in model.profile.features}
        require(
            profiled >= set((model.schema.columns + model.recipe.derive.columns).names),
            "its profile lacks a column",
        )
    _check_policy(model)
    return model


def _check_policy(model: Model) -> None:
    policy, actions = model.policy, {None, *model.cost_model.actions}
    columns = {column.name for column in model.schema.costs}
    columns.update(model.recipe.derive.names, model.recipe.columns.names)
    require(not policy or columns >= set(policy.columns), "a rule reads an unknown column")
    while policy:
        if isinstance(policy, FixedRules | Overrides):
            require({rule.action for rule in policy.rules} <= actions, "a rule's action is unknown")
        if isinstance(policy, Budget):
            require(policy.action in actions, "a budget's action is unknown")
        policy = policy.policy if isinstance(policy, Budget | Overrides) else None


def trial_scores(model: Model, rows: int = _TRIAL_ROWS) -> Floats:
    """The scores of made-up rows, which show that a model works and whether it has changed.

    Files hold these scores, so the rows must never change.
    """
    columns = model.schema.columns + model.recipe.derive.columns + model.recipe.columns
    matrix = np.empty((rows, len(columns.names)), order="F")
    profiles = model.profile.features if model.profile else ()
    deciles = {profile.name: profile.edges for profile in profiles}
    random = np.random.RandomState(0)  # numpy promises never to change this generator's stream.
    for at, (name, known) in enumerate(zip(columns.names, columns.categories, strict=True)):
        choices = (deciles.get(name) or _TRIAL_NUMBERS) if known is None else range(len(known))
        matrix[:, at] = random.choice(choices or [np.nan], rows)
    with warnings.catch_warnings(action="ignore"):  # The rows may be far from any real ones.
        return model.scorer.scores(Features(columns, matrix))
