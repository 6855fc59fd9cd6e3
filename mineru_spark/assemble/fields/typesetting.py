"""Sets blocks that have no spans on an imaginary page, so that their fields can be found like any others.

Such blocks come from Office files, from a model's reading of a scan, and from pages that an older release stored.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, groupby
from operator import attrgetter

from mineru_spark.assemble.fields.pieces import NO_RULE, Piece
from mineru_spark.core.records import Block, Cell, TextSpan
from mineru_spark.core.text.span_parts import even_edges

# In points: the type's size, a letter's width, a line's height, and the room around a cell's text.
_SIZE, _LETTER, _LINE, _PADDING = 10, 5, 12, 4
# In letters. A longer text would wrap in its cell.
_WIDEST_COLUMN = 40
# In the middle of a longer table, only rows with a colon or a tick can hold a field.
_ROWS_AT_EACH_END = 15
_MAY_HOLD_A_FIELD = re.compile(r"[:：]$|^\W?[xX]?\W?$")
_WIDE_GAP = re.compile(r"\t+| {2,}")


def typeset(blocks: Sequence[Block], cells: Mapping[str | None, list[Cell]]) -> list[Piece]:
    """The pieces of these blocks, each block under the last. `cells` has a table's cells by its `block_id`."""
    pieces: list[Piece] = []
    bottom = 0.0
    for block in blocks:
        if block.type == "table":
            found = list(_table(block, cells.get(block.block_id, []), bottom + 2 * _LINE))
        elif pieces and _is_beside(pieces[-1], block):
            found = list(_lines(block, pieces[-1].x1 + 2 * _SIZE, pieces[-1].y0))
        else:
            found = list(_lines(block, 0, bottom + _LINE / 2))
        pieces += found
        bottom = max([bottom, *(piece.y1 + _LINE * (block.type == "table") for piece in found)])
    return pieces


def _is_beside(last: Piece, block: Block) -> bool:
    """Whether a block stands on the line of the block before it, to its right."""
    (_, top, right, bottom), (x0, y0, _, y1) = last.block.bbox, block.bbox
    is_one_line = last.block.type != "table" and len(last.block.content or "") <= _WIDEST_COLUMN
    return is_one_line and x0 >= right - 0.005 and y0 < (top + bottom) / 2 < y1


def _lines(block: Block, left: float, top: float) -> Iterator[Piece]:
    bold = block.type == "title"
    for number, line in enumerate((block.content or "").splitlines()):
        x = left
        for text in filter(None, (" ".join(each.split()) for each in _WIDE_GAP.split(line))):
            yield _piece(text, x, top + number * _LINE, block, bold)
            x += _LETTER * len(text) + 2 * _SIZE


def _table(block: Block, cells: list[Cell], top: float) -> Iterator[Piece]:
    """A table's cells in a ruled grid."""
    rows = [[cell for cell in row if cell.text] for _, row in groupby(cells, attrgetter("row_index"))]
    ends = {*range(_ROWS_AT_EACH_END), *range(len(rows) - _ROWS_AT_EACH_END, len(rows))}
    rows = [
        row for at, row in enumerate(rows) if at in ends or any(_MAY_HOLD_A_FIELD.search(each.text) for each in row)
    ]
    letters = [1] * max((cell.column_index + cell.column_span for cell in cells), default=0)
    for cell in (cell for row in rows for cell in row if cell.column_span == 1):
        letters[cell.column_index] = max(letters[cell.column_index], min(len(cell.text), _WIDEST_COLUMN))
    edges = [0, *accumulate(_LETTER * count + 2 * _PADDING for count in letters)]
    for number, row in enumerate(rows):
        for cell in row:
            left, right = edges[cell.column_index], edges[cell.column_index + cell.column_span]
            piece = _piece(cell.text, left + _PADDING, top + number * (_SIZE + 2 * _PADDING), block, False)
            piece.x1, piece.known_box = min(piece.x1, right - _PADDING), cell.bbox or block.bbox
            piece.rules = _PADDING, _PADDING, right - piece.x1, _PADDING
            piece.span.row, piece.span.column = cell.row_index, cell.column_index
            yield piece


def _piece(text: str, x: float, y: float, block: Block, bold: bool) -> Piece:
    span = TextSpan(text, block.bbox, bold=bold, word_edges=even_edges(text))
    return Piece(text, x, y, x + _LETTER * len(text), y + _SIZE, (NO_RULE,) * 4, block, span, known_box=block.bbox)
