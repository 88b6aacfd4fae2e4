"""How a model works out the features that are no columns of its table."""

from dataclasses import dataclass

from adacost_bench.base.stored import stored
from adacost_bench.features.history import History
from adacost_bench.tables.features import Columns


@stored("recipe")
@dataclass(frozen=True)
class Recipe:
    history: History | None = None

    @property
    def columns(self) -> Columns:
        """The features' names and categories. They follow the table's own features."""
        names = self.history.names if self.history else ()
        return Columns(names, (None,) * len(names))
