"""Files of format 1, which held estimators' attributes, as today's `Model`.

`records` reads the JSON and `archive` the skops archive, both without making any estimator, and
`scorers` turns what they give into plain arrays.
"""

from typing import Any

from adacost_bench.model.model import Model
from adacost_bench.model.records import Evidence, Origin
from adacost_bench.model_file.format_1.archive import Archive
from adacost_bench.model_file.format_1.records import Record, decode
from adacost_bench.model_file.format_1.scorers import Migration
from adacost_bench.model_file.types import built
from adacost_bench.policies import ExpectedCost, Policy, Vote
from adacost_bench.tables.options import ReadOptions
from adacost_bench.tables.schema import Schema


def read(content: dict[str, Any], trust: bool) -> Model:
    estimator, cost_model = decode(content["estimator"]), decode(content["cost_model"])
    scorer = Migration(Archive(content["embedded"], trust)).scorer(estimator)
    options = ReadOptions.model_validate(content["reading"])
    policy: Policy = ExpectedCost() if scorer.gives_probabilities else Vote()
    model: Model = built(
        Model,
        {
            "schema": Schema.of_format_1(decode(content["columns"]), cost_model.columns, options),
            "scorer": scorer,
            "policy": None if estimator.kind == "cwb.regressor" else policy,
            "cost_model": cost_model,
            "origin": Origin.model_validate(content["trained_on"]),
            "evidence": Evidence.model_validate(content["evidence"] | _search(estimator)),
        },
    )
    return model


def _search(estimator: Record) -> dict[str, Any]:
    """What `auto` tried and chose."""
    if estimator.kind != "auto":
        return {}
    shares = estimator.chosen_.shares if estimator.chosen_.kind == "blend" else {}
    return {"choice": estimator.choice_, "trials": estimator.trials_, "shares": shares}
