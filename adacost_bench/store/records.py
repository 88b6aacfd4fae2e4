"""A file of JSON that carries its format version and its checksum."""

import hashlib
import json
from pathlib import Path
from typing import Any

from adacost_bench.base.errors import InputError
from adacost_bench.base.files import write_text

FORMAT = 3


class Damaged(Exception):
    """A file is not as it was written."""


def write(path: Path, content: Any) -> None:
    """Two lines of JSON: the header, and the content whose bytes the checksum covers."""
    body = json.dumps(content, separators=(",", ":"))
    header = json.dumps({"format": FORMAT, "sha256": _checksum(body.encode())})
    write_text(path, f"{header}\n{body}\n")


def read(path: Path) -> Any:
    first_line, _, body = path.read_bytes().partition(b"\n")
    try:
        header = json.loads(first_line)
        newer, checksum = header["format"] > FORMAT, header.get("sha256")
    except (ValueError, KeyError, TypeError) as error:
        raise Damaged(path) from error
    if newer:
        raise NewerFormat(
            f"It has format {header['format']}, and this version reads up to format {FORMAT}.",
            "Upgrade adacost-bench, or use another folder.",
            str(path),
        )
    if checksum != _checksum(body.strip()):
        raise Damaged(path)
    return json.loads(body)


class NewerFormat(InputError):
    """A later version of the package wrote this."""


def _checksum(body: bytes) -> str:
    return hashlib.sha256(body).hexdigest()
