"""Divides a sheet's rows into tables, and into the titles and notes around them.

An empty row does not end a table. Only another header does.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from mineru_spark.formats.sheets.headers import TOP_ROWS, header_of, kinds_of, may_name_columns, names_over_values
from mineru_spark.formats.sheets.sheet import SheetRow
from mineru_spark.formats.sheets.side_by_side import two_tables
from mineru_spark.formats.sheets.visible import Grid

# A sheet that seems to have more is one long report with a recurring subheader.
_MOST_TABLES = 200
# So many rows at a table's end show what its columns hold.
_LAST_ROWS = 6


@dataclass
class Region:
    """Rows that are one table, of which the first `header_rows` name the columns. Or else one row that is a text."""

    rows: list[SheetRow]
    header_rows: int = 0
    is_text: bool = False
    # Of tables side by side and their titles: the index of the top row of them all. They are read from the left.
    shared_top: int | None = None

    @property
    def top(self) -> int:
        """The index of the row at which it is read."""
        return self.rows[0].index if self.shared_top is None else self.shared_top


def regions_of(grid: Grid) -> Iterator[Region]:
    """Yields the sheet's tables and texts from the top."""
    rows = grid.rows
    gaps = [at for at, row in enumerate(rows) if row.index in grid.after_gap]
    # `end` is where the last run of rows ended that had more than texts on their own.
    start = end = tables = 0
    for first, last in pairwise([0, *gaps, len(rows)]):
        body = next((at for at in range(first, last) if not _is_lone_text(rows[at])), last)
        if body == last and last - first <= TOP_ROWS:
            continue
        earlier = rows[max(start, end - _LAST_ROWS) : end]
        later, is_bold = rows[body : min(last, body + TOP_ROWS)], _has_bold_header(rows[start : start + TOP_ROWS])
        if earlier and tables < _MOST_TABLES and _opens_a_table(later, earlier, is_bold):
            yield from _tables(rows[start:end], grid)
            start, tables = end, tables + 1
        end = last
    if end:
        yield from _tables(rows[start:end], grid)
    yield from _loose(rows[end:]) if end else _column_of_texts(rows, grid)


def _is_lone_text(row: SheetRow) -> bool:
    return len(row.columns) == 1 and not kinds_of(row)


def _has_bold_header(rows: list[SheetRow]) -> bool:
    return next((row.is_bold for row in rows if len(row.columns) > 1), False)


def _opens_a_table(rows: list[SheetRow], earlier: list[SheetRow], headers_are_bold: bool) -> bool:
    """Whether the rows after an empty one are another table than that which ends with the earlier rows."""
    if not rows:
        return False
    first, *below = rows
    used = {column for row in earlier for column in row.columns}
    if first.columns[0] > max(used) + 1 or max(row.columns[-1] for row in rows) < min(used):
        return True
    if not below or len(first.columns) < 2 or not may_name_columns(first, below):
        return False
    # As under an invoice's address and number.
    is_wider = len(first.columns) > max(len(row.columns) for row in earlier)
    is_set_apart = first.is_bold and not all(row.is_bold for row in below[:2])
    if (is_set_apart and not kinds_of(first)) or (is_wider and names_over_values(first, below)):
        return True
    if headers_are_bold and not first.is_bold:
        return False
    # Among rows of values, one that lacks its amounts is no header.
    is_over_values = names_over_values(first, below) and not kinds_of(first).keys() - set(first.columns[1:])
    return is_over_values or (not kinds_of(first) and names_over_values(first, earlier[1:]))


def _tables(rows: list[SheetRow], grid: Grid) -> Iterator[Region]:
    """Yields the regions of rows that hold one table, or several side by side."""
    if not (sides := two_tables(rows, grid)):
        yield from _table_with_title(rows, grid)
    for side in sides:
        yield from (replace(region, shared_top=rows[0].index) for region in regions_of(side))


def _table_with_title(rows: list[SheetRow], grid: Grid) -> Iterator[Region]:
    """Yields what stands above a table's header, and then the table."""
    if all(len(row.columns) == 1 for row in rows[:TOP_ROWS]) and len({row.columns for row in rows[-TOP_ROWS:]}) == 1:
        yield from _column_of_texts(rows, grid)
        return
    header = header_of(rows, grid)
    yield from _loose(rows[: header.start])
    yield Region(rows[header.start :], len(header))


def _column_of_texts(rows: list[SheetRow], grid: Grid) -> Iterator[Region]:
    """Yields rows of one cell each as a list under its name. A text that stands apart above it is a title."""
    start = 0
    while start < min(len(rows), TOP_ROWS) and _is_lone_text(rows[start]):
        if start + 1 < len(rows) and rows[start + 1].index not in grid.after_gap and _is_above_text(rows, start):
            break
        if start + 1 < len(rows) and not _is_lone_text(rows[start + 1]):
            break
        start += 1
    yield from _loose(rows[:start])
    if rows[start:]:
        yield Region(rows[start:], int(_is_lone_text(rows[start])))


def _is_above_text(rows: list[SheetRow], at: int) -> bool:
    """Whether the row after this one is an entry of its list, and not itself the name of a column of values."""
    return at + 2 >= len(rows) or _is_lone_text(rows[at + 2])


def _loose(rows: list[SheetRow]) -> Iterator[Region]:
    """Yields rows outside a table: a text for each that has only that, and the others as tables with no header."""
    for is_text, group in groupby(rows, _is_lone_text):
        some = list(group)
        if is_text and len(some) <= TOP_ROWS:
            yield from (Region([row], is_text=True) for row in some)
        else:
            yield Region(some)
