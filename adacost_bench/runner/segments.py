"""The columns of a config's `segments`, gathered for the jobs and named in the schema."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from adacost_bench.base.errors import InputError, suggest
from adacost_bench.datasets.dataset import Dataset
from adacost_bench.losses.segments import check_groups
from adacost_bench.tables.schema import TextColumn


def with_segments(dataset: Dataset, names: Sequence[str]) -> Dataset:
    """A file's own columns were read with it. The others are features, worked out or built in."""
    if not names:
        return dataset
    assert dataset.schema is not None
    read = {} if dataset.segments is None else dict(dataset.segments.items())
    columns = dict(dataset.X.items()) | read
    for name in names:
        if name not in columns:
            raise InputError(f"There is no column '{name}' for `segments`.", suggest(name, columns))
        check_groups(name, columns[name].nunique())
    known = {column.name: column for column in dataset.schema.segments}
    schema = replace(
        dataset.schema, segments=tuple(known.get(name, TextColumn(name)) for name in names)
    )
    segments = pd.DataFrame({name: columns[name] for name in names})
    return replace(dataset, segments=segments, schema=schema)
