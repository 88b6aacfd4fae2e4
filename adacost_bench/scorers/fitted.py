"""A fitted classifier that is not one of ours, as plain arrays where that is possible."""

from dataclasses import dataclass
from typing import Any

from adacost_bench.base.arrays import Floats
from adacost_bench.scorers.base import Scorer
from adacost_bench.scorers.constant import Constant
from adacost_bench.scorers.encoding import Encoded, Indicators, Recoding
from adacost_bench.scorers.foreign import Embedded, ForeignScorer, Output, best_output
from adacost_bench.scorers.from_sklearn import class_name, converted, tree_with_values
from adacost_bench.scorers.links import LogOdds, Margin, Sign
from adacost_bench.scorers.votes import VoteShare


@dataclass(frozen=True, eq=False)
class FittedClassifier:
    """With boolean labels, and with what it was fitted on."""

    estimator: Any
    encoding: Recoding
    typical: Floats

    def raw_scorer(self) -> Scorer:
        """How strongly it favours a positive, as near to log-odds as it can say."""
        if len(classes := list(getattr(self.estimator, "classes_", []))) == 1:
            return Constant(1.0 if classes[0] else -1.0)
        if (arrays := self._arrays()) is not None:
            return Encoded(self.encoding, arrays)
        return self.foreign(best_output(self.estimator, "decision", "log-odds"))

    def voter(self, first_class: bool, leaf_votes: Floats | None) -> Scorer:
        """As a booster's round: a tree votes with `leaf_votes`, and any other model ±1."""
        if class_name(self.estimator) == "DummyClassifier" and len(self.estimator.classes_) == 1:
            return Constant(-1.0 if self.estimator.classes_[0] == first_class else 1.0)
        if leaf_votes is not None:
            if (tree := tree_with_values(self.estimator, leaf_votes)) is not None:
                return Encoded(self.encoding, tree)
            return self.foreign("leaf", leaf_votes=leaf_votes)
        if (arrays := self._arrays()) is not None:
            return Encoded(self.encoding, Sign(arrays))
        return self.foreign("label")

    def foreign(self, output: Output, **options: Any) -> ForeignScorer:
        embedded = Embedded(self.estimator)
        return ForeignScorer(embedded, self.encoding, self.typical, output, **options)

    def _arrays(self) -> Scorer | None:
        return converted(self.estimator) if isinstance(self.encoding, Indicators) else None


def as_raw_score(scorer: Scorer) -> Scorer:
    """One of our own scorers as the input of a calibration or a booster: above 0 for a positive."""
    if not scorer.gives_probabilities:
        return scorer
    inner = scorer.scorer if isinstance(scorer, Encoded) else scorer
    return Margin(scorer) if isinstance(inner, VoteShare) else LogOdds(scorer)
