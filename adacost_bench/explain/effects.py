"""The models that can be read as one effect for each feature, and who explains each kind."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from adacost_bench.explain import additive, componentwise
from adacost_bench.model.model import Model
from adacost_bench.scorers.additive import AdditiveScorer
from adacost_bench.scorers.calibrated import Calibrated
from adacost_bench.scorers.componentwise import ComponentwiseScorer

_CALIBRATED = "\n\nThese log-odds are then calibrated, which scales and shifts them all alike."


@dataclass(frozen=True)
class Effects:
    text: Callable[[], str]
    figures: Callable[[], dict[str, Figure]]
    points: Callable[[], pd.DataFrame] | None = None


def effects_of(model: Model) -> Effects | None:
    assert model.origin is not None
    unit = "prediction" if model.policy is None else f"log-odds of {model.origin.target}"
    match model.scorer:
        case AdditiveScorer() as curves:
            return Effects(
                partial(additive.describe, curves, unit),
                partial(additive.figures, curves, unit),
                partial(additive.points, curves),
            )
        case ComponentwiseScorer() as scorer:
            return _componentwise(scorer, unit, "")
        case Calibrated(members=[ComponentwiseScorer() as scorer]):
            return _componentwise(scorer, unit, _CALIBRATED)
    return None


def _componentwise(scorer: ComponentwiseScorer, unit: str, note: str) -> Effects:
    return Effects(
        lambda: componentwise.describe_scorer(scorer, unit) + note,
        partial(componentwise.scorer_figures, scorer, unit),
    )
