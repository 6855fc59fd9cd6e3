"""Tells the tables that hold data from those that only lay out a page, as in mails and companies' filings."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, groupby

from mineru_spark.core.table import Row, TableCell, place_cells
from mineru_spark.core.text.inline import Span
from mineru_spark.formats.styled_blocks import plain_text
from mineru_spark.formats.web.grids import FIGURE, text_of, tidy
from mineru_spark.formats.web.pieces import Cell, Grid, Paragraph, Picture, Piece, WrittenTable

# A cell with more characters than this holds running text, and not a value or an address.
_PROSE_CHARACTERS = 300
# With this many rows of several cells, a table holds data however long its texts are.
_ROWS_OF_DATA = 3
_MARKER = re.compile(r"[•·●○◦▪■§*†‡–-]+|\(\w{1,4}\)|(?:\d{1,3}|[A-Za-z]|[ivx]{2,4})[.)]")


def pieces_of(table: WrittenTable) -> list[Piece]:
    """Returns a grid for the table's data, and the pieces in its cells where it only lays out the page."""
    for number, row in enumerate(table.rows):
        for cell in row:
            cell.row_span = min(cell.row_span, len(table.rows) - number)
    place_cells(table.rows)
    rows = [filled for row in table.rows if (filled := [cell for cell in row if cell.words])]
    if len(rows) == 1 and len(rows[0]) == 1 and not rows[0][0].is_header:
        return rows[0][0].words
    wide_rows = sum(len(_with_text(row)) > 1 for row in rows)
    is_ruled = table.has_border and len(rows) > 1
    is_headed = bool(rows) and all(cell.is_header for cell in rows[0]) and not _lays_out(rows[0], 0)
    if is_headed and all(cell.is_header for row in rows[1:] for cell in row):  # some mails write every cell as <th>
        is_headed = len(rows) == 1 and len(rows[0]) > 1
    if (is_headed or is_ruled) and (wide_rows > 1 or not any(_lays_out(row, 0) for row in rows[is_headed:])):
        return list(_data(rows, is_certain=True))
    pieces: list[Piece] = []
    for lays_out, run in groupby(rows, lambda row: _lays_out(row, wide_rows)):
        alike = list(run)
        pieces += _contents(alike) if lays_out else _data(alike, is_certain=is_headed)
    return pieces


def append(pieces: list[Piece], more: list[Piece]) -> None:
    """Appends a table's pieces. A table of one row goes on from the like ones just before it."""
    last, first = pieces[-1] if pieces else None, more[0] if more else None
    if isinstance(last, Grid) and isinstance(first, Grid) and last.is_of_single_rows and first.is_of_single_rows:
        end = last.cells[-1]
        if end.column == first.cells[-1].column:
            last.cells += [replace(cell, row=cell.row + end.row + 1) for cell in first.cells]
            more = more[1:]
    pieces += more


def _with_text(row: Row) -> Row:
    return [cell for cell in row if not all(isinstance(piece, Picture) for piece in cell.words)]


def _lays_out(row: Row, wide_rows: int) -> bool:
    """Whether a row holds parts of a page, such as tables, headings or running text, and no figure beside them."""
    pieces = [piece for cell in row for piece in cell.words]
    if not any(isinstance(piece, Grid) for piece in pieces):
        if wide_rows >= _ROWS_OF_DATA and len(_with_text(row)) > 1:
            return False
        has_heading = any(isinstance(piece, Paragraph) and piece.level for piece in pieces)
        if not has_heading and all(len(_text(cell)) <= _PROSE_CHARACTERS for cell in row):
            return False
    return len(row) == 1 or not any(FIGURE.fullmatch(_text(cell)) for cell in row)


def _text(cell: TableCell[Piece]) -> str:
    return " ".join(plain_text(piece.spans) for piece in cell.words if isinstance(piece, Paragraph))


def _contents(rows: list[Row]) -> list[Piece]:
    """The pieces in these rows, in order. A bullet or number in a cell of its own joins the text beside it."""
    pieces: list[Piece] = []
    for row in rows:
        if _is_item(row):
            row[1].words[0].spans[:0] = [Span(f"{_text(row[0])} ")]
        for cell in row[_is_item(row) :]:
            append(pieces, cell.words)
    return pieces


def _is_item(row: Row) -> bool:
    if len(row) != 2 or len(row[0].words) > 1 or not isinstance(row[1].words[0], Paragraph):
        return False
    return bool(_MARKER.fullmatch(_text(row[0]))) and not FIGURE.fullmatch(_text(row[1]))


def _data(rows: list[Row], *, is_certain: bool) -> Iterator[Piece]:
    """Yields the grid of these rows and then their pictures, unless the rows turn out to be no table."""
    wide = [at for at, row in enumerate(rows) if len(_with_text(row)) > 1]
    if not is_certain and (not wide or all(_is_item(rows[at]) for at in wide) or _are_columns_of_text(rows, wide)):
        yield from _contents(rows)
        return
    # A title above the columns and a note across their foot are no rows.
    start, end = 0, len(rows)
    left = min(row[0].column for row in rows)
    right = max((rows[at][-1].column for at in wide), default=0)
    while wide and start < wide[0] and _stands_apart(rows[start][0], left, left if right > left + 1 else right):
        start += 1
    while wide and not is_certain and end > wide[-1] + 1 and _stands_apart(rows[end - 1][0], left, right):
        end -= 1
    yield from _contents(rows[:start])
    written = [cell for row in rows[start:end] for cell in row]
    grid = tidy(_cells(written))
    grid.is_of_single_rows = grid.height == 1
    if len(grid.cells) > 1:
        yield grid
    else:
        yield from (Paragraph(cell.words) for cell in grid.cells)
    yield from (piece for cell in written for piece in cell.words if isinstance(piece, Picture) and piece.data)
    yield from _contents(rows[end:])


def _stands_apart(cell: TableCell[Piece], left: int, right: int) -> bool:
    """Whether a cell that is alone in its row, and is no header, reaches over these columns."""
    return not cell.is_header and cell.row_span == 1 and cell.column <= left and cell.column + cell.column_span > right


def _are_columns_of_text(rows: list[Row], wide: list[int]) -> bool:
    """Whether the one row of several cells sets passages side by side, such as two addresses."""
    if len(wide) > 1 or any(FIGURE.fullmatch(_text(cell)) for cell in rows[wide[0]]):
        return False
    paragraphs = [[each for each in cell.words if isinstance(each, Paragraph)] for cell in rows[wide[0]]]
    return any(len(each) > 1 or any("\n" in span.text for one in each for span in one.spans) for each in paragraphs)


def _cells(written: Row) -> list[Cell]:
    """The cells with their text. A table within a cell divides that cell, and those around it span its parts."""
    inner = {cell: _divided(cell) for cell in written}
    heights: dict[int, int] = defaultdict(lambda: 1)
    widths: dict[int, int] = defaultdict(lambda: 1)
    for cell, grid in inner.items():
        if len(grid.cells) > 1:
            heights[cell.row] = max(heights[cell.row], grid.height)
            widths[cell.column] = max(widths[cell.column], grid.width)
    whole = Grid(written)
    tops = [0, *accumulate(heights[row] for row in range(whole.height))]
    lefts = [0, *accumulate(widths[column] for column in range(whole.width))]
    for cell, grid in inner.items():
        height, width = grid.height, grid.width
        for part in grid.cells:
            if part.row + part.row_span == height:
                part.row_span = tops[cell.row + cell.row_span] - tops[cell.row] - part.row
            if part.column + part.column_span == width:
                part.column_span = lefts[cell.column + cell.column_span] - lefts[cell.column] - part.column
            part.row, part.column = part.row + tops[cell.row], part.column + lefts[cell.column]
    return [part for grid in inner.values() for part in grid.cells if text_of(part)]


def _divided(cell: TableCell[Piece]) -> Grid:
    """A cell's content as a grid: one cell of text, or the tables in it with a row for the text between them."""
    pieces = [piece for piece in cell.words if not isinstance(piece, Picture)]
    if not pieces:  # a tick or a flag may be a picture, whose description is then the value
        pieces = [Paragraph([Span(each.description)]) for each in cell.words if isinstance(each, Picture)]
    width = max((piece.width for piece in pieces if isinstance(piece, Grid)), default=1)
    parts: list[Cell] = []
    top, text = 0, None
    for piece in pieces:
        if isinstance(piece, Grid):
            parts += [replace(part, row=part.row + top) for part in piece.cells]
            top, text = top + piece.height, None
        elif text:
            text.words += [Span("\n"), *piece.spans]
        else:
            parts.append(text := TableCell(top, 0, 1, width, cell.is_header, words=list(piece.spans)))
            top += 1
    return Grid(parts)
