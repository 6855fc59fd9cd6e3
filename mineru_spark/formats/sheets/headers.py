"""Finds which rows at the top of a sheet's table name its columns."""

import re

from mineru_spark.core.stored_values import DATE
from mineru_spark.formats.sheets.sheet import SheetRow
from mineru_spark.formats.sheets.visible import Grid

# A header is looked for among so many rows, and the rows under it are judged by as many.
TOP_ROWS = 30
_MOST_HEADER_ROWS = 5
_YEAR = re.compile(r"(?:19|20)\d\d")
_FIGURE = re.compile(r"(?:[A-Z]{3} )?[\W_]*\d[\d\W]*(?:[A-Z]{3}|[eE][-+]?\d+)?")
_DATE = re.compile(r"\d{1,4}([-/.])\d\d?\1\d{1,4}(?:[ T][\d:.]+Z?)?|\d{4}-\d\d")
_UNIT_SIGNS = frozenset("$€£¥%")
_NO_VALUE = re.compile(r"(?i)\W*|n[./]?a\.?|#.*|none|null|tbd")


def kinds_of(row: SheetRow) -> dict[int, str]:
    """For each cell that is not a text, by its column, whether it is a "year", a "date" or a "number"."""
    kinds = {}
    for column, text, value in row.cells:
        if value.startswith(DATE) or (not value and _DATE.fullmatch(text)):
            kinds[column] = "date"
        elif value or _FIGURE.fullmatch(text):
            kinds[column] = "year" if _YEAR.fullmatch(text) else "number"
    return kinds


def may_name_columns(row: SheetRow, below: list[SheetRow]) -> bool:
    """Whether a row holds names. A year or a date is one over values of another kind, and so is 1 in 1, 2, 3."""
    if not (kinds := kinds_of(row)):
        return True
    under = [kinds_of(each) for each in below[:_MOST_HEADER_ROWS]]
    if not under or (len(row.columns) == 2 and len(kinds) == 1 and not row.is_bold and _is_label(row)):
        return False
    counted = [text for column, text, _ in row.cells if column in kinds]
    if (row.is_bold and not below[0].is_bold) or (
        len(counted) > 3 and counted == [str(at + 1) for at in range(len(counted))]
    ):
        return True
    is_alike = all(any(each.get(column) == kind for each in under) for column, kind in kinds.items())
    return "number" not in kinds.values() and not is_alike and (len(kinds) > 1 or "year" in kinds.values())


def names_over_values(row: SheetRow, others: list[SheetRow]) -> bool:
    """Whether a row has words in most of the columns in which the other rows have values."""
    kinds, own = [kinds_of(each) for each in others], kinds_of(row)
    valued = [cell for cell in row.cells if 2 * sum(cell[0] in each for each in kinds) >= max(1, len(kinds))]
    names = [text for column, text, _ in valued if own.get(column) != "number" and not _NO_VALUE.fullmatch(text)]
    return 2 * len(names) > len(valued)


def header_of(rows: list[SheetRow], grid: Grid) -> range:
    """The positions of a table's header among its rows. What comes before it is a title, or labels with their values.

    If there is no header, the range is empty and starts at the table's first row.
    """
    top = rows[:TOP_ROWS]
    width, widest = max(len(row.columns) for row in top), 0
    for at, row in enumerate(top):
        count = len(row.columns)
        is_wide = count > widest and 2 * count > width and not (count < width and _is_label(row))
        is_pair = _is_form(top[at:]) or _has_wider_header(top[at:])
        if is_wide and not is_pair and may_name_columns(row, rows[at + 1 : at + TOP_ROWS]):
            start, end = at, at + 1
            if at and _is_under_a_sparse_header(top[at - 1 :], grid):
                break
            while start and end - start < _MOST_HEADER_ROWS and _names_groups(rows[start - 1], rows[start], grid):
                start -= 1
            while end - start < _MOST_HEADER_ROWS and _goes_on(rows[start:end], rows[end : end + TOP_ROWS], grid):
                end += 1
            return range(start, end)
        widest = max(widest, count)
    first = next((at for at, row in enumerate(top) if len(row.columns) > 1 or kinds_of(row)), 0)
    is_header = may_name_columns(top[first], top[first + 1 :]) and not _is_form(top[first:])
    return range(first, first + is_header)


def _is_under_a_sparse_header(rows: list[SheetRow], grid: Grid) -> bool:
    """Whether the second row is only the first of many rows of words, under a header that leaves columns unnamed."""
    above, row, *below = rows
    is_merged = any((above.index, column) in grid.merges for column in above.columns)
    if len(above.columns) < 2 or _is_label(above) or kinds_of(above) or is_merged or row.index in grid.after_gap:
        return False
    return not (row.is_bold or _repeats(row) or names_over_values(row, below))


def _has_wider_header(rows: list[SheetRow]) -> bool:
    """Whether these rows open with pairs of words, such as a sender and a recipient, above the true header."""
    at = next((at for at, row in enumerate(rows) if len(row.columns) > 2), 0)
    return at > 1 and not kinds_of(rows[at]) and names_over_values(rows[at], rows[at + 1 :])


def _is_label(row: SheetRow) -> bool:
    return row.texts.partition("\t")[0].endswith((":", "："))


def _is_form(rows: list[SheetRow]) -> bool:
    """Whether the rows begin with labels and their values, one pair under the other."""
    return len(rows) > 1 and _is_label(rows[0]) and _is_label(rows[1])


def _names_groups(row: SheetRow, names: SheetRow, grid: Grid) -> bool:
    """Whether the row above a header names groups of its columns, and is not a title."""
    if names.index in grid.after_gap or "number" in kinds_of(row).values() or _is_label(row):
        return False
    merged = [area for column in row.columns if (area := grid.merges.get((row.index, column)))]
    if len(row.columns) == 1:
        is_to_the_side = row.columns[0] > names.columns[0] and row.columns[0] in names.columns
        return bool(merged) and is_to_the_side
    is_over_names = set(row.columns[1:]) <= set(names.columns)
    # Unmerged, a group's name stands over its first column, so the last column has none.
    has_room = row.columns[-1] < names.columns[-1] and row.columns[-1] - row.columns[0] >= len(row.columns)
    is_likely = row.columns[0] != names.columns[0] or _repeats(names) or not re.search(r"\d", row.texts)
    return is_over_names and (bool(merged) or (has_room and is_likely))


def _repeats(names: SheetRow) -> bool:
    return len(set(names.texts.split("\t"))) < len(names.columns)


def _goes_on(header: list[SheetRow], rest: list[SheetRow], grid: Grid) -> bool:
    """Whether the first of the remaining rows is a further row of the header."""
    if len(rest) < 2 or rest[0].index in grid.after_gap or not may_name_columns(rest[0], rest[1:]):
        return False
    last, (row, *body) = header[-1], rest
    areas = [area for each in header for column in each.columns if (area := grid.merges.get((each.index, column)))]
    for area in areas:
        divides = area.bottom == last.index and sum(area.left <= column <= area.right for column in row.columns) > 1
        if divides or area.bottom >= row.index:
            return True
    if len(row.columns) < 2 and row.columns[0] <= body[0].columns[0]:  # a section's label
        return False
    adds_columns = not set(row.columns) <= set(last.columns)
    is_set_apart = row.is_bold and last.is_bold and not body[0].is_bold
    has_no_label = row.columns[0] > min(each.columns[0] for each in body)
    if has_no_label and not kinds_of(row) and _UNIT_SIGNS.intersection(row.texts.split("\t")):
        return True
    if adds_columns and (is_set_apart or (_repeats(row) and has_no_label)):
        return True
    return (adds_columns or is_set_apart or has_no_label) and names_over_values(row, body)
