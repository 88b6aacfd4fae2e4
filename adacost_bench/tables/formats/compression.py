"""A file's bytes and text, unpacked if it is compressed or lies in an archive."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path, PurePath, PurePosixPath
from typing import IO, Any

from adacost_bench.base.errors import Hint, InputError
from adacost_bench.tables import limits
from adacost_bench.tables.text import quoted

PIECE = 2**20  # Characters that are read at a time.

_ENCODING_FIX = Hint(
    "Set {encoding} to the one that it was saved in: cp1252 for Excel's CSV on Western Windows,"
    " utf-16 for its Unicode text."
)
_HIDDEN = re.compile(r"\.[^.].*|_[^=]*")  # Such as __MACOSX and _SUCCESS, but no partition _a=1.
_SIDE_FILE = re.compile(
    r"(?i)(.*[-_. ])?(read_?me|licen[cs]e|description|dictionary|codebook|citation)\b.*"
    r"|read_?me_.*|(index|.*[-.]names)(\.txt)?|thumbs\.db|.*\$folder\$"
    r"|.*\.(md|rst|rtf|pdf|docx?|html?|info|ini|json|xml|ya?ml|png|jpe?g|py|ipynb|r)"
)


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    try:
        with path.open("rb") as file:
            start = file.read(10)
    except OSError as error:
        problem = f"The file cannot be opened: {error.strerror}."
        raise InputError(problem, "Check the path.", str(path)) from error
    limits.check(path.stat().st_size, limits.BYTES, "bytes", "Use a sample.", path.name)
    opener = next((opener for mark, opener in _OPENERS.items() if re.match(mark, start)), open)
    try:
        with opener(path, "rb") as unpacked:
            yield unpacked
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        problem = f"The file is damaged or cut off ({error})."
        raise InputError(problem, "Export or copy it again.", path.name) from error


def text_pieces(path: Path, encoding: str) -> Generator[str, None, None]:
    """The file's text, in pieces of whole lines."""
    codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
    misread_mark = codecs.BOM_UTF8.decode(codec, "replace")  # Empty under UTF-8 itself.
    try:
        with open_bytes(path) as raw, io.TextIOWrapper(raw, codec, newline="") as file:
            size = 0
            while text := file.read(PIECE):
                rest = file.readline(limits.LINE_LENGTH + 1)
                size += len(text) + len(rest)
                if "\0" in text:
                    problem = f"The file holds NUL characters, which {encoding} text does not."
                    raise InputError(problem, Hint("{} Or remove them.", _ENCODING_FIX), path.name)
                if misread_mark and text.startswith(misread_mark):
                    problem = f"The file is marked as UTF-8, but is being read as {encoding}."
                    raise InputError(problem, Hint("Set {encoding:utf-8}."), path.name)
                what, fix = "characters in a line", "Give a table with one row a line."
                limits.check(len(rest), limits.LINE_LENGTH, what, fix, path.name)
                limits.check(size, limits.BYTES, "bytes", "Use a sample.", path.name)
                yield text + rest
    except UnicodeError as error:
        raise InputError(f"The file is not {encoding} text.", _ENCODING_FIX, path.name) from error


def lines_of(text: str) -> Iterator[str]:
    # str.splitlines would also break at characters that a cell may hold, such as U+2028.
    return io.StringIO(text, newline="")


@contextmanager
def _open_zip(path: Path, mode: str) -> Iterator[IO[Any]]:
    """The one table in an archive. An office document is a zip too, and is left whole."""
    with zipfile.ZipFile(path) as archive:
        if {"[Content_Types].xml", "mimetype"}.intersection(archive.namelist()):
            file = path.open(mode)
        else:
            member = _only_table(archive, path)
            limits.check(member.file_size, limits.BYTES, "bytes", "Use a sample.", path.name)
            try:
                file = archive.open(member)
            except RuntimeError as error:
                problem = "The archive has a password, or a compression method that is not read."
                raise InputError(problem, "Unpack it first.", path.name) from error
        with file:
            yield file


def _only_table(archive: zipfile.ZipFile, path: Path) -> zipfile.ZipInfo:
    files = [member for member in archive.infolist() if not member.is_dir()]
    tables = [member for member in files if not is_side_file(PurePosixPath(member.filename))]
    # A table may have a name such as _export.csv or description.csv, too.
    visible = [
        member for member in files if not PurePosixPath(member.filename).name.startswith(".")
    ]
    if len(tables := tables or visible) != 1:
        names = [member.filename for member in tables]
        raise InputError(
            f"The zip archive holds several files: {quoted(names)}."
            if names
            else "The zip archive is empty.",
            "Unpack it, and name the table that you want.",
            path.name,
        )
    return tables[0]


_OPENERS: dict[bytes, Callable[[Path, str], AbstractContextManager[Any]]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
    rb"PK(\x03\x04|\x05\x06)": _open_zip,
}


def is_hidden(path: PurePath) -> bool:
    return any(map(_HIDDEN.fullmatch, path.parts))


def is_side_file(path: PurePath) -> bool:
    """Documentation, scripts and what programs leave behind. The path is relative."""
    return is_hidden(path) or bool(_SIDE_FILE.fullmatch(path.name))
