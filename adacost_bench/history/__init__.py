"""Features from the earlier rows of each row's card, terminal or other entity."""

from adacost_bench.history.log import Log
from adacost_bench.history.past import Past
from adacost_bench.history.recipe import History
from adacost_bench.history.training import with_history

__all__ = ["History", "Log", "Past", "with_history"]
