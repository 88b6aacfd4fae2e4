"""A column of text as categories, each under its commonest spelling."""

import logging
import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from adacost_bench.tables.distinct import Distinct
from adacost_bench.tables.options import ReadOptions
from adacost_bench.tables.text import fold, missing_words, quoted, tidy

logger = logging.getLogger(__name__)


def categories_of(
    column: Distinct, name: str, options: ReadOptions, keep_case: bool, labels: Collection[str]
) -> pd.Categorical:
    """The given labels are never missing."""
    texts = [tidy(text) for text in column.texts]
    missing = _missing_among(texts, name, options, labels)
    keys = texts if keep_case else [text.casefold() for text in texts]
    counts = pd.Series(column.counts).groupby(np.array(texts, object)).sum()
    spelling: dict[str, str] = {}
    for text in counts.sort_values(ascending=False, kind="stable").index:
        if text.casefold() not in missing:
            spelling.setdefault(text if keep_case else text.casefold(), text)
    if merged := [t for t in counts.index if not keep_case and spelling.get(t.casefold(), t) != t]:
        logger.info(
            "Column '%s': %s is read as '%s'. If case matters, list it under `keep_case`.",
            *(name, quoted(merged[:1]), spelling[merged[0].casefold()]),
        )
    categories = sorted(spelling.values())
    code_of = {text: code for code, text in enumerate(categories)}
    codes = np.array([code_of[spelling[key]] if key in spelling else -1 for key in keys], np.intc)
    return pd.Categorical.from_codes(codes[column.codes], pd.Index(categories, dtype="str"))


def _missing_among(
    texts: list[str], name: str, options: ReadOptions, labels: Collection[str]
) -> set[str]:
    missing = set(missing_words(options.missing, among_numbers=False)) - set(map(fold, labels))
    if options.missing is None and "NA" in texts and "na" in missing:
        others = [text for text in texts if text.casefold() not in missing]
        # North America, Namibia or sodium, among its like.
        if any(re.fullmatch("[A-Z]{2}|EMEA|APAC", text) for text in others):
            missing.remove("na")
            said = "a category, as the others are codes too. If it is a gap, set `missing: NA`"
        else:
            said = "missing. If it is a category, set `missing` to the words that are gaps"
        logger.info("Column '%s': 'NA' is read as %s.", name, said)
    return missing
