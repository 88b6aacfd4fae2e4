"""A component-wise model as text and figures."""

from matplotlib.figure import Figure
from sklearn.base import is_classifier

from adacost_bench.explain.componentwise.drawing import scorer_figures
from adacost_bench.explain.componentwise.text import describe_scorer, printable
from adacost_bench.learners.componentwise.base import ComponentwiseBoosting

__all__ = ["describe", "describe_scorer", "figures", "scorer_figures"]


def describe(model: ComponentwiseBoosting) -> str:
    """A fitted estimator in words."""
    return describe_scorer(model.scorer(), _unit(model))


def figures(model: ComponentwiseBoosting) -> dict[str, Figure]:
    """A fitted estimator's figures, by name."""
    return scorer_figures(model.scorer(), _unit(model))


def _unit(model: ComponentwiseBoosting) -> str:
    if not is_classifier(model):
        return "prediction"
    return f"log-odds of class {printable(str(model.classes_[-1]))}"
