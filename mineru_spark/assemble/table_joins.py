"""Whether a table carries on the one before the page break, and how their rows join."""

import html
import re
from dataclasses import replace
from typing import Any

from mineru_spark.assemble.sentences import ends_sentence
from mineru_spark.assemble.tables import as_body, is_header, row_groups
from mineru_spark.core.records import Block, TextSpan
from mineru_spark.core.table import Row, TableCell
from mineru_spark.core.text.line_joins import LineJoin, line_join

# Headers are seldom deeper. More rows that repeat are data.
MAX_HEADER_ROWS = 5
# In characters. A cell that breaks off in mid-sentence is more than a label, and one of prose fills more than a line.
MIN_BROKEN_CELL = 20
MIN_PROSE_CELL = 60
# A table's columns are measured on so many of its last rows. Of the page's width: lines this near begin at one edge.
_ROWS_FOR_COLUMNS, _SAME_EDGE = 20, 0.008
_DIGITS = re.compile(r"\d+")
_FIGURE = re.compile(r"[\W\d]*\d[\W\d]*")
_AMOUNT = re.compile(r"(?:[^\W\d]{1,3})?[\W\d]*\d[\W\d]*(?:[^\W\d]{1,3})?")


def starts_another_table(first: list[Row], later: list[Row], *, had_room: bool) -> bool:
    """Whether the later rows open with a different header, and so are another table despite as many columns.

    `had_room` says that the first table ended well above the foot of its page.
    """
    if _repeated_header_rows(first, _with_header_apart(first, later)) or len(later) < 2:
        return False
    if not all(cell.text for cell in later[0][1:]) or _has_figures(later[:1]) or is_rest_of_row(first, later):
        return False
    # A key such as "H5" after "H4" names no column.
    keys = [_DIGITS.sub("0", row[0].text) for row in (first[-1], later[0]) if row]
    if len(set(keys)) == 1 and "0" in keys[0]:
        return False
    over_figures = _has_figures(later[1:2]) and _has_figures(first[-1:])
    return had_room or over_figures or (is_header(first[0]) and is_header(later[0]))


def body_rows(first: list[Row], later: list[Row]) -> list[Row]:
    """A later fragment's rows without the repeated header. Its first row may also have been mistaken for one."""
    later = _with_header_apart(first, later)
    if repeated := _repeated_header_rows(first, later):
        return later[repeated:]
    return [as_body(later[0]) if is_header(later[0]) else later[0], *later[1:]]


def _with_header_apart(first: list[Row], later: list[Row]) -> list[Row]:
    """The later rows, with a repeated header and the rest of a cut row made two rows if they were read as one."""
    header, top = first[0], later[0]
    if len(header) != len(top) or len(header) < 2 or _texts([header]) == _texts([top]):
        return later
    if not all(
        name.text and f"{cell.text} ".startswith(f"{name.text} ") for name, cell in zip(header, top, strict=True)
    ):
        return later
    rest = [
        cell.with_html(html.escape(cell.text[len(name.text) :].strip(), quote=False))
        for name, cell in zip(header, top, strict=True)
    ]
    return [header, rest, *later[1:]] if is_rest_of_row(first, [rest, *later[1:]]) else later


def is_rest_of_row(first: list[Row], later: list[Row]) -> bool:
    """Whether the first of the later rows only holds what the page break cut from the row before it."""
    last, rest = first[-1], later[0]
    if is_header(last) or any(cell.row_span > 1 for cell in rest):
        return False
    if [cell.column_span for cell in last] != [cell.column_span for cell in rest]:
        return False
    carried = [(above.text, below.text) for above, below in zip(last, rest, strict=True) if below.text]
    if not carried or any(above and _AMOUNT.fullmatch(below) for above, below in carried):
        return False
    others = [row for row in [*first[1:], *later[1:]] if len(row) == len(rest)]
    # It lacks a cell that every other row has, such as its key or its amount.
    lacks = [not cell.text and all(row[at].text for row in others) for at, cell in enumerate(rest)]
    if rest[0].text and last[0].text:
        return any(lacks) and _breaks_off(last[0].text, rest[0].text)
    if any(_breaks_off(above, below) for above, below in carried):
        return True
    # The cut may fall between two sentences, or between the lines of an address.
    is_prose = any(len(above) > MIN_PROSE_CELL for above, _ in carried)
    return lacks[0] and all(above for above, _ in carried) and (is_prose or (any(lacks[1:]) and len(others) > 2))


def _breaks_off(above: str, below: str) -> bool:
    """Whether one text stops in mid-sentence and the other goes on with it."""
    return len(above) > MIN_BROKEN_CELL and not ends_sentence(above) and below[0].islower()


def loose_rest_of_row(rows: list[Row], block: Block, *, past_break: bool) -> Row | None:
    """The rest of a table's last row, if a block that was not read as a part of the table is only that.

    A few lines by themselves show no columns, so they are placed by those of the table. A header that is repeated
    above them is left out. On the table's own page, they must go on with a sentence.
    """
    last = rows[-1]
    texts = _texts_by_column(rows, block.spans or [])
    if texts is None or (block.type == "table" and texts[0]):
        return None
    rest = [cell.with_html(html.escape(text, quote=False)) for cell, text in zip(last, texts, strict=True)]
    goes_on = any(text and _breaks_off(cell.text, text) for cell, text in zip(last, texts, strict=True))
    if not any(texts):
        return rest if past_break else None
    is_prose = any(text and len(cell.text) > MIN_PROSE_CELL for cell, text in zip(last, texts, strict=True))
    return rest if (goes_on or (past_break and is_prose)) and is_rest_of_row(rows, [rest]) else None


def _texts_by_column(rows: list[Row], spans: list[TextSpan]) -> list[str] | None:
    """The spans' text for each cell of the last row, less the table's header. None if one keeps to no column."""
    last = rows[-1]
    alike = [row for row in rows[-_ROWS_FOR_COLUMNS:] if len(row) == len(last)]
    boxes = [[cell.bbox for cell in column if cell.bbox] for column in zip(*alike, strict=True)]
    if not spans or len(last) < 2 or not all(boxes):
        return None
    edges = [*(min(box[0] for box in column) for column in boxes), 1.0]
    names, texts = {cell.text for cell in rows[0]}, [""] * len(last)
    for span in spans:
        if span.text in names and not any(texts):
            continue
        at = next((at for at, left in enumerate(edges[:-1]) if abs(span.bbox[0] - left) < _SAME_EDGE), None)
        if at is None or span.bbox[2] > edges[at + 1]:
            return None
        texts[at] = _joined(texts[at], span.text, texts[at], span.text)
    return texts


def whole_row(start: Row, rest: Row) -> Row:
    """Joins, cell by cell, the two parts of a row that a page break cut."""
    return [_whole_cell(above, below) for above, below in zip(start, rest, strict=True)]


def _whole_cell(above: TableCell[Any], below: TableCell[Any]) -> TableCell[Any]:
    return replace(above, html=_joined(above.text, below.text, above.html, below.html))


def _joined(above: str, below: str, above_html: str, below_html: str) -> str:
    """Joins the HTML of two lines, whose plain texts tell whether a space or a hyphen belongs between them."""
    if not (above and below):
        return above_html + below_html
    how = line_join(above, below)
    start = "".join(above_html.rsplit(above[-1], 1)) if how == LineJoin.DROP_HYPHEN else above_html
    return start + (" " if how == LineJoin.SPACE else "") + below_html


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
