"""What a model predicts."""

from enum import Enum

BINARY_CLASSES = ("negative", "positive")
MAX_CLASSES = 50


class Task(Enum):
    REGRESSION = "a number"
    TWO_CLASSES = "two classes"  # The target is true for a positive, and a row has one score.
    MANY_CLASSES = "many classes"  # The target is a class's index, and a row has a score for each.


def score_columns(labels: tuple[str, ...]) -> list[str]:
    """The names of a row's scores. Only a target of many classes has labels."""
    return [f"score_{label}" for label in labels] or ["score"]
