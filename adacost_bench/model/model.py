"""A model as Python users call it."""

import logging
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from adacost_bench.base.errors import DataWarning
from adacost_bench.model.answers import AnswerColumns, AnswerStream
from adacost_bench.model.batches import BatchReader
from adacost_bench.model.fitted import FittedModel
from adacost_bench.model.inputs import OtherTables, advice_for_frames
from adacost_bench.model.live import LiveModel
from adacost_bench.scorers.base import Scorer
from adacost_bench.tables.features import Features
from adacost_bench.tables.frames import FrameTable
from adacost_bench.tables.schema import Schema

logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False, repr=False)
class Model(FittedModel):
    r"""A trained model, as `load_model` gives it. Its calls take pandas or polars frames.

    >>> from pathlib import Path
    >>> from adacost_bench import cli, load_model
    >>> config = '''
    ... datasets: [{file: payments.csv, target: fraud, amount: amount}]
    ... cost: {model: fraud, overhead: 10}
    ... algorithms: [{name: fixed-rules, rules: [{when: km > 100, action: flag}]}]
    ... '''
    >>> _ = Path("payments.yaml").write_text(config)
    >>> _ = Path("payments.csv").write_text("amount,km,fraud\n90,700,1\n25,3,0\n40,8,0\n")
    >>> cli.main(["train", "payments.yaml", "--out", "model.json"], standalone_mode=False)
    >>> model = load_model("model.json")
    >>> model.predict(pd.DataFrame({"amount": [80, 30], "km": [450, 2]})).flag.tolist()
    [1, 0]
    >>> model.live().decide({"amount": 80, "km": 450})["flag"]
    1
    """

    def __repr__(self) -> str:
        """Short, since the fields hold every tree and curve."""
        origin = self.origin
        return f"<Model: {origin.algorithm} on {origin.dataset}>" if origin else "<Model>"

    def predict(
        self,
        frame: Any,
        history: Any = None,
        reasons: bool = False,
        saving: bool = False,
        *,
        related: Mapping[str, Any] | None = None,
    ) -> pd.DataFrame:
        """The columns that the `predict` command adds, on the index of a pandas or polars frame.

        `history` is a frame of earlier rows, or a list of them. `related` has a frame for each
        related table, by name. What the command warns of is a `DataWarning` here.
        """
        table, others = self._tables(frame, history, related)
        columns = self._all(table, others, reasons=reasons, saving=saving)
        return pd.DataFrame(columns, table.index, copy=False)

    def answers(self, table: Any) -> AnswerColumns:
        """As `predict`, in arrays: `score` and a boolean `flag`, or `prediction`."""
        columns = self._all(*self._tables(table, None, None))
        return {name: each == 1 if name == "flag" else each for name, each in columns.items()}

    def contributions(
        self, frame: Any, history: Any = None, *, related: Mapping[str, Any] | None = None
    ) -> pd.DataFrame:
        """`baseline` and a column for each term. A row sums to the log-odds, vote or prediction.

        Of many classes, `result[label]` has those columns for one class against the rest.
        """
        table, others = self._tables(frame, history, related)
        features = self._features(table, others)

        def terms_of(scorer: Scorer) -> pd.DataFrame:
            columns: Any = scorer.contributions(features).named() if features else {"baseline": []}
            return pd.DataFrame(columns, table.index, dtype=np.float64)

        if labels := self.cost_model.class_labels:
            scorers = map(self.scorer.of_class, range(len(labels)))
            return pd.concat(map(terms_of, scorers), axis=1, keys=labels)
        return terms_of(self.scorer)

    def features(
        self, frame: Any, history: Any = None, *, related: Mapping[str, Any] | None = None
    ) -> pd.DataFrame:
        """What the scorer sees: the frame's own features as they were read, and then the rest."""
        table, others = self._tables(frame, history, related)
        if features := self._features(table, others):
            return features.frame().set_axis(table.index)
        return pd.DataFrame(columns=[*self.schema.columns.names, *self.recipe.names])

    def live(self, history: Any = None, related: Mapping[str, Any] | None = None) -> LiveModel:
        """To decide rows one by one, as they come, after the rows of `history`."""
        return LiveModel(self, history, related)

    def _tables(
        self, frame: Any, history: Any, related: Mapping[str, Any] | None
    ) -> tuple[FrameTable, OtherTables]:
        return FrameTable(frame, self.inputs.options), OtherTables.of_frames(
            self.inputs, history, related
        )

    def _features(self, table: FrameTable, others: OtherTables) -> Features | None:
        schema = Schema(self.schema.features, inputs=self.schema.inputs)
        with advice_for_frames():
            reader = BatchReader(self.inputs, schema, table, others)
            batches = list(reader)  # A frame is one batch, or none.
        _tell(*reader.findings(), depth=4)
        return batches[0].features if batches else None

    def _all(self, table: FrameTable, others: OtherTables, **added: bool) -> AnswerColumns:
        with advice_for_frames():
            answers = AnswerStream(self, table, others, **added)
            parts = [columns for _, columns in answers]  # A frame is one batch, or none.
        _tell(*answers.findings(), depth=4)
        return parts[0] if parts else answers.empty


def _tell(doubts: list[str], notes: list[str], depth: int = 3) -> None:
    for note in notes:
        logger.info("%s", note)
    for doubt in doubts:
        warnings.warn(doubt, DataWarning, stacklevel=depth)
