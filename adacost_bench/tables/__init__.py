"""A user's table, read as it was really saved.

`formats` reads files, `layout` and `body` find the header and the rows, and `cells` hands out
checked chunks, as `frames` does for a data frame. `numbers`, `dates` and `text` say what a cell
means. `columns` types whole columns for training and `schema` records how, so that `stream` reads
later tables in the same way.
"""

from adacost_bench.tables.options import ReadOptions

__all__ = ["ReadOptions"]
