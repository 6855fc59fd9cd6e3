"""A document's tables, each whole across its pages, as a row for each cell."""

import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import takewhile

from mineru_spark.assemble import tables
from mineru_spark.assemble.passages import Passage
from mineru_spark.assemble.table_joins import MAX_HEADER_ROWS
from mineru_spark.assemble.values.columns import YEAR, holds_codes, set_dates
from mineru_spark.assemble.values.conventions import Conventions, conventions_of
from mineru_spark.assemble.values.headers import names_of_columns, set_column_headers, set_row_headers
from mineru_spark.assemble.values.numbers import COMMA, POINT, PrintedNumber, decimal_sign_of, parse_number
from mineru_spark.assemble.values.scales import scale_in, set_scales
from mineru_spark.assemble.values.sheet_cells import SAMPLE_CELLS, set_sheet_values, sheet_cells
from mineru_spark.core.records import Block, Cell
from mineru_spark.core.table import Row, place_cells

# A table's scale is stated in one of the last paragraphs above it. Headings and other short lines are not counted.
_PARAGRAPHS_ABOUT_A_TABLE = 2
_LEAST_PARAGRAPH_CHARACTERS = 100
_FOR_THE_WHOLE_PAGE = re.compile(r"(?i)\ball (?:dollar )?(?:amounts|figures)\b")
_NO_VALUE = re.compile(r"(?i)\W{,2}[-–—―−.…*]+ ?%?|n[./]?[am]\.?|nil|none|tbd")
_OPENINGS, _CLOSINGS = frozenset(["$", "€", "£", "¥", "$(", "$ ("]), frozenset([")", "%", ")%", "%)", ") %"])


@dataclass
class _ReadCell:
    """A row of `cells`, and the number that its text shows, if any."""

    cell: Cell
    figure: PrintedNumber | None


def cells_of(passages: list[Passage], blocks: list[Block]) -> tuple[list[Cell], Conventions]:
    """The rows of `cells` for a document's tables, and how the document writes its numbers and dates."""
    read = {at: _read_table(each) for at, each in enumerate(passages) if each.type == "table" and each.rows}
    every = [each for table in read.values() for each in table]
    # A first column may number its rows as 1.1 and 1.2, whatever the decimal sign is.
    figures = [each.figure for each in every if each.figure and (each.cell.column_index or each.figure.unit)]
    prose = [block.content or "" for block in blocks if block.type != "table"]
    sheets = {at: sheet_cells(each.parts) for at, each in enumerate(passages) if each.parts[0].stored_cells}
    # The text of a stored value follows its format, and says nothing of how people wrote the rest.
    typed = [
        cell.text for table in sheets.values() for cell in table[:SAMPLE_CELLS] if cell.number is None and not cell.date
    ]
    figures += filter(None, map(parse_number, typed))
    conventions = conventions_of(prose, [*(each.cell.text for each in every), *typed], figures)
    for at, cells in sheets.items():
        set_sheet_values(cells, passages[at].parts, conventions, _texts_before(passages, at))
    for at, table in read.items():
        cells = [each.cell for each in table]
        _set_numbers(table, conventions)
        set_dates(cells, conventions)
        set_scales(cells, _texts_before(passages, at))
    whole = sheets | {at: [each.cell for each in table] for at, table in read.items()}
    return [cell for at in sorted(whole) for cell in whole[at]], conventions


def _texts_before(passages: list[Passage], at: int) -> list[str]:
    """The captions of the table at that position, and the text just above it on its page, nearest first."""
    table, paragraphs = passages[at], 0
    texts = [block.content or "" for block in (*table.before, *table.after)]
    earlier = (passages[each] for each in range(at - 1, -1, -1))
    for passage in takewhile(lambda each: each.parts[-1].page_index == table.parts[0].page_index, earlier):
        if passage.type == "table":  # what stands above that is about that
            paragraphs = _PARAGRAPHS_ABOUT_A_TABLE
            continue
        text = " ".join(block.content or "" for block in passage.parts)
        if paragraphs < _PARAGRAPHS_ABOUT_A_TABLE or _FOR_THE_WHOLE_PAGE.search(text):
            texts.append(text)
        paragraphs += len(text) >= _LEAST_PARAGRAPH_CHARACTERS
    return texts


def _read_table(passage: Passage) -> list[_ReadCell]:
    """One table's cells, with their column headers and row headers set."""
    rows = [_read_row(row) for row in _output_rows(passage)]
    header_rows = _header_length(rows, passage.rows)
    top = _names_of_columns(rows[:header_rows])
    # A header amid the body names the columns of the later rows that are divided as it is.
    inner: dict[tuple[tuple[int, int], ...], dict[int, list[str]]] = {}
    body = []
    for row, given in zip(rows[header_rows:], passage.rows[header_rows:], strict=True):
        if tables.is_header(given) and _is_inner_header(row):
            inner[_division(row)] = _names_of_columns([row])
            continue
        set_column_headers((each.cell for each in row), inner.get(_division(row), top) if inner else top)
        body.append(row)
    values = {id(each.cell) for row in body for each in row if _is_value(each)}
    set_row_headers([[each.cell for each in row] for row in body], lambda cell: id(cell) in values)
    return [each for row in rows for each in row]


def _read_row(cells: list[Cell]) -> list[_ReadCell]:
    """A row's cells with their numbers. A number's currency or closing signs may stand in the cell beside it."""
    texts = ["", *(cell.text for cell in cells), ""]
    row = []
    for cell, before, after in zip(cells, texts, texts[2:], strict=False):
        before, after = (before if before in _OPENINGS else ""), (after if after in _CLOSINGS else "")
        whole = parse_number(f"{before} {cell.text}{after}".lstrip()) if before or after else None
        row.append(_ReadCell(cell, whole or parse_number(cell.text)))
    return row


def _names_of_columns(header: list[list[_ReadCell]]) -> dict[int, list[str]]:
    """Makes these rows a header, and returns the names that it gives each column, from the top."""
    cells = [each for row in header for each in row]
    for each in cells:
        each.figure = None
    return names_of_columns(each.cell for each in cells)


def _is_inner_header(row: list[_ReadCell]) -> bool:
    """Whether a row of header cells names columns, and is neither the label of a section nor a row of totals."""
    filled = [each for each in row if each.cell.text]
    return len(filled) > 1 and 2 * sum(map(_is_value, filled)) < len(filled)


def _division(row: list[_ReadCell]) -> tuple[tuple[int, int], ...]:
    return tuple((each.cell.column_index, each.cell.column_span) for each in row)


def _output_rows(passage: Passage) -> list[list[Cell]]:
    """The output's rows for a table's cells, numbered through all its pages."""
    place_cells(passage.rows)
    placed = []
    for row, (block, *_) in zip(passage.rows, passage.row_sources, strict=True):
        cells = []
        for given in row:
            down = min(given.row_span, len(passage.rows) - given.row)
            text = given.text_without_struck(mark_superscripts=True)
            cell = Cell(passage.parts[0].block_id, given.row, given.column, down, given.column_span, text)
            cell.is_header, cell.page_index, cell.block_id = given.is_header, block.page_index, block.block_id
            cell.error, cell.bbox, cell.confidence = block.error, given.bbox, block.confidence
            cells.append(cell)
        placed.append(cells)
    return placed


def _header_length(rows: list[list[_ReadCell]], given: list[Row]) -> int:
    """How many rows at the top of a table are its header."""
    if marked := next((at for at, row in enumerate(given) if not tables.is_header(row)), 0):
        return marked
    # Most models mark no header. A first row without figures is one, and so is each that a span reaches into.
    count = 0
    while count < min(MAX_HEADER_ROWS, len(rows) - 1) and not any(map(_is_value, rows[count])):
        count += 1
        reaches_on = any(each.cell.row_index + each.cell.row_span > count for row in rows[:count] for each in row)
        if not (reaches_on or any(each.cell.column_span > 1 for each in rows[count - 1])):
            break
    while 0 < count < min(MAX_HEADER_ROWS, len(rows) - 1) and _goes_on_naming(rows, count):
        count += 1
    return count


def _goes_on_naming(rows: list[list[_ReadCell]], at: int) -> bool:
    """Whether the row at that position has more names for columns of numbers, such as their years or units."""
    row, below = rows[at], rows[at + 1 : at + 1 + MAX_HEADER_ROWS]
    numbered = {each.cell.column_index for later in below for each in later if _is_value(each)} - {0}
    names = [each.cell.text for each in row if each.cell.column_index in numbered and each.cell.text]
    if not names or any(map(_is_value, row)) or any(map(_NO_VALUE.fullmatch, names)):
        return False
    # Under a header that names every column, a row with a label of its own is data, though it may hold years.
    leaves_a_column_unnamed = not all(each.cell.text for each in rows[at - 1][1:])
    return leaves_a_column_unnamed or row[0].cell.text[:1] in ("", "(") or all(map(scale_in, names))


def _is_value(read: _ReadCell) -> bool:
    """Whether a cell holds a number other than a year, which may head a column."""
    return bool(read.figure) and not YEAR.fullmatch(read.cell.text)


def _set_numbers(table: list[_ReadCell], conventions: Conventions) -> None:
    """Sets `number` and `unit` on a table's cells, with the decimal sign of each column, or else of the document."""
    by_column = defaultdict(list)
    for each in table:
        if each.figure:
            by_column[each.cell.column_index, *each.cell.column_header[-1:]].append((each.cell, each.figure))
    columns = [
        column
        for column in by_column.values()
        if not holds_codes([cell for cell, _ in column], (each for _, each in column))
    ]
    counts = sum(all(figure.digits.isdecimal() for _, figure in column) for column in columns)
    # Columns with ambiguous numbers are written alike, so one can settle the others.
    unsettled = [figure for column in columns if any(each.is_ambiguous for _, each in column) for _, figure in column]
    of_table = _sign_if_whole_numbers(unsettled, counts)
    for column in columns:
        figures = [figure for _, figure in column]
        # A column that proves both signs is no guide, and neither is the document to it.
        proven = any(figure.decimal_sign for figure in figures)
        likely = conventions.decimal_sign or _sign_if_whole_numbers(figures, counts) or of_table
        sign = decimal_sign_of(figures) if proven else likely or conventions.last_resort(figures)
        for cell, figure in column:
            cell.number = figure.number(sign)
            cell.unit = None if cell.number is None else figure.unit


def _sign_if_whole_numbers(figures: list[PrintedNumber], columns_of_counts: int) -> str | None:
    """The decimal sign under which a column's ambiguous numbers are whole, if there is reason to think them so.

    A report gives a column the same decimals throughout. So "1,234" is whole beside "567", or in a table with several
    columns of whole numbers.
    """
    marks = {figure.digits[-4] for figure in figures if figure.is_ambiguous}
    has_hundreds = any(len(figure.digits) == 3 and figure.digits.isdecimal() for figure in figures)
    if len(marks) == 1 and (has_hundreds or columns_of_counts > 2):
        return POINT if marks == {COMMA} else COMMA
    return None
