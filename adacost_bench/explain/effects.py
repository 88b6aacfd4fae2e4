"""The models that can be read as one effect for each feature, and who explains each kind."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from adacost_bench.explain import additive, componentwise
from adacost_bench.formatting.text import one_line
from adacost_bench.model.model import Model
from adacost_bench.scorers.additive import AdditiveScorer
from adacost_bench.scorers.calibrated import Calibrated
from adacost_bench.scorers.componentwise import ComponentwiseScorer

_CALIBRATED = "\n\nThese log-odds are then calibrated, which scales and shifts them all alike."
_SOFTMAX = "Each class has its own points. Its probability is in proportion to e to its score."


@dataclass(frozen=True)
class Effects:
    text: Callable[[], str]
    figures: Callable[[], dict[str, Figure]]
    points: Callable[[], pd.DataFrame] | None = None


def effects_of(model: Model) -> Effects | None:
    assert model.origin is not None
    if labels := model.cost_model.class_labels:
        scorers = map(model.scorer.of_class, range(len(labels)))
        cards = [scorer for scorer in scorers if isinstance(scorer, AdditiveScorer)]
        if len(cards) < len(labels):
            return None
        return _scorecards(dict(zip(labels, cards, strict=True)))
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


def _scorecards(cards: dict[str, AdditiveScorer]) -> Effects:
    """One for each of many classes. Their figures go by number, since a label may be any text."""

    def text() -> str:
        parts = [_SOFTMAX]
        for number, (label, card) in enumerate(cards.items(), 1):
            name = one_line(label)
            parts += [f"Class {number}: {name}", additive.describe(card, f"score of {name}")]
        return "\n\n".join(parts)

    def figures() -> dict[str, Figure]:
        return {
            f"class-{number}-{name}": figure
            for number, (label, card) in enumerate(cards.items(), 1)
            for name, figure in additive.figures(card, f"score of {label}").items()
        }

    def points() -> pd.DataFrame:
        tables = {label: additive.points(card) for label, card in cards.items()}
        return pd.concat(tables, names=["class"]).reset_index("class").reset_index(drop=True)

    return Effects(text, figures, points)


def _componentwise(scorer: ComponentwiseScorer, unit: str, note: str) -> Effects:
    return Effects(
        lambda: componentwise.describe_scorer(scorer, unit) + note,
        partial(componentwise.scorer_figures, scorer, unit),
    )
