"""Builds a table's cells, with their spans and headers, from its lines and the rules among them."""

from bisect import bisect
from collections.abc import Sequence
from itertools import pairwise

from mineru_spark.core.table import TableCell
from mineru_spark.layout.parts import Cell, Line
from mineru_spark.layout.tables.rows import Entry, Row, TableLine, header_length
from mineru_spark.words.parts import Graphics, Rect, Rule, bounding_rect


def outline_of(lines: list[Line], frame: Rect | None) -> Rect:
    """The rectangle around a table's lines and its frame."""
    x0, y0, x1, y1 = bounding_rect(lines)
    left, top, right, bottom = frame or (x0, y0, x1, y1)
    return min(x0, left), min(y0, top), max(x1, right), max(y1, bottom)


def _place_in_columns(
    lines: list[Line], pieces: list[list[Line]], bounds: list[float], ruled: set[float]
) -> list[TableLine]:
    """Assigns each line's pieces to columns, and removes from `bounds` the columns that only a heading has.

    A short heading over two columns may fit the gap between them, and so look like a column of its own.
    """
    placed = [TableLine(line, each, bounds) for line, each in zip(lines, pieces, strict=True)]
    for column in reversed(range(len(bounds) + 1)):
        holders = [at for at, line in enumerate(placed) for each in line.entries if each.first == each.last == column]
        if not holders or holders[-1] >= min(3, len(placed) - 2):
            continue
        if ruled.intersection(bounds[max(0, column - 1) : column + 1]):
            continue
        below = {entry.first for line in placed[holders[-1] + 1 : holders[-1] + 3] for entry in line.entries}
        unnamed = below - {entry.first for entry in placed[holders[0]].entries}
        if {column - 1, column + 1} <= unnamed:
            bounds[column - 1 : column + 1] = [(bounds[column - 1] + bounds[column]) / 2]
        elif column - 1 in unnamed or column + 1 in unnamed:  # a name that is set beside its column
            del bounds[column - (column - 1 in unnamed)]
        placed = [TableLine(line, each, bounds) for line, each in zip(lines, pieces, strict=True)]
    return placed


def rules_in(outline: Rect, lines: list[Line], graphics: Graphics) -> Graphics:
    """The rules that touch a table's outline, apart from those that only underline its words."""
    x0, y0, x1, y1 = outline
    across = (rule for rule in graphics.horizontal_rules if y0 < rule.at < y1 and rule.start < x1 and rule.end > x0)
    down = [r for r in graphics.vertical_rules if x0 - 2 < r.at < x1 + 2 and r.start < y1 and r.end > y0]
    return Graphics([rule for rule in across if not _underlines(rule, lines)], down)


def _underlines(rule: Rule, lines: list[Line]) -> bool:
    """Whether a rule is an underline or a strike, which begins and ends with its words."""
    near = (line for line in lines if line.y0 < rule.at < line.base + 0.3 * line.size)
    words = [word for line in near for word in line.words if rule.start - 2 < word.x0 and word.x1 < rule.end + 4]
    return bool(words) and words[0].x0 - rule.start < 1.5 and rule.end - words[-1].x1 < 3.5 and len(words) < 40


class Grid:
    """A table's lines, with their pieces divided among the columns between `bounds`, and the rules in its outline."""

    def __init__(
        self, lines: list[Line], pieces: list[list[Line]], bounds: list[float], rules: Graphics, outline: Rect
    ) -> None:
        x0, y0, x1, y1 = outline
        self.horizontal_rules, self.bounds, vertical = rules.horizontal_rules, bounds, rules.vertical_rules
        self.lines = _place_in_columns(lines, pieces, bounds, {rule.at for rule in vertical})
        self.edges = [x0, *bounds, x1]
        self._edge_rules = [[rule for rule in vertical if abs(rule.at - x) < 3] for x in self.edges]
        self._middles = self._column_middles(self.lines)
        for line, below in pairwise(self.lines[:3]):
            _span_centred_headings(line, below, self._ruled_edges(line.line.middle))
        self.crossed = self._crossed_columns()
        lengths = (sum(min(y1, rule.end) - max(y0, rule.start) for rule in each) for each in self._edge_rules[1:-1])
        self.is_boxed = sum(length > 0.4 * (y1 - y0) for length in lengths) >= 0.5 * len(bounds)

    def cells(self, starts: Sequence[bool]) -> list[Cell]:
        """The cells in reading order. `starts` says of each line after the first whether it begins a row."""
        firsts = [0, *(at for at, start in enumerate(starts, 1) if start)]
        rows = [self.lines[first:stop] for first, stop in pairwise([*firsts, len(self.lines)])]
        header_rows = bisect(firsts, header_length(self.lines, self.crossed, len(self._middles)) - 1)
        places = [self._row_cells(number, row, number < header_rows) for number, row in enumerate(rows)]
        for number in range(1, len(rows)):
            self._join_down(places, rows, number, number < header_rows)
        cells = list(dict.fromkeys(cell for row in places for cell in row))
        top = rows[0][0]
        names_columns = not (top.label and top.numbers and len(top.entries) < 3) and not top.has_amounts
        names_columns = names_columns and not any(each.text.endswith(":") for each in top.entries[:-1])
        for cell in cells:
            cell.is_header = names_columns and cell.row < header_rows
        return _without_empty_rows(cells)

    def _crossed_columns(self) -> list[tuple[float, set[int]]]:
        """Each y at which there is a horizontal rule, with the columns that it crosses."""
        crossed: list[tuple[float, set[int]]] = []
        for rule in sorted(self.horizontal_rules):
            if not crossed or rule.at - crossed[-1][0] > 2.5:
                crossed.append((rule.at, set()))
            crossed[-1][1].update(at for at, middle in enumerate(self._middles) if rule.start < middle < rule.end)
        return [(at, found) for at, found in crossed if found]

    def _ruled_edges(self, y: float) -> list[bool]:
        """For each column edge, whether a vertical rule runs along it at this height."""
        return [bool(rules) and any(rule.start < y < rule.end for rule in rules) for rules in self._edge_rules]

    def _column_middles(self, lines: list[TableLine]) -> list[float]:
        """The x of the middle of each column's text. Also keeps that text's left and right in `_extents`."""
        middles = [(left + right) / 2 for left, right in pairwise(self.edges)]
        self._extents = [[middle, middle] for middle in middles]
        own: dict[int, list[Entry]] = {}
        for entry in (entry for line in lines for entry in line.entries if entry.first == entry.last):
            own.setdefault(entry.first, []).append(entry)
        for column, entries in own.items():
            self._extents[column] = [min(each.x0 for each in entries), max(each.x1 for each in entries)]
        return [(left + right) / 2 for left, right in self._extents]

    def _row_cells(self, number: int, row: Row, is_header: bool) -> list[Cell]:
        """A row's cell for each column. A cell that spans several columns is repeated."""
        columns = len(self.edges) - 1
        entries = [entry for line in row for entry in line.entries]
        joined = [False] * columns  # with the column before
        filled = [False] * columns
        for entry in entries:
            joined[entry.first + 1 : entry.last + 1] = [True] * (entry.last - entry.first)
            filled[entry.first : entry.last + 1] = [True] * (entry.last + 1 - entry.first)
        ruled = self._ruled_edges((row[0].line.middle + row[-1].line.middle) / 2)
        if any(ruled):
            self._join_within_rules(joined, filled, ruled, is_header)
        if is_header:
            for entry in entries:
                self._widen_heading(entry, row, joined, filled, ruled)
        cells: list[Cell] = []
        for column in range(columns):
            if joined[column]:
                cells[-1].column_span += 1
            cells.append(cells[-1] if joined[column] else TableCell(number, column))
        for entry in entries:
            cells[entry.first].words += entry.words
        return cells

    def _join_within_rules(self, joined: list[bool], filled: list[bool], ruled: list[bool], is_header: bool) -> None:
        """Lets a lone text span all the columns between two rules, where other rows have more rules."""
        stops = [0, *(at for at in range(1, len(joined)) if ruled[at]), len(joined)]
        for first, stop in pairwise(stops):
            texts = sum(filled[at] and not joined[at] for at in range(first, stop))
            if texts <= 1 and (is_header or all(self._edge_rules[first + 1 : stop])):
                joined[first + 1 : stop] = [True] * (stop - first - 1)

    def _widen_heading(self, entry: Entry, row: Row, joined: list[bool], filled: list[bool], ruled: list[bool]) -> None:
        """Lets a heading span the columns of the short rule under it, or else those that it is centred over."""
        first, last = entry.first, entry.last
        while first > 1 and not filled[first - 1] and not ruled[first]:
            first -= 1
        while last + 1 < len(filled) and not filled[last + 1] and not ruled[last + 1]:
            last += 1
        middle, bottom = (entry.x0 + entry.x1) / 2, row[-1].line
        spans = [(a, b) for a in range(first, entry.first + 1) for b in range(entry.last, last + 1)]
        under = [
            rule
            for rule in self.horizontal_rules
            if 0 < rule.at - bottom.middle < 1.6 * bottom.size and rule.start < middle < rule.end
        ]
        if under and under[0].start > self._middles[0]:
            covered = (bisect(self._middles, under[0].start), bisect(self._middles, under[0].end) - 1)
            spans = [covered] if covered in spans else spans
        elif under or entry.first == 0:
            return
        first, last = min(
            spans, key=lambda span: abs(self._extents[span[0]][0] + self._extents[span[1]][1] - 2 * middle)
        )
        joined[first + 1 : last + 1] = [True] * (last - first)
        filled[first : last + 1] = [True] * (last + 1 - first)

    def _join_down(self, places: list[list[Cell]], rows: list[Row], number: int, is_header: bool) -> None:
        """Merges cells of row `number` into those above that no rule parts, in a box or a spanning header."""
        top, bottom = rows[number - 1][-1].line.middle, rows[number][0].line.middle
        crossed = {column for at, found in self.crossed if top <= at <= bottom for column in found}
        is_under_span = is_header and any(cell.column_span > 1 for cell in places[number - 1])
        if not (is_under_span or (crossed and self.is_boxed)):
            return
        for column, (upper, lower) in enumerate(zip(places[number - 1], places[number], strict=True)):
            if (
                upper is lower
                or column != lower.column
                or (upper.column, upper.column_span) != (lower.column, lower.column_span)
            ):
                continue
            are_numbers = all(cell.words and not any(map(str.isalpha, cell.words[0].text)) for cell in (upper, lower))
            # A column of labels may be left unruled beside ruled numbers.
            is_own_label = (
                not is_header
                and upper.words
                and lower.words
                and lower.words[0].text[0].isupper()
                and _is_in_line_with_numbers(lower, rows[number])
            )
            if not are_numbers and not is_own_label and not crossed & set(range(column, column + lower.column_span)):
                upper.words, upper.row_span = upper.words + lower.words, upper.row_span + 1
                places[number][column : column + lower.column_span] = [upper] * lower.column_span


def _span_centred_headings(line: TableLine, below: TableLine, ruled: list[bool]) -> None:
    """Lets a short heading span the two column names below it, if it is centred between them.

    It may reach over only one of them, but it is flush with neither.
    """
    names = {entry.first: entry for entry in below.entries if entry.first == entry.last}
    taken = {column for entry in line.entries for column in range(entry.first, entry.last + 1)}
    for entry in line.entries:
        own = names.get(entry.first)
        if not own or entry.first != entry.last or entry.is_numeric or not entry.first:
            continue
        off_centre = (entry.x0 + entry.x1 - own.x0 - own.x1) / 2
        other = entry.first + (1 if off_centre > 0 else -1)
        is_flush = min(abs(entry.x0 - own.x0), abs(entry.x1 - own.x1), abs(off_centre)) < 0.4 * line.line.size
        if other in names and other and other not in taken and not (is_flush or ruled[max(other, entry.first)]):
            entry.first, entry.last = sorted((entry.first, other))
            taken.add(other)


def _is_in_line_with_numbers(cell: Cell, row: Row) -> bool:
    """Whether the cell's text begins on one of the row's lines that have numbers."""
    return any(line.numbers and cell.words[0] in line.line.words for line in row)


def _without_empty_rows(cells: list[Cell]) -> list[Cell]:
    """Drops and renumbers past each row in which no text begins, as it is only the foot of the cells above."""
    kept = sorted({cell.row for cell in cells if cell.words})
    for cell in cells:
        first, stop = bisect(kept, cell.row - 1), bisect(kept, cell.row + cell.row_span - 1)
        cell.row, cell.row_span = first, stop - first
    return sorted((cell for cell in cells if cell.row_span), key=lambda cell: (cell.row, cell.column))
