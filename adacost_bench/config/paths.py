"""A path as a config has it."""

import os
import re
from pathlib import Path


def relative_path(path: Path, folder: Path) -> str:
    """For a config in `folder`. A leading ~ is hidden, or it would be read as a home folder."""
    path = path.parent.resolve() / path.name
    try:
        relative = Path(os.path.relpath(path, folder.resolve()))
    except ValueError:  # They are on different drives.
        return path.as_posix()
    return re.sub("^~", "./~", relative.as_posix())
