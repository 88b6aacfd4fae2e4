"""Some rows of a table, as text."""

from collections.abc import Sequence

from adacost_bench.base.arrays import Floats


class Chunk:
    """Its cells lie in one list, which costs far less than a list for each row."""

    def __init__(self, cells: list[str], lines: Sequence[int], width: int) -> None:
        self._cells, self.lines, self.width = cells, lines, width

    def cells(self) -> list[str]:
        return self._cells

    def column(self, place: int) -> list[str]:
        return self._cells[place :: self.width]

    def rows(self) -> list[list[str]]:
        cells = self.cells()
        return [cells[at : at + self.width] for at in range(0, len(cells), self.width)]

    def plain_numbers(self, place: int, mark: str | None) -> Floats | None:
        """A column's numbers, if this chunk has a way to them that is quicker than their text."""
        return None
