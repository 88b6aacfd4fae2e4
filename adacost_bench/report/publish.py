"""The files that people read, from a stored run: the report, the config and the versions."""

import hashlib
import json
from pathlib import Path
from typing import Any

from adacost_bench import report
from adacost_bench.base.files import write_text
from adacost_bench.report.measuring import compared
from adacost_bench.report.tables.setup import config_text
from adacost_bench.store import Folder, open_run
from adacost_bench.store.results import Run

CONFIG = "resolved-config.yaml"
VERSIONS = "versions.txt"

_PACKAGE = Path(__file__).parents[1]
_SOURCE_SUFFIXES = (".py", ".jinja", ".css")


def republish(path: Path, **keys: Any) -> Run:
    """Write a folder's report again from its stored results. `keys` are those of `compared`."""
    folder = Folder(path)
    folder.manifest()  # Refuses a folder with no run before anything is made in it.
    with folder.writing():
        run = compared(open_run(path), **keys)
        publish(run, folder)
    return run


def publish(run: Run, folder: Folder) -> None:
    """Write everything aside first, so that a failure leaves the last report whole."""
    staging = folder.scratch()
    write_text(staging / CONFIG, config_text(run.config))
    write_text(
        staging / VERSIONS, "".join(f"{name} {version}\n" for name, version in run.versions.items())
    )
    files = [] if run.table.empty else report.write(run, staging)
    folder.publish(staging, [staging / CONFIG, staging / VERSIONS, *files], _edition(run))


def is_published(run: Run, folder: Folder) -> bool:
    """Whether `publish` would only write the same again. Drawing the figures takes seconds."""
    return folder.is_current(_edition(run))


def _edition(run: Run) -> str:
    """All of the package's code counts, since cost models, splits and metrics word themselves."""
    sources = sorted(path for path in _PACKAGE.rglob("*") if path.suffix in _SOURCE_SUFFIXES)
    code = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
    return repr([code, run.missing, json.dumps(run.config)])
