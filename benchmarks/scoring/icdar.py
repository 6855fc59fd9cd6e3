"""The ICDAR 2013 table competition's measure: which cell's text lies next to which, across and down."""

import unicodedata
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

from benchmarks.scoring.grid import Cell, Grid, grids
from benchmarks.scoring.markup import plain


def cell_scores(structure_file: Path, tables_html: str) -> dict[str, float]:
    return grid_scores(_true_grids(structure_file), grids(plain(tables_html)))


def grid_scores(true_grids: list[Grid], found_grids: list[Grid]) -> dict[str, float]:
    expected, found = _relations(true_grids), _relations(found_grids)
    right = (expected & found).total()
    return {"precision": right / max(1, found.total()), "recall": right / max(1, expected.total())}


def _true_grids(structure_file: Path) -> list[Grid]:
    found = []
    for region in ElementTree.parse(structure_file).iter("region"):
        grid: Grid = {}
        for element in region.iter("cell"):
            cell = Cell(element.findtext("content") or "")
            top, left = int(element.attrib["start-row"]), int(element.attrib["start-col"])
            for y in range(top, int(element.get("end-row", top)) + 1):
                for x in range(left, int(element.get("end-col", left)) + 1):
                    grid[y, x] = cell
        found.append(grid)
    return found


def _relations(tables: list[Grid]) -> Counter[tuple[str, str, str]]:
    neighbours = set()
    for grid in tables:
        lines = defaultdict(list)
        for (y, x), cell in sorted(grid.items()):
            if _key(cell):
                lines["across", y].append(cell)
                lines["down", x].append(cell)
        neighbours |= {(way, a, b) for (way, _), cells in lines.items() for a, b in pairwise(cells) if a is not b}
    return Counter((way, _key(a), _key(b)) for way, a, b in neighbours)


def _key(cell: Cell) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", cell.text))).upper()
