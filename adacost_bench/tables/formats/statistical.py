"""SAS's sas7bdat and Stata's dta, which pandas reads."""

import re
from abc import abstractmethod
from collections.abc import Generator, Iterator
from contextlib import closing
from functools import partial
from itertools import count
from typing import IO

import pandas as pd

from adacost_bench.base.errors import InputError
from adacost_bench.tables.chunk import Declared, cell_text
from adacost_bench.tables.formats.base import FormatReader, Items, Shortcut, reading_as
from adacost_bench.tables.formats.compression import open_bytes

_CHUNK_ROWS = 2_000
# SAS counts seconds or days from 1960, and only a column's format says which. pandas knows some.
_SAS_FORMATS = {
    "s": r"(IS|ND|B|E)8601(D[TZNX]|LX)|NLDATM\w*|EURDFDT|DT[A-Z]+|DATETIME|DATEAMPM|MDYAMPM",
    "D": r"(IS|ND|B|E)8601DA|NLDATE\w*|EURDF[A-Z]+|(DDMMYY|MMDDYY|YYMMDD)[BCDNPS]?|WEEK[UVW]",
}


class _PandasReader(FormatReader):
    _kind: str

    @abstractmethod
    def _open(self, file: IO[bytes]) -> Iterator[pd.DataFrame]:
        """The file's rows, some at a time."""

    def _inspect(self) -> None:
        with closing(self._frames()) as frames:
            first = next(frames, None)
        if first is None:
            raise InputError("The file has no rows.", "Give a table with rows.", self.path.name)
        self.declared = Declared(tuple(map(str, first.columns)))

    def rows(self, shortcut: Shortcut | None = None) -> Items:
        lines = count(1)
        with closing(self._frames()) as frames:
            for frame in frames:
                for name in frame.select_dtypes("float32"):  # So that 0.1 stays 0.1.
                    frame[name] = frame[name].astype(str).astype(float)
                for values in frame.astype(object).where(frame.notna(), None).to_numpy():
                    yield next(lines), list(map(cell_text, values))

    def _frames(self) -> Generator[pd.DataFrame, None, None]:
        with reading_as(self._kind, self.path), open_bytes(self.path) as file:
            yield from self._open(file)


class SasReader(_PandasReader):
    _kind = "a SAS file (sas7bdat)"

    def _open(self, file: IO[bytes]) -> Iterator[pd.DataFrame]:
        read = partial(pd.read_sas, file, format="sas7bdat", chunksize=_CHUNK_ROWS)
        encoding = self.options.encoding
        if encoding == "utf-8":  # The file names its own, unless it is from an old SAS.
            named = read(encoding="latin-1").inferred_encoding
            encoding = "latin-1" if named.startswith("unknown") else named
        frames = read(encoding=encoding)
        if not all(frames.column_names):  # pandas would fill all such columns from the last one.
            problem = "pandas cannot read the names in this SAS file, which SAS did not write."
            raise InputError(problem, "Export the table as CSV or Parquet.", self.path.name)
        units = {column.name: _sas_date_unit(column.format) for column in frames.columns}
        for frame in frames:
            for name in frame.select_dtypes("float"):
                if units[name]:
                    frame[name] = pd.to_datetime(frame[name], unit=units[name], origin="1960-01-01")
            yield frame


def _sas_date_unit(sas_format: str) -> str | None:
    name = sas_format.upper().rstrip("0123456789.")  # Without its width.
    return next((unit for unit, names in _SAS_FORMATS.items() if re.fullmatch(names, name)), None)


class StataReader(_PandasReader):
    _kind = "a Stata file (dta)"

    def _open(self, file: IO[bytes]) -> Iterator[pd.DataFrame]:
        # pandas' own labelling refuses a label that two codes share.
        with pd.read_stata(file, chunksize=_CHUNK_ROWS, convert_categoricals=False) as frames:
            label_sets = frames.value_labels()
            for frame in frames:
                for name, set_name in zip(frame, frames._lbllist, strict=True):  # No public name.
                    if labels := label_sets.get(set_name):
                        codes = frame[name].astype(object)
                        frame[name] = codes.map(labels).astype(object).fillna(codes)
                yield frame
