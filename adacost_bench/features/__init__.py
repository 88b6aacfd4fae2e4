"""Features that a model works out: from the calendar, a log's own past, and related tables."""

from adacost_bench.features.history import History
from adacost_bench.features.log import Log
from adacost_bench.features.past import Past
from adacost_bench.features.recipe import Recipe
from adacost_bench.features.related import Related

__all__ = ["History", "Log", "Past", "Recipe", "Related"]
