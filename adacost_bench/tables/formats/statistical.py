"""SAS's sas7bdat and Stata's dta, which pandas reads."""

import warnings
from abc import abstractmethod
from collections.abc import Generator
from contextlib import closing
from functools import partial
from itertools import count
from typing import IO, Any

import pandas as pd

from adacost_bench.base.errors import InputError
from adacost_bench.tables.formats.base import (
    Declared,
    FormatReader,
    Items,
    Shortcut,
    cell_text,
    reading_as,
)
from adacost_bench.tables.formats.compression import open_bytes

_CHUNK_ROWS = 2_000


class _PandasReader(FormatReader):
    _kind: str

    @abstractmethod
    def _open(self, file: IO[bytes]) -> Any:
        """pandas' iterator of frames."""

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
            frames = self._open(file)
            while True:
                # pandas warns that the chunks of a labelled column may differ in their categories.
                with warnings.catch_warnings(action="ignore"):
                    frame = next(frames, None)
                if frame is None:
                    return
                yield frame


class SasReader(_PandasReader):
    _kind = "a SAS file (sas7bdat)"

    def _open(self, file: IO[bytes]) -> Any:
        read = partial(pd.read_sas, file, format="sas7bdat", chunksize=_CHUNK_ROWS)
        encoding = self.options.encoding
        if encoding == "utf-8":  # The file names its own, unless it is from an old SAS.
            named = read(encoding="latin-1").inferred_encoding
            encoding = "latin-1" if named.startswith("unknown") else named
        frames = read(encoding=encoding)
        if not all(frames.column_names):  # pandas would fill all such columns from the last one.
            problem = "pandas cannot read the names in this SAS file, which SAS did not write."
            raise InputError(problem, "Export the table as CSV or Parquet.", self.path.name)
        return frames


class StataReader(_PandasReader):
    _kind = "a Stata file (dta)"

    def _open(self, file: IO[bytes]) -> Any:
        return pd.read_stata(file, chunksize=_CHUNK_ROWS)
