"""The rows of `cells` for a table of a sheet or a CSV file. It may have millions, so each costs as little as can be.

A stored number or date is taken as it is. Only what the file stores as text is parsed.
"""

import gc
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from functools import lru_cache

from mineru_spark.assemble.values.columns import YEAR, holds_codes, set_dates
from mineru_spark.assemble.values.conventions import Conventions
from mineru_spark.assemble.values.dates import parse_date
from mineru_spark.assemble.values.headers import names_of_columns, set_column_headers, set_row_headers
from mineru_spark.assemble.values.numbers import COMMA, POINT, PrintedNumber, decimal_sign_of, parse_number
from mineru_spark.assemble.values.scales import scale_in, set_scales
from mineru_spark.core.records import Block, Cell
from mineru_spark.core.stored_values import DATE, RESCALED
from mineru_spark.core.table import written_cells, written_rows

# So many cells at the top of a table show how it writes numbers and dates, and whether it states a scale.
SAMPLE_CELLS = 2000
_CACHED = 1 << 14
_ALL_ONES = str.maketrans("023456789０１２３４５６７８９", "1" * 19)
_STARTS_WITH_ZERO = re.compile(r"\D*[0０]")
_NOT_OF_THE_NUMBER = {sign: re.compile(rf"[^0-9{sign}]") for sign in (POINT, COMMA)}
# As spreadsheets write very large and very small numbers. Without a sign it may be a code, such as 12E3.
_WITH_EXPONENT = re.compile(r"-?\d(?:[.,]\d+)?[eE][-+]\d\d?")
# In characters. A longer text is neither a number nor a date.
_LONGEST_VALUE = 50


def sheet_cells(blocks: list[Block]) -> list[Cell]:
    """The cells of the table in these blocks, with their headers and their stored values."""
    # Nothing here is garbage, and looking for it among ever more cells would take a third of the time.
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        return _named_cells(list(_rows(blocks)))
    finally:
        if was_collecting:
            gc.enable()


def _named_cells(rows: list[list[Cell]]) -> list[Cell]:
    count = next((at for at, row in enumerate(rows) if not (row and row[0].is_header)), len(rows))
    names = names_of_columns(cell for row in rows[:count] for cell in row)
    set_column_headers((cell for row in rows[count:] for cell in row), names)
    set_row_headers(rows[count:], _is_value)
    return [cell for row in rows for cell in row]


def set_sheet_values(cells: list[Cell], blocks: list[Block], conventions: Conventions, above: Sequence[str]) -> None:
    """Sets the numbers and dates that are stored as text, and the scales. `above` are the texts before the table."""
    is_short = len(cells) <= SAMPLE_CELLS
    columns = defaultdict(list)
    for cell in cells:
        if cell.number is None and not cell.date and 0 < len(cell.text) <= _LONGEST_VALUE:
            columns[cell.column_index].append(cell)
    likely = blocks[0].stored_cells.decimal_sign if blocks[0].stored_cells else None
    for column in columns.values():
        _set_typed_numbers([cell for cell in column if not cell.is_header], conventions.decimal_sign or likely)
        dated = (cell for cell in column if cell.number is None and _may_be_a_date(cell.text.translate(_ALL_ONES)))
        set_dates(dated, conventions, by_row_names=is_short)
    if any(map(scale_in, [*above, *(cell.text for cell in cells[:SAMPLE_CELLS] if cell.number is None)])):
        set_scales(cells, above)
        # A format that shows thousands stores the whole amount.
        for cell, (*_, value) in zip(cells, (each for _, row in _stored_rows(blocks) for each in row), strict=True):
            cell.scale = None if value.startswith(RESCALED) else cell.scale


def _stored_rows(blocks: list[Block]) -> Iterator[tuple[Block, list[tuple[tuple[bool, int, int, str], str]]]]:
    """Yields each row's block, and its cells with their stored values. A repeated header is passed over."""
    for block in blocks:
        values = block.stored_cells.values.split("\n") if block.stored_cells else []
        for row, of_row in zip(written_rows(block.content or ""), values, strict=True):
            if block is blocks[0] or not row.startswith("<tr><th"):
                yield block, list(zip(written_cells(row), of_row.split("\t"), strict=False))


def _rows(blocks: list[Block]) -> Iterator[list[Cell]]:
    table_id, unnamed = blocks[0].block_id, list[str]()
    # For each column, the first row that no cell above covers.
    free_from: dict[int, int] = {}
    # Equal texts and equal values share their memory.
    cached = lru_cache(_CACHED)
    shared, number_of, day_of = cached(str), cached(float), cached(date.fromisoformat)
    for index, (block, given) in enumerate(_stored_rows(blocks)):
        row, column = [], 0
        for (is_header, down, across, text), value in given:
            while free_from and free_from.get(column, 0) > index:
                column += 1
            cell = Cell(table_id, index, column, down, across, shared(text), None, None, is_header, unnamed, unnamed)
            cell.page_index, cell.block_id = block.page_index, block.block_id
            if value[:1] == DATE:
                cell.date = day_of(value[1:])
            elif value and not is_header:
                cell.number = number_of(value[1:])
                # A percentage is stored as a share of one, which has no unit.
                if not (text[0].isdigit() and text[-1].isdigit()) and (figure := _parsed(text.translate(_ALL_ONES))):
                    cell.unit = None if figure.unit == "%" and value[0] == RESCALED else figure.unit
            if down > 1:
                free_from.update(dict.fromkeys(range(column, column + across), index + down))
            row.append(cell)
            column += across
        yield row


def _is_value(cell: Cell) -> bool:
    is_number = cell.number is not None or (not cell.date and bool(_figure_like(cell.text)))
    return is_number and not YEAR.fullmatch(cell.text)


def _set_typed_numbers(column: list[Cell], likely_sign: str | None) -> None:
    """Sets `number` and `unit` on a column's texts. An ambiguous one needs a decimal sign that others have shown."""
    cells, figures = [], []
    for cell in column:
        if figure := _figure_like(cell.text):
            cells.append(cell)
            figures.append(figure)
        elif _WITH_EXPONENT.fullmatch(cell.text):
            cell.number = float(cell.text.replace(COMMA, POINT))
    if not cells or holds_codes(cells, figures):
        return
    sign = decimal_sign_of(figures) if any(figure.decimal_sign for figure in figures) else likely_sign
    for cell, figure in zip(cells, figures, strict=True):
        cell.number = _number_in(cell.text, figure, sign)
        cell.unit = None if cell.number is None else figure.unit


def _number_in(text: str, like: PrintedNumber, sign: str | None) -> float | None:
    """The value of a text, given that of its pattern."""
    if not like.values or (sign is None and like.is_ambiguous):
        return None
    sign = sign if sign and sign in like.values else next(iter(like.values))
    if text == "0":
        return 0.0
    digits = _NOT_OF_THE_NUMBER[sign].sub("", text)
    # A footnote's mark, a unit with a point or a sign before a zero takes the long way.
    if (
        like.values[sign]
        and digits[-1:].isdigit()
        and len(digits) == len(_NOT_OF_THE_NUMBER[sign].sub("", like.digits))
    ):
        return float(digits.replace(COMMA, POINT)) * (1 if like.values[sign] > 0 else -1) + 0.0
    return figure.number(sign) if (figure := parse_number(text)) else None


def _figure_like(text: str) -> PrintedNumber | None:
    """The number in a text's pattern, which has ones for its digits. Millions of texts have only a few patterns."""
    pattern = text.translate(_ALL_ONES)
    if "1" not in pattern:
        return None
    if text[-1].isdigit() and not text[-1].isdecimal():  # 10⁵ is a power, but 11⁵ has a footnote
        return _parsed(text)
    return _parsed(pattern.replace("1", "0", 1) if _STARTS_WITH_ZERO.match(text) else pattern)


_parsed = lru_cache(_CACHED)(parse_number)


@lru_cache(_CACHED)
def _may_be_a_date(pattern: str) -> bool:
    """Whether texts of this pattern can be dates."""
    return "1" in pattern and bool(parse_date(pattern.replace("1111", "2011"), "date"))
