"""An HTML table as a grid, in which a cell that spans stands in each of its places."""

import re
from dataclasses import dataclass

import lxml.html


@dataclass(eq=False)
class Cell:
    text: str


Grid = dict[tuple[int, int], Cell]


def grids(text: str) -> list[Grid]:
    return [_grid(table) for table in re.findall(r"<table\b.*?</table>", text, re.DOTALL)]


def rows_of(grid: Grid) -> list[list[str]]:
    """The texts of each row from the left. A cell that spans columns comes once."""
    rows: dict[int, dict[Cell, None]] = {}
    for y, x in sorted(grid):
        rows.setdefault(y, {})[grid[y, x]] = None
    return [[cell.text for cell in row] for row in rows.values()]


def grid_of(rows: list[list[str]]) -> Grid:
    return {(y, x): Cell(text) for y, row in enumerate(rows) for x, text in enumerate(row)}


def _grid(table: str) -> Grid:
    grid: Grid = {}
    for y, row in enumerate(lxml.html.fromstring(table.replace("<br>", " ")).iter("tr")):
        x = 0
        for element in row.iter("td", "th"):
            while (y, x) in grid:
                x += 1
            cell = Cell(" ".join(element.text_content().split()))
            for down in range(int(element.get("rowspan", 1))):
                for across in range(int(element.get("colspan", 1))):
                    grid[y + down, x + across] = cell
    return grid
