"""The file formats that are read, with one small reader for each."""

import re
from collections.abc import Collection
from pathlib import Path

from adacost_bench.tables.formats.arff import ArffReader
from adacost_bench.tables.formats.arrow import FeatherReader
from adacost_bench.tables.formats.base import FormatReader, Row
from adacost_bench.tables.formats.delimited import DelimitedReader
from adacost_bench.tables.formats.detection import format_of
from adacost_bench.tables.formats.parquet import ParquetReader
from adacost_bench.tables.formats.statistical import SasReader, StataReader
from adacost_bench.tables.formats.workbook import WorkbookReader
from adacost_bench.tables.options import ReadOptions

__all__ = ["Row", "format_of", "open_reader", "table_stem"]

_READERS: dict[str, type[FormatReader]] = {
    "text": DelimitedReader,
    "arff": ArffReader,
    "xlsx": WorkbookReader,
    "parquet": ParquetReader,
    "feather": FeatherReader,
    "sas": SasReader,
    "stata": StataReader,
}


def open_reader(path: Path, options: ReadOptions, expected: Collection[str]) -> FormatReader:
    return _READERS[format_of(path)](path, options, expected)


def table_stem(path: Path) -> str:
    """The file's name without .csv, .csv.gz or the like."""
    name = path.resolve().name if path.name in ("", "..") else path.name
    return Path(re.sub(r"(?i)(?<=.)\.(gz|bz2|xz|zip)$", "", name)).stem
