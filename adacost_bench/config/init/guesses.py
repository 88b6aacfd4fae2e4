"""The keys that `init` has guessed for a table, each with its reason."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from adacost_bench.base.durations import Duration
from adacost_bench.base.errors import InputError
from adacost_bench.datasets.user_file import FileSource
from adacost_bench.splits.rolling import Rolling
from adacost_bench.tables.text import quoted

logger = logging.getLogger(__name__)


@dataclass
class Guesses:
    source: FileSource
    regression: bool = False
    cost_columns: dict[str, str] = field(default_factory=dict)  # By fn, fp, tp and tn.
    classes: dict[str, int] = field(default_factory=dict)  # The rows of each label.
    rolling: Rolling | None = None
    assumed_delay: Duration | None = None  # The label delay that `rolling` has room for.
    reasons: dict[str, str] = field(default_factory=dict)  # For each key that is a guess.
    drops: dict[str, str] = field(default_factory=dict)  # For each column that is left out.

    @property
    def can_have_history(self) -> bool:
        """It needs a backtest in time, and the trials that judge it need two classes."""
        return self.rolling is not None and not self.regression

    def set(self, key: str, value: Any, why: str) -> None:
        self.source = self.source.model_copy(update={key: value})
        self.reasons[key] = why

    def drop(self, name: str, why: str) -> None:
        """The first reason counts."""
        if name not in self.source.drop:
            self.source = self.source.model_copy(update={"drop": (*self.source.drop, name)})
            self.drops[name] = why

    def set_aside(self, name: str, error: InputError, then: str = "") -> None:
        """Drop a column that cannot be read without a further key."""
        logger.warning("%s%s For now it is listed under `drop`.", error, then)
        self.drop(name, f"left out until this is settled. {error}{then}")


def could_also_be(others: Sequence[str]) -> str:
    """A sentence to follow a guess's reason, if it has rivals."""
    return f" It could also be {quoted(others)}." if others else ""


@contextmanager
def quiet(*modules: str) -> Iterator[None]:
    """Their notes come once, when the finished entry is loaded."""
    levels = {(log := logging.getLogger(f"adacost_bench.{name}")): log.level for name in modules}
    for log in levels:
        log.setLevel(logging.ERROR)
    try:
        yield
    finally:
        for log, level in levels.items():
            log.setLevel(level)
