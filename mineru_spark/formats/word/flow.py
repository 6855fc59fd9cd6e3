"""Builds tables from a flat run of paragraphs with marks for the ends of cells and rows, as RTF and .doc give them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from mineru_spark.core.errors import Code, InputError
from mineru_spark.formats.word.model import Cell, Item, Table

# In twips: writers round the edges of each row anew, and no column is this narrow.
_SLACK = 30
# People put a table within a few others at most.
_MAX_DEPTH = 50


@dataclass
class CellShape:
    """A cell's right edge in twips, and the neighbour that it is merged into."""

    right: int = 0
    joins_left: bool = False
    joins_above: bool = False


@dataclass
class _OpenTable:
    rows: list[list[Cell]] = field(default_factory=list)
    # The finished cells of the row under way, and the items of the cell under way.
    cells: list[list[Item]] = field(default_factory=list)
    items: list[Item] = field(default_factory=list)


class Flow:
    """Items in order. A depth is the number of tables around them."""

    def __init__(self) -> None:
        # The first stands for the text outside any table.
        self._open = [_OpenTable()]

    def add(self, items: list[Item], depth: int) -> None:
        if items:
            self._at(depth).items += items

    def end_cell(self, depth: int) -> None:
        table = self._at(max(depth, 1))
        table.cells.append(table.items)
        table.items = []

    def end_row(self, depth: int, left: int, shapes: Sequence[CellShape], is_header: bool) -> None:
        table, row = self._at(max(depth, 1)), list[Cell]()
        for at, items in enumerate(table.cells):
            shape = shapes[at] if at < len(shapes) else CellShape(left + 2 * _SLACK)
            if shape.joins_left and row:
                row[-1].right = shape.right
                row[-1].items += items
            else:
                row.append(Cell(items, left, shape.right, shape.joins_above, is_header))
            left = shape.right
        table.rows.append(row)
        table.cells = []

    def take(self) -> list[Item]:
        """Closes all tables, and returns the items."""
        return self._at(0).items

    def _at(self, depth: int) -> _OpenTable:
        if depth > _MAX_DEPTH:
            raise InputError(Code.TOO_LARGE, f"A table stands within over {_MAX_DEPTH} others.")
        while len(self._open) > max(depth, 0) + 1:
            if self._open[-1].cells:
                self.end_row(len(self._open) - 1, 0, (), is_header=False)
            closed = self._open.pop()
            self._open[-1].items += [Table(closed.rows, _SLACK), *closed.items]
        self._open += [_OpenTable() for _ in range(len(self._open), depth + 1)]
        return self._open[-1]
