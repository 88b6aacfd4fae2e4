"""Files of format 1, which held estimators' attributes, as today's `Model`.

`records` reads the JSON and `archive` the skops archive, both without making any estimator, and
`scorers` and `conversions` turn what they give into plain arrays. A class with no such form is
restored by skops, with the help of `nested` and `stand_ins`.
"""

from dataclasses import replace
from typing import Any

from adacost_bench.model.model import Model
from adacost_bench.model.records import Evidence, Origin
from adacost_bench.model_file.format_1.archive import Archive
from adacost_bench.model_file.format_1.records import Record, decode
from adacost_bench.model_file.format_1.scorers import Migration
from adacost_bench.model_file.types import built
from adacost_bench.policies import ExpectedCost, Policy, Vote
from adacost_bench.tables.options import ReadOptions
from adacost_bench.tables.schema import LabelColumn, NumberColumn, Schema


def read(content: dict[str, Any], trust: bool) -> Model:
    estimator, cost_model = decode(content["estimator"]), decode(content["cost_model"])
    scorer = Migration(Archive(content["embedded"], trust)).scorer(estimator)
    options = ReadOptions.model_validate(content["reading"])
    origin = Origin.model_validate(content["trained_on"])
    regression = estimator.kind == "cwb.regressor"
    schema = Schema.of_format_1(decode(content["columns"]), cost_model.columns, options)
    policy: Policy = ExpectedCost() if scorer.gives_probabilities else Vote()
    model: Model = built(
        Model,
        {
            "schema": replace(schema, target=_target(origin.target, regression)),
            "scorer": scorer,
            "policy": None if regression else policy,
            "cost_model": cost_model,
            "origin": origin,
            "evidence": Evidence.model_validate(content["evidence"] | _search(estimator)),
        },
    )
    return model


def _target(words: str, regression: bool) -> LabelColumn | NumberColumn:
    """Format 1 has it only in words, such as "status = lost or stolen"."""
    if regression:
        return NumberColumn(words)
    name, _, labels = words.partition(" = ")
    # A label may have " or " in it, so the whole text counts as one too.
    return LabelColumn(name, tuple(dict.fromkeys([*labels.split(" or "), labels])), negative=())


def _search(estimator: Record) -> dict[str, Any]:
    """What `auto` tried and chose."""
    if estimator.kind != "auto":
        return {}
    shares = estimator.chosen_.shares if estimator.chosen_.kind == "blend" else {}
    return {"choice": estimator.choice_, "trials": estimator.trials_, "shares": shares}
