"""Tells two tables that stand side by side from one table with an empty column in it."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

from mineru_spark.formats.sheets.headers import TOP_ROWS, header_of, kinds_of
from mineru_spark.formats.sheets.sheet import MAX_COLUMNS, SheetRow
from mineru_spark.formats.sheets.visible import Grid

# Each empty column costs a pass over the rows, and no sheet has more tables abreast.
_MOST_GAPS = 20
_TOTAL = re.compile(r"(?i)(?:grand |sub-?)?(?:tota(?:l|le|al)|sum(?:me|a)?|gesamt\w*|average|итого|合计|合計)\b")


def two_tables(rows: list[SheetRow], grid: Grid) -> list[Grid]:
    """The grids to the left and to the right of the first empty column that parts two tables. None, if none does."""
    # A title may stand anywhere.
    used = sorted({column for each in {row.columns for row in rows} if len(each) > 1 for column in each})
    starts = [right for left, right in pairwise(used) if right > left + 1]
    if len(starts) > _MOST_GAPS:
        return []
    for start, end in pairwise([*starts, MAX_COLUMNS]):
        left, right = range(start), range(start, end)
        are_wide = all(sum(column in side for column in used) > 1 for side in (left, right))
        if are_wide and _are_apart(rows, left, right, grid):
            return [_grid_of(list(_cut(rows, side)), grid) for side in (left, range(start, MAX_COLUMNS))]
    return []


def _are_apart(rows: list[SheetRow], left: range, right: range, grid: Grid) -> bool:
    """Whether each side has a header and rows of its own."""
    tops = [list(islice(_cut(rows, side), TOP_ROWS)) for side in (left, right)]
    headers = [header_of(top, grid) for top in tops if top]
    if len(headers) < 2 or not all(len(at) > 0 and at.stop < len(top) for at, top in zip(headers, tops, strict=True)):
        return False
    names = [top[at[-1]] for at, top in zip(headers, tops, strict=True)]
    body, first = tops[1][headers[1].stop :], min(row.columns[0] for row in tops[1][headers[1].start :])
    labels = {row.cells[0][1] for row in body if row.columns[0] == first and kinds_of(row).get(first) != "number"}
    # Words that keep coming back are a status or a unit, and name no row.
    has_labels = 2 * len(labels) > len(body)
    if has_labels and names[0].cells[0][1] == names[1].cells[0][1]:
        return True
    lefts, rights = (_entries(rows, side, name.index) for side, name in zip((left, right), names, strict=True))
    if lefts == rights or not (lefts and rights) or _has_holes(lefts, rights) or _has_holes(rights, lefts):
        return False
    if len(lefts) > 1 and rights - lefts:
        return has_labels or len(rights - lefts) > 1
    return has_labels and len(rights) > 1 and any(kinds_of(row).keys() - {first} for row in body)


def _entries(rows: list[SheetRow], side: range, header: int) -> set[int]:
    """The indexes of a side's rows under its header. Within one table, too, a total may fill one side only."""
    return {row.index for row in _cut(rows, side) if row.index > header and not _TOTAL.match(row.texts)}


def _has_holes(own: set[int], other: set[int]) -> bool:
    """Whether a side is only filled now and then, as remarks are."""
    first, last = min(own), max(own)
    return any(first < index < last for index in other - own)


def _cut(rows: list[SheetRow], side: range) -> Iterator[SheetRow]:
    for row in rows:
        if cells := [cell for cell in row.cells if cell[0] in side]:
            yield SheetRow.of(row.index, cells, row.is_bold)


def _grid_of(rows: list[SheetRow], whole: Grid) -> Grid:
    at = {row.index: position for position, row in enumerate(whole.rows)}
    skipping = {row.index for above, row in pairwise(rows) if at[row.index] > at[above.index] + 1}
    return Grid(rows, whole.merges, whole.after_gap | skipping)
