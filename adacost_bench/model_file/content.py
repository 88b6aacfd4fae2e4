"""The values in a file. Format 3 is laid out as format 2 is, and has more types and fields."""

import base64
from contextlib import suppress
from dataclasses import fields
from typing import Any

from adacost_bench.features import Recipe
from adacost_bench.model.model import Model
from adacost_bench.model.records import Evidence, Origin
from adacost_bench.model_file import embedded
from adacost_bench.model_file.codec import Decoder, Encoder
from adacost_bench.model_file.trial import trial_scores
from adacost_bench.model_file.types import built

_PARTS = [field.name for field in fields(Model) if field.name not in ("origin", "evidence")]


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
        state["recipe"] = built(Recipe, {"history": state.pop("history")})
    state["origin"] = content["trained_on"] and Origin.model_validate(content["trained_on"])
    state["evidence"] = Evidence.model_validate(content["evidence"])
    model: Model = built(Model, state)
    return model
