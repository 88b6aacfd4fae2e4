"""A data set from a user's own file.

`keys` holds the config's keys, `roles` says which column is what, and `loading` builds the data
set. `labels`, `repeats` and `summary` check what was read.
"""

from adacost_bench.datasets.user_file.source import FileSource

__all__ = ["FileSource"]
