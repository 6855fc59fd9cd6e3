"""A table that may hold a list's items, and the search for such tables among a document's `cells`."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby

from mineru_spark.assemble.fields.pieces import NO_RULE, Piece
from mineru_spark.assemble.values.numbers import PrintedNumber, parse_number
from mineru_spark.core.records import Block, Cell, TextSpan
from mineru_spark.core.text.span_parts import even_edges
from mineru_spark.extraction.page_text import DocumentText, Line, Part

# A figure may have a unit or a tax code behind it, as in "2 pcs" and "4.40 S".
_FIGURE_AND_UNIT = re.compile(r"(?:[x×@] ?)?(.*?\d[-)]?(?: ?[€$£%])?)(?: ?[x×*]| ?/? ?[^\d\s,.-]\D{0,7})?")
# Says whether these texts of one row are the names of columns.
IsHeader = Callable[[list[str]], bool]


@dataclass(slots=True)
class Entry:
    """The text that a row has in one column."""

    text: str
    parts: list[Part]

    def joined(self, more: "Entry") -> "Entry":
        """This text and its next line as one. A word that was broken at its hyphen is closed up."""
        is_broken = re.search(r"\w-$", self.text) or re.match(r"-[^\W\d]", more.text)
        return Entry(f"{self.text}{'' if is_broken else ' '}{more.text}", self.parts + more.parts)


@dataclass(slots=True)
class Row:
    """A printed line or a table's row, by column."""

    entries: dict[int, Entry]
    # In lines: the room above it. None where rules or markup part the rows.
    gap: float | None = None
    # Whether its text runs across the columns, as a note's does.
    is_across: bool = False
    # Whether it names the columns of another table.
    is_other_header: bool = False


@dataclass
class ItemTable:
    """Rows under one header, which may run over several pages. A header that is not printed is empty."""

    headers: list[str]
    # "cells", "alignment", or "listing" for texts and amounts that have no header.
    found_by: str
    rows: list[Row] = field(default_factory=list)


@lru_cache(maxsize=1 << 14)
def figure_in(text: str) -> PrintedNumber | None:
    """The number that a text is, apart from its unit."""
    number = parse_number(text)
    if not number and len(text) < 40 and (found := _FIGURE_AND_UNIT.fullmatch(text)):
        number = parse_number(found[1])
    return number if number and number.values else None


def tables_of_cells(text: DocumentText, is_header: IsHeader) -> Iterator[ItemTable]:
    """Each stored table, cut where a row names its columns anew. One with no header continues one as wide before it."""
    blocks = {block.block_id: block for block in text.document.blocks}
    placed = {page.page_index for page in text.document.pages if page.has_layout}
    table, page_index = None, -1
    for block_id, of_block in groupby(text.document.cells, lambda cell: cell.block_id):
        if block_id not in blocks:
            continue
        cells = list(of_block)
        width = max(cell.column_index + cell.column_span for cell in cells)
        if not (table and len(table.headers) == width and cells[0].page_index > page_index):
            yield from [table] if table else ()
            table = ItemTable([""] * width, "cells")
        page_index, follows_header = cells[0].page_index, False
        for _, of_row in groupby(cells, lambda cell: cell.row_index):
            if not (row := [cell for cell in of_row if cell.text.strip()]):
                continue
            texts = [cell.text for cell in row]
            is_marked = len(row) > 1 and all(cell.is_header for cell in row) and not any(map(figure_in, texts))
            if is_marked or is_header(texts):
                if not follows_header or not is_marked or len(row) > width / 2 > sum(map(bool, table.headers)):
                    yield table
                    table = ItemTable([""] * width, "cells")
                for cell in row:
                    for at in range(cell.column_index, cell.column_index + cell.column_span):
                        table.headers[at] = " ".join([*table.headers[at].split(), *cell.text.split()])
                follows_header = True
                continue
            entries = {cell.column_index: _entry(cell, blocks[block_id], page_index in placed) for cell in row}
            table.rows.append(Row(entries, is_across=row[0].column_span > width / 2))
            follows_header = False
    yield from [table] if table else ()


def _entry(cell: Cell, block: Block, has_place: bool) -> Entry:
    text = " ".join(cell.text.split())
    span = TextSpan(text, cell.bbox or block.bbox, word_edges=even_edges(text))
    piece = Piece(text, 0, 0, 1, 1, (NO_RULE,) * 4, block, span, known_box=span.bbox)
    return Entry(text, [(Line(piece, text, cell.page_index, has_place), 0, len(text))])
