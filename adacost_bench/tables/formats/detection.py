"""Which format a file has. Its first bytes decide, because a file's name often misleads."""

import re
import zipfile
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from pathlib import Path
from typing import IO

from adacost_bench.base.errors import InputError
from adacost_bench.tables.formats.compression import open_bytes

_START = 2**16  # An ARFF file may open with pages of comments.
_TEXT_START = rb"(?:\xef\xbb\xbf)?\s*"
_READ = {
    "parquet": rb"PAR1[\x00-\x1f]",
    "feather": rb"ARROW1\0",
    "sas": rb"\0{12}\xc2\xea\x81\x60",
    "stata": rb"<stata_dta>|[\x71-\x73][\x01\x02]\x01\0",
    "arff": _TEXT_START + rb"(?:%[^\r\n]*+\s*+)*+(?i:@relation|@attribute)[\s'\"]",
}
_EXPORT = "Export the table as CSV or Parquet."
_UNPACK = "Unpack it first."
# What each is called, its first bytes, and what to do.
_NOT_READ = (
    (
        "an old or password-protected Excel file",
        rb"\xd0\xcf\x11\xe0",
        "Save it as xlsx or CSV, with no password.",
    ),
    ("an SPSS file", rb"\$FL[23]", _EXPORT),
    ("a SAS transport file", rb"HEADER RECORD\*{7}LIB", "Save it as sas7bdat or CSV."),
    ("an R data file", rb"RD[XAB][23]\n|X\n\0\0\0", "Save the table with write.csv."),
    ("a Python pickle", rb"\x80[\x02-\x05]", _EXPORT),
    ("a NumPy array", rb"\x93NUMPY", _EXPORT),
    ("a MATLAB file", rb"MATLAB \d\.\d MAT-file", _EXPORT),
    ("an HDF5 file", rb"\x89HDF", _EXPORT),
    ("an SQLite database", rb"SQLite format 3\0", _EXPORT),
    ("a DuckDB database", rb"(?s:.{8})DUCK[\0-\xff]\0", _EXPORT),
    ("an Access database", rb"\0\x01\0\0Standard ", _EXPORT),
    ("an Avro file", rb"Obj\x01", _EXPORT),
    ("an ORC file", rb"ORC[\x00-\x08\x0b-\x0c\x0e-\x1f]|ORC\n[\x00-\x08]", _EXPORT),
    ("an Arrow stream, or Feather of version 1", rb"\xff\xff\xff\xff|FEA1\0", _EXPORT),
    ("a PDF document", rb"%PDF-", _EXPORT),
    ("an image", rb"\x89PNG|\xff\xd8\xff|GIF8[79]a", _EXPORT),
    ("a tar archive", rb"(?s:.{257})ustar[\0 ]", _UNPACK),
    ("a 7z archive", rb"7z\xbc\xaf", _UNPACK),
    ("a RAR archive", rb"Rar!\x1a", _UNPACK),
    ("compressed with Zstandard", rb"\x28\xb5\x2f\xfd", _UNPACK),
    ("compressed with LZ4", rb"\x04\x22\x4d\x18", _UNPACK),
    ("compressed with Unix compress", rb"\x1f\x9d", _UNPACK),
    ("compressed twice", rb"\x1f\x8b|\xfd7zXZ|BZh\d1AY&SY", _UNPACK),
    ("a JSON file", _TEXT_START + rb'(?:\[\s*)?\{\s*"|\[\s*\[', _EXPORT),
    ("a web page or an XML file", _TEXT_START + rb"<(?i:\?xml|!doctype|html|table)\b", _EXPORT),
    ("in LIBSVM's format", rb"[-+]?\d[\d.]*(?: +\d+:[-+.\de]+){2,} *[\r\n]", _EXPORT),
    ("an SQL script", rb"(?:(?:--|/\*|SET |DROP ).*\n|\s)*+(?:CREATE TABLE|INSERT INTO) ", _EXPORT),
    (
        "a Git LFS pointer, not the data itself",
        rb"version https://git-lfs",
        "Fetch the file with: git lfs pull",
    ),
)
# A binary file with one of these names and other first bytes is damaged, and its reader says so.
_SUFFIXES = {".parquet": "parquet", ".sas7bdat": "sas", ".dta": "stata", ".feather": "feather"}


def format_of(path: Path) -> str:
    """The format inside any compression. A folder is taken for Parquet parts."""
    if path.is_dir():
        return "parquet"
    with open_bytes(path) as file:
        start = file.read(_START)
        if start.startswith(b"PK\x03\x04"):
            return _zipped_format(file, path)
    if found := next((name for name, mark in _READ.items() if re.match(mark, start)), None):
        return found
    for name, mark, fix in _NOT_READ:
        if re.match(mark, start):
            raise _not_read(name, fix, path)
    if b"\0" in start and path.suffix.lower() in _SUFFIXES:
        return _SUFFIXES[path.suffix.lower()]
    if _is_binary(start):
        raise _not_read("in a binary format", _EXPORT, path)
    return "text"


def _is_binary(start: bytes) -> bool:
    """Text has next to no control codes, but for the halves of UTF-16's characters."""
    if start.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) or re.match(rb"(\0?[^\0]\0){3}", start):
        return False
    return len(re.findall(rb"[\0\x02-\x08\x0e-\x19]", start)) > max(1, len(start) / 50)


def _zipped_format(file: IO[bytes], path: Path) -> str:
    parts = zipfile.ZipFile(file).namelist()
    if "xl/workbook.bin" in parts:
        raise _not_read("a binary Excel workbook (xlsb)", "Save it as xlsx or CSV.", path)
    if any(part.startswith("xl/") for part in parts):
        return "xlsx"
    if "mimetype" in parts:
        raise _not_read("an OpenDocument file (ods)", "Save it as xlsx or CSV.", path)
    if "[Content_Types].xml" in parts:
        raise _not_read("an Office document other than a workbook", _EXPORT, path)
    raise _not_read("an archive inside an archive", _UNPACK, path)


def _not_read(name: str, fix: str, path: Path) -> InputError:
    return InputError(f"This file is {name}, which adacost-bench does not read.", fix, path.name)
