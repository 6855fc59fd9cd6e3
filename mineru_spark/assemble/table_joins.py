"""Whether a table carries on the one before the page break, and how their rows join."""

import re
from dataclasses import replace
from typing import Any

from mineru_spark.assemble.sentences import ends_sentence
from mineru_spark.assemble.tables import as_body, is_header, row_groups
from mineru_spark.core.table import Row, TableCell
from mineru_spark.core.text.line_joins import LineJoin, line_join

# Headers are seldom deeper. More rows that repeat are data.
MAX_HEADER_ROWS = 5
# In characters. A cell that breaks off in mid-sentence is more than a label, and one of prose fills more than a line.
MIN_BROKEN_CELL = 20
MIN_PROSE_CELL = 60
_FIGURE = re.compile(r"[\W\d]*\d[\W\d]*")
_AMOUNT = re.compile(r"(?:[^\W\d]{1,3})?[\W\d]*\d[\W\d]*(?:[^\W\d]{1,3})?")


def starts_another_table(first: list[Row], later: list[Row], *, had_room: bool) -> bool:
    """Whether the later rows open with a different header, and so are another table despite as many columns.

    `had_room` says that the first table ended well above the foot of its page.
    """
    if _repeated_header_rows(first, later) or len(later) < 2:
        return False
    if not all(cell.text for cell in later[0][1:]) or _has_figures(later[:1]) or is_rest_of_row(first, later):
        return False
    over_figures = _has_figures(later[1:2]) and _has_figures(first[-1:])
    return had_room or over_figures or (is_header(first[0]) and is_header(later[0]))


def body_rows(first: list[Row], later: list[Row]) -> list[Row]:
    """A later fragment's rows without the repeated header. Its first row may also have been mistaken for one."""
    if repeated := _repeated_header_rows(first, later):
        return later[repeated:]
    return [as_body(later[0]) if is_header(later[0]) else later[0], *later[1:]]


def is_rest_of_row(first: list[Row], later: list[Row]) -> bool:
    """Whether the first of the later rows only holds what the page break cut from the row before it."""
    last, rest = first[-1], later[0]
    if not _has_shape_of_rest(last, rest):
        return False
    carried = [(above.text, below.text) for above, below in zip(last, rest, strict=True) if below.text]
    if any(not above or _AMOUNT.fullmatch(below) for above, below in carried):
        return False
    if any(
        len(above) > MIN_BROKEN_CELL and not ends_sentence(above) and below[0].islower() for above, below in carried
    ):
        return True
    # The cut may fall between two sentences. That is believed only of a table whose other rows all have their key.
    has_keys = all(row and row[0].text for row in [*first[1:], *later[1:]])
    return has_keys and any(len(above) > MIN_PROSE_CELL for above, _ in carried)


def _has_shape_of_rest(last: Row, rest: Row) -> bool:
    """Whether `rest` has an empty first cell and the same columns as `last`, a row of the body."""
    if not rest or rest[0].text or is_header(last) or any(cell.row_span > 1 for cell in rest):
        return False
    return [cell.column_span for cell in last] == [cell.column_span for cell in rest]


def whole_row(start: Row, rest: Row) -> Row:
    """Joins, cell by cell, the two parts of a row that a page break cut."""
    return [_whole_cell(above, below) for above, below in zip(start, rest, strict=True)]


def _whole_cell(above: TableCell[Any], below: TableCell[Any]) -> TableCell[Any]:
    how = line_join(above.text, below.text)
    start = "".join(above.html.rsplit(above.text[-1], 1)) if how == LineJoin.DROP_HYPHEN else above.html
    return replace(above, html=start + (" " if how == LineJoin.SPACE else "") + below.html)


def _repeated_header_rows(first: list[Row], later: list[Row]) -> int:
    """How many rows at the top of the later part repeat those at the top of the first."""
    count = 0
    for ours, theirs in zip(row_groups(first[:MAX_HEADER_ROWS]), row_groups(later[:MAX_HEADER_ROWS]), strict=False):
        if _texts(ours) != _texts(theirs) or (count and _has_figures(theirs)):
            break
        count += len(theirs)
    # A fragment that is nothing but "header" is a table whose rows really repeat.
    return count if count < len(later) else 0


def _texts(rows: list[Row]) -> list[list[str]]:
    """The cells' texts for comparing, without spaces or case."""
    return [[cell.text.replace(" ", "").casefold() for cell in row] for row in rows]


def _has_figures(rows: list[Row]) -> bool:
    """Whether any cell holds only a number."""
    return any(_FIGURE.fullmatch(cell.text) for row in rows for cell in row)
