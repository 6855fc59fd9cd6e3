"""Writes a region of a sheet as table blocks. A long one gives several, each under the header, which stay one table."""

import html
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace

from mineru_spark.core.labels import BlockSource
from mineru_spark.core.records import Block, StoredCells
from mineru_spark.core.table import Row, TableCell, plain_row_html, row_html
from mineru_spark.core.text.inline import Span, inline_html
from mineru_spark.formats.sheets.regions import Region
from mineru_spark.formats.sheets.sheet import Budget, Place, Sheet, SheetRow, tidy
from mineru_spark.formats.sheets.visible import Grid
from mineru_spark.formats.styled_blocks import plain_text

# Some 200 kB of HTML, which is still handy as one row of `blocks`.
CELLS_IN_A_BLOCK = 10_000


@dataclass(slots=True)
class _WrittenRow:
    """A row's part of a block's content, of its Markdown and of its stored values."""

    plain: str
    styled: str
    values: str


def table_blocks(region: Region, sheet: Sheet, grid: Grid, budget: Budget) -> Iterator[Block]:
    """Yields the blocks of a table. Its empty rows and columns are left out, and its other empty cells are counted."""
    writer = _Writer(region, sheet, grid)
    budget.spend(len(region.rows) * len(writer.columns))
    header = [writer.row(at) for at in range(region.header_rows)]
    body: list[_WrittenRow] = []
    is_later = False
    for at in range(region.header_rows, len(region.rows)):
        if len(body) * len(writer.columns) >= CELLS_IN_A_BLOCK and not writer.reaches_into(at):
            yield _block(header + body, sheet, is_later)
            body, is_later = [], True
        body.append(writer.row(at))
    yield _block(header + body, sheet, is_later)


def cell_spans(sheet: Sheet, place: Place, text: str) -> list[Span]:
    """A cell's text with its styles and its link."""
    link = sheet.links.get(place)
    spans = sheet.styled.get(place) or [Span(text)]
    # The spaces at a span's ends stay, since they part it from the next.
    return [replace(span, text=tidy(f"|{span.text}|")[1:-1], link=span.link or link) for span in spans]


def _block(rows: list[_WrittenRow], sheet: Sheet, is_later: bool) -> Block:
    plain = f"<table>{''.join(row.plain for row in rows)}</table>"
    styled = f"<table>{''.join(row.styled for row in rows)}</table>"
    return Block(
        type="table",
        content=plain,
        markdown=None if styled == plain else styled,
        source=BlockSource.TEXT,
        continues_previous=is_later,
        stored_cells=StoredCells("\n".join(row.values for row in rows), sheet.decimal_sign),
    )


class _Writer:
    """Writes a region's rows, which must be asked for from the top."""

    def __init__(self, region: Region, sheet: Sheet, grid: Grid) -> None:
        self._region, self._sheet, self._merges = region, sheet, grid.merges
        self.columns = tuple(sorted({column for each in {row.columns for row in region.rows} for column in each}))
        self._indexes = [row.index for row in region.rows]
        # For each column's position, the first row that no merged cell above covers.
        self._free_from: dict[int, int] = {}
        self._all_free_from = 0

    def reaches_into(self, at: int) -> bool:
        """Whether a merged cell of an earlier row covers a part of this one."""
        return at < self._all_free_from

    def row(self, at: int) -> _WrittenRow:
        row = self._region.rows[at]
        if at < self._region.header_rows or self.reaches_into(at) or "\n" in row.texts or self._has_extras(row):
            return self._row_of_cells(at)
        texts, values = row.texts.split("\t"), row.values
        if row.columns != self.columns:
            by_column = {cell[0]: cell for cell in row.cells}
            cells = [by_column.get(column, (column, "", "")) for column in self.columns]
            texts, values = [cell[1] for cell in cells], "\t".join([cell[2] for cell in cells])
        written = plain_row_html(texts)
        return _WrittenRow(written, written, values)

    def _has_extras(self, row: SheetRow) -> bool:
        extras = (self._merges, self._sheet.styled, self._sheet.links)
        return any((row.index, column) in each for each in extras if each for column in row.columns)

    def _row_of_cells(self, at: int) -> _WrittenRow:
        row, is_header = self._region.rows[at], at < self._region.header_rows
        by_column = {cell[0]: cell for cell in row.cells}
        plain: Row = []
        styled: Row = []
        values = []
        for position, column in enumerate(self.columns):
            if self._free_from.get(position, 0) > at:
                continue
            _, text, value = by_column.get(column, (column, "", ""))
            down, across = self._extent(at, position) if text else (1, 1)
            self._free_from.update(dict.fromkeys(range(position, position + across), at + down))
            self._all_free_from = max(self._all_free_from, at + down)
            place, cell = (row.index, column), TableCell[Span](at, position, down, across, is_header)
            if "\n" in text or place in self._sheet.styled or place in self._sheet.links:
                spans = cell_spans(self._sheet, place, text)
                text, marked = plain_text(spans), inline_html(spans)
            else:
                marked = html.escape(text, quote=False)
            cell.html = html.escape(text, quote=False)
            plain.append(cell)
            styled.append(cell if marked == cell.html else cell.with_html(marked, is_header=is_header))
            values.append(value if text else "")  # a struck number counts no more
        return _WrittenRow(row_html(plain), row_html(styled), "\t".join(values))

    def _extent(self, at: int, position: int) -> tuple[int, int]:
        """How many of the table's rows and columns a filled cell covers."""
        rows, header_rows = self._region.rows, self._region.header_rows
        if area := self._merges.get((rows[at].index, self.columns[position])):
            end = bisect_right(self._indexes, area.bottom)
            # The header is repeated in each block, so none of it may reach into the rows below.
            end = min(end, header_rows) if at < header_rows else end
            return end - at, bisect_right(self.columns, area.right) - position
        across = 1
        # A group's name that was typed over its first column, and not merged, names the following ones too.
        if at + 1 < header_rows and self.columns[position] in rows[at + 1].columns and len(rows[at].columns) > 1:
            nameless = set(rows[at + 1].columns) - {column for row in rows[: at + 1] for column in row.columns}
            while position + across < len(self.columns) and self.columns[position + across] in nameless:
                across += 1
        return 1, across
