"""Whether to train again, in a sentence."""

from math import hypot, sqrt

from adacost_bench.base.task import Task
from adacost_bench.formatting.text import listed
from adacost_bench.model.records import Outcomes
from adacost_bench.service.evaluation.measure import Evaluation

MIN_POSITIVES = 10  # With fewer, the advice goes by the drift alone.
MIN_FALL = 0.05  # In savings. A smaller one is not worth a new model, however certain it is.
MISCALIBRATION = 1.5  # The factor between the positives that came and those predicted.
_MAX_NAMED = 3


def advice(found: Evaluation) -> str:
    """It goes by the money lost where it can, since a model can survive a drift."""
    now, moved = found.outcomes, _moved(found)
    check = (
        " First check the warnings, since a broken feed looks the same." if found.warnings else ""
    )
    if found.blind_spot:
        also = f" Meanwhile, {moved} far from training." if moved else ""
        return f"Savings cannot be measured, because {found.blind_spot}{also}"
    if lacking := _why_money_cannot_decide(found):
        if moved:
            return f"Train again: {moved} far from training, and {lacking}.{check}"
        if found.drift.empty:
            return f"No advice: the model keeps no profile of its training rows, and {lacking}."
        return f"No sign of a need to train again: nothing that matters has moved, but {lacking}."
    assert now is not None
    expected = found.model.evidence.expectation
    if fault := _fall(now, expected) or _miscalibration(found, now):
        also = f", and {moved} far from training" if moved else ""
        return f"Train again: {fault}{also}.{check}"
    saves = f"it saves {now.savings:.1%}"
    if expected and expected.savings is not None:
        saves += f", where training led us to expect {expected.savings:.1%}"
    watch = f" But {moved} far from training, so check again soon." if moved else ""
    return f"No need to train again: {saves}.{watch}"


def _why_money_cannot_decide(found: Evaluation) -> str:
    if found.model.regression:
        return "this advice does not judge squared errors"
    if (now := found.outcomes) is None:
        return "there are no labels to measure the loss by"
    if found.model.task is Task.MANY_CLASSES:
        if found.by_class["rows"].sum() - found.by_class["rows"].max() < MIN_POSITIVES:
            return f"fewer than {MIN_POSITIVES} labels lie outside the commonest class"
    elif now.positives < MIN_POSITIVES:
        return f"fewer than {MIN_POSITIVES} labelled positives are too few to judge the loss"
    elif found.unlabelled and now.positives == now.rows:
        return "the loss cannot be judged from positives alone"
    return "these rows' costs leave nothing to save" if now.savings is None else ""


def _fall(now: Outcomes, expected: Outcomes | None) -> str:
    assert now.savings is not None
    if expected and expected.savings is not None:
        noise = 2 * hypot(now.savings_error, expected.savings_error)
        if expected.savings - now.savings > max(noise, MIN_FALL):
            return (
                f"it saves {now.savings:.1%}, clearly less than the {expected.savings:.1%} expected"
            )
    if now.savings < -2 * now.savings_error:
        return f"it loses {-now.savings:.1%} more than using no model"
    return ""


def _miscalibration(found: Evaluation, now: Outcomes) -> str:
    counts = {"positives": (now.positives, now.predicted_positives)}
    for label, sums in found.by_class.dropna().iterrows():
        counts[f"rows of '{label}'"] = sums["rows"], sums["predicted"]
    for kind, (came, predicted) in counts.items():
        is_far = predicted and not 1 / MISCALIBRATION < came / predicted < MISCALIBRATION
        if predicted and is_far and abs(came - predicted) > 3 * sqrt(max(predicted, came)):
            return f"its scores predict {predicted:,.0f} {kind}, and there were {came:,.0f}"
    return ""


def _moved(found: Evaluation) -> str:
    """Such as "the score and 'amount' have moved". A feature counts if the model relies on it."""
    evidence = found.model.evidence
    names = [
        "the score" if kind == "score" else f"'{name}'"
        for name, _, shift, kind in found.drift.itertuples(index=False)
        if shift == "large"
        and (
            kind == "score"
            or evidence.importances.get(name, 1) > evidence.importance_errors.get(name, 0)
        )
    ]
    if not names:
        return ""
    if len(names) > _MAX_NAMED:
        names[_MAX_NAMED:] = [f"{len(names) - _MAX_NAMED} more"]
    return f"{listed(names)} {'has' if len(names) == 1 else 'have'} moved"
