"""The ICDAR 2013 table competition's measure: which cell's text lies next to which, across and down."""

import unicodedata
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from benchmarks.scoring.grid import Cell, Grid, grids
from benchmarks.scoring.markup import plain


def cell_scores(structure_file: Path, tables_html: str) -> dict[str, float]:
    return grid_scores(true_grids(structure_file), grids(plain(tables_html)))


def grid_scores(expected_grids: list[Grid], found_grids: list[Grid]) -> dict[str, float]:
    return shared_scores(relations(expected_grids), relations(found_grids))


def shared_scores(expected: Counter[Any], found: Counter[Any]) -> dict[str, float]:
    right = (expected & found).total()
    return {"precision": right / max(1, found.total()), "recall": right / max(1, expected.total())}


def true_grids(structure_file: Path) -> list[Grid]:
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


def relations(tables: list[Grid]) -> Counter[tuple[str, str, str]]:
    """Counts each way, "across" or "down", with the two texts that lie next to each other in it."""
    neighbours = set()
    for grid in tables:
        lines = defaultdict(list)
        for (y, x), cell in sorted(grid.items()):
            if key_of(cell.text):
                lines["across", y].append(cell)
                lines["down", x].append(cell)
        neighbours |= {(way, a, b) for (way, _), cells in lines.items() for a, b in pairwise(cells) if a is not b}
    return Counter((way, key_of(a.text), key_of(b.text)) for way, a, b in neighbours)


def key_of(text: str) -> str:
    """A text's letters and digits in capitals, by which texts are compared."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text))).upper()
