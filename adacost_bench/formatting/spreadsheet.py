"""CSV files that are safe to open in a spreadsheet."""

import csv
import re
from functools import partial
from pathlib import Path

import pandas as pd

from adacost_bench.base.files import write_text

FLOAT_FORMAT = "%.10g"  # Coarse enough to hide the order in which a sum was added up.

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@]")
# A signed number as people write it, such as -1,234.50, -$5, -5,00 € or -1e-3; or a lone sign.
_NUMBER = re.compile(
    r" *[+-](?:inf(?:inity)?|[$€£¥]?[\d.,' \xa0\u202f]*+(?:(?<=[\d.])e[+-]?\d+)?[%$€£¥]?) *",
    re.IGNORECASE,
)


def safe_text(text: str) -> str:
    """The text, behind an apostrophe if a spreadsheet would run it as a formula."""
    return f"'{text}" if _needs_guard(text) else text


def original_text(text: str) -> str:
    """The exact inverse of `safe_text`."""
    return text[1:] if text.startswith("'") and _needs_guard(text) else text


def safe_frame(frame: pd.DataFrame) -> pd.DataFrame:
    """A copy with `safe_text` applied to the header and to every cell of text."""
    safe = frame.copy()
    for position, (_, column) in enumerate(frame.items()):
        if pd.api.types.is_numeric_dtype(column):
            continue
        texts = (value for value in column.unique() if isinstance(value, str))
        if guarded := {text: safe_text(text) for text in texts if _needs_guard(text)}:
            cells = [guarded.get(value, value) for value in column]
            safe.isetitem(position, pd.array(cells, dtype=object))
    return safe.rename(columns=lambda name: safe_text(name) if isinstance(name, str) else name)


def write_csv(path: Path, frame: pd.DataFrame) -> None:
    write_text(path, to_csv(frame))


def to_csv(frame: pd.DataFrame, header: bool = True) -> str:
    render = partial(
        safe_frame(frame).to_csv,
        header=header,
        index=False,
        float_format=FLOAT_FORMAT,
        lineterminator="\n",
    )
    text: str = render()
    # Python 3.11 leaves a lone carriage return unquoted, and so starts a new row with it.
    return render(quoting=csv.QUOTE_ALL) if "\r" in text else text


def _needs_guard(text: str) -> bool:
    # Text that already looks guarded is guarded again, or the inverse could not tell them apart.
    bare = text.lstrip("'")
    return bool(_FORMULA.match(bare)) and not _NUMBER.fullmatch(bare)
