"""A user's table, read as it was really saved.

`formats` reads files, `layout` finds the header, and `cells` hands out checked chunks, as `frames`
does for a data frame. `numbers`, `dates` and `text` say what a cell means. `inference` works out a
`Schema` from the training table, and `stream` reads every table by it: that one and all later ones.
"""

from adacost_bench.tables.options import ReadOptions

__all__ = ["ReadOptions"]
