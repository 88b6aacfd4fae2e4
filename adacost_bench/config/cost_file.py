"""`actions: FILE`: a table with a row for each action and a column for each class."""

from pathlib import Path

import numpy as np

from adacost_bench.base.errors import Hint, InputError
from adacost_bench.config.document import Node
from adacost_bench.tables.cells import TableFile
from adacost_bench.tables.chunk import Chunk
from adacost_bench.tables.number_text import mark_shown, parse
from adacost_bench.tables.numbers import NotANumber, NumberReader
from adacost_bench.tables.options import ReadOptions
from adacost_bench.tables.text import tidy

_ACTION = "action"
_PLAIN_FILE = (
    "Save it as CSV UTF-8 or as a workbook of one sheet, with only a header and a row for each "
    "action, and numbers such as 1250.5."
)


def read_actions(path: Path) -> dict[str, Node]:
    """As if the config spelt them out. Only names count, so the table cannot be read transposed."""
    try:
        return _actions(TableFile(path, ReadOptions(header=True), [_ACTION]), path)
    except InputError as error:
        if isinstance(error.fix, Hint):  # It names reading keys, which a file of costs lacks.
            raise InputError(error.problem, _PLAIN_FILE, error.where) from error
        raise


def _actions(table: TableFile, path: Path) -> dict[str, Node]:
    if not (named := table.matches(_ACTION)):
        raise InputError(
            f"A file of costs needs a column named '{_ACTION}', and this has none.",
            "Give it a row for each action, and beside that column one for each class.",
            table.at(table.header_line),
        )
    classes = [index for index, name in enumerate(table.header) if index != named[0] and tidy(name)]
    table.find_all([table.names[index] for index in classes], "the costs")
    actions: dict[str, Node] = {}
    numbers = NumberReader(table)
    # The first chunk has more rows than there may be actions.
    if (chunk := next(table.chunks(), None)) is None:
        return actions
    costs = {table.names[index]: _costs(numbers, chunk, index) for index in classes}
    for row, (cell, line) in enumerate(zip(chunk.column(named[0]), chunk.lines, strict=True)):
        if not (action := tidy(cell)) or action in actions:
            problem = f"The action '{action}' is repeated." if action else "The action has no name."
            raise InputError(problem, "Give each action one row.", table.at(line))
        given = {label: each[row] for label, each in costs.items() if each[row] is not None}
        by_class = {label: Node(cost, path.name, line, str(cost)) for label, cost in given.items()}
        actions[action] = Node(by_class, path.name, line)
    return actions


def _costs(numbers: NumberReader, chunk: Chunk, index: int) -> list[float | str | None]:
    """A column's numbers and formulas. None stands for a blank."""
    try:
        return [None if np.isnan(cost) else cost for cost in numbers.read(chunk, index).tolist()]
    except NotANumber:
        cells = [tidy(cell) for cell in chunk.column(index)]
    mark = mark_shown(cells) or numbers.decimal
    parsed = (parse(cell, mark) if mark else None for cell in cells)
    return [
        (cell or None) if cost is None else cost for cell, cost in zip(cells, parsed, strict=True)
    ]
