"""A user's table, read as it was really saved.

`delimited` and `formats` turn a file into rows of text, `layout` finds the separator and the
header, and `cells` hands out checked chunks. `numbers`, `dates` and `text` say what a cell means.
`columns` types whole columns for training; `stream` reads chunk by chunk for prediction.
"""

from adacost_bench.tables.options import ReadOptions
from adacost_bench.tables.stream import TableStream, TypedChunk

__all__ = ["ReadOptions", "TableStream", "TypedChunk"]
