"""The files that lie beside a table in an archive or a folder, and are no part of it."""

import re
from pathlib import PurePath

_HIDDEN = re.compile(r"\.[^.].*|_[^=]*")  # Such as __MACOSX and _SUCCESS, but no partition _a=1.
_SIDE_FILE = re.compile(
    r"(?i)(.*[-_. ])?(read_?me|licen[cs]e|description|dictionary|codebook|citation)\b.*"
    r"|read_?me_.*|(index|.*[-.]names)(\.txt)?|thumbs\.db|.*\$folder\$"
    r"|.*\.(md|rst|rtf|pdf|docx?|html?|info|ini|json|xml|ya?ml|png|jpe?g|py|ipynb|r)"
)


def is_hidden(path: PurePath) -> bool:
    return any(map(_HIDDEN.fullmatch, path.parts))


def is_side_file(path: PurePath) -> bool:
    """Documentation, scripts and what programs leave behind. The path is relative."""
    return is_hidden(path) or bool(_SIDE_FILE.fullmatch(path.name))
