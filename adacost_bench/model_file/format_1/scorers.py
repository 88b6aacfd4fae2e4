"""From the records of format 1's estimators to scorers. Their labels were always booleans."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from adacost_bench.base.arrays import Floats, Indices
from adacost_bench.model_file.format_1.archive import Archive
from adacost_bench.model_file.format_1.records import Record
from adacost_bench.scorers.base import Scorer
from adacost_bench.scorers.calibrated import Calibrated
from adacost_bench.scorers.componentwise import BoostingPath, ComponentwiseScorer
from adacost_bench.scorers.constant import Constant
from adacost_bench.scorers.encoding import NO_INDICATOR, Encoded, Indicators, Recoding
from adacost_bench.scorers.fitted import FittedClassifier, as_raw_score
from adacost_bench.scorers.foreign import ForeignScorer
from adacost_bench.scorers.from_sklearn import class_name
from adacost_bench.scorers.links import Sign
from adacost_bench.scorers.votes import VoteShare, WeightedVote

Input = tuple[Recoding, Floats]  # As `FittedClassifier` takes them.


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
                return self._blend(it)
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

    def _blend(self, it: Record) -> Scorer:
        """Each member had a calibration of its own, and their average another. All are linear."""
        members, slopes, intercept = [], [], it.sigmoid.intercept
        for name, share in it.shares.items():
            member = it.members[name]
            members.append(self._raw_scorer(member.model, member.preparation))
            slopes.append(it.sigmoid.slope * share * member.sigmoid.slope)
            intercept += it.sigmoid.slope * share * member.sigmoid.intercept
        return Calibrated(tuple(members), tuple(slopes), intercept)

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
        """Format 1 kept no typical row. A missing value stands in where one can be taken."""
        columns = preparation.columns
        if preparation.transformer is None:
            return Recoding(columns), np.zeros(len(columns.names))
        steps = self.archive.record(preparation.transformer.index).transformers_
        (_, imputer, numbers), (_, one_hot, texts) = steps[:2]
        fill, marked = np.full(len(numbers), np.nan), numbers[:0]
        if len(numbers) and class_name(imputer) == "SimpleImputer":
            fill, marked = imputer.statistics_, numbers[imputer.indicator_.features_]
        tables = tuple(
            _indicator_table(one_hot, at, len(columns.categories[column]))
            for at, column in enumerate(texts)
        )
        encoding = Indicators(columns, fill, np.ones(len(numbers)), marked, tables)
        return encoding, np.full(len(columns.names), np.nan)


def _indicator_table(one_hot: Any, at: int, categories: int) -> Indices:
    codes = np.nan_to_num(one_hot.categories_[at], nan=categories).astype(np.intp)
    grouped = one_hot._default_to_infrequent_mappings[at]
    table = np.full(categories + 1, NO_INDICATOR)
    table[codes] = np.arange(len(codes)) if grouped is None else grouped
    return table


def _componentwise(it: Record) -> Scorer:
    path, classifies = it.path_, it.kind == "cwb.classifier"
    if classifies and _only_positives(it):
        steps = tuple(replace(step, change=-step.change) for step in path.steps)
        path = BoostingPath(-path.offset, path.terms, steps)
    history = it.risk_, it.validation_risk_, it.stopping
    return ComponentwiseScorer(it.columns_, path, classifies, it.learning_rate, *history)


def _only_positives(it: Record) -> bool:
    return bool(it.classes_.all())
