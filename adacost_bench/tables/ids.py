"""A column of ids, such as cards or customers. Letter case and leading zeros count."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from adacost_bench.tables.chunk import Chunk, Distinct, StoredNumber
from adacost_bench.tables.options import ReadOptions
from adacost_bench.tables.text import missing_words, tidy

# One missing id makes pandas write all the others as floats.
_WHOLE_FLOAT = re.compile(r"-?\d+\.0")


def id_text(cell: str) -> str:
    if isinstance(cell, StoredNumber) and "e+" in cell:
        return f"{float(cell):.0f}"
    text = tidy(cell)
    return text[:-2] if text.endswith(".0") and _WHOLE_FLOAT.fullmatch(text) else text


def read_ids(chunk: Chunk, index: int, options: ReadOptions) -> pa.Array:
    """As strings, with null for a gap. A large log has too many to make each a Python object."""
    missing = missing_words(options.missing, among_numbers=False)
    if (ids := chunk.plain_ids(index)) is not None:
        is_gap = pc.is_in(pc.ascii_lower(ids), pa.array(list(missing), ids.type))
        return pc.if_else(is_gap, None, ids) if is_gap.true_count else ids
    column = Distinct()
    column.add_column(chunk, index)
    texts = [None if text.casefold() in missing else text for text in map(id_text, column.texts)]
    return pa.array(texts, pa.large_string()).take(column.codes)
