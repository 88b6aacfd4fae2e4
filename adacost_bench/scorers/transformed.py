"""A scorer behind a user's transformer, which a model file has to embed."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from adacost_bench.base.arrays import BoolArray, Floats
from adacost_bench.base.stored import stored
from adacost_bench.costs import CostTable
from adacost_bench.scorers.base import Contributions, Scorer
from adacost_bench.scorers.encoding import Recoding
from adacost_bench.scorers.foreign import Embedded, by_occlusion, rows_for
from adacost_bench.tables.features import Features


@stored("transformed")
@dataclass(frozen=True, eq=False)
class Transformed(Scorer):
    transformer: Embedded
    encoding: Recoding
    typical: Floats
    scorer: Scorer

    @property
    def gives_probabilities(self) -> bool:
        return self.scorer.gives_probabilities

    def scores(self, features: Features) -> Floats:
        return self.scorer.scores(self._transformed(features))

    def staged_scores(self, features: Features) -> Iterator[Floats]:
        return self.scorer.staged_scores(self._transformed(features))

    def own_flags(self, features: Features, costs: CostTable) -> BoolArray | None:
        return self.scorer.own_flags(self._transformed(features), costs)

    def contributions(self, features: Features) -> Contributions:
        return by_occlusion(self, self.encoding, self.typical, features)

    def of_class(self, index: int) -> Scorer:
        return replace(self, scorer=self.scorer.of_class(index))

    def _transformed(self, features: Features) -> Features:
        rows = rows_for(self.encoding, features)
        return Features.of(as_frame(self.transformer.value.transform(rows)))


def as_frame(transformed: Any) -> pd.DataFrame:
    """A transformer's output as features, which are named by their position."""
    dense = transformed.toarray() if hasattr(transformed, "toarray") else transformed
    frame = pd.DataFrame(dense).infer_objects().reset_index(drop=True)
    return frame.set_axis(np.arange(frame.shape[1]), axis=1).add_prefix("x")
