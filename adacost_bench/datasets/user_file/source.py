"""A config's entry for a file, or for a pattern of files."""

import glob
import os
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path
from typing import Self

from adacost_bench.base.errors import InputError
from adacost_bench.base.task import Task
from adacost_bench.datasets.dataset import Dataset
from adacost_bench.datasets.user_file.keys import FileKeys
from adacost_bench.datasets.user_file.loading import Needs, load_dataset
from adacost_bench.formulas.formula import Formula
from adacost_bench.tables.formats import table_stem
from adacost_bench.tables.text import quoted


class FileSource(FileKeys):
    def load(
        self,
        cost_columns: Sequence[str] = (),
        regression: bool = False,
        needs_amount: bool = True,
        *,
        conditions: Sequence[Formula] = (),
        task: Task | None = None,
        segments: Sequence[str] = (),
    ) -> Dataset:
        """Read the file, and log what was read. A cost column is a name or a formula.

        Without `needs_amount`, the amount may have gaps, unless it is also a cost column.
        `conditions` are those of rules and overrides, whose columns join the cost columns.
        """
        task = task or (Task.REGRESSION if regression else Task.TWO_CLASSES)
        needs = Needs(cost_columns, task, needs_amount, conditions, segments)
        return load_dataset(self, needs)

    def split_in_time(self) -> Self:
        """Identical rows share their date, so such a split never parts them."""
        is_open = self.group_repeats is None and self.date and not self.test_file
        return self.model_copy(update={"group_repeats": False}) if is_open else self

    def expanded(self) -> list[Self]:
        """One source for each file that a pattern such as keel/*.dat matches."""
        if not is_pattern(self.file):
            return [self]
        if self.test_file:
            problem = "`test_file` belongs to one file, and `file` is a pattern."
            raise InputError(problem, "List each file with its own test file.", str(self.file))
        paths = _matches(self.file)
        prefix = f"{self.name}-" if self.name else ""
        return [
            self.model_copy(update={"file": path, "name": prefix + name})
            for path, name in zip(paths, _distinct_names(paths), strict=True)
        ]


def is_pattern(path: Path) -> bool:
    """A file that is really called "data [1].csv" is no pattern."""
    absent = takewhile(lambda part: not os.path.lexists(part), (path, *path.parents))
    return any(glob.escape(part.name) != part.name for part in absent)


def _matches(pattern: Path) -> list[Path]:
    folder = next(parent for parent in pattern.parents if not is_pattern(parent))
    found = glob.glob(str(pattern.relative_to(folder)), root_dir=folder, recursive=True)  # noqa: PTH207
    # Excel keeps a lock file named ~$... beside each workbook that is open.
    paths = sorted(folder / name for name in found if not Path(name).name.startswith("~$"))
    if not paths:
        raise InputError("No file matches this pattern.", "Check the path.", str(pattern))
    return paths


def _distinct_names(paths: list[Path]) -> list[str]:
    """The files' stems, with their folders or their suffixes where the stems are not enough."""
    for names in (
        [table_stem(path) for path in paths],
        [f"{path.parent.name}-{table_stem(path)}" for path in paths],
        [path.name for path in paths],
    ):
        if not (shared := [name for name, count in Counter(names).items() if count > 1]):
            return names
    problem = f"Several files that the pattern matches are called {quoted(shared)}."
    raise InputError(problem, "List them one by one, each with a `name`.")
