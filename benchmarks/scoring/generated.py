"""Measures for a generated document: READoc's for words and headings, and ICDAR's for cells."""

from statistics import harmonic_mean

from benchmarks.scoring import icdar, readoc
from benchmarks.scoring.grid import Grid, grids
from benchmarks.scoring.markup import plain


def scores(truth: str, found: str) -> dict[str, float]:
    """There is a score for "cells" only if either side has a table."""
    measured = readoc.scores(truth, found)
    expected, given = ([grid for grid in grids(plain(text)) if not is_form(grid)] for text in (truth, found))
    if expected or given:
        measured["cells"] = float(harmonic_mean(icdar.grid_scores(expected, given).values()))
    return measured


def is_form(grid: Grid) -> bool:
    """Labels beside their values are as right in a table as in lines of text."""
    return all(cell.text.endswith(":") for (_, column), cell in grid.items() if column == 0)
