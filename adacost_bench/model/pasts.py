"""The features that a model works out for a later table, a section at a time if it is large."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

import numpy as np

from adacost_bench.base.arrays import Floats
from adacost_bench.base.errors import InputError
from adacost_bench.features import Log, Past
from adacost_bench.model.inputs import Inputs, OtherLogs, OtherTables, in_reach, log_stream
from adacost_bench.tables.cells import TableFile
from adacost_bench.tables.chunk import ChunkSource

MIN_SECTION_ROWS = 1_000_000

_SECTIONS = 20  # Each reads again the rows in its reach, so there are few.


class Pasts:
    """A row's past may lie anywhere in its table, so a section's log is read before its rows."""

    def __init__(self, inputs: Inputs, table: ChunkSource, others: OtherTables) -> None:
        self._inputs, self._table, self._others = inputs, table, others
        self._sections = _sections(inputs, table)
        self._index = -1
        self._past: Past | None = None
        self._found: dict[int, tuple[list[str], list[str], list[tuple[str, str]]]] = {}
        self._open(0)

    def features(self, lines: np.ndarray) -> Floats:
        """For the rows on these lines, which follow each other in the table."""
        ends = [last_line for _, last_line in self._sections[:-1]]
        parts = []
        for index in np.unique(section_of := np.searchsorted(ends, lines)).tolist():
            self._open(index)
            own = lines[section_of == index]
            start = int(np.searchsorted(self._lines, own[0]))
            if self._past is None or not np.array_equal(self._lines[start:][: len(own)], own):
                where = self._table.at(np.setdiff1d(own, self._lines)[0])
                raise InputError("The date is missing.", "Fill it in, or remove the row.", where)
            parts.append(self._past.features(start, start + len(own)))
        return parts[0] if len(parts) == 1 else np.vstack(parts)

    def findings(self) -> Iterator[tuple[list[str], list[str], list[tuple[str, str]]]]:
        """For each section: warnings, notes, and the columns that were read on an assumption."""
        return iter(self._found.values())

    def _open(self, index: int) -> None:
        if index == self._index:
            return
        self._index, self._past = index, None
        inputs, others, (section, _) = self._inputs, self._others, self._sections[index]
        stream = log_stream(section, inputs.log_schema)
        parts = [(inputs.recipe.log_of(batch), batch.lines) for batch in stream]
        self._lines = np.concatenate([np.empty(0, int), *(lines for _, lines in parts)])
        if not parts:
            return
        log = Log.joined([part for part, _ in parts])
        if section is not self._table and inputs.recipe.history:
            others = replace(others, history=[self._table, *others.history])
        logs = OtherLogs(inputs, others, around=log)
        self._past = past = Past(inputs.recipe, log, logs.history, logs.related)
        self._found[index] = [*logs.warnings(), *past.warnings()], past.notes, stream.warnings()


def _sections(inputs: Inputs, table: ChunkSource) -> list[tuple[ChunkSource, float]]:
    """Each with its last line. Only a Parquet table that is in order of time gains from several."""
    whole: list[tuple[ChunkSource, float]] = [(table, np.inf)]
    if not isinstance(table, TableFile) or not table.row_groups or table.options.totals_row:
        return whole
    rows = table.row_count or 0
    size = max(rows // _SECTIONS, MIN_SECTION_ROWS)
    if rows < 2 * size:
        return whole
    by_section = groupby(table.row_groups, key=lambda group: group.lines.start // size)
    sections = [list(groups) for _, groups in by_section]
    if inputs.recipe.history:
        first = log_stream(table.only(sections[0]), inputs.log_schema)
        near = in_reach(inputs, table, Log.joined(list(map(inputs.recipe.log_of, first))))
        if not isinstance(near, TableFile) or (near.row_count or 0) > 0.75 * rows:
            return whole
    return [(table.only(groups), groups[-1].lines.stop - 1) for groups in sections]
