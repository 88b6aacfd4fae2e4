"""An additive model as text, as figures and as a table of points."""

from adacost_bench.explain.additive.drawing import figures
from adacost_bench.explain.additive.table import points
from adacost_bench.explain.additive.text import describe

__all__ = ["describe", "figures", "points"]
