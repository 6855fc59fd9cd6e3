"""What a sheet shows: its cells without the hidden ones, and without those that a merged cell covers."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from dataclasses import dataclass, field

from mineru_spark.formats.sheets.sheet import Area, Budget, Place, Sheet, SheetRow, Shown


@dataclass
class Grid:
    """A sheet's visible rows, from the top. None is empty."""

    rows: list[SheetRow] = field(default_factory=list)
    # Each merged range, by the place of the cell that holds its text.
    merges: dict[Place, Area] = field(default_factory=dict)
    # The indexes of the rows that have an empty row above them. A hidden row is not an empty one.
    after_gap: set[int] = field(default_factory=set)


def visible_grid(sheet: Sheet) -> Grid:
    """Returns the grid, and adds each text that it lacks to the sheet's `left_out`."""
    grid, rows = Grid(), _in_order(sheet.rows)
    covering = _merges_by_row(sheet.merges, [row.index for row in rows])
    unsaved_rows = {index for index, _ in sheet.unsaved}
    moved: list[SheetRow] = []
    for row in rows:
        is_hidden, areas = row.index in sheet.hidden_rows, covering.get(row.index, [])
        if not (is_hidden or areas or row.index in unsaved_rows) and sheet.hidden_columns.isdisjoint(row.columns):
            grid.rows.append(row)
            continue
        kept: list[Shown] = []
        for column, text, value in row.cells:
            area = next((each for each in areas if each.left <= column <= each.right), None)
            place = None if (row.index, column) in sheet.unsaved else _shown_at(sheet, (row.index, column), area)
            if place is None:
                sheet.left_out.append(text)
                continue
            if area:
                grid.merges[place] = Area(*place, area.bottom, area.right)
            if place[0] == row.index:
                kept.append((place[1], text, value))
            else:
                moved.append(SheetRow.of(place[0], [(place[1], text, value)], row.is_bold))
        if kept:
            grid.rows.append(SheetRow.of(row.index, kept, row.is_bold))
    grid.rows = _in_order(grid.rows + moved)
    hidden = sorted(sheet.hidden_rows)
    for above, row in zip(grid.rows, grid.rows[1:], strict=False):
        between = row.index - above.index - 1
        if between and between > bisect_left(hidden, row.index) - bisect_right(hidden, above.index):
            grid.after_gap.add(row.index)
    return grid


def _shown_at(sheet: Sheet, place: Place, area: Area | None) -> Place | None:
    """Where a cell's text shows, if at all. That of a merged range shows as long as any part of the range does."""
    area = area or Area(*place, *place)
    if place != (area.top, area.left):
        return None
    row = next((at for at in range(area.top, area.bottom + 1) if at not in sheet.hidden_rows), None)
    column = next((at for at in range(area.left, area.right + 1) if at not in sheet.hidden_columns), None)
    return None if row is None or column is None else (row, column)


def _merges_by_row(merges: list[Area], indexes: list[int]) -> dict[int, list[Area]]:
    """For each of these rows, the merged ranges that reach into it."""
    covering, budget = defaultdict(list), Budget()
    for area in merges:
        inside = indexes[bisect_left(indexes, area.top) : bisect_right(indexes, area.bottom)]
        budget.spend(len(inside))
        for index in inside:
            covering[index].append(area)
    return covering


def _in_order(rows: list[SheetRow]) -> list[SheetRow]:
    """The rows from the top, each once and with its cells from the left, however a program wrote them."""
    ordered: list[SheetRow] = []
    for row in sorted(rows, key=lambda each: each.index):
        earlier = ordered.pop().cells if ordered and ordered[-1].index == row.index else []
        if earlier or list(row.columns) != sorted(set(row.columns)):
            row = SheetRow.of(row.index, sorted({cell[0]: cell for cell in earlier + row.cells}.values()), row.is_bold)
        ordered.append(row)
    return ordered
