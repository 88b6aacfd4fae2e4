"""What `train` measures for `explain`, `predict` and `evaluate`, while it has the rows."""

import logging
import warnings
from dataclasses import replace

import pandas as pd

from adacost_bench.algorithms.training import Training
from adacost_bench.base.arrays import Indices
from adacost_bench.datasets.dataset import Dataset
from adacost_bench.datasets.rows import Rows
from adacost_bench.explain.classes import class_causes
from adacost_bench.explain.importance import importances
from adacost_bench.explain.rules import rule_evidence
from adacost_bench.formatting.text import amount
from adacost_bench.learners.estimator import FitFacts
from adacost_bench.losses.decisions import Decisions
from adacost_bench.losses.outcomes import added_up, is_budgeted, outcomes_by_row
from adacost_bench.model.fitting import ModelSpec, fit_models
from adacost_bench.model.model import Model
from adacost_bench.model.records import Evidence, Outcomes

logger = logging.getLogger(__name__)

Trial = tuple[Model, Rows]  # A model, and rows that it was not fitted on.


def with_evidence(
    model: Model, facts: FitFacts, spec: ModelSpec, dataset: Dataset, indices: Indices, seed: int
) -> Model:
    rows = dataset.take(indices)
    trials = [] if model.policy is None else _trials(spec, dataset, indices, seed)
    real_rows = len(rows) if rows.weights is None else float(rows.weights.sum())
    evidence = importances(trials, real_rows, model.recipe.groups) if trials else Evidence()
    more = {
        "rules": rule_evidence(model.scorer, rows),
        "class_causes": class_causes(model.scorer, rows),
        "choice": facts.choice,
        "trials": dict(facts.trials),
        "shares": dict(facts.shares),
        "expectation": _expectation(trials) if trials else None,
    }
    return replace(model, evidence=evidence.model_copy(update=more)).with_profile(rows)


def with_baseline(
    model: Model, label: str, spec: ModelSpec, dataset: Dataset, indices: Indices, seed: int
) -> Model:
    """Sets the config's baseline against the model, on the same held-out rows."""
    assert model.evidence.expectation is not None
    ours, theirs = (
        model.evidence.expectation,
        _expectation(_trials(spec, dataset, indices, seed, label)),
    )
    logger.info(
        "On held-out rows it loses %s, and the baseline, %s, loses %s.",
        *(amount(ours.loss), label, amount(theirs.loss)),
    )
    more = {"baseline": label, "baseline_loss": theirs.loss}
    return replace(model, evidence=model.evidence.model_copy(update=more))


def _trials(
    spec: ModelSpec, dataset: Dataset, indices: Indices, seed: int, name: str = "it"
) -> list[Trial]:
    """Loss on a model's own training rows is too optimistic, so it is fitted again without some."""
    rows = dataset.take(indices)
    training = Training(rows, [spec.cost_models[0].costs(rows.cost_columns)], spec.budget)
    folds = training.inner_folds(seed)
    if not folds:
        logger.warning(
            "There are too few rows or groups of each class to hold any out, so the model has no"
            " importances for `explain` and no expected loss for `evaluate`."
        )
    trials: list[Trial] = []
    for (fitted, held_out), allowances in zip(folds, training.allowances_of(folds), strict=True):
        logger.info(
            "Measuring %s on held-out rows: fit %d of %d.", name, len(trials) + 1, len(folds)
        )
        with warnings.catch_warnings(action="ignore"):  # They are not about the saved model.
            ((model, _),) = fit_models(
                replace(spec, allowances=allowances), dataset, indices[fitted]
            )
        trials.append((model, rows.take(held_out)))
    return trials


def _expectation(trials: list[Trial]) -> Outcomes:
    parts = []
    for model, rows in trials:
        assert model.policy is not None
        scored = model.score(rows)
        parts.append(
            outcomes_by_row(Decisions(model.policy, scored, model.policy.actions(scored), rows.y))
        )
    return added_up(pd.concat(parts), is_budgeted(model))
