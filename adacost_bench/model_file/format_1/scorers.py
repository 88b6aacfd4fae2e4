"""From the records of format 1's estimators to scorers. Their labels were always booleans."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from adacost_bench.model_file.format_1.archive import Archive
from adacost_bench.model_file.format_1.conversions import Input, blended, input_of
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

    def scorer(self, record: Record) -> Scorer:
        match record.kind:
            case "constant":
                return Constant(1.0 if record.flag else -1.0)
            case "ripper" | "wittgenstein":
                rules = record.rules_.negated() if _only_positives(record) else record.rules_
                return Encoded(Recoding(record.columns_), rules)
            case "booster" | "booster.adaboost" | "booster.adacost":
                return self._booster(record, WeightedVote)
            case "booster.min-risk":
                return self._booster(record, VoteShare)
            case "cwb.classifier" | "cwb.regressor":
                return _componentwise(record)
            case "min-risk" if record.estimator_ is None:
                return Constant(float(record.classes_[0]), is_probability=True)
            case "min-risk":
                member = self._raw_scorer(record.estimator_, record.preparation_)
                return Calibrated((member,), (record.sigmoid_.slope,), record.sigmoid_.intercept)
            case "auto":
                return self.scorer(record.chosen_)
            case "blend":
                return blended(record, self._raw_scorer)
        raise ValueError(f"it names the unknown type {record.kind!r}")

    def _booster(self, record: Record, kind: type[WeightedVote]) -> Scorer:
        ensemble, preparation = record.ensemble_, record.input_.preparation
        members = ensemble.hypotheses
        if preparation:
            given = self._input(preparation)
            members = tuple(self._voter(hypothesis, given) for hypothesis in members)
        vote = kind(members, ensemble.weights, ensemble.closing_weights, record.tie_)
        vote = vote.negated() if _only_positives(record) else vote
        return (
            vote.encoded_once() if preparation else Encoded(Recoding(record.input_.columns), vote)
        )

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


def _componentwise(record: Record) -> Scorer:
    path, classifies = record.path_, record.kind == "cwb.classifier"
    if classifies and _only_positives(record):
        steps = tuple(replace(step, change=-step.change) for step in path.steps)
        path = BoostingPath(-path.offset, path.terms, steps)
    history = record.risk_, record.validation_risk_, record.stopping
    return ComponentwiseScorer(record.columns_, path, classifies, record.learning_rate, *history)


def _only_positives(record: Record) -> bool:
    return bool(record.classes_.all())
