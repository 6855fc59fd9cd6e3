"""Tidies the grid of a web page's table: signs join their numbers, and rows and columns that only make room go."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from itertools import groupby, pairwise

from mineru_spark.core.table import Row, TableCell
from mineru_spark.core.text.inline import Span
from mineru_spark.formats.web.pieces import Cell, Grid

FIGURE = re.compile(r"[-−–+( ]*(?:[A-Z]{0,3} ?[$€£¥₹]|[A-Z]{3} )?[-−( ]*[.,]?\d[\d.,'’ ]*(?:[$€£¥₹]|[A-Z]{3})?[-%) ]*")
_CURRENCY = re.compile(r"[A-Z]{0,3}[$€£¥₹]")
_OPENING = re.compile(rf"[-−(]? ?{_CURRENCY.pattern} ?\(?|\(")
# A note's mark may follow the sign.
_CLOSING = re.compile(r"(?:\) ?%?|% ?\)?) ?(?:\*+|\(\w\)|⁽.⁾)?")
_AMOUNT = re.compile(r"[^\w]*\d.{0,24}|\(?[-–—−]+")
_YEAR = re.compile(r"(?:19|20)\d\d")


def text_of(cell: Cell) -> str:
    return " ".join("".join(span.text for span in cell.words).split())


def tidy(cells: list[Cell]) -> Grid:
    """Returns the grid of these cells, which all hold text."""
    cells.sort(key=lambda cell: (cell.row, cell.column))
    texts = {cell: text_of(cell) for cell in cells}
    signs = {cell for cell, text in texts.items() if _OPENING.fullmatch(text) or _CLOSING.fullmatch(text)}
    if signs:
        # A sign under a header of its own, such as "Currency" or "Unit", is a value.
        named = {cell.column for cell in cells if cell not in signs and cell.column_span == 1}
        signs = {cell for cell in signs if cell.column not in named or set("()") & set(texts[cell])}
        cells = [cell for row in _by_row(cells) for cell in _with_signs_joined(row, signs, texts)]
    rows = _needed((cell.row, cell.row_span) for cell in cells)
    columns = _needed((cell.column, cell.column_span) for cell in cells)
    for cell in cells:
        cell.row, cell.row_span = _among(rows, cell.row, cell.row_span)
        cell.column, cell.column_span = _among(columns, cell.column, cell.column_span)
    return Grid(cells)


def rows_of(grid: Grid) -> list[Row]:
    """Returns the grid's rows, with empty cells in its gaps and with its header marked."""
    rows: list[Row] = [[] for _ in range(grid.height)]
    covered: list[set[int]] = [set() for _ in rows]
    for cell in grid.cells:
        rows[cell.row].append(cell)
        for columns in covered[cell.row : cell.row + cell.row_span]:
            columns.update(range(cell.column, cell.column + cell.column_span))
    _mark_header(rows)
    every_column = set(range(grid.width))
    for number, row in enumerate(rows):
        is_header = bool(row) and all(cell.is_header for cell in row)
        row += [TableCell(number, column, is_header=is_header) for column in every_column - covered[number]]
        row.sort(key=lambda cell: cell.column)
    return rows


def _mark_header(rows: list[Row]) -> None:
    """Makes the bold rows at the top a header, where the page marks none."""
    cells = [cell for row in rows for cell in row]
    if all(cell.is_header for cell in cells) and any(map(_is_amount, cells)):  # some mails write every cell as <th>
        for cell in cells:
            cell.is_header = False
    if any(cell.is_header for cell in rows[0]):
        return
    for number, row in enumerate(rows[:-1]):
        is_bold = all(span.bold for cell in row for span in cell.words if span.text.strip())
        # Only a span over several columns leaves something for a further row to name.
        goes_on = not number or (any(cell.column_span > 1 for cell in rows[number - 1]) and len(row) > 1)
        if not goes_on or any(map(_is_amount, row)) or not (is_bold or number):
            return
        for cell in row:
            cell.is_header = True


def _is_amount(cell: Cell) -> bool:
    return bool(FIGURE.fullmatch(text := text_of(cell))) and not _YEAR.fullmatch(text)


def _by_row(cells: list[Cell]) -> list[list[Cell]]:
    return [list(row) for _, row in groupby(cells, lambda cell: cell.row)]


def _with_signs_joined(row: list[Cell], signs: set[Cell], texts: dict[Cell, str]) -> list[Cell]:
    """Moves each sign into the cell of its number, which stays in its column."""
    currency_follows = row[-1] in signs and _CURRENCY.fullmatch(texts[row[-1]])
    kept: list[Cell] = []
    for cell in row:
        gap = " " if currency_follows and _CURRENCY.fullmatch(texts[cell]) else ""
        if cell in signs and (gap or _CLOSING.fullmatch(texts[cell])) and kept and _AMOUNT.fullmatch(texts[kept[-1]]):
            kept[-1].words = [*_stripped(kept[-1].words), Span(gap), *_stripped(cell.words)]
        else:
            kept.append(cell)
    for after, cell in pairwise(kept[::-1]):
        if cell in signs and _OPENING.fullmatch(texts[cell]) and _AMOUNT.fullmatch(text_of(after)):
            after.words, cell.words = [*_stripped(cell.words), *_stripped(after.words)], []
    return [cell for cell in kept if cell.words]


def _stripped(spans: list[Span]) -> list[Span]:
    filled = [at for at, span in enumerate(spans) if span.text.strip()]
    spans = spans[filled[0] : filled[-1] + 1]
    spans[0].text = spans[0].text.lstrip()
    spans[-1].text = spans[-1].text.rstrip()
    return spans


def _needed(places: Iterable[tuple[int, int]]) -> list[int]:
    """The fewest rows or columns that leave one to every cell. A cell is given as its first one and its span."""
    needed: list[int] = []
    for last, first in sorted({(first + span - 1, first) for first, span in places}):
        if not needed or needed[-1] < first:
            needed.append(last)
    return needed


def _among(needed: list[int], first: int, span: int) -> tuple[int, int]:
    """A cell's first row or column and its span, once only the needed ones are left."""
    start = bisect_left(needed, first)
    return start, bisect_left(needed, first + span) - start
