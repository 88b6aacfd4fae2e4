"""A column of ids, such as cards or customers. Letter case and leading zeros count."""

import re

import pandas as pd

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


def ids_of(column: Distinct, options: ReadOptions) -> pd.Categorical:
    missing = missing_words(options.missing, among_numbers=False)
    texts = [None if text.casefold() in missing else text for text in map(id_text, column.texts)]
    codes, ids = pd.factorize(pd.Index(texts, dtype="str"), sort=True)
    return pd.Categorical.from_codes(codes[column.codes], ids)


def read_ids(chunk: Chunk, index: int, options: ReadOptions) -> pd.Categorical:
    column = Distinct()
    column.add_column(chunk, index)
    return ids_of(column, options)
