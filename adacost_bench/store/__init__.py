"""A result folder: a file for each job, the manifest that lists them, and the files for people."""

from adacost_bench.store.folder import Folder
from adacost_bench.store.manifest import Entry, Manifest
from adacost_bench.store.table import open_run

__all__ = ["Entry", "Folder", "Manifest", "open_run"]
