"""Lays a table out as rows and columns. The cells of a table within a cell become cells of the outer one."""

from bisect import bisect_right
from dataclasses import dataclass, field, replace
from itertools import accumulate, groupby

from mineru_spark.core.errors import Code, InputError
from mineru_spark.formats.word.model import Cell, Item, Paragraph, Table

# Word allows 63 columns, so this is over 30,000 rows of the widest table.
MAX_PLACES = 2_000_000


@dataclass
class Placed:
    """A cell that holds no table, with the rows and columns that it covers. Each range excludes its end."""

    items: list[Item]
    top: int
    bottom: int
    left: int
    right: int
    is_header: bool = False


@dataclass
class _Grid:
    cells: list[Placed] = field(default_factory=list)
    height: int = 0
    width: int = 0


def check_size(places: int) -> None:
    """Raises InputError if a table's rows times its columns are too many."""
    if places > MAX_PLACES:
        raise InputError(Code.TOO_LARGE, f"A table has over {MAX_PLACES:,} cells.")


def rows_of(table: Table) -> list[list[Placed]]:
    """For each row, the cells that start in it, from the left. A gap before a cell is filled with empty ones."""
    grid = _flattened(table)
    check_size(grid.height * grid.width)
    rows: list[list[Placed]] = [[] for _ in range(grid.height)]
    free_from = [0] * grid.width
    column = 0
    for cell in sorted(grid.cells, key=lambda cell: (cell.top, cell.left)):
        row = rows[cell.top]
        gaps = (at for at in range(column if row else 0, cell.left) if free_from[at] <= cell.top)
        row += [*(Placed([], cell.top, cell.top + 1, at, at + 1, cell.is_header) for at in gaps), cell]
        free_from[cell.left : cell.right] = [cell.bottom] * (cell.right - cell.left)
        column = cell.right
    return rows


def is_blank(item: Item) -> bool:
    return isinstance(item, Paragraph) and not item.label and not any(span.text.strip() for span in item.spans)


def _placed(table: Table) -> _Grid:
    """The table's own cells. Its columns lie between all the edges that any row has."""
    edges: list[int] = []
    for edge in sorted({edge for row in table.rows for cell in row for edge in (cell.left, cell.right)}):
        if not edges or edge - edges[-1] > table.slack:
            edges.append(edge)
    grid = _Grid()
    above: dict[int, Placed] = {}
    for row in filter(_is_shown, table.rows):
        here, right = {}, 0
        for cell in row:
            left = max(right, bisect_right(edges, cell.left) - 1)
            right = max(left + 1, bisect_right(edges, cell.right) - 1)
            if cell.is_covered and left in above:
                here[left], right = above[left], above[left].right
                here[left].bottom += 1
            else:
                here[left] = Placed(cell.items, grid.height, grid.height + 1, left, right, cell.is_header)
                grid.cells.append(here[left])
        above, grid.height, grid.width = here, grid.height + 1, max(grid.width, right)
    return grid


def _is_shown(row: list[Cell]) -> bool:
    """A visible cell has at least an empty paragraph."""
    return any(cell.items for cell in row)


def _flattened(table: Table) -> _Grid:
    """Divides each row and column as often as the tables within it need."""
    outer = _placed(table)
    inner = [_stacked(cell) for cell in outer.cells]
    heights, widths = [1] * outer.height, [1] * outer.width
    for cell, grid in zip(outer.cells, inner, strict=True):
        heights[cell.bottom - 1] += max(0, grid.height - sum(heights[cell.top : cell.bottom]))
        widths[cell.right - 1] += max(0, grid.width - sum(widths[cell.left : cell.right]))
    tops, lefts = [0, *accumulate(heights)], [0, *accumulate(widths)]
    whole = _Grid([], tops[-1], lefts[-1])
    for cell, grid in zip(outer.cells, inner, strict=True):
        whole.cells += _fitted(grid, tops[cell.top], tops[cell.bottom], lefts[cell.left], lefts[cell.right])
    return whole


def _stacked(cell: Placed) -> _Grid:
    """A cell's content as a grid: its tables, and the text between them, one below the other."""
    parts: list[_Grid] = []
    for are_tables, group in groupby(cell.items, lambda item: isinstance(item, Table)):
        items = list(group)
        if are_tables:
            parts += [grid for item in items if isinstance(item, Table) and (grid := _flattened(item)).cells]
        elif not all(map(is_blank, items)):
            parts.append(_Grid([Placed(items, 0, 1, 0, 1, cell.is_header)], 1, 1))
    if len(parts) < 2:
        return parts[0] if parts else _Grid([replace(cell, items=[], top=0, bottom=1, left=0, right=1)], 1, 1)
    whole = _Grid(width=max(part.width for part in parts))
    for part in parts:
        whole.cells += _fitted(part, whole.height, whole.height + part.height, 0, whole.width)
        whole.height += part.height
    return whole


def _fitted(grid: _Grid, top: int, bottom: int, left: int, right: int) -> list[Placed]:
    """Moves the grid's cells into these rows and columns. Its last row and its last column take up what is over."""
    for cell in grid.cells:
        cell.top, cell.bottom = top + cell.top, bottom if cell.bottom == grid.height else top + cell.bottom
        cell.left, cell.right = left + cell.left, right if cell.right == grid.width else left + cell.right
    return grid.cells
