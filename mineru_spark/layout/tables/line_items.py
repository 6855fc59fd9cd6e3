"""Reads line items that have small tables under them, whose columns are not those of the outer table."""

from bisect import bisect, bisect_left
from collections import Counter

from mineru_spark.core.table import TableCell
from mineru_spark.layout.parts import Cell, Line
from mineru_spark.layout.tables.columns import pieces_of
from mineru_spark.layout.tables.rows import TableLine

_MIN_INNER_COLUMNS = 3
# Of an inner header's names: so many have a value under them in one of its rows.
_MIN_FILLED = 0.55


def inner_tables(lines: list[Line]) -> list[list[Line]]:
    """Finds the lines of inner tables, one list for all that have the same header.

    An inner header is a line of names without digits, which is repeated or follows a line that has some.
    """
    found: dict[str, list[Line]] = {}
    header, in_body, repeats = None, False, Counter(line.text for line in lines)
    for line, below in zip(lines, [*lines[1:], lines[-1]], strict=True):
        if _is_header(line) and (repeats[line.text] > 1 or (in_body and _fits_under(line, below))):
            header = line
        elif len(pieces_of(line)) == 1:  # a remark between two inner rows
            continue
        elif header and not _fits_under(header, line):
            header = None
        if header:
            found.setdefault(header.text, []).append(line)
        in_body = in_body or (len(line.phrases) > 2 and not _is_header(line))
    return list(found.values()) if sum(map(len, found.values())) < len(lines) - 1 else []


def _is_header(line: Line) -> bool:
    return (
        not any(map(str.isdigit, line.text))
        and sum(each.text[:1].isalpha() for each in pieces_of(line)) >= _MIN_INNER_COLUMNS
    )


def _fits_under(header: Line, line: Line) -> bool:
    """Whether a line has figures, and nearly all its pieces each lie under a name of their own."""
    names, pieces = pieces_of(header), pieces_of(line)
    over = [tuple(name for name in names if name.x0 < each.x1 and each.x0 < name.x1) for each in pieces]
    own = len({each for each in over if len(each) == 1})
    return own >= max(_MIN_FILLED * len(names), len(pieces) - 1) and any(map(str.isdigit, line.text))


def with_inner_rows(
    outer: list[Cell], outer_bounds: list[float], inner: list[tuple[list[Line], list[float]]]
) -> list[Cell]:
    """The outer table's cells with a row for each inner line, in one grid that has the columns of all.

    `inner` has each inner table's lines and column bounds. Its header and its rows get the same spans, which tells
    them from other rows. There are no cells if an outer one spans down past an inner row.
    """
    rows: list[tuple[list[float], list[Cell]]] = [(outer_bounds, []) for _ in range(1 + outer[-1].row)]
    for cell in outer:
        rows[cell.row][1].append(cell)
    for lines, bounds in inner:
        rows += [(bounds, _row_of(line, bounds)) for line in lines]
    rows.sort(key=lambda row: min(word.base for cell in row[1] for word in cell.words))
    every = sorted({bound for bounds, _ in rows for bound in bounds})
    outer_rows = [at for at, (bounds, _) in enumerate(rows) if bounds is outer_bounds]
    for number, (bounds, cells) in enumerate(rows):
        starts = [0, *(bisect(every, bound) for bound in bounds), len(every) + 1]
        for cell in cells:
            if (
                cell.row_span > 1
                and outer_rows[bisect_left(outer_rows, number) + cell.row_span - 1] >= number + cell.row_span
            ):
                return []
            first, stop = starts[cell.column], starts[cell.column + cell.column_span]
            cell.row, cell.column, cell.column_span = number, first, stop - first
    return [cell for _, cells in rows for cell in cells]


def _row_of(line: Line, bounds: list[float]) -> list[Cell]:
    """An inner line's cell for each column. A text that reaches over several is in the first."""
    words = {entry.first: entry.words for entry in TableLine(line, pieces_of(line), bounds).entries}
    return [TableCell(0, at, is_header=_is_header(line), words=words.get(at, [])) for at in range(len(bounds) + 1)]
