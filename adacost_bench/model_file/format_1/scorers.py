"""From the records of format 1's estimators to scorers. Their labels were always booleans."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from adacost_bench.model_file.format_1.archive import Archive
from adacost_bench.model_file.format_1.encoders import Input, input_of
from adacost_bench.model_file.format_1.records import Record
from adacost_bench.scorers.base import Scorer
from adacost_bench.scorers.calibrated import Calibrated
from adacost_bench.scorers.componentwise import BoostingPath, ComponentwiseScorer
from adacost_bench.scorers.constant import Constant
from adacost_bench.scorers.encoding import Encoded, Recoding
from adacost_bench.scorers.fitted import FittedClassifier, as_raw_score
from adacost_bench.scorers.foreign import ForeignScorer
from adacost_bench.scorers.links import Sign
from adacost_bench.scorers.votes import VoteShare, WeightedVote


@dataclass(frozen=True)
class Migration:
    archive: Archive

    def scorer(self, it: Record) -> Scorer:
        match it.kind:
            case "constant":
                return Constant(1.0 if it.flag else -1.0)
            case "ripper" | "wittgenstein":
                rules = it.rules_.negated() if _only_positives(it) else it.rules_
                return Encoded(Recoding(it.columns_), rules)
            case "booster" | "booster.adaboost" | "booster.adacost":
                return self._booster(it, WeightedVote)
            case "booster.min-risk":
                return self._booster(it, VoteShare)
            case "cwb.classifier" | "cwb.regressor":
                return _componentwise(it)
            case "min-risk" if it.estimator_ is None:
                return Constant(float(it.classes_[0]), is_probability=True)
            case "min-risk":
                member = self._raw_scorer(it.estimator_, it.preparation_)
                return Calibrated((member,), (it.sigmoid_.slope,), it.sigmoid_.intercept)
            case "auto":
                return self.scorer(it.chosen_)
            case "blend":
                return blended(it, self._raw_scorer)
        raise ValueError(f"it names the unknown type {it.kind!r}")

    def _booster(self, it: Record, kind: type[WeightedVote]) -> Scorer:
        ensemble, preparation = it.ensemble_, it.input_.preparation
        members = ensemble.hypotheses
        if preparation:
            given = self._input(preparation)
            members = tuple(self._voter(hypothesis, given) for hypothesis in members)
        vote = kind(members, ensemble.weights, ensemble.closing_weights, it.tie_)
        vote = vote.negated() if _only_positives(it) else vote
        return vote.encoded_once() if preparation else Encoded(Recoding(it.input_.columns), vote)

    def _raw_scorer(self, model: Record, preparation: Record) -> Scorer:
        if model.kind != "embedded":
            return as_raw_score(self.scorer(model))
        return self._embedded(model, self._input(preparation), FittedClassifier.raw_scorer)

    def _voter(self, hypothesis: Record, given: Input) -> Scorer:
        if hypothesis.model.kind != "embedded":
            return Sign(as_raw_score(self.scorer(hypothesis.model)))
        first, votes = hypothesis.classes[0], hypothesis.leaf_votes
        return self._embedded(hypothesis.model, given, lambda fitted: fitted.voter(first, votes))

    def _embedded(
        self, model: Record, given: Input, freeze: Callable[[FittedClassifier], Scorer]
    ) -> Scorer:
        scorer = freeze(FittedClassifier(self.archive.record(model.index), *given))
        if isinstance(scorer, ForeignScorer):
            return freeze(FittedClassifier(self.archive.instance(model.index), *given))
        return scorer

    def _input(self, preparation: Record) -> Input:
        embedded = preparation.transformer
        return input_of(preparation.columns, embedded and self.archive.record(embedded.index))


def blended(blend: Any, raw_scorer: Callable[[Any, Any], Scorer]) -> Scorer:
    """Each member had a calibration of its own, and their average another. All are linear."""
    members, slopes, intercept = [], [], blend.sigmoid.intercept
    for name, share in blend.shares.items():
        member = blend.members[name]
        members.append(raw_scorer(member.model, member.preparation))
        slopes.append(blend.sigmoid.slope * share * member.sigmoid.slope)
        intercept += blend.sigmoid.slope * share * member.sigmoid.intercept
    return Calibrated(tuple(members), tuple(slopes), intercept)


def _componentwise(it: Record) -> Scorer:
    path, classifies = it.path_, it.kind == "cwb.classifier"
    if classifies and _only_positives(it):
        steps = tuple(replace(step, change=-step.change) for step in path.steps)
        path = BoostingPath(-path.offset, path.terms, steps)
    history = it.risk_, it.validation_risk_, it.stopping
    return ComponentwiseScorer(it.columns_, path, classifies, it.learning_rate, *history)


def _only_positives(it: Record) -> bool:
    return bool(it.classes_.all())
