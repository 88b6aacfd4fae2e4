"""Features from the earlier rows of each row's card, terminal or other entity."""

from adacost_bench.features.history import History
from adacost_bench.features.log import Log
from adacost_bench.features.past import Past
from adacost_bench.features.recipe import Recipe
from adacost_bench.features.training import with_history

__all__ = ["History", "Log", "Past", "Recipe", "with_history"]
