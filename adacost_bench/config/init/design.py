"""A choice of candidates: as a config's keys, and as the features that a trial fits on."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from adacost_bench.base.arrays import Indices
from adacost_bench.base.durations import Duration, seconds_in
from adacost_bench.config.init.candidates import Candidate, Evidence, Key
from adacost_bench.config.init.related import RelatedTable
from adacost_bench.datasets.dataset import Dataset
from adacost_bench.datasets.feature_options import MAX_ENTITIES, HistoryOptions, RelatedOptions
from adacost_bench.datasets.user_file import FileSource
from adacost_bench.features import History, Recipe
from adacost_bench.features.derive import Derive, as_ids
from adacost_bench.features.recipe import HOUR, WEEKDAY
from adacost_bench.features.training import features_of, recipe_for
from adacost_bench.formulas.formula import Derivation


@dataclass(frozen=True)
class Design:
    candidates: tuple[Candidate, ...]
    usual_windows: tuple[str, ...]  # Of the history, unless a candidate has others.

    def can_take(self, candidate: Candidate) -> bool:
        is_full = candidate.key is Key.ENTITY and len(self.names(Key.ENTITY)) == MAX_ENTITIES
        return not is_full and candidate not in self.candidates and self._supports(candidate)

    def plus(self, candidate: Candidate) -> "Design":
        rest = (old for old in self.candidates if not candidate.replaces(old))
        return replace(self, candidates=(*rest, candidate))

    def minus(self, candidate: Candidate) -> "Design":
        """Also without the candidates that need it."""
        rest = replace(
            self, candidates=tuple(other for other in self.candidates if other != candidate)
        )
        return replace(self, candidates=tuple(filter(rest._supports, rest.candidates)))

    def parts_first(self) -> list[Candidate]:
        """With the candidates that others need at the end, and the first entity last of all."""
        wholes = (Key.CATEGORY, Key.ENTITY, Key.RELATED)
        latest_first = self.candidates[::-1]
        return sorted(latest_first, key=lambda candidate: candidate.key in wholes)

    def of(self, key: Key, table: str = "") -> list[Candidate]:
        return [each for each in self.candidates if each.key is key and each.table == table]

    def names(self, key: Key) -> tuple[str, ...]:
        return tuple(candidate.name for candidate in self.of(key))

    def formulas(self, table: str = "") -> dict[str, str]:
        chosen = (each for each in self.candidates if each.table == table)
        return {candidate.name: candidate.formula for candidate in chosen if candidate.formula}

    def windows(self, table: str = "") -> tuple[str, ...]:
        return next((candidate.lengths for candidate in self.of(Key.WINDOWS, table)), ())

    @property
    def training_window(self) -> Duration | None:
        return next((Duration(candidate.lengths[0]) for candidate in self.of(Key.TRAIN)), None)

    @property
    def history(self) -> HistoryOptions | None:
        if not (self.of(Key.ENTITY) or self.of(Key.CATEGORY)):
            return None
        return HistoryOptions(
            entities=self.names(Key.ENTITY),
            categories=self.names(Key.CATEGORY),
            windows=tuple(map(Duration, self.windows() or self.usual_windows)),
            measure=self.names(Key.MEASURE),
            distinct=self.names(Key.DISTINCT),
        )

    def options_of(self, table: RelatedTable) -> RelatedOptions:
        windows = tuple(map(Duration, self.windows(table.name))) or None
        changes = {"derive": self.formulas(table.name), "windows": windows}
        return table.options.model_copy(update=changes)

    def _supports(self, candidate: Candidate) -> bool:
        if candidate.table:
            return candidate.key is Key.RELATED or bool(self.of(Key.RELATED, candidate.table))
        subjects = {*self.names(Key.ENTITY), *self.names(Key.CATEGORY)}
        if candidate.key is Key.DISTINCT:
            return bool(subjects - {candidate.name})
        return bool(subjects) or candidate.key not in (Key.MEASURE, Key.WINDOWS)


class TrialFeatures:
    """The features of some of a log's rows under any design, by the code that a run uses.

    Each is worked out once, and has a name here that holds for its values in every design.
    """

    def __init__(
        self, log: Dataset, rows: Indices, evidence: Evidence, keys: FileSource, first: Design
    ) -> None:
        self._first = first  # It has every derived column of the related tables.
        self._log, self._rows, self._evidence, self._keys = log, rows, evidence, keys
        self._known: dict[str, pd.Series] = {}
        self._derived: dict[str, np.ndarray] = {}  # For every row, since the history reads them.
        self._tables: dict[tuple[str, tuple[str, ...]], dict[str, str | None]] = {}

    def of(self, design: Design) -> dict[str, pd.Series]:
        names = [*self._own(design), *self._calendar(design), *self._history(design)]
        for table in self._evidence.related:
            if design.of(Key.RELATED, table.name):
                names += self._related(design, table)
        nothing = {"": pd.Series(np.zeros(len(self._rows)))}
        return {name: self._known[name] for name in names} or nothing

    def _own(self, design: Design) -> Iterable[str]:
        evidence = self._evidence
        for name, formula in design.formulas().items():
            if name not in self._derived:
                derive = Derive.of({name: Derivation(formula)})
                self._derived |= derive.values(self._log.inputs, len(self._log))
        known = evidence.features | evidence.doubtful | self._derived
        chosen = [*design.names(Key.COLUMN), *design.names(Key.CATEGORY), *design.formulas()]
        for name in dict.fromkeys([*evidence.features, *chosen]):
            if name not in design.names(Key.ENTITY):
                if name not in self._known:
                    is_id = name in evidence.ids
                    values = pd.Series(as_ids(evidence.ids[name]) if is_id else known[name])
                    self._known[name] = values.iloc[self._rows].reset_index(drop=True)
                yield name

    def _calendar(self, design: Design) -> Iterable[str]:
        if not design.of(Key.CALENDAR):
            return ()
        if HOUR not in self._known:
            self._keep(features_of(self._log, Recipe(calendar=(HOUR, WEEKDAY)), {}, self._rows))
        return HOUR, WEEKDAY

    def _history(self, design: Design) -> Iterable[str]:
        if not (options := design.history):
            return ()
        log = self._log
        history = History(
            options.entities,
            tuple(window.seconds for window in options.windows),
            None if log.label_delay is None else seconds_in(log.label_delay),
            log.amount,
            categories=options.categories,
            measure=options.measure,
            distinct=options.distinct,
        ).with_all_features()
        suffix = f" within {options.windows[-1]}"  # Some look back as far as the longest window.
        if new := tuple(name for name in history.names if name + suffix not in self._known):
            log = replace(log, cost_columns=log.cost_columns.assign(**self._derived))
            recipe = Recipe(replace(history, names=new))
            self._keep(features_of(log, recipe, {}, self._rows), suffix)
        return (name + suffix for name in history.names)

    def _related(self, design: Design, table: RelatedTable) -> Iterable[str]:
        windows, derivable = design.windows(table.name), self._first.formulas(table.name)
        if (table.name, windows) not in self._tables:
            options = design.options_of(table).model_copy(update={"derive": derivable})
            keys = self._keys.model_copy(update={"related": {table.name: options}})
            recipe, events = recipe_for(self._log, keys)
            self._keep(features_of(self._log, recipe, events, self._rows), f" {windows}")
            measures = recipe.related[0].summaries[0].measures
            self._tables[table.name, windows] = {
                f"{measure.name} {windows}": measure.value.column for measure in measures
            }
        sources = self._tables[table.name, windows].items()
        left_out = derivable.keys() - design.formulas(table.name).keys()
        return (name for name, column in sources if column not in left_out)

    def _keep(self, features: pd.DataFrame, suffix: str = "") -> None:
        self._known |= {f"{name}{suffix}": column for name, column in features.items()}
